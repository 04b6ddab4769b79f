"""Measures made from one similarity: its cosine, and the distances that it gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.verbs import check_similarity
from structsim.engine.workers import Workers
from structsim.measures.base import Measure

_ROUNDING = 1e-9
# Sums of real weights, taken in another order, differ by about this much.
_LAST_DIGITS = 2e-15


class Mapped(Comparison):
    """Another comparison, with ``change(tile, row_values, column_values)`` applied in place."""

    def __init__(
        self,
        inner: Comparison,
        change: Callable[[Array, Array, Array], None],
        values: tuple[Array, Array],
    ) -> None:
        self._inner, self._change, self._values = inner, change, values
        self.seconds_per_pair = inner.seconds_per_pair

    def tile(self, rows: slice, columns: slice) -> Array:
        tile = self._inner.tile(rows, columns)
        self._change(tile, self._values[0][rows], self._values[1][columns])
        return tile


class _ZeroDiagonal(Comparison):
    """An item is at distance 0 from itself, even if it is empty and so similar to nothing."""

    def __init__(self, inner: Comparison) -> None:
        self._inner, self.seconds_per_pair = inner, inner.seconds_per_pair

    def tile(self, rows: slice, columns: slice) -> Array:
        tile = self._inner.tile(rows, columns)
        shift = columns.start - rows.start
        np.fill_diagonal(tile[max(shift, 0) :, max(-shift, 0) :], 0)
        return tile


@dataclass
class _Derived(Measure):
    measure: Measure

    def check(self) -> None:
        check_similarity(self.measure)

    def collect(self, items: Any, like: Any = None) -> Collection:
        return self.measure.collect(items, like)


@dataclass(repr=False)
class Normalized(_Derived):
    """What ``measure.normalized()`` returns."""

    @property
    def is_psd(self) -> bool:
        return self.measure.is_psd

    @property
    def is_metric(self) -> bool:
        return self.measure.is_metric

    @property
    def is_normalized(self) -> bool:
        return True

    def normalized(self) -> Measure:
        return self

    def as_distance(self) -> Measure:
        return self.measure.as_distance() if self.measure.is_normalized else KernelDistance(self)

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        inner = self.measure.compare(x, y, workers)
        if self.measure.is_normalized:
            return inner
        return Mapped(inner, _cosine, inner.self_values(workers))

    def __repr__(self) -> str:
        return f"{self.measure!r}.normalized()"


@dataclass(repr=False)
class _SimilarityDistance(_Derived):
    @property
    def is_distance(self) -> bool:
        return True

    @property
    def is_metric(self) -> bool:
        return self.measure.is_metric

    def _finish(self, distances: Comparison, y: Any | None) -> Comparison:
        return _ZeroDiagonal(distances) if y is None else distances

    def __repr__(self) -> str:
        return f"{self.measure!r}.as_distance()"


@dataclass(repr=False)
class KernelDistance(_SimilarityDistance):
    """sqrt(kxx - 2 kxy + kyy). A normalised kernel has kxx = 1, even for an empty item."""

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        inner = self.measure.compare(x, y, workers)
        values = ones_for(x, y) if self.measure.is_normalized else inner.self_values(workers)
        return self._finish(Mapped(inner, self._change, values), y)

    def _change(self, tile: Array, row_values: Array, column_values: Array) -> None:
        if _kernel_distance(tile, row_values, column_values):
            raise ValueError(
                f"{self.measure!r} gives a negative squared distance, so it is not a true kernel "
                "on these items: use its similarities, from gram"
            )


@dataclass(repr=False)
class Complement(_SimilarityDistance):
    """1 - s."""

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        inner = self.measure.compare(x, y, workers)
        return self._finish(Mapped(inner, _complement, ones_for(x, y)), y)


def ones_for(x: Any, y: Any | None) -> tuple[Array, Array]:
    return np.ones(len(x)), np.ones(len(x if y is None else y))


def _complement(tile: Array, *_: Array) -> None:
    np.subtract(1, tile, out=tile)


@jit
def _cosine(tile: Array, row_values: Array, column_values: Array) -> None:
    for row in range(len(tile)):
        cells, own = tile[row], row_values[row]
        for column in range(len(cells)):
            # One root of the product, so that equal items give exactly 1.
            product = own * column_values[column]
            cosine = cells[column] / math.sqrt(product) if product > 0 else 0.0
            cells[column] = 1.0 if abs(cosine - 1) < _LAST_DIGITS else cosine


@jit
def _kernel_distance(tile: Array, row_values: Array, column_values: Array) -> int:
    """Returns how many squares were negative beyond rounding."""
    negative = 0
    for row in range(len(tile)):
        cells, own = tile[row], row_values[row]
        for column in range(len(cells)):
            both = own + column_values[column]
            square = both - 2 * cells[column]
            negative += square < -_ROUNDING * abs(both)
            cells[column] = math.sqrt(square) if square > _LAST_DIGITS * abs(both) else 0.0
    return negative
