"""The GraphHopper kernel."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.graphs import Graphs
from structsim.data.ragged import Array, batches, offsets_of, owners
from structsim.engine.contract import Comparison
from structsim.engine.machine import require_memory
from structsim.engine.workers import Workers
from structsim.measures.base import sides
from structsim.measures.graph.algorithms.attributes import WithScale, attributes_of
from structsim.measures.graph.algorithms.flood import flood
from structsim.measures.graph.algorithms.views import Adjacency, node_hashes
from structsim.measures.pair import PairMeasure, Prepared
from structsim.messages import check_choice, check_flag, check_integer


@dataclass
class GraphHopper(WithScale, PairMeasure[Graphs]):
    """Compare the nodes along all pairs of equally long shortest paths (Feragen et al., 2013).

    k(G, H) sums a node kernel over the i-th nodes of each shortest path of G and each of H with as
    many nodes. Paths are ordered, count hops, follow direction, and include single nodes; with
    ``max_length``, only those of at most so many hops count. With a and b the attributes over
    ``scale``, the node kernel is exp(-mean((a - b)²)) or, if ``"linear"``, a·b; it is 1 for graphs
    with no attributes, and 0 if ``labels`` and the labels differ. Weights and edge labels are not
    used, and parallel edges give separate paths.

    >>> GraphHopper()([[0, 1], [1, 0]], [[0, 1], [1, 0]])
    12.0
    """

    node_kernel: str = "gaussian"
    labels: bool = True
    scale: Any = "auto"
    max_length: int | None = None

    takes = Graphs

    def check(self) -> None:
        check_choice("node_kernel", self.node_kernel, ("gaussian", "linear"))
        check_flag("labels", self.labels)
        super().check()
        if self.max_length is not None:
            check_integer("max_length", self.max_length, 0)

    @property
    def is_psd(self) -> bool:
        return True

    def compare(self, x: Graphs, y: Graphs | None, workers: Workers) -> Comparison:
        collections = sides(x, y)
        x.check_attributes_match(collections[-1])
        if self.labels:
            x.check_labels_match(collections[-1], "node")
        for items in collections:
            self.report_empty(items, items.sizes)
        return super().compare(x, y, workers)

    def seconds_per_pair(self, x: Graphs, y: Graphs) -> float:
        return float(1e-7 + 3e-8 * x.sizes.mean() * y.sizes.mean())

    def prepare(self, items: Graphs, workers: Workers) -> Prepared:
        """For each node, in how many shortest paths of each length it stands at each place."""
        graphs, longest = items.arrays, np.zeros(len(items), np.int64)
        np.maximum.at(
            longest, owners(graphs.node_offsets), flood(graphs, workers).farthest.astype(int)
        )
        lengths = np.minimum(longest, longest if self.max_length is None else self.max_length) + 1
        widths = lengths * (lengths + 1) // 2
        offsets = offsets_of(widths * items.sizes)
        require_memory(8 * offsets[-1], "GraphHopper's table of paths", "give a max_length")
        places, adjacency = np.zeros(offsets[-1]), Adjacency.of(graphs)

        def count(batch: slice) -> None:
            for graph in range(batch.start, batch.stop):
                low, high = graphs.node_offsets[graph : graph + 2]
                own = places[offsets[graph] : offsets[graph + 1]].reshape(high - low, widths[graph])
                scratch = (
                    np.empty((2, high - low), np.int64),
                    np.empty((high - low, lengths[graph] + 1)),
                )
                _count_places(
                    adjacency.starts[low : high + 1], adjacency.targets, low, *scratch, own
                )
                own.reshape(-1)[:] = own.T.ravel()

        work = items.sizes**2 * lengths
        workers.map(count, batches(work, 2**20), label="counting paths", seconds=work.sum() * 5e-9)
        points = np.ascontiguousarray(attributes_of(items, self.scale).T)
        arrays = (graphs.node_offsets, offsets, places, node_hashes(graphs, self.labels), points)
        return Prepared(arrays, 0, len(items))

    def pairs(self, x: Prepared, y: Prepared) -> Array:
        values = np.empty((len(x), len(y)))
        rows = np.empty((2, np.diff(y.arrays[0][y.start : y.stop + 1]).max()))
        _fill(x.arrays, x.start, y.arrays, y.start, self.node_kernel == "linear", rows, values)
        return values


@jit
def _count_places(
    starts: Array, targets: Array, low: int, lists: Array, paths: Array, places: Array
) -> None:
    """``places[v, h (h + 1) / 2 + i]`` is how many paths of h hops have v after i of them.

    From each source, ``paths[v, -1]`` shortest paths arrive at v, and ``paths[v, h]`` go on for h
    hops.
    """
    order, hops, most = lists[0], lists[1], paths.shape[1] - 2
    hops[:] = -1
    for source in range(len(places)):
        order[0], hops[source], paths[source, -1], size, head = source, 0, 1.0, 1, 0
        while head < size and hops[order[head]] < most:
            node = order[head]
            head += 1
            for target in targets[starts[node] : starts[node + 1]]:
                after = target - low
                if hops[after] < 0:
                    order[size], hops[after], paths[after, -1] = after, hops[node] + 1, 0.0
                    size += 1
                if hops[after] == hops[node] + 1:
                    paths[after, -1] += paths[node, -1]
        for node in order[:size][::-1]:
            place, onwards = hops[node], paths[node]
            onwards[0], onwards[1:-1] = 1.0, 0.0
            for target in targets[starts[node] : starts[node + 1]]:
                if hops[target - low] == place + 1:
                    for more in range(most - place):
                        onwards[more + 1] += paths[target - low, more]
            for length in range(place, most + 1):
                places[node, length * (length + 1) // 2 + place] += (
                    onwards[-1] * onwards[length - place]
                )
        for node in order[:size]:
            hops[node] = -1


@inline
def _pair(x: Any, i: int, y: Any, j: int, linear: bool, rows: Array) -> float:
    """Each place and attribute is stored for all nodes in a row, so the loops vectorise."""
    (x_nodes, x_offsets, x_places, x_labels, x_points) = x
    (y_nodes, y_offsets, y_places, y_labels, y_points) = y
    n, m, total = x_nodes[i + 1] - x_nodes[i], y_nodes[j + 1] - y_nodes[j], 0.0
    if not n or not m:
        return total
    width = min((x_offsets[i + 1] - x_offsets[i]) // n, (y_offsets[j + 1] - y_offsets[j]) // m)
    weights = rows[0, :m]
    likeness = rows[1, :m]
    labels = y_labels[y_nodes[j] :]
    dimensions = len(x_points)
    for node in range(n):
        weights[:] = likeness[:] = 0.0
        for place in range(width):
            own = x_places[x_offsets[i] + place * n + node]
            others = y_places[y_offsets[j] + place * m :]
            for other in range(m if own else 0):
                weights[other] += own * others[other]
        for axis in range(dimensions):
            own, others = x_points[axis, x_nodes[i] + node], y_points[axis, y_nodes[j] :]
            for other in range(m):
                likeness[other] += own * others[other] if linear else (own - others[other]) ** 2
        for other in range(m):
            if labels[other] == x_labels[x_nodes[i] + node]:
                if not dimensions:
                    total += weights[other]
                else:
                    total += weights[other] * (
                        likeness[other] if linear else math.exp(-likeness[other] / dimensions)
                    )
    return total


@jit
def _fill(x: Any, top: int, y: Any, left: int, linear: bool, rows: Array, values: Array) -> None:
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            values[row, column] = _pair(x, top + row, y, left + column, linear, rows)
