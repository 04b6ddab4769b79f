"""The gappy pair kernel."""

from dataclasses import dataclass

import numpy as np

from structsim.compiled.hashing import combine, mix
from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.data.strings import Strings
from structsim.measures.string.letters import require_alphabet
from structsim.measures.string.windows import WindowMeasure, kmer_ids
from structsim.messages import check_flag, check_integer


@dataclass
class GappyPair(WindowMeasure):
    """Count pairs of k-mers by the 0 to ``gap`` letters between them (Palme et al., 2015).

    ``canonical`` merges a pair in DNA with its reverse complement.

    >>> GappyPair(k=1, gap=1)("abc", "axc")
    1.0
    """

    k: int = 1
    gap: int = 3
    canonical: bool = False
    match: str = "dot"

    def check(self) -> None:
        super().check()
        check_integer("k", self.k, 1, 10**6)
        check_integer("gap", self.gap, 0, 1000)
        check_flag("canonical", self.canonical)

    def check_items(self, x: Strings, y: Strings) -> None:
        if self.canonical:
            require_alphabet(x, "canonical=True", ("dna",), "leave canonical out")

    def merges_strands(self, strings: Strings) -> bool:
        return self.canonical

    def widths(self, strings: Strings) -> list[int]:
        return list(range(2 * self.k, 2 * self.k + self.gap + 1))

    def window_ids(self, codes: Array, strings: Strings) -> Array:
        kmers = np.empty(len(codes), np.uint64)
        kmer_ids(codes, self.k, strings, kmers)
        ids = np.empty((self.gap + 1, len(codes)), np.uint64)
        _pair_ids(kmers, self.k, ids)
        return ids

    def covered(self, width: int) -> tuple[int, ...]:
        return (*range(self.k), *range(width - self.k, width))

    def window_name(self, codes: Array, shape: int, strings: Strings) -> str:
        return strings.spell(codes[: self.k]) + "." * shape + strings.spell(codes[-self.k :])


@jit
def _pair_ids(kmers: Array, k: int, ids: Array) -> None:
    for gap in range(len(ids)):
        own, later = ids[gap], kmers[k + gap :]
        for start in range(len(later)):
            own[start] = combine(mix(kmers[start] + np.uint64(gap)), later[start])
