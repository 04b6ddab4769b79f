"""Any scikit-learn estimator, on an embedding of structured items."""

from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if

from structsim.data.ragged import Array
from structsim.data.vectors import Vectors
from structsim.learn.embedding import FeatureTransformer, KernelPCA
from structsim.learn.estimator import (
    InfeasibleError,
    MeasureEstimator,
    check_cluster_count,
    draw_seeds,
)
from structsim.learn.kernel_maps import KernelMap, Nystroem
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.measures.derived import Normalized
from structsim.messages import check_choice

EMBEDDINGS = ("pca", "features", "kernel", "coordinates")


def _offers(method: str) -> Any:
    return available_if(lambda self: hasattr(self.estimator, method))


class OnEmbedding(MeasureEstimator):
    """Fit ``estimator`` on the items as vectors. Unlike a pipeline, it can be saved.

    ``embedding`` is ``"pca"``, for ``n_components`` of kernel PCA; ``"features"``, for a feature
    measure's counts, of which an estimator that takes no sparse data gets ``n_components``;
    ``"kernel"``, for a ``KernelMap`` with so many landmarks; or ``"coordinates"``, for items
    that are vectors already.

    >>> from sklearn.naive_bayes import MultinomialNB
    >>> from structsim import Spectrum
    >>> model = OnEmbedding(Spectrum(k=1), MultinomialNB(), embedding="features")
    >>> model.fit(["aa", "bb"], [7, 8]).predict(["abb"])
    array([8])
    """

    def __init__(
        self,
        measure: Measure | str,
        estimator: Any,
        *,
        embedding: str = "pca",
        n_components: int = 64,
        random_state: Any = 0,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def __sklearn_tags__(self) -> Any:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        for name in ("estimator_type", "classifier_tags", "regressor_tags", "target_tags"):
            setattr(tags, name, getattr(inner, name))
        return tags

    def compared(self, measure: Measure) -> Measure:
        return measure if self.embedding == "coordinates" else super().compared(measure)

    def fit(self, X: Any, y: Any = None) -> Self:
        return self.fit_estimator(self.embed(X, y))

    def embed(self, X: Any, y: Any = None) -> Any:
        """The first half of ``fit``, which returns the training items' vectors."""
        check_choice("embedding", self.embedding, EMBEDDINGS)
        self._remember(X)
        tags = get_tags(self.estimator)
        are_classes = tags.estimator_type == "classifier"
        self.target_ = self._target(y, are_classes).copy() if tags.target_tags.required else None
        is_fixed = isinstance(self.random_state, int | np.integer)
        self.seed_ = int(self.random_state if is_fixed else draw_seeds(self.random_state, 1)[0])
        self.transformer_ = self._transformer(tags.input_tags.sparse)
        if self.embedding != "pca":
            return self.transformer_.fit_transform(self.items_)
        with self.transformer_.knowing(self._known_matrix):
            return self.transformer_.fit_transform(X if self.items_ is None else self.items_)

    def _transformer(self, takes_sparse: bool) -> Any:
        measure = self.measure_
        if self.embedding == "pca":
            return KernelPCA(measure, self.n_components, threads=self.threads)
        if self.embedding == "kernel":
            kind = KernelMap if takes_sparse else Nystroem
            return kind(measure, self.n_components, random_state=self.seed_, threads=self.threads)
        if self.embedding == "coordinates":
            return FunctionTransformer(_coordinates)
        if isinstance(measure, Normalized) and getattr(measure.measure, "match", "dot") != "dot":
            measure = measure.measure  # no scaled counts give such a cosine
        most = None if takes_sparse else self.n_components
        return FeatureTransformer(measure, max_features=most, threads=self.threads)

    def fit_estimator(self, vectors: Any) -> Self:
        """The second half, which tuning repeats for each of the estimator's settings."""
        estimator, params = clone(self.estimator), self.estimator.get_params()
        if not isinstance(params.get("random_state", 0), int | np.integer):
            estimator.set_params(random_state=self.seed_)
        if self.target_ is None:
            check_cluster_count(
                params.get("n_clusters", params.get("n_components", 1)), self.n_items_
            )
        with limit_library_threads(self.threads):
            try:
                self.estimator_ = estimator.fit(vectors, self.target_)
            except (IndexError, ValueError) as error:
                # How a discriminant fails on these, with a newer SciPy and with an older one.
                is_flat = isinstance(error, IndexError) or "work array" in str(error)
                if not is_flat or type(estimator).__name__ != "LinearDiscriminantAnalysis":
                    raise
                raise InfeasibleError(
                    "the items do not vary within their classes, which a discriminant needs: "
                    "choose another model or measure"
                ) from error
            if self.target_ is None:
                has_labels = hasattr(estimator, "labels_")
                self.labels_ = estimator.labels_ if has_labels else estimator.predict(vectors)
        return self

    @property
    def classes_(self) -> Array:
        return np.asarray(self.estimator_.classes_)

    def _apply(self, method: str, X: Any, *more: Any) -> Any:
        self._check_fitted("estimator_")
        with limit_library_threads(self.threads):
            return getattr(self.estimator_, method)(self.transformer_.transform(X), *more)

    def predict(self, X: Any) -> Any:
        return self._apply("predict", X)

    def fit_predict(self, X: Any, y: Any = None) -> Any:
        return self.fit(X, y).labels_

    def score(self, X: Any, y: Any = None) -> Any:
        return self._apply("score", X, y)

    @_offers("predict_proba")  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self._apply("predict_proba", X)

    @_offers("decision_function")  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        return self._apply("decision_function", X)


def _coordinates(items: Any) -> Array:
    return Vectors.of(items).values
