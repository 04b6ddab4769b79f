"""k-medoids and k-medians."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from structsim.data.ragged import Array
from structsim.data.vectors import Vectors
from structsim.engine.search import nearest
from structsim.engine.workers import Workers
from structsim.learn.estimator import MeasureEstimator, check_cluster_count, draw_seeds
from structsim.learn.lloyd import ManhattanSpace, fill_empty, spread_out
from structsim.learn.pam import find_medoids
from structsim.measures.base import Measure
from structsim.measures.vector.distances import Manhattan
from structsim.measures.vector.folding import Absolutes, fold_pairs
from structsim.messages import check_integer


class KMedoids(ClusterMixin, MeasureEstimator):  # type: ignore[misc]
    """The items with the least summed distance to their clusters, by FasterPAM.

    The best of ``n_init`` starts is kept. See ``labels_``, ``medoid_indices_`` and ``inertia_``.

    >>> from structsim import Levenshtein
    >>> KMedoids(Levenshtein(), 1).fit(["a", "ab", "abc"]).medoid_indices_
    array([1])
    """

    takes_distances = True
    stored = ("medoid_indices_", "labels_")

    def __init__(
        self,
        measure: Measure | str,
        n_clusters: int = 8,
        *,
        n_init: int = 5,
        max_iter: int = 100,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        check_integer("n_init", self.n_init, 1)
        check_integer("max_iter", self.max_iter, 1)
        self._remember(X)
        self._check_cluster_count(self.n_clusters)
        distances = self._training_matrix(X)
        seeds = draw_seeds(self.random_state, self.n_init)
        run = partial(find_medoids, distances, self.n_clusters, self.max_iter)
        seconds = 2e-9 * len(seeds) * distances.size
        runs = Workers(self.threads).map(run, seeds, label="clustering", seconds=seconds)
        medoids = np.sort(min(runs, key=lambda run: run[0])[1])
        to_medoids = distances[medoids]
        self._keep(medoids)
        self.medoid_indices_, self.inertia_ = medoids, float(to_medoids.min(axis=0).sum())
        self.labels_ = to_medoids.argmin(axis=0)
        self.labels_[medoids] = np.arange(len(medoids))
        return self

    def predict(self, X: Any) -> Array:
        return self._nearest(X)[0][:, 0]

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the summed distance to the nearest medoids."""
        return -float(self._nearest(X)[1].sum())


class KMedians(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """k-means for vectors under the Manhattan distance, with coordinate-wise medians as centres.

    For other items, put it ``OnEmbedding``. See ``labels_``, ``cluster_centers_`` and ``inertia_``.

    >>> KMedians(1).fit([[0], [1], [100]]).cluster_centers_
    array([[1.]])
    """

    stored = ("labels_", "cluster_centers_")

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = 10,
        max_iter: int = 300,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self.n_clusters, self.n_init, self.max_iter = n_clusters, n_init, max_iter
        self.random_state, self.threads = random_state, threads

    def fit(self, X: Any, y: Any = None) -> Self:
        check_integer("n_init", self.n_init, 1)
        check_integer("max_iter", self.max_iter, 1)
        points = Vectors.of(X).values
        check_cluster_count(self.n_clusters, len(points))
        seeds = draw_seeds(self.random_state, self.n_init)
        runs = Workers(self.threads).map(lambda s: self._run(points, s), seeds, label="clustering")
        self.inertia_, self.labels_, self.cluster_centers_ = min(runs, key=lambda run: run[0])
        return self

    def _run(self, points: Array, seed: int) -> tuple[float, Array, Array]:
        centres = points[spread_out(ManhattanSpace(points), self.n_clusters, seed)]
        labels = np.empty(0, int)
        for _ in range(self.max_iter):
            distances, before = fold_pairs(Absolutes(), points, centres).T, labels
            labels = fill_empty(distances.argmin(axis=0), distances.min(axis=0), self.n_clusters)
            if np.array_equal(before, labels):
                break
            centres = np.array(
                [np.median(points[labels == c], axis=0) for c in range(len(centres))]
            )
        return float(np.abs(points - centres[labels]).sum()), labels, centres

    def _nearest(self, X: Any) -> tuple[Array, Array]:
        check_is_fitted(self, "cluster_centers_")
        return nearest(Manhattan(), X, self.cluster_centers_, threads=self.threads)

    def predict(self, X: Any) -> Array:
        return self._nearest(X)[0][:, 0]

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the summed distance to the nearest centres."""
        return -float(self._nearest(X)[1].sum())
