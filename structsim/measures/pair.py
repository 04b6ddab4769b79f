"""The pair family: measures that need both items at once."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NoReturn

import numpy as np

from structsim.data.ragged import Array, batches
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import Items, Measure, sides

_BATCH_SECONDS = 0.002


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
        return [self.prepare(items, workers) for items in collections]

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
        return _Pairs(self, sides(x, y), workers)


@dataclass
class Distance(PairMeasure[Items]):
    """A pair measure that is a distance, and so is 0 for an item with itself."""

    @property
    def is_distance(self) -> bool:
        return True

    def own_values(self, x: Any) -> Array:
        return np.zeros(len(x))


@dataclass(frozen=True)
class Prepared:
    """Arrays about a whole collection, of which a tile wants the items ``start`` to ``stop``."""

    arrays: Any
    start: int
    stop: int

    def part(self, items: slice) -> "Prepared":
        return Prepared(self.arrays, self.start + items.start, self.start + items.stop)

    def __len__(self) -> int:
        return self.stop - self.start


class _Pairs(Comparison):
    def __init__(self, measure: PairMeasure[Any], collections: list[Any], workers: Workers) -> None:
        self._measure, self._collections = measure, collections
        self._prepared = measure.prepare_sides(collections, workers)
        self.seconds_per_pair = measure.seconds_per_pair(collections[0], collections[-1])
        self.largest_count = measure.largest_count(collections[0], collections[-1])

    def tile(self, rows: slice, columns: slice) -> Array:
        values = self._measure.pairs(self._prepared[0].part(rows), self._prepared[-1].part(columns))
        tile = np.ascontiguousarray(values, np.float64)
        if tile.shape != (rows.stop - rows.start, columns.stop - columns.start):
            raise ValueError(f"{self._measure!r}.pairs(x, y) must return len(x) × len(y) values")
        if not np.isfinite(tile).all():
            row, column = np.argwhere(~np.isfinite(tile))[0]
            x, y = self._collections[0], self._collections[-1]
            self._refuse(tile[row, column], x.ids[rows][row], y.ids[columns][column])
        return tile

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        def diagonal(side: int) -> Array:
            lanes = self._measure.lanes
            prepared, seconds = self._prepared[side], lanes * self.seconds_per_pair
            values = workers.map(
                lambda batch: self._measure.own_values(prepared.part(batch)),
                batches(
                    np.full(len(prepared), seconds + 1e-5), max(_BATCH_SECONDS, lanes * seconds)
                ),
                label="normalising",
                seconds=len(prepared) * (seconds + 1e-5),
            )
            own = np.concatenate(values)
            for item in np.flatnonzero(~np.isfinite(own)):
                self._refuse(own[item], *[self._collections[side].ids[item]] * 2)
            return own

        diagonals = [diagonal(side) for side in range(len(self._collections))]
        return diagonals[0], diagonals[-1]

    def _refuse(self, value: float, first: str, second: str) -> NoReturn:
        raise ValueError(
            f"{self._measure!r} gives {value} for the items {first} and {second}: "
            "its values must be finite"
        )
