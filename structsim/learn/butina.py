"""Butina's clustering, by which chemists group a library."""

from typing import Any, Self

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.search import close_pairs
from structsim.learn.density import NOISE, ConnectedComponents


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
        counts, neighbours = self._neighbourhoods(X)
        labels, centroids = np.full(len(counts), NOISE), []  # type: ignore[var-annotated]
        for item in np.argsort(counts, kind="stable")[::-1].tolist():
            if labels[item] == NOISE:
                labels[item] = len(centroids)
                if counts[item]:
                    near = neighbours(item)
                    labels[near[labels[near] == NOISE]] = len(centroids)
                centroids.append(item)
        self.labels_, self.core_sample_indices_ = labels, np.array(centroids)
        self._keep(self.core_sample_indices_)
        return self

    def predict(self, X: Any) -> Array:
        """The first cluster whose centroid is close, as in fitting; and otherwise -1."""
        new = self._new_items(X)
        if self.items_ is None:
            rows, columns = np.nonzero(new <= self.threshold)
        else:
            options: Any = {"threshold": self.threshold, "threads": self.threads}
            pairs = close_pairs(self.compared(self.measure_), new, self.items_, **options).tocoo()
            rows, columns = pairs.row, pairs.col
        labels = np.full(len(new), none := len(self.core_sample_indices_))
        np.minimum.at(labels, rows, columns)
        return np.where(labels < none, labels, NOISE)
