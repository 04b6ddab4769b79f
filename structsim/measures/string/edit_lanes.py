"""Levenshtein distances by bit vectors (Myers, 1999; Hyyrö, 2003), with a string in each lane.

A word holds up to 64 cells of a column of the table, as the places where it rises and where it
falls. Short strings get narrow words, of which a register holds more.
"""

from typing import Any

import numpy as np

from structsim.compiled.bits import count_ones
from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import aligned_zeros, lane_count, load, splat, store
from structsim.data.ragged import Array
from structsim.measures.interleaving import group_size
from structsim.measures.string.coded import Coded

_REGISTERS = 4
_FEWEST_COLUMNS = 6
_MOST_ENTRIES = 2**17
_ALL = np.uint64(2**64 - 1)


def suits(x: Coded, y: Coded) -> bool:
    """Whether the columns fill enough lanes, and the masks and carries take little memory."""
    return (
        len(y) >= _FEWEST_COLUMNS and max(y.letters * (y.longest // 64), x.longest) < _MOST_ENTRIES
    )


def edit_distances(x: Coded, y: Coded) -> Array:
    values = np.empty((len(x), len(y)))
    word = np.uint16 if y.longest <= 16 else np.uint32 if y.longest <= 32 else np.uint64
    lanes = lane_count(word, _REGISTERS)
    masks = aligned_zeros((y.longest // 64 + 1, y.letters + 1, lanes), word)
    carries = aligned_zeros((x.longest + 1, 2, lanes), word)
    order = y.sizes.argsort(kind="stable")
    _fill(x.codes, x.offsets, y.codes, y.offsets, order, masks, carries, values)
    return values


@jit
def _fill(
    x_codes: Array,
    x_offsets: Array,
    y_codes: Array,
    y_offsets: Array,
    order: Array,
    masks: Array,
    carries: Array,
    values: Array,
) -> None:
    first, ends, lanes = 0, carries[-1], masks.shape[2]
    while first < len(order):
        members = order[first : first + group_size(y_offsets, order[first:], lanes)]
        first += len(members)
        words = max(1, (y_offsets[members[-1] + 1] - y_offsets[members[-1]] + 63) // 64)
        _flip_masks(y_codes, y_offsets, members, masks)
        for row in range(len(values)):
            own, cells = x_codes[x_offsets[row] : x_offsets[row + 1]], values[row]
            for word in range(words):
                rises, falls = _sweep(own, masks[word], word > 0, word + 1 < words, carries)
                store(ends, 0, rises)
                store(ends, lanes, falls)
                # Letter 0 is in no string, so its mask is free to mark each lane's length.
                for lane in range(len(members)):
                    inside, member = masks[word, 0, lane], np.uint64(members[lane])
                    change = count_ones(ends[0, lane] & inside) - count_ones(ends[1, lane] & inside)
                    cells[member] = cells[member] + change if word else len(own) + change
        _flip_masks(y_codes, y_offsets, members, masks)


@inline
def _flip_masks(codes: Array, offsets: Array, members: Array, masks: Array) -> None:
    """Set, or clear again, ``masks[word, letter, lane]``: where each lane has each letter."""
    for lane, member in enumerate(members):
        own = codes[offsets[member] : offsets[member + 1]]
        for word in range((len(own) + 63) // 64):
            letters, table = own[64 * word : 64 * word + 64], masks[word, :, lane]
            table[0] ^= _ALL >> np.uint64(64 - len(letters))
            for place in range(len(letters)):
                table[letters[place]] ^= np.uint64(1) << np.uint64(place)


@inline
def _sweep(codes: Array, masks: Array, takes: bool, gives: bool, carries: Array) -> Any:
    """One word through all columns. It ``takes`` carries from the last word, and ``gives`` some."""
    falls = zero = splat(0, load(masks, 0, _REGISTERS))
    rises = full = splat(_ALL, zero)
    one, top, lanes = splat(1, zero), splat(63, zero), masks.shape[1]
    for place in range(len(codes)):
        at, gained, lost = 2 * place * lanes, one, zero
        if takes:
            gained, lost = load(carries, at, _REGISTERS), load(carries, at + lanes, _REGISTERS)
        equal = load(masks, codes[place] * lanes, _REGISTERS) | lost
        level = (((equal & rises) + rises) ^ rises) | equal | falls
        gains, losses = falls | ((level | rises) ^ full), level & rises
        if gives:
            store(carries, at, gains >> top)
            store(carries, at + lanes, losses >> top)
        gains, losses = (gains << one) | gained, (losses << one) | lost
        rises, falls = losses | ((level | gains) ^ full), gains & level
    return rises, falls
