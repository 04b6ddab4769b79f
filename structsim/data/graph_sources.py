"""To and from the graphs that users hold: networkx, igraph and adjacency matrices."""

from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np

from structsim.data.collection import as_numbers, is_instance, is_sparse, wrong_item
from structsim.data.graph_arrays import GraphArrays, GraphParts


class Attributes(NamedTuple):
    """The names of the attributes to read. None leaves one out."""

    node_label: str | None
    edge_label: str | None
    weight: str | None
    node_attributes: str | None


USUAL = Attributes("label", "label", "weight", "attributes")


def looks_like_gml(item: Any) -> bool:
    """igraph's GML reader leaves each node an id, and its name under ``label``."""
    if not is_instance(item, "igraph", "Graph") or not {"id", "label"} <= set(item.vs.attributes()):
        return False
    return bool(len(set(map(str, item.vs["label"]))) == item.vcount())


def is_graph_object(item: object) -> bool:
    return is_instance(item, "networkx", "Graph") or is_instance(item, "igraph", "Graph")


def graph_parts(position: int, item: Any, names: Attributes, directed: bool) -> GraphParts:
    """``directed`` reads even a symmetric matrix as a directed graph."""
    if is_instance(item, "networkx", "Graph"):
        return _from_networkx(item, names)
    if is_instance(item, "igraph", "Graph"):
        return _from_igraph(item, names)
    matrix = item if is_sparse(item) else as_numbers(item)
    if matrix is None or matrix.ndim != 2:
        expected = "a networkx or igraph graph, or an adjacency matrix"
        if isinstance(item, str):
            expected += "; for SMILES, pass Molecules(...)"
        elif is_instance(item, "rdkit.Chem", "Mol"):
            expected += "; to drop labels, pass Graphs(Molecules(...), ...)"
        elif matrix is not None and matrix.ndim == 1:
            expected += "; put a single graph in a list"
        raise wrong_item(position, item, expected)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"item {position} has shape {matrix.shape}: an adjacency matrix is square")
    parts = _from_matrix(matrix, directed)
    return parts._replace(weights=None) if names.weight is None else parts


def attribute_names(item: Any, part: str) -> set[str]:
    """The attributes that a graph's nodes or edges have."""
    if is_instance(item, "networkx", "Graph"):
        rows = item.nodes(data=True) if part == "node" else item.edges(data=True)
        return {str(name) for row in rows for name in row[-1]}
    if is_instance(item, "igraph", "Graph"):
        names = item.vertex_attributes() if part == "node" else item.edge_attributes()
        return set(names) - {"_nx_name"}
    return set()


def _from_networkx(graph: Any, names: Attributes) -> GraphParts:
    number = dict(zip(graph, count()))
    directed, parallel = graph.is_directed(), graph.is_multigraph()
    ends: list[int] = []
    edges: list[Any] = []
    # Several times quicker than graph.edges(data=True).
    for node, neighbours in graph.adjacency():
        source = number[node]
        for neighbour, data in neighbours.items():
            target = number[neighbour]
            if directed or source <= target:
                if parallel:
                    ends += (source, target) * len(data)
                    edges += data.values()
                else:
                    ends += (source, target)
                    edges.append(data)
    nodes = [data for _, data in graph.nodes(data=True)]

    labels, attributes = _columns(nodes, names.node_label, names.node_attributes)
    edge_labels, weights = _columns(edges, names.edge_label, names.weight)
    return GraphParts(len(number), ends, directed, labels, edge_labels, weights, attributes)


def _columns(rows: list[Any], *names: str | None) -> list[list[Any] | None]:
    present = set().union(*rows) - {None} if any(rows) else ()
    return [[row.get(name) for row in rows] if name in present else None for name in names]


def _from_igraph(graph: Any, names: Attributes) -> GraphParts:
    def column(rows: Any, name: str | None) -> Any:
        return rows[name] if name in rows.attributes() else None

    return GraphParts(
        graph.vcount(),
        list(chain.from_iterable(graph.get_edgelist())),
        graph.is_directed(),
        column(graph.vs, names.node_label),
        column(graph.es, names.edge_label),
        column(graph.es, names.weight),
        column(graph.vs, names.node_attributes),
    )


def _from_matrix(matrix: Any, directed: bool) -> GraphParts:
    if is_sparse(matrix):
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        (sources, targets), weights = matrix.nonzero(), matrix.data
    else:
        sources, targets = matrix.nonzero()
        weights = matrix[sources, targets]
    if not directed:
        # The entries are in row order, so this is the same list for the transposed matrix.
        flipped = targets.argsort(kind="stable")
        directed = not (
            (sources == targets[flipped]).all()
            and (targets == sources[flipped]).all()
            and _equal_to_rounding(weights, weights[flipped])
        )
    kept = slice(None) if directed else sources <= targets
    ends: Any = np.column_stack([sources[kept], targets[kept]]).ravel()
    return GraphParts(matrix.shape[0], ends, directed, weights=weights[kept])


def _equal_to_rounding(left: Any, right: Any) -> bool:
    """Computed weights, such as distances, are often symmetric only up to their last digits."""
    if (left == right).all():
        return True
    return left.dtype.kind == "f" and np.allclose(left, right, 64 * np.finfo(left.dtype).eps, 0)


def to_networkx(graph: GraphArrays, names: Attributes) -> Any:
    """One graph, with its values under both the usual names and those they were read from."""
    import networkx as nx

    nodes: list[dict[Any, Any]] = [{} for _ in range(graph.node_offsets[1])]
    edges: list[dict[Any, Any]] = [{} for _ in graph.edges]
    columns = (
        (nodes, graph.node_labels),
        (edges, graph.edge_labels),
        (edges, graph.weights),
        (nodes, graph.node_attributes),
    )
    for spelling in (USUAL, names):
        for name, (rows, values) in zip(spelling, columns, strict=True):
            if values is not None:
                for row, value in zip(rows, values.tolist(), strict=True):
                    row[name] = value
    directed, ends = bool(graph.directed[0]), graph.edges.tolist()
    parallel = len({tuple(pair if directed else sorted(pair)) for pair in ends}) < len(ends)
    result = ((nx.Graph, nx.DiGraph), (nx.MultiGraph, nx.MultiDiGraph))[parallel][directed]()
    result.add_nodes_from(enumerate(nodes))
    result.add_edges_from((*pair, data) for pair, data in zip(ends, edges, strict=True))
    return result
