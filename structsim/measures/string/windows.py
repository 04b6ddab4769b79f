"""The base of the measures that count what they see in a sliding window."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from structsim.compiled.hashing import combine, mix
from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.data.strings import NO_LETTER, Strings, reverse_complement
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import sides
from structsim.measures.feature import measure, partitioned
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.feature.places import Places
from structsim.measures.feature.product import LayoutProduct
from structsim.measures.string.letters import require_alphabet, survey
from structsim.messages import check_flag

# Beyond this, keeping the counts of genomes for the next query would take too much memory.
MOST_KEPT_OCCURRENCES = 2**24
_MOST_PACKED_BASES = 31
# With fewer possible features than this, tallying shrinks even a genome to little.
_FEW_FEATURES = 2**17


@dataclass
class WindowMeasure(FeatureMeasure[Strings]):
    """Each position starts one window of each *shape*, such as a length or a gap.

    A window that holds anything but letters is skipped.
    """

    takes = Strings

    @abstractmethod
    def widths(self, strings: Strings) -> list[int]:
        """How many letters each shape spans, the narrowest first."""

    @abstractmethod
    def window_ids(self, codes: Array, strings: Strings) -> Array:
        """An id for each shape and position. Those of windows that overhang may be anything."""

    def window_name(self, codes: Array, shape: int, strings: Strings) -> str:
        return strings.spell(codes)

    def covered(self, width: int) -> tuple[int, ...]:
        """The places in a window whose letters matter."""
        return tuple(range(width))

    def merges_strands(self, strings: Strings) -> bool:
        return False

    def codes(self, strings: Strings) -> Array:
        return strings.codes()

    def survey(self, strings: Strings) -> Array:
        """Say what is skipped, and return how many of the narrowest windows each item has."""
        return survey(strings, self.widths(strings)[0])

    def finished(self, counts: Counts) -> Counts:
        """What is made of the tallies."""
        return counts

    def occurrences(self, items: Strings) -> Array:
        return items.sizes * len(self.widths(items))

    def count(self, items: Strings) -> Counts:
        pieces = [Counts.tally(*self._windows(*piece)[:2]) for piece in self._pieces(items)]
        return self.finished(Counts.add_pieces(pieces))

    def count_all(self, items: Strings, workers: Workers) -> Counts:
        if items.alphabet != "text":
            self.survey(items)
        if len(items.values) * len(self.widths(items)) <= measure.OCCURRENCES_PER_BATCH:
            return self.count(items)
        return super().count_all(items, workers)

    def compare(self, x: Strings, y: Strings | None, workers: Workers) -> Comparison:
        collections, widths = sides(x, y), self.widths(x)
        occurrences = len(widths) * sum([len(strings.values) for strings in collections])
        is_kept = collections[-1].memo is not None and occurrences <= MOST_KEPT_OCCURRENCES
        if (
            is_kept
            or not partitioned.suits(occurrences, collections)
            or _has_few_features(x, widths)
        ):
            return super().compare(x, y, workers)
        shape, items = (len(x), len(collections[-1])), sum(map(len, collections))
        self.check_items(x, collections[-1])
        for strings in collections:
            self.report_empty(strings, self.survey(strings))
        ones = [side.part(slice(i, i + 1)) for side in collections for i in range(len(side))]
        pieces = [
            partitioned.Piece(item, partial(self._ids, *piece))
            for item, one in enumerate(ones)
            for piece in self._pieces(one, 4)
        ]

        def product(counts: Counts) -> Comparison:
            return LayoutProduct(
                self.finished(counts), len(x), self.takes_minimum, Workers(1, False)
            )

        summed = partitioned.partitioned_product(
            pieces, occurrences, items, shape, product, workers
        )
        return self.matched(summed, workers)

    def locate(self, items: Strings) -> Iterator[Places]:
        """Positions are those of the ungapped strings."""
        by_steps: dict[tuple[int, ...], list[int]] = {}
        for shape, width in enumerate(widths := self.widths(items)):
            by_steps.setdefault(self.covered(width), []).append(shape)
        for number, (piece, own) in enumerate(self._pieces(items)):
            ids, _, places = self._windows(piece, own)
            starts, shapes = np.divmod(places.astype(np.int64), len(widths))
            for steps, alike in by_steps.items():
                chosen = np.isin(shapes, alike)
                yield Places(ids[chosen], number * own + starts[chosen], steps=steps)

    def feature_names(self, items: Strings) -> Mapping[int, str]:
        names, widths, merged = {}, self.widths(items), self.merges_strands(items)
        for piece, own in self._pieces(items):
            (ids, _, places), codes = self._windows(piece, own), self.codes(piece)
            for key, first in zip(*np.unique(ids, return_index=True), strict=True):
                if int(key) not in names:
                    start, shape = divmod(int(places[first]), len(widths))
                    window = codes[start : start + widths[shape]]
                    strands = [window, reverse_complement(window)] if merged else [window]
                    names[int(key)] = min(self.window_name(s, shape, items) for s in strands)
        return names

    def _pieces(self, strings: Strings, batches: int = 2) -> Iterator[tuple[Strings, int]]:
        """Overlapping stretches, each with how many of its positions start its own windows."""
        strings, widths = strings.ungapped(), self.widths(strings)
        widest = widths[-1]
        step = max(batches * measure.OCCURRENCES_PER_BATCH // len(widths), 4 * widest)
        if len(strings.values) <= step:
            yield strings, step
            return
        for start in range(0, len(strings.values), step):
            yield strings.cropped(start, start + step + widest - 1), step

    def _ids(self, piece: Strings, own: int) -> Array:
        return self._windows(piece, own)[0]

    def _windows(self, piece: Strings, own: int) -> tuple[Array, Array, Array]:
        """The usable windows' ids, each item's offsets in them, and position × shapes + shape."""
        codes, widths = self.codes(piece), np.asarray(self.widths(piece))
        every = self.window_ids(codes, piece)
        if self.merges_strands(piece):
            _merge_strands(every, self.window_ids(reverse_complement(codes), piece), widths)
        ids, places = np.empty(every.size + 1, np.uint64), np.empty(every.size + 1, np.uint32)
        starts = np.zeros(len(piece.offsets), np.int64)
        found = _usable(every, codes, piece.offsets, widths, own, ids, places, starts)
        return ids[:found], starts, places[:found]


class CanonicalWindows(WindowMeasure):
    """With a ``canonical`` field, which merges a DNA window with its reverse complement."""

    canonical: bool

    def check(self) -> None:
        super().check()
        check_flag("canonical", self.canonical)

    def check_items(self, x: Strings, y: Strings) -> None:
        if self.canonical:
            require_alphabet(x, "canonical=True", ("dna",), "leave canonical out")

    def merges_strands(self, strings: Strings) -> bool:
        return self.canonical


def _has_few_features(strings: Strings, widths: list[int]) -> bool:
    letters = 4 if strings.alphabet == "dna" else 20
    return bool(letters ** min(widths[-1], 20) < _FEW_FEATURES)


@jit
def _merge_strands(ids: Array, opposite: Array, widths: Array) -> None:
    for shape in range(len(widths)):
        count = max(0, ids.shape[1] - widths[shape] + 1)
        own, other = ids[shape], opposite[shape]
        for start in range(count):
            own[start] = min(own[start], other[np.uint64(count - 1 - start)])


@jit
def _usable(
    every: Array,
    codes: Array,
    offsets: Array,
    widths: Array,
    own: int,
    ids: Array,
    places: Array,
    starts: Array,
) -> int:
    found = 0
    for item in range(len(starts) - 1):
        start = offsets[item]
        while start < min(offsets[item + 1], own):
            stop = start
            while stop < offsets[item + 1] and codes[np.uint64(stop)] != NO_LETTER:
                stop += 1
            for shape in range(len(widths)):
                run = every[shape, start : max(start, min(stop - widths[shape] + 1, own))]
                run_ids, run_places = ids[found:], places[found:]
                for step in range(len(run)):
                    run_ids[step] = run[step]
                    run_places[step] = (start + step) * len(widths) + shape
                found += len(run)
            start = stop + 1
        starts[item + 1] = found
    return found


def kmer_ids(codes: Array, k: int, strings: Strings, ids: Array) -> None:
    """Fill in an id for the k letters from each position on."""
    if strings.alphabet == "dna" and k <= _MOST_PACKED_BASES:
        _pack(codes, k, ids)
    else:
        ids[:] = codes
        _widen(ids, min(k, len(ids)))


@jit
def _pack(codes: Array, k: int, ids: Array) -> None:
    """Two bits a base, under one bit that marks the length: no two k-mers share an id."""
    mark, packed = np.uint64(1) << np.uint64(2 * k), np.uint64(0)
    for step in range(len(codes)):
        start = np.uint64(len(codes) - 1 - step)
        ids[start] = packed = (packed << np.uint64(2)) | np.uint64(codes[start] & 3)
    for place in range(len(codes)):
        ids[place] = mix(mark | (ids[place] & (mark - np.uint64(1))))


@jit
def _widen(hashes: Array, k: int) -> None:
    """Turn letters into hashes of the k letters from each one on, by doubling the window.

    A rolling polynomial hash would be linear, and so collide on regular strings at large k.
    """
    for start in range(len(hashes)):
        # With k, or the two halves of aaa would be those of aaaa.
        hashes[start] = mix(hashes[start] + (np.uint64(k) << np.uint64(32)))
    width = 1
    while width < k:
        step = min(width, k - width)
        later = hashes[step:]
        for start in range(len(later)):
            hashes[start] = combine(hashes[start], later[start])
        width += step
