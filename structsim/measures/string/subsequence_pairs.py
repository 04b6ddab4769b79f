"""The subsequence kernel by dynamic programming, for one string against several at once."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import (
    aligned_zeros,
    lane_count,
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
from structsim.measures.interleaving import group_size, interleave
from structsim.measures.pair import PairMeasure
from structsim.measures.string.letters import Coded, coded, mean_length

_REGISTERS = 4
_LANES = lane_count(np.float64, _REGISTERS)


@dataclass
class SubsequencePairs(PairMeasure[Strings]):
    length: int
    decay: float
    min_length: int

    lanes = _LANES

    def prepare_sides(self, collections: list[Strings], workers: Workers) -> list[Coded]:
        longest = max(int(strings.sizes.max()) for strings in collections)
        size = 8 * _LANES * (self.length + 1) * longest * workers.threads
        require_memory(size, f"matching subsequences in {longest:,} letters", "lower length")
        return coded(*(strings.ungapped() for strings in collections))

    def pairs(self, x: Coded, y: Coded) -> Array:
        values, order = np.zeros((len(x), len(y))), np.argsort(y.sizes, kind="stable")
        longest = int(y.sizes.max())
        room = (
            aligned_zeros((longest, 1, _LANES)),
            aligned_zeros((self.length, longest + 1, _LANES)),
        )
        lengths = np.arange(self.length + 1)
        scales = self.decay ** (2 * lengths) * (lengths >= self.min_length)
        columns = (y.codes.reshape(-1, 1), y.offsets, order)
        _fill(x.codes, x.offsets, *columns, self.decay, scales, *room, values)
        return values

    def seconds_per_pair(self, x: Strings, y: Strings) -> float:
        return 2e-8 + 1.5e-10 * self.length * mean_length(x) * mean_length(y)

    def __repr__(self) -> str:
        return f"Subsequence(length={self.length}, decay={self.decay})"


@jit
def _fill(
    x_codes: Array,
    x_offsets: Array,
    y_codes: Array,
    y_offsets: Array,
    order: Array,
    decay: float,
    scales: Array,
    across: Array,
    tables: Array,
    values: Array,
) -> None:
    first = 0
    while first < len(order):
        members = order[first : first + group_size(y_offsets, order[first:], _LANES)]
        first += len(members)
        others = across[: interleave(y_codes, y_offsets, members, across)]
        for row in range(len(values)):
            own = x_codes[x_offsets[row] : x_offsets[row + 1]]
            store(tables, 0, _sweep(own, others, decay, scales, tables))
            for lane in range(len(members)):
                values[row, members[lane]] = tables[0, 0, lane]


@inline
def _sweep(own: Array, others: Array, decay: float, scales: Array, tables: Array) -> Any:
    """``tables[n, j]`` has the common subsequences of n letters before column j.

    Their weights are of their gaps, up to that column and the current row. ``scales`` adds those of
    the letters themselves.
    """
    total = zero = splat(0, load(tables, 0, _REGISTERS))
    for length in range(len(tables)):
        for column in range(len(others) + 1):
            store(tables[length], column * _LANES, splat(length == 0, zero))
    fade = splat(decay, zero)
    for code in own:
        letter = splat(-1 if code == NO_LETTER else code, zero)
        for length in range(len(tables), 0, -1):
            shorter, ended, passing = tables[length - 1], zero, zero
            for at in range(0, len(others) * _LANES, _LANES):
                before = load(shorter, at, _REGISTERS)
                new = where_equal(letter, load(others, at, _REGISTERS), before, zero)
                ended = ended + new
                if length < len(tables):
                    passing = multiply_add(fade, passing, new)
                    above = load(tables[length], at + _LANES, _REGISTERS)
                    store(tables[length], at + _LANES, multiply_add(fade, above, passing))
            total = multiply_add(ended, splat(scales[length], zero), total)
    return total
