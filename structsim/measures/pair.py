"""The pair family: measures that need both items at once."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Generic

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import Items, Measure, sides


@dataclass
class PairMeasure(Measure, Generic[Items]):
    """A symmetric measure that supplies ``pairs``. Only compiled code gains from threads."""

    @abstractmethod
    def pairs(self, x: Any, y: Any) -> Array:
        """The ``len(x)`` by ``len(y)`` values of one tile, from parts of what ``prepare`` gave."""

    def prepare(self, items: Items, workers: Workers) -> Any:
        """What is worked out once for each item: by default the items, or else a ``Prepared``."""
        return items

    def seconds_per_pair(self, x: Items, y: Items) -> float:
        """A rough time for a typical pair, which sizes the tiles."""
        return 1e-5

    def compare(self, x: Items, y: Items | None, workers: Workers) -> Comparison:
        return _Pairs(self, sides(x, y), workers)


@dataclass(frozen=True)
class Prepared:
    """Arrays about a whole collection, of which a tile wants the items ``start`` to ``stop``."""

    arrays: Any
    start: int
    stop: int

    def part(self, items: slice) -> "Prepared":
        return Prepared(self.arrays, items.start, items.stop)

    def __len__(self) -> int:
        return self.stop - self.start


class _Pairs(Comparison):
    def __init__(self, measure: PairMeasure[Any], collections: list[Any], workers: Workers) -> None:
        self._measure, self._collections = measure, collections
        self._prepared = [measure.prepare(items, workers) for items in collections]
        self.seconds_per_pair = measure.seconds_per_pair(collections[0], collections[-1])

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._values(0, rows, -1, columns)

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        def diagonal(side: int) -> Array:
            count = len(self._collections[side])
            values = workers.map(
                lambda one: self._values(side, one, side, one).item(),
                [slice(position, position + 1) for position in range(count)],
                label="normalising",
                seconds=count * self.seconds_per_pair,
            )
            return np.array(values)

        diagonals = [diagonal(side) for side in range(len(self._collections))]
        return diagonals[0], diagonals[-1]

    def _values(self, x: int, rows: slice, y: int, columns: slice) -> Array:
        """``x`` and ``y`` say which collection the rows and the columns are from."""
        values = self._measure.pairs(self._prepared[x].part(rows), self._prepared[y].part(columns))
        tile = np.ascontiguousarray(values, np.float64)
        if tile.shape != (rows.stop - rows.start, columns.stop - columns.start):
            raise ValueError(f"{self._measure!r}.pairs(x, y) must return len(x) × len(y) values")
        if not np.isfinite(tile).all():
            row, column = np.argwhere(~np.isfinite(tile))[0]
            first, second = (
                self._collections[x].ids[rows][row],
                self._collections[y].ids[columns][column],
            )
            raise ValueError(
                f"{self._measure!r} gives {tile[row, column]} for the items {first} and {second}: "
                "its values must be finite"
            )
        return tile
