"""Comparisons that are made of other comparisons."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from structsim.data.ragged import Array, offsets_of
from structsim.engine.contract import Comparison
from structsim.engine.sinks import MatrixSink
from structsim.engine.tiles import run_tiles
from structsim.engine.workers import Workers

_DIAGONAL_RUN = 32


class _Changed(Comparison):
    def __init__(self, inner: Comparison) -> None:
        self._inner, self.seconds_per_pair = inner, inner.seconds_per_pair


class Mapped(_Changed):
    """Another comparison, with ``change(values)`` applied in place, cell by cell."""

    def __init__(self, inner: Comparison, change: Callable[[Array], None]) -> None:
        super().__init__(inner)
        self._change = change

    def tile(self, rows: slice, columns: slice) -> Array:
        self._change(tile := self._inner.tile(rows, columns))
        return tile

    def own_values(self, side: int, workers: Workers) -> Array:
        self._change(values := self._inner.own_values(side, workers).copy())
        return values


class Rescaled(_Changed):
    """Another comparison, with ``change(tile, row_values, column_values)`` applied in place."""

    def __init__(
        self,
        inner: Comparison,
        change: Callable[[Array, Array, Array], None],
        values: tuple[Array, Array],
    ) -> None:
        super().__init__(inner)
        self._change, self._values = change, values

    def tile(self, rows: slice, columns: slice) -> Array:
        tile = self._inner.tile(rows, columns)
        self._change(tile, self._values[0][rows], self._values[1][columns])
        return tile

    def own_values(self, side: int, workers: Workers) -> Array:
        own, values = self._inner.own_values(side, workers), self._values[side]
        changed = np.empty(len(own))
        for start in range(0, len(own), _DIAGONAL_RUN):
            run = slice(start, start + _DIAGONAL_RUN)
            # The other cells only need values that no change refuses.
            tile = np.add.outer(own[run] / 2, own[run] / 2)
            self._change(tile, values[run], values[run])
            changed[run] = tile.diagonal()
        return changed


class ZeroDiagonal(_Changed):
    """An item is at distance 0 from itself, even if it is empty and so similar to nothing."""

    def tile(self, rows: slice, columns: slice) -> Array:
        tile = self._inner.tile(rows, columns)
        if rows.start < columns.stop and columns.start < rows.stop:
            shift = columns.start - rows.start
            np.fill_diagonal(tile[max(shift, 0) :, max(-shift, 0) :], 0)
        return tile

    def own_values(self, side: int, workers: Workers) -> Array:
        return np.zeros_like(self._inner.own_values(side, workers))


class Combined(Comparison):
    """Several comparisons of the same items, joined cell by cell by a NumPy function."""

    def __init__(self, parts: Sequence[Comparison], join: np.ufunc = np.add) -> None:
        self._parts, self._join = parts, join
        self.seconds_per_pair = sum(part.seconds_per_pair for part in parts)

    @cached_property
    def largest_count(self) -> float:  # type: ignore[override]
        with np.errstate(over="ignore"):
            return float(self._join.reduce([float(part.largest_count) for part in self._parts]))

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._joined(part.tile(rows, columns) for part in self._parts)

    def own_values(self, side: int, workers: Workers) -> Array:
        return self._joined(part.own_values(side, workers).copy() for part in self._parts)

    def _joined(self, values: Iterator[Array]) -> Array:
        total = next(values)
        with refusing_overflow():
            for more in values:
                self._join(total, more, out=total)
        return total


@contextlib.contextmanager
def refusing_overflow() -> Iterator[None]:
    try:
        with np.errstate(over="raise", under="ignore"):
            yield
    except FloatingPointError:
        raise ValueError(
            "a kernel's value is too large for float64: normalise or scale down its parts"
        ) from None


def raise_to(values: Array, exponent: int) -> None:
    """A whole power in place, by squaring. NumPy's calls pow for every cell."""
    base = values.copy()
    with refusing_overflow():
        for digit in f"{exponent:b}"[1:]:
            values *= values
            if digit == "1":
                values *= base


class Repeated(Comparison):
    """A matrix of distinct items, in which ``places`` find each row's and each column's."""

    def __init__(
        self, distinct: Comparison, places: Sequence[Array], symmetric: bool, workers: Workers
    ) -> None:
        self._distinct, self._rows, self._columns = distinct, places[0], places[-1]
        self._matrix = np.empty((self._rows.max() + 1, self._columns.max() + 1))
        shape = (len(self._matrix), self._matrix.shape[1])
        run_tiles(distinct, shape, symmetric, MatrixSink(self._matrix, symmetric), workers)
        self.largest_count = distinct.largest_count

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._matrix[self._rows[rows]].take(self._columns[columns], axis=1)

    def own_values(self, side: int, workers: Workers) -> Array:
        return self._distinct.own_values(side, workers).take((self._rows, self._columns)[side])


class Spread(Comparison):
    """A comparison of only the items that two masks keep. Any other item gives 0.

    If one mask keeps nothing, ``inner`` is of the other side with itself; if neither does, None.
    """

    def __init__(self, inner: Any, row_mask: Array, column_mask: Array) -> None:
        self._inner, self._masks = inner, (row_mask, column_mask)
        self._places = [offsets_of(mask) for mask in self._masks]
        if share := row_mask.mean() * column_mask.mean():
            self.seconds_per_pair += inner.seconds_per_pair * share
            self.largest_count = inner.largest_count

    def tile(self, rows: slice, columns: slice) -> Array:
        kept = (self._masks[0][rows], self._masks[1][columns])
        inner = [
            slice(int(places[span.start]), int(places[span.stop]))
            for places, span in zip(self._places, (rows, columns), strict=True)
        ]
        if kept[0].all() and kept[1].all():
            return np.asarray(self._inner.tile(*inner))
        tile = np.zeros((len(kept[0]), len(kept[1])))
        if kept[0].any() and kept[1].any():
            tile[np.ix_(*kept)] = self._inner.tile(*inner)
        return tile

    def own_values(self, side: int, workers: Workers) -> Array:
        values = np.zeros(len(mask := self._masks[side]))
        if mask.any():
            values[mask] = self._inner.own_values(side, workers)
        return values
