"""Distances between vectors."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.data.vectors import Vectors
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.comparisons import ZeroDiagonal
from structsim.measures.pair import Distance, Prepared
from structsim.measures.vector.folding import Absolutes, Largest, Powers, Squares, fold_pairs
from structsim.messages import check_number


def seconds_to_fold(vectors: Vectors) -> float:
    return float(3e-9 + 6e-11 * vectors.values.shape[1])


@dataclass
class _Norm(Distance[Vectors]):
    """The p-norm of the difference."""

    takes = Vectors

    @property
    @abstractmethod
    def _p(self) -> float: ...

    @property
    def is_metric(self) -> bool:
        return self._p >= 1

    @property
    def is_euclidean(self) -> bool:
        return self._p == 2

    def pairs(self, x: Vectors, y: Vectors) -> Array:
        return fold_pairs(_RULES.get(self._p, Powers(float(self._p))), x.values, y.values)

    def seconds_per_pair(self, x: Vectors, y: Vectors) -> float:
        return seconds_to_fold(x) * (1 if self._p in _RULES else 20)


_RULES: dict[float, Any] = {1: Absolutes(), 2: Squares(root=True), math.inf: Largest()}


@dataclass
class Manhattan(_Norm):
    """The sum of the absolute differences.

    >>> Manhattan()([0, 0], [3, 4])
    7.0
    """

    _p = 1


@dataclass
class Euclidean(_Norm):
    """The root of the sum of the squared differences.

    >>> Euclidean()([0, 0], [3, 4])
    5.0
    """

    _p = 2


@dataclass
class Chebyshev(_Norm):
    """The largest absolute difference.

    >>> Chebyshev()([0, 0], [3, 4])
    4.0
    """

    _p = math.inf


@dataclass
class Minkowski(_Norm):
    """The p-th root of the sum of the absolute differences to the power p. A metric if p ≥ 1.

    >>> round(Minkowski(3)([0, 0], [3, 4]), 4)
    4.4979
    """

    p: float = 2

    def check(self) -> None:
        check_number("p", self.p)
        if not self.p >= 0.1:
            raise ValueError(f"p must be at least 0.1, not {self.p}")

    @property
    def _p(self) -> float:
        return self.p if self.p < 1e18 else math.inf


@dataclass
class Cosine(Distance[Vectors]):
    """1 less the cosine of the angle: a distance from 0 to 2, and no metric.

    The cosine itself is ``Linear().normalized()``. A zero vector has cosine 0 with everything.

    >>> round(Cosine()([1, 0], [0, 5]), 4)
    1.0
    """

    takes = Vectors

    def compare(self, x: Vectors, y: Vectors | None, workers: Workers) -> Comparison:
        distances = super().compare(x, y, workers)
        return ZeroDiagonal(distances) if y is None else distances

    def prepare(self, items: Vectors, workers: Workers) -> Prepared:
        values = items.values
        largest = np.maximum(values.max(axis=1, initial=0), -values.min(axis=1, initial=0))
        self.report_empty(items, largest)
        units = values / np.where(largest > 0, largest, 1)[:, None]
        units /= np.sqrt(np.einsum("ij,ij->i", units, units)).clip(1)[:, None]
        return Prepared((units, largest == 0), 0, len(items))

    def pairs(self, x: Prepared, y: Prepared) -> Array:
        (rows, zero_rows), (columns, zero_columns) = (
            [array[side.start : side.stop] for array in side.arrays] for side in (x, y)
        )
        # Half the squared chord, which keeps the digits of a small angle.
        distances = fold_pairs(Squares(root=False), rows, columns)
        distances *= 0.5
        distances[zero_rows] = distances[:, zero_columns] = 1
        return distances

    def seconds_per_pair(self, x: Vectors, y: Vectors) -> float:
        return seconds_to_fold(x)
