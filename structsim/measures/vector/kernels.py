"""Kernels on vectors."""

from dataclasses import dataclass
from typing import Any, Self

from structsim.data.ragged import Array
from structsim.data.vectors import Vectors
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.measures.comparisons import raise_to, refusing_overflow
from structsim.measures.pair import PairMeasure
from structsim.measures.rbf import RBF
from structsim.measures.vector.distances import Euclidean, seconds_to_fold
from structsim.measures.vector.folding import Products, fold_pairs, own_products
from structsim.messages import check_integer, check_number, check_positive, is_auto


@dataclass
class Linear(PairMeasure[Vectors]):
    """The dot product.

    >>> Linear()([1, 2], [3, 4])
    11.0
    """

    takes = Vectors

    @property
    def is_psd(self) -> bool:
        return True

    def as_distance(self) -> Measure:
        return Euclidean()

    def pairs(self, x: Vectors, y: Vectors) -> Array:
        return self._changed(fold_pairs(Products(), x.values, y.values))

    def own_values(self, x: Vectors) -> Array:
        return self._changed(own_products(x.values))

    def _changed(self, products: Array) -> Array:
        return products

    def seconds_per_pair(self, x: Vectors, y: Vectors) -> float:
        return seconds_to_fold(x)


@dataclass
class Polynomial(Linear):
    """(gamma x·y + coef0) ** degree.

    >>> Polynomial(degree=2)([1, 2], [3, 4])
    144.0
    """

    degree: int = 3
    gamma: float = 1.0
    coef0: float = 1.0

    def check(self) -> None:
        check_integer("degree", self.degree, 1)
        check_positive("gamma", self.gamma)
        check_number("coef0", self.coef0)
        if self.coef0:
            check_positive("coef0, unless it is 0,", self.coef0)

    def as_distance(self) -> Measure:
        return Measure.as_distance(self)

    def _changed(self, products: Array) -> Array:
        with refusing_overflow():
            products *= self.gamma
            products += self.coef0
        raise_to(products, self.degree)
        return products


@dataclass
class Gaussian(Measure):
    """exp(-gamma |x - y|²): the ``RBF`` of the Euclidean distance, with its ``"auto"``.

    >>> round(Gaussian(gamma=0.5)([0, 0], [1, 1]), 4)
    0.3679
    """

    gamma: float | str = "auto"

    takes = Vectors

    def check(self) -> None:
        is_auto("gamma", self.gamma)

    @property
    def is_psd(self) -> bool:
        return True

    @property
    def is_normalized(self) -> bool:
        return True

    def resolved(self, reference: Any, workers: Workers | None = None) -> Self:
        return type(self)(RBF(Euclidean(), self.gamma).resolved(reference, workers).gamma)

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        return RBF(Euclidean(), self.gamma).compare(x, y, workers)
