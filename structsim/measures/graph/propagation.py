"""The propagation kernel."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from structsim.compiled.hashing import combined, uniform
from structsim.compiled.jit import jit
from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.ragged import Array, sizes_of
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.feature.places import Places
from structsim.measures.graph.algorithms.views import Adjacency, check_not_negative, edge_weights
from structsim.messages import check_integer, check_positive


@dataclass
class Propagation(FeatureMeasure[Graphs]):
    """Count nodes by a hash of their label distribution as it diffuses (Neumann et al., 2016).

    In each iteration a node takes the weighted mean of its out-neighbours' distributions, or keeps
    its own if it has none. At each step from 0 to ``iterations``, the distribution is projected on
    random Cauchy weights and cut into bins of ``bin_width``, so those that are close in total
    variation tend to share a bin. The weights depend only on the label, the step and ``seed``.
    Unlabelled nodes are labelled by their degree. Edge labels are not used.

    >>> Propagation(iterations=2)([[0, 1], [1, 0]], [[0, 1], [1, 0]])
    12.0
    """

    iterations: int = 4
    bin_width: float = 0.01
    seed: int = 0
    match: str = "dot"

    takes = Graphs

    def check(self) -> None:
        super().check()
        check_integer("iterations", self.iterations, 0, 1000)
        check_positive("bin_width", self.bin_width)
        check_integer("seed", self.seed, 0)

    def check_items(self, x: Graphs, y: Graphs) -> None:
        x.check_labels_match(y, "node")
        for items in (x, y):
            check_not_negative(items, self)

    def occurrences(self, items: Graphs) -> Array:
        return np.array(items.sizes * (self.iterations + 1))

    def count(self, items: Graphs) -> Counts:
        ids = self._bins(items.arrays)[1]
        return Counts.tally(ids.ravel(), items.arrays.node_offsets * ids.shape[1])

    def locate(self, items: Graphs) -> Iterator[Places]:
        yield Places.of_rows(self._bins(items.arrays)[1])

    def feature_names(self, items: Graphs) -> Mapping[int, str]:
        bins, ids = self._bins(items.arrays)
        return {
            int(ids[place]): f"step {place[1]}, bin {bins[place]:.0f}"
            for place in np.ndindex(ids.shape)
        }

    def projection(self, labels: Array) -> tuple[Array, Array]:
        """Each hashed label's weight at each step, and each step's random shift in bins."""
        steps = combined(np.arange(self.iterations + 1), self.seed)
        draws = uniform(combined(np.tile(steps, (len(labels), 1)), labels[:, None]))
        return np.tan(np.pi * (draws - 0.5)), uniform(steps)

    def _bins(self, graphs: GraphArrays) -> tuple[Array, Array]:
        """Projecting is linear, so the projections diffuse in place of whole distributions."""
        starts, targets, edges = Adjacency.of(graphs)
        labels = sizes_of(starts) if graphs.node_labels is None else graphs.node_labels.hashes()
        distinct, label_of = np.unique(labels, return_inverse=True)
        weights, shifts = self.projection(distinct)
        values = weights[label_of]
        _diffuse(starts, targets, edge_weights(graphs)[edges], values.copy(), values)
        bins = np.floor(values / self.bin_width + shifts)
        return bins, combined(bins.view(np.uint64), np.arange(len(shifts)))


@jit
def _diffuse(starts: Array, targets: Array, weights: Array, old: Array, values: Array) -> None:
    """Column t of ``values`` takes t steps."""
    for step in range(1, values.shape[1]):
        for node in range(len(values)):
            arcs, total = range(starts[node], starts[node + 1]), 0.0
            for arc in arcs:
                total += weights[arc]
            for column in range(step, values.shape[1] if total else 0):
                mean = 0.0
                for arc in arcs:
                    mean += weights[arc] * old[targets[arc], column]
                values[node, column] = mean / total
        for node in range(len(values)):
            for column in range(step, values.shape[1]):
                old[node, column] = values[node, column]
