"""The Weisfeiler-Lehman subtree kernel."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from structsim.compiled.hashing import combine, mix
from structsim.compiled.jit import jit
from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.labels import label_names
from structsim.data.ragged import Array, batches
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import sides
from structsim.measures.comparisons import Combined
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import OCCURRENCES_PER_BATCH, FeatureMeasure
from structsim.measures.feature.places import Places
from structsim.measures.feature.product import LayoutProduct
from structsim.measures.graph.algorithms.views import edge_hashes, node_hashes
from structsim.messages import check_flag, check_integer

_LONGEST_TREE = 200


@dataclass
class WeisfeilerLehman(FeatureMeasure[Graphs]):
    """Count node labels at levels 0 to ``iterations`` (Shervashidze et al., 2011).

    A node's next label is its label with the multiset of (edge label, neighbour's label). In- and
    out-neighbours are told apart, and an undirected edge leads both ways. Unlabelled nodes share
    one label. A self-loop makes a node its own neighbour once, parallel edges each count, and
    weights are not used. ``match="min"`` is the optimal-assignment kernel.

    >>> edge = [[0, 1], [1, 0]]
    >>> WeisfeilerLehman(iterations=2)(edge, edge)
    12.0
    """

    iterations: int = 5
    edge_labels: bool = True
    match: str = "dot"

    takes = Graphs
    short_name = "wl"

    def check(self) -> None:
        super().check()
        check_integer("iterations", self.iterations, 0, 1000)
        check_flag("edge_labels", self.edge_labels)

    def check_items(self, x: Graphs, y: Graphs) -> None:
        x.check_labels_match(y, "node")
        if self.edge_labels and self.iterations:
            x.check_labels_match(y, "edge")

    def occurrences(self, items: Graphs) -> Array:
        return items.sizes * (self.iterations + 1)

    def count(self, items: Graphs) -> Counts:
        labels = self.labels_by_level(items.arrays)
        return Counts.tally(labels.ravel(), items.arrays.node_offsets * labels.shape[1])

    def compare_depths(
        self, depths: Sequence[int], x: Graphs, y: Graphs | None, workers: Workers
    ) -> list[Comparison]:
        """Each level is refined, counted and indexed once. A depth adds up its levels."""
        deepest = replace(self, iterations=int(max(depths)))
        deepest.check_items(x, x if y is None else y)

        def count_levels(items: Graphs) -> list[Counts]:
            labels = deepest.labels_by_level(items.arrays)
            return [Counts.tally(level, items.arrays.node_offsets) for level in labels.T]

        parts: list[Graphs] = []
        for items in sides(x, y):
            self.report_empty(items, items.sizes)
            parts += map(items.part, batches(items.sizes, OCCURRENCES_PER_BATCH))
        by_level = zip(*workers.map(count_levels, parts, label="counting features"), strict=True)
        levels = [
            LayoutProduct(Counts.concatenate(list(level)), len(x), self.takes_minimum, workers)
            for level in by_level
        ]
        return [self.matched(Combined(levels[: depth + 1]), workers) for depth in depths]

    def locate(self, items: Graphs) -> Iterator[Places]:
        """A subtree stands at its root. A few levels would otherwise cover a whole small graph."""
        yield Places.of_rows(self.labels_by_level(items.arrays))

    def feature_names(self, items: Graphs) -> Mapping[int, str]:
        """The level and the subtree. A long one is cut after the neighbours, and gets its id."""
        graphs = items.arrays
        own = label_names(graphs.node_labels, graphs.node_offsets[-1], "*")
        bonds = label_names(graphs.edge_labels if self.edge_labels else None, len(graphs.edges), "")
        sources, targets, edges = graphs.arcs()
        directed = np.repeat(graphs.directed, np.diff(graphs.edge_offsets))[edges].tolist()
        around: list[list[tuple[str, int]]] = [[] for _ in own]
        for source, target, edge, one_way in zip(sources, targets, edges, directed, strict=True):
            around[source].append((f"{bonds[edge]}{'>' if one_way else '-'}", target))
            if one_way:
                around[target].append((f"{bonds[edge]}<", source))
        names, trees, below = {}, {}, own
        for level, labels in enumerate(self.labels_by_level(graphs).T.tolist()):
            for key, node in dict(zip(labels, range(len(own)), strict=True)).items():
                is_whole = all(below[other] for _, other in around[node])
                tree = _tree(own[node], around[node], below) if level else own[node]
                if level < 2 or (is_whole and len(tree) <= _LONGEST_TREE):
                    trees[key], names[key] = tree, f"level {level}: {tree}"
                else:
                    names[key] = f"level {level}: {_tree(own[node], around[node], own)} #{key:016x}"
            below = [trees.get(key, "") for key in labels]
        return names

    def labels_by_level(self, graphs: GraphArrays) -> Array:
        """Each node's hashed label at each level."""
        nodes = graphs.node_offsets[-1]
        sources, targets, edges = graphs.arcs()
        labels = np.empty((nodes, self.iterations + 1), np.uint64)
        labels[:, 0] = node_hashes(graphs)
        arc_labels = edge_hashes(graphs, self.edge_labels)[edges]
        sums = np.zeros((2, nodes), np.uint64)
        _refine(sources, targets, arc_labels, bool(graphs.directed.any()), sums, labels)
        return labels


def _tree(root: str, branches: list[tuple[str, int]], below: list[str]) -> str:
    return f"{root}({', '.join(sorted(edge + below[node] for edge, node in branches))})"


@jit
def _refine(
    sources: Array, targets: Array, arc_labels: Array, directed: bool, sums: Array, labels: Array
) -> None:
    """A multiset's hash is the sum of its members' hashes, which needs no sort."""
    outward, inward = sums[0], sums[1 if directed else 0]
    for node in range(len(labels)):
        labels[node, 0] = mix(labels[node, 0])
    for level in range(labels.shape[1] - 1):
        for arc in range(len(sources)):
            outward[sources[arc]] += combine(labels[targets[arc], level], arc_labels[arc])
            if directed:
                inward[targets[arc]] += combine(labels[sources[arc], level], arc_labels[arc])
        for node in range(len(labels)):
            label = combine(labels[node, level], outward[node])
            labels[node, level + 1] = combine(label, inward[node])
            outward[node] = inward[node] = 0
