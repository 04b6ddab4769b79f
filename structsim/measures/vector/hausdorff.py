"""The Euclidean Hausdorff distance, with early breaks (Taha and Hanbury, 2015).

A point cannot raise the distance once one of the other set is near enough. The sets are sorted
along one axis, so the search goes outwards from the likeliest place, and ends where that axis alone
puts all others too far away.
"""

from itertools import pairwise

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import (
    aligned_zeros,
    any_at_most,
    load,
    minimum,
    splat,
    store,
)
from structsim.data.ragged import Array, offsets_of, sizes_of
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers, interruptible
from structsim.measures.vector.links import LANES, REGISTERS, squares_from

_STRIDES = (1024, 32, 1)


class EuclideanHausdorff(Comparison):
    """Each side is what ``in_blocks`` gives for the ``axis``."""

    def __init__(self, sides: list[tuple[Array, Array]], axis: int) -> None:
        self._sides, self._axis = sides, axis
        rows, columns = (
            LANES * len(own) / (len(starts) - 1) for own, starts in (sides[0], sides[-1])
        )
        self.seconds_per_pair = (rows + columns) * (2e-8 + 4e-9 * sides[0][0].shape[1])

    def tile(self, rows: slice, columns: slice) -> Array:
        (x, x_starts), (y, y_starts) = self._sides[0], self._sides[-1]
        tile = np.empty((rows.stop - rows.start, columns.stop - columns.start))
        _fill(
            x,
            x_starts[rows.start :],
            y,
            y_starts[columns.start :],
            self._axis,
            np.empty(LANES),
            tile,
        )
        return tile

    def own_values(self, side: int, workers: Workers) -> Array:
        return np.zeros(len(self._sides[side][1]) - 1)


def widest_axis(points: Array) -> int:
    return int(points.var(axis=0).argmax()) if points.shape[1] > 1 else 0


def in_blocks(points: Array, offsets: Array, axis: int) -> tuple[Array, Array]:
    """``[block, axis, lane]``, and each set's first block. A set is padded with its last point."""
    starts = offsets_of(-(-sizes_of(offsets) // LANES))
    blocks = aligned_zeros((starts[-1], points.shape[1], LANES))
    # Set by set, since one sort of all the points would leave the cache.
    keys, order = points[:, axis], np.empty(len(points), np.int64)
    for start, stop in pairwise(offsets.tolist()):
        order[start:stop] = interruptible(1e-7 * (stop - start), keys[start:stop].argsort)
    _lay_out(points, offsets, order, starts, blocks)
    return blocks, starts


@jit
def _lay_out(points: Array, offsets: Array, order: Array, starts: Array, blocks: Array) -> None:
    for item in range(len(starts) - 1):
        first, last = offsets[item], offsets[item + 1] - 1
        for place in range((starts[item + 1] - starts[item]) * LANES):
            point = points[first + order[min(first + place, last)]]
            for axis in range(len(point)):
                blocks[starts[item] + place // LANES, axis, place % LANES] = point[axis]


@jit
def _fill(
    x: Array, x_starts: Array, y: Array, y_starts: Array, axis: int, spare: Array, tile: Array
) -> None:
    for row in range(len(tile)):
        own = x[x_starts[row] : x_starts[row + 1]]
        for column in range(tile.shape[1]):
            other = y[y_starts[column] : y_starts[column + 1]]
            square = 0.0
            # A thin sample first, which brings the distance near its end value at little cost.
            for stride in _STRIDES:
                square = _raised(square, own, other, stride, axis, spare)
                square = _raised(square, other, own, stride, axis, spare)
            tile[row, column] = np.sqrt(square)


@inline
def _raised(
    farthest: float, own: Array, other: Array, stride: int, axis: int, spare: Array
) -> float:
    """The greatest squared distance from an own point to its nearest other, or ``farthest``."""
    middle = 0
    for place in range(len(own) * LANES - 1, -1, -stride):
        point = own[place // LANES, :, place % LANES]
        while middle + 1 < len(other) and other[len(other) - 1 - middle, axis, 0] > point[axis]:
            middle += 1
        start = len(other) - 1 - middle
        farthest = max(farthest, _nearest(point, other, start, axis, farthest, spare))
    return farthest


@inline
def _nearest(
    point: Array, blocks: Array, start: int, axis: int, enough: float, spare: Array
) -> float:
    """The least squared distance to the blocks' points; or 0, once one is near ``enough``."""
    nearest = splat(np.inf, load(spare, 0, REGISTERS))
    up, down = start + 1, start
    while up < len(blocks) or down >= 0:
        above = blocks[up, axis, 0] - point[axis] if up < len(blocks) else np.inf
        below = point[axis] - blocks[down, axis, LANES - 1] if down >= 0 else np.inf
        if any_at_most(nearest, max(min(above, below), 0.0) ** 2):
            break
        block = up if above < below else down
        up, down = up + (above < below), down - (above >= below)
        nearest = minimum(nearest, squares_from(point, blocks[block], 0, splat(0, nearest)))
        if any_at_most(nearest, enough):
            return 0.0
    store(spare, 0, nearest)
    least = np.inf
    for square in spare:
        least = min(least, square)
    return least
