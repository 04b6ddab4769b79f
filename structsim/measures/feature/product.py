"""The product that all feature measures share: sums of products, or of minima, of counts.

Each feature goes to the layout that is cheapest for it, and the layouts' sums add up.
"""

from typing import Protocol

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.feature import bit_layout, dense_layout, direct
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.grouping import UNUSED, split_columns
from structsim.measures.feature.sparse_layout import InvertedIndex, SparseLayout, holders_of

# The share of items that must hold a feature for a layout to beat the inverted index on it.
_BIT_SHARE = 1 / 128
_DENSE_SHARE = 1 / 32
# Unpacking bit counters has a fixed cost for each pair, which a few features do not repay.
_FEWEST_BITS_PER_ITEM = 12
# What dense blocks may add to the memory: a fixed amount, and a share of the result's.
_DENSE_BYTES = 32 * 2**20
_DENSE_BYTES_PER_CELL = 0.5
_MOST_DENSE_BYTES = 2**29

_SPARSE, _BITS, _FIRST_DENSE = UNUSED + 1, UNUSED + 2, UNUSED + 3


def product_of(sides: list[Counts], take_minimum: bool, workers: Workers) -> Comparison:
    """From the counts of one side or two. The list may be emptied, to free them."""
    x, y = sides[0], sides[-1]
    few, many = (x, y) if len(x) <= len(y) else (y, x)
    if direct.suits(len(few), len(many), len(many.columns)):
        moved = few if few is many else few.in_columns_of(many)
        return direct.DirectProduct(*((moved, y) if few is x else (x, moved)), take_minimum)
    rows = len(x)
    del x, y, few, many
    return LayoutProduct(Counts.concatenate(sides), rows, take_minimum, workers)


class _Layout(Protocol):
    def add(self, rows: slice, columns: slice, tile: Array) -> None: ...


class LayoutProduct(Comparison):
    """``counts`` holds x's items and then y's. If it holds only ``x_items``, y is x."""

    def __init__(self, counts: Counts, x_items: int, take_minimum: bool, workers: Workers) -> None:
        self._symmetric = x_items == len(counts)
        self._x = slice(0, x_items)
        self._y = self._x if self._symmetric else slice(x_items, len(counts))
        self._take_minimum = take_minimum
        self._own = counts.row_sums(squared=not take_minimum)
        repeated = np.zeros(len(counts.ids), bool)
        whole = counts.is_binary or _survey(counts.columns, counts.values, repeated)
        # By Cauchy-Schwarz, no sum exceeds the largest that an item has with itself.
        self.largest_count = float(self._own.max()) if whole else 0
        self._dtype = np.float32 if whole and self.largest_count <= 2**24 else np.float64
        holders = holders_of(counts.rows(self._y))
        if self._symmetric:
            # An item's value with itself is known, so a feature that no two items share can go.
            shared = holders > 1
        else:
            shared = (holders > 0) & (holders_of(counts.rows(self._x)) > 0)
        self._layouts = workers.map(
            self._layout,
            split_columns(counts, self._choose_groups(shared, holders, repeated), workers).items(),
            label="indexing",
            seconds=len(counts.columns) * 1e-9,
        )
        self.seconds_per_pair = 3e-9 + 5e-11 * len(counts.columns) / len(counts)

    def _choose_groups(self, shared: Array, holders: Array, repeated: Array) -> Array:
        items = self._y.stop - self._y.start
        group_of = np.where(shared, np.uint32(_SPARSE), np.uint32(UNUSED))
        bits = shared & ~repeated & (holders >= _BIT_SHARE * max(items, 4 * bit_layout.BLOCK_WIDTH))
        if holders[bits].sum() >= _FEWEST_BITS_PER_ITEM * items:
            group_of[bits] = _BITS
        least = _DENSE_SHARE * max(items, 4 * dense_layout.block_width(self._dtype))
        dense = np.flatnonzero((group_of == _SPARSE) & (holders >= least))
        dense = self._affordable(dense, holders[dense], items)
        group_of[dense] = _FIRST_DENSE + np.arange(len(dense)) // dense_layout.MOST_FEATURES
        return group_of

    def _affordable(self, features: Array, holders: Array, items: int) -> Array:
        """The most frequent of the features, as far as the memory for dense blocks goes."""
        budget = min(_DENSE_BYTES + _DENSE_BYTES_PER_CELL * items * self._x.stop, _MOST_DENSE_BYTES)
        order = np.argsort(holders)[::-1]
        # The inverted index would take 8 bytes for each holder.
        extra_bytes = np.cumsum(items * np.dtype(self._dtype).itemsize - 8.0 * holders[order])
        return features[order[extra_bytes <= budget]]

    def _layout(self, entry: tuple[int, Counts]) -> _Layout:
        group, counts = entry
        x, y = counts.rows(self._x), counts.rows(self._y)
        if group == _SPARSE:
            return SparseLayout(x, InvertedIndex.of(y, holders_of(y)), self._take_minimum)
        if group == _BITS:
            return bit_layout.BitLayout(x, y)
        return dense_layout.DenseLayout(x, y, self._take_minimum, self._dtype)

    def tile(self, rows: slice, columns: slice) -> Array:
        tile = np.zeros((rows.stop - rows.start, columns.stop - columns.start))
        for layout in self._layouts:
            layout.add(rows, columns, tile)
        if self._symmetric:
            diagonal = np.arange(max(rows.start, columns.start), min(rows.stop, columns.stop))
            tile[diagonal - rows.start, diagonal - columns.start] = self._own[diagonal]
        return tile

    def own_values(self, side: int, workers: Workers) -> Array:
        return self._own[(self._x, self._y)[side]]


@jit
def _survey(features: Array, values: Array, repeated: Array) -> bool:
    """Mark the features that have a count other than 1, and say whether all counts are whole."""
    whole = True
    for entry in range(len(features)):
        repeated[features[entry]] |= values[entry] != 1
        whole &= values[entry] == np.floor(values[entry])
    return whole
