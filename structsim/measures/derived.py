"""Measures made from one similarity: its cosine, and the distances that it gives."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.contract import ROWS, Comparison, Index, Scan
from structsim.engine.verbs import check_similarity
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.measures.comparisons import Mapped, Rescaled, ZeroDiagonal
from structsim.measures.feature.bit_search import BitScan
from structsim.measures.remembering import own_values_of_sides

_ROUNDING = 1e-9
# Sums of real weights, taken in another order, differ by about this much.
_LAST_DIGITS = 2e-15


class DerivedIndex(Index):
    """The inner measure's index, with ``change`` applied to what it gives."""

    def __init__(self, measure: "_Derived", items: Any, workers: Workers) -> None:
        super().__init__(measure, items)
        self.inner, self._change = measure.measure.index(items, workers), measure.derive

    def against(self, x: Any | None, workers: Workers) -> Comparison | Scan:
        rows, columns = (self.items, None) if x is None else (x, self.items)
        derived: Comparison | Scan = self._change(
            self.inner.against(x, workers), rows, columns, workers
        )
        return derived


@dataclass
class _Derived(Measure):
    measure: Measure

    def check(self) -> None:
        check_similarity(self.measure)

    def collect(self, items: Any, like: Any = None) -> Collection:
        return self.measure.collect(items, like)

    @abstractmethod
    def derive(self, inner: Any, x: Any, y: Any | None, workers: Workers) -> Any:
        """This measure's comparison or scan, from the inner measure's."""

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        return self.derive(self.measure.compare(x, y, workers), x, y, workers)  # type: ignore[no-any-return]

    def index(self, items: Any, workers: Workers) -> Index:
        return DerivedIndex(self, items, workers)


@dataclass(repr=False)
class Normalized(_Derived):
    """What ``measure.normalized()`` returns."""

    @property
    def is_psd(self) -> bool:
        return self.measure.is_psd

    @property
    def is_metric(self) -> bool:
        return self.measure.is_metric if self.measure.is_normalized else self.is_psd

    @property
    def is_euclidean(self) -> bool:
        return self.measure.is_euclidean if self.measure.is_normalized else self.is_psd

    @property
    def is_normalized(self) -> bool:
        return True

    def normalized(self) -> Measure:
        return self

    def as_distance(self) -> Measure:
        return self.measure.as_distance() if self.measure.is_normalized else KernelDistance(self)

    def compare_depths(
        self, depths: Sequence[int], x: Any, y: Any | None, workers: Workers
    ) -> list[Comparison] | None:
        raw = self.measure.compare_depths(depths, x, y, workers)
        return raw and [self.derive(comparison, x, y, workers) for comparison in raw]

    def weighted_sum(
        self, x: Any, y: Any, weights: Callable[[], Array], workers: Workers
    ) -> Array | None:
        if self.measure.is_normalized:
            return self.measure.weighted_sum(x, y, weights, workers)
        raw = self.measure.weighted_sum(x, y, lambda: weights() * self.scales(y, workers), workers)
        return None if raw is None else raw * self.scales(x, workers)

    def scales(self, items: Any, workers: Workers) -> Array:
        own = self.measure.compare(items, None, workers).own_values(ROWS, workers)
        return np.where(own > 0, own, np.inf) ** -0.5

    def derive(self, inner: Any, x: Any, y: Any | None, workers: Workers) -> Any:
        if self.measure.is_normalized:
            return inner
        # Roots first, because the product of two huge values would overflow.
        own, others = own_values_of_sides(self.measure, inner, x, y, workers)
        rows = np.sqrt(np.maximum(own, 0))
        columns = rows if others is own else np.sqrt(np.maximum(others, 0))
        return Rescaled(inner, _cosine, (rows, columns))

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

    @property
    def is_euclidean(self) -> bool:
        return self.measure.is_euclidean

    def _finish(self, distances: Comparison, y: Any | None) -> Comparison:
        return ZeroDiagonal(distances) if y is None else distances

    def __repr__(self) -> str:
        return f"{self.measure!r}.as_distance()"


@dataclass(repr=False)
class KernelDistance(_SimilarityDistance):
    """sqrt(kxx - 2 kxy + kyy). A normalised kernel has kxx = 1, even for an empty item."""

    def derive(self, inner: Any, x: Any, y: Any | None, workers: Workers) -> Any:
        values = (
            _ones_for(x, y)
            if self.measure.is_normalized
            else own_values_of_sides(self.measure, inner, x, y, workers)
        )
        return self._finish(Rescaled(inner, self._change, values), y)

    def _change(self, tile: Array, row_values: Array, column_values: Array) -> None:
        if _kernel_distance(tile, row_values, column_values):
            raise ValueError(
                f"{self.measure!r} gives a negative squared distance, so it is not a true kernel "
                "on these items: use its similarities, from gram"
            )


@dataclass(repr=False)
class Complement(_SimilarityDistance):
    """1 - s."""

    def derive(self, inner: Any, x: Any, y: Any | None, workers: Workers) -> Any:
        if isinstance(inner, BitScan):
            return inner.complement()
        return self._finish(Mapped(inner, _complement), y)


def _ones_for(x: Any, y: Any | None) -> tuple[Array, Array]:
    return np.ones(len(x)), np.ones(len(x if y is None else y))


def _complement(tile: Array) -> None:
    np.subtract(1, tile, out=tile)


@jit
def _cosine(tile: Array, row_values: Array, column_values: Array) -> None:
    for row in range(len(tile)):
        cells, own = tile[row], row_values[row]
        for column in range(len(cells)):
            product = own * column_values[column]
            cosine = cells[column] / product if product > 0 else 0.0
            # Equal items give exactly 1.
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
