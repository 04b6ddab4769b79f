"""The pair family: measures that need both items at once."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import Measure

Items = TypeVar("Items", bound=Collection)


@dataclass
class PairMeasure(Measure, Generic[Items]):
    """A symmetric measure that supplies ``pairs``. Only compiled code gains from threads."""

    @abstractmethod
    def pairs(self, x: Items, y: Items) -> Array:
        """The ``len(x)`` by ``len(y)`` values of one tile."""

    def seconds_per_pair(self, x: Items, y: Items) -> float:
        """A rough time for a typical pair, which sizes the tiles."""
        return 1e-5

    def compare(self, x: Items, y: Items | None, workers: Workers) -> Comparison:
        return _Pairs(self, x, x if y is None else y)


class _Pairs(Comparison):
    def __init__(self, measure: PairMeasure[Any], x: Collection, y: Collection) -> None:
        self._measure, self._x, self._y = measure, x, y
        self.seconds_per_pair = measure.seconds_per_pair(x, y)

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._values(self._x, rows, self._y, columns)

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        def diagonal(items: Collection) -> Array:
            values = workers.map(
                lambda one: self._values(items, one, items, one).item(),
                [slice(position, position + 1) for position in range(len(items))],
                label="normalising",
                seconds=len(items) * self.seconds_per_pair,
            )
            return np.array(values)

        of_rows = diagonal(self._x)
        return of_rows, of_rows if self._y is self._x else diagonal(self._y)

    def _values(self, x: Collection, rows: slice, y: Collection, columns: slice) -> Array:
        tile = np.ascontiguousarray(self._measure.pairs(x.part(rows), y.part(columns)), np.float64)
        if tile.shape != (rows.stop - rows.start, columns.stop - columns.start):
            raise ValueError(f"{self._measure!r}.pairs(x, y) must return len(x) × len(y) values")
        if not np.isfinite(tile).all():
            row, column = np.argwhere(~np.isfinite(tile))[0]
            raise ValueError(
                f"{self._measure!r} gives {tile[row, column]} for the items "
                f"{x.ids[rows][row]} and {y.ids[columns][column]}: its values must be finite"
            )
        return tile
