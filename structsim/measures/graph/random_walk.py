"""The random walk kernel."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.ragged import Array, sizes_of
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import sides
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.product import product_of
from structsim.measures.graph.algorithms import walks
from structsim.measures.graph.algorithms.radius import spectral_radii
from structsim.measures.pair import PairMeasure, Prepared
from structsim.messages import check_flag, check_integer, is_auto, quoted

# Nearer to 1 than this, a series converges in name only: it takes over 300,000 terms.
_LARGEST_RATIO = 0.9999


@dataclass
class RandomWalk(PairMeasure[Graphs]):
    """The sum over k = 0..steps of decay^k × the walks of length k in the direct product graph
    (Gärtner, Flach and Wrobel, 2003).

    Its nodes and edges are the pairs with equal labels, and weights multiply. ``steps=None`` is the
    whole series; a pair on which that diverges, or would with absolute weights, is an error.
    ``decay="auto"`` is 0.5 / ρ², with ρ the reference's largest spectral radius, or 0.5 if that is
    0. A self-loop is one way to stay, and parallel edges are separate ways to go.

    >>> RandomWalk(0.5, steps=1)([[0, 1], [1, 0]], [[0, 1], [1, 0]])
    6.0
    """

    decay: float | str = "auto"
    steps: int | None = None
    labels: bool = True
    edge_labels: bool = True

    takes = Graphs
    short_name = "rw"

    def check(self) -> None:
        is_auto("decay", self.decay)
        if self.steps is not None:
            check_integer("steps", self.steps, 0, 10**6)
        check_flag("labels", self.labels)
        check_flag("edge_labels", self.edge_labels)

    @property
    def is_psd(self) -> bool:
        """Negative weights too: a term is an inner product of summed weights by label sequence."""
        return True

    @property
    def can_diverge(self) -> bool:
        return self.steps is None

    def resolved(self, reference: Any, workers: Workers | None = None) -> Self:
        resolved = super().resolved(reference, workers)
        if self.decay == "auto":
            graphs: Any = self.collect(reference)
            radius = spectral_radii(graphs.arrays, only_largest=True).max(initial=0)
            if 0 < radius < 1e-150:
                raise ValueError("the edge weights are too small for decay='auto': scale them up")
            resolved.decay = float(0.5 / (radius or 1) ** 2)
        return resolved

    def compare(self, x: Graphs, y: Graphs | None, workers: Workers) -> Comparison:
        collections = sides(x, y)
        for part, used in (("node", self.labels), ("edge", self.edge_labels)):
            if used:
                x.check_labels_match(collections[-1], part)
        for items in collections:
            self.report_empty(items, items.sizes)
        graphs = [self._used(items) for items in collections]
        # Without labels, the product's walks are the two graphs' walks multiplied.
        counts = [walks.count_alone(each, float(self.decay), self.steps) for each in graphs]
        if all(each is not None for each in counts):
            return product_of(list(map(_as_features, counts)), False, workers)
        self._check_converges(collections)
        return _Checked(self, super().compare(x, y, workers), collections)

    def seconds_per_pair(self, x: Graphs, y: Graphs) -> float:
        arcs = [items.sizes.mean() + sizes_of(items.arrays.edge_offsets).mean() for items in (x, y)]
        return float(
            1e-7 + 5e-10 * arcs[0] * arcs[1] * (20 if self.steps is None else self.steps + 1)
        )

    def prepare(self, items: Graphs, workers: Workers) -> Prepared:
        return Prepared(walks.Walkable.of(self._used(items)), 0, len(items))

    def pairs(self, x: Prepared, y: Prepared) -> Array:
        spans = (range(x.start, x.stop), range(y.start, y.stop))
        return walks.count_together(x.arrays, y.arrays, *spans, float(self.decay), self.steps)

    def _used(self, items: Graphs) -> GraphArrays:
        graphs = items.arrays
        return replace(
            graphs,
            node_labels=graphs.node_labels if self.labels else None,
            edge_labels=graphs.edge_labels if self.edge_labels else None,
        )

    def _check_converges(self, collections: list[Graphs]) -> None:
        """A product's radius is at most that of its two graphs multiplied, and labels lower it."""
        graphs = [self._used(items) for items in collections]
        limit = _LARGEST_RATIO / float(self.decay)
        if self.steps is not None:
            return
        largest = [spectral_radii(each, only_largest=True).max() for each in graphs]
        if largest[0] * largest[-1] <= limit:
            return
        radii, worst, culprits = [spectral_radii(each) for each in graphs], limit, None
        for i in np.argsort(-radii[0]):
            # Among one collection's pairs, a graph's with itself is the worst (Cauchy-Schwarz).
            for j in np.argsort(-radii[-1]) if len(graphs) > 1 else [i]:
                if radii[0][i] * radii[-1][j] <= worst:
                    break
                radius = walks.product_radius(
                    graphs[0], i, graphs[-1], j, radii[0][i] * radii[-1][j]
                )
                if radius > worst:
                    worst, culprits = radius, (collections[0].ids[i], collections[-1].ids[j])
        if culprits:
            raise ValueError(
                f"the walks of graphs {quoted(culprits[0])} and {quoted(culprits[1])} diverge, or "
                f"nearly, at decay={self.decay:.6g}: the series converges only below "
                f"{1 / worst:.6g}, so use at most {0.98 / worst:.3g}, or give steps"
            )


def _as_features(counts: Any) -> Counts:
    """Each length of walk is a feature."""
    graphs, lengths = counts.shape
    ids, offsets = np.tile(np.arange(lengths), graphs), np.arange(graphs + 1) * lengths
    return Counts.tally(ids, offsets, counts.ravel())


class _Checked(Comparison):
    """Two collections may converge with each other, and yet one not with itself."""

    def __init__(self, measure: RandomWalk, inner: Comparison, collections: list[Graphs]) -> None:
        self._measure, self._inner, self._collections = measure, inner, collections
        self.seconds_per_pair = inner.seconds_per_pair

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._inner.tile(rows, columns)

    def own_values(self, side: int, workers: Workers) -> Array:
        if len(self._collections) > 1:
            self._measure._check_converges([self._collections[side]])
        return self._inner.own_values(side, workers)
