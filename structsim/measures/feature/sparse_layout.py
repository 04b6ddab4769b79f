"""Rare features: an inverted index lists the column items that have each one."""

from typing import NamedTuple

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array, offsets_of
from structsim.measures.feature.counts import Counts


class InvertedIndex(NamedTuple):
    """Where each feature's entries start, and each entry's item and count."""

    starts: Array
    items: Array
    values: Array

    @staticmethod
    def of(y: Counts, holders: Array) -> "InvertedIndex":
        starts = offsets_of(holders)
        items, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1], y.values.dtype)
        _invert(y.offsets, y.columns, y.values, starts.copy(), items, values)
        return InvertedIndex(starts, items, values)


class SparseLayout:
    def __init__(self, x: Counts, index: InvertedIndex, take_minimum: bool) -> None:
        self._x, self._index, self._take_minimum = x, index, take_minimum

    def add(self, rows: slice, columns: slice, tile: Array) -> None:
        x = self._x
        offsets = x.offsets[rows.start : rows.stop + 1]
        _add(offsets, x.columns, x.values, *self._index, self._take_minimum, columns.start, tile)


def holders_of(counts: Counts) -> Array:
    """How many items have each feature."""
    holders = np.zeros(len(counts.ids), np.uint32)
    _count_holders(counts.columns, holders)
    return holders


@jit
def _count_holders(features: Array, holders: Array) -> None:
    for feature in features:
        holders[feature] += 1


@jit
def _invert(
    offsets: Array, features: Array, values: Array, cursors: Array, items: Array, held: Array
) -> None:
    for item in range(len(offsets) - 1):
        for entry in range(offsets[item], offsets[item + 1]):
            place = cursors[features[entry]]
            items[place], held[place] = item, values[entry]
            cursors[features[entry]] += 1


@inline
def _first_at_least(items: Array, bound: int) -> int:
    """A binary search with no branch on the data."""
    below, span = 0, len(items)
    while span > 1:
        half = span >> 1
        below += half * (items[np.uint64(below + half - 1)] < bound)
        span -= half
    return below + int(items[np.uint64(below)] < bound)


@jit
def _add(
    offsets: Array,
    features: Array,
    values: Array,
    starts: Array,
    items: Array,
    held: Array,
    take_minimum: bool,
    left: int,
    tile: Array,
) -> None:
    one, width = np.uint64(1), np.uint64(tile.shape[1])
    for row in range(len(tile)):
        cells = tile[row]
        for entry in range(offsets[row], offsets[row + 1]):
            feature, value = features[entry], np.float64(values[entry])
            start, stop = starts[feature], starts[feature + one]
            if left and start < stop:
                start += _first_at_least(items[start:stop], left)
            for place in range(np.uint64(start), np.uint64(stop)):
                column = np.uint64(items[place] - left)
                if column >= width:
                    break
                other = np.float64(held[place])
                cells[column] += min(value, other) if take_minimum else value * other
