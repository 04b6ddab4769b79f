"""The weighted degree kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import (
    aligned_zeros,
    lane_count,
    load,
    minimum,
    multiply_add,
    splat,
    store,
    where_equal,
)
from structsim.data.ragged import Array
from structsim.data.strings import NO_LETTER, Strings
from structsim.engine.workers import Workers
from structsim.measures.interleaving import group_size, interleave
from structsim.measures.pair import PairMeasure
from structsim.measures.string.letters import Coded, coded, mean_length, survey
from structsim.messages import check_integer, notify

_REGISTERS = 4
_LANES = lane_count(np.float64, _REGISTERS)


@dataclass
class WeightedDegree(PairMeasure[Strings]):
    """Count the substrings that two aligned strings share in the same place (Rätsch et al., 2005).

    A shared substring of length d ≤ degree has the weight 2 (degree - d + 1) / (degree (degree +
    1)). One that is s = 1..shift places off, either way, counts 1 / (2 (s + 1)) of that. Strings
    are aligned at their starts. An alignment's gaps keep their places, and match nothing.

    >>> WeightedDegree(degree=2)("abc", "abd")
    1.6666666666666667
    """

    degree: int = 3
    shift: int = 0

    takes = Strings
    short_name = "wd"
    lanes = _LANES

    def check(self) -> None:
        check_integer("degree", self.degree, 1, 10**6)
        check_integer("shift", self.shift, 0)

    @property
    def is_psd(self) -> bool:
        return True

    def prepare_sides(self, collections: list[Strings], workers: Workers) -> list[Coded]:
        for strings in collections:
            self.report_empty(strings, survey(strings, 1, keeps_gaps=True))
        sizes = np.concatenate([strings.sizes for strings in collections])
        if sizes.min() < sizes.max():
            notify(
                f"the strings have {sizes.min():,} to {sizes.max():,} letters, and are compared "
                "position by position from their starts"
            )
        return coded(*collections)

    def pairs(self, x: Coded, y: Coded) -> Array:
        if len(y) < min(len(x), _LANES):
            return self.pairs(y, x).T
        values, order = np.zeros((len(x), len(y))), np.argsort(y.sizes, kind="stable")
        room = aligned_zeros((int(y.sizes.max()), 1, _LANES)), aligned_zeros((_LANES,))
        columns = (y.codes.reshape(-1, 1), y.offsets, order)
        _fill(x.codes, x.offsets, *columns, self.degree, self.shift, *room, values)
        return values / (self.degree * (self.degree + 1))

    def seconds_per_pair(self, x: Strings, y: Strings) -> float:
        length = min(mean_length(x), mean_length(y))
        return 1e-8 + 1.5e-10 * length * (1 + 2 * min(self.shift, length))


@jit
def _fill(
    x_codes: Array,
    x_offsets: Array,
    y_codes: Array,
    y_offsets: Array,
    order: Array,
    degree: int,
    shift: int,
    across: Array,
    sums: Array,
    values: Array,
) -> None:
    first = 0
    while first < len(order):
        members = order[first : first + group_size(y_offsets, order[first:], _LANES)]
        first += len(members)
        others = across[: interleave(y_codes, y_offsets, members, across)]
        for row in range(len(values)):
            own = x_codes[x_offsets[row] : x_offsets[row + 1]]
            total = _diagonal(own, others, degree, sums)
            for off in range(1, min(shift, max(len(own), len(others))) + 1):
                both = _diagonal(own[off:], others, degree, sums)
                both = both + _diagonal(own, others[off:], degree, sums)
                total = total + both * splat(0.5 / (off + 1), both)
            store(sums, 0, total)
            for lane in range(len(members)):
                values[row, members[lane]] = sums[lane]


@inline
def _diagonal(own: Array, others: Array, degree: int, like: Array) -> Any:
    """A run of r equal letters ends substrings whose weights add up to r (2 degree + 1 - r)."""
    total = run = zero = splat(0, load(like, 0, _REGISTERS))
    one, most, top = splat(1, zero), splat(degree, zero), splat(2 * degree + 1, zero)
    for place in range(min(len(own), len(others))):
        letter = splat(-1 if own[place] == NO_LETTER else own[place], zero)
        longer = minimum(run + one, most)
        run = where_equal(letter, load(others, place * _LANES, _REGISTERS), longer, zero)
        total = multiply_add(run, top - run, total)
    return total
