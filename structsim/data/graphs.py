"""Graphs, with optional node labels, edge labels, weights and direction."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from structsim.data.collection import Collection, is_instance, is_sparse
from structsim.data.graph_arrays import CARRIED, BadAttributesError, GraphArrays
from structsim.data.graph_sources import (
    USUAL,
    Attributes,
    attribute_names,
    graph_parts,
    is_graph_object,
    looks_like_gml,
    to_networkx,
)
from structsim.data.ragged import Array, Selection, sizes_of
from structsim.messages import notify, suggestion


class Graphs(Collection):
    """Graphs from networkx, igraph or adjacency matrices.

    ``node_label``, ``edge_label``, ``weight`` and ``node_attributes`` (a number or a vector) name
    the attributes to read; None leaves one out. A matrix's entries are weights, and a symmetric
    matrix is undirected unless ``directed`` is set.

    >>> import networkx as nx
    >>> Graphs([nx.path_graph(3), np.ones((2, 2))]).sizes
    array([3, 2])
    """

    noun = "graphs"
    _arrays: GraphArrays | None = None
    attribute_names = USUAL
    _directed = False

    def __init__(
        self,
        items: Any,
        node_label: str | None = "label",
        edge_label: str | None = "label",
        weight: str | None = "weight",
        node_attributes: str | None = "attributes",
        *,
        directed: bool = False,
        ids: Any = None,
        target: Any = None,
    ) -> None:
        self.attribute_names = Attributes(node_label, edge_label, weight, node_attributes)
        self._directed = directed
        if isinstance(items, GraphArrays):
            self._arrays = items
        elif isinstance(items, Graphs):
            fields = zip(CARRIED, self.attribute_names, strict=True)
            dropped: dict[str, Any] = {field: None for field, name in fields if name is None}
            self._arrays = replace(items.arrays, **dropped)
        else:
            graphs = self._listed(items, single=_is_one_graph(items))
            parts = [
                graph_parts(i, g, self.attribute_names, directed) for i, g in enumerate(graphs)
            ]
            try:
                self._arrays = GraphArrays.join(parts)
            except BadAttributesError as error:
                if node_attributes != USUAL.node_attributes:
                    raise
                # The user never asked for them, and most measures do not need them.
                notify(f"node attributes are left out, because {error}")
                self._arrays = GraphArrays.join([p._replace(node_attributes=None) for p in parts])
            self._check_attributes(graphs)
        super().__init__(items, ids=ids, target=target)

    def _check_attributes(self, graphs: list[Any]) -> None:
        arrays = self.arrays
        if (
            self.attribute_names.node_label == "label"
            and graphs
            and all(map(looks_like_gml, graphs))
        ):
            notify(
                "the nodes' labels look like names from a GML file, which no two graphs share: "
                "if they are, pass Graphs(..., node_label=None)"
            )
        found = [getattr(arrays, field) for field in CARRIED]
        for option, name, usual, values in zip(
            Attributes._fields, self.attribute_names, USUAL, found, strict=True
        ):
            part = "node" if option.startswith("node") else "edge"
            is_optional = option != "node_label" or arrays.node_attributes is not None
            if name is None or values is not None or (name == usual and is_optional):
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
        from structsim.data.molecules import Molecules

        if isinstance(items, Molecules):
            return Molecules.of(items, like)  # type: ignore[arg-type, return-value]
        if isinstance(items, cls):
            return items
        graphs = cls._listed(items, single=_is_one_graph(items))
        is_smiles = isinstance(like, Molecules) and any(isinstance(g, str) for g in graphs)
        if is_smiles or any(is_instance(graph, "rdkit.Chem", "Mol") for graph in graphs):
            molecules: Any = Molecules.of(graphs, like)  # type: ignore[arg-type]
            if like is None or like.attribute_names == USUAL:
                return molecules  # type: ignore[no-any-return]
            graphs = molecules
        return (
            cls(graphs)
            if like is None
            else cls(graphs, *like.attribute_names, directed=like._directed)
        )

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

    def check_attributes_match(self, other: "Graphs", needed_by: object = None) -> None:
        """Raise unless both have equally many node attributes; and some, if those are needed."""
        widths = {
            0 if arrays.node_attributes is None else arrays.node_attributes.shape[1]
            for arrays in (self.arrays, other.arrays)
            if arrays.node_offsets[-1]
        }
        if len(widths) > 1:
            raise ValueError(
                f"cannot compare graphs that have {min(widths)} node attributes with graphs that "
                f"have {max(widths)}: give both the same ones"
            )
        if needed_by is not None and widths == {0}:
            raise ValueError(
                f"{needed_by!r} needs node attributes, and these graphs have none: "
                "name them with Graphs(..., node_attributes=), or choose another measure"
            )

    def with_arrays(self, arrays: GraphArrays) -> "Graphs":
        """The same items, changed into other graphs."""
        graphs = Graphs(arrays)
        graphs._ids = self._ids
        return graphs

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
        return to_networkx(self.arrays.select(slice(position, position + 1)), self.attribute_names)

    def _keep(self, selection: Selection) -> None:
        if self._arrays is not None:
            self._arrays = self._arrays.select(selection)


def _is_one_graph(items: Any) -> bool:
    is_matrix = is_sparse(items) or (isinstance(items, np.ndarray) and items.ndim == 2)
    return is_matrix or is_graph_object(items) or is_instance(items, "rdkit.Chem", "Mol")
