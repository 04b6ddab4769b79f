"""Count the pairs of windows of two strings by their number of mismatches, bit-sliced.

Each bit of a register follows a different stretch of the column strings. Along a diagonal of the
table, one letter enters the window and one leaves, so a counter of matches moves by at most 1. It
is held one binary digit to a register, and starts so that its top digit marks a near match. Most of
those have the most mismatches allowed; the few steps that have a closer one are noted for later.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.tuple import tuple_setitem

from structsim.compiled.bit_counters import REGISTER_BITS, add_bit_counts, place_of
from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import (
    REGISTER_BYTES,
    aligned_zeros,
    any_set,
    load,
    repeated,
    splat,
    store,
)
from structsim.data.ragged import Array
from structsim.data.strings import NO_LETTER
from structsim.measures.string.letters import Coded

_MARKED_STEPS = 1800
_NOTED_STEPS = 400
# A lane's windows, so that its letters stay in cache and its first window is a small part.
_MOST_WINDOWS_PER_LETTER = 12


def weigh_window_pairs(
    x: Coded, y: Coded | None, width: int, weights: Array, both_strands: bool
) -> Array:
    """For each x[i] and y[j], the sum of ``weights[m]`` over pairs of windows with m mismatches.

    Without y, the only column is each item with itself.
    """
    columns, most = x if y is None else y, len(weights) - 1
    if y is not None and len(y.codes) < min(len(x.codes), 4 * width * REGISTER_BITS):
        return weigh_window_pairs(y, x, width, weights, both_strands).T
    kept = most.bit_length() + 1
    steps = min((_MOST_WINDOWS_PER_LETTER + 1) * width, columns.longest + 1)
    stream = 2 * x.longest + 2 + steps
    values = np.zeros((len(x), 1 if y is None else len(y)))
    _fill(
        (x.codes, x.offsets, both_strands),
        (columns.codes, columns.offsets, y is None),
        (*match_counter(width, most), (0,) * kept),
        np.empty((3, REGISTER_BITS), np.int64),
        aligned_zeros((x.letters + 2, steps, REGISTER_BYTES), np.uint8),
        (np.empty(stream, np.uint32), np.empty(stream, np.uint8)),
        (_room(_MARKED_STEPS + steps, 1), _room(_NOTED_STEPS + steps, kept)),
        aligned_zeros((most + 1, REGISTER_BITS)),
        weights,
        np.zeros((len(x), most + 1)),
        values,
    )
    return values


def match_counter(width: int, most: int) -> tuple[int, int, tuple[int, ...]]:
    """The width, the counter's start, and a tuple whose length chooses the compiled version."""
    digits = (max(width - most, most + 1) - 1).bit_length() + 1
    return width, 2 ** (digits - 1) - (width - most), (0,) * digits


def _room(steps: int, registers: int) -> tuple[Array, Array, Array]:
    """The arguments of ``add_bit_counts``, for so many registers a step."""
    block = aligned_zeros((steps * registers + 1, REGISTER_BYTES), np.uint8)
    return block, np.arange(steps, dtype=np.uint32), np.empty(16, np.uint32)


@jit
def _fill(
    x: Any,
    y: Any,
    counter: Any,
    lanes: Array,
    planes: Array,
    row: Any,
    rooms: Any,
    sums: Array,
    weights: Array,
    unfinished: Array,
    values: Array,
) -> None:
    (x_codes, x_offsets, both_strands), (y_codes, y_offsets, alone) = x, y
    width = counter[0]
    for group in range(len(values) if alone else 1):
        item, ends = (group, y_offsets[: group + 2]) if alone else (0, y_offsets)
        position = ends[item]
        while item < len(ends) - 1:
            span = _best_span(ends, item, position, width, planes.shape[1] - width + 1, lanes)
            used, _, steps, item, position = _deal(ends, item, position, width, span, lanes)
            _flip_planes(y_codes, lanes, used, width, planes)
            for index in range(group, group + 1) if alone else range(len(values)):
                codes = x_codes[x_offsets[index] : x_offsets[index + 1]]
                period = _unroll(codes, both_strands, steps, width, planes[0].size, row)
                _sweep(period if used else 0, steps, counter, planes, row, rooms, sums)
                for lane in range(used):
                    owner = lanes[0, lane]
                    is_last = lanes[2, lane] == ends[owner + 1]
                    value = _collect(sums, lane, unfinished[index], is_last, weights)
                    values[index, 0 if alone else owner] = value
            _flip_planes(y_codes, lanes, used, width, planes)


@inline
def _collect(sums: Array, lane: int, pairs: Array, is_last: bool, weights: Array) -> float:
    """Only an item's whole counts are weighed, so its value does not depend on how it was cut.

    They are of the pairs with *at most* each number of mismatches.
    """
    value = closer = 0.0
    for level in range(len(weights)):
        count = pairs[level] + sums[level, lane]
        value, closer = value + weights[level] * (count - closer), count
        pairs[level], sums[level, lane] = 0 if is_last else count, 0
    return value


@inline
def _deal(offsets: Array, item: int, position: int, width: int, span: int, lanes: Array) -> Any:
    """Give each lane an item, and the start and stop of up to ``span`` of its next windows."""
    used = windows = steps = 0
    while item < len(offsets) - 1 and used < REGISTER_BITS:
        taken = min(span, offsets[item + 1] - position - width + 1)
        if taken > 0:
            lanes[0, used], lanes[1, used] = item, position
            lanes[2, used] = position + taken + width - 1
            used, windows, steps = used + 1, windows + taken, max(steps, taken + width - 1)
            position += taken
        if position + width > offsets[item + 1]:
            item += 1
            position = offsets[item]
    return used, windows, steps, item, position


