"""Which items are copies of each other."""

from collections.abc import Hashable, Iterable

import numpy as np

from structsim.data.collection import Collection
from structsim.data.graphs import Graphs
from structsim.data.molecules import Molecules
from structsim.data.ragged import Array
from structsim.data.series import Series
from structsim.data.vectors import Vectors
from structsim.measures.generic import Delta
from structsim.measures.graph.algorithms.isomorphism import duplicate_groups


def first_copies(*collections: Collection) -> Array:
    """For each item of the collections, end to end, the position of the first that equals it.

    Molecules go by canonical SMILES, and graphs by isomorphism.
    """
    first = collections[0]
    if isinstance(first, Graphs) and not isinstance(first, Molecules):
        graphs = [graph for items in collections for graph in items] if collections[1:] else first
        return duplicate_groups(Graphs.of(graphs, first))
    seen: dict[Hashable, int] = {}
    keys = (key for items in collections for key in _keys(items))
    return np.array([seen.setdefault(key, place) for place, key in enumerate(keys)], int)


def _keys(items: Collection) -> Iterable[Hashable]:
    if isinstance(items, Molecules):
        return items.smiles()
    if isinstance(items, Series | Vectors):
        return ((item + 0.0).tobytes() for item in items)
    try:
        return Delta().labels(items).hashes().tolist()  # type: ignore[no-any-return]
    except ValueError:  # objects that only their owner can compare
        return map(id, items)
