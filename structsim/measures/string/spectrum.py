"""The spectrum kernel."""

from dataclasses import dataclass

import numpy as np

from structsim.data.ragged import Array
from structsim.data.strings import Strings
from structsim.measures.feature.counts import Counts
from structsim.measures.string.letters import require_alphabet
from structsim.measures.string.windows import WindowMeasure, kmer_ids
from structsim.messages import check_flag, check_integer

_MOST_LENGTHS = 256


@dataclass
class Spectrum(WindowMeasure):
    """Count the substrings of length ``k`` (Leslie, Eskin and Noble, 2002).

    k(x, y) = sum over k-mers u of count(u, x) * count(u, y)

    ``min_k`` adds every length from there up. ``canonical`` merges a DNA k-mer with its reverse
    complement. With ``counts=False``, a k-mer is only present or absent.

    >>> Spectrum(k=2)("abab", "ab"), Spectrum(k=2, min_k=1)("abab", "ab")
    (2.0, 6.0)
    """

    k: int = 3
    canonical: bool = False
    match: str = "dot"
    min_k: int | None = None
    counts: bool = True

    def check(self) -> None:
        super().check()
        check_integer("k", self.k, 1, 10**15)
        check_flag("canonical", self.canonical)
        check_flag("counts", self.counts)
        if self.min_k is not None:
            check_integer("min_k", self.min_k, 1, self.k)
            if self.k - self.min_k >= _MOST_LENGTHS:
                raise ValueError(
                    f"min_k to k spans more than {_MOST_LENGTHS} lengths: use AllSubstrings"
                )

    def check_items(self, x: Strings, y: Strings) -> None:
        if self.canonical:
            require_alphabet(x, "canonical=True", ("dna",), "leave canonical out")

    def merges_strands(self, strings: Strings) -> bool:
        return self.canonical

    def widths(self, strings: Strings) -> list[int]:
        return list(range(self.min_k or self.k, self.k + 1))

    def window_ids(self, codes: Array, strings: Strings) -> Array:
        widths = self.widths(strings)
        ids = np.empty((len(widths), len(codes)), np.uint64)
        for shape, k in enumerate(widths):
            kmer_ids(codes, k, strings, ids[shape])
        return ids

    def finished(self, counts: Counts) -> Counts:
        return counts if self.counts else counts.presence()
