"""Kernels that add up any graph kernel over several views of each graph."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest

import numpy as np

from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.verbs import check_similarity
from structsim.engine.workers import Workers
from structsim.measures.base import Measure, sides
from structsim.measures.comparisons import Combined
from structsim.measures.graph.algorithms.views import core_numbers, induced, relabelled
from structsim.measures.graph.weisfeiler_lehman import WeisfeilerLehman
from structsim.measures.partial import compare_within
from structsim.measures.remembering import remembered
from structsim.messages import silenced


def check_takes_graphs(base: Measure) -> None:
    check_similarity(base)
    try:
        base.collect(Graphs([]))
    except TypeError:
        raise TypeError(f"the base must be a kernel on graphs, not {base!r}") from None


@dataclass
class _Framework(Measure):
    base: Measure

    takes = Graphs

    @abstractmethod
    def _views(self, graphs: GraphArrays) -> Iterator[GraphArrays]:
        """The same graphs, changed."""

    def check(self) -> None:
        check_takes_graphs(self.base)

    @property
    def is_psd(self) -> bool:
        return self.base.is_psd

    def compare(self, x: Graphs, y: Graphs | None, workers: Workers) -> Comparison:
        for items in sides(x, y):
            self.report_empty(items, items.sizes)
        seen = [
            remembered(self, "views", items, partial(self._selections, items))
            for items in sides(x, y)
        ]
        absent = [(np.zeros(len(items), bool), None) for items in sides(x, y)]
        views = (
            [own or none for own, none in zip(view, absent, strict=True)]
            for view in zip_longest(*seen)
        )
        with silenced():
            return Combined([compare_within(self.base, view, workers) for view in views])

    def _selections(self, items: Graphs) -> list[tuple[Array, Graphs]]:
        """In each view, only the graphs that have nodes take part."""
        views = map(items.with_arrays, self._views(items.arrays))
        return [(mask := view.sizes > 0, view if mask.all() else view[mask]) for view in views]


@dataclass
class CoreFramework(_Framework):
    """The sum of ``base`` over two graphs' k-cores, for k from 0 (Nikolentzos et al., 2018).

    The k-core is the largest induced subgraph in which each node has k or more other nodes as
    neighbours, in either direction. An empty core adds nothing.

    >>> from structsim import VertexHistogram
    >>> CoreFramework(VertexHistogram())([[0, 1], [1, 0]], [[0, 1], [1, 0]])
    8.0
    """

    short_name = "core"

    def _views(self, graphs: GraphArrays) -> Iterator[GraphArrays]:
        cores = core_numbers(graphs)
        return (induced(graphs, cores >= k) for k in range(cores.max(initial=0) + 1))


@dataclass
class WLFramework(_Framework):
    """The sum of ``base`` over two graphs with their Weisfeiler-Lehman labels at each level from 0
    to ``iterations`` (Shervashidze et al., 2011).

    >>> from structsim import ShortestPath
    >>> WLFramework(ShortestPath(), iterations=2)([[0, 1], [1, 0]], [[0, 1], [1, 0]])
    3.0
    """

    iterations: int = 3

    def check(self) -> None:
        super().check()
        WeisfeilerLehman(self.iterations)

    def compare(self, x: Graphs, y: Graphs | None, workers: Workers) -> Comparison:
        WeisfeilerLehman(self.iterations).check_items(x, x if y is None else y)
        return super().compare(x, y, workers)

    def _views(self, graphs: GraphArrays) -> Iterator[GraphArrays]:
        levels = WeisfeilerLehman(self.iterations).labels_by_level(graphs).T
        return (relabelled(graphs, labels) for labels in levels)
