"""Kernel k-means."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning

from structsim.data.ragged import Array
from structsim.engine.workers import Workers
from structsim.learn.estimator import MeasureEstimator, draw_seeds
from structsim.learn.lloyd import best_partition
from structsim.learn.reference import own_values
from structsim.learn.repair import true_kernel
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.messages import check_integer


class KernelKMeans(ClusterMixin, MeasureEstimator):  # type: ignore[misc]
    """Lloyd's k-means in a kernel's feature space. No cluster ends up empty.

    ``init`` is ``"k-means++"``, run ``n_init`` times with the best kept; or the positions of
    ``n_clusters`` items to start from; or a starting cluster for every item. An indefinite kernel
    is replaced by its positive part, with a warning. After fitting, see ``labels_``, ``inertia_``
    and ``n_iter_``.

    >>> from structsim import Jaccard
    >>> model = KernelKMeans(Jaccard(), 2, init=[0, 2]).fit([{1}, {1, 2}, {5}, {5, 6}])
    >>> model.labels_, model.predict([{6}])
    (array([0, 0, 1, 1]), array([1]))
    """

    stored = ("labels_", "centre_norms_", "centres_")

    def __init__(
        self,
        measure: Measure | str,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        random_state: Any = None,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        check_integer("n_init", self.n_init, 1)
        check_integer("max_iter", self.max_iter, 1)
        self._remember(X)
        self._check_cluster_count(self.n_clusters)
        start = self._given_start()
        gram = self._training_matrix(X)
        with limit_library_threads(self.threads):
            gram, repair = true_kernel(gram, self.measure_, self._owns_matrix)
        seeds = draw_seeds(self.random_state, self.n_init if start is None else 1)
        workers = Workers(self.threads)
        best = best_partition(gram, self.n_clusters, seeds, workers, self.max_iter, start)
        if not best.converged:
            message = f"k-means had not converged after {self.max_iter} iterations: raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.labels_, self.inertia_, self.n_iter_ = best.labels, best.inertia, best.iterations
        self.centre_norms_ = best.centre_norms
        # Each centre as a mixture of the training items.
        self.centres_ = np.zeros((len(gram), self.n_clusters))
        shares = 1 / np.bincount(best.labels)
        self.centres_[np.arange(len(gram)), best.labels] = shares[best.labels]
        if repair is not None:
            self.centres_ = repair(self.centres_.T).T
        return self

    def predict(self, X: Any) -> Array:
        """The cluster whose centre is nearest to each item."""
        return np.asarray(self._squares(X).argmin(axis=1))

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the summed squared distance to the nearest centres.

        With "precomputed", it lacks the items' values with themselves, which no setting changes.
        """
        total = self._squares(X).min(axis=1).sum()
        if self.items_ is not None:
            total += own_values(self.measure_, self._new_items(X), Workers(self.threads)).sum()
        return -float(total)

    def _squares(self, X: Any) -> Array:
        return self._reduced_rows(X, lambda rows: self.centre_norms_ - 2 * (rows @ self.centres_))

    def _given_start(self) -> Array | None:
        if isinstance(self.init, str) and self.init == "k-means++":
            return None
        start = np.asarray(self.init)
        bounds = {(self.n_items_,): self.n_clusters, (self.n_clusters,): self.n_items_}
        has_form = start.dtype.kind in "iu" and start.shape in bounds
        if not (has_form and 0 <= start.min() <= start.max() < bounds[start.shape]):
            raise ValueError(
                "init must be 'k-means++', the positions of n_clusters items, "
                "or each item's starting cluster"
            )
        return start.astype(np.int64)
