"""Fill one pair's alignment table by anti-diagonals, whose cells do not wait for each other.

Diagonal d holds the cells with i + j = d. A ring of diagonals, ``[diagonal, part, row]``, keeps
the last three, or as many as a path is traced through.
"""

from typing import Any

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import load, multiply_add, splat, square_root
from structsim.data.ragged import Array, longest_of
from structsim.measures.series.rules import (
    LANES,
    REGISTERS,
    cell_of,
    fetch,
    mapped,
    phase_weight,
    put,
    step,
)

# Room for the row before the first, and for lanes that overhang the last.
MARGIN = 2 * LANES


def room_for(rule: Any, longest: int, channels: int, steepness: float | None) -> Any:
    """Both series by channel, the ring, and the weights if there are any."""
    width = longest + MARGIN
    weights = None if steepness is None else np.zeros((2, width))
    return np.zeros((2, channels, width)), np.zeros((3, len(rule.start), width)), weights


def diagonal_pairs(
    rule: Any, x: Any, y: Any, pairs: Array, root: bool, steepness: float | None
) -> Array:
    """The last cells of some (row, column) pairs, as ``[part, pair]``."""
    longest = max(longest_of(x[1]), longest_of(y[1]))
    cells = np.empty((len(rule.start), len(pairs)))
    points, ring, weights = room_for(rule, longest, x[0].shape[1], steepness)
    _fill(rule, x, y, np.ascontiguousarray(pairs), root, steepness, points, ring, weights, cells)
    return cells


@jit
def _fill(
    rule: Any,
    x: Any,
    y: Any,
    pairs: Array,
    root: bool,
    steepness: Any,
    points: Array,
    ring: Array,
    weights: Array | None,
    cells: Array,
) -> None:
    (x_values, x_offsets, x_radii), (y_values, y_offsets, y_radii) = x, y
    for pair in range(len(pairs)):
        row, column = pairs[pair]
        first = x_values[x_offsets[row] : x_offsets[row + 1]]
        second = y_values[y_offsets[column] : y_offsets[column + 1]]
        radius = max(x_radii[row], y_radii[column])
        table = set_up(rule, first, second, radius, steepness, points, ring, weights)
        count = len(first) + len(second) - 1
        advance(rule, table, points, root, weights, 0, count, 0, len(first), ring)
        for part in range(len(cells)):
            cells[part, pair] = ring[(count + 1) % 3, part, len(first)]


@jit
def set_up(
    rule: Any,
    x: Array,
    y: Array,
    radius: int,
    steepness: Any,
    points: Array,
    ring: Array,
    weights: Array | None,
) -> tuple[int, int, int, int]:
    """Lay a pair out. Returns its lengths, and the least and greatest j - i of its band."""
    n, m = len(x), len(y)
    for channel in range(x.shape[1]):
        for i in range(n):
            points[0, channel, i] = x[i, channel]
        for j in range(m):
            points[1, channel, m - 1 - j] = y[j, channel]
    if weights is not None:
        # Along a diagonal, j - i falls by 2.
        for place in range(n + m):
            weights[place & 1, place >> 1] = phase_weight(m - place, max(n, m), steepness)
    for part in range(len(rule.start)):
        ring[0, part, 0] = rule.start[part]
        ring[1, part, 0] = ring[1, part, 1] = rule.never[part]
    return n, m, min(m - n, 0) - radius, max(m - n, 0) + radius


@jit
def advance(
    rule: Any,
    table: tuple[int, int, int, int],
    points: Array,
    root: bool,
    weights: Array | None,
    first: int,
    stop: int,
    top: int,
    bottom: int,
    ring: Array,
) -> None:
    """Fill the rows ``top`` to ``bottom`` of the diagonals ``first`` to ``stop``.

    The ring starts with the two diagonals before, and each of its diagonals with the row before.
    """
    _, m, low, high = table
    zero = splat(0, load(ring, 0, REGISTERS))
    never, width = cell_of(rule.never, zero), points.shape[2]
    plain = not root and points.shape[1] == 1 and weights is None and not rule.is_mapped
    older, old, new = 0, 1, 2
    for diagonal in range(first, stop):
        begin = max(top, diagonal - m + 1, (diagonal - high + 1) >> 1)
        end = min(bottom, diagonal + 1, ((diagonal - low) >> 1) + 1)
        corners, sides, cells = ring[older], ring[old], ring[new]
        put(cells, begin - top, never)
        other = points[0].size + m - 1 - diagonal
        for i in range(begin, end, LANES):
            left = right = load(points, i, REGISTERS) - load(points, other + i, REGISTERS)
            if not plain:
                left = left * left
                for at in range(i + width, points[0].size, width):
                    apart = load(points, at, REGISTERS) - load(points, other + at, REGISTERS)
                    left = multiply_add(apart, apart, left)
                left = mapped(rule, square_root(left) if root else left)
                right = _factor(weights, m - diagonal + 2 * i, zero)
            corner, above = fetch(corners, i - top, never), fetch(sides, i - top, never)
            cell = step(rule, left, right, corner, above, fetch(sides, i - top + 1, never))
            put(cells, i - top + 1, cell)
        put(cells, end - top + 1, never)
        older, old, new = old, new, new + 1 if new + 1 < len(ring) else 0


@inline
def _factor(weights: Array | None, place: int, like: Any) -> Any:
    if weights is None:
        return splat(1, like)
    return load(weights, (place & 1) * weights.shape[1] + (place >> 1), REGISTERS)
