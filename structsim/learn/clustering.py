"""Cluster items by any method, choose the number of clusters, and describe the result."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.verbs import check_measure, fill_matrix
from structsim.engine.workers import Workers
from structsim.learn import models, trees
from structsim.learn.affinity import DenseAffinity
from structsim.learn.butina import Butina
from structsim.learn.density import Grown
from structsim.learn.embedded import OnEmbedding
from structsim.learn.estimator import MeasureEstimator, check_cluster_count, is_precomputed
from structsim.learn.quality import Fit
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.measures.defaults import as_kernel
from structsim.measures.lookup import Lookup
from structsim.messages import check_choice, check_integer, check_positive, counted

CRITERIA = ("silhouette", "centroid-silhouette", "eigengap", "penalty")


@dataclass(frozen=True, repr=False)
class Clustering:
    """``labels`` run from 0, with -1 for noise, and ``medoids`` has a position for each cluster.

    ``model`` is the fitted estimator. ``merits`` has each number of clusters that was tried, with
    its criterion, of which the greatest won. Only a mixture has ``probabilities``.
    """

    labels: Array
    medoids: Array
    silhouettes: Array
    model: MeasureEstimator
    merits: dict[int, float]
    probabilities: Array | None

    def __repr__(self) -> str:
        clusters, widths = int(np.sum(self.medoids >= 0)), self.silhouettes[self.labels >= 0]
        mean = f"; mean silhouette {widths.mean():.2f}" if clusters > 1 else ""
        return f"<Clustering: {len(self.labels):,} items in {counted(clusters, 'cluster')}{mean}>"


def cluster(
    measure: Measure | str,
    X: Any,
    n_clusters: int | str = "auto",
    *,
    method: str = "kmeans",
    by: str = "silhouette",
    max_clusters: int = 10,
    penalty: float = 0.05,
    random_state: int = 0,
    threads: int | None = None,
    **params: Any,
) -> Clustering:
    """Cluster by a named ``method``, whose estimator takes the other ``params``.

    A similarity is normalised, and a distance gets an RBF if the method needs a kernel. "auto"
    tries up to ``max_clusters``, and goes ``by`` the mean silhouette, the eigengap of the
    normalised Laplacian, or the share of the variance left within clusters plus ``penalty`` for
    each. The matrix is built once.

    >>> from structsim import Euclidean
    >>> result = cluster(Euclidean(), [[0], [1], [2], [9], [10]], method="average")
    >>> result.labels, result.medoids
    (array([0, 0, 0, 1, 1]), array([1, 3]))
    """
    check_choice("criterion", by, CRITERIA)
    check_integer("max_clusters", max_clusters, 2)
    check_positive("penalty", penalty)
    workers = Workers(threads)
    given: Any = Lookup.of(X) if is_precomputed(measure) else measure
    check_measure(given)
    items = given.positions() if isinstance(measure, str) else given.collect(X)
    params |= {"random_state": random_state, "threads": threads}
    if isinstance(measure, str) and method in ("kmeans", "spectral", "ratio-cut"):
        params.setdefault("embedding", "matrix")
    model = models.clusterer(method, given, items, params)
    counts = _counts(model, n_clusters, by, max_clusters, len(items))
    space = _Space(model, items, workers)
    merits = {}
    if by == "eigengap" and len(counts) > 1:
        merits = space.eigengaps(counts)
        counts = [max(merits, key=merits.__getitem__)]
    fitted, best = space.fitter(), None
    for count in counts:
        candidate = fitted(count)
        fit = Fit(space.distances, len(items), workers, candidate.labels_)
        widths = fit.centroid_silhouettes() if by == "centroid-silhouette" else fit.silhouettes
        merit = float(np.nan_to_num(widths.mean(), nan=-1))
        if by == "penalty":
            space.total = space.total or float(fit.scatter[:-1].sum())
            merit = -float(fit.scatter[:-1].sum()) / (space.total or 1) - penalty * count
        if len(counts) > 1:
            merits[count] = merit
        if best is None or merit > best[0]:
            best = merit, candidate, fit, widths
    assert best is not None
    _, model, fit, widths = best
    names = np.unique(model.labels_[model.labels_ >= 0])
    medoids = np.full(names.max(initial=-1) + 1, -1)
    medoids[names] = model.core_sample_indices_ if isinstance(model, Butina) else fit.medoids
    mixture: Any = getattr(model, "estimator_", None)
    chances = mixture.predict_proba(space.vectors) if hasattr(mixture, "predict_proba") else None
    return Clustering(model.labels_, medoids, widths, model, merits, chances)


def _counts(model: MeasureEstimator, wanted: Any, by: str, most: int, items: int) -> list[int]:
    is_auto = isinstance(wanted, str) and wanted == "auto"
    if isinstance(model, Grown):
        if not is_auto:
            raise ValueError("this method finds the number of clusters itself: leave that out")
        return [0]
    if not is_auto:
        check_cluster_count(wanted, items)
        return [wanted]
    if items < 3:
        raise ValueError("choosing the number of clusters needs three items: give the number")
    return list(range(1 if by == "penalty" else 2, min(most, items - 1) + 1))


class _Space:
    """The items' matrix, if the model needs one, and the distances that go with it."""

    total = 0.0
    vectors: Any = None

    def __init__(self, model: MeasureEstimator, items: Any, workers: Workers) -> None:
        self._model, self._items, self._workers, self._matrix = model, items, workers, None
        if not len(items):
            raise ValueError("there are no items to cluster")
        measure: Any = model.measure
        model.measure = measure = measure.resolved(items, workers)
        self._measure, self._seen = measure, items
        is_sparse = isinstance(model, Grown) or any(
            getattr(model, name, None) for name in ("n_neighbors", "n_landmarks")
        )
        if not is_sparse and getattr(model, "embedding", "pca") == "pca":
            compared = model.compared(measure)
            self._matrix = fill_matrix(compared, items, None, workers)
            self._measure = Lookup(self._matrix, compared.is_distance, compared.is_normalized)
            self._seen = self._measure.positions()
        self.distances = self._measure.as_distance().compare(self._seen, None, workers)

    def eigengaps(self, counts: list[int]) -> dict[int, float]:
        gram = self._matrix
        if gram is None or self._measure.is_distance:
            gram = fill_matrix(as_kernel(self._measure), self._seen, None, self._workers)
        with limit_library_threads(self._workers.threads):
            random = np.random.RandomState(0)
            affinity = DenseAffinity(gram, self._workers.threads)
            values = affinity.eigenpairs("normalized", counts[-1] + 1, 1e-6, random)[0]
        return {count: float(values[count] - values[count - 1]) for count in counts}

    def fitter(self) -> Callable[[int], Any]:
        """What does not depend on the number of clusters, a tree or an embedding, is made once."""
        model: Any = self._model
        if isinstance(model, trees.Tree):
            model.set_params(n_clusters=1).fit_knowing(self._matrix, self._items)
        elif isinstance(model, OnEmbedding):
            with model.knowing(self._matrix):
                self.vectors = model.embed(self._items)

        def fitted(count: int) -> Any:
            own = copy.copy(model)
            if isinstance(own, OnEmbedding):
                own.estimator = copy.copy(own.estimator)
            if count:
                models.set_cluster_count(own, count)
            if isinstance(own, trees.Tree):
                own.labels_ = trees.cut(own.linkage_, count)
                return own
            if isinstance(own, OnEmbedding):
                return own.fit_estimator(self.vectors)
            return own.fit_knowing(self._matrix, self._items)

        return fitted
