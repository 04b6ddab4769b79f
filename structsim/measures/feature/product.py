"""The product that all feature measures share: sums of products, or of minima, of counts.

Each feature goes to the layout that is cheapest for it, and the layouts' sums add up.
"""

from typing import Any, Protocol

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array, select
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.feature import bit_layout, dense_layout
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.sparse_layout import SparseLayout

# The share of items that must hold a feature for a layout to beat the inverted index on it.
_BIT_SHARE = 1 / 128
_DENSE_SHARE = 1 / 32
# Unpacking bit counters has a fixed cost for each pair, which a few features do not repay.
_FEWEST_BITS_PER_ITEM = 12

_UNUSED, _SPARSE, _BITS, _FIRST_DENSE = range(4)


class _Layout(Protocol):
    def add(self, rows: slice, columns: slice, tile: Array) -> None: ...


class Product(Comparison):
    """``counts`` holds x's items and then y's. If it holds only ``x_items``, y is x."""

    def __init__(self, counts: Counts, x_items: int, take_minimum: bool, workers: Workers) -> None:
        self._symmetric = x_items == len(counts)
        self._x = slice(0, x_items)
        self._y = self._x if self._symmetric else slice(x_items, len(counts))
        self._take_minimum = take_minimum
        self._own = counts.row_sums(squared=not take_minimum)
        x_holders, holders, repeated, whole = self._survey(counts)
        # By Cauchy-Schwarz, no sum exceeds the largest that an item has with itself.
        self.largest_count = float(self._own.max()) if whole else 0
        self._dtype = np.float32 if whole and self.largest_count <= 2**24 else np.float64
        # An item's value with itself is known, so a feature that no two items share can go.
        shared = holders > 1 if self._symmetric else (holders > 0) & (x_holders > 0)
        group_of = self._choose_groups(shared, holders, repeated)
        groups = _split(counts, group_of)
        self._layouts = workers.map(
            lambda group: self._layout(group, groups[group], holders[group_of == group] if group == _SPARSE else holders),
            groups,
            label="indexing",
            seconds=len(counts.columns) * 2e-9,
        )
        self.seconds_per_pair = 4e-9 + 2e-10 * len(counts.columns) / len(counts)

    def _survey(self, counts: Counts) -> tuple[Array, Array, Array, bool]:
        """Each feature's holders in x and y, whether it has a count other than 1, and whether
        all counts are whole."""
        repeated = np.zeros(len(counts.ids), bool)
        sides = [self._x] if self._symmetric else [self._x, self._y]
        holders, whole = np.zeros((len(sides), len(counts.ids)), np.uint32), True
        for side, held in zip(sides, holders, strict=True):
            entries = slice(counts.offsets[side.start], counts.offsets[side.stop])
            whole &= _survey(counts.columns[entries], counts.values[entries], held, repeated)
        return holders[0], holders[-1], repeated, whole

    def _choose_groups(self, shared: Array, holders: Array, repeated: Array) -> Array:
        items = self._y.stop - self._y.start
        group_of = shared.astype(np.uint32)
        bits = shared & ~repeated & (holders >= _BIT_SHARE * max(items, 4 * bit_layout.BLOCK_WIDTH))
        if holders[bits].sum() >= _FEWEST_BITS_PER_ITEM * items:
            group_of[bits] = _BITS
        least = _DENSE_SHARE * max(items, 4 * dense_layout.block_width(self._dtype))
        dense = np.flatnonzero((group_of == _SPARSE) & (holders >= least))
        group_of[dense] = _FIRST_DENSE + np.arange(len(dense)) // dense_layout.MOST_FEATURES
        return group_of

    def _layout(self, group: int, counts: Counts, holders: Array) -> _Layout:
        x, y = _rows(counts, self._x), _rows(counts, self._y)
        if group == _SPARSE:
            return SparseLayout(x, y, self._take_minimum, holders)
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

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        return self._own[self._x], self._own[self._y]


def _rows(counts: Counts, rows: slice) -> Counts:
    offsets, entries = select(counts.offsets, rows)
    return Counts(offsets, counts.columns[entries], counts.values[entries], counts.ids)


@jit
def _survey(features: Array, values: Array, holders: Array, repeated: Array) -> bool:
    whole = True
    for entry in range(len(features)):
        holders[features[entry]] += 1
        repeated[features[entry]] |= values[entry] != 1
        whole &= values[entry] == np.floor(values[entry])
    return whole


def _split(counts: Counts, group_of: Array) -> dict[int, Counts]:
    """The columns of each group that is in use, as counts of their own."""
    features_in = np.bincount(group_of)
    used = [group for group, size in enumerate(features_in.tolist()) if size and group != _UNUSED]
    if len(used) <= 1 and features_in[used].sum() in (0, len(group_of)):
        return dict.fromkeys(used, counts)
    # Sorted by group, the entries are a matrix with one row for each group and item.
    offsets = np.zeros(len(features_in) * len(counts) + 1, np.int64)
    new_column, ids = np.empty_like(group_of), np.empty_like(counts.ids)
    columns, values = np.empty_like(counts.columns), np.empty_like(counts.values)
    first_id = np.cumsum(features_in) - features_in
    _number_within_groups(group_of, first_id, np.zeros_like(first_id), counts.ids, new_column, ids)
    _sort_entries(
        counts.offsets, counts.columns, counts.values, group_of, new_column, offsets, columns, values
    )
    result: dict[int, Any] = {}
    for group in used:
        own_ids = ids[first_id[group] : first_id[group] + features_in[group]]
        rows = slice(group * len(counts), (group + 1) * len(counts))
        result[group] = _rows(Counts(offsets, columns, values, own_ids), rows)
    return result


@jit
def _number_within_groups(
    group_of: Array, first_id: Array, seen: Array, ids: Array, new_column: Array, new_ids: Array
) -> None:
    for feature in range(len(group_of)):
        group = group_of[feature]
        new_column[feature] = seen[group]
        new_ids[first_id[group] + seen[group]] = ids[feature]
        seen[group] += 1


@jit
def _sort_entries(
    offsets: Array,
    features: Array,
    values: Array,
    group_of: Array,
    new_column: Array,
    new_offsets: Array,
    new_features: Array,
    new_values: Array,
) -> None:
    """A counting sort. Each new row's end starts out at its beginning, and moves as it fills."""
    items, ends = len(offsets) - 1, new_offsets[1:]
    for item in range(items):
        for feature in features[offsets[item] : offsets[item + 1]]:
            ends[np.uint64(group_of[feature] * items + item)] += 1
    total = 0
    for row in range(len(ends)):
        ends[row], total = total, total + ends[row]
    for item in range(items):
        for entry in range(np.uint64(offsets[item]), np.uint64(offsets[item + 1])):
            feature = features[entry]
            row = np.uint64(group_of[feature] * items + item)
            place = np.uint64(ends[row])
            new_features[place], new_values[place] = new_column[feature], values[entry]
            ends[row] += 1
