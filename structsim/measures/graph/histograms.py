"""Baselines that ignore how a graph is put together."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from structsim.data.graphs import Graphs
from structsim.data.labels import Labels, content_hash
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.feature.places import Places
from structsim.measures.graph.algorithms.views import edge_hashes, node_hashes


def _names(labels: Labels | None) -> Mapping[int, str]:
    if labels is None:
        return {content_hash(None): "*"}
    return dict(zip(labels.hashes().tolist(), map(str, labels.tolist()), strict=True))


@dataclass
class VertexHistogram(FeatureMeasure[Graphs]):
    """Count nodes by their label. Edges play no part.

    >>> VertexHistogram()([[0]], [[0, 1], [1, 0]])
    2.0
    """

    match: str = "dot"

    takes = Graphs
    short_name = "vh"

    def check_items(self, x: Graphs, y: Graphs) -> None:
        x.check_labels_match(y, "node")

    def count(self, items: Graphs) -> Counts:
        return Counts.tally(node_hashes(items.arrays), items.arrays.node_offsets)

    def locate(self, items: Graphs) -> Iterator[Places]:
        yield Places.of_rows(node_hashes(items.arrays))

    def feature_names(self, items: Graphs) -> Mapping[int, str]:
        return _names(items.arrays.node_labels)


@dataclass
class EdgeHistogram(FeatureMeasure[Graphs]):
    """Count edges by their label, each once. Weights and direction are not used.

    >>> EdgeHistogram()([[1]], [[1, 1], [1, 0]])
    2.0
    """

    match: str = "dot"

    takes = Graphs
    short_name = "eh"

    def check_items(self, x: Graphs, y: Graphs) -> None:
        x.check_labels_match(y, "edge")

    def count(self, items: Graphs) -> Counts:
        return Counts.tally(edge_hashes(items.arrays), items.arrays.edge_offsets)

    def locate(self, items: Graphs) -> Iterator[Places]:
        yield Places.of_pairs(edge_hashes(items.arrays), *items.arrays.ends())

    def feature_names(self, items: Graphs) -> Mapping[int, str]:
        return _names(items.arrays.edge_labels)
