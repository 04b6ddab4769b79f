"""The Hamming distance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.collection import Collection, as_numbers
from structsim.data.ragged import Array
from structsim.data.strings import Strings
from structsim.data.vectors import Vectors
from structsim.engine.workers import Workers
from structsim.measures.pair import Distance, Prepared
from structsim.measures.string.levenshtein import fuzz_distances
from structsim.measures.vector.folding import Differences, fold_pairs
from structsim.messages import check_flag, quoted


@dataclass
class Hamming(Distance[Any]):
    """The number of places at which two equally long strings or vectors differ.

    ``relative`` gives their share. An alignment's gaps and ambiguous letters count as letters.

    >>> Hamming()("karolin", "kathrin"), Hamming(relative=True)([1, 0], [1, 1])
    (3.0, 0.5)
    """

    relative: bool = False

    def check(self) -> None:
        check_flag("relative", self.relative)

    @property
    def is_metric(self) -> bool:
        return True

    def collect(self, items: Any, like: Any = None) -> Collection:
        if isinstance(items, Iterator):
            items = list(items)
        has_numbers = getattr(items, "ndim", 0) == 2 or hasattr(items, "as_matrix")
        if not (has_numbers or like is not None or isinstance(items, str | Strings)):
            has_numbers = as_numbers(next(iter(items), "")) is not None
        kind: Any = Vectors if has_numbers or isinstance(like, Vectors) else Strings
        collection: Collection = kind.of(items, like if isinstance(like, kind) else None)
        return collection

    def prepare_sides(self, collections: list[Any], workers: Workers) -> list[Any]:
        first = collections[0]
        if isinstance(first, Vectors):
            return collections
        for items in collections:
            for odd in np.flatnonzero(items.sizes != first.sizes[0]):
                raise ValueError(
                    f"item {quoted(items.ids[odd])} has length {items.sizes[odd]:,} and item "
                    f"{quoted(first.ids[0])} has {first.sizes[0]:,}: align them, or use Levenshtein"
                )
        return [Prepared(items.folded(), 0, len(items)) for items in collections]

    def pairs(self, x: Any, y: Any) -> Array:
        if isinstance(x, Prepared):
            return fuzz_distances("Hamming", x, y, self.relative)
        counts = fold_pairs(Differences(), x.values, y.values)
        return counts / max(x.values.shape[1], 1) if self.relative else counts

    def seconds_per_pair(self, x: Any, y: Any) -> float:
        return float(1e-8 + 1e-10 * x.sizes[0])
