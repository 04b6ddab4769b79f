"""Graphs as the algorithms want them: by neighbour, undirected, simple, or cut down."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from structsim.compiled.hashing import combined
from structsim.compiled.jit import jit
from structsim.data.collection import as_numbers, is_instance
from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.labels import Labels, label_hashes
from structsim.data.ragged import Array, offsets_of, owner_of, owners
from structsim.messages import quoted


class Adjacency(NamedTuple):
    """Node v's arcs are ``starts[v] : starts[v + 1]``. Nodes are numbered through all graphs."""

    starts: Array
    targets: Array
    edges: Array

    @classmethod
    def of(cls, graphs: GraphArrays, backwards: bool = False) -> Self:
        sources, targets, edges = graphs.arcs()
        if backwards:
            sources, targets = targets, sources
        starts = offsets_of(np.bincount(sources, minlength=graphs.node_offsets[-1]))
        order = np.empty(len(sources), np.int64)
        _order_by_source(sources, starts.copy(), order)
        return cls(starts, targets[order], edges[order])


@jit
def _order_by_source(sources: Array, cursors: Array, order: Array) -> None:
    for arc in range(len(sources)):
        order[cursors[sources[arc]]] = arc
        cursors[sources[arc]] += 1


def simple_neighbours(graphs: GraphArrays) -> tuple[Array, Array]:
    """The ``starts`` and ``targets`` of the ``simple`` graphs, for work that reads no labels."""
    starts, targets, _ = Adjacency.of(undirected(graphs))
    _drop_repeats(starts, targets, np.full(len(starts), -1))
    return starts, targets[: starts[-1]]


@jit
def _drop_repeats(starts: Array, targets: Array, last_source: Array) -> None:
    size = first = 0
    for node in range(len(starts) - 1):
        last_source[node] = node
        for target in targets[first : starts[node + 1]]:
            targets[size] = target
            size += last_source[target] != node
            last_source[target] = node
        first, starts[node + 1] = starts[node + 1], size


def as_single(graph: Any, like: Graphs | None = None) -> Graphs:
    """One graph, or a collection of just one, as a collection."""
    if isinstance(graph, Graphs) and len(graph) == 1:
        return graph if like is None else Graphs(graph, *like.attribute_names)
    is_row = isinstance(graph, list) and all(
        isinstance(r, list | tuple | np.ndarray) and np.ndim(r) == 1 for r in graph[:1]
    )
    if isinstance(graph, list | Graphs) and not is_row:
        raise TypeError("got a list of graphs where one graph is expected: pass one of them")
    return Graphs.of([graph], like)


def one_graph(graph: Any, weight: str | None) -> GraphArrays:
    """A single graph's structure and weights."""
    return as_single(without_infinities(graph), Graphs([], None, None, weight, None)).arrays


def without_infinities(graph: Any) -> Any:
    """In a matrix of lengths, infinity is the other usual way to write that there is no edge."""
    if isinstance(graph, list) and all(isinstance(row, list) for row in graph):
        graph = graph if (matrix := as_numbers(graph)) is None else matrix
    if type(graph) is np.ndarray and graph.dtype.kind == "f" and graph.max(initial=0) == np.inf:
        return np.where(graph == np.inf, 0, graph)
    return graph


def node_names(graph: Any, nodes: int) -> list[Any]:
    """networkx's names for a graph's nodes, or else their numbers."""
    return list(graph if is_instance(graph, "networkx", "Graph") else range(nodes))


def check_not_negative(items: Graphs, measure: object) -> None:
    graphs = items.arrays
    if graphs.weights is not None and graphs.weights.min(initial=0) < 0:
        name = quoted(items.ids[owner_of(graphs.edge_offsets, graphs.weights.argmin())])
        raise ValueError(
            f"graph {name} has a negative edge weight, which {type(measure).__name__} cannot use: "
            "change it, or pass Graphs(..., weight=None)"
        )


def node_hashes(graphs: GraphArrays, used: bool = True) -> Array:
    return label_hashes(graphs.node_labels if used else None, graphs.node_offsets[-1])


def edge_hashes(graphs: GraphArrays, used: bool = True) -> Array:
    return label_hashes(graphs.edge_labels if used else None, len(graphs.edges))


def edge_weights(graphs: GraphArrays) -> Array:
    return np.ones(len(graphs.edges)) if graphs.weights is None else graphs.weights


def undirected(graphs: GraphArrays) -> GraphArrays:
    return replace(graphs, directed=np.zeros_like(graphs.directed))


def relabelled(graphs: GraphArrays, hashes: Array) -> GraphArrays:
    return replace(graphs, node_labels=Labels.of_hashes(np.ascontiguousarray(hashes)))


def simple(graphs: GraphArrays) -> GraphArrays:
    """Undirected and unweighted, with no self-loops or parallel edges.

    Edges between the same two nodes become one, labelled by the set of their labels. A node's
    label takes in those of its self-loops in the same way.
    """
    nodes, labels = graphs.node_offsets[-1], combined(edge_hashes(graphs), 0)
    low, high = np.minimum(*(ends := graphs.ends())), np.maximum(*ends)
    order = np.lexsort((labels, pairs := low * nodes + high))
    low, high, labels = low[order], high[order], labels[order]
    is_first = np.diff(pairs[order], prepend=-1) != 0
    labels[1:][~is_first[1:] & (labels[1:] == labels[:-1])] = 0
    labels = np.add.reduceat(labels, np.flatnonzero(is_first))
    low, high, edges = low[is_first], high[is_first], order[is_first]
    loops, is_loop = np.zeros(nodes, np.uint64), low == high
    loops[low[is_loop]] = labels[is_loop]
    return GraphArrays(
        graphs.node_offsets,
        np.searchsorted(low[~is_loop], graphs.node_offsets),
        graphs.edges[edges[~is_loop]],
        np.zeros_like(graphs.directed),
        Labels.of_hashes(combined(node_hashes(graphs), loops)),
        Labels.of_hashes(labels[~is_loop]),
    )


def induced(graphs: GraphArrays, kept: Array) -> GraphArrays:
    """Only the nodes of a mask, and the edges between them."""
    place, (sources, targets) = offsets_of(kept), graphs.ends()
    nodes, edges = np.flatnonzero(kept), np.flatnonzero(kept[sources] & kept[targets])
    node_offsets = place[graphs.node_offsets]
    edge_offsets = np.searchsorted(edges, graphs.edge_offsets)
    ends = (
        place[np.column_stack([sources, targets])[edges]] - node_offsets[owners(edge_offsets), None]
    )
    return graphs.keeping(
        nodes, node_offsets, edges, edge_offsets, ends.astype(np.uint32), graphs.directed
    )


def core_numbers(graphs: GraphArrays) -> Array:
    """The largest k for which each node is in the k-core of its ``simple`` graph."""
    starts, targets = simple_neighbours(graphs)
    degrees = np.diff(starts)
    _peel(starts, targets, degrees, np.empty_like(degrees))
    return degrees


@jit
def _peel(starts: Array, targets: Array, degrees: Array, removed: Array) -> None:
    """For each k in turn, remove the nodes with k neighbours left. Their degree stays k."""
    done = k = 0
    while done < len(degrees):
        queued = done
        for node in range(len(degrees)):
            if degrees[node] == k:
                removed[queued], queued = node, queued + 1
        while done < queued:
            for other in targets[starts[removed[done]] : starts[removed[done] + 1]]:
                if degrees[other] > k:
                    degrees[other] -= 1
                    if degrees[other] == k:
                        removed[queued], queued = other, queued + 1
            done += 1
        k += 1
