"""Clusters that grow from neighbour to neighbour: DBSCAN, and components under a threshold."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

from structsim.data.ragged import Array
from structsim.engine.search import close_pairs
from structsim.engine.verbs import check_measure, check_symmetric
from structsim.learn.estimator import MeasureEstimator
from structsim.measures.base import Measure
from structsim.messages import check_integer, check_number

NOISE = -1


def grow_clusters(neighbours: Callable[[int], Array], is_core: Array) -> Array:
    """Clusters spread only from core items, and are numbered by their first one."""
    labels, clusters = np.full(len(is_core), NOISE), 0
    for seed in np.flatnonzero(is_core).tolist():
        if labels[seed] == NOISE:
            labels[seed], waiting, clusters = clusters, [seed], clusters + 1
            while waiting:
                near = neighbours(waiting.pop())
                joined = near[labels[near] == NOISE]
                labels[joined] = labels[seed]
                waiting += joined[is_core[joined]].tolist()
    return labels


def stored_columns(pairs: Any) -> Callable[[int], Array]:
    return lambda row: pairs.indices[pairs.indptr[row] : pairs.indptr[row + 1]]


class Grown(ClusterMixin, MeasureEstimator):  # type: ignore[misc]
    takes_distances = True
    stored = ("core_sample_indices_", "labels_")

    def _limits(self) -> tuple[float, int]:
        """How near neighbours are, and how many a core item has, with itself."""
        raise NotImplementedError

    def _neighbourhoods(self, X: Any) -> tuple[Array, Callable[[int], Array]]:
        """How many neighbours each item has, and a function that lists them."""
        threshold = self._limits()[0]
        self._remember(X)
        if self.items_ is None:
            near = self._training_matrix(X) <= threshold
            np.fill_diagonal(near, False)
            return near.sum(axis=1), lambda row: np.flatnonzero(near[row])
        measure = self.compared(self.measure_)
        pairs = close_pairs(measure, self.items_, threshold=threshold, threads=self.threads)
        return np.diff(pairs.indptr), stored_columns(pairs)

    def fit(self, X: Any, y: Any = None) -> Self:
        (counts, neighbours), least = self._neighbourhoods(X), self._limits()[1]
        self.core_sample_indices_ = np.flatnonzero(counts + 1 >= least)
        self._keep(self.core_sample_indices_)
        self.labels_ = grow_clusters(neighbours, counts + 1 >= least)
        return self

    def predict(self, X: Any) -> Array:
        """The cluster of the nearest core item, if that is a neighbour, and otherwise -1."""
        self._check_fitted()
        if not len(self.core_sample_indices_):
            return np.full(len(self._new_items(X)), NOISE)
        positions, values = (found[:, 0] for found in self._nearest(X, 1))
        is_distance = self.items_ is None or self.compared(self.measure_).is_distance
        near = values <= self._limits()[0] if is_distance else values >= self._limits()[0]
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
        return self.threshold, 1
