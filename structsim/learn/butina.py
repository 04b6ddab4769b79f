"""Butina's clustering, by which chemists group a library."""

from typing import Any, Self

import numpy as np

from structsim.data.ragged import Array
from structsim.learn.density import ConnectedComponents
from structsim.learn.growing import NOISE, grow_clusters


class Butina(ConnectedComponents):
    """Items take turns by their number of ``close_pairs``, the most first (Butina, 1999).

    One that is still free becomes a centroid, and takes its free neighbours. On a tie the later
    item goes first, as in RDKit. ``core_sample_indices_`` holds each cluster's centroid.

    >>> from structsim import Jaccard
    >>> model = Butina(Jaccard(), 0.5).fit([{1}, {3}, {1, 2}, {2}])
    >>> model.labels_, model.core_sample_indices_
    (array([0, 1, 0, 0]), array([2, 1]))
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        graph = self._neighbourhoods(X)
        turns = np.argsort(graph.counts(), kind="stable")[::-1]
        spreads = np.zeros(len(turns), bool)
        self.labels_, self.core_sample_indices_ = grow_clusters(graph, turns, spreads)
        self._keep(self.core_sample_indices_)
        return self

    def predict(self, X: Any) -> Array:
        """The first cluster whose centroid is close, as in fitting; and otherwise -1."""
        new, reference = self._against(X)
        if reference is None:
            rows, columns = np.nonzero(new <= self.threshold)
        else:
            pairs = reference.close_pairs(new, self.threshold).tocoo()
            rows, columns = pairs.row, pairs.col
        labels = np.full(len(new), none := len(self.core_sample_indices_))
        np.minimum.at(labels, rows, columns)
        return np.where(labels < none, labels, NOISE)
