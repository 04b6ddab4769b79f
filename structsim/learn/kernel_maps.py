"""Vectors whose dot products are a kernel, so that a linear learner needs no matrix."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils import check_random_state

from structsim.data.ragged import Array, batches
from structsim.engine.machine import require_memory
from structsim.engine.workers import Workers
from structsim.learn.estimator import MeasureEstimator, is_precomputed
from structsim.learn.exact_map import ExactMap, compares_by_counts, cosine_scales, own_sums
from structsim.learn.factoring import eigenpairs, inverse_root, product
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.measures.derived import Normalized
from structsim.measures.feature.counts import Counts
from structsim.messages import check_integer

LANDMARKS = 4096
_CELLS_AT_ONCE = 2**25
# Smaller directions would magnify the rounding of float32.
_SMALLEST_EIGENVALUE = 1e-7
# Below this, float32 would lose a kernel's digits, though it still holds the vectors.
_TINY_KERNEL = 1e-30


class BeyondRangeError(ValueError):
    """``vectors`` has NaN for the numbers that float32 could not give."""

    vectors: Array


class Nystroem(TransformerMixin, MeasureEstimator):  # type: ignore[misc]
    """Any kernel, as seen from ``n_landmarks`` random training items (Williams and Seeger, 2001).

    The vectors are float32, and give the kernel's own values for any pair with a landmark in it. Of
    an indefinite kernel, the positive part is kept. After fitting, ``items_`` holds the landmarks.

    >>> from structsim import Jaccard
    >>> vectors = Nystroem(Jaccard()).fit_transform([{1, 2}, {2}])
    >>> (vectors @ vectors.T).round(4).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """

    _dtype: Any = np.float32

    def __init__(
        self,
        measure: Measure,
        n_landmarks: int = LANDMARKS,
        *,
        random_state: Any = 0,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def _start(self, X: Any) -> None:
        if is_precomputed(self.measure):
            raise ValueError("a precomputed matrix needs no embedding: give a measure")
        check_integer("n_landmarks", self.n_landmarks, 1)
        self._remember(X)

    def fit(self, X: Any, y: Any = None) -> Self:
        self._start(X)
        return self._fit_landmarks()

    def _fit_landmarks(self) -> Self:
        count = min(self.n_landmarks, self.n_items_)
        if count < self.n_items_:
            order = check_random_state(self.random_state).permutation(self.n_items_)
            self._keep(np.sort(order[:count]))
        with limit_library_threads(self.threads):
            gram = self._training_matrix(None)
            self._dtype = np.float64 if gram.max() < _TINY_KERNEL else np.float32
            weights = (_by_pivoting if self.measure_.is_psd else _by_eigenvectors)(gram)
        if not weights.size:
            raise ValueError(f"{self.measure_!r} finds nothing in these items: choose another")
        self.weights_ = weights.astype(np.float32)
        return self

    def transform(self, X: Any) -> Any:
        self._check_fitted("weights_")
        (items, reference), (landmarks, width) = self._against(X), self.weights_.shape
        assert reference is not None
        what = f"{len(items):,} vectors of {width:,} numbers"
        require_memory(4 * len(items) * width, what, "use fewer landmarks")
        vectors = np.empty((len(items), width), np.float32)
        is_finite = True
        for rows in batches(np.full(len(items), landmarks), _CELLS_AT_ONCE):
            is_all = rows.stop - rows.start == len(items)
            values = reference.rows(items if is_all else items[rows], self._dtype)
            with limit_library_threads(self.threads):
                product(values, self.weights_, vectors[rows])
            is_finite &= bool(np.isfinite(vectors[rows]).all())
        if not is_finite:
            error = BeyondRangeError(
                f"the values of {self.measure_!r} are beyond the range of float32: normalise it"
            )
            error.vectors = np.nan_to_num(vectors, False, np.nan, np.nan, np.nan)
            raise error
        return vectors


def _by_eigenvectors(gram: Array) -> Array:
    """W, such that W Wᵀ inverts the matrix's positive part."""
    values, vectors = eigenpairs(gram)
    kept = values > _SMALLEST_EIGENVALUE * max(values[-1], 0)
    return np.asarray(vectors[:, kept] / np.sqrt(values[kept]))


def _by_pivoting(gram: Array) -> Array:
    """The same for a true kernel, ten times as fast. It passes over redundant landmarks."""
    return inverse_root(gram, 100 * _SMALLEST_EIGENVALUE * gram.diagonal().max())


class KernelMap(Nystroem):
    """Exact sparse vectors for a feature measure's ``dot`` or ``min`` match, and else ``Nystroem``.

    For ``min``, a count of c becomes c features that are 1. After fitting, see ``is_exact_``.

    >>> from structsim import Spectrum
    >>> vectors = KernelMap(Spectrum(k=1, match="min")).fit_transform(["aab", "aaa"])
    >>> (vectors @ vectors.T).toarray().tolist()
    [[3.0, 2.0], [2.0, 3.0]]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        self._fit_exactly(X)
        return self if self.is_exact_ else self._fit_landmarks()

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        counts = self._fit_exactly(X)
        if counts is not None:
            return self._vectors(counts)
        items = self.items_
        return self._fit_landmarks().transform(items)

    def _fit_exactly(self, X: Any) -> Counts | None:
        """The items' counts, if there is an exact map of them."""
        self._start(X)
        counter, self.is_exact_ = self._counter, False
        if not compares_by_counts(counter) or counter.is_normalized:
            return None
        counts = self._count(self.items_)
        self.map_: Any = ExactMap.of(counter, counts)
        self.is_exact_ = self.map_ is not None
        return counts if self.is_exact_ else None

    @property
    def _counter(self) -> Any:
        return self.measure_.measure if isinstance(self.measure_, Normalized) else self.measure_

    def _count(self, items: Any) -> Counts:
        self._counter.check_items(items, self.items_)
        return self._counter.counts_of(items, Workers(self.threads))  # type: ignore[no-any-return]

    def _vectors(self, counts: Counts) -> Any:
        vectors = self.map_.vectors(counts)
        vectors.sort_indices()
        if self._counter is not self.measure_:
            scales = cosine_scales(own_sums(self._counter, counts))
            vectors.data *= np.repeat(scales, np.diff(vectors.indptr))
        return vectors

    def transform(self, X: Any) -> Any:
        items = self._new_items(X)
        return self._vectors(self._count(items)) if self.is_exact_ else super().transform(items)
