"""Kernel k-means."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.engine.workers import Workers
from structsim.learn.estimator import MeasureEstimator
from structsim.learn.repair import looks_indefinite, positive_part
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.messages import check_integer


class _Clustering(NamedTuple):
    inertia: float
    labels: Array
    centre_norms: Array  # each centre's squared norm in feature space
    iterations: int
    converged: bool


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
        gram, repair = self._training_matrix(X), None
        if self.items_ is None or not self.measure_.is_psd:
            with limit_library_threads(self.threads):
                if looks_indefinite(gram):
                    gram, repair = positive_part(gram, self._owns_matrix)
        own = gram.diagonal().copy()

        def squares(some: Array) -> Array:
            return np.asarray(own + own[some, None] - 2 * gram[some])

        def run(seed: int) -> _Clustering:
            first = start
            if first is None:
                first = spread_out(squares, len(own), self.n_clusters, np.random.default_rng(seed))
            if len(first) == self.n_clusters:
                first = _nearest(gram[first], np.ones(len(first)), own[first], own)
            return _lloyd(gram, own, first, self.n_clusters, self.max_iter)

        # Seeds are drawn first, so that the result does not depend on the threads.
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=self.n_init)
        seeds = seeds if start is None else seeds[:1]
        seconds = gram.size * len(seeds) * 2e-9
        runs = Workers(self.threads).map(run, seeds, label="clustering", seconds=seconds)
        best = min(runs, key=lambda clustering: clustering.inertia)
        if not best.converged:
            message = f"k-means had not converged after {self.max_iter} iterations: raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        self.labels_, self.inertia_, self.n_iter_ = best.labels, best.inertia, best.iterations
        self.centre_norms_ = best.centre_norms
        # Each centre as a mixture of the training items.
        self.centres_ = np.zeros((len(own), self.n_clusters))
        self.centres_[np.arange(len(own)), best.labels] = 1 / np.bincount(best.labels)[best.labels]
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
        total, workers = self._squares(X).min(axis=1).sum(), Workers(self.threads)
        if self.items_ is not None:
            own = self.measure_.compare(self._new_items(X), None, workers).self_values(workers)
            total += own[0].sum()
        return -float(total)

    def _squares(self, X: Any) -> Array:
        rows = self._new_rows(X)
        return np.asarray(self.centre_norms_ - 2 * rows @ self.centres_)

    def _given_start(self) -> Array | None:
        if isinstance(self.init, str) and self.init == "k-means++":
            return None
        start = np.asarray(self.init)
        bound = {(self.n_items_,): self.n_clusters, (self.n_clusters,): self.n_items_}
        if (
            start.dtype.kind not in "iu"
            or not ((start >= 0) & (start < bound.get(start.shape, 0))).all()
            or not start.size
        ):
            raise ValueError(
                "init must be 'k-means++', the positions of n_clusters items, "
                "or each item's starting cluster"
            )
        return start.astype(np.int64)


def spread_out(
    costs: Callable[[Array], Array], items: int, clusters: int, random: np.random.Generator
) -> Array:
    """Greedy k-means++: of a few items drawn by their cost, take the one that helps most."""
    chosen, nearest = [], np.full(items, np.inf)
    candidates = random.integers(items, size=1)
    for _ in range(clusters):
        squares = costs(candidates).clip(0, nearest)
        best = squares.sum(axis=1).argmin()
        chosen.append(candidates[best])
        nearest = squares[best]
        totals = np.cumsum(nearest)
        draws = random.random(2 + int(np.log(clusters))) * totals[-1]
        candidates = np.searchsorted(totals, draws, side="right").clip(max=items - 1)
    return np.array(chosen)


def _lloyd(gram: Array, own: Array, labels: Array, clusters: int, max_iter: int) -> _Clustering:
    """Only the items that move touch the matrix, so the later iterations cost almost nothing."""
    # sums[c, i] is item i's summed similarity to the members of cluster c.
    sums, before, iterations = np.zeros((clusters, len(own))), np.full(len(own), -1), 0
    labels = fill_empty(labels.copy(), np.zeros(len(own)), clusters)
    while True:
        _move(gram, before, labels, sums)
        sizes = np.bincount(labels).astype(float)
        within = np.bincount(labels, sums[labels, np.arange(len(own))])
        norms = within / sizes**2
        before, labels = labels, _nearest(sums, sizes, norms, own, labels)
        iterations += 1
        converged = np.array_equal(before, labels)
        if converged or iterations == max_iter:
            inertia = max(0.0, float(own.sum() - (within / sizes).sum()))
            return _Clustering(inertia, before, norms, iterations, converged)


def _nearest(
    sums: Array, sizes: Array, norms: Array, own: Array, labels: Array | None = None
) -> Array:
    """Each item's nearest centre. It leaves its cluster only for a gain beyond rounding."""
    nearest, squares = np.zeros(len(own), np.int64), np.full(len(own), np.inf)
    if labels is not None:
        nearest = labels.copy()
        squares = norms[labels] - 2 * sums[labels, np.arange(len(own))] / sizes[labels]
        squares -= 1e-13 * np.abs(own).max()
    _improve(sums, sizes, norms, nearest, squares)
    return fill_empty(nearest, squares + own, len(sizes))


def fill_empty(labels: Array, squares: Array, clusters: int) -> Array:
    """Give each empty cluster the item that lies farthest from its centre and can be spared."""
    sizes = np.bincount(labels, minlength=clusters)
    for empty in np.flatnonzero(sizes == 0):
        item = np.where(sizes[labels] > 1, squares, -np.inf).argmax()
        sizes[labels[item]] -= 1
        labels[item] = empty
    return labels


@jit
def _improve(sums: Array, sizes: Array, norms: Array, nearest: Array, squares: Array) -> None:
    for cluster in range(len(sums)):
        similarities, scale, norm = sums[cluster], 2 / sizes[cluster], norms[cluster]
        for item in range(len(nearest)):
            square = norm - scale * similarities[item]
            nearest[item] = cluster if square < squares[item] else nearest[item]
            squares[item] = min(square, squares[item])


@jit
def _move(gram: Array, before: Array, after: Array, sums: Array) -> None:
    for item in range(len(after)):
        if before[item] != after[item]:
            row, joined = gram[item], sums[after[item]]
            for other in range(len(row)):
                joined[other] += row[other]
            if before[item] >= 0:
                left = sums[before[item]]
                for other in range(len(row)):
                    left[other] -= row[other]
