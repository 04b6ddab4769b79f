"""The Mahalanobis distance."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from structsim.data.collection import as_numbers
from structsim.data.ragged import Array, batches
from structsim.data.vectors import Vectors
from structsim.engine.machine import require_memory
from structsim.engine.workers import Workers, interruptible
from structsim.measures.remembering import remembered
from structsim.measures.vector.distances import Euclidean, seconds_to_fold
from structsim.measures.vector.folding import Products, fold_pairs
from structsim.messages import notify

# Of the largest variance, once each column has variance 1. Less is rounding.
_NO_VARIANCE = 1e-13


@dataclass(eq=False, repr=False)
class Mahalanobis(Euclidean):
    """sqrt((x - y)ᵀ C⁺ (x - y)), where C⁺ is the covariance's inverse or pseudo-inverse.

    ``"auto"`` is the sample covariance of the reference items. Directions in which it has no
    variance add nothing.

    >>> Mahalanobis([[4, 0], [0, 0]])([0, 0], [2, 9])
    1.0
    """

    covariance: Any = "auto"

    def check(self) -> None:
        if self._is_auto:
            return
        matrix = as_numbers(self.covariance)
        if matrix is None or matrix.ndim != 2 or len(matrix) != matrix.shape[1]:
            raise ValueError("covariance must be 'auto' or a square matrix of numbers")
        own = np.sqrt(np.abs(matrix.diagonal()))
        if (
            not (np.abs(matrix - matrix.T) <= 1e-6 * np.outer(own, own)).all()
            or own.sum() == np.inf
        ):
            raise ValueError("the covariance must be finite and symmetric")

    @property
    def _is_auto(self) -> bool:
        return isinstance(self.covariance, str) and self.covariance == "auto"

    def resolved(self, reference: Any, workers: Workers | None = None) -> Self:
        resolved = super().resolved(reference, workers)
        if self._is_auto:
            values = Vectors.of(reference).values
            width = values.shape[1]
            require_memory(40 * width**2, f"a covariance of {width:,} columns", "use fewer")
            if len(values) < 3:
                notify(
                    "covariance='auto' means little without three reference items: "
                    "give a matrix, or call resolved(items) first"
                )
            # From the first row, so that a constant column becomes exactly 0.
            centred = values - values[:1]
            centred -= centred.sum(axis=0) / max(len(values), 1)
            resolved.covariance = centred.T @ centred / max(len(values) - 1, 1)
        return resolved

    def prepare_sides(self, collections: list[Vectors], workers: Workers) -> list[Vectors]:
        reference, origin = collections[-1], collections[-1].values[0]
        axes = remembered(
            self, "axes", reference, lambda: _whitening(np.array(self.covariance, float))
        )
        if axes.shape[1] != len(origin):
            raise ValueError(
                f"the covariance has {axes.shape[1]} columns and the vectors {len(origin)}: "
                "give one for these vectors, or 'auto'"
            )

        def whitened(vectors: Vectors) -> Vectors:
            seconds = np.full(len(vectors), len(axes) * seconds_to_fold(vectors))
            parts = workers.map(
                lambda batch: fold_pairs(Products(), vectors.values[batch] - origin, axes),
                batches(seconds, 2e-3),
                label="whitening",
                seconds=seconds.sum(),
            )
            return Vectors(np.concatenate(parts))

        return [
            *map(whitened, collections[:-1]),
            remembered(self, "whiten", reference, lambda: whitened(reference)),
        ]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and np.array_equal(self.covariance, other.covariance)

    def __repr__(self) -> str:
        shown = "'auto'" if self._is_auto else "<{0} × {0}>".format(len(self.covariance))
        return f"Mahalanobis(covariance={shown})"


def _whitening(covariance: Array) -> Array:
    """W, with WᵀW the pseudo-inverse. The rank is judged apart from the columns' units."""
    variances = covariance.diagonal()
    spreads = np.sqrt(np.where(variances > 0, variances, 1))
    correlations, seconds = covariance / spreads / spreads[:, None], 2e-10 * len(covariance) ** 3
    values, vectors = interruptible(seconds, np.linalg.eigh, correlations)
    if values.min(initial=0) < -1e-6 * values.max(initial=0) or variances.min(initial=0) < 0:
        raise ValueError("the covariance has a negative eigenvalue, so it is not one: check it")
    kept = values > _NO_VARIANCE * values.max(initial=0)
    axes = (vectors[:, kept] / np.sqrt(values[kept])).T / spreads
    flat = np.linalg.qr(vectors[:, ~kept] / spreads[:, None])[0]
    return np.asarray(axes - axes @ flat @ flat.T)
