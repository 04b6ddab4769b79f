"""The weighted degree kernel."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from structsim.compiled.jit import inline
from structsim.compiled.lanes import (
    load,
    minimum,
    multiply_add,
    splat,
    where_equal,
)
from structsim.data.ragged import Array
from structsim.data.strings import NO_LETTER, Strings
from structsim.engine.workers import Workers
from structsim.measures.base import size_range
from structsim.measures.pair import PairMeasure
from structsim.measures.string.in_lanes import LANES, REGISTERS, lane_pairs
from structsim.measures.string.letters import Coded, coded, mean_length, survey
from structsim.messages import check_integer, notify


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
    lanes = LANES

    def check(self) -> None:
        check_integer("degree", self.degree, 1, 10**6)
        check_integer("shift", self.shift, 0)

    @property
    def is_psd(self) -> bool:
        return True

    def prepare_sides(self, collections: list[Strings], workers: Workers) -> list[Coded]:
        for strings in collections:
            self.report_empty(strings, survey(strings, 1, keeps_gaps=True))
        shortest, longest = size_range(collections)
        if shortest < longest:
            notify(
                f"the strings have {shortest:,} to {longest:,} letters, and are compared "
                "position by position from their starts"
            )
        return coded(*collections)

    def pairs(self, x: Coded, y: Coded) -> Array:
        values = lane_pairs(_Runs(self.degree, self.shift), x, y)
        return values / (self.degree * (self.degree + 1))

    def seconds_per_pair(self, x: Strings, y: Strings) -> float:
        length = min(mean_length(x), mean_length(y))
        return 1e-8 + 1.5e-10 * length * (1 + 2 * min(self.shift, length))


class _Runs(NamedTuple):
    degree: int
    shift: int

    def compare(self, own: Array, others: Array, room: Array, like: Any) -> Any:
        total = _diagonal(own, others, self.degree, like)
        for off in range(1, min(self.shift, max(len(own), len(others))) + 1):
            both = _diagonal(own[off:], others, self.degree, like)
            both = both + _diagonal(own, others[off:], self.degree, like)
            total = total + both * splat(0.5 / (off + 1), both)
        return total


@inline
def _diagonal(own: Array, others: Array, degree: int, like: Any) -> Any:
    """A run of r equal letters ends substrings whose weights add up to r (2 degree + 1 - r)."""
    total = run = zero = splat(0, like)
    one, most, top = splat(1, zero), splat(degree, zero), splat(2 * degree + 1, zero)
    for place in range(min(len(own), len(others))):
        letter = splat(-1 if own[place] == NO_LETTER else own[place], zero)
        longer = minimum(run + one, most)
        run = where_equal(letter, load(others, place * LANES, REGISTERS), longer, zero)
        total = multiply_add(run, top - run, total)
    return total
