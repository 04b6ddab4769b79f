"""Fill the alignment tables of one series against several at once.

Each lane is a different pair, so no lane waits for another. Three rows of the table advance
together, which keeps their running values in registers and reads the row above once.
"""

from typing import Any

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import (
    aligned_zeros,
    any_at_most,
    load,
    minimum,
    multiply_add,
    splat,
    square_root,
    store,
    where_less,
)
from structsim.data.ragged import Array, longest_of, sizes_of
from structsim.measures.interleaving import group_size, interleave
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

# With two registers a row, a fourth row would spill on a CPU with 16 of them.
_ROWS = 3
_MAPPED_REGISTERS = 2 * REGISTERS
_COLUMNS_AT_ONCE = 48
_MOST_UNROLLED = 8
_STEP_WHILE_ALIVE = 16


def sweep_pairs(rule: Any, x: Any, y: Any, root: bool, steepness: float | None) -> Array:
    """The last cells, as ``[part, row, column]``. A side is its values, offsets and radii."""
    lengths, channels, parts = sizes_of(y[1]), x[0].shape[1], len(rule.start)
    longest, cells = int(lengths.max()), np.empty((parts, len(x[2]), len(lengths)))
    reach = 0 if steepness is None else max(longest, longest_of(x[1])) + _ROWS
    _fill(
        rule,
        x,
        y,
        # Series of similar length share the lanes.
        lengths.argsort(kind="stable"),
        root,
        steepness,
        None if steepness is None else aligned_zeros((reach + 1, LANES)),
        room_for(rule, longest, channels),
        cells,
    )
    return cells


def room_for(rule: Any, longest: int, channels: int) -> Any:
    """The arrays that a sweep works in: ``across``, ``down``, ``above`` and ``band``."""
    # The length of the tuple chooses a version that is unrolled over the channels.
    unrolled = (0,) * (channels if channels <= _MOST_UNROLLED else 0)
    return (
        aligned_zeros((longest, channels, LANES)),
        (np.empty((channels, _ROWS)), unrolled, aligned_zeros((_COLUMNS_AT_ONCE, _ROWS, LANES))),
        aligned_zeros((len(rule.start), (longest + 1) * LANES)),
        aligned_zeros((2, LANES)),
    )


@jit
def _fill(
    rule: Any,
    x: Any,
    y: Any,
    order: Array,
    root: bool,
    steepness: Any,
    weights: Array | None,
    room: Any,
    cells: Array,
) -> None:
    (values, offsets, radii), (across, down, above, band) = x, room
    first = 0
    while first < len(order):
        members = order[first : first + group_size(y[1], order[first:], LANES)]
        first += len(members)
        longest = interleave(y[0], y[1], members, across)
        for row in range(len(radii)):
            series = values[offsets[row] : offsets[row + 1]]
            _set_band(len(series), radii[row], y, members, steepness, weights, band)
            _sweep(rule, series, across[:longest], root, weights, band, down, above, None)
            for lane in range(len(members)):
                for part in range(len(rule.start)):
                    cells[part, row, members[lane]] = last_cell(y[1], members, lane, part, room)


@inline
def sweep_below(
    rule: Any,
    series: Array,
    radius: int,
    y: Any,
    members: Array,
    root: bool,
    ceiling: float,
    room: Any,
) -> Any:
    """One series against members of rising length. Only cells up to ``ceiling`` come out right.

    Returns False if it was abandoned, with every member above the ceiling.
    """
    across, down, above, band = room
    longest = interleave(y[0], y[1], members, across)
    _set_band(len(series), radius, y, members, None, None, band)
    return _sweep(rule, series, across[:longest], root, None, band, down, above, ceiling)


@inline
def last_cell(offsets: Array, members: Array, lane: int, part: int, room: Any) -> Any:
    return room[2][part, (offsets[members[lane] + 1] - offsets[members[lane]]) * LANES + lane]


