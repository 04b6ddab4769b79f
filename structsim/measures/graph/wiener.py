"""The Wiener kernel."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from structsim.data.graphs import Graphs
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.graph.algorithms.indices import wiener_indices
from structsim.measures.graph.algorithms.views import check_not_negative
from structsim.messages import check_flag


@dataclass
class Wiener(FeatureMeasure[Graphs]):
    """The product of two graphs' ``wiener_index``. Normalised it is always 1, so learn from its
    RBF.

    >>> Wiener()([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [[0, 1, 1], [1, 0, 1], [1, 1, 0]])
    12.0
    """

    mean: bool = False

    takes = Graphs

    def check(self) -> None:
        check_flag("mean", self.mean)

    def bounded(self) -> Measure:
        return self.as_distance()

    def check_items(self, x: Graphs, y: Graphs) -> None:
        for items in (x, y):
            check_not_negative(items, self)

    def count(self, items: Graphs) -> Counts:
        return self.count_all(items, Workers(1))

    def count_all(self, items: Graphs, workers: Workers) -> Counts:
        indices = wiener_indices(items.arrays, self.mean, workers)
        return Counts.tally(np.zeros(len(items)), np.arange(len(items) + 1), indices)

    def feature_names(self, items: Graphs) -> Mapping[int, str]:
        return {0: "Wiener index"}
