"""Shortest paths from one node at a time: breadth-first search, and Dijkstra's algorithm."""

from typing import NamedTuple

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.graph_arrays import GraphArrays
from structsim.data.ragged import Array, offsets_of


class Reached(NamedTuple):
    """What each source reaches: a ragged array, in which its first entry is the source itself."""

    offsets: Array
    nodes: Array
    distances: Array


class Traversal:
    """Searches in many graphs, whose nodes are numbered through. Weights must not be negative."""

    def __init__(self, graphs: GraphArrays) -> None:
        sources, targets, edges = graphs.arcs()
        nodes, sizes = graphs.node_offsets[-1], np.diff(graphs.node_offsets)
        # The most that each node can reach.
        self.reach: Array = np.repeat(sizes, sizes)
        self._starts = offsets_of(np.bincount(sources, minlength=nodes)).astype(np.uint64)
        order = np.empty(len(sources), np.int64)
        _order_by_source(sources, self._starts.copy(), order)
        self._targets = targets[order]
        self._weights = None if graphs.weights is None else graphs.weights[edges[order]]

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
        size = found.offsets[-1]
        return Reached(found.offsets, found.nodes[:size], found.distances[:size])


@jit
def _order_by_source(sources: Array, cursors: Array, order: Array) -> None:
    for arc in range(len(sources)):
        order[cursors[sources[arc]]] = arc
        cursors[sources[arc]] += np.uint64(1)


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
