"""The spectrum kernel."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from structsim.compiled.hashing import combine, mix
from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.data.strings import AMBIGUOUS, Strings, decode
from structsim.engine.workers import Workers
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import OCCURRENCES_PER_BATCH, FeatureMeasure
from structsim.messages import check_flag, check_integer, counted, notify

_COMPLEMENT = np.frombuffer(bytes.maketrans(b"ACGT", b"TGCA"), np.uint8)


@dataclass
class Spectrum(FeatureMeasure[Strings]):
    """Count the substrings of length ``k`` (Leslie, Eskin and Noble, 2002).

    k(x, y) = sum over k-mers u of count(u, x) * count(u, y)

    ``canonical`` merges a DNA k-mer with its reverse complement. In DNA and protein, a k-mer that
    holds an ambiguous letter, a gap or a stop is skipped.

    >>> Spectrum(k=2)("abab", "ab")
    2.0
    """

    k: int = 3
    canonical: bool = False
    match: str = "dot"

    takes = Strings

    def check(self) -> None:
        super().check()
        check_integer("k", self.k, 1, 10**15)
        check_flag("canonical", self.canonical)

    def check_items(self, x: Strings, y: Strings) -> None:
        if self.canonical and x.alphabet != "dna":
            raise ValueError(
                f"canonical=True needs DNA, and these strings are {x.alphabet}: "
                "pass Strings(..., alphabet='dna'), or leave canonical out"
            )

    def count(self, items: Strings) -> Counts:
        pieces = map(self._kmers, self._pieces(items))
        return Counts.add_pieces([Counts.tally(ids, offsets) for ids, offsets, _ in pieces])

    def count_all(self, items: Strings, workers: Workers) -> Counts:
        counts = super().count_all(items, workers)
        if items.alphabet != "text":
            skipped = int(np.maximum(items.sizes - self.k + 1, 0).sum() - counts.row_sums().sum())
            if skipped:
                notify(f"skipped {counted(skipped, f'{self.k}-mer')} with an ambiguous letter")
        return counts

    def feature_names(self, items: Strings) -> Mapping[int, str]:
        names = {}
        for piece in self._pieces(items):
            (ids, _, starts), letters = self._kmers(piece), piece.folded()
            for key, place in zip(*np.unique(ids, return_index=True), strict=True):
                if int(key) not in names:
                    kmer = letters[starts[place] : starts[place] + self.k]
                    spellings = [kmer, _COMPLEMENT[kmer[::-1]]] if self.canonical else [kmer]
                    names[int(key)] = min(map(decode, spellings))
        return names

    def _pieces(self, strings: Strings) -> Iterator[Strings]:
        """They overlap by k - 1 letters, so each k-mer lies whole in exactly one."""
        step = max(2 * OCCURRENCES_PER_BATCH, 4 * self.k)
        for start in range(0, max(len(strings.values), 1), step):
            yield strings.cropped(start, start + step + self.k - 1)

    def _kmers(self, strings: Strings) -> tuple[Array, Array, Array]:
        """The ids of the usable k-mers, each string's offsets among them, and where they start."""
        letters, k = strings.folded(), self.k
        starts, offsets = np.empty(len(letters), np.int64), np.zeros(len(strings) + 1, np.int64)
        barrier = -1 if strings.alphabet == "text" else AMBIGUOUS
        _find_windows(letters, strings.offsets, k, barrier, starts, offsets)
        starts = starts[: offsets[-1]]
        ids = _window_hashes(letters, k)[starts]
        if self.canonical:
            reverse = _window_hashes(_COMPLEMENT[letters[::-1]], k)
            np.minimum(ids, reverse[len(letters) - k - starts], out=ids)
        return ids, offsets, starts


@jit
def _find_windows(
    letters: Array, offsets: Array, k: int, barrier: int, starts: Array, new_offsets: Array
) -> None:
    found = 0
    for item in range(len(offsets) - 1):
        run = 0
        for end in range(offsets[item], offsets[item + 1]):
            run = 0 if letters[end] == barrier else run + 1
            starts[found] = end + 1 - k
            found += run >= k
        new_offsets[item + 1] = found


def _window_hashes(letters: Array, k: int) -> Array:
    hashes = letters.astype(np.uint64)
    _widen(hashes, min(k, len(hashes)))
    return hashes


@jit
def _widen(hashes: Array, k: int) -> None:
    """Turn letters into hashes of the k letters from each one on, by doubling the window.

    A rolling polynomial hash would be linear, and so collide on regular strings at large k.
    """
    for start in range(len(hashes)):
        hashes[start] = mix(hashes[start])
    width = 1
    while width < k:
        step = min(width, k - width)
        later = hashes[step:]
        for start in range(len(later)):
            hashes[start] = combine(hashes[start], later[start])
        width += step