@inline
def _best_span(
    offsets: Array, item: int, position: int, width: int, most: int, lanes: Array
) -> int:
    """The span that covers most windows for each step. Short ones fill the lanes with few items."""
    best, best_rate, span = 1, 0.0, max(most, 1)
    while span:
        used, windows, steps, _, _ = _deal(offsets, item, position, width, span, lanes)
        if windows > best_rate * (steps + 4):
            best, best_rate = span, windows / (steps + 4)
        if used == REGISTER_BITS and windows >= 0.9 * used * (steps - width + 1):
            break
        span = max(0, min(span, steps - width + 1)) * 4 // 5
    return best


@inline
def _flip_planes(codes: Array, lanes: Array, used: int, width: int, planes: Array) -> None:
    """Set, or clear again, which lanes have each letter at each step.

    The last plane marks the steps at which a window of nothing but letters ends.
    """
    for lane in range(used):
        (byte, mask), run = place_of(lane), 0
        own = codes[lanes[1, lane] : lanes[2, lane]]
        for step in range(len(own)):
            run = 0 if own[step] == NO_LETTER else run + 1
            planes[own[step], step, byte] ^= mask
            planes[len(planes) - 1, step, byte] ^= mask if run >= width else 0


@inline
def _unroll(codes: Array, both_strands: bool, steps: int, width: int, plane: int, row: Any) -> int:
    """Write a row's planes, and where its windows end, as a cycle. Returns its period.

    On a cycle every diagonal is equally long.
    """
    places, ends = row
    size, run, place = len(codes), 0, 0
    period = (size + 1) * (2 if both_strands else 1)
    for step in range(period + steps):
        code = NO_LETTER
        if place < size:
            code = codes[place]
        elif size < place <= 2 * size and codes[2 * size - place] != NO_LETTER:
            code = 5 - codes[2 * size - place]
        run = 0 if code == NO_LETTER else run + 1
        places[step], ends[step] = code * plane, 255 * (run >= width)
        place = place + 1 if place + 1 < period else 0
    return period if size >= width else 0


@inline
def first_digits(counter: Any, zero: Any) -> Any:
    first = repeated(zero, counter[2])
    for place in range(len(first)):
        first = tuple_setitem(first, place, splat(255 * (counter[1] >> place & 1), zero))
    return first


@inline
def moved(digits: Any, entering: Any, leaving: Any) -> Any:
    carry = entering ^ leaving
    for place in range(len(digits)):
        digit = digits[place]
        digits = tuple_setitem(digits, place, digit ^ carry)
        carry = carry & (digit ^ leaving)
    return digits


@inline
def _sweep(
    period: int, steps: int, counter: Any, planes: Array, row: Any, rooms: Any, sums: Array
) -> None:
    width, _, _, kept_digits = counter
    zero = splat(0, load(planes, 0, 1))
    first = first_digits(counter, zero)
    stride, last = len(kept_digits) * REGISTER_BYTES, (width - 1) * REGISTER_BYTES
    whole, marked, noted = (len(planes) - 1) * planes[0].size + last, 0, 0
    (marks, every, padded), notes = rooms[0], rooms[1][0]
    for diagonal in range(period):
        places, digits, leaving = row[0][diagonal:], first, zero
        for step in range(width - 1):
            digits = moved(digits, load(planes, places[step] + step * REGISTER_BYTES, 1), zero)
        newest, ends = places[width - 1 :], row[1][diagonal + width - 1 :]
        new_marks = marks[marked:]
        for step in range(steps - width + 1):
            at = step * REGISTER_BYTES
            digits = moved(digits, load(planes, newest[step] + at + last, 1), leaving)
            leaving = load(planes, places[step] + at, 1)
            near = digits[len(digits) - 1] & load(planes, whole + at, 1) & splat(ends[step], zero)
            store(new_marks, at, near)
            spare = zero
            for place in range(len(kept_digits) - 1):
                spare = spare | digits[place]
            if any_set(near & spare):
                store(notes, noted * stride, near & spare)
                for place in range(1, len(kept_digits)):
                    store(notes, noted * stride + place * REGISTER_BYTES, digits[place - 1])
                noted += 1
        marked += steps - width + 1
        if marked >= _MARKED_STEPS or diagonal == period - 1:
            add_bit_counts(marks, every[:marked], padded, sums[len(sums) - 1])
            marked = 0
        if noted >= _NOTED_STEPS or diagonal == period - 1:
            _tally(noted, len(kept_digits), rooms[1], sums)
            noted = 0


@inline
def _tally(noted: int, stride: int, room: Any, sums: Array) -> None:
    """Count the noted matches, drop those with the most mismatches, and repeat with the rest."""
    notes, chosen, padded = room
    for entry in range(noted):
        chosen[entry] = entry * stride
    for spare in range(1, len(sums)):
        add_bit_counts(notes, chosen[:noted], padded, sums[len(sums) - 1 - spare])
        left = 0
        for entry in chosen[:noted]:
            near = load(notes, entry * REGISTER_BYTES, 1)
            closer = splat(0, near)
            for place in range(1, stride):
                digit = load(notes, (entry + place) * REGISTER_BYTES, 1)
                closer = closer | (digit ^ splat(255 * (spare >> (place - 1) & 1), near))
            store(notes, entry * REGISTER_BYTES, near & closer)
            chosen[left] = entry
            left += any_set(near & closer)
        noted = left
