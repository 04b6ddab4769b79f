"""The pyramid match kernel."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from structsim.compiled.hashing import combined
from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.labels import label_names
from structsim.data.ragged import Array
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.feature.places import Places
from structsim.measures.graph.algorithms.eigenvectors import spectral_coordinates
from structsim.measures.graph.algorithms.views import node_hashes
from structsim.messages import check_flag, check_integer

# Coordinates such as 1/2 lie exactly on a cell's edge, and must not fall either way by rounding.
_NUDGE = 1e-6


@dataclass
class PyramidMatch(FeatureMeasure[Graphs]):
    """Match nodes by their places in the leading eigenvectors (Nikolentzos et al., 2017).

    A node's coordinates are its absolute entries in the adjacency matrix's first ``dimensions``
    eigenvectors. Level l cuts each axis into 2^l cells. A match first made at level l weighs
    2^(l - levels), and needs equal labels. Where an eigenvalue repeats, each of its coordinates is
    their root mean square, which no choice of basis changes. Weights are used; direction and edge
    labels are not.

    >>> PyramidMatch(dimensions=1)([[0, 1], [1, 0]], [[0, 1], [1, 0]])
    2.0
    """

    levels: int = 4
    dimensions: int = 6
    labels: bool = True

    match = "min"
    takes = Graphs
    short_name = "pm"

    def check(self) -> None:
        check_integer("levels", self.levels, 0, 12)
        check_integer("dimensions", self.dimensions, 1, 1000)
        check_flag("labels", self.labels)

    def check_items(self, x: Graphs, y: Graphs) -> None:
        if self.labels:
            x.check_labels_match(y, "node")

    def occurrences(self, items: Graphs) -> Array:
        sizes = items.sizes
        return np.array(
            sizes * (self.dimensions * (self.levels + 1) + sizes.clip(max=2000) ** 2 // 100)
        )

    def count(self, items: Graphs) -> Counts:
        nodes, _, _, ids = self._cells(items.arrays)
        # Each level's matches include the finer levels', so it adds only the difference in weight.
        weights = np.diff(2.0 ** np.arange(-self.levels, 1), prepend=0)
        offsets = np.searchsorted(nodes, items.arrays.node_offsets) * len(weights)
        return Counts.tally(ids.ravel(), offsets, np.tile(weights, len(nodes)))

    def locate(self, items: Graphs) -> Iterator[Places]:
        nodes, _, _, ids = self._cells(items.arrays)
        yield Places.of_rows(ids, nodes)

    def feature_names(self, items: Graphs) -> Mapping[int, str]:
        graphs, names = items.arrays, {}
        nodes, axes, cells, ids = self._cells(graphs)
        own = label_names(graphs.node_labels if self.labels else None, graphs.node_offsets[-1], "*")
        for key, place in zip(*np.unique(ids, return_index=True), strict=True):
            row, level = divmod(place, self.levels + 1)
            names[int(key)] = (
                f"{own[nodes[row]]} on axis {axes[row]}, cell {cells[row, level]} of {2**level}"
            )
        return names

    def _cells(self, graphs: GraphArrays) -> tuple[Array, Array, Array, Array]:
        """For each coordinate: its node, its axis, and its cell and feature id at each level."""
        coordinates = spectral_coordinates(graphs, self.dimensions)
        nodes, axes = np.nonzero(coordinates >= 0)
        counts = 2 ** np.arange(self.levels + 1)
        cells = np.minimum(
            ((coordinates[nodes, axes, None] + _NUDGE) * counts).astype(int), counts - 1
        )
        lines = combined(node_hashes(graphs, self.labels)[nodes], axes)
        return nodes, axes, cells, combined(cells + counts, lines[:, None])
