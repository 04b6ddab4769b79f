"""The gap-weighted subsequence kernel."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from structsim.compiled.hashing import combined
from structsim.compiled.jit import jit
from structsim.data.collection import LARGEST_VALUE
from structsim.data.ragged import Array, offsets_of, owner_of
from structsim.data.strings import BREAK, NO_LETTER, Strings
from structsim.engine.contract import Comparison
from structsim.engine.machine import available_memory, require_memory
from structsim.engine.workers import Workers
from structsim.measures.base import sides
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.string.letters import coded, survey
from structsim.measures.string.subsequence_pairs import SubsequencePairs
from structsim.messages import check_fraction, check_integer, quoted

_MOST_LISTED = 10**7
_BYTES_PER_FEATURE = 40
_SECONDS_TO_START_LISTING = 5e-4


@dataclass
class Subsequence(FeatureMeasure[Strings]):
    """Count subsequences of ``length`` letters, with gaps allowed (Lodhi et al., 2002).

    Each occurrence has the weight decay ** (the letters that it spans). ``min_length`` adds every
    length from there up. An ambiguous letter takes up its place, and is in no subsequence.

    >>> round(Subsequence(length=2, decay=0.5).normalized()("cat", "car"), 4)
    0.4444
    """

    length: int = 3
    decay: float = 0.5
    min_length: int | None = None
    match: str = "dot"

    takes = Strings
    short_name = "ssk"

    def check(self) -> None:
        super().check()
        check_integer("length", self.length, 1, 100)
        check_fraction("decay", self.decay)
        if self.min_length is not None:
            check_integer("min_length", self.min_length, 1, self.length)
        if self.decay ** (2 * self.length) < 1e-200:
            raise ValueError("decay ** (2 * length) is too small for float64: raise decay")

    @property
    def _shortest(self) -> int:
        return self.min_length or self.length

    def check_items(self, x: Strings, y: Strings) -> None:
        for strings in sides(x, y) if x.alphabet != "text" else ():
            for place in (strings.values == ord(BREAK)).nonzero()[0]:
                raise ValueError(
                    f"item {quoted(strings.ids[owner_of(strings.offsets, place)])} has several "
                    "contigs, which a subsequence would span: compare the contigs, or use Spectrum"
                )

    def compare(self, x: Strings, y: Strings | None, workers: Workers) -> Comparison:
        """A small alphabet has few subsequences, which are quicker to list than to match."""
        collections = sides(x, y)
        self.check_items(x, collections[-1])
        pairs = SubsequencePairs(self.length, float(self.decay), self._shortest)
        if self.match != "dot" or self._listing_is_faster(collections, pairs):
            return super().compare(x, y, workers)
        for strings in collections:
            self.report_empty(strings, survey(strings, 1) >= self._shortest)
        return pairs.compare(x, y, workers)

    def _listing_is_faster(self, collections: list[Strings], pairs: SubsequencePairs) -> bool:
        x, y = collections[0], collections[-1]
        cells = len(x) * len(y) / (3 - len(collections))
        if (matching := cells * pairs.seconds_per_pair(x, y)) < _SECONDS_TO_START_LISTING:
            return False
        letters = coded(*collections)[0].letters
        words = letters**self.length
        features = words * sum(map(len, collections))
        if words > _MOST_LISTED or (
            features > 10**6 and _BYTES_PER_FEATURE * features > available_memory() / 4
        ):
            return False
        steps = sum(len(strings.values) for strings in collections) * words / max(letters, 1)
        seconds = _SECONDS_TO_START_LISTING + 1e-9 * steps + 3e-8 * features + 2e-10 * cells * words
        return bool(seconds < matching)

    def occurrences(self, items: Strings) -> Array:
        letters = max(coded(items)[0].letters, 1)
        return min(letters**self.length, _MOST_LISTED) * (1 + items.sizes / (16 * letters))

    def count_all(self, items: Strings, workers: Workers) -> Counts:
        words = coded(items)[0].letters ** self.length
        if words > _MOST_LISTED:
            raise ValueError(
                f"{self!r} has about 10^{len(str(words)) - 1} features on these strings, and can "
                f"list {_MOST_LISTED:,}: lower length, or take gram with match='dot'"
            )
        what = f"listing {words:,} features for each of {len(items):,} strings"
        require_memory(_BYTES_PER_FEATURE * words * len(items), what, "lower length")
        survey(items, 1)
        return super().count_all(items, workers)

    def count(self, items: Strings) -> Counts:
        [strings] = coded(items.ungapped())
        starts = offsets_of([strings.letters**length for length in range(self.length + 1)])
        table, open_ends = np.zeros((len(items), starts[-1])), np.empty(starts[-2])
        _list(strings.codes, strings.offsets, starts, float(self.decay), open_ends, table)
        table = table[:, starts[self._shortest] :]
        if not table.max(initial=0) <= LARGEST_VALUE:
            raise ValueError(f"the weights of {self!r} overflow on these strings: lower decay")
        rows, columns = np.nonzero(table)
        offsets = offsets_of(np.bincount(rows, minlength=len(items)))
        ids = self._ids(strings.originals)
        return Counts(offsets, columns.astype(np.uint32), table[rows, columns], ids)

    def _ids(self, codes: Array) -> Array:
        """In the table's order, in which the last letter changes slowest."""
        levels = [np.zeros(1, np.uint64)]
        for _ in range(self.length):
            before = levels[-1]
            levels.append(combined(np.tile(before, len(codes)), np.repeat(codes, len(before))))
        return np.concatenate(levels[self._shortest :])

    def feature_names(self, items: Strings) -> Mapping[int, str]:
        codes = coded(items)[0].originals
        names = (
            "".join(word[::-1])
            for length in range(self._shortest, self.length + 1)
            for word in itertools.product(items.spell(codes), repeat=length)
        )
        return dict(zip(self._ids(codes).tolist(), names, strict=True))


@jit
def _list(
    codes: Array, offsets: Array, starts: Array, decay: float, open_ends: Array, table: Array
) -> None:
    """``open_ends`` has each shorter subsequence's weight, as if it reached the current letter."""
    for item in range(len(table)):
        for word in range(len(open_ends)):
            open_ends[word] = word == 0
        for code in codes[offsets[item] : offsets[item + 1]]:
            for length in range(len(starts) - 2, 0, -1):
                shorter = open_ends[starts[length - 1] : starts[length]]
                if length > 1:
                    for word in range(len(shorter)):
                        shorter[word] *= decay
                if code == NO_LETTER:
                    continue
                first = starts[length] + (code - 1) * len(shorter)
                scale, totals = 1.0 if length > 1 else decay, table[item, first:]
                for word in range(len(shorter)):
                    totals[word] += scale * shorter[word]
                if first < len(open_ends):
                    longer = open_ends[first:]
                    for word in range(len(shorter)):
                        longer[word] += scale * shorter[word]
