"""Items as vectors, by kernel PCA or by their features."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from structsim.data.ragged import Array
from structsim.engine.workers import Workers
from structsim.learn.eigen import leading_eigenpairs
from structsim.learn.estimator import MeasureEstimator, is_precomputed
from structsim.learn.factoring import greatest_eigenpairs
from structsim.learn.symmetric import off_diagonal_product
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.measures.feature.export import Columns, features
from structsim.messages import check_integer

# With this many items for each component, multiplying by the matrix beats reducing all of it.
_ITEMS_PER_COMPONENT = 45


class KernelPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, MeasureEstimator):  # type: ignore[misc]
    """The items' coordinates along the directions of greatest variance in feature space.

    Only directions with a positive eigenvalue are kept, so there may be fewer than
    ``n_components``; None takes them all. After fitting, see ``eigenvalues_``.

    >>> from structsim import Linear
    >>> KernelPCA(Linear(), 1).fit_transform([[0, 0], [6, 8], [0, 0]]).round(1).ravel()
    array([-3.3,  6.7, -3.3])
    """

    def __init__(
        self, measure: Measure | str, n_components: int | None = 2, *, threads: int | None = None
    ) -> None:
        self._take(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        if self.n_components is not None:
            check_integer("n_components", self.n_components, 1)
        self._remember(X)
        gram = self._training_matrix(X)
        self.means_, largest = gram.mean(axis=0), max(gram.max(), -gram.min())
        with limit_library_threads(self.threads):
            values, vectors = self._components(gram, min(self.n_components or len(gram), len(gram)))
        kept = values > 1e-14 * len(gram) * largest
        values, vectors = values[kept], vectors[kept]
        if not kept.any():  # all items are alike; learners still need a column
            values, vectors = np.zeros(1), np.zeros((1, len(gram)))
        signs = np.sign(vectors[np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)])
        self.eigenvalues_, roots = values, np.sqrt(values)
        self.weights_ = vectors.T * signs / np.where(roots > 0, roots, 1)
        self.weights_ -= self.weights_.mean(axis=0)
        return np.asarray(vectors.T * signs * roots)

    def _components(self, gram: Array, count: int) -> tuple[Array, Array]:
        if len(gram) > _ITEMS_PER_COMPONENT * (count + 4):
            diagonal, workers = gram.diagonal().copy(), Workers(self.threads, False)

            def centred_product(rows: Array) -> Array:
                rows = rows - rows.mean(axis=1, keepdims=True)
                product = off_diagonal_product(rows, gram, workers) + rows * diagonal
                return np.asarray(product - product.mean(axis=1, keepdims=True))

            return leading_eigenpairs(
                centred_product, len(gram), count, 1e-10, np.random.default_rng(0), spare=1
            )
        # Rounding picks the axes among equal eigenvalues, and saved models are fitted again on
        # loading. So these steps must stay as they are.
        centred = np.subtract(gram, self.means_, out=gram if self._owns_matrix else None)
        centred -= (self.means_ - self.means_.mean())[:, None]
        return greatest_eigenpairs(centred, count)

    @property
    def _n_features_out(self) -> int:
        return len(self.eigenvalues_)

    def transform(self, X: Any) -> Array:
        self._check_fitted("weights_")
        return self._reduced_rows(X, lambda rows: (rows - self.means_) @ self.weights_)


class FeatureTransformer(TransformerMixin, MeasureEstimator):  # type: ignore[misc]
    """A feature measure's counts, in the training items' columns, as a sparse array.

    ``max_features`` keeps only those whose counts vary most, as a dense array.

    >>> from structsim import Spectrum
    >>> FeatureTransformer(Spectrum(k=1), max_features=1).fit(["ab", "b"]).transform(["aac"])
    array([[2.]])
    """

    def __init__(
        self, measure: Measure, *, max_features: int | None = None, threads: int | None = None
    ) -> None:
        self._take(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        if is_precomputed(self.measure):
            raise ValueError(
                "a precomputed matrix has no features: give a measure, or use KernelPCA"
            )
        if self.max_features is not None:
            check_integer("max_features", self.max_features, 1)
        self._remember(X)
        counts, columns = features(self.measure_, self.items_, threads=self.threads)
        if not len(columns):
            raise ValueError(f"{self.measure_!r} finds no features in these items: choose another")
        self.kept_: Array | None = None
        if self.max_features is not None:
            squares = np.bincount(counts.indices, counts.data**2) / self.n_items_
            variances = squares - (np.bincount(counts.indices, counts.data) / self.n_items_) ** 2
            self.kept_ = np.sort(np.argsort(-variances, kind="stable")[: self.max_features])
        self.columns_: Columns = columns
        return self._chosen(counts)

    def _chosen(self, counts: Any) -> Any:
        return counts if self.kept_ is None else counts[:, self.kept_].toarray()

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        self._check_fitted("columns_")
        return np.array(self.columns_[np.s_[:] if self.kept_ is None else self.kept_], object)

    def transform(self, X: Any) -> Any:
        self._check_fitted("columns_")
        return self._chosen(features(self.measure_, X, self.columns_, threads=self.threads).counts)