@inline
def _set_band(
    length: int,
    own: int,
    y: Any,
    members: Array,
    steepness: Any,
    weights: Array | None,
    band: Array,
) -> None:
    _, offsets, radii = y
    for lane in range(LANES):
        member = members[min(lane, len(members) - 1)]
        radius, excess = max(own, radii[member]), offsets[member + 1] - offsets[member] - length
        band[0, lane], band[1, lane] = min(excess, 0) - radius, max(excess, 0) + radius
        if weights is not None:
            _weigh(length + max(excess, 0), steepness, weights, lane)


@inline
def _weigh(longer: int, steepness: float, weights: Array, lane: int) -> None:
    """A lane's weight for each offset. The last row says which length they are for."""
    if weights[-1, lane] != longer:
        weights[-1, lane] = longer
        for offset in range(longer + _ROWS):
            weights[offset, lane] = phase_weight(offset, longer, steepness)


@inline
def _points(down: Array, channel: int, like: Any) -> Any:
    """Read again for each column: held in registers, they would push cells out."""
    points = down.flat
    return (
        splat(points[channel * _ROWS], like),
        splat(points[channel * _ROWS + 1], like),
        splat(points[channel * _ROWS + 2], like),
    )


@inline
def _differences(points: Any, across: Array, position: int) -> Any:
    other = load(across, position * LANES, REGISTERS)
    return points[0] - other, points[1] - other, points[2] - other


@inline
def _costs(down: Any, across: Array, column: int, root: bool, zero: Any) -> Any:
    """The three rows' squared distances to a column's points, over all channels; or their roots."""
    first = second = third = zero
    channels = len(down[1]) or len(down[0])
    for channel in range(channels):
        a, b, c = _differences(_points(down[0], channel, zero), across, column * channels + channel)
        first = multiply_add(a, a, first)
        second = multiply_add(b, b, second)
        third = multiply_add(c, c, third)
    if root:
        return square_root(first), square_root(second), square_root(third)
    return first, second, third


@inline
def _factors(weights: Array | None, offset: int, one: Any) -> Any:
    if weights is None:
        return one, one, one
    return (
        load(weights, abs(offset) * LANES, REGISTERS),
        load(weights, abs(offset - 1) * LANES, REGISTERS),
        load(weights, abs(offset - 2) * LANES, REGISTERS),
    )


@inline
def _within(value: Any, offset: int, band: Array) -> Any:
    """Infinity in the lanes whose band leaves out this offset from the diagonal."""
    here, never = splat(offset, value), splat(np.inf, value)
    value = where_less(here, load(band, 0, REGISTERS), never, value)
    return where_less(load(band, LANES, REGISTERS), here, never, value)


@inline
def _banded(rows: Any, offset: int, band: Array) -> Any:
    a, b, c = rows
    return _within(a, offset, band), _within(b, offset - 1, band), _within(c, offset - 2, band)


@inline
def _advance(rule: Any, left: Any, right: Any, state: Any, above: Array, column: int) -> Any:
    """One column of three rows, which cost ``left * right``.

    ``state`` is the column before, from the row above down.
    """
    corner, a, b, c = state
    top = fetch(above, (column + 1) * LANES, corner)
    new_a = step(rule, left[0], right[0], corner, top, a)
    new_b = step(rule, left[1], right[1], a, new_a, b)
    new_c = step(rule, left[2], right[2], b, new_b, c)
    put(above, (column + 1) * LANES, new_c)
    return top, new_a, new_b, new_c


