"""Sparse vectors whose dot products are a feature measure's sums of products, or of minima."""

from typing import Any

import numpy as np
from scipy import sparse

from structsim.compiled.jit import jit
from structsim.compiled.numbering import Numbering
from structsim.data.ragged import Array, offsets_of
from structsim.measures.base import Measure
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.string.spectrum import Spectrum

_MOST_MEAN_COUNT = 16


def compares_by_counts(measure: Measure) -> bool:
    """The other feature measures have a way of their own, because their features are too many."""
    is_plain = isinstance(measure, FeatureMeasure) and measure.compares_counts
    return is_plain or type(measure) is Spectrum


def own_sums(counter: FeatureMeasure[Any], counts: Counts) -> Array:
    """Each item's sum with itself."""
    return counts.row_sums(squared=counter.match == "dot")


def cosine_scales(own_values: Array) -> Array:
    return np.where(own_values > 0, own_values, np.inf) ** -0.5


class ExactMap:
    """Columns for the features in ``counts``. For minima, a count of c becomes c features."""

    def __init__(self, counts: Counts, take_minimum: bool) -> None:
        most = np.zeros(len(counts.ids), counts.values.dtype)
        np.maximum.at(most, counts.columns, counts.values)
        used = np.flatnonzero(most)
        used = used[np.argsort(counts.ids[used])]
        self._numbering, self._take_minimum = Numbering.of(counts.ids[used]), take_minimum
        # Where each feature's columns start. The last feature has none, and stands for the unseen.
        widths = most[used].astype(np.int64) if take_minimum else np.ones(len(used), np.int64)
        self._firsts = offsets_of(np.append(widths, 0))
        self._widest = int(widths.max())

    @staticmethod
    def of(counter: FeatureMeasure[Any], counts: Counts) -> "ExactMap | None":
        values, take_minimum = counts.values, counter.match != "dot"
        if not len(values):
            return None
        if take_minimum and not counts.is_binary:
            is_small = values.sum(dtype=float) <= _MOST_MEAN_COUNT * len(values)
            if not (is_small and counts.is_whole):
                return None
        return ExactMap(counts, take_minimum)

    def vectors(self, counts: Counts) -> Any:
        entries = (counts.offsets, counts.columns, counts.values.astype(float))
        layout = (self._numbering.find(counts.ids), self._firsts, self._take_minimum)
        room = int(np.ceil(entries[2]).clip(max=self._widest).sum())
        columns, values, offsets = np.empty(room, np.int64), np.empty(room), counts.offsets.copy()
        size, width = _spell_out(entries, *layout, offsets, columns, values), int(self._firsts[-1])
        # scikit-learn's linear models take only 32-bit indices.
        index = np.int32 if max(size, width) < 2**31 else np.int64
        arrays = (values[:size], columns[:size].astype(index), offsets.astype(index))
        return sparse.csr_array(arrays, (len(counts), width))


@jit
def _spell_out(
    entries: Any,
    places: Array,
    firsts: Array,
    take_minimum: bool,
    new_offsets: Array,
    columns: Array,
    values: Array,
) -> int:
    """What lies beyond a feature's columns would meet nothing, and is left out."""
    (offsets, features, counts), size = entries, 0
    new_offsets[0] = 0
    for row in range(len(offsets) - 1):
        for entry in range(offsets[row], offsets[row + 1]):
            place, left = places[features[entry]], counts[entry]
            for column in range(firsts[place], firsts[place + 1]):
                if left <= 0:
                    break
                columns[size], values[size] = column, min(left, 1.0) if take_minimum else left
                size, left = size + 1, left - 1
        new_offsets[row + 1] = size
    return size
