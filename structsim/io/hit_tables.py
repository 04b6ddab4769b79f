"""A search's result as a table."""

from typing import Any, NamedTuple

import numpy as np

from structsim.data.collection import Collection
from structsim.data.molecules import Molecules
from structsim.data.ragged import Array
from structsim.engine.database import Database
from structsim.engine.search import close_pairs, nearest


class Found(NamedTuple):
    """For each hit: the positions of its query and of its item, and their value."""

    queries: Array
    items: Array
    values: Array


def find_hits(
    queries: Collection,
    database: Database,
    top: int | None,
    threshold: float | None,
    **workers: Any,
) -> Found:
    """Each query's hits, best first: the ``top`` ones, those within ``threshold``, or both."""
    measure, items = database.measure, database.items
    sign = 1 if measure.is_distance else -1
    if top is None and threshold is not None:
        pairs = close_pairs(measure, queries, database, threshold=threshold, **workers).tocoo()
        order = np.lexsort((pairs.col, sign * pairs.data, pairs.row))
        rows, hits, values = pairs.row[order], pairs.col[order], pairs.data[order]
    else:
        k = min(top or 1, len(items))
        hits, values = map(np.ravel, nearest(measure, queries, database, k=k, **workers))
        kept = np.s_[:] if threshold is None else sign * values <= sign * threshold
        rows, hits, values = np.arange(len(queries)).repeat(k)[kept], hits[kept], values[kept]
    return Found(rows, hits, values)


def hit_table(queries: Collection, database: Database, found: Found) -> dict[str, Any]:
    (rows, hits, values), measure, items = found, database.measure, database.items
    table = {
        "query": queries.ids[rows],
        "rank": (np.arange(len(rows)) - np.searchsorted(rows, rows) + 1).tolist(),
        "hit": items.ids[hits],
        "distance" if measure.is_distance else "similarity": values.tolist(),
    }
    if items.target is not None:
        table["target"] = items.target[hits]
    if isinstance(items, Molecules):
        distinct, places = np.unique(hits, return_inverse=True)
        table["smiles"] = np.array(items.part(distinct).smiles(), object)[places]
    return table