@inline
def _sweep(
    rule: Any,
    series: Array,
    across: Array,
    root: bool,
    weights: Array | None,
    band: Array,
    down: Any,
    above: Array,
    ceiling: float | None,
) -> bool:
    """Leave the table's last row in ``above``, whose entry 0 stands before the first column.

    Costs only grow along a path. So under a ceiling, a row is filled only from the first cell
    that the row above had below it, and what is left of older rows is above it too.
    """
    first_alive, after_alive = 0, 0
    zero = splat(0, load(above, 0, REGISTERS))
    start, never = cell_of(rule.start, zero), cell_of(rule.never, zero)
    for column in range(len(across) + 1):
        put(above, column * LANES, never)
    # Lengths rise with the lane, and the band's upper edge with them. Its lower edge need not.
    lowest = highest_low = int(band[0, 0])
    for lane in range(LANES):
        lowest, highest_low = min(lowest, int(band[0, lane])), max(highest_low, int(band[0, lane]))
    lowest_high, highest = int(band[1, 0]), int(band[1, LANES - 1])
    plain = not root and len(down[1]) == 1 and weights is None and not rule.is_mapped
    # Rows before the first are infinitely costly, and make up a whole number of groups.
    for top in range(-(-len(series) % _ROWS), len(series), _ROWS):
        for row in range(_ROWS):
            for channel in range(len(down[1]) or len(down[0])):
                down[0][channel, row] = series[top + row, channel] if top + row >= 0 else np.inf
        column, stop = max(0, top + lowest), min(len(across), top + _ROWS + highest)
        band_stop = stop
        if ceiling is not None:
            column, stop = max(column, first_alive), min(stop, after_alive + 2 * _ROWS)
        first_filled = column
        # Between these, all three rows are inside every lane's band.
        inner_start, inner_stop = top + _ROWS - 1 + highest_low, top + lowest_high + 1
        corner = start if top == 0 else fetch(above, column * LANES, never)
        state = (corner, start if top == -1 else never, start if top == -2 else never, never)
        costs = down[2]
        while column < stop:
            if plain and inner_start <= column < inner_stop:
                for inner in range(column, min(stop, inner_stop)):
                    differences = _differences(_points(down[0], 0, zero), across, inner)
                    state = _advance(rule, differences, differences, state, above, inner)
                column = min(stop, inner_stop)
            elif plain:
                differences = _differences(_points(down[0], 0, zero), across, column)
                differences = _banded(differences, column - top, band)
                state = _advance(rule, differences, differences, state, above, column)
                column += 1
            else:
                # Costs first and cells after, since the registers cannot hold both at once.
                count = min(stop - column, len(costs))
                for place in range(count):
                    own = _costs(down, across, column + place, root, zero)
                    if not inner_start <= column + place < inner_stop:
                        own = _banded(own, column + place - top, band)
                    for row in range(_ROWS):
                        store(costs, (place * _ROWS + row) * LANES, own[row])
                for at in range(0, count * _ROWS * LANES if rule.is_mapped else 0, 2 * LANES):
                    store(costs, at, mapped(rule, load(costs, at, _MAPPED_REGISTERS)))
                for place in range(count):
                    at = place * _ROWS * LANES
                    own = (
                        load(costs, at, REGISTERS),
                        load(costs, at + LANES, REGISTERS),
                        load(costs, at + 2 * LANES, REGISTERS),
                    )
                    factors = _factors(weights, column + place - top, splat(1, zero))
                    state = _advance(rule, own, factors, state, above, column + place)
                column += count
            if ceiling is not None:
                least = minimum(minimum(state[1][0], state[2][0]), state[3][0])
                if column == stop and any_at_most(least, ceiling):
                    stop = min(band_stop, stop + _STEP_WHILE_ALIVE)
        if ceiling is not None:
            first_alive, after_alive = _alive_span(above, first_filled, stop, ceiling)
            if first_alive >= after_alive:
                return False
    return True


@inline
def _alive_span(above: Array, start: int, stop: int, ceiling: float) -> tuple[int, int]:
    while start < stop and not any_at_most(load(above, (start + 1) * LANES, REGISTERS), ceiling):
        start += 1
    while start < stop and not any_at_most(load(above, stop * LANES, REGISTERS), ceiling):
        stop -= 1
    return start, stop
