"""Topological indices: numbers that sum up a graph's shape."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.ragged import Array, item_sums, owners, sizes_of
from structsim.data.vectors import Vectors
from structsim.engine.workers import Workers
from structsim.measures.graph.algorithms.flood import Hops, flood
from structsim.measures.graph.algorithms.traversal import Reached, Traversal
from structsim.measures.graph.algorithms.views import one_graph, simple
from structsim.messages import check_choice, check_flag


def wiener_index(
    graph: Any, mean: bool = False, *, weight: str | None = "weight", threads: int | None = None
) -> float:
    """The sum, or the mean, of the distances between all connected pairs of nodes.

    Pairs are unordered, or ordered in a directed graph. With no such pair it is 0. Weights are
    lengths, as in ``shortest_paths``, but no matrix is built.

    >>> wiener_index([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    4.0
    """
    check_flag("mean", mean)
    return float(wiener_indices(one_graph(graph, weight), mean, Workers(threads))[0])


def wiener_indices(graphs: GraphArrays, mean: bool, workers: Workers) -> Array:
    if graphs.weights is None:
        reached, totals, *_ = flood(graphs, workers)
    else:

        def summarize(_: slice, found: Reached) -> Array:
            return np.stack(
                [sizes_of(found.offsets) - 1, item_sums(found.offsets, found.distances)]
            )

        reached, totals = np.hstack(Traversal(graphs).search_all(summarize, workers))
    pairs = np.maximum(item_sums(graphs.node_offsets, reached), 1)
    result: Array = item_sums(graphs.node_offsets, totals) / (
        pairs if mean else 2 - graphs.directed
    )
    return result


class _Shapes:
    """What the indices of some simple graphs are made of."""

    def __init__(self, graphs: GraphArrays, workers: Workers) -> None:
        self.graphs, self._workers, self._ends = graphs, workers, np.array(graphs.ends())
        self.nodes, self.edges = sizes_of(graphs.node_offsets), sizes_of(graphs.edge_offsets)
        self.degrees = np.bincount(self._ends.ravel(), minlength=graphs.node_offsets[-1])

    @cached_property
    def hops(self) -> Hops:
        return flood(self.graphs, self._workers)

    def over_nodes(self, values: Array) -> Array:
        return item_sums(self.graphs.node_offsets, values)

    def over_edges(self, values: Array, power: float) -> Array:
        """The sum over edges of the product of both ends' values, to a power."""
        products = values[self._ends].prod(axis=0, dtype=float)
        return item_sums(self.graphs.edge_offsets, products**power)

    def components(self) -> Array:
        return np.rint(self.over_nodes(1 / (self.hops.reached + 1)))

    def cycles(self) -> Array:
        return np.array(self.edges - self.nodes + self.components())

    def eccentricity(self, extreme: np.ufunc) -> Array:
        result = np.zeros(len(self.nodes))
        graph_of = owners(self.graphs.node_offsets)
        result[graph_of] = self.hops.farthest
        extreme.at(result, graph_of, self.hops.farthest)
        return result


_INDICES: dict[str, Callable[[_Shapes], Any]] = {
    "nodes": lambda s: s.nodes,
    "edges": lambda s: s.edges,
    "components": _Shapes.components,
    "cycles": _Shapes.cycles,
    "wiener": lambda s: s.over_nodes(s.hops.total) / 2,
    "mean_distance": lambda s: s.over_nodes(s.hops.total) / s.over_nodes(s.hops.reached).clip(1),
    "harary": lambda s: s.over_nodes(s.hops.reciprocal_total) / 2,
    "randic": lambda s: s.over_edges(s.degrees, -0.5),
    "zagreb1": lambda s: s.over_nodes(s.degrees**2),
    "zagreb2": lambda s: s.over_edges(s.degrees, 1),
    "balaban": lambda s: s.edges / (s.cycles() + 1) * s.over_edges(s.hops.total, -0.5),
    "diameter": lambda s: s.eccentricity(np.maximum),
    "radius": lambda s: s.eccentricity(np.minimum),
    "eccentric_connectivity": lambda s: s.over_nodes(s.degrees * s.hops.farthest),
}


def topological_indices(
    graphs: Any, names: Sequence[str] | None = None, *, threads: int | None = None
) -> Vectors:
    """A vector of indices for each graph, with their names in ``.columns``; by default all.

    They are those of the simple undirected graph, with distances in hops between connected nodes.

    >>> topological_indices([[[0, 1, 0], [1, 0, 1], [0, 1, 0]]], ["wiener", "harary"])[0]
    array([4. , 2.5])
    """
    chosen = [names] if isinstance(names, str) else list(_INDICES if names is None else names)
    for name in chosen or [""]:
        check_choice("index", name, _INDICES)
    items = Graphs.of(graphs, like=Graphs([], None, None, None, None))
    shapes = _Shapes(simple(items.arrays), Workers(threads))
    values = np.column_stack([_INDICES[name](shapes) for name in chosen])
    vectors = Vectors(values, ids=items.ids, target=items.target)
    vectors.columns, vectors.task = chosen, items.task
    return vectors
