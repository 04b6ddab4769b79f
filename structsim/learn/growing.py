"""Clusters that spread over a graph of neighbours."""

from typing import Any, NamedTuple

import numpy as np

from structsim.compiled.jit import jit, method
from structsim.data.ragged import Array

NOISE = -1


class Listed(NamedTuple):
    """Each item's neighbours, as the rows of a sparse array hold them."""

    offsets: Array
    columns: Array

    def places(self, item: int) -> tuple[int, int]:
        return np.int64(self.offsets[item]), np.int64(self.offsets[item + 1])  # type: ignore[return-value]

    def neighbour(self, item: int, place: int) -> tuple[int, bool]:
        return np.int64(self.columns[place]), True  # type: ignore[return-value]

    def counts(self) -> Array:
        return np.diff(self.offsets)


class Marked(NamedTuple):
    """A matrix that is positive for neighbours."""

    matrix: Array

    def places(self, item: int) -> tuple[int, int]:
        return 0, len(self.matrix)

    def neighbour(self, item: int, place: int) -> tuple[int, bool]:
        return place, self.matrix[item, np.uint64(place)] > 0

    def counts(self) -> Array:
        return np.asarray(self.matrix.sum(axis=1, dtype=np.int32))


Graph = Listed | Marked
_places, _neighbour = method("places"), method("neighbour")


def grow_clusters(graph: Graph, seeds: Array, spreads: Array) -> tuple[Array, Array]:
    """Each seed that is still free takes its free neighbours, and theirs if they ``spreads``.

    Returns the labels, and each cluster's seed.
    """
    labels, (waiting, founders) = np.full(len(spreads), NOISE), np.empty((2, len(spreads)), int)
    clusters = _grow(graph, np.ascontiguousarray(seeds), spreads, labels, waiting, founders)
    return labels, founders[:clusters].copy()


@jit
def _grow(
    graph: Any, seeds: Array, spreads: Array, labels: Array, waiting: Array, founders: Array
) -> int:
    clusters = 0
    for seed in seeds:
        if labels[seed] != NOISE:
            continue
        labels[seed], founders[clusters], waiting[0], count = clusters, seed, seed, 1
        while count:
            count -= 1
            item = waiting[count]
            start, stop = _places(graph, item)
            for place in range(start, stop):
                other, is_near = _neighbour(graph, item, place)
                if is_near & (labels[np.uint64(other)] == NOISE):
                    labels[other] = clusters
                    if spreads[other]:
                        waiting[count], count = other, count + 1
        clusters += 1
    return clusters
