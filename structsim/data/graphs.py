"""Graphs, with optional node labels, edge labels, weights and direction."""

from typing import Any, Self

import numpy as np

from structsim.data.collection import Collection, is_instance, is_sparse
from structsim.data.graph_arrays import GraphArrays
from structsim.data.graph_sources import Attributes, attribute_names, graph_parts, is_graph_object
from structsim.data.ragged import Array, Selection, sizes_of
from structsim.messages import notify, suggestion

_USUAL = Attributes("label", "label", "weight")


class Graphs(Collection):
    """Graphs from networkx, igraph or adjacency matrices.

    ``node_label``, ``edge_label`` and ``weight`` name the attributes to read; None leaves one out.
    A matrix's entries are weights, and a symmetric matrix is undirected unless ``directed`` is set.

    >>> import networkx as nx
    >>> Graphs([nx.path_graph(3), np.ones((2, 2))]).sizes
    array([3, 2])
    """

    noun = "graphs"
    _arrays: GraphArrays | None = None
    _attributes = _USUAL
    _directed = False

    def __init__(
        self,
        items: Any,
        node_label: str | None = "label",
        edge_label: str | None = "label",
        weight: str | None = "weight",
        *,
        directed: bool = False,
        ids: Any = None,
        target: Any = None,
    ) -> None:
        self._attributes, self._directed = Attributes(node_label, edge_label, weight), directed
        if isinstance(items, GraphArrays):
            self._arrays = items
        else:
            graphs = self._listed(items, single=_is_one_graph(items))
            self._arrays = GraphArrays.join(
                [graph_parts(i, g, self._attributes, directed) for i, g in enumerate(graphs)]
            )
            self._check_attributes(graphs)
        super().__init__(items, ids=ids, target=target)

    def _check_attributes(self, graphs: list[Any]) -> None:
        arrays = self.arrays
        found = (arrays.node_labels, arrays.edge_labels, arrays.weights)
        for option, name, usual, values in zip(
            Attributes._fields, self._attributes, _USUAL, found, strict=True
        ):
            part = "node" if option == "node_label" else "edge"
            if name is None or values is not None or (name == usual and part == "edge"):
                continue
            present = sorted(set().union(*(attribute_names(graph, part) for graph in graphs)))
            if name == usual and present:
                notify(
                    f"nodes have the attributes {', '.join(map(repr, present))} but no 'label', so "
                    "they count as unlabelled: choose one, or None, with Graphs(..., node_label=)"
                )
            has_parts = (arrays.node_offsets if part == "node" else arrays.edge_offsets)[-1] > 0
            if name != usual and name not in present and has_parts:
                way_out = suggestion(name, present) if present else f"pass {option}=None"
                raise ValueError(f"no {part} has the attribute {name!r}: {way_out}")

    @classmethod
    def of(cls, items: Any, like: Self | None = None) -> Self:
        if isinstance(items, cls):
            return items
        from structsim.data.molecules import Molecules

        graphs = cls._listed(items, single=_is_one_graph(items))
        is_smiles = isinstance(like, Molecules) and any(isinstance(g, str) for g in graphs)
        if is_smiles or any(is_instance(graph, "rdkit.Chem", "Mol") for graph in graphs[:1]):
            return Molecules(graphs)  # type: ignore[return-value]
        if like is None:
            return cls(graphs)
        # Graphs taken out of a collection carry their labels under the usual names.
        taken_out = graphs and getattr(graphs[0], "graph", {}).get("source") == "structsim"
        names = [
            usual if taken_out and name is not None else name
            for name, usual in zip(like._attributes, _USUAL, strict=True)
        ]
        return cls(graphs, *names, directed=like._directed)

    def check_labels_match(self, other: "Graphs", part: str) -> None:
        """Raise if the nodes (or edges) of one collection have labels and the other's have none."""
        sides = [
            getattr(arrays, f"{part}_labels") is None
            for arrays in (self.arrays, other.arrays)
            if getattr(arrays, f"{part}_offsets")[-1]
        ]
        if len(set(sides)) > 1:
            raise ValueError(
                f"cannot compare graphs that have {part} labels with graphs that have none: "
                f"label both, or pass Graphs(..., {part}_label=None)"
            )

    @property
    def arrays(self) -> GraphArrays:
        assert self._arrays is not None
        return self._arrays

    @property
    def sizes(self) -> Array:
        return sizes_of(self.arrays.node_offsets)

    def __len__(self) -> int:
        return len(self.arrays.directed)

    def _item(self, position: int) -> Any:
        import networkx as nx

        arrays = self.arrays.select(slice(position, position + 1))
        edges = [(source, target, {}) for source, target in arrays.edges.tolist()]  # type: ignore[var-annotated]
        for name, values in (("label", arrays.edge_labels), ("weight", arrays.weights)):
            if values is not None:
                for edge, value in zip(edges, values.tolist(), strict=True):
                    edge[2][name] = value
        directed = bool(arrays.directed[0])
        distinct = {edge[:2] if directed else frozenset(edge[:2]) for edge in edges}
        kinds = (
            (nx.Graph, nx.DiGraph)
            if len(distinct) == len(edges)
            else (nx.MultiGraph, nx.MultiDiGraph)
        )
        graph = kinds[directed](source="structsim")
        graph.add_nodes_from(range(arrays.node_offsets[1]))
        if arrays.node_labels is not None:
            nx.set_node_attributes(graph, dict(enumerate(arrays.node_labels.tolist())), "label")
        graph.add_edges_from(edges)
        return graph

    def _keep(self, selection: Selection) -> None:
        if self._arrays is not None:
            self._arrays = self._arrays.select(selection)


def _is_one_graph(items: Any) -> bool:
    is_matrix = is_sparse(items) or (isinstance(items, np.ndarray) and items.ndim == 2)
    return is_matrix or is_graph_object(items) or is_instance(items, "rdkit.Chem", "Mol")
