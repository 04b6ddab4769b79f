"""The Hamming distance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.collection import Collection, as_numbers
from structsim.data.ragged import Array
from structsim.data.strings import Strings
from structsim.data.vectors import Vectors
from structsim.engine.workers import Workers
from structsim.measures.pair import Distance, Prepared
from structsim.measures.vector.folding import Differences, fold_pairs
from structsim.messages import check_flag, quoted

_RUN = 128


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
            for odd in (items.sizes != first.offsets[1]).nonzero()[0]:
                raise ValueError(
                    f"item {quoted(items.ids[odd])} has length {items.sizes[odd]:,} and item "
                    f"{quoted(first.ids[0])} has {first.sizes[0]:,}: align them, or use Levenshtein"
                )
        rows = [
            items.folded_values().reshape(len(items), first.offsets[1]) for items in collections
        ]
        return [Prepared(own, 0, len(own)) for own in rows]

    def pairs(self, x: Any, y: Any) -> Array:
        if isinstance(x, Prepared):
            rows, counts = x.arrays[x.start : x.stop], np.empty((len(x), len(y)))
            _count_differences(rows, y.arrays[y.start : y.stop], counts)
        else:
            rows, counts = x.values, fold_pairs(Differences(), x.values, y.values)
        return counts / max(rows.shape[1], 1) if self.relative else counts

    def seconds_per_pair(self, x: Any, y: Any) -> float:
        return float(5e-9 + 6e-11 * x.values.size / len(x))


@jit
def _count_differences(x: Array, y: Array, counts: Array) -> None:
    for row in range(len(x)):
        for column in range(len(y)):
            total = 0.0
            # Totals of one byte let a register hold 32 or 64 of them.
            for start in range(0, x.shape[1], _RUN):
                own, other, run = x[row, start : start + _RUN], y[column, start:], np.uint8(0)
                for place in range(len(own)):
                    run = np.uint8(run + (own[place] != other[place]))
                total += float(run)
            counts[row, column] = total
