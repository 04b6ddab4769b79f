"""The mismatch kernel."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from structsim.compiled.hashing import combined
from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.data.strings import BIOLOGICAL, NO_LETTER, Strings
from structsim.engine.contract import Comparison
from structsim.engine.machine import require_memory
from structsim.engine.workers import Workers
from structsim.measures.base import sides
from structsim.measures.feature.counts import Counts
from structsim.measures.string.letters import mean_length, require_alphabet, survey
from structsim.measures.string.window_pairs import WindowPairs, overlap_weights
from structsim.measures.string.windows import WindowMeasure
from structsim.messages import check_integer

# Selenocysteine and pyrrolysine are no part of a neighbourhood.
_LETTERS = {"dna": 4, "protein": 20}
_MOST_NEIGHBOURS = 10**8
_MOST_LISTED_NEIGHBOURS = 10**6
_MOST_LISTED = 10**11
_BYTES_PER_FEATURE = 50
_SECONDS_TO_START_LISTING = 1e-5


@dataclass
class Mismatch(WindowMeasure):
    """Each k-mer counts for every k-mer within ``mismatches`` letters (Leslie et al., 2004).

    It needs DNA or protein, whose alphabet here is the 20 standard amino acids.

    >>> from structsim import Strings
    >>> Mismatch(k=2, mismatches=1)(*Strings(["AA", "CC"], "dna"))
    2.0
    """

    k: int = 5
    mismatches: int = 1
    match: str = "dot"

    def check(self) -> None:
        super().check()
        check_integer("k", self.k, 1, 255)
        check_integer("mismatches", self.mismatches, 0, self.k)

    def check_items(self, x: Strings, y: Strings) -> None:
        require_alphabet(x, "Mismatch", ("dna", "protein"), "use GappedKmer(both_strands=False)")
        self._check_neighbours(x, _MOST_NEIGHBOURS, "")

    def compare(self, x: Strings, y: Strings | None, workers: Workers) -> Comparison:
        """Two k-mers share a number of neighbours that depends only on their own mismatches."""
        collections = sides(x, y)
        self.check_items(x, collections[-1])
        letters, most = _LETTERS[x.alphabet], 2 * self.mismatches
        weights = overlap_weights((1,) * (self.mismatches + 1), self.k, letters, most)
        pairs = WindowPairs(self.k, weights, letters=letters)
        if self.match != "dot" or self._listing_is_faster(collections, pairs):
            for strings in collections:
                self._check_listing(strings)
            return super().compare(x, y, workers)
        for strings in collections:
            self.report_empty(strings, self.survey(strings))
        return pairs.compare(x, y, workers)

    def _listing_is_faster(self, collections: list[Strings], pairs: WindowPairs) -> bool:
        x, y, neighbours = collections[0], collections[-1], self._neighbours(collections[0])
        words, cells = self._words(x), len(x) * len(y) / (3 - len(collections))
        if (matching := cells * pairs.seconds_per_pair(x, y)) < _SECONDS_TO_START_LISTING:
            return False
        features = [min(words, neighbours * mean_length(strings)) for strings in (x, y)]
        per_pair = features[0] * min(2e-9 * features[1] / words, 4e-11 if words < 1e5 else 1)
        listing = 2e-8 * neighbours * sum(len(strings.values) for strings in collections)
        is_faster = listing + cells * per_pair < matching
        return is_faster and neighbours <= _MOST_LISTED_NEIGHBOURS

    def count_all(self, items: Strings, workers: Workers) -> Counts:
        self._check_listing(items)
        features = int(np.minimum(items.sizes * self._neighbours(items), self._words(items)).sum())
        what = f"listing about {features:,} features for {self!r}"
        require_memory(_BYTES_PER_FEATURE * features, what, "lower k or mismatches")
        return super().count_all(items, workers)

    def _check_listing(self, strings: Strings) -> None:
        self._check_neighbours(strings, _MOST_LISTED_NEIGHBOURS, ", or take gram with match='dot'")
        if (listed := len(strings.values) * self._neighbours(strings)) > _MOST_LISTED:
            raise ValueError(
                f"{self!r} would list {listed:,} neighbours, and the limit is {_MOST_LISTED:,}: "
                "lower k or mismatches"
            )

    def _check_neighbours(self, strings: Strings, limit: int, way_out: str) -> None:
        if (neighbours := self._neighbours(strings)) > limit:
            estimate = f"{neighbours:,}" if neighbours < 10**15 else "more than 10^15"
            raise ValueError(
                f"{self!r} gives each {strings.alphabet} k-mer {estimate} neighbours, and the "
                f"limit is {limit:,}: lower k or mismatches{way_out}"
            )

    def _neighbours(self, strings: Strings) -> int:
        return _count_neighbours(self.k, self.mismatches, _LETTERS[strings.alphabet])

    def _words(self, strings: Strings) -> float:
        return float(_LETTERS[strings.alphabet] ** min(self.k, 40))

    def codes(self, strings: Strings) -> Array:
        codes = strings.codes()
        codes[codes > _LETTERS[strings.alphabet]] = NO_LETTER
        return codes

    def survey(self, strings: Strings) -> Array:
        foreign = BIOLOGICAL[strings.alphabet].letters[_LETTERS[strings.alphabet] :]
        return survey(strings, self.k, foreign=foreign)

    def widths(self, strings: Strings) -> list[int]:
        return [self.k] * self._neighbours(strings)

    def window_ids(self, codes: Array, strings: Strings) -> Array:
        letters = _LETTERS[strings.alphabet]
        changes, hashes = _neighbourhood(self.k, self.mismatches, letters)
        ids = np.zeros((len(changes), len(codes)), np.uint64)
        _neighbour_ids(codes, changes, hashes, ids)
        return ids

    def window_name(self, codes: Array, shape: int, strings: Strings) -> str:
        letters, word = _LETTERS[strings.alphabet], codes.copy()
        changes, _ = _neighbourhood(self.k, self.mismatches, letters)
        while shape:
            shape, place, shift = changes[shape]
            word[place] = (word[place] - 1 + shift) % letters + 1
        return strings.spell(word)


@functools.lru_cache
def _count_neighbours(k: int, mismatches: int, letters: int) -> int:
    return sum(math.comb(k, m) * (letters - 1) ** m for m in range(mismatches + 1))


@functools.lru_cache(maxsize=4)
def _neighbourhood(k: int, mismatches: int, letters: int) -> tuple[Array, Array]:
    """Each neighbour as an earlier one, a place and a shift along the alphabet; and hashes.

    A word's id is the sum of ``hashes[place, code]``, which goes twice round the alphabet.
    """
    changes, first = [(0, -1, 0)], 0
    for _ in range(mismatches):
        parents, first = range(first, len(changes)), len(changes)
        changes += [
            (parent, place, shift)
            for parent in parents
            for place in range(changes[parent][1] + 1, k)
            for shift in range(1, letters)
        ]
    places, codes = np.indices((k, 2 * letters))
    return np.array(changes), combined(places, codes % letters)


@jit
def _neighbour_ids(codes: Array, changes: Array, hashes: Array, ids: Array) -> None:
    windows = len(codes) - len(hashes) + 1
    for place in range(len(hashes)):
        for start in range(windows):
            ids[0, start] += hashes[place, codes[start + place]]
    for shape in range(1, len(changes)):
        parent, place, shift = changes[shape]
        own, before, letters = ids[shape], ids[parent], codes[place:]
        old, new = hashes[place], hashes[place, shift:]
        for start in range(windows):
            own[start] = before[start] - old[letters[start]] + new[letters[start]]
