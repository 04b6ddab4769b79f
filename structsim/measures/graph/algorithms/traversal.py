"""Shortest paths from one node at a time: breadth-first search, and Dijkstra's algorithm."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.graph_arrays import GraphArrays
from structsim.data.ragged import Array, batches, owners
from structsim.engine.workers import Result, Workers
from structsim.measures.graph.algorithms.views import Adjacency

_NODES_PER_TASK = 2**18
SECONDS_PER_NODE = 6e-8


class Reached(NamedTuple):
    """What each source reaches: a ragged array, in which its first entry is the source itself."""

    offsets: Array
    nodes: Array
    distances: Array


def rounding_of(weights: Array) -> float:
    """A cycle no more negative than this is taken to have length 0."""
    return -1e-12 * float(weights.min(initial=0))


def without_negatives(
    sources: Array, targets: Array, weights: Array, nodes: int
) -> tuple[Array, Array | None]:
    """Johnson's method: new weights for the arcs, and the nodes' heights if they were needed.

    A path's true length is its new one plus the rise in height from its start to its end.
    """
    if weights.min(initial=0) >= 0:
        return weights, None
    heights = np.zeros(nodes)
    if not _bellman_ford(sources, targets, weights, rounding_of(weights), nodes + 1, heights):
        raise ValueError(
            "the graph has a cycle of negative length, so no path is shortest: change its "
            "weights (an undirected edge with a negative weight is such a cycle)"
        )
    return np.maximum(weights + heights[sources] - heights[targets], 0), heights


class Traversal:
    """Searches in many graphs, whose nodes are numbered through."""

    def __init__(self, graphs: GraphArrays) -> None:
        adjacency, sizes = Adjacency.of(graphs), np.diff(graphs.node_offsets)
        # The most that each node can reach.
        self.reach: Array = np.repeat(sizes, sizes)
        self._starts, self._targets = adjacency.starts.view(np.uint64), adjacency.targets
        self._weights = self._heights = None
        if graphs.weights is not None:
            sources = owners(adjacency.starts).astype(np.uint32)
            weights = graphs.weights[adjacency.edges]
            self._weights, self._heights = without_negatives(
                sources, self._targets, weights, len(self.reach)
            )

    def search_all(self, use: Callable[[slice, Reached], Result], workers: Workers) -> list[Result]:
        """Search from every node, in runs of sources, and pass each run's finds to ``use``."""
        return workers.map(
            lambda sources: use(sources, self.search(sources)),
            batches(self.reach, _NODES_PER_TASK),
            label="paths",
            seconds=self.reach.sum() * SECONDS_PER_NODE,
        )

    def search(self, sources: slice) -> Reached:
        reach = self.reach[sources]
        size = reach.sum() + 1
        found = Reached(
            np.zeros(len(reach) + 1, np.int64), np.empty(size, np.uint32), np.empty(size)
        )
        if self._weights is None:
            seen_from = np.zeros(len(self.reach), np.uint32)
            _breadth_first(self._starts, self._targets, sources.start, reach, seen_from, *found)
        else:
            best, arcs = np.full(len(self.reach), np.inf), len(self._targets)
            heap = (np.empty(arcs + 1), np.empty(arcs + 1, np.uint32))
            _dijkstra(
                self._starts, self._targets, self._weights, sources.start, best, *heap, *found
            )
        nodes, distances = found.nodes[: found.offsets[-1]], found.distances[: found.offsets[-1]]
        if self._heights is not None:
            distances += self._heights[nodes] - self._heights[sources][owners(found.offsets)]
        return Reached(found.offsets, nodes, distances)


@jit
def _bellman_ford(
    sources: Array, targets: Array, weights: Array, slack: float, rounds: int, heights: Array
) -> bool:
    """Whether the heights settle, which they do unless a cycle is negative."""
    for _ in range(rounds):
        settled = True
        for arc in range(len(sources)):
            lower = heights[sources[arc]] + weights[arc]
            if lower < heights[targets[arc]] - slack:
                heights[targets[arc]], settled = lower, False
        if settled:
            return True
    return False


@jit
def _breadth_first(
    starts: Array,
    targets: Array,
    first: int,
    reach: Array,
    seen_from: Array,
    offsets: Array,
    nodes: Array,
    distances: Array,
) -> None:
    """The result doubles as the queue."""
    one, size = np.uint64(1), np.uint64(0)
    for index in range(len(reach)):
        mark, head, full = index + 1, size, size + np.uint64(reach[index])
        nodes[size], distances[size], seen_from[first + index] = first + index, 0.0, mark
        size += one
        while head < size < full:
            node, further = nodes[head], distances[head] + 1
            head += one
            for arc in range(starts[node], starts[node + one]):
                # Branch-free: the neighbour is always written, and kept only if it is new.
                neighbour = targets[arc]
                nodes[size], distances[size] = neighbour, further
                size += np.uint64(seen_from[neighbour] != mark)
                seen_from[neighbour] = mark
        offsets[index + 1] = size


@inline
def _push(keys: Array, items: Array, size: int, key: float, item: int) -> None:
    while size and keys[(size - 1) >> 1] > key:
        parent = (size - 1) >> 1
        keys[size], items[size], size = keys[parent], items[parent], parent
    keys[size], items[size] = key, item


@inline
def _drop_least(keys: Array, items: Array, size: int) -> None:
    """``size`` is the heap's size afterwards."""
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += keys[child + 1] < keys[child]
        if keys[child] >= keys[size]:
            break
        keys[place], items[place], place = keys[child], items[child], child
    keys[place], items[place] = keys[size], items[size]


@jit
def _dijkstra(
    starts: Array,
    targets: Array,
    weights: Array,
    first: int,
    best: Array,
    keys: Array,
    items: Array,
    offsets: Array,
    nodes: Array,
    distances: Array,
) -> None:
    size = 0
    for index in range(len(offsets) - 1):
        keys[0], items[0], best[first + index], waiting = 0.0, first + index, 0.0, 1
        while waiting:
            distance, node = keys[0], items[0]
            waiting -= 1
            _drop_least(keys, items, waiting)
            if distance > best[node]:
                continue
            nodes[size], distances[size] = node, distance
            size += 1
            for arc in range(starts[node], starts[node + 1]):
                neighbour, further = targets[arc], distance + weights[arc]
                if further < best[neighbour]:
                    best[neighbour] = further
                    _push(keys, items, waiting, further, neighbour)
                    waiting += 1
        for node in nodes[offsets[index] : size]:
            best[node] = np.inf
        offsets[index + 1] = size
