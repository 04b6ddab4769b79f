"""A weighted sum of the similarities to some items, which is what a kernel model computes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from structsim.data.ragged import Array, batches
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.measures.derived import Normalized
from structsim.messages import silenced

_CELLS_PER_BAND = 2**20


@dataclass(frozen=True)
class WeightedSum:
    """f(x) = sum over j of ``weights[j] * measure(x, references[j])``, for a resolved measure."""

    measure: Measure
    references: Any
    weights: Array
    workers: Workers

    @property
    def inner(self) -> Measure:
        """The measure, less any normalising."""
        return self.measure.measure if isinstance(self.measure, Normalized) else self.measure

    @property
    def is_cosine(self) -> bool:
        return self.inner is not self.measure and not self.inner.is_normalized

    def scales(self, items: Any) -> Array:
        """What the cosine multiplies each item's values by."""
        if not (isinstance(self.measure, Normalized) and self.is_cosine and len(items)):
            return np.ones(len(items))
        with silenced():
            return self.measure.scales(items, self.workers)

    def unscaled(self) -> "WeightedSum":
        """The sum that gives this one when multiplied by ``scales``."""
        weights = self.weights * self.scales(self.references)
        return replace(self, measure=self.inner, weights=weights)

    def bands(self, rows: int) -> list[slice]:
        """Runs of items whose values against all the references take little memory."""
        return batches(np.full(rows, len(self.references)), _CELLS_PER_BAND)

    def __call__(self, items: Any) -> Array:
        if not (len(items) and len(self.references)):
            return np.zeros(len(items))
        with silenced():
            sides = (items, self.references)
            sums = self.measure.weighted_sum(*sides, lambda: self.weights, self.workers)
            if sums is not None:
                return sums
            comparison, columns = self.measure.compare(*sides, self.workers), len(self.references)

        def add_up(rows: slice) -> Any:
            return np.einsum("ij,j->i", comparison.tile(rows, slice(0, columns)), self.weights)

        return np.concatenate(self.workers.map(add_up, self.bands(len(items)), label="comparing"))
