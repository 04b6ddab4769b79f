"""Features that are only present or absent: one bit for each column item, counted bit-sliced.

A row's entries each pick one register of bits. Carry-save adders (Harley and Seal's method) sum
those into counters that are held one binary digit to a register, so an entry costs five
instructions for 256 or 512 pairs, and an absent feature costs nothing.
"""

from typing import Any

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import REGISTER_BYTES, add_to, aligned_zeros, load, splat
from structsim.data.ragged import Array
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.dense_layout import unspill

BLOCK_WIDTH = 8 * REGISTER_BYTES
# Whole groups of 16, and few enough for counters of eleven digits.
_ENTRIES_PER_PASS = 2032


class BitLayout:
    def __init__(self, x: Counts, y: Counts) -> None:
        self._x = x
        # The last feature is always absent, and pads a row's entries to whole groups.
        shape = (-(-len(y) // BLOCK_WIDTH), len(y.ids) + 1, REGISTER_BYTES)
        self._blocks = aligned_zeros(shape, np.uint8)
        _fill_blocks(y.offsets, y.columns, self._blocks)

    def add(self, rows: slice, columns: slice, tile: Array) -> None:
        offsets = self._x.offsets[rows.start : rows.stop + 1]
        padded, spill = np.empty(16, np.uint32), np.zeros(BLOCK_WIDTH)
        _add(offsets, self._x.columns, self._blocks, columns.start, tile, padded, spill)


@jit
def _fill_blocks(offsets: Array, features: Array, blocks: Array) -> None:
    """Neighbouring items take neighbouring bytes, so one bit of every byte unpacks to a run."""
    for item in range(len(offsets) - 1):
        block, lane = divmod(item, BLOCK_WIDTH)
        bit, byte = divmod(lane, REGISTER_BYTES)
        own, mask = blocks[block, :, byte], 1 << bit
        for feature in features[offsets[item] : offsets[item + 1]]:
            own[feature] |= mask


@inline
def _full_add(digit: Any, first: Any, second: Any) -> Any:
    """The new digit and its carry."""
    either = first ^ second
    return digit ^ either, (first & second) | (digit & either)


@inline
def _add_two(block: Array, group: Array, at: int, ones: Any) -> Any:
    first = load(block, group[at] * REGISTER_BYTES, 1)
    return _full_add(ones, first, load(block, group[at + 1] * REGISTER_BYTES, 1))


@inline
def _add_four(block: Array, group: Array, at: int, ones: Any, twos: Any) -> Any:
    ones, first = _add_two(block, group, at, ones)
    ones, second = _add_two(block, group, at + 2, ones)
    twos, carry = _full_add(twos, first, second)
    return ones, twos, carry


@inline
def _add_eight(block: Array, group: Array, at: int, ones: Any, twos: Any, fours: Any) -> Any:
    ones, twos, first = _add_four(block, group, at, ones, twos)
    ones, twos, second = _add_four(block, group, at + 4, ones, twos)
    fours, carry = _full_add(fours, first, second)
    return ones, twos, fours, carry


@inline
def _count(block: Array, features: Array, padded: Array) -> Any:
    """How many of the features each item has: the binary digits of two bytes, highest first."""
    ones = twos = fours = eights = splat(0, load(block, 0, 1))
    d16 = d32 = d64 = d128 = d256 = d512 = d1024 = ones
    for start in range(0, len(features), 16):
        group = features[start:]
        if len(group) < 16:
            for entry in range(16):
                padded[entry] = group[entry] if entry < len(group) else len(block) - 1
            group = padded
        ones, twos, fours, first = _add_eight(block, group, 0, ones, twos, fours)
        ones, twos, fours, second = _add_eight(block, group, 8, ones, twos, fours)
        eights, carry = _full_add(eights, first, second)
        d16, carry = d16 ^ carry, d16 & carry
        d32, carry = d32 ^ carry, d32 & carry
        d64, carry = d64 ^ carry, d64 & carry
        d128, carry = d128 ^ carry, d128 & carry
        d256, carry = d256 ^ carry, d256 & carry
        d512, d1024 = d512 ^ carry, d1024 ^ (d512 & carry)
    return (d1024, d512, d256), (d128, d64, d32, d16, eights, fours, twos, ones)


@inline
def _unpack(digits: Any, bit: int) -> Any:
    """The counts of the items that stand at one bit of every byte."""
    counts, one, shift = splat(0, digits[0]), splat(1, digits[0]), splat(bit, digits[0])
    for digit in digits:
        counts = (counts << one) | ((digit >> shift) & one)
    return counts


@jit
def _add(
    offsets: Array,
    features: Array,
    blocks: Array,
    left: int,
    tile: Array,
    padded: Array,
    spill: Array,
) -> None:
    for index in range(left // BLOCK_WIDTH, (left + tile.shape[1] - 1) // BLOCK_WIDTH + 1):
        first = index * BLOCK_WIDTH - left
        inside = first >= 0 and first + BLOCK_WIDTH <= tile.shape[1]
        for row in range(len(tile)):
            cells, stop = tile[row, first:] if inside else spill, offsets[row + 1]
            for start in range(offsets[row], stop, _ENTRIES_PER_PASS):
                entries = features[start : min(start + _ENTRIES_PER_PASS, stop)]
                high, low = _count(blocks[index], entries, padded)
                for bit in range(8):
                    add_to(cells, bit * REGISTER_BYTES, _unpack(low, bit), 1)
                if len(entries) > 255:
                    for bit in range(8):
                        add_to(cells, bit * REGISTER_BYTES, _unpack(high, bit), 256)
            if not inside:
                unspill(spill, tile[row], first)
