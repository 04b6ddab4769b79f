"""Continuous node attributes for any feature measure, by hashing them to labels."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.compiled.hashing import combined
from structsim.data.graphs import Graphs
from structsim.data.ragged import Array
from structsim.measures.base import Measure
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.feature.places import Places
from structsim.measures.graph.algorithms.attributes import WithScale, attributes_of
from structsim.measures.graph.algorithms.views import node_hashes, relabelled
from structsim.measures.graph.frameworks import check_takes_graphs
from structsim.messages import check_flag, check_integer, check_positive


@dataclass
class HashedAttributes(WithScale, FeatureMeasure[Graphs]):
    """Count ``base``'s features under ``draws`` random labellings (Morris et al., 2016).

    Each labelling projects the attributes, divided by ``scale``, on a Gaussian direction, and cuts
    that into bins of ``bin_width``, so near attributes tend to get one label. With ``labels``,
    nodes must agree in their own label too. The match is ``base``'s, on all the draws' counts
    together.

    >>> import networkx as nx
    >>> from structsim import VertexHistogram
    >>> graph = nx.Graph()
    >>> graph.add_node(0, attributes=[0.5, 2.0])
    >>> HashedAttributes(VertexHistogram(), draws=7)(graph, graph)
    7.0
    """

    base: Measure
    draws: int = 20
    bin_width: float = 1.0
    labels: bool = True
    scale: Any = "auto"
    seed: int = 0

    takes = Graphs
    short_name = "hashed"

    @property
    def match(self) -> str:  # type: ignore[override]
        return self._counter.match

    @property
    def _counter(self) -> FeatureMeasure[Graphs]:
        if not isinstance(self.base, FeatureMeasure):
            raise TypeError(
                f"the base must count features, as WeisfeilerLehman() does, not {self.base!r}"
            )
        return self.base

    def check(self) -> None:
        check_takes_graphs(self._counter)
        check_integer("draws", self.draws, 1, 10_000)
        check_positive("bin_width", self.bin_width)
        check_flag("labels", self.labels)
        super().check()
        check_integer("seed", self.seed, 0, 2**32 - 1)

    def check_items(self, x: Graphs, y: Graphs) -> None:
        x.check_attributes_match(y, needed_by=self)
        if self.labels:
            x.check_labels_match(y, "node")
        clique = Graphs([1 - np.eye(5)])
        probes = [
            clique.with_arrays(relabelled(clique.arrays, np.full(5, n, np.uint64))) for n in (0, 1)
        ]
        first, second = (self._counter.count(probe).ids for probe in probes)
        if np.array_equal(first, second):
            raise ValueError(
                f"{self.base!r} reads no node labels, and so no attributes: choose another base"
            )
        self._counter.check_items(next(self._labellings(x)), next(self._labellings(y)))

    def occurrences(self, items: Graphs) -> Array:
        """The draws are counted in turn, and each has a fixed cost that small batches multiply."""
        return self._counter.occurrences(items) * min(self.draws, 3)

    def count(self, items: Graphs) -> Counts:
        return Counts.side_by_side([self._counter.count(each) for each in self._labellings(items)])

    def locate(self, items: Graphs) -> Iterator[Places]:
        for draw, labelled in enumerate(self._labellings(items)):
            for places in self._counter.locate(labelled):
                yield places._replace(ids=Counts.ids_beside(places.ids, draw))

    def feature_names(self, items: Graphs) -> Mapping[int, str]:
        names = {}
        for draw, labelled in enumerate(self._labellings(items)):
            own = self._counter.feature_names(labelled)
            keys = Counts.ids_beside(np.array(list(own), np.uint64), draw).tolist()
            names.update(
                {key: f"draw {draw}: {name}" for key, name in zip(keys, own.values(), strict=True)}
            )
        return names

    def projection(self, dimensions: int) -> tuple[Array, Array]:
        """Each draw's direction, and its shift in bins."""
        random = np.random.RandomState(self.seed)  # its stream is frozen across NumPy's versions
        return random.standard_normal((self.draws, dimensions)), random.random_sample(self.draws)

    def _labellings(self, items: Graphs) -> Iterator[Graphs]:
        points, own = attributes_of(items, self.scale), node_hashes(items.arrays, self.labels)
        for direction, shift in zip(*self.projection(points.shape[1]), strict=True):
            bins = np.floor(np.einsum("ij,j->i", points, direction) / self.bin_width + shift)
            yield items.with_arrays(relabelled(items.arrays, combined(own, bins.view(np.uint64))))
