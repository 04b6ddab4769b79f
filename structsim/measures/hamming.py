"""The Hamming distance."""

from dataclasses import dataclass

import numpy as np

from structsim.data.ragged import Array
from structsim.data.strings import Strings
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import sides
from structsim.measures.pair import PairMeasure, Prepared
from structsim.measures.string.levenshtein import fuzz_distances
from structsim.messages import check_flag, quoted


@dataclass
class Hamming(PairMeasure[Strings]):
    """The number of positions at which two equally long strings differ; ``relative``, their share.

    An alignment's gaps and ambiguous letters count as letters of their own.

    >>> Hamming()("karolin", "kathrin")
    3.0
    """

    relative: bool = False

    takes = Strings

    def check(self) -> None:
        check_flag("relative", self.relative)

    @property
    def is_distance(self) -> bool:
        return True

    @property
    def is_metric(self) -> bool:
        return True

    def compare(self, x: Strings, y: Strings | None, workers: Workers) -> Comparison:
        for items in sides(x, y):
            for odd in np.flatnonzero(items.sizes != x.sizes[0]):
                raise ValueError(
                    f"item {quoted(items.ids[odd])} has length {items.sizes[odd]:,} and item "
                    f"{quoted(x.ids[0])} has {x.sizes[0]:,}: align them, or use Levenshtein"
                )
        return super().compare(x, y, workers)

    def prepare(self, items: Strings, workers: Workers) -> Prepared:
        return Prepared(items.folded(), 0, len(items))

    def pairs(self, x: Prepared, y: Prepared) -> Array:
        return fuzz_distances("Hamming", x, y, self.relative)

    def seconds_per_pair(self, x: Strings, y: Strings) -> float:
        return float(2e-8 + 2e-10 * x.sizes[0])
