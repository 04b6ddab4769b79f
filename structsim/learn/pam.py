"""FasterPAM (Schubert and Rousseeuw, 2021): swap a medoid as soon as any item would do better."""

from typing import Any, NamedTuple

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array


class _Ties(NamedTuple):
    """Each item's nearest medoid, and the distances to that and to the next."""

    nearest: Array
    first: Array
    second: Array


def find_medoids(distances: Array, clusters: int, max_iter: int, seed: int) -> tuple[float, Array]:
    """The summed distance to the medoids, and their positions."""
    items = len(distances)
    if clusters == 1:
        sums = distances.sum(axis=1)
        return float(sums.min()), sums.argmin(keepdims=True)
    medoids = np.random.default_rng(seed).choice(items, clusters, replace=False)
    is_medoid = np.zeros(items, bool)
    is_medoid[medoids] = True
    ties = _Ties(np.empty(items, np.uint32), np.empty(items), np.empty(items))
    room = (np.empty(clusters), np.empty(clusters), np.empty(items, np.uint32))
    _improve(distances, medoids, is_medoid, ties, room, min(max_iter, 2**31))
    return float(ties.first.sum()), medoids


@jit
def _improve(
    distances: Array, medoids: Array, is_medoid: Array, ties: _Ties, room: Any, max_iter: int
) -> None:
    items, idle, (removals, losses, near) = len(distances), 0, room
    for item in range(items):
        _tie(distances, medoids, item, ties)
    total = _add_up(ties, removals)
    for turn in range(max_iter * items):
        candidate, idle = turn % items, idle + 1
        if idle > items:
            break
        if is_medoid[candidate]:
            continue
        gain, leaving = _best_swap(distances[candidate], ties, removals, losses, near)
        # A gain that is only rounding could be undone by the next.
        if gain > 1e-13 * (abs(total) + removals[leaving]):
            is_medoid[medoids[leaving]], is_medoid[candidate] = False, True
            _swap(distances, medoids, leaving, candidate, ties)
            total, idle = _add_up(ties, removals), 0


@inline
def _add_up(ties: _Ties, removals: Array) -> float:
    """The summed distance. ``removals`` gets what it would rise by without each medoid."""
    removals[:], total = 0, 0.0
    for item in range(len(ties.first)):
        removals[ties.nearest[item]] += ties.second[item] - ties.first[item]
        total += ties.first[item]
    return total


@inline
def _best_swap(
    row: Array, ties: _Ties, removals: Array, losses: Array, near: Array
) -> tuple[float, int]:
    """What adding the row's item gains, less the least that losing one medoid then costs."""
    count, gain, leaving = np.uint64(0), 0.0, 0
    # Only these items can change. They are listed with no branch, which would be a toss-up.
    for item in range(len(row)):
        near[count] = item
        count += np.uint64(row[item] < ties.second[item])
    for cluster in range(len(losses)):
        losses[cluster] = removals[cluster]
    for item in near[:count]:
        farther = max(row[item], ties.first[item])
        gain += farther - row[item]
        losses[ties.nearest[item]] += farther - ties.second[item]
    for cluster in range(len(losses)):
        leaving = cluster if losses[cluster] < losses[leaving] else leaving
    return gain - losses[leaving], leaving


@inline
def _swap(distances: Array, medoids: Array, cluster: int, new: int, ties: _Ties) -> None:
    old, medoids[cluster] = distances[medoids[cluster]], new
    for item in range(len(old)):
        if old[item] <= ties.second[item]:
            _tie(distances, medoids, item, ties)
        else:
            _offer(distances[new, item], cluster, item, ties)


@inline
def _tie(distances: Array, medoids: Array, item: int, ties: _Ties) -> None:
    ties.nearest[item], ties.first[item], ties.second[item] = 0, np.inf, np.inf
    for cluster in range(len(medoids)):
        _offer(distances[medoids[cluster], item], cluster, item, ties)


@inline
def _offer(distance: float, cluster: int, item: int, ties: _Ties) -> None:
    ties.second[item] = min(ties.second[item], max(ties.first[item], distance))
    if distance < ties.first[item]:
        ties.nearest[item], ties.first[item] = cluster, distance
