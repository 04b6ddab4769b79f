"""Kernels from any distance."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.verbs import check_measure, fill_matrix
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.measures.comparisons import Mapped
from structsim.messages import check_positive, is_auto, notify

_SAMPLE_SIZE = 64


@dataclass
class RBF(Measure):
    """The Gaussian of a distance: k(x, y) = exp(-gamma * d(x, y)²).

    ``power=1`` takes d in place of d², which is the Laplacian kernel. A similarity stands for its
    ``distances``. ``gamma="auto"`` is 1 over the median of the positive d² (or d) among at most 64
    evenly spaced reference items. Over DTW the result is not positive semi-definite.

    >>> from structsim import DTW
    >>> round(RBF(DTW(), gamma=0.5)([0, 0], [1, 1]), 4)
    0.3679
    """

    distance: Measure
    gamma: float | str = "auto"
    power: float = 2

    def check(self) -> None:
        check_measure(self.distance)
        is_auto("gamma", self.gamma)
        check_positive("power", self.power)
        if self.power > 2:
            raise ValueError(f"power must be at most 2, not {self.power}")

    @property
    def is_psd(self) -> bool:
        return self.distance.is_euclidean

    @property
    def is_normalized(self) -> bool:
        return True

    def collect(self, items: Any, like: Any = None) -> Collection:
        return self.distance.collect(items, like)

    def resolved(self, reference: Any, workers: Workers | None = None) -> Self:
        items = self.collect(reference) if self.gamma == "auto" else reference
        resolved = super().resolved(items, workers)
        if self.gamma == "auto":
            size = min(len(items), _SAMPLE_SIZE)
            sample = items.part(np.linspace(0, len(items) - 1, size).astype(int))
            distances = fill_matrix(
                resolved.distance.as_distance(), sample, None, workers or Workers()
            )
            powers = distances[distances > 1e-100] ** self.power
            if size < 3 or not powers.size:
                notify(
                    "gamma='auto' means little without three reference items that differ: "
                    "give a number, or call resolved(items) first"
                )
            resolved.gamma = float(1 / np.median(powers)) if powers.size else 1.0
        return resolved

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        distance = self.distance.as_distance()
        return Mapped(distance.compare(x, y, workers), self._change)

    def _change(self, tile: Array) -> None:
        with np.errstate(over="ignore", under="ignore"):
            tile **= self.power
            tile *= -float(self.gamma)
            np.exp(tile, out=tile)


@dataclass
class DistanceKernel(Measure):
    """k(x, y) = -d(x, y)² / 2, which has no width to choose.

    An SVM or k-means sees the geometry of d in it, and centred it is classical scaling: a true
    kernel exactly if d is Euclidean. A similarity stands for its ``distances``.

    >>> from structsim import Euclidean
    >>> DistanceKernel(Euclidean())([0, 0], [3, 4])
    -12.5
    """

    distance: Measure

    def check(self) -> None:
        check_measure(self.distance)

    @property
    def is_metric(self) -> bool:
        return self.distance.is_metric

    @property
    def is_euclidean(self) -> bool:
        return self.distance.is_euclidean

    def collect(self, items: Any, like: Any = None) -> Collection:
        return self.distance.collect(items, like)

    def bounded(self) -> Measure:
        return self

    def normalized(self) -> Measure:
        raise TypeError(f"{self!r} is 0 for an item with itself, and has no cosine: centre it")

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        distances = self.distance.as_distance().compare(x, y, workers)
        return Mapped(distances, _minus_half_square)


def _minus_half_square(tile: Array) -> None:
    np.subtract(0, tile * tile / 2, out=tile)
