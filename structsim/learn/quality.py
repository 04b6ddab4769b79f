"""How well items sit in their clusters: silhouettes and medoids, a strip of distances at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array, batches
from structsim.engine.contract import Stored
from structsim.engine.matrices import checked_distances
from structsim.engine.verbs import check_measure, check_symmetric
from structsim.engine.workers import Workers
from structsim.learn import targets
from structsim.learn.estimator import is_precomputed
from structsim.measures.base import Measure
from structsim.messages import check_choice

_CELLS_PER_STRIP = 2**19


def silhouettes(
    measure: Measure | str, X: Any, labels: Any, *, by: str = "mean", threads: int | None = None
) -> Array:
    """Each item's (b - a) / max(a, b), with a for its own cluster and b for the nearest other.

    They are the mean distances to the members, or with ``by="centroid"`` the distances to the
    centroids, as if the items lay in a Euclidean space. An item alone in its cluster gets 0, and
    noise (-1) gets NaN. "precomputed" takes a matrix of distances.

    >>> from structsim import Euclidean
    >>> silhouettes(Euclidean(), [[0], [1], [5]], [0, 0, 1])
    array([0.8 , 0.75, 0.  ])
    """
    check_choice("by", by, ("mean", "centroid"))
    fit = Fit(*_distances(measure, X, threads), labels)
    if len(fit.sizes) < 2:
        raise ValueError("silhouettes compare an item's cluster with another: give at least two")
    return fit.silhouettes if by == "mean" else fit.centroid_silhouettes()


def medoids(measure: Measure | str, X: Any, labels: Any, *, threads: int | None = None) -> Array:
    """For each cluster in sorted order, the member with the least summed distance to the others."""
    return Fit(*_distances(measure, X, threads), labels).medoids


def _distances(measure: Any, X: Any, threads: int | None) -> tuple[Any, int, Workers]:
    workers = Workers(threads)
    if is_precomputed(measure):
        matrix = checked_distances(X, workers)
        return Stored(matrix, (np.empty(0), np.empty(0))), len(matrix), workers
    check_measure(measure)
    check_symmetric(measure)
    items = measure.collect(X)
    if not len(items):
        raise ValueError("there are no items")
    distance = measure.resolved(items, workers).as_distance()
    return distance.compare(items, None, workers), len(items), workers


class Fit:
    def __init__(self, distances: Any, items: int, workers: Workers, labels: Any) -> None:
        self._distances, self._workers = distances, workers
        labels = targets.as_target(labels, items)
        clustered = labels != -1 if labels.dtype.kind in "if" else np.ones(items, bool)
        names, numbers = np.unique(labels[clustered], return_inverse=True)
        # Noise is summed as one more cluster, which nothing reads.
        self._numbers = np.full(items, len(names))
        self._numbers[clustered], self.sizes = numbers, np.bincount(numbers)
        self._sizes = np.append(self.sizes, np.nan)

        def summary(sums: Array, squares: Array, own: Any) -> Array:
            within = sums[own]
            others = self._nearest_other(sums / self._sizes, own)
            return np.array([within, squares[own], others])

        sums, squares, others = self._by_strips(summary)
        order = np.lexsort((sums, self._numbers))
        self.medoids: Array = order[np.cumsum(self.sizes) - self.sizes]
        # Each cluster's summed squared distance to its centroid.
        self.scatter = np.bincount(self._numbers, squares, len(self._sizes)) / (2 * self._sizes)
        self.silhouettes = self._ratio(sums / (self._sizes[self._numbers] - 1).clip(1), others)

    def centroid_silhouettes(self) -> Array:
        def summary(_: Array, squares: Array, own: Any) -> Array:
            apart = np.sqrt(((squares - self.scatter) / self._sizes).clip(0))
            return np.array([apart[own], self._nearest_other(apart, own)])

        return self._ratio(*self._by_strips(summary))

    def _nearest_other(self, values: Array, own: Any) -> Array:
        values[own] = np.inf
        return np.asarray(values[:, :-1].min(axis=1, initial=np.inf))

    def _ratio(self, own: Array, other: Array) -> Array:
        with np.errstate(invalid="ignore"):
            ratios = np.nan_to_num((other - own) / np.maximum(own, other))
        sizes = self._sizes[self._numbers]
        return np.where(np.isnan(sizes) | (len(self.sizes) < 2), np.nan, ratios * (sizes > 1))

    def _by_strips(self, summary: Callable[[Array, Array, Any], Array]) -> Array:
        items = len(self._numbers)

        def run(rows: slice) -> Array:
            sums, squares = np.zeros((2, rows.stop - rows.start, len(self._sizes)))
            _add_up(self._distances.tile(rows, slice(0, items)), self._numbers, sums, squares)
            return summary(sums, squares, (np.arange(len(sums)), self._numbers[rows]))

        seconds = self._distances.seconds_per_pair
        strips = batches(np.full(items, items), max(items, min(_CELLS_PER_STRIP, 0.05 / seconds)))
        return np.hstack(
            self._workers.map(run, strips, label="silhouettes", seconds=items**2 * seconds)
        )


@jit
def _add_up(distances: Array, numbers: Array, sums: Array, squares: Array) -> None:
    for row in range(len(distances)):
        for column in range(len(numbers)):
            value, cluster = distances[row, column], np.uint64(numbers[column])
            sums[row, cluster] += value
            squares[row, cluster] += value * value
