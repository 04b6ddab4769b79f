"""The gapped k-mer kernel."""

import functools
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

from structsim.data.ragged import Array
from structsim.data.strings import Strings
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import Measure, sides
from structsim.measures.string.letters import on_both_strands, require_alphabet, survey
from structsim.measures.string.window_pairs import WindowPairs, krawtchouk, overlap_weights
from structsim.measures.string.word_matches import weigh_words
from structsim.measures.string.word_scores import WordScores
from structsim.messages import check_choice, check_flag, check_integer


@dataclass
class GappedKmer(Measure):
    """Count the patterns of ``k`` letters in ``length`` places that two strings share.

    k(x, y) = sum over pairs of length-mers with m ≤ mismatches differences of C(length - m, k)

    ``weighting="lsgkm"`` takes LS-GKM's default weights in place of those: the product of the two
    length-mer counts as estimated from the patterns by the truncated filter (Ghandi et al., 2014).
    With ``both_strands``, DNA is also compared with the other's reverse complement.

    Cutting pairs off can make the kernel indefinite, as the defaults do, and ``is_psd`` says so.
    ``mismatches=None`` cuts nothing off.

    >>> GappedKmer(length=3, k=2, mismatches=1, both_strands=False)("abc", "abd")
    1.0
    """

    length: int = 11
    k: int = 7
    mismatches: int | None = 3
    both_strands: bool = True
    weighting: str = "counts"

    takes = Strings
    short_name = "gkm"

    def check(self) -> None:
        check_integer("length", self.length, 1, 64)
        check_integer("k", self.k, 1, self.length)
        if self.mismatches is not None:
            check_integer("mismatches", self.mismatches, 0)
        check_flag("both_strands", self.both_strands)
        check_choice("weighting", self.weighting, ("counts", "lsgkm"))

    @property
    def is_psd(self) -> bool:
        return self._most in (0, self._reach)

    @property
    def _reach(self) -> int:
        """The most mismatches that can have a weight."""
        return self.length - self.k if self.weighting == "counts" else self.length

    @property
    def _most(self) -> int:
        return self._reach if self.mismatches is None else min(self.mismatches, self._reach)

    def compare(self, x: Strings, y: Strings | None, workers: Workers) -> Comparison:
        pairs = self._pairs(x)
        for strings in sides(x, y):
            self.report_empty(strings, survey(strings, self.length))
        return pairs.compare(x, y, workers)

    def weighted_sum(
        self, x: Strings, y: Strings, weights: Callable[[], Array], workers: Workers
    ) -> Array | None:
        pairs = self._pairs(y)
        seconds = len(x) * len(y) * pairs.seconds_per_pair(x, y)
        if y.alphabet != "dna" or seconds < WordScores.seconds(self.length):
            return None
        self.report_empty(x, survey(x, self.length))
        return WordScores(pairs, y, weights(), workers)(x)

    def word_sums(self, words: Strings, y: Strings, weights: Array, workers: Workers) -> Array:
        """``gram(words, y) @ weights``, for words that are one usable window each."""
        sums = self.weighted_sum(words, y, lambda: weights, workers)
        return weigh_words(self._pairs(y), words, y, weights, workers) if sums is None else sums

    def _pairs(self, strings: Strings) -> WindowPairs:
        weights: list[float]
        both_strands = on_both_strands(self.both_strands, strings)
        if self.weighting == "counts":
            weights = [math.comb(self.length - m, self.k) for m in range(self._most + 1)]
        else:
            require_alphabet(strings, "weighting='lsgkm'", ("dna", "protein"), "leave it out")
            letters = 4 if strings.alphabet == "dna" else 20
            weights = _estimate_weights(self.length, self.k, letters, self._most)
        return WindowPairs(self.length, weights, both_strands)


@functools.lru_cache
def _estimate_weights(length: int, k: int, letters: int, most: int) -> list[float]:
    """The filter projects counts on what patterns can tell, and ends where it first drops to 0."""
    spread = (
        sum(krawtchouk(degree, distance, length, letters) for degree in range(k + 1))
        for distance in range(length + 1)
    )
    profile = tuple(itertools.takewhile(lambda weight: weight > 0, spread))
    weights = overlap_weights(profile, length, letters, min(most, 2 * len(profile) - 2))
    return [weight / letters ** (2 * length) for weight in weights]
