"""The cheapest warping path, without the whole table.

One pass keeps two diagonals in every few thousand. The way back fills in only the triangle between
the path's latest cell and the diagonals kept before it.
"""

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.engine.machine import require_memory
from structsim.measures.series.diagonals import MARGIN, advance, room_for, set_up
from structsim.measures.series.rules import Least


def warping_path(x: Array, y: Array, radius: int, root: bool, steepness: float | None) -> Array:
    rule, count = Least(), len(x) + len(y) - 1
    points, ring, weights = room_for(rule, max(len(x), len(y)), x.shape[1], steepness)
    table = n, m, low, high = set_up(rule, x, y, radius, steepness, points, ring, weights)
    breadth = min(n, m, (high - low) // 2) + 4
    # It evens out what is kept and the triangle. A multiple of 3 leaves the ring as it started.
    stride = 3 * int((count * breadth) ** (1 / 3) / 3 + 1)
    size = 8 * (2 * breadth * count // stride + stride**2)
    require_memory(size, f"the path of {n:,} and {m:,} points", "give a radius")
    kept = []
    for first in range(0, count, stride):
        lowest = max(0, first - m - 1, (first - high) // 2 - 1)
        kept.append((first, lowest, ring[:2, 0, lowest : lowest + breadth + 2].copy()))
        stop = min(first + stride, count)
        advance(rule, table, points, root, weights, first, stop, 0, n, ring)

    path, triangle = np.empty((count, 2), np.int64), np.empty((stride + 2, 1, stride + MARGIN + 2))
    path[0], found = (n - 1, m - 1), 0
    for first, lowest, diagonals in reversed(kept):
        i, j = map(int, path[found])
        top = max(0, i - stride)
        triangle[:2] = np.inf
        known = diagonals[:, max(0, top - lowest) : i + 2 - lowest]
        triangle[:2, 0, max(0, lowest - top) :][:, : known.shape[1]] = known
        advance(rule, table, points, root, weights, first, i + j, top, i + 1, triangle)
        found = _trace(triangle, first, top, path, found)
    return path[found::-1].copy()


@jit
def _trace(triangle: Array, first: int, top: int, path: Array, found: int) -> int:
    """Step back to the cheapest neighbour, on a tie the corner, until before diagonal ``first``."""
    i, j = path[found]
    while i + j >= max(first, 1):
        corner = triangle[i + j - first, 0, i - top]
        above, side = triangle[i + j - first + 1, 0, i - top : i - top + 2]
        if corner <= min(above, side):
            i, j = i - 1, j - 1
        elif above <= side:
            i -= 1
        else:
            j -= 1
        found += 1
        path[found, 0], path[found, 1] = i, j
    return found
