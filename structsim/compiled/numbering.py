"""Number 64-bit ids in the order in which they first appear."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from structsim.compiled.bits import prefetch
from structsim.compiled.hashing import GOLDEN
from structsim.compiled.jit import inline, jit

Array = NDArray[Any]
_AHEAD = 12
_CACHED_SLOTS = 2**17


class Numbering:
    """A hash table for at most ``capacity`` distinct ids."""

    def __init__(self, capacity: int) -> None:
        bits = max(4, (3 * capacity // 2).bit_length())
        self._slots, self._shift = np.zeros(1 << bits, np.uint32), 64 - bits
        self._distinct, self._found = np.empty(capacity, np.uint64), 0

    @classmethod
    def of(cls, ids: Array, spare: int = 0) -> "Numbering":
        """Each id's number is its position. None may stand twice."""
        numbering = cls(len(ids) + spare)
        numbering.add(ids)
        return numbering

    def add(self, ids: Array) -> Array:
        """Each id's number."""
        numbers = np.empty(len(ids), np.uint32)
        self._found = _add(ids, self._slots, self._shift, self._distinct, self._found, numbers)
        return numbers

    def find(self, ids: Array) -> Array:
        """Each id's number, or the next unused one if it has none."""
        numbers = np.empty(len(ids), np.uint32)
        _find(ids, self._slots, self._shift, self._distinct, self._found, numbers)
        return numbers

    def finish(self) -> Array:
        """The distinct ids, by number. Nothing can be added afterwards."""
        del self._slots
        self._distinct.resize(self._found, refcheck=False)
        return self._distinct


@inline
def _slot(key: np.uint64, slots: Array, shift: int, distinct: Array) -> np.uint64:
    """Linear probing. A slot holds a number plus 1, or 0 if it is free."""
    slot, one = (key * GOLDEN) >> np.uint64(shift), np.uint64(1)
    while slots[slot] and distinct[slots[slot] - one] != key:
        slot = (slot + one) & np.uint64(len(slots) - 1)
    return slot


@inline
def _look_ahead(ids: Array, position: int, slots: Array, shift: int, distinct: Array) -> None:
    """Fetch a later id's slot, and for a nearer one the id in its slot, so that misses overlap."""
    if len(slots) > _CACHED_SLOTS and position + 2 * _AHEAD < len(ids):
        prefetch(slots, (ids[position + 2 * _AHEAD] * GOLDEN) >> np.uint64(shift))
        prefetch(distinct, np.uint64(slots[(ids[position + _AHEAD] * GOLDEN) >> np.uint64(shift)]))


@jit
def _add(ids: Array, slots: Array, shift: int, distinct: Array, found: int, numbers: Array) -> int:
    for position in range(len(ids)):
        _look_ahead(ids, position, slots, shift, distinct)
        slot = _slot(ids[position], slots, shift, distinct)
        if not slots[slot]:
            distinct[found] = ids[position]
            found += 1
            slots[slot] = found
        numbers[position] = slots[slot] - 1
    return found


@jit
def _find(
    ids: Array, slots: Array, shift: int, distinct: Array, found: int, numbers: Array
) -> None:
    for position in range(len(ids)):
        _look_ahead(ids, position, slots, shift, distinct)
        held = slots[_slot(ids[position], slots, shift, distinct)]
        numbers[position] = held - 1 if held else found
