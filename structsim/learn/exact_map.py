"""Sparse vectors whose dot products are a feature measure's sums of products, or of minima."""

from typing import Any

import numpy as np
from scipy import sparse

from structsim.data.ragged import Array, offsets_of
from structsim.measures.base import Measure
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.string.spectrum import Spectrum

_MOST_MEAN_COUNT = 16


def compares_by_counts(measure: Measure) -> bool:
    """The other feature measures have a way of their own, because their features are too many."""
    return type(measure).compare is FeatureMeasure.compare or type(measure) is Spectrum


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
        self._ids = counts.ids[used]
        # Where each feature's columns start.
        self._firsts = offsets_of(most[used].astype(np.int64)) if take_minimum else None
        self._width = len(used) if self._firsts is None else int(self._firsts[-1])

    @staticmethod
    def of(counter: FeatureMeasure[Any], counts: Counts) -> "ExactMap | None":
        values, take_minimum = counts.values, counter.match != "dot"
        if not len(values):
            return None
        if take_minimum and not counts.is_binary:
            is_whole = np.array_equal(values, np.floor(values))
            if not is_whole or values.sum(dtype=float) > _MOST_MEAN_COUNT * len(values):
                return None
        return ExactMap(counts, take_minimum)

    def vectors(self, counts: Counts) -> Any:
        places = np.searchsorted(self._ids, counts.ids).clip(max=len(self._ids) - 1)
        kept = np.flatnonzero((self._ids[places] == counts.ids)[counts.columns])
        values, columns = counts.values[kept].astype(float), places[counts.columns[kept]]
        offsets = np.searchsorted(kept, counts.offsets)
        if self._firsts is not None:
            values, columns, offsets = _in_ones(values, columns, offsets, self._firsts)
        # scikit-learn's linear models take only 32-bit indices.
        index = np.int32 if max(len(values), self._width) < 2**31 else np.int64
        arrays = (values, columns.astype(index), offsets.astype(index))
        return sparse.csr_array(arrays, (len(counts), self._width))


def _in_ones(
    values: Array, features: Array, offsets: Array, firsts: Array
) -> tuple[Array, Array, Array]:
    """Ones beyond a feature's columns would meet nothing, and are left out."""
    lefts = firsts[features]
    repeats = np.minimum(np.ceil(values), firsts[features + 1] - lefts).astype(np.int64)
    starts = offsets_of(repeats)
    steps = np.arange(starts[-1]) - np.repeat(starts[:-1], repeats)
    ones = np.minimum(np.repeat(values, repeats) - steps, 1)
    return ones, np.repeat(lefts, repeats) + steps, starts[offsets]
