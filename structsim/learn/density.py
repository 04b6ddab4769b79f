"""Clusters that grow from neighbour to neighbour: DBSCAN, and components under a threshold."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

from structsim.data.ragged import Array
from structsim.engine.search import close_pairs
from structsim.engine.verbs import check_measure, check_symmetric
from structsim.learn.estimator import MeasureEstimator
from structsim.learn.growing import NOISE, Graph, Listed, Marked, grow_clusters
from structsim.measures.base import Measure
from structsim.messages import check_integer, check_number

# For so few items, a matrix is quicker than a search.
_MOST_FOR_MATRIX = 60


class Grown(ClusterMixin, MeasureEstimator):  # type: ignore[misc]
    takes_distances = True
    stored = ("core_sample_indices_", "labels_")

    def _limits(self) -> tuple[float, int]:
        """How near neighbours are, and how many a core item has, with itself."""
        raise NotImplementedError

    def _neighbourhoods(self, X: Any) -> Graph:
        threshold = self._limits()[0]
        self._remember(X)
        if self.items_ is None or self.n_items_ <= _MOST_FOR_MATRIX:
            near = self._are_near(self._training_matrix(X), threshold)
            np.fill_diagonal(near, False)
            return Marked(near)
        measure = self.compared(self.measure_)
        pairs = close_pairs(measure, self.items_, threshold=threshold, threads=self.threads)
        return Listed(pairs.indptr, pairs.indices)

    def _are_near(self, values: Array, threshold: float) -> Array:
        is_distance = self.items_ is None or self.compared(self.measure_).is_distance
        return values <= threshold if is_distance else values >= threshold

    def fit(self, X: Any, y: Any = None) -> Self:
        graph = self._neighbourhoods(X)
        is_core = graph.counts() + 1 >= self._limits()[1]
        self.core_sample_indices_ = np.flatnonzero(is_core)
        self._keep(self.core_sample_indices_)
        self.labels_ = grow_clusters(graph, self.core_sample_indices_, is_core)[0]
        return self

    def predict(self, X: Any) -> Array:
        """The cluster of the nearest core item, if that is a neighbour, and otherwise -1."""
        self._check_fitted()
        if not len(self.core_sample_indices_):
            return np.full(len(self._new_items(X)), NOISE)
        positions, values = (found[:, 0] for found in self._nearest(X))
        near = self._are_near(values, self._limits()[0])
        return np.where(near, self.labels_[self.core_sample_indices_[positions]], NOISE)


class DBSCAN(Grown):
    """An item with ``min_samples`` items within the distance ``eps``, itself included, is a core.

    Clusters are the linked cores with their neighbours. Other items are noise, labelled -1.

    >>> from structsim import Euclidean
    >>> DBSCAN(Euclidean(), eps=1, min_samples=2).fit_predict([[0], [1], [5]])
    array([ 0,  0, -1])
    """

    def __init__(
        self,
        measure: Measure | str,
        eps: float = 0.5,
        *,
        min_samples: int = 5,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def _limits(self) -> tuple[float, int]:
        check_number("eps", self.eps)
        check_integer("min_samples", self.min_samples, 1)
        if not self.eps >= 0:
            raise ValueError(f"eps is a distance, and must be 0 or more, not {self.eps}")
        return self.eps, self.min_samples


class ConnectedComponents(Grown):
    """Items that a chain of ``close_pairs`` joins: at least that similar, or at most that far.

    A precomputed matrix holds distances.

    >>> from structsim import Jaccard
    >>> ConnectedComponents(Jaccard(), 0.5).fit_predict([{1}, {3}, {1, 2}, {2}])
    array([0, 1, 0, 0])
    """

    def __init__(
        self, measure: Measure | str, threshold: float, *, threads: int | None = None
    ) -> None:
        self._take(locals())

    def compared(self, measure: Measure) -> Measure:
        check_measure(measure)
        check_symmetric(measure)
        return measure.bounded()

    def _limits(self) -> tuple[float, int]:
        check_number("threshold", self.threshold)
        if np.isnan(self.threshold):
            raise ValueError("threshold must be a number, not NaN")
        return self.threshold, 1
