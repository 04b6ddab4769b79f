"""k-means on a Gram matrix, and the seeding that k-medians shares."""

from typing import Any, NamedTuple

import numpy as np

from structsim.compiled.jit import inline, jit, method
from structsim.data.ragged import Array
from structsim.engine.workers import Workers


class Partition(NamedTuple):
    inertia: float
    labels: Array
    centre_norms: Array  # each centre's squared norm in feature space
    iterations: int
    converged: bool


class FeatureSpace(NamedTuple):
    gram: Array
    own: Array

    def cost(self, item: int, other: int) -> Any:
        return self.own[other] + self.own[item] - 2 * self.gram[item, other]


class ManhattanSpace(NamedTuple):
    points: Array

    def cost(self, item: int, other: int) -> Any:
        total = 0.0
        for axis in range(self.points.shape[1]):
            total += abs(self.points[item, axis] - self.points[other, axis])
        return total


_cost = method("cost")


def best_partition(
    gram: Array,
    clusters: int,
    seeds: Array,
    workers: Workers,
    max_iter: int = 300,
    start: Array | None = None,
) -> Partition:
    """``start`` has the first centres' positions, or each item's first cluster."""
    space = FeatureSpace(gram, gram.diagonal().copy())

    def run(seed: int) -> Partition:
        first = spread_out(space, clusters, seed) if start is None else start
        labels, squares = first.copy(), np.zeros(len(gram))
        if len(first) == clusters:
            labels, squares = np.zeros(len(gram), np.int64), np.full(len(gram), np.inf)
            _improve(gram[first], np.ones(clusters), space.own[first], labels, squares)
            squares += space.own
        return _lloyd(space, fill_empty(labels, squares, clusters), clusters, max_iter)

    seconds = gram.size * len(seeds) * 1e-9
    runs = workers.map(run, seeds, label="clustering", seconds=seconds)
    return min(runs, key=lambda partition: partition.inertia)


def spread_out(space: FeatureSpace | ManhattanSpace, clusters: int, seed: int) -> Array:
    """Greedy k-means++: of a few items drawn by their cost, take the one that helps most."""
    random, items = np.random.default_rng(seed), len(space[0])
    chosen = np.full(clusters, random.integers(items))
    draws = random.random((clusters, 2 + int(np.log(clusters))))
    _spread_out(space, draws, chosen, np.full(items, np.inf), np.empty(items))
    return chosen


@jit
def _spread_out(space: Any, draws: Array, chosen: Array, nearest: Array, totals: Array) -> None:
    for cluster in range(1, len(chosen)):
        total, latest = 0.0, chosen[cluster - 1]
        for item in range(len(nearest)):
            nearest[item] = min(max(_cost(space, latest, item), 0.0), nearest[item])
            total += nearest[item]
            totals[item] = total
        least = np.inf
        for draw in draws[cluster - 1]:
            candidate, left = 0, 0.0
            for item in range(len(nearest) - 1):
                candidate += totals[item] <= draw * total
            for item in range(len(nearest)):
                left += min(max(_cost(space, candidate, item), 0.0), nearest[item])
            if left < least:
                least, chosen[cluster] = left, candidate


def fill_empty(labels: Array, squares: Array, clusters: int) -> Array:
    """Give each empty cluster the item that lies farthest from its centre and can be spared."""
    _fill_empty(labels, squares, np.empty(clusters))
    return labels


@jit
def _fill_empty(labels: Array, squares: Array, sizes: Array) -> None:
    _count(labels, sizes)
    for empty in range(len(sizes)):
        if not sizes[empty]:
            farthest = -1
            for item in range(len(labels)):
                if sizes[labels[item]] > 1 and (farthest < 0 or squares[item] > squares[farthest]):
                    farthest = item
            sizes[labels[farthest]] -= 1
            labels[farthest], sizes[empty] = empty, 1


@inline
def _count(labels: Array, sizes: Array) -> None:
    sizes[:] = 0
    for label in labels:
        sizes[label] += 1


def _lloyd(space: FeatureSpace, labels: Array, clusters: int, max_iter: int) -> Partition:
    """Only the items that move touch the matrix, so the later iterations cost almost nothing."""
    # sums[c, i] is item i's summed similarity to the members of cluster c.
    sums, settled = np.zeros((clusters, len(labels))), np.full(len(labels), -1)
    sizes, norms, squares = np.empty(clusters), np.empty(clusters), np.empty(len(labels))
    iterations, converged = 0, False
    while not converged and iterations < max_iter:
        _move(space.gram, settled, labels, sums)
        inertia, converged = _assign(space.own, sums, settled, labels, sizes, norms, squares)
        iterations += 1
    return Partition(inertia, settled, norms, iterations, converged)


@jit
def _assign(
    own: Array, sums: Array, old: Array, new: Array, sizes: Array, norms: Array, squares: Array
) -> tuple[float, bool]:
    """Each item's nearest centre. Returns the old labels' inertia, and whether they stay."""
    _count(old, sizes)
    norms[:], inertia, largest = 0, 0.0, 0.0
    for item, cluster in enumerate(old):
        norms[cluster] += sums[cluster, item] / sizes[cluster] ** 2
        largest = max(largest, abs(own[item]))
    for item, cluster in enumerate(old):
        inertia += own[item] - sums[cluster, item] / sizes[cluster]
        # An item leaves its cluster only for a gain beyond rounding.
        squares[item] = norms[cluster] - 2 * sums[cluster, item] / sizes[cluster] - 1e-13 * largest
    _improve(sums, sizes, norms, new, squares)
    for item in range(len(own)):
        squares[item] += own[item]
    _fill_empty(new, squares, sizes)
    moved = 0
    for item in range(len(own)):
        moved += old[item] != new[item]
    return max(inertia, 0.0), not moved


@jit
def _improve(sums: Array, sizes: Array, norms: Array, nearest: Array, squares: Array) -> None:
    for cluster in range(len(sums)):
        similarities, scale, norm = sums[cluster], 2 / sizes[cluster], norms[cluster]
        for item in range(len(nearest)):
            square = norm - scale * similarities[item]
            nearest[item] = cluster if square < squares[item] else nearest[item]
            squares[item] = min(square, squares[item])


@jit
def _move(gram: Array, before: Array, after: Array, sums: Array) -> None:
    """Bring ``sums`` and ``before`` up to date."""
    for item in range(len(after)):
        if before[item] != after[item]:
            row, joined = gram[item], sums[after[item]]
            for other in range(len(row)):
                joined[other] += row[other]
            if before[item] >= 0:
                left = sums[before[item]]
                for other in range(len(row)):
                    left[other] -= row[other]
            before[item] = after[item]
