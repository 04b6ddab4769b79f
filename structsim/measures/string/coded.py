"""Strings as small numbers, for the measures that match letters."""

from dataclasses import dataclass

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array, longest_of, select, sizes_of
from structsim.data.strings import BIOLOGICAL, Strings, translated


@dataclass
class Coded:
    """Strings whose letters are numbered from 1 to ``letters``, with NO_LETTER for the rest."""

    codes: Array
    offsets: Array
    originals: Array  # the code behind each number

    @property
    def letters(self) -> int:
        return len(self.originals)

    @property
    def sizes(self) -> Array:
        return sizes_of(self.offsets)

    @property
    def longest(self) -> int:
        return longest_of(self.offsets)

    def part(self, items: slice) -> "Coded":
        offsets, letters = select(self.offsets, items)
        return Coded(self.codes[letters], offsets, self.originals)

    def __len__(self) -> int:
        return len(self.offsets) - 1


def coded(*collections: Strings) -> list[Coded]:
    """The collections, with one numbering for all."""
    codes, alphabet = [strings.codes() for strings in collections], collections[0].alphabet
    if alphabet == "text":
        is_ascii = all(own.itemsize == 1 for own in codes)
        used = np.zeros(
            256 if is_ascii else max(int(own.max(initial=0)) for own in codes) + 1, bool
        )
        for own in codes:
            _mark(own, used)
        [originals] = used.nonzero()
        numbers = np.add.accumulate(used, dtype=np.uint8 if len(originals) < 256 else np.uint32)
        codes = [_renumbered(own, numbers) for own in codes]
    else:
        originals = np.arange(1, len(BIOLOGICAL[alphabet].letters) + 1)
    return [Coded(own, s.offsets, originals) for own, s in zip(codes, collections, strict=True)]


def _renumbered(codes: Array, numbers: Array) -> Array:
    """NumPy would first widen every code to 8 bytes."""
    is_narrow = codes.itemsize == 1 and len(numbers) == numbers.nbytes == 256
    return translated(codes, numbers.tobytes()) if is_narrow else numbers.take(codes)


@jit
def _mark(codes: Array, used: Array) -> None:
    for code in codes:
        used[code] = True
