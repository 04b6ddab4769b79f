"""Number 64-bit ids in the order in which they first appear."""

import numpy as np

from structsim.compiled.hashing import GOLDEN
from structsim.compiled.jit import jit
from structsim.data.ragged import Array


class Numbering:
    """A hash table for at most ``capacity`` distinct ids."""

    def __init__(self, capacity: int) -> None:
        bits = max(4, (3 * capacity // 2).bit_length())
        self._slots, self._shift = np.zeros(1 << bits, np.uint32), np.uint64(64 - bits)
        self._distinct, self._found = np.empty(capacity, np.uint64), 0

    def add(self, ids: Array) -> Array:
        """Each id's number."""
        numbers = np.empty(len(ids), np.uint32)
        self._found = _add(ids, self._slots, self._shift, self._distinct, self._found, numbers)
        return numbers

    def finish(self) -> Array:
        """The distinct ids, by number. Nothing can be added afterwards."""
        del self._slots
        self._distinct.resize(self._found, refcheck=False)
        return self._distinct


@jit
def _add(
    ids: Array, slots: Array, shift: np.uint64, distinct: Array, found: int, numbers: Array
) -> int:
    """Linear probing. A slot holds a number plus 1, or 0 if it is free."""
    mask, one = np.uint64(len(slots) - 1), np.uint64(1)
    for position in range(len(ids)):
        key = ids[position]
        slot = (key * GOLDEN) >> shift
        while slots[slot] and distinct[slots[slot] - one] != key:
            slot = (slot + one) & mask
        if not slots[slot]:
            distinct[found] = key
            found += 1
            slots[slot] = found
        numbers[position] = slots[slot] - one
    return found
