"""A pair measure bound to its items."""

from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.messages import quoted

if TYPE_CHECKING:
    from structsim.measures.pair import PairMeasure

_BATCH_SECONDS = 0.002
# A pair that takes longer is worth a call of its own.
_COSTLY_SECONDS = 3e-4


class PairComparison(Comparison):
    def __init__(
        self, measure: "PairMeasure[Any]", collections: list[Any], alone: bool, workers: Workers
    ) -> None:
        self._measure, self._collections, self._alone = measure, collections, alone
        self._prepared = measure.prepare_sides(collections, workers)
        self.seconds_per_pair = measure.seconds_per_pair(collections[0], collections[-1])

    @cached_property
    def largest_count(self) -> float:  # type: ignore[override]
        return self._measure.largest_count(self._collections[0], self._collections[-1])

    @cached_property
    def _costly(self) -> Array:
        """The items that are costly to compare with themselves, as their sizes suggest."""
        [items] = self._collections
        if (
            self.seconds_per_pair * len(items) ** 2 < _COSTLY_SECONDS
            or not self._measure.is_symmetric
        ):
            return np.empty(0, int)
        sizes = items.sizes + 1
        return np.flatnonzero(self.seconds_per_pair * (sizes / sizes.mean()) ** 2 > _COSTLY_SECONDS)

    def tile(self, rows: slice, columns: slice) -> Array:
        first, stop = max(rows.start, columns.start), min(rows.stop, columns.stop)
        if self._alone and first < stop and len(self._costly):
            costly = self._costly[slice(*np.searchsorted(self._costly, (first, stop)))].tolist()
            if costly:
                return self._around_diagonal(rows, columns, costly)
        return self._block(rows, columns)

    def _around_diagonal(self, rows: slice, columns: slice, costly: list[int]) -> Array:
        """Spare each costly item its pair with itself, and the second order of its other pairs."""
        tile = np.empty((rows.stop - rows.start, columns.stop - columns.start))
        first, stop = max(rows.start, columns.start), min(rows.stop, columns.stop)

        def cells(top: int, bottom: int, left: int, right: int) -> Array:
            return tile[
                top - rows.start : bottom - rows.start, left - columns.start : right - columns.start
            ]

        def fill(top: int, bottom: int, left: int, right: int) -> None:
            if top < bottom and left < right:
                cells(top, bottom, left, right)[:] = self._block(
                    slice(top, bottom), slice(left, right)
                )

        fill(rows.start, first, columns.start, columns.stop)
        fill(stop, rows.stop, columns.start, columns.stop)
        fill(first, stop, columns.start, first)
        for top, bottom in pairwise(sorted({first, stop, *costly, *(n + 1 for n in costly)})):
            if top in costly:
                cells(top, bottom, top, bottom)[:] = self._own_values(0, slice(top, bottom))
            else:
                fill(top, bottom, top, bottom)
            fill(top, bottom, bottom, columns.stop)
            cells(bottom, stop, top, bottom)[:] = cells(top, bottom, bottom, stop).T
        return tile

    def _block(self, rows: slice, columns: slice) -> Array:
        values = self._measure.pairs(self._prepared[0].part(rows), self._prepared[-1].part(columns))
        tile = np.ascontiguousarray(values, np.float64)
        if tile.shape != (rows.stop - rows.start, columns.stop - columns.start):
            raise ValueError(f"{self._measure!r}.pairs(x, y) must return len(x) × len(y) values")
        if np.count_nonzero(np.isfinite(tile)) < tile.size:
            row, column = np.argwhere(~np.isfinite(tile))[0]
            x, y = self._collections[0], self._collections[-1]
            self._refuse(tile[row, column], x.ids[rows][row], y.ids[columns][column])
        return tile

    def own_values(self, side: int, workers: Workers) -> Array:
        lanes, count = self._measure.lanes, len(self._collections[side])
        seconds = lanes * self.seconds_per_pair + 1e-5
        step = max(int(_BATCH_SECONDS / seconds), lanes)
        values = workers.map(
            lambda start: self._own_values(side, slice(start, min(start + step, count))),
            range(0, count, step),
            label="normalising",
            seconds=count * seconds,
        )
        return np.concatenate(values)

    def _own_values(self, side: int, items: slice) -> Array:
        own = self._measure.own_values(self._prepared[side].part(items))
        for item in (~np.isfinite(own)).nonzero()[0]:
            self._refuse(own[item], *[self._collections[side].ids[items][item]] * 2)
        return own

    def _refuse(self, value: float, first: str, second: str) -> NoReturn:
        raise ValueError(
            f"{self._measure!r} gives {value} for the items {quoted(first)} and {quoted(second)}: "
            "its values must be finite"
        )
