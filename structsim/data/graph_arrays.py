"""Many graphs as one set of flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from structsim.data.collection import UNUSABLE, as_numbers, first_unusable
from structsim.data.labels import BadLabelError, Labels
from structsim.data.ragged import Array, Selection, offsets_of, owner_of, select, sizes_of

# The fields of GraphArrays that a graph may lack.
CARRIED = ("node_labels", "edge_labels", "weights", "node_attributes")


class BadAttributesError(ValueError):
    """Node attributes that are not equally many finite numbers on every node."""


class GraphParts(NamedTuple):
    """One graph. A label or weight that it lacks is None, and so is a list of nothing else."""

    nodes: int
    ends: Sequence[int]  # source, target, source, target, ...
    directed: bool = False
    node_labels: Sequence[Any] | None = None
    edge_labels: Sequence[Any] | None = None
    weights: Sequence[Any] | None = None
    node_attributes: Sequence[Any] | None = None


@dataclass(frozen=True)
class GraphArrays:
    """Each graph numbers its own nodes from 0. An undirected edge is stored once."""

    node_offsets: Array
    edge_offsets: Array
    edges: Array  # (all edges, 2), uint32
    directed: Array  # one flag for each graph
    node_labels: Labels | None = None
    edge_labels: Labels | None = None
    weights: Array | None = None
    node_attributes: Array | None = None  # (all nodes, dimensions)

    @classmethod
    def join(cls, graphs: Sequence[GraphParts]) -> Self:
        node_offsets = offsets_of([graph.nodes for graph in graphs])
        edge_offsets = offsets_of([len(graph.ends) // 2 for graph in graphs])
        ends = [np.asarray(graph.ends, np.uint32) for graph in graphs]
        return cls(
            node_offsets,
            edge_offsets,
            np.concatenate([np.empty(0, np.uint32), *ends]).reshape(-1, 2),
            np.array([graph.directed for graph in graphs], bool),
            _joined_labels([graph.node_labels for graph in graphs], node_offsets, "node"),
            _joined_labels([graph.edge_labels for graph in graphs], edge_offsets, "edge"),
            _joined_weights([graph.weights for graph in graphs], edge_offsets),
            _joined_attributes([graph.node_attributes for graph in graphs], node_offsets),
        )

    def select(self, selection: Selection) -> "GraphArrays":
        node_offsets, nodes = select(self.node_offsets, selection)
        edge_offsets, edges = select(self.edge_offsets, selection)
        ends, directed = self.edges[edges], self.directed[selection]
        return self.keeping(nodes, node_offsets, edges, edge_offsets, ends, directed)

    def keeping(
        self,
        nodes: Selection,
        node_offsets: Array,
        edges: Selection,
        edge_offsets: Array,
        ends: Array,
        directed: Array,
    ) -> "GraphArrays":
        """Other graphs, whose nodes and edges carry what the selected ones do here."""
        return GraphArrays(
            node_offsets,
            edge_offsets,
            ends,
            directed,
            None if self.node_labels is None else self.node_labels[nodes],
            None if self.edge_labels is None else self.edge_labels[edges],
            None if self.weights is None else self.weights[edges],
            None if self.node_attributes is None else self.node_attributes[nodes],
        )

    def ends(self) -> tuple[Array, Array]:
        """Each edge's source and target, with nodes numbered through all the graphs."""
        first_node = np.repeat(self.node_offsets[:-1], sizes_of(self.edge_offsets))
        return self.edges[:, 0] + first_node, self.edges[:, 1] + first_node

    def arcs(self) -> tuple[Array, Array, Array]:
        """Every way to step along an edge: its source, its target and the edge's position.

        Nodes are numbered through all the graphs. An undirected edge gives two arcs, and a
        self-loop one.
        """
        edge_counts, (sources, targets) = sizes_of(self.edge_offsets), self.ends()
        back = np.flatnonzero(np.repeat(~self.directed, edge_counts) & (sources != targets))
        return (
            np.concatenate([sources, targets[back]]).astype(np.uint32),
            np.concatenate([targets, sources[back]]).astype(np.uint32),
            np.concatenate([np.arange(len(sources)), back]),
        )


def _joined_labels(
    per_graph: Sequence[Sequence[Any] | None], offsets: Array, part: str
) -> Labels | None:
    if all(labels is None for labels in per_graph):
        return None
    joined: list[Any] = []
    for labels, size in zip(per_graph, sizes_of(offsets).tolist(), strict=True):
        joined += [None] * size if labels is None else labels
    try:
        result = Labels.of(joined)
    except BadLabelError as error:
        position = owner_of(offsets, error.position)
        raise ValueError(f"item {position}: the {part} label {error}") from None
    if all(value is None for value in result.values):
        return None
    if any(value is None for value in result.values):
        unlabelled = next(i for i, label in enumerate(joined) if label is None)
        raise ValueError(
            f"item {owner_of(offsets, unlabelled)} has unlabelled {part}s, while other {part}s "
            f"have labels: label them all, or pass Graphs(..., {part}_label=None)"
        )
    return result


def _joined_weights(per_graph: Sequence[Sequence[Any] | None], offsets: Array) -> Array | None:
    if all(weights is None for weights in per_graph):
        return None
    joined = np.ones(offsets[-1])
    for position, weights in enumerate(per_graph):
        if weights is None or not len(weights):
            continue
        if not isinstance(weights, np.ndarray):
            weights = [1 if weight is None else weight for weight in weights]
        numbers = as_numbers(weights)
        if numbers is None or numbers.ndim != 1:
            raise TypeError(
                f"item {position} has edge weights that are not numbers: "
                "convert them, or pass Graphs(..., weight=None)"
            )
        joined[offsets[position] : offsets[position + 1]] = numbers
    if (edge := first_unusable(joined)) is not None:
        position = owner_of(offsets, edge)
        raise ValueError(f"item {position} has an edge weight that is {UNUSABLE}: remove that edge")
    return None if (joined == 1).all() else joined


def _joined_attributes(per_graph: Sequence[Sequence[Any] | None], offsets: Array) -> Array | None:
    if all(rows is None or all(row is None for row in rows) for rows in per_graph):
        return None
    blocks: list[Array] = []
    for position, (rows, size) in enumerate(zip(per_graph, sizes_of(offsets), strict=True)):
        if not size:
            continue
        block = None if rows is None or any(row is None for row in rows) else as_numbers(rows)
        if block is None or not block.size or (blocks and block.size != size * blocks[0].shape[1]):
            raise BadAttributesError(
                f"the node attributes of item {position} are missing, uneven or not numbers: give "
                "every node equally many numbers, or pass Graphs(..., node_attributes=None)"
            )
        blocks.append(block.reshape(size, -1))
    joined = np.concatenate(blocks, dtype=np.float64)
    if (node := first_unusable(joined)) is not None:
        raise BadAttributesError(
            f"item {owner_of(offsets, node)} has a node attribute that is {UNUSABLE}"
        )
    return joined
