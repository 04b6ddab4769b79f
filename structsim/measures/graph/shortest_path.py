"""The shortest-path kernel."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from structsim.compiled.hashing import combine, mix
from structsim.compiled.jit import jit
from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.labels import label_names
from structsim.data.ragged import Array, batches, owner_of, owners, sizes_of
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import OCCURRENCES_PER_BATCH, FeatureMeasure
from structsim.measures.feature.places import Places
from structsim.measures.graph.algorithms.traversal import Traversal
from structsim.measures.graph.algorithms.views import check_not_negative, node_hashes
from structsim.messages import check_flag, check_positive


class _Pairs(NamedTuple):
    """The pairs of a run of source nodes, as a ragged array."""

    sources: slice
    offsets: Array
    ids: Array
    targets: Array
    distances: Array


@dataclass
class ShortestPath(FeatureMeasure[Graphs]):
    """Count pairs of distinct connected nodes by their labels and distance (Borgwardt and Kriegel,
    2005).

    Pairs are unordered, or ordered in directed graphs. Weights are lengths, and must not be
    negative. Distances are equal if they agree to 9 significant digits or, with ``bin_width``, if
    floor(distance / bin_width) does. Edge labels and self-loops play no part.

    >>> path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> ShortestPath()(path, path)
    5.0
    """

    labels: bool = True
    bin_width: float | None = None
    match: str = "dot"

    takes = Graphs
    short_name = "sp"

    def check(self) -> None:
        super().check()
        check_flag("labels", self.labels)
        if self.bin_width is not None:
            check_positive("bin_width", self.bin_width)

    def check_items(self, x: Graphs, y: Graphs) -> None:
        if self.labels:
            x.check_labels_match(y, "node")
        directions: set[bool] = set()
        for items in (x, y):
            graphs = items.arrays
            directions.update(np.unique(graphs.directed[sizes_of(graphs.edge_offsets) > 0]))
            check_not_negative(items, self)
        if len(directions) > 1:
            raise ValueError(
                "ShortestPath cannot compare directed graphs with undirected ones: convert one "
                "kind, or read all adjacency matrices as directed with Graphs(..., directed=True)"
            )

    def occurrences(self, items: Graphs) -> Array:
        return np.array(items.sizes**2 // 4)

    def count(self, items: Graphs) -> Counts:
        pieces = []
        for pairs in self._pairs(items.arrays):
            start, stop = pairs.sources.start, pairs.sources.stop
            first_sources = items.arrays.node_offsets.clip(start, stop) - start
            pieces.append(Counts.tally(pairs.ids, pairs.offsets[first_sources]))
        return Counts.add_pieces(pieces)

    def locate(self, items: Graphs) -> Iterator[Places]:
        for pairs in self._pairs(items.arrays):
            sources = pairs.sources.start + owners(pairs.offsets)
            yield Places.of_pairs(pairs.ids, sources, pairs.targets)

    def feature_names(self, items: Graphs) -> Mapping[int, str]:
        graphs, names = items.arrays, {}
        own = label_names(graphs.node_labels if self.labels else None, graphs.node_offsets[-1], "*")
        for pairs in self._pairs(graphs):
            for key, place in zip(*np.unique(pairs.ids, return_index=True), strict=True):
                source = pairs.sources.start + owner_of(pairs.offsets, place)
                directed = graphs.directed[owner_of(graphs.node_offsets, source)]
                ends = [own[source], own[pairs.targets[place]]]
                joined = " to ".join(ends) if directed else " and ".join(sorted(ends))
                distance = pairs.distances[place] * (self.bin_width or 1)
                names[int(key)] = f"{joined} at {distance:.9g}{'+' if self.bin_width else ''}"
        return names

    def _pairs(self, graphs: GraphArrays) -> Iterator[_Pairs]:
        traversal = Traversal(graphs)
        labels = node_hashes(graphs, self.labels)
        directed = np.repeat(graphs.directed, sizes_of(graphs.node_offsets))
        for sources in batches(traversal.reach, 2 * OCCURRENCES_PER_BATCH):
            offsets, targets, distances = traversal.search(sources)
            _drop_repeats(sources.start, directed, offsets, targets, distances)
            targets, distances = targets[: offsets[-1]], distances[: offsets[-1]]
            if self.bin_width is not None:
                distances = np.floor(_nine_digits(distances / self.bin_width))
            elif graphs.weights is not None:
                distances = _nine_digits(distances)
            ids = np.empty(len(targets), np.uint64)
            _hash(sources.start, directed, labels, offsets, targets, distances.view(np.uint64), ids)
            yield _Pairs(sources, offsets, ids, targets, distances)


def _nine_digits(values: Array) -> Array:
    """Round to 9 significant digits. Whole numbers below a billion come back unchanged."""
    # The nudge sends a decimal tie the same way, whatever order its sum was taken in.
    nudged = np.maximum(values, 1e-290) * (1 + 1e-13)
    scale = 10.0 ** (8 - np.floor(np.log10(nudged)))
    digits = np.rint(nudged * scale)
    # 9.999999996 and 10 must give the same bits.
    carried = digits == 1e9
    digits[carried] = 1e8
    scale[carried] = 10.0 ** (7 - np.floor(np.log10(nudged[carried])))
    return np.where(values > 0, digits / scale, 0.0)


@jit
def _drop_repeats(
    first: int, directed: Array, offsets: Array, targets: Array, distances: Array
) -> None:
    """In place, drop each source itself, and one of the two orders of an undirected pair."""
    size = start = np.uint64(0)
    for index in range(len(offsets) - 1):
        source, stop = first + index, np.uint64(offsets[index + 1])
        least = 0 if directed[source] else source
        for entry in range(start + np.uint64(1), stop):
            target = targets[entry]
            targets[size], distances[size] = target, distances[entry]
            size += np.uint64(target >= least)
        start, offsets[index + 1] = stop, size


@jit
def _hash(
    first: int,
    directed: Array,
    labels: Array,
    offsets: Array,
    targets: Array,
    distance_bits: Array,
    ids: Array,
) -> None:
    for index in range(len(offsets) - 1):
        own = mix(labels[first + index])
        if directed[first + index]:
            own = mix(own)  # the sum below then tells the two ends apart
        for entry in range(np.uint64(offsets[index]), np.uint64(offsets[index + 1])):
            ids[entry] = combine(own + mix(labels[targets[entry]]), distance_bits[entry])
