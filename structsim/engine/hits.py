"""Where a search keeps what it finds. A hit's key is its distance, or minus its similarity.

Compiled code takes either kind: ``limit(hits, row)`` is the largest key that could still be kept,
``limit_from(hits, row, column)`` is that for columns from there on, which may lose a tie, and
``keep(hits, row, column, key)`` offers one.
"""

from typing import Any, NamedTuple

import numpy as np

from structsim.compiled.jit import inline, jit, method
from structsim.compiled.lanes import any_set, lane_count, load, maximum, splat, where_less
from structsim.data.ragged import Array

_REGISTERS = 2
_LANES = lane_count(np.float64, _REGISTERS)


class Best(NamedTuple):
    """A heap for each row, with its worst entry on top."""

    keys: Array
    columns: Array

    def limit(self, row: int) -> Any:
        return self.keys[row, 0]

    def limit_from(self, row: int, column: int) -> Any:
        worst = self.keys[row, 0]
        return worst if column < self.columns[row, 0] else np.nextafter(worst, -np.inf)

    def keep(self, row: int, column: int, key: float) -> None:
        _replace_top(self.keys[row], self.columns[row], key, column)


class Within(NamedTuple):
    """Every hit up to one key. ``found[0]`` counts on when the arrays are full."""

    most: float
    rows: Array
    columns: Array
    keys: Array
    found: Array

    def limit(self, row: int) -> Any:
        return self.most

    def limit_from(self, row: int, column: int) -> Any:
        return self.most

    def keep(self, row: int, column: int, key: float) -> None:
        _append(self, row, column, key)


Hits = Best | Within
limit, limit_from, keep = method("limit"), method("limit_from"), method("keep")


def empty_best(rows: int, k: int, columns: int) -> Best:
    return Best(np.full((rows, k), np.inf), np.full((rows, k), columns))


def empty_within(most: float, room: int) -> Within:
    rows, columns = np.empty((2, room), np.int32)
    return Within(most, rows, columns, np.empty(room), np.zeros(1, np.int64))


@jit
def keep_one(hits: Any, row: int, column: int, key: float) -> None:
    """``keep``, for Python."""
    keep(hits, row, column, key)


def keep_tile(
    hits: Hits, tile: Array, top: int, left: int, sign: float, alone: bool, upper: bool, both: bool
) -> None:
    """``upper`` takes only the cells above the diagonal, and ``both`` also their mirror images."""
    tile = np.ascontiguousarray(tile, np.float64)
    _keep_tile(hits, tile, top, left, sign, alone, upper, both, np.empty(tile.shape[1]))


@jit
def _keep_tile(
    hits: Any,
    tile: Array,
    top: int,
    left: int,
    sign: float,
    alone: bool,
    upper: bool,
    both: bool,
    limits: Array,
) -> None:
    for column in range(len(limits)):
        limits[column] = limit_from(hits, left + column, top) if both else -np.inf
    for row in range(len(tile)):
        item, cells = top + row, tile[row]
        worst = limit_from(hits, item, left)
        for start in range(max(0, item + 1 - left) if upper else 0, len(cells), _LANES):
            stop = min(start + _LANES, len(cells))
            if stop - start == _LANES and not _any_within(cells, start, sign, worst, limits):
                continue
            for column in range(np.uint64(start), np.uint64(stop)):
                key, other = sign * cells[column], left + np.int64(column)
                if key <= worst and not (alone and other == item):
                    keep(hits, item, other, key)
                    worst = limit_from(hits, item, other + 1)
                if both and key <= limits[column]:
                    keep(hits, other, item, key)
                    limits[column] = limit_from(hits, other, item + 1)


@inline
def _any_within(cells: Array, start: int, sign: float, worst: float, limits: Array) -> Any:
    """Whether any of a run of cells could be kept, by its row or by its column. Few can."""
    keys = load(cells, start, _REGISTERS)
    most = maximum(load(limits, start, _REGISTERS), splat(worst, keys))
    return any_set(where_less(most, keys * splat(sign, keys), splat(0, keys), splat(1, keys)))


@inline
def _append(hits: Within, row: int, column: int, key: float) -> None:
    place = hits.found[0]
    if key <= hits.most:
        if place < len(hits.keys):
            hits.rows[place], hits.columns[place], hits.keys[place] = row, column, key
        hits.found[0] += 1


@inline
def _replace_top(keys: Array, columns: Array, key: float, column: int) -> None:
    if (key, column) >= (keys[0], columns[0]):
        return
    hole = 0
    while 2 * hole + 1 < len(keys):
        child = 2 * hole + 1
        if child + 1 < len(keys):
            child += (keys[child + 1], columns[child + 1]) > (keys[child], columns[child])
        if (keys[child], columns[child]) <= (key, column):
            break
        keys[hole], columns[hole], hole = keys[child], columns[child], child
    keys[hole], columns[hole] = key, column
