"""Trees from the leaves up (Müllner, 2011), on the square matrix and without the GIL.

A cluster lives in the row of its last item. ``alive`` lists those rows in order.
"""

import math

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array
from structsim.engine.matrices import mirror_upper

LINKAGES = ("single", "complete", "average", "centroid", "ward")
_SINGLE, _COMPLETE, _AVERAGE, _CENTROID, _WARD = range(5)


def agglomerate(distances: Array, linkage: str, in_place: bool) -> Array:
    """The tree as a SciPy linkage matrix."""
    items, kind = len(distances), LINKAGES.index(linkage)
    joins, alive, sizes = np.empty((items - 1, 4)), np.arange(items), np.ones(items)
    if kind != _SINGLE and not in_place:
        distances = distances.copy()
        mirror_upper(distances)  # or a chain could go round
    if kind == _SINGLE:
        _span(distances, alive[1:], np.full(items, np.inf), joins)
    elif kind == _CENTROID:
        _join_closest(distances, alive, sizes, np.arange(items), np.full(items, -np.inf), joins)
    else:
        _follow_chains(distances, kind, alive, sizes, np.empty(items, np.int64), joins)
    if not np.isfinite(joins[:, 2]).all():
        raise ValueError("the distances are too large to square: scale them down")
    if kind != _CENTROID:
        joins = joins[np.argsort(joins[:, 2], kind="stable")]
    _number(joins, np.arange(2 * items - 1), np.ones(2 * items - 1))
    return joins


@inline
def _drop(alive: Array, row: int) -> None:
    """The last place is then spare."""
    for place in range(len(alive) - 1):
        alive[place] = alive[place + (alive[place] >= row)]


@jit
def _span(distances: Array, outside: Array, gaps: Array, joins: Array) -> None:
    """Prim's spanning tree."""
    latest = 0
    for join in joins:
        row, nearest, least = distances[latest], outside[0], np.inf
        for signed in outside:
            item = np.uint64(signed)
            gaps[item] = min(gaps[item], row[item])
            if gaps[item] < least:
                nearest, least = signed, gaps[item]
        join[0], join[1], join[2] = latest, nearest, least
        _drop(outside, nearest)
        latest, outside = nearest, outside[:-1]


@inline
def _nearest(row: Array, candidates: Array, itself: int, best: int) -> int:
    """A tie goes to ``best``, and otherwise to the first."""
    least = row[best]
    for other in candidates:
        if row[np.uint64(other)] < least and other != itself:
            best, least = other, row[other]
    return best


@jit
def _follow_chains(
    distances: Array, kind: int, alive: Array, sizes: Array, chain: Array, joins: Array
) -> None:
    """Go from each cluster to its nearest, until two are each other's."""
    length = 0
    for join in joins:
        while True:
            if not length:
                chain[0], length = alive[0], 1
            last = chain[length - 1]
            previous = chain[length - 2] if length > 1 else alive[int(alive[0] == last)]
            nearest = _nearest(distances[last], alive, last, previous)
            if length > 1 and nearest == previous:
                break
            is_new = True
            for earlier in chain[:length]:
                is_new &= earlier != nearest
            if is_new:
                chain[length] = nearest
            # Rounding can bring a joined cluster nearer than its parts were. Then start again.
            length = length + 1 if is_new else 0
        length -= 2
        _join(distances, kind, alive, sizes, min(last, nearest), max(last, nearest), join)
        alive = alive[:-1]


@jit
def _join_closest(
    distances: Array, alive: Array, sizes: Array, nearest: Array, bounds: Array, joins: Array
) -> None:
    """Centroids can come nearer, which breaks chains. Each row bounds its way to the later ones."""
    for join in joins:
        while True:
            place = 0
            for other in range(1, len(alive) - 1):
                place = other if bounds[alive[other]] < bounds[alive[place]] else place
            first, later = alive[place], alive[place + 1 :]
            second = nearest[first]
            if second > first and sizes[second] and not distances[first, second] > bounds[first]:
                break
            nearest[first] = _nearest(distances[first], later, first, later[0])
            bounds[first] = distances[first, nearest[first]]
        _join(distances, _CENTROID, alive, sizes, first, second, join)
        alive = alive[:-1]
        nearest[second], bounds[second] = second, -np.inf
        for other in alive:
            if other < second and distances[second, other] < bounds[other]:
                nearest[other], bounds[other] = second, distances[second, other]


@inline
def _join(
    distances: Array, kind: int, alive: Array, sizes: Array, first: int, second: int, join: Array
) -> None:
    gone, kept, height = distances[first], distances[second], distances[first, second]
    join[0], join[1], join[2] = first, second, height
    _drop(alive, first)
    for other in alive[:-1]:
        if other != second:
            counts = sizes[first], sizes[second], sizes[other]
            kept[other] = _to_joined(kind, gone[other], kept[other], height, counts)
            distances[other, second] = kept[other]
    sizes[first], sizes[second] = 0, sizes[first] + sizes[second]


@inline
def _to_joined(
    kind: int, to_x: float, to_y: float, between: float, sizes: tuple[float, float, float]
) -> float:
    """Lance and Williams' formulas, rounded as SciPy rounds them so that ties fall alike."""
    x, y, own = sizes
    if kind == _COMPLETE:
        return max(to_x, to_y)
    if kind == _AVERAGE:
        return (x * to_x + y * to_y) / (x + y)
    if kind == _CENTROID:
        square = x * to_x * to_x + y * to_y * to_y - x * y * between * between / (x + y)
        return math.sqrt(square / (x + y))
    share = 1 / (x + y + own)
    square = (own + x) * share * to_x * to_x + (own + y) * share * to_y * to_y
    return math.sqrt(square - own * share * between * between)


@jit
def _number(joins: Array, parents: Array, sizes: Array) -> None:
    """Replace each join's two items by their clusters' numbers, and add its size."""
    for step, join in enumerate(joins):
        joined = len(joins) + 1 + step
        first, second = _root(parents, int(join[0])), _root(parents, int(join[1]))
        parents[first] = parents[second] = joined
        sizes[joined] = sizes[first] + sizes[second]
        join[0], join[1], join[3] = min(first, second), max(first, second), sizes[joined]


@inline
def _root(parents: Array, node: int) -> int:
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
