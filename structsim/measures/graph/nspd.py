"""The neighbourhood subgraph pairwise distance kernel."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from structsim.compiled.hashing import combine, mix
from structsim.compiled.jit import inline, jit
from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.ragged import Array
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import OCCURRENCES_PER_BATCH, FeatureMeasure
from structsim.measures.feature.places import Places
from structsim.measures.graph.algorithms.views import (
    Adjacency,
    edge_hashes,
    node_hashes,
    undirected,
)
from structsim.messages import check_flag, check_integer

_ROUNDS = 3
_FAR = 255


@dataclass
class NSPD(FeatureMeasure[Graphs]):
    """Count pairs of neighbourhoods by their centres' distance (Costa and De Grave, 2010).

    For each r up to ``radius`` and d up to ``distance``, a feature is an unordered pair of nodes d
    hops apart (a node with itself at 0), keyed by the subgraphs induced within r hops of each. Two
    subgraphs are equal if three Weisfeiler-Lehman rounds, from each node's label and distance to
    the centre, cannot tell them apart. With ``balanced``, the counts of each (r, d) are scaled to
    length 1, as in the paper. Weights and direction are not used.

    >>> NSPD(radius=0, distance=1, balanced=False)([[0, 1], [1, 0]], [[0, 1], [1, 0]])
    5.0
    """

    radius: int = 3
    distance: int = 4
    balanced: bool = True
    match: str = "dot"

    takes = Graphs

    def check(self) -> None:
        super().check()
        check_integer("radius", self.radius, 0, 100)
        check_integer("distance", self.distance, 0, 100)
        check_flag("balanced", self.balanced)

    def check_items(self, x: Graphs, y: Graphs) -> None:
        x.check_labels_match(y, "node")
        x.check_labels_match(y, "edge")

    def occurrences(self, items: Graphs) -> Array:
        """Those of one radius and distance, which are tallied together."""
        return np.array(items.sizes * np.maximum(4, items.sizes // 50))

    def count(self, items: Graphs) -> Counts:
        return Counts.side_by_side(self._blocks(items.arrays))

    def locate(self, items: Graphs) -> Iterator[Places]:
        for block, ids, ones, others in self._pairs(items.arrays):
            yield Places.of_pairs(Counts.ids_beside(ids, block), ones, others)

    def feature_names(self, items: Graphs) -> Mapping[int, str]:
        names = {}
        for position, block in enumerate(self._blocks(items.arrays)):
            radius, distance = divmod(position, self.distance + 1)
            for key in Counts.ids_beside(block.ids, position).tolist():
                names[key] = f"radius {radius}, distance {distance} #{key:016x}"
        return names

    def _blocks(self, graphs: GraphArrays) -> list[Counts]:
        """The counts of each radius and distance."""
        pieces: list[list[Counts]] = [[] for _ in range((self.radius + 1) * (self.distance + 1))]
        for block, ids, ones, _ in self._pairs(graphs):
            pieces[block].append(Counts.tally(ids, np.searchsorted(ones, graphs.node_offsets)))
        blocks = map(Counts.add_pieces, pieces)
        return [block.unit_rows() if self.balanced else block for block in blocks]

    def _pairs(self, graphs: GraphArrays) -> Iterator[tuple[int, Array, Array, Array]]:
        """Runs of pairs of one block: its position, the pairs' ids, and their two centres."""
        adjacency, nodes = Adjacency.of(undirected(graphs)), graphs.node_offsets[-1]
        arcs, node_labels = adjacency[:2], node_hashes(graphs)
        hops, ball = np.full(nodes, _FAR, np.uint8), np.empty(nodes + 1, np.uint32)
        shapes = np.empty((self.radius + 1, nodes), np.uint64)
        labels = np.empty((2, nodes), np.uint64)
        _hash_balls(
            *arcs, edge_hashes(graphs)[adjacency.edges], node_labels, hops, ball, labels, shapes
        )

        pairs, first = np.empty((3, nodes + 4 * OCCURRENCES_PER_BATCH), np.uint32), 0
        while True:
            first, found = _list_pairs(*arcs, first, self.distance, hops, ball, pairs)
            for distance in range(self.distance + 1):
                ones, others = pairs[:2, :found].compress(pairs[2, :found] == distance, axis=1)
                for radius, shape in enumerate(shapes):
                    block = radius * (self.distance + 1) + distance
                    yield block, shape[ones] + shape[others], ones, others
            if first >= nodes:
                return


@inline
def _gather(
    starts: Array, targets: Array, centre: int, depth: int, hops: Array, ball: Array
) -> int:
    """Put the nodes within some hops in ``ball``, nearest first, and return how many they are."""
    ball[0], hops[centre], size, head = centre, 0, 1, 0
    while head < size and hops[ball[head]] < depth:
        node = ball[head]
        head += 1
        for neighbour in targets[starts[node] : starts[node + 1]]:
            ball[size] = neighbour
            size += hops[neighbour] == _FAR
            hops[neighbour] = min(hops[neighbour], hops[node] + 1)
    return size


@jit
def _hash_balls(
    starts: Array,
    targets: Array,
    arc_labels: Array,
    node_labels: Array,
    hops: Array,
    ball: Array,
    labels: Array,
    shapes: Array,
) -> None:
    for centre in range(len(node_labels)):
        whole, size = _gather(starts, targets, centre, len(shapes) - 1, hops, ball), 0
        for radius in range(len(shapes)):
            while size < whole and hops[ball[size]] <= radius:
                size += 1
            for node in ball[:size]:
                labels[0, node] = combine(mix(node_labels[node]), np.uint64(hops[node]))
            for step in range(_ROUNDS):
                old, new, total = labels[step & 1], labels[~step & 1], np.uint64(0)
                for node in ball[:size]:
                    around = np.uint64(0)
                    for arc in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
                        if hops[targets[arc]] <= radius:
                            around += combine(old[targets[arc]], arc_labels[arc])
                    new[node] = combine(old[node], around)
                    total += new[node]
            shapes[radius, centre] = mix(total)
        for node in ball[:whole]:
            hops[node] = _FAR


@jit
def _list_pairs(
    starts: Array, targets: Array, centre: int, depth: int, hops: Array, ball: Array, pairs: Array
) -> tuple[int, int]:
    """List both nodes and their distance while there is room. Returns the next centre and count."""
    found = 0
    while centre < len(hops) and found + len(hops) < pairs.shape[1]:
        for node in ball[: _gather(starts, targets, centre, depth, hops, ball)]:
            pairs[0, found], pairs[1, found], pairs[2, found] = centre, node, hops[node]
            found += node >= centre
            hops[node] = _FAR
        centre += 1
    return centre, found
