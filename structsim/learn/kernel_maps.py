"""Vectors whose dot products are a kernel, so that a linear learner needs no matrix."""

from typing import Any, Self

import numpy as np
from scipy import linalg, sparse
from sklearn.base import TransformerMixin
from sklearn.utils import check_random_state

from structsim.data.ragged import Array, batches, offsets_of
from structsim.engine.machine import require_memory
from structsim.engine.verbs import fill_matrix
from structsim.engine.workers import Workers
from structsim.learn.estimator import MeasureEstimator, is_precomputed
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.measures.derived import Normalized
from structsim.measures.feature.export import features
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.string.spectrum import Spectrum
from structsim.messages import check_integer, silenced

LANDMARKS = 4096
_CELLS_AT_ONCE = 2**25
# Smaller directions would magnify the rounding of float32.
_SMALLEST_EIGENVALUE = 1e-7
_MOST_MEAN_COUNT = 16


class Nystroem(TransformerMixin, MeasureEstimator):  # type: ignore[misc]
    """Any kernel, as seen from ``n_landmarks`` random training items (Williams and Seeger, 2001).

    The vectors are float32, and give the kernel's own values for any pair with a landmark in it. Of
    an indefinite kernel, the positive part is kept. After fitting, ``items_`` holds the landmarks.

    >>> from structsim import Jaccard
    >>> vectors = Nystroem(Jaccard()).fit_transform([{1, 2}, {2}])
    >>> (vectors @ vectors.T).round(4).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """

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
        count = min(self.n_landmarks, self.n_items_)
        self._keep(
            np.sort(check_random_state(self.random_state).permutation(self.n_items_)[:count])
        )
        with limit_library_threads(self.threads):
            gram = self._training_matrix(None)
            weights = (_by_pivoting if self.measure_.is_psd else _by_eigenvectors)(gram)
        if not weights.size:
            raise ValueError(f"{self.measure_!r} finds nothing in these items: choose another")
        self.weights_ = weights.astype(np.float32)
        return self

    def transform(self, X: Any) -> Any:
        items, (landmarks, width) = self._new_items(X), self.weights_.shape
        what = f"{len(items):,} vectors of {width:,} numbers"
        require_memory(4 * len(items) * width, what, "use fewer landmarks")
        vectors = np.empty((len(items), width), np.float32)
        for rows in batches(np.full(len(items), landmarks), _CELLS_AT_ONCE):
            values = fill_matrix(
                self.measure_, items[rows], self.items_, Workers(self.threads), "f4"
            )
            with limit_library_threads(self.threads):
                np.matmul(values, self.weights_, out=vectors[rows])
        return vectors


def _by_eigenvectors(gram: Array) -> Array:
    """W, such that W Wᵀ inverts the matrix's positive part."""
    values, vectors = linalg.eigh(gram.T, overwrite_a=True, check_finite=False, driver="evd")
    kept = values > _SMALLEST_EIGENVALUE * max(values[-1], 0)
    return np.asarray(vectors[:, kept] / np.sqrt(values[kept]))


def _by_pivoting(gram: Array) -> Array:
    """The same for a true kernel, ten times as fast. It passes over redundant landmarks."""
    least = 100 * _SMALLEST_EIGENVALUE * gram.diagonal().max()
    factor, pivots, rank, _ = linalg.lapack.dpstrf(gram.T, tol=least, overwrite_a=True)
    weights = np.zeros((len(gram), rank))
    if rank:
        weights[pivots[:rank] - 1] = linalg.lapack.dtrtri(np.triu(factor[:rank, :rank]))[0]
    return weights


class KernelMap(Nystroem):
    """Exact sparse vectors for a feature measure's ``dot`` or ``min`` match, and else ``Nystroem``.

    For ``min``, a count of c becomes c features that are 1. After fitting, see ``is_exact_``.

    >>> from structsim import Spectrum
    >>> vectors = KernelMap(Spectrum(k=1, match="min")).fit_transform(["aab", "aaa"])
    >>> (vectors @ vectors.T).toarray().tolist()
    [[3.0, 2.0], [2.0, 3.0]]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        self._start(X)
        if (counter := self._counter()) is not None:
            with silenced():
                counts, self.columns_ = features(counter, self.items_, threads=self.threads)
            sizes = counts.data
            is_few = not (sizes % 1).any() and sizes.sum() <= _MOST_MEAN_COUNT * len(sizes)
            if len(sizes) and (counter.match == "dot" or is_few):
                self.is_exact_ = True
                self.firsts_ = offsets_of(counts.max(axis=0).toarray().ravel().astype(np.int64))
                return self
        super().fit(self.items_)
        self.is_exact_ = False
        return self

    def _counter(self) -> Any:
        measure = self.measure_
        counter: Any = measure.measure if isinstance(measure, Normalized) else measure
        # The others have a way of their own to compare, because their features are too many.
        is_plain = type(counter).compare is FeatureMeasure.compare or type(counter) is Spectrum
        return counter if is_plain and not counter.is_normalized else None

    def transform(self, X: Any) -> Any:
        items, counter = self._new_items(X), self._counter()
        if not self.is_exact_:
            return super().transform(items)
        vectors = features(counter, items, self.columns_, threads=self.threads).counts
        if counter.match == "min":
            vectors = _in_ones(vectors, self.firsts_)
        if counter is not self.measure_ and len(items):
            with silenced():
                scales = self.measure_.scales(items, Workers(self.threads))
            vectors.data *= np.repeat(scales, np.diff(vectors.indptr))
        return vectors


def _in_ones(counts: Any, firsts: Array) -> Any:
    """Feature f's ones stand from ``firsts[f]``. Those past training's most would meet nothing."""
    repeats = np.minimum(np.ceil(counts.data), np.diff(firsts)[counts.indices]).astype(np.int64)
    starts = offsets_of(repeats)
    steps = np.arange(starts[-1]) - np.repeat(starts[:-1], repeats)
    values = np.minimum(np.repeat(counts.data, repeats) - steps, 1)
    index = np.int32 if max(starts[-1], firsts[-1]) < 2**31 else np.int64
    columns = (np.repeat(firsts[counts.indices], repeats) + steps).astype(index)
    arrays = (values, columns, starts[counts.indptr].astype(index))
    return sparse.csr_array(arrays, (counts.shape[0], firsts[-1]))
