"""The distances between all nodes of one graph."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from structsim.data.collection import LARGEST_VALUE
from structsim.data.graph_arrays import GraphArrays
from structsim.data.ragged import Array, owners
from structsim.engine.machine import require_memory
from structsim.engine.matrices import mirror_upper
from structsim.engine.workers import Workers
from structsim.measures.graph.algorithms.flood import flood
from structsim.measures.graph.algorithms.floyd_warshall import (
    SECONDS_PER_STEP,
    floyd_warshall,
    padded_matrix,
)
from structsim.measures.graph.algorithms.traversal import (
    SECONDS_PER_NODE,
    Reached,
    Traversal,
    rounding_of,
    without_negatives,
)
from structsim.measures.graph.algorithms.views import (
    edge_weights,
    node_names,
    one_graph,
    without_infinities,
)
from structsim.messages import check_choice, quoted

_METHODS = ("auto", "floyd-warshall", "dijkstra", "bfs")


class Paths:
    """``paths[a, b]`` lists the nodes of a shortest path from a to b, or is None."""

    def __init__(self, graph: GraphArrays, names: list[Hashable], distances: Array) -> None:
        self._sources, self._targets, edges = graph.arcs()
        self._weights, self._distances = edge_weights(graph)[edges], distances
        self._names, self._numbers = names, {name: number for number, name in enumerate(names)}

    def __getitem__(self, ends: tuple[Hashable, Hashable]) -> list[Hashable] | None:
        from scipy.sparse import csgraph, csr_array

        if not isinstance(ends, tuple) or len(ends) != 2:
            raise TypeError("a path has two ends: write paths[a, b]")
        for name in ends:
            if name not in self._numbers:
                raise ValueError(f"the graph has no node {quoted(name)}")
        start, end = (self._numbers[name] for name in ends)
        row = self._distances[start]
        if row[end] == np.inf:
            return None
        # Any route along arcs that add no detour is a shortest path.
        before, after = row[self._sources], row[self._targets]
        rounding = 1e-13 * (abs(before) + abs(self._weights)) + 10 * rounding_of(self._weights)
        tight = (before + self._weights <= after + rounding) & (before < np.inf)
        arcs = (np.ones(tight.sum()), (self._sources[tight], self._targets[tight]))
        previous = csgraph.breadth_first_order(csr_array(arcs, (len(row), len(row))), start)[1]
        path = [end]
        while path[-1] != start:
            path.append(previous[path[-1]])
        return [self._names[node] for node in reversed(path)]


def shortest_paths(
    graph: Any,
    method: str = "auto",
    *,
    weight: str | None = "weight",
    return_paths: bool = False,
    threads: int | None = None,
    progress: bool | None = None,
) -> Any:
    """The distance from each node of a graph to each other, in the graph's order of nodes.

    It is ``inf`` where there is no path. Weights are lengths, and may be negative in a directed
    graph unless a cycle is; ``weight=None`` counts hops. In a matrix, 0 or inf is no edge.
    ``method`` is ``"floyd-warshall"``, ``"dijkstra"`` or ``"bfs"``, by default the quickest that
    applies. With ``return_paths``, the result is the distances and a ``Paths``.

    >>> distances, paths = shortest_paths([[0, 1, 5], [0, 0, 2], [0, 0, 0]], return_paths=True)
    >>> distances[0], paths[0, 2], paths[2, 0]
    (array([0., 1., 3.]), [0, 1, 2], None)
    """
    check_choice("method", method, _METHODS)
    workers, graph = Workers(threads, progress), without_infinities(graph)
    if weight is not None and not return_paths and _suits_floyd_warshall(graph, method):
        return _from_dense(graph, workers)
    arrays = one_graph(graph, weight)
    nodes = int(arrays.node_offsets[1])
    _check_size(nodes)
    if method == "auto":
        method = "bfs" if arrays.weights is None else _quicker(nodes, 2 * len(arrays.edges))
    if method == "bfs" and arrays.weights is not None:
        raise ValueError(
            "breadth-first search cannot use weights: pass weight=None, or another method"
        )
    distances = _ALGORITHMS[method](arrays, nodes, workers)
    if arrays.weights is not None and not arrays.directed[0]:
        mirror_upper(distances)  # a path added up from its other end can differ in the last digit
    if not return_paths:
        return distances
    return distances, Paths(arrays, node_names(graph, nodes), distances)


def _quicker(nodes: int, arcs: int) -> str:
    dijkstra_seconds = 1.5e-9 * arcs + SECONDS_PER_NODE * nodes
    return "floyd-warshall" if nodes**2 * SECONDS_PER_STEP < dijkstra_seconds else "dijkstra"


def _check_size(nodes: int) -> None:
    what = f"a matrix of distances between {nodes:,} nodes"
    require_memory(8 * nodes**2, what, "use a part of the graph; wiener_index needs no matrix")


def _suits_floyd_warshall(graph: Any, method: str) -> bool:
    """Whether it is a sound dense matrix: listing its edges would take longer than solving it."""
    if type(graph) is not np.ndarray or graph.dtype.kind not in "biuf" or graph.ndim != 2:
        return False
    if (
        not 0 < len(graph) == graph.shape[1]
        or not 0 <= float(graph.min()) <= float(graph.max()) <= LARGEST_VALUE
    ):
        return False
    is_dense = len(graph) ** 3 * SECONDS_PER_STEP < 1e-7 * np.count_nonzero(graph)
    return method == "floyd-warshall" or (method == "auto" and bool(is_dense))


def _from_dense(weights: Array, workers: Workers) -> Array:
    nodes = len(weights)
    _check_size(nodes)
    matrix = padded_matrix(nodes)
    np.copyto(matrix[:nodes, :nodes], weights, where=weights != 0)
    distances = floyd_warshall(matrix, nodes, workers)
    if np.array_equal(weights[0], weights[:, 0]) and np.array_equal(weights, weights.T):
        mirror_upper(distances)
    return distances


def _by_floyd_warshall(graph: GraphArrays, nodes: int, workers: Workers) -> Array:
    sources, targets, edges = graph.arcs()
    weights, heights = without_negatives(sources, targets, edge_weights(graph)[edges], nodes)
    matrix = padded_matrix(nodes)
    np.minimum.at(matrix.reshape(-1), sources * np.int64(len(matrix)) + targets, weights)
    distances = floyd_warshall(matrix, nodes, workers)
    if heights is not None:
        distances += heights
        distances -= heights[:, None]
    return distances


def _by_dijkstra(graph: GraphArrays, nodes: int, workers: Workers) -> Array:
    distances = np.empty((nodes, nodes))

    def fill(rows: slice, found: Reached) -> None:
        distances[rows] = np.inf
        distances[rows][owners(found.offsets), found.nodes] = found.distances

    Traversal(graph).search_all(fill, workers)
    return distances


def _by_breadth_first(graph: GraphArrays, nodes: int, workers: Workers) -> Array:
    distances = np.empty((nodes, nodes))
    flood(graph, workers, distances)
    return distances


_ALGORITHMS = {
    "floyd-warshall": _by_floyd_warshall,
    "dijkstra": _by_dijkstra,
    "bfs": _by_breadth_first,
}
