"""The DTW recurrence, for one series against several at once.

Each lane is a different pair, so no lane waits for another. Four rows of the table advance
together, which keeps their running values in registers and reads the row above once.
"""

from typing import Any

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import lane_count, load, minimum, splat, square_root, store, where_less
from structsim.data.ragged import Array
from structsim.data.series import Series

_REGISTERS = 2
_LANES = lane_count(np.float64, _REGISTERS)
_ROWS = 4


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
        _aligned(longest, x.channels, _LANES),
        _aligned(x.channels, _ROWS, _LANES),
        _aligned(longest + 1, _LANES),
        _aligned(2, _LANES),
        costs,
    )
    return costs


def _aligned(*shape: int) -> Array:
    """An array whose lanes do not straddle cache lines."""
    size = int(np.prod(shape))
    spare = np.empty(size + 8)
    start = -spare.__array_interface__["data"][0] % 64 // 8
    return spare[start : start + size].reshape(shape)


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
    for first in range(0, len(order), _LANES):
        members = order[first : first + _LANES]
        longest = _interleave(y_values, y_offsets, members, across)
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
def _interleave(values: Array, offsets: Array, members: Array, across: Array) -> int:
    """Put one series in each lane, padded with zeros to the last one's length, and return that."""
    longest: int = offsets[members[-1] + 1] - offsets[members[-1]]
    for lane in range(_LANES):
        member = members[min(lane, len(members) - 1)]
        series = values[offsets[member] : offsets[member + 1]]
        for point in range(longest):
            for channel in range(values.shape[1]):
                across[point, channel, lane] = series[point, channel] if point < len(series) else 0
    return longest


@inline
def _squares(down: Array, across: Array, column: int, channel: int) -> Any:
    """One channel's squared differences between the four rows' points and a column's."""
    other = load(across, (column * across.shape[1] + channel) * _LANES, _REGISTERS)
    start = channel * _ROWS * _LANES
    a = load(down, start, _REGISTERS) - other
    b = load(down, start + _LANES, _REGISTERS) - other
    c = load(down, start + 2 * _LANES, _REGISTERS) - other
    d = load(down, start + 3 * _LANES, _REGISTERS) - other
    return a * a, b * b, c * c, d * d


@inline
def _banded(cost: Any, offset: int, band: Array) -> Any:
    """Infinity in the lanes whose band leaves out this offset from the diagonal."""
    here, never = splat(offset, cost), splat(np.inf, cost)
    cost = where_less(here, load(band, 0, _REGISTERS), never, cost)
    return where_less(load(band, _LANES, _REGISTERS), here, never, cost)


@inline
def _advance(costs: Any, state: Any, above: Array, column: int) -> Any:
    """One column of four rows. ``state`` is the column before, from the row above down."""
    corner, a, b, c, d = state
    top = load(above, (column + 1) * _LANES, _REGISTERS)
    new_a = costs[0] + minimum(minimum(corner, top), a)
    new_b = costs[1] + minimum(minimum(a, b), new_a)
    new_c = costs[2] + minimum(minimum(b, c), new_b)
    new_d = costs[3] + minimum(minimum(c, d), new_c)
    store(above, (column + 1) * _LANES, new_d)
    return top, new_a, new_b, new_c, new_d


@inline
def _sweep(series: Array, across: Array, root: bool, band: Array, down: Array, above: Array) -> None:
    """Leave the table's last row in ``above``, whose entry 0 stands before the first column."""
    never = splat(np.inf, load(above, 0, _REGISTERS))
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
        for channel in range(series.shape[1]):
            for row in range(_ROWS):
                point = series[top + row, channel] if top + row >= 0 else np.inf
                store(down, (channel * _ROWS + row) * _LANES, splat(point, never))
        column, stop = max(0, top + lowest), min(len(across), top + _ROWS + highest)
        # Between these, all four rows are inside every lane's band.
        inner_start, inner_stop = top + _ROWS - 1 + highest_low, min(stop, top + lowest_high + 1)
        zero = splat(0, never)
        state = (
            zero if top == 0 else load(above, column * _LANES, _REGISTERS),
            zero if top == -1 else never,
            zero if top == -2 else never,
            zero if top == -3 else never,
            never,
        )
        while column < stop:
            if plain and inner_start <= column < inner_stop:
                for inner in range(column, inner_stop):
                    state = _advance(_squares(down, across, inner, 0), state, above, inner)
                column = inner_stop
                continue
            a, b, c, d = _squares(down, across, column, 0)
            for channel in range(1, series.shape[1]):
                more = _squares(down, across, column, channel)
                a, b, c, d = a + more[0], b + more[1], c + more[2], d + more[3]
            if root:
                a, b, c, d = square_root(a), square_root(b), square_root(c), square_root(d)
            if not inner_start <= column < inner_stop:
                offset = column - top
                a, b = _banded(a, offset, band), _banded(b, offset - 1, band)
                c, d = _banded(c, offset - 2, band), _banded(d, offset - 3, band)
            state = _advance((a, b, c, d), state, above, column)
            column += 1
