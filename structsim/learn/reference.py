"""A model's items, with whatever one prediction can leave ready for the next."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.contract import ROWS, Comparison, Window
from structsim.engine.database import Database
from structsim.engine.search import close_pairs, nearest
from structsim.engine.sinks import MatrixSink, matrix_for
from structsim.engine.tiles import MOST_ROWS, run_tiles
from structsim.engine.verbs import report_rounding
from structsim.engine.workers import Workers
from structsim.learn.exact_map import ExactMap, compares_by_counts, cosine_scales, own_sums
from structsim.learn.threads import limit_library_threads
from structsim.measures.derived import Complement, KernelDistance, Normalized
from structsim.measures.feature.counts import Counts
from structsim.measures.string.spectrum import Spectrum
from structsim.measures.string.windows import MOST_KEPT_OCCURRENCES
from structsim.messages import silenced

_CELLS_PER_BAND = 2**17
_BAND_SECONDS = 0.1
_CELLS_PER_BLOCK = 2**25


def own_values(measure: Any, items: Any, workers: Workers) -> Array:
    """Each item's value with itself."""
    if not len(items):
        return np.zeros(0)
    with silenced():
        return np.asarray(measure.compare(items, None, workers).own_values(ROWS, workers))


def weighted(rows: Array, weights: Array) -> Array:
    """Unlike BLAS, this gives a row the same sum in any batch."""
    return np.asarray(np.einsum("ij,j...->i...", rows, weights))


class Reference:
    """Threads may share it: at worst, two work out the same thing."""

    def __init__(self, measure: Any, items: Any, threads: int | None) -> None:
        self.measure, self.items, self.threads = measure, items, threads
        self._kept = items.remembering()
        self._workers, self._base = Workers(threads), measure
        while isinstance(self._base, Normalized | KernelDistance | Complement):
            self._base = self._base.measure
        # Whether the wrappers, a cosine or a distance, need each item's value with itself.
        self._uses_own = self._base is not measure and not self._base.is_normalized
        # The latest weights of items, and the weights of features that they come to.
        self._primal: tuple[Array, Array] | None = None

    def rows(self, new: Any, dtype: Any = None) -> Array:
        if not (len(new) and len(self.items)):
            return np.zeros((len(new), len(self.items)), dtype)
        return self._fill(self._compare(new), len(new), dtype)

    def reduced(self, new: Any, reduce: Callable[[Array], Array]) -> Array:
        """``reduce(rows(new))``, a few rows at a time."""
        count, columns = len(new), len(self.items)
        if count * columns <= _CELLS_PER_BAND:
            return reduce(self.rows(new))
        comparison = self._compare(new)
        height = max(_CELLS_PER_BAND // columns, MOST_ROWS // 3)
        is_cheap = height * columns * comparison.seconds_per_pair < _BAND_SECONDS
        if is_cheap and count >= height * self._workers.threads:

            def band(top: int) -> Array:
                rows = slice(top, min(top + height, count))
                return reduce(comparison.tile(rows, slice(0, columns)))

            with limit_library_threads(1):
                parts = self._workers.map(band, range(0, count, height), label="comparing")
        else:
            height = _CELLS_PER_BLOCK // columns + 1
            parts = [
                reduce(self._fill(Window(comparison, top, 0), min(height, count - top)))
                for top in range(0, count, height)
            ]
        return np.concatenate(parts)

    def weighted_sums(self, new: Any, weights: Array, rows: Array | None = None) -> Array:
        """``rows(new) @ weights``, for a similarity. Known ``rows`` only save time."""
        if len(weights) != len(self.items):
            raise ValueError("the model's weights do not fit its items: fit it again")
        if not (len(new) and len(self.items)):
            return np.zeros((len(new), *weights.shape[1:]))
        if not self._base.is_normalized and self._can_count(new) and self._map is not None:
            counts = self._count(new)
            sums = self._map.vectors(counts) @ self._feature_weights(weights)
            return self._scaled(sums, lambda: own_sums(self._base, counts))
        sums = None
        if weights.ndim == 1:
            sums = self._base.weighted_sum(
                new, self.items, lambda: self._scaled(weights, lambda: self._own), self._workers
            )
        if sums is not None:
            return self._scaled(sums, lambda: own_values(self._base, new, self._workers))
        if rows is not None:
            return weighted(rows, weights)
        return self.reduced(new, lambda band: weighted(band, weights))

    def nearest(self, new: Any, k: int) -> tuple[Array, Array]:
        self._count_items(new)
        return nearest(self.measure, new, self._database, k=k, threads=self.threads)

    def close_pairs(self, new: Any, threshold: float) -> Any:
        self._count_items(new)
        database = self._database
        return close_pairs(self.measure, new, database, threshold=threshold, threads=self.threads)

    def _fill(self, comparison: Comparison, count: int, dtype: Any = None) -> Array:
        shape = (count, len(self.items))
        matrix = matrix_for(None, shape, dtype)
        run_tiles(comparison, shape, False, MatrixSink(matrix, False), self._workers)
        report_rounding(matrix, comparison.largest_count)
        return matrix

    def _compare(self, new: Any) -> Comparison:
        self._count_items(new)
        return self.measure.compare(new, self._kept, self._workers)  # type: ignore[no-any-return]

    def _count_items(self, new: Any) -> None:
        """Ahead of a comparison, which would repeat what fitting has said about them."""
        if self._can_count(new):
            self._base.check_items(new, self.items)
            self._counts()

    def _can_count(self, new: Any) -> bool:
        if type(self._base) is Spectrum:
            return len(new.values) + len(self.items.values) <= MOST_KEPT_OCCURRENCES
        return compares_by_counts(self._base)

    def _count(self, new: Any) -> Counts:
        self._base.check_items(new, self.items)
        return self._base.counts_of(new, self._workers)  # type: ignore[no-any-return]

    def _scaled(self, values: Array, own: Callable[[], Array]) -> Array:
        """Each item's values over its norm, if the measure is a cosine."""
        return (values.T * cosine_scales(own())).T if self._uses_own else values

    def _feature_weights(self, weights: Array) -> Array:
        primal = self._primal
        if primal is None or not np.array_equal(primal[0], weights):
            assert self._map is not None
            scaled = self._scaled(weights, lambda: self._own)
            primal = self._primal = weights.copy(), self._map.vectors(self._counts()).T @ scaled
        return primal[1]

    def _counts(self) -> Counts:
        with silenced():  # fitting has said it all
            return self._base.reference_counts(self._kept, self._workers).counts  # type: ignore[no-any-return]

    @cached_property
    def _map(self) -> ExactMap | None:
        return ExactMap.of(self._base, self._counts())

    @cached_property
    def _own(self) -> Array:
        if self._can_count(self.items.part(slice(0, 0))):
            return own_sums(self._base, self._counts())
        return own_values(self._base, self.items, self._workers)

    @cached_property
    def _database(self) -> Database:
        return Database(self.measure, self._kept, threads=self.threads)
