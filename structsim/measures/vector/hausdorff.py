"""The Euclidean Hausdorff distance, with early breaks (Taha and Hanbury, 2015).

A point cannot raise the distance once one of the other set is near enough, and in a shuffled set
such a one usually comes soon.
"""

from typing import Any

import numpy as np

from structsim.compiled.hashing import combined
from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import (
    aligned_zeros,
    any_set,
    lane_count,
    load,
    minimum,
    multiply_add,
    splat,
    store,
    where_less,
)
from structsim.data.ragged import Array, offsets_of, sizes_of
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers

_REGISTERS = 2
LANES = lane_count(np.float64, _REGISTERS)


class EuclideanHausdorff(Comparison):
    """Each side is its points, and where each of its sets starts among them."""

    def __init__(self, sides: list[tuple[Array, Array]]) -> None:
        self._sides = [_in_blocks(*side) for side in sides]
        rows, columns = (len(points) / (len(starts) - 1) for points, starts in (sides * 2)[:2])
        # Most points break early, but along a curve many need not.
        self.seconds_per_pair = (
            1e-8 * (rows + columns) + 1e-11 * rows * columns * sides[0][0].shape[1]
        )

    def tile(self, rows: slice, columns: slice) -> Array:
        (x, x_starts), (y, y_starts) = self._sides[0], self._sides[-1]
        tile = np.empty((rows.stop - rows.start, columns.stop - columns.start))
        _fill(x, x_starts[rows.start :], y, y_starts[columns.start :], np.empty(LANES), tile)
        return tile

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        return np.zeros(len(self._sides[0][1]) - 1), np.zeros(len(self._sides[-1][1]) - 1)


def _in_blocks(points: Array, offsets: Array) -> tuple[Array, Array]:
    """``[block, axis, lane]``, shuffled within each set and padded with its repeats."""
    starts = offsets_of(-(-sizes_of(offsets) // LANES))
    blocks, order = aligned_zeros((starts[-1], points.shape[1], LANES)), np.arange(len(points))
    _shuffle_into(points, offsets, combined(order, 0), order, starts, blocks)
    return blocks, starts


@jit
def _shuffle_into(
    points: Array, offsets: Array, draws: Array, order: Array, starts: Array, blocks: Array
) -> None:
    for item in range(len(offsets) - 1):
        own = order[offsets[item] : offsets[item + 1]]
        for place in range(len(own)):
            other = draws[own[place]] % np.uint64(place + 1)
            own[place], own[other] = own[other], own[place]
        for place in range((starts[item + 1] - starts[item]) * LANES):
            point = points[own[min(place, len(own) - 1)]]
            for axis in range(len(point)):
                blocks[starts[item] + place // LANES, axis, place % LANES] = point[axis]


@jit
def _fill(x: Array, x_starts: Array, y: Array, y_starts: Array, spare: Array, tile: Array) -> None:
    for row in range(len(tile)):
        own = x[x_starts[row] : x_starts[row + 1]]
        for column in range(tile.shape[1]):
            other = y[y_starts[column] : y_starts[column + 1]]
            square = _raised(_raised(0.0, own, other, spare), other, own, spare)
            tile[row, column] = np.sqrt(square)


@inline
def _raised(farthest: float, own: Array, other: Array, spare: Array) -> float:
    """The greatest squared distance from an own point to its nearest other, or ``farthest``."""
    zero = splat(0, load(spare, 0, _REGISTERS))
    for block in range(len(own)):
        for lane in range(LANES):
            nearest, is_far = splat(np.inf, zero), True
            for others in range(len(other)):
                squares = _squares(own[block], lane, other[others], zero)
                if any_set(where_less(splat(farthest, zero), squares, zero, splat(1, zero))):
                    is_far = False
                    break
                nearest = minimum(nearest, squares)
            if is_far:
                store(spare, 0, nearest)
                farthest = np.inf
                for square in spare:
                    farthest = min(farthest, square)
    return farthest


@inline
def _squares(own: Array, lane: int, others: Array, zero: Any) -> Any:
    total = zero
    for axis in range(len(own)):
        apart = splat(own[axis, lane], zero) - load(others, axis * LANES, _REGISTERS)
        total = multiply_add(apart, apart, total)
    return total
