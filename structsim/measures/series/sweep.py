"""The DTW recurrence, for one series against several at once.

Each lane is a different pair, so no lane waits for another. Three rows of the table advance
together, which keeps their running values in registers and reads the row above once.
"""

from typing import Any

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import (
    aligned_zeros,
    lane_count,
    load,
    minimum,
    multiply_add,
    splat,
    square_root,
    store,
    where_less,
)
from structsim.data.ragged import Array
from structsim.data.series import Series
from structsim.measures.interleaving import group_size, interleave

_REGISTERS = 2
_LANES = lane_count(np.float64, _REGISTERS)
# With two registers a row, a fourth row would spill on a CPU with 16 of them.
_ROWS = 3


def least_costs(x: Series, y: Series, x_radii: Array, y_radii: Array, root: bool) -> Array:
    """Each pair's least summed squared distance, or summed distance if ``root``."""
    if len(y) < min(len(x), _LANES):
        return np.ascontiguousarray(least_costs(y, x, y_radii, x_radii, root).T)
    lengths = y.sizes
    # Series of similar length share the lanes.
    order, longest = np.argsort(lengths, kind="stable"), lengths.max()
    costs = np.empty((len(x), len(y)))
    _fill(
        (x.values, x.offsets, x_radii),
        (y.values, y.offsets, y_radii),
        order,
        root,
        aligned_zeros((longest, x.channels, _LANES)),
        np.empty((_ROWS, x.channels)),
        aligned_zeros((longest + 1, _LANES)),
        aligned_zeros((2, _LANES)),
        costs,
    )
    return costs


@jit
def _fill(
    x: Any,
    y: Any,
    order: Array,
    root: bool,
    across: Array,
    down: Array,
    above: Array,
    band: Array,
    costs: Array,
) -> None:
    (x_values, x_offsets, x_radii), (y_values, y_offsets, y_radii) = x, y
    first = 0
    while first < len(order):
        members = order[first : first + group_size(y_offsets, order[first:], _LANES)]
        first += len(members)
        longest = interleave(y_values, y_offsets, members, across)
        for row in range(len(costs)):
            series = x_values[x_offsets[row] : x_offsets[row + 1]]
            for lane in range(_LANES):
                member = members[min(lane, len(members) - 1)]
                radius = max(x_radii[row], y_radii[member])
                excess = y_offsets[member + 1] - y_offsets[member] - len(series)
                band[0, lane], band[1, lane] = min(excess, 0) - radius, max(excess, 0) + radius
            _sweep(series, across[:longest], root, band, down, above)
            for lane in range(len(members)):
                member = members[lane]
                costs[row, member] = above[y_offsets[member + 1] - y_offsets[member], lane]


@inline
def _points(down: Array, channel: int, like: Any) -> Any:
    return (
        splat(down[0, channel], like),
        splat(down[1, channel], like),
        splat(down[2, channel], like),
    )


@inline
def _differences(points: Any, across: Array, position: int) -> Any:
    other = load(across, position * _LANES, _REGISTERS)
    return points[0] - other, points[1] - other, points[2] - other


@inline
def _costs(down: Array, across: Array, column: int, root: bool, zero: Any) -> Any:
    """The three rows' squared distances to a column's points, over all channels; or their roots."""
    first = second = third = zero
    channels = down.shape[1]
    for channel in range(channels):
        a, b, c = _differences(_points(down, channel, zero), across, column * channels + channel)
        first = multiply_add(a, a, first)
        second = multiply_add(b, b, second)
        third = multiply_add(c, c, third)
    if root:
        return square_root(first), square_root(second), square_root(third)
    return first, second, third


@inline
def _within(value: Any, offset: int, band: Array) -> Any:
    """Infinity in the lanes whose band leaves out this offset from the diagonal."""
    here, never = splat(offset, value), splat(np.inf, value)
    value = where_less(here, load(band, 0, _REGISTERS), never, value)
    return where_less(load(band, _LANES, _REGISTERS), here, never, value)


@inline
def _advance(left: Any, right: Any, state: Any, above: Array, column: int) -> Any:
    """One column of three rows, which cost ``left * right``.

    ``state`` is the column before, from the row above down.
    """
    corner, a, b, c = state
    top = load(above, (column + 1) * _LANES, _REGISTERS)
    new_a = multiply_add(left[0], right[0], minimum(minimum(corner, top), a))
    new_b = multiply_add(left[1], right[1], minimum(minimum(a, b), new_a))
    new_c = multiply_add(left[2], right[2], minimum(minimum(b, c), new_b))
    store(above, (column + 1) * _LANES, new_c)
    return top, new_a, new_b, new_c


@inline
def _sweep(
    series: Array, across: Array, root: bool, band: Array, down: Array, above: Array
) -> None:
    """Leave the table's last row in ``above``, whose entry 0 stands before the first column."""
    never = splat(np.inf, load(above, 0, _REGISTERS))
    zero, one = splat(0, never), splat(1, never)
    for column in range(len(across) + 1):
        store(above, column * _LANES, never)
    # Lengths rise with the lane, and the band's upper edge with them. Its lower edge need not.
    lowest = highest_low = int(band[0, 0])
    for lane in range(_LANES):
        lowest, highest_low = min(lowest, int(band[0, lane])), max(highest_low, int(band[0, lane]))
    lowest_high, highest = int(band[1, 0]), int(band[1, _LANES - 1])
    plain = not root and series.shape[1] == 1
    # Rows before the first are infinitely costly, and make up a whole number of groups.
    for top in range(-(-len(series) % _ROWS), len(series), _ROWS):
        for row in range(_ROWS):
            for channel in range(series.shape[1]):
                down[row, channel] = series[top + row, channel] if top + row >= 0 else np.inf
        column, stop = max(0, top + lowest), min(len(across), top + _ROWS + highest)
        # Between these, all three rows are inside every lane's band.
        inner_start, inner_stop = top + _ROWS - 1 + highest_low, min(stop, top + lowest_high + 1)
        corner = zero if top == 0 else load(above, column * _LANES, _REGISTERS)
        state = (corner, zero if top == -1 else never, zero if top == -2 else never, never)
        points = _points(down, 0, zero)
        while column < stop:
            inside = inner_start <= column < inner_stop
            if plain and inside:
                for inner in range(column, inner_stop):
                    differences = _differences(points, across, inner)
                    state = _advance(differences, differences, state, above, inner)
                column = inner_stop
                continue
            if plain:
                a, b, c = _differences(points, across, column)
            else:
                a, b, c = _costs(down, across, column, root, zero)
            if not inside:
                a = _within(a, column - top, band)
                b = _within(b, column - top - 1, band)
                c = _within(c, column - top - 2, band)
            state = _advance(
                (a, b, c), (a, b, c) if plain else (one, one, one), state, above, column
            )
            column += 1
