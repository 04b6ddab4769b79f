"""Spectral clustering."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.cluster import KMeans
from sklearn.utils import check_random_state

from structsim.data.collection import is_sparse
from structsim.data.ragged import Array
from structsim.engine.search import nearest, nearest_columns
from structsim.engine.workers import Workers
from structsim.learn.affinity import (
    Affinity,
    DenseAffinity,
    FactoredAffinity,
    SparseAffinity,
    neighbour_graph,
)
from structsim.learn.estimator import MeasureEstimator, draw_seeds
from structsim.learn.kernel_maps import KernelMap
from structsim.learn.lloyd import best_partition
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.messages import check_choice, check_integer, check_positive, counted, notify

# On so few items, the checks of scikit-learn's k-means take longer than a matrix does.
_MOST_FOR_KERNEL_MEANS = 600


class SpectralClustering(ClusterMixin, MeasureEstimator):  # type: ignore[misc]
    """k-means on eigenvectors of the graph whose weights W are the similarities between items.

    ``cut="normalized"`` takes the leading ones of D⁻¹W (Shi and Malik, 2000). ``"ratio"`` takes the
    last of D - W, with each row scaled to length 1. ``n_neighbors`` keeps an edge only if one end
    is among so many nearest of the other. A precomputed W may be sparse, and is never copied whole.
    With ``n_landmarks``, W is the product of a ``KernelMap``'s vectors, and is never built.
    After fitting, see ``labels_`` and ``embedding_``.

    >>> from structsim import Jaccard
    >>> labels = SpectralClustering(Jaccard(), 2).fit_predict([{1}, {1, 2}, {5}, {5, 6}])
    >>> bool(labels[0] == labels[1] != labels[2] == labels[3])
    True
    """

    stored = ("labels_",)

    def __init__(
        self,
        measure: Measure | str,
        n_clusters: int = 8,
        *,
        cut: str = "normalized",
        n_neighbors: int | None = None,
        n_landmarks: int | None = None,
        n_init: int = 10,
        eigen_tol: float = 1e-5,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        check_choice("cut", self.cut, ("normalized", "ratio"))
        check_integer("n_init", self.n_init, 1)
        check_positive("eigen_tol", self.eigen_tol)
        self._remember(X)
        self._check_cluster_count(self.n_clusters)
        random = check_random_state(self.random_state)
        with limit_library_threads(self.threads):
            affinity = self.affinity(X)
            if (labels := self._by_components(affinity)) is not None:
                self.embedding_, self.labels_ = np.eye(self.n_clusters)[labels], labels
                return self
            self.embedding_ = affinity.eigenpairs(
                self.cut, self.n_clusters, self.eigen_tol, random
            )[1]
            self.labels_ = self._k_means(self.embedding_, random)
        return self

    def _k_means(self, points: Array, random: np.random.RandomState) -> Array:
        if len(points) > _MOST_FOR_KERNEL_MEANS:
            means = KMeans(self.n_clusters, n_init=self.n_init, random_state=random)
            return np.asarray(means.fit(points).labels_)
        seeds, workers = draw_seeds(random, self.n_init), Workers(self.threads)
        return best_partition(points @ points.T, self.n_clusters, seeds, workers).labels

    def affinity(self, X: Any) -> Affinity:
        if self.items_ is None and is_sparse(X):
            return SparseAffinity(X)
        if self.n_landmarks is not None:
            if self.n_neighbors is not None:
                raise ValueError("n_neighbors and n_landmarks both stand in for W: give only one")
            mapping = KernelMap(self.measure_, self.n_landmarks, threads=self.threads)
            return FactoredAffinity(mapping.fit_transform(self.items_))
        if self.n_neighbors is None or self.n_items_ < 2:
            return DenseAffinity(self._training_matrix(X, affinity=True), self.threads)
        check_integer("n_neighbors", self.n_neighbors, 1)
        k = min(self.n_neighbors, self.n_items_ - 1)
        if self._owns_matrix:
            return neighbour_graph(*nearest(self.measure_, self.items_, k=k, threads=self.threads))
        matrix = self._training_matrix(X, affinity=True)
        return neighbour_graph(
            *nearest_columns(matrix, k, False, Workers(self.threads), alone=True)
        )

    def _by_components(self, affinity: Affinity) -> Array | None:
        """With enough of them, no edge need be cut, and eigenvectors cannot say which to join."""
        components = affinity.components()
        sizes = np.bincount(components)
        if len(sizes) == self.n_clusters:
            return components
        isolated, groups = int(np.sum(sizes == 1)), int(np.sum(sizes > 1))
        if isolated:
            notify(f"nothing is similar to {counted(isolated, 'item')}, whose cluster is arbitrary")
        if len(sizes) < self.n_clusters or groups < self.n_clusters <= len(components) - isolated:
            return None
        if groups > self.n_clusters > 1:
            notify(
                f"the items fall into {groups:,} unconnected groups: the {self.n_clusters} "
                "largest are the clusters, and the rest join the last of those"
            )
        ranks = np.argsort(-sizes, kind="stable").argsort()
        return np.asarray(ranks.clip(max=self.n_clusters - 1)[components])

    def predict(self, X: Any) -> Array:
        """The cluster of the most similar training item."""
        positions = self._nearest(X)[0][:, 0]
        return np.asarray(self.labels_[positions])
