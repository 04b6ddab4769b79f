"""The edit distance between strings."""

import functools
import importlib
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.data.strings import Strings, decode
from structsim.engine.workers import Workers
from structsim.measures.pair import Distance
from structsim.measures.string import edit_lanes
from structsim.measures.string.coded import Coded, coded
from structsim.measures.string.letters import mean_length
from structsim.messages import check_flag

_MOST_PLAIN_CELLS = 10**8


@dataclass
class Levenshtein(Distance[Strings]):
    """The fewest insertions, deletions and substitutions that turn one string into the other.

    ``relative`` divides by the longer length, which is no longer a metric. DNA and protein lose
    their gaps and a final stop, and an ambiguous letter equals only itself.

    >>> Levenshtein()("kitten", "sitting")
    3.0
    """

    relative: bool = False

    takes = Strings
    short_name = "edit"

    def check(self) -> None:
        check_flag("relative", self.relative)

    @property
    def is_metric(self) -> bool:
        return not self.relative

    def __call__(self, first: Any, second: Any) -> float:
        """The value for one pair of items."""
        # Short text needs no preparing, and no thread for Ctrl-C's sake.
        is_plain = type(self) is Levenshtein and type(first) is type(second) is str
        if not is_plain or self.relative or len(first) * len(second) > _MOST_PLAIN_CELLS:
            return super().__call__(first, second)
        return float(_rapidfuzz().distance.Levenshtein.distance(first, second))

    def prepare_sides(self, collections: list[Strings], workers: Workers) -> list[Coded]:
        return coded(*map(_as_text, collections))

    def pairs(self, x: Coded, y: Coded) -> Array:
        if len(y) < len(x):
            return self.pairs(y, x).T
        edits = edit_lanes.edit_distances(x, y) if edit_lanes.suits(x, y) else _by_rapidfuzz(x, y)
        return edits / np.maximum.outer(x.sizes, y.sizes).clip(1) if self.relative else edits

    def seconds_per_pair(self, x: Strings, y: Strings) -> float:
        return 1e-8 + 1e-11 * (mean_length(x) + 64) * mean_length(y)


def _as_text(strings: Strings) -> Strings:
    """Every character that counts as a letter of its own, with no rules left to apply."""
    if strings.alphabet == "text":
        return strings
    strings = strings.ungapped()
    values, offsets = strings.folded_values(), strings.offsets
    if strings.alphabet == "protein":
        lasts = offsets[1:][strings.sizes > 0] - 1
        stops = lasts[values[lasts] == ord("*")]
        values, offsets = np.delete(values, stops), offsets - np.searchsorted(stops, offsets)
    return strings.changed(values=values, offsets=offsets, alphabet="text")


@functools.cache
def _rapidfuzz() -> Any:
    return importlib.import_module("rapidfuzz")


def _by_rapidfuzz(x: Coded, y: Coded) -> Array:
    def texts(side: Coded) -> list[str]:
        text = decode(side.codes.astype("<u4"))
        return [text[start:stop] for start, stop in pairwise(side.offsets.tolist())]

    # Unlike the function for one pair, this releases the GIL.
    cdist, scorer = _rapidfuzz().process.cdist, _rapidfuzz().distance.Levenshtein.distance
    return np.asarray(cdist(texts(x), texts(y), scorer=scorer, dtype=np.float64))
