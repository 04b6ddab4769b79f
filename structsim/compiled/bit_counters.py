"""Count, for each bit of a register, how many of some registers have it set.

Carry-save adders (Harley and Seal's method) sum them into counters that are held one binary digit
to a register, so one register costs five instructions for its 256 or 512 bits.
"""

from typing import Any

from numpy.typing import NDArray

from structsim.compiled.jit import inline
from structsim.compiled.lanes import REGISTER_BYTES, add_to, load, splat

Array = NDArray[Any]

REGISTER_BITS = 8 * REGISTER_BYTES
# Whole groups of 16, and few enough for counters of eleven digits.
MOST_COUNTED = 2032


@inline
def place_of(lane: int) -> tuple[int, int]:
    """A lane's byte and its mask there. One bit of every byte unpacks to a run of lanes."""
    bit, byte = divmod(lane, REGISTER_BYTES)
    return byte, 1 << bit


@inline
def add_bit_counts(block: Array, chosen: Array, padded: Array, sums: Array) -> None:
    """Add to ``sums``, lane by lane, the bits of the ``chosen`` rows of ``block``.

    The block's last row must be zero. ``padded`` is room for 16 positions.
    """
    for start in range(0, len(chosen), MOST_COUNTED):
        rows = chosen[start : start + MOST_COUNTED]
        high, low = _count(block, rows, padded)
        for bit in range(8):
            add_to(sums, bit * REGISTER_BYTES, _unpack(low, bit), 1)
        if len(rows) > 255:
            for bit in range(8):
                add_to(sums, bit * REGISTER_BYTES, _unpack(high, bit), 256)


@inline
def count_digits(block: Array, rows: Array) -> Any:
    """How many of the rows each lane has, in eleven digits, highest first. Give whole groups."""
    high, low = _count(block, rows, rows)
    return high + low


@inline
def lanes_at_least(digits: Any, least: int) -> Any:
    """The lanes whose count is at least that: those where subtracting it borrows nothing."""
    zero = splat(0, digits[0])
    full, borrow = splat(-1, zero), zero
    for place in range(len(digits)):
        absent, taken = digits[len(digits) - 1 - place] ^ full, splat(-((least >> place) & 1), zero)
        borrow = (absent & taken) | (borrow & (absent | taken))
    return borrow ^ full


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
def _count(block: Array, rows: Array, padded: Array) -> Any:
    """How many of the rows each lane has: the binary digits of two bytes, highest first."""
    ones = twos = fours = eights = splat(0, load(block, 0, 1))
    d16 = d32 = d64 = d128 = d256 = d512 = d1024 = ones
    for start in range(0, len(rows), 16):
        group = rows[start:]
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
    """The counts of the lanes that stand at one bit of every byte."""
    counts, one, shift = splat(0, digits[0]), splat(1, digits[0]), splat(bit, digits[0])
    for digit in digits:
        counts = (counts << one) | ((digit >> shift) & one)
    return counts
