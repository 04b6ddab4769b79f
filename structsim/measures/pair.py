"""The pair family: measures that need both items at once."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Generic

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import Items, Measure, sides
from structsim.measures.pair_comparison import PairComparison
from structsim.measures.remembering import remembered


@dataclass
class PairMeasure(Measure, Generic[Items]):
    """A symmetric measure that supplies ``pairs``. Only compiled code gains from threads."""

    # So many columns cost no more than one.
    lanes: ClassVar[int] = 1

    @abstractmethod
    def pairs(self, x: Any, y: Any) -> Array:
        """The ``len(x)`` by ``len(y)`` values of one tile, from parts of what ``prepare`` gave."""

    def prepare(self, items: Items, workers: Workers) -> Any:
        """What is worked out once for each item: by default the items, or else a ``Prepared``."""
        return items

    def prepare_sides(self, collections: list[Items], workers: Workers) -> list[Any]:
        """``prepare``, for a measure whose rows and columns must be prepared together."""
        return [
            remembered(self, "prepare", items, partial(self.prepare, items, workers))
            for items in collections
        ]

    def own_values(self, x: Any) -> Array:
        """Each item's value with itself."""
        starts = range(0, len(x), self.lanes)
        blocks = (x.part(slice(start, min(start + self.lanes, len(x)))) for start in starts)
        return np.concatenate(
            [np.diagonal(self.pairs(block, block)) for block in blocks], dtype=float
        )

    def largest_count(self, x: Items, y: Items) -> float:
        """If the values are whole numbers, a bound on them."""
        return 0

    def seconds_per_pair(self, x: Items, y: Items) -> float:
        """A rough time for a typical pair, which sizes the tiles."""
        return 1e-5

    def compare(self, x: Items, y: Items | None, workers: Workers) -> Comparison:
        return PairComparison(self, sides(x, y), y is None, workers)


@dataclass
class Distance(PairMeasure[Items]):
    """A pair measure that is a distance, and so is 0 for an item with itself."""

    @property
    def is_distance(self) -> bool:
        return True

    def own_values(self, x: Any) -> Array:
        return np.zeros(len(x))


@dataclass
class Prepared:
    """Arrays about a whole collection, of which a tile wants the items ``start`` to ``stop``."""

    arrays: Any
    start: int
    stop: int

    def part(self, items: slice) -> "Prepared":
        return Prepared(self.arrays, self.start + items.start, self.start + items.stop)

    def __len__(self) -> int:
        return self.stop - self.start
