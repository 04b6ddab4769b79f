"""The Wasserstein Weisfeiler-Lehman distance."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.graphs import Graphs
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import sides
from structsim.measures.feature.counts import Counts
from structsim.measures.graph.algorithms.attributes import WithScale, attributes_of
from structsim.measures.graph.algorithms.views import edge_weights
from structsim.measures.graph.weisfeiler_lehman import WeisfeilerLehman
from structsim.measures.pair import PairMeasure, Prepared
from structsim.messages import check_flag, quoted


@dataclass
class WassersteinWL(WithScale, PairMeasure[Graphs]):
    """The least mean cost of moving one graph's nodes onto the other's (Togninalli et al., 2019).

    With ``labels``, a move costs the share of Weisfeiler-Lehman levels at which the nodes differ.
    With ``attributes``, it costs the Euclidean distance between their attributes over ``scale`` at
    all levels, where a level is the mean of a node's last and its out-neighbours' weighted mean;
    that needs POT. With both, the costs add. Every graph needs a node. The paper's kernel is
    ``RBF(WassersteinWL(), power=1)``.

    >>> WassersteinWL(iterations=1)([[0]], [[0, 1], [1, 0]])
    0.5
    """

    iterations: int = 3
    labels: bool = True
    attributes: bool = False
    scale: Any = "auto"

    takes = Graphs
    short_name = "wwl"

    def check(self) -> None:
        WeisfeilerLehman(self.iterations)
        check_flag("labels", self.labels)
        check_flag("attributes", self.attributes)
        super().check()
        if not self.labels and not self.attributes:
            raise ValueError("there is nothing to compare: set labels, attributes or both")

    @property
    def is_distance(self) -> bool:
        return True

    @property
    def is_metric(self) -> bool:
        return True

    def compare(self, x: Graphs, y: Graphs | None, workers: Workers) -> Comparison:
        collections = sides(x, y)
        for items in collections:
            if not items.sizes.all():
                name = quoted(items.ids[items.sizes.argmin()])
                raise ValueError(f"graph {name} has no nodes, so it has no mass to move: drop it")
        if not self.attributes:
            return _Shares(self.iterations, match="overlap").as_distance().compare(x, y, workers)
        x.check_attributes_match(collections[-1], needed_by=self)
        if self.labels:
            WeisfeilerLehman(self.iterations).check_items(x, collections[-1])
        return super().compare(x, y, workers)

    def seconds_per_pair(self, x: Graphs, y: Graphs) -> float:
        return float(1e-4 + 1e-7 * x.sizes.mean() * y.sizes.mean())

    def prepare(self, items: Graphs, workers: Workers) -> Prepared:
        from scipy.sparse import csr_array

        graphs, levels = items.arrays, [attributes_of(items, self.scale)]
        (sources, targets, edges), nodes = graphs.arcs(), len(levels[0])
        degrees = np.bincount(sources, minlength=nodes)
        means = csr_array(
            (edge_weights(graphs)[edges] / degrees[sources], (sources, targets)), (nodes, nodes)
        )
        for _ in range(self.iterations):
            levels.append(
                (levels[-1] + np.where(degrees[:, None], means @ levels[-1], levels[-1])) / 2
            )
        labels = WeisfeilerLehman(self.iterations).labels_by_level(graphs)
        cuts = graphs.node_offsets[1:-1]
        return Prepared(
            list(zip(np.split(np.hstack(levels), cuts), np.split(labels, cuts), strict=True)),
            0,
            len(items),
        )

    def pairs(self, x: Prepared, y: Prepared) -> Array:
        from scipy.spatial.distance import cdist

        try:
            import ot
        except ImportError as error:
            message = (
                "attributes=True needs POT: run pip install '.[transport]' in structsim's folder"
            )
            raise ImportError(message) from error

        def distance(first: tuple[Array, Array], second: tuple[Array, Array]) -> float:
            costs = cdist(first[0], second[0])
            if self.labels:
                costs += (first[1][:, None] != second[1]).mean(axis=2)
            masses = [np.full(size, 1 / size) for size in costs.shape]
            # The solver's tolerances are absolute, and its default step limit is too low.
            largest = costs.max() or 1.0
            plan = ot.emd(
                *masses, costs / largest, 2**31 - 1, center_dual=False, check_marginals=False
            )
            return float(np.einsum("ij,ij", plan, costs))

        rows, columns = x.arrays[x.start : x.stop], y.arrays[y.start : y.stop]
        return np.array([[distance(first, second) for second in columns] for first in rows])


@dataclass
class _Shares(WeisfeilerLehman):
    """Labels that differ at one level differ at all later ones, so the cost is a tree's distance.

    The best plan then leaves unmoved just what the graphs' shares of each label have in common.
    """

    def count(self, items: Graphs) -> Counts:
        return super().count(items).shares()
