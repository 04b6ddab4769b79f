"""Spectral clustering."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.cluster import KMeans
from sklearn.utils import check_random_state

from structsim.data.ragged import Array
from structsim.learn.eigen import leading_eigenpairs
from structsim.learn.estimator import KernelEstimator
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.messages import check_integer, check_positive, counted, notify

_STRIP = 256


class SpectralClustering(ClusterMixin, KernelEstimator):  # type: ignore[misc]
    """The normalised cut (Shi and Malik, 2000): k-means on the leading eigenvectors of D⁻¹W.

    W is the Gram matrix without its diagonal, and must not be negative. It is never copied.
    After fitting, ``labels_`` holds the clusters and ``embedding_`` the eigenvectors.

    >>> from structsim import Jaccard
    >>> labels = SpectralClustering(Jaccard(), 2).fit_predict([{1}, {1, 2}, {5}, {5, 6}])
    >>> bool(labels[0] == labels[1] != labels[2] == labels[3])
    True
    """

    def __init__(
        self,
        measure: Measure | str,
        n_clusters: int = 8,
        *,
        n_init: int = 10,
        eigen_tol: float = 1e-5,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self.measure = measure
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.eigen_tol = eigen_tol
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: Any, y: Any = None) -> Self:
        check_integer("the number of clusters", self.n_clusters, 1)
        check_integer("n_init", self.n_init, 1)
        check_positive("eigen_tol", self.eigen_tol)
        self._remember(X)
        self._check_cluster_count(self.n_clusters)
        gram, random = self._training_gram(X, affinity=True), check_random_state(self.random_state)
        with limit_library_threads(self.threads):
            self.embedding_ = self._embed(gram, random)
            means = KMeans(self.n_clusters, n_init=self.n_init, random_state=random)
            self.labels_ = means.fit(self.embedding_).labels_
        return self

    def _embed(self, gram: Array, random: np.random.RandomState) -> Array:
        affinity = _Affinity(gram)
        if isolated := int(np.sum(affinity.degrees == 0)):
            notify(f"nothing is similar to {counted(isolated, 'item')}, whose cluster is arbitrary")
        scale = np.where(affinity.degrees > 0, affinity.degrees, np.inf) ** -0.5
        _, vectors = leading_eigenpairs(
            lambda rows: affinity.multiply(rows * scale) * scale,
            len(gram),
            self.n_clusters,
            self.eigen_tol,
            random,
        )
        embedding: Array = (vectors * scale).T
        return embedding


class _Affinity:
    """A Gram matrix as if its diagonal were 0.

    Subtracting the diagonal afterwards would lose an outlier's tiny similarities to rounding.
    """

    def __init__(self, gram: Array) -> None:
        if gram.min() < 0:
            raise ValueError(
                f"item {gram.min(axis=1).argmin()} has a negative similarity, which spectral "
                "clustering cannot use: choose a measure with none, such as an RBF"
            )
        self._strips = []
        for top in range(0, len(gram), _STRIP):
            own = slice(top, top + _STRIP)
            square = gram[own, own].copy()
            np.fill_diagonal(square, 0)
            self._strips.append((own, square, gram[own, own.stop :]))
        self.degrees = self.multiply(np.ones((1, len(gram))))[0]

    def multiply(self, rows: Array) -> Array:
        """Only the upper triangle is read from memory: each strip serves twice while in cache."""
        result = np.zeros_like(rows)
        for own, square, beside in self._strips:
            result[:, own] += rows[:, own] @ square + rows[:, own.stop :] @ beside.T
            result[:, own.stop :] += rows[:, own] @ beside
        return result
