"""Where a search keeps what it finds. A hit's key is its distance, or minus its similarity.

Compiled code takes either kind: ``limit(hits, row)`` is the largest key that could still be kept,
``limit_from(hits, row, column)`` is that for columns from there on, which may lose a tie, and
``keep(hits, row, column, key)`` offers one.
"""

from typing import Any, NamedTuple

import numpy as np

from structsim.compiled.jit import inline, jit, method
from structsim.data.ragged import Array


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


@jit
def keep_tile(
    hits: Any, tile: Array, top: int, left: int, sign: float, alone: bool, upper: bool, both: bool
) -> None:
    """``upper`` takes only the cells above the diagonal, and ``both`` also their mirror images."""
    for row in range(len(tile)):
        item, cells = top + row, tile[row]
        worst = limit(hits, item)
        for column in range(max(0, item + 1 - left) if upper else 0, len(cells)):
            key, other = sign * cells[np.uint64(column)], left + column
            if key <= worst and not (alone and other == item):
                keep(hits, item, other, key)
                worst = limit(hits, item)
            if both and key <= limit(hits, np.uint64(other)):
                keep(hits, other, item, key)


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
