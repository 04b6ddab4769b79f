"""Rare features: an inverted index lists the column items that have each one."""

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array, offsets_of
from structsim.measures.feature.counts import Counts


class SparseLayout:
    """``holders`` is how many of y's items have each feature."""

    def __init__(self, x: Counts, y: Counts, take_minimum: bool, holders: Array) -> None:
        self._x, self._take_minimum = x, take_minimum
        starts = offsets_of(holders)
        items, values = np.empty(starts[-1], np.uint32), np.empty(starts[-1], y.values.dtype)
        _invert(y.offsets, y.columns, y.values, starts.copy(), items, values)
        self._index = (starts, items, values)

    def add(self, rows: slice, columns: slice, tile: Array) -> None:
        x = self._x
        offsets = x.offsets[rows.start : rows.stop + 1]
        _add(offsets, x.columns, x.values, *self._index, self._take_minimum, columns.start, tile)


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
            if left:
                start += _first_at_least(items[start:stop], left)
            for place in range(np.uint64(start), np.uint64(stop)):
                column = np.uint64(items[place] - left)
                if column >= width:
                    break
                other = np.float64(held[place])
                cells[column] += min(value, other) if take_minimum else value * other
