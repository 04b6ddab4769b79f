"""Kernels that sum a weight over all pairs of windows, by their number of mismatches."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from structsim.data.ragged import Array
from structsim.data.strings import NO_LETTER, Strings
from structsim.engine.workers import Workers
from structsim.measures.pair import PairMeasure
from structsim.measures.string.letters import Coded, coded, mean_length
from structsim.measures.string.mismatch_counts import weigh_window_pairs

_SECONDS_PER_WINDOW_PAIR = 1.5e-11


@dataclass
class WindowPairs(PairMeasure[Strings]):
    """``weights[m]`` for each pair of windows with m mismatches, and 0 beyond those.

    Letters whose code is above ``letters`` match nothing.
    """

    width: int
    weights: Sequence[float]
    both_strands: bool = False
    letters: int | None = None

    def prepare_sides(self, collections: list[Strings], workers: Workers) -> list[Coded]:
        prepared = coded(*(strings.ungapped() for strings in collections))
        for side in prepared if self.letters and self.letters < prepared[0].letters else ():
            side.codes[side.codes > self.letters] = NO_LETTER
        return prepared

    def pairs(self, x: Coded, y: Coded | None) -> Array:
        weights = np.array(self.weights, float)
        return weigh_window_pairs(x, y, self.width, weights, self.both_strands)

    def own_values(self, x: Coded) -> Array:
        return self.pairs(x, None)[:, 0]

    def largest_count(self, x: Strings, y: Strings) -> float:
        are_counts = isinstance(self.weights[0], int)
        return 2.0 * are_counts * self.weights[0] * float(x.sizes.max()) * float(y.sizes.max())

    def seconds_per_pair(self, x: Strings, y: Strings) -> float:
        pairs = mean_length(x) * mean_length(y) * (1 + self.both_strands)
        return 2e-8 + _SECONDS_PER_WINDOW_PAIR * pairs


@functools.lru_cache
def overlap_weights(profile: tuple[int, ...], width: int, letters: int, most: int) -> list[int]:
    """For two words m = 0..most apart: the sum over all words of both their weights.

    A word that is d away from one of them has the weight ``profile[d]`` for it, or 0 beyond.
    """
    weights, reach = [], len(profile)
    for apart in range(min(most, width) + 1):
        total = 0
        # The word differs from both where they agree, or where they do not; or it sides with one.
        for changed in range(min(width - apart, reach - 1) + 1):
            words = math.comb(width - apart, changed) * (letters - 1) ** changed
            for neither in range(min(apart, reach - 1 - changed) + 1):
                more = words * math.comb(apart, neither) * (letters - 2) ** neither
                for first in range(apart - neither + 1):
                    one, other = changed + apart - first, changed + neither + first
                    if one < reach and other < reach:
                        ways = more * math.comb(apart - neither, first)
                        total += ways * profile[one] * profile[other]
        weights.append(total)
    return weights


def krawtchouk(degree: int, distance: int, width: int, letters: int) -> int:
    """The eigenvalues of Hamming space: what its Fourier transform makes of a sphere."""
    return sum(
        (-1) ** inside
        * (letters - 1) ** (degree - inside)
        * math.comb(distance, inside)
        * math.comb(width - distance, degree - inside)
        for inside in range(degree + 1)
    )
