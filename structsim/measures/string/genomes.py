"""Exact comparisons of whole genomes by their sets of k-mers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.data.strings import Strings
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.measures.comparisons import Mapped, ZeroDiagonal
from structsim.measures.feature.counts import Counts
from structsim.measures.string.letters import on_both_strands
from structsim.measures.string.windows import WindowMeasure, kmer_ids
from structsim.messages import check_flag, check_integer


@dataclass
class _KmerSets(WindowMeasure):
    k: int = 21
    both_strands: bool = True

    def check(self) -> None:
        check_integer("k", self.k, 1, 10**15)
        check_flag("both_strands", self.both_strands)

    def merges_strands(self, strings: Strings) -> bool:
        return on_both_strands(self.both_strands, strings)

    def widths(self, strings: Strings) -> list[int]:
        return [self.k]

    def window_ids(self, codes: Array, strings: Strings) -> Array:
        ids = np.empty((1, len(codes)), np.uint64)
        kmer_ids(codes, self.k, strings, ids[0])
        return ids

    def finished(self, counts: Counts) -> Counts:
        return counts.presence()


@dataclass
class KmerJaccard(_KmerSets):
    """The share of all the k-mers of two sequences that both hold, with no sketching.

    With ``both_strands``, a DNA k-mer is one with its reverse complement.

    >>> from structsim import Strings
    >>> KmerJaccard(k=3)(*Strings(["AAAC", "GTTG"], "dna"))
    0.3333333333333333
    """

    match = "jaccard"


@dataclass
class Containment(_KmerSets):
    """The share of the first sequence's k-mers that the second holds. It is not symmetric.

    >>> Containment(k=2, both_strands=False)("abc", "abcde")
    1.0
    """

    match = "containment"


@dataclass
class _KmerDice(_KmerSets):
    match = "dice"

    def __repr__(self) -> str:
        return f"Mash(k={self.k})"


@dataclass
class Mash(Measure):
    """An estimate of the share of letters that differ: -ln(2J / (1 + J)) / k (Ondov et al., 2016).

    J is the exact ``KmerJaccard``. As in Mash, the distance is at most 1, which it is if J = 0.

    >>> round(Mash(k=2, both_strands=False)("abc", "abd"), 4)
    0.3466
    """

    k: int = 21
    both_strands: bool = True

    takes = Strings

    def check(self) -> None:
        _KmerDice(self.k, self.both_strands)

    @property
    def is_distance(self) -> bool:
        return True

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        dice = _KmerDice(self.k, self.both_strands).compare(x, y, workers)
        distances = Mapped(dice, self._change)
        return ZeroDiagonal(distances) if y is None else distances

    def _change(self, tile: Array) -> None:
        with np.errstate(divide="ignore"):
            np.minimum(np.abs(np.log(tile)) / self.k, 1, out=tile)
