"""Pool the Euclidean distances between all points of two sets, with no matrix."""

from typing import Any

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import (
    lane_count,
    load,
    maximum,
    minimum,
    multiply_add,
    splat,
    square_root,
    store,
)
from structsim.data.ragged import Array
from structsim.engine.contract import COLUMNS, ROWS, Comparison
from structsim.engine.workers import Workers

REGISTERS = 2
LANES = lane_count(np.float64, REGISTERS)
_MIN, _MAX, _MEAN, _FARTHEST = range(4)
# With more coordinates, a matrix of distances is quicker, since it sums several points' at once.
MOST_COORDINATES = 16


class EuclideanLinks(Comparison):
    """Each side is its points, and where each of its sets starts among them."""

    def __init__(self, sides: list[tuple[Array, Array]], pooling: str) -> None:
        self._sides, self._pooling = sides, ("min", "max", "mean", "hausdorff").index(pooling)
        in_lanes = sides if self._pooling == _FARTHEST else sides[-1:]
        self._across = [_by_axis(points) for points, _ in in_lanes]
        (x, x_starts), (y, y_starts) = sides[0], sides[-1]
        pairs = len(x) / (len(x_starts) - 1) * (len(y) / (len(y_starts) - 1) + LANES)
        self.seconds_per_pair = 1e-8 + pairs * (1e-10 * x.shape[1] + 7e-10 * (pooling == "mean"))

    def tile(self, rows: slice, columns: slice) -> Array:
        tile = self._one_way(ROWS, rows, COLUMNS, columns)
        if self._pooling == _FARTHEST:
            np.maximum(tile, self._one_way(COLUMNS, columns, ROWS, rows).T, out=tile)
        return tile

    def _one_way(self, side: int, rows: slice, other: int, columns: slice) -> Array:
        (x, x_starts), y_starts = self._sides[side], self._sides[other][1]
        tile = np.empty((rows.stop - rows.start, columns.stop - columns.start))
        sets = (x, x_starts[rows.start :], self._across[other], y_starts[columns.start :])
        _fill(*sets, self._pooling, np.empty(LANES), tile)
        return tile

    def own_values(self, side: int, workers: Workers) -> Array:
        points, starts = self._sides[side]
        across, values = _by_axis(points), np.empty((len(starts) - 1, 1, 1))

        def fill(item: int) -> None:
            sets = (points, starts[item:], across, starts[item:])
            _fill(*sets, self._pooling, np.empty(LANES), values[item])

        seconds = len(values) * self.seconds_per_pair
        workers.map(fill, range(len(values)), label="normalising", seconds=seconds)
        return values.ravel()


def _by_axis(points: Array) -> Array:
    """With room for the lanes that overhang the last set."""
    across = np.zeros((points.shape[1], len(points) + LANES))
    across[:, : len(points)] = points.T
    return across


@jit
def _fill(
    x: Array, x_starts: Array, y: Array, y_starts: Array, pooling: int, spare: Array, tile: Array
) -> None:
    for row in range(len(tile)):
        own = x[x_starts[row] : x_starts[row + 1]]
        for column in range(tile.shape[1]):
            start, stop = y_starts[column], y_starts[column + 1]
            # A constant for each, so that no loop has a choice in it.
            if pooling == _MIN:
                value = np.sqrt(_pooled(_MIN, own, y, start, stop, spare))
            elif pooling == _MAX:
                value = np.sqrt(_pooled(_MAX, own, y, start, stop, spare))
            elif pooling == _FARTHEST:
                value = np.sqrt(_pooled(_FARTHEST, own, y, start, stop, spare))
            else:
                value = _pooled(_MEAN, own, y, start, stop, spare) / (len(own) * (stop - start))
            tile[row, column] = value


@inline
def _pooled(pooling: int, own: Array, y: Array, start: int, stop: int, spare: Array) -> float:
    """The least or the greatest square, or the sum of the distances.

    The farthest is the greatest square from one of y's points to its nearest own.
    """
    total = np.inf if pooling == _MIN else 0.0
    nothing = np.inf if pooling == _FARTHEST else total
    for first in range(start, stop, LANES):
        totals = splat(nothing, load(spare, 0, REGISTERS))
        for point in range(len(own)):
            squares = squares_from(own[point], y, first, splat(0, totals))
            if pooling == _MEAN:
                totals = totals + square_root(squares)
            else:
                totals = maximum(totals, squares) if pooling == _MAX else minimum(totals, squares)
        store(spare, 0, totals)
        for value in spare[: stop - first]:
            if pooling == _MEAN:
                total += value
            else:
                total = min(total, value) if pooling == _MIN else max(total, value)
    return total


@inline
def squares_from(point: Array, others: Array, first: int, zero: Any) -> Any:
    """The squared distances to the points ``others[:, first:]``, one in each lane."""
    total = zero
    for axis in range(len(point)):
        apart = splat(point[axis], zero) - load(others, axis * others.shape[1] + first, REGISTERS)
        total = multiply_add(apart, apart, total)
    return total
