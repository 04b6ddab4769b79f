"""The subsequence kernel by dynamic programming, for one string against several at once."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from structsim.compiled.jit import inline
from structsim.compiled.lanes import (
    load,
    multiply_add,
    splat,
    store,
    where_equal,
)
from structsim.data.ragged import Array
from structsim.data.strings import NO_LETTER, Strings
from structsim.engine.machine import require_memory
from structsim.engine.workers import Workers
from structsim.measures.base import size_range
from structsim.measures.pair import PairMeasure
from structsim.measures.string.in_lanes import LANES, REGISTERS, lane_pairs
from structsim.measures.string.letters import Coded, coded, mean_length

_FEW_LETTERS = 1000


@dataclass
class SubsequencePairs(PairMeasure[Strings]):
    length: int
    decay: float
    min_length: int

    lanes = LANES

    def prepare_sides(self, collections: list[Strings], workers: Workers) -> list[Coded]:
        if max(len(strings.values) for strings in collections) > _FEW_LETTERS:
            longest = size_range(collections)[1]
            size = 8 * LANES * (self.length + 1) * longest * workers.threads
            require_memory(size, f"matching subsequences in {longest:,} letters", "lower length")
        return coded(*(strings.ungapped() for strings in collections))

    def pairs(self, x: Coded, y: Coded) -> Array:
        return lane_pairs(_Gaps(self.decay, self.min_length), x, y, tables=self.length)

    def seconds_per_pair(self, x: Strings, y: Strings) -> float:
        return 2e-8 + 1.5e-10 * self.length * mean_length(x) * mean_length(y)

    def __repr__(self) -> str:
        return f"Subsequence(length={self.length}, decay={self.decay})"


class _Gaps(NamedTuple):
    decay: float
    min_length: int

    def compare(self, own: Array, others: Array, room: Array, like: Any) -> Any:
        return _sweep(own, others, self.decay, self.min_length, room)


@inline
def _sweep(own: Array, others: Array, decay: float, min_length: int, tables: Array) -> Any:
    """``tables[n, j]`` has the common subsequences of n letters before column j.

    Their weights are of their gaps, up to that column and the current row. Those of the letters
    themselves come last.
    """
    total = zero = splat(0, load(tables, 0, REGISTERS))
    for length in range(len(tables)):
        for column in range(len(others) + 1):
            store(tables[length], column * LANES, splat(length == 0, zero))
    fade = splat(decay, zero)
    for code in own:
        letter = splat(-1 if code == NO_LETTER else code, zero)
        for length in range(len(tables), 0, -1):
            shorter, ended, passing = tables[length - 1], zero, zero
            for at in range(0, len(others) * LANES, LANES):
                before = load(shorter, at, REGISTERS)
                new = where_equal(letter, load(others, at, REGISTERS), before, zero)
                ended = ended + new
                if length < len(tables):
                    passing = multiply_add(fade, passing, new)
                    above = load(tables[length], at + LANES, REGISTERS)
                    store(tables[length], at + LANES, multiply_add(fade, above, passing))
            if length >= min_length:
                total = multiply_add(ended, splat(decay ** (2 * length), zero), total)
    return total
