"""Pass each feature's contribution on to the nodes, atoms, positions or elements that it covers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from structsim.data.graphs import Graphs
from structsim.data.labels import label_names
from structsim.data.molecules import Molecules
from structsim.data.ragged import Array, batches, offsets_of, owners
from structsim.data.strings import GAPS, Strings
from structsim.engine.workers import Workers
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import OCCURRENCES_PER_BATCH, FeatureMeasure
from structsim.measures.feature.places import Places

# Beyond this, places are found a second time, which keeps a huge item's out of memory.
_MOST_KEPT_PLACES = 2**21


def part_names(items: Any, item: int) -> list[str]:
    one = items.part(slice(item, item + 1))
    if isinstance(one, Molecules):
        return [atom.GetSymbol() for atom in next(one.shared_molecules()).GetAtoms()]
    if isinstance(one, Graphs):
        return label_names(one.arrays.node_labels, one.sizes[0], "*")
    return list(one[0] if isinstance(one, Strings) else map(str, one.elements.tolist()))


def spread(
    counter: FeatureMeasure[Any], items: Any, contributions: Counts, workers: Workers
) -> list[Array]:
    """For each item, a value for each of its ``part_names``."""

    def spread_batch(batch: slice) -> list[Array]:
        some = items.part(batch)
        seen = some.ungapped() if isinstance(some, Strings) else some
        offsets = offsets_of(_atom_counts(some) if counter.takes is Molecules else seen.sizes)
        values = np.split(_spread(counter, seen, offsets, contributions.rows(batch)), offsets[1:-1])
        if isinstance(some, Molecules | Strings):
            is_molecule = isinstance(some, Molecules)
            sizes = _atom_counts(some) if is_molecule else some.sizes
            for item in np.flatnonzero(sizes != np.diff(offsets)).tolist():
                # A graph has no hydrogens, and windows skip an alignment's gaps.
                unseen = np.isin(part_names(some, item), ["H"] if is_molecule else list(GAPS))
                values[item], own = np.zeros(len(unseen)), values[item]
                values[item][~unseen] = own
        return values

    runs = batches(counter.occurrences(items), OCCURRENCES_PER_BATCH)
    return [own for run in workers.map(spread_batch, runs, label="locating") for own in run]


def _atom_counts(molecules: Any) -> Array:
    return np.array([molecule.GetNumAtoms() for molecule in molecules.shared_molecules()])


def _spread(counter: FeatureMeasure[Any], items: Any, offsets: Array, terms: Counts) -> Array:
    """A contribution is split equally among its occurrences, and each of those among its parts."""
    ids, columns = np.unique(terms.ids[terms.columns], return_inverse=True)
    keys, item_of = owners(terms.offsets) * len(ids) + columns, owners(offsets)
    order = np.argsort(keys)
    keys = keys[order]

    def located() -> Iterator[tuple[Places, Array]]:
        for places in counter.locate(items):
            wanted = item_of[places.parts] * len(ids) + np.searchsorted(ids, places.ids)
            yield places, order[np.searchsorted(keys, wanted)]

    is_small = counter.occurrences(items).sum() < _MOST_KEPT_PLACES
    kept = list(located()) if is_small else None
    shares, values = np.zeros(len(keys)), np.zeros(offsets[-1])
    for places, entries in kept or located():
        np.add.at(shares, entries, places.shares)
    for places, entries in kept or located():
        each = terms.values[entries] * places.shares / (shares[entries] * len(places.steps))
        for step in places.steps:
            np.add.at(values, places.parts + step, each)
    return values
