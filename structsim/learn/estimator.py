"""What every estimator shares: turning items into the rows of a matrix."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from structsim.data.ragged import Array
from structsim.engine.matrices import checked_distances, checked_gram, checked_rows
from structsim.engine.search import nearest_columns
from structsim.engine.verbs import (
    check_measure,
    check_similarity,
    check_symmetric,
    collect_both,
    fill_matrix,
)
from structsim.engine.workers import Workers
from structsim.learn import targets
from structsim.learn.reference import Reference, weighted
from structsim.measures.base import Measure
from structsim.messages import check_integer, counted, quoted


class InfeasibleError(ValueError):
    """A setting that these training items rule out. Tuning passes over it."""


def finite_weights(weights: Array) -> Array:
    if not np.isfinite(weights).all():
        raise InfeasibleError(
            "the model's weights overflow: normalise the kernel, or scale the targets down"
        )
    return weights


def is_precomputed(measure: Measure | str) -> bool:
    if isinstance(measure, str) and measure != "precomputed":
        raise ValueError(
            f"measure must be a measure object or 'precomputed', not {quoted(measure)}"
        )
    return isinstance(measure, str)


def length_of(X: Any) -> int:
    """A sparse matrix has no ``len``."""
    return int(X.shape[0] if hasattr(X, "shape") else len(X))


def draw_seeds(random_state: Any, starts: int) -> Array:
    """They are drawn before the starts are run, so that the threads do not change the result."""
    return np.asarray(check_random_state(random_state).randint(2**31 - 1, size=starts))


class MeasureEstimator(BaseEstimator):  # type: ignore[misc]
    """After fitting, ``measure_`` is the measure resolved on the training items, and ``items_``
    holds those of them that predicting needs.
    """

    measure: Measure | str
    threads: int | None

    # Whether it works on ``distances``, and "precomputed" is a matrix of those.
    takes_distances: ClassVar[bool] = False
    # The fitted attributes that a model file holds. With None, loading fits the model again.
    stored: ClassVar[tuple[str, ...] | None] = None
    _known_matrix: Array | None = None
    _columns: Array | None = None
    # The fitted measure, and the items made ready for it by the first prediction.
    _ready: tuple[Any, Reference] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in super().__getstate__().items() if key != "_ready"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # With this tag, cross-validation cuts a matrix's columns as well as its rows.
        tags.input_tags.pairwise = isinstance(self.measure, str)
        return tags

    def compared(self, measure: Measure) -> Measure:
        """The measure whose values this estimator works on."""
        (check_measure if self.takes_distances else check_similarity)(measure)
        check_symmetric(measure)
        return measure.as_distance() if self.takes_distances else measure

    @contextlib.contextmanager
    def knowing(self, matrix: Array | None) -> Iterator[None]:
        """For a caller that has the training matrix already."""
        self._known_matrix = matrix
        try:
            yield
        finally:
            del self._known_matrix

    def fit_knowing(self, matrix: Array | None, X: Any, y: Any = None) -> Any:
        with self.knowing(matrix):
            return self.fit(X, y)

    def _take(self, arguments: dict[str, Any]) -> None:
        """Keep the constructor's arguments as they are, which is what scikit-learn expects."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _check_fitted(self, name: str | None = None) -> None:
        """``name`` is the attribute that fitting sets last."""
        name = name or (self.stored or ("n_items_",))[-1]
        if not hasattr(self, name):
            check_is_fitted(self, name)

    def _remember(self, X: Any) -> None:
        """Take in the training items, or their matrix, without comparing anything yet."""
        # If this fit fails, what an earlier one learnt must not be applied to the new items.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        measure: Any = self.measure
        self.measure_: Any = measure
        self.items_: Any = None
        self._columns = self._ready = None
        if is_precomputed(self.measure):
            self.n_items_: int = length_of(X)
            return
        self.compared(measure)
        self.items_ = measure.collect(X)
        self.n_items_ = len(self.items_)
        if not self.n_items_:
            raise ValueError("there are no items to learn from")
        self.measure_ = measure.resolved(self.items_, Workers(self.threads))

    def _target(self, y: Any, are_classes: bool) -> Array:
        target = targets.as_target(y, self.n_items_)
        targets.check_filled(target)
        (targets.check_labels if are_classes else targets.check_numbers)(target)
        return target

    def _training_matrix(self, X: Any, affinity: bool = False) -> Array:
        workers = Workers(self.threads)
        if self._known_matrix is not None:
            return self._known_matrix
        if self.items_ is not None:
            return fill_matrix(self.compared(self.measure_), self.items_, None, workers)
        if self.takes_distances:
            return checked_distances(X, workers)
        return checked_gram(X, workers, affinity)

    @property
    def _owns_matrix(self) -> bool:
        """Whether the training matrix may be overwritten."""
        return self.items_ is not None and self._known_matrix is None

    def _keep(self, positions: Array) -> None:
        """From now on, compare new items with these training items alone."""
        self._columns = positions
        if self.items_ is not None:
            self.items_ = self.items_[positions]

    def _new_items(self, X: Any) -> Any:
        self._check_fitted()
        if self.items_ is None:
            rows = checked_rows(X, self.n_items_, self.takes_distances)
            return rows if self._columns is None else rows.take(self._columns, axis=1)
        items = self.measure_.collect(X, like=self.items_)
        if {items.noun, self.items_.noun} == {"graphs", "molecules"}:
            raise TypeError(
                f"the model is for {self.items_.noun}, and these are {items.noun}: "
                "fit one on this kind of data"
            )
        items.check_comparable(self.items_)
        return items

    def _against(self, X: Any) -> tuple[Any, Reference | None]:
        """The new items and what to compare them with; or else their precomputed rows."""
        new = self._new_items(X)
        if self.items_ is None:
            return new, None
        new, items = collect_both(self.measure_, new, self.items_)
        measure, ready = self._ready or (None, None)
        is_stale = ready is None or ready.items is not items or ready.threads != self.threads
        if is_stale or measure is not self.measure_:
            ready = Reference(self.compared(self.measure_), items, self.threads)
            self._ready = self.measure_, ready
        return new, ready

    def _new_rows(self, X: Any) -> Array:
        new, reference = self._against(X)
        return np.asarray(new) if reference is None else reference.rows(new)

    def _reduced_rows(self, X: Any, reduce: Callable[[Array], Array]) -> Array:
        """``reduce(_new_rows(X))``, without holding all the rows."""
        new, reference = self._against(X)
        return reduce(new) if reference is None else reference.reduced(new, reduce)

    def _weighted_rows(self, X: Any, weights: Array, rows: Array | None = None) -> Array:
        """``_new_rows(X) @ weights``, and the same for a row in any batch."""
        new, reference = self._against(X)
        if reference is None:
            return weighted(new, weights)
        return reference.weighted_sums(new, weights, rows)

    def _nearest(self, X: Any, k: int = 1) -> tuple[Array, Array]:
        """The kept items that are most like each new one, and their values."""
        check_integer("the number of neighbours", k, 1)
        new, reference = self._against(X)
        if reference is None:
            return nearest_columns(new, k, self.takes_distances, Workers(self.threads))
        return reference.nearest(new, k)

    def _check_cluster_count(self, clusters: int) -> None:
        check_cluster_count(clusters, self.n_items_)


def check_cluster_count(clusters: int, items: int) -> None:
    check_integer("the number of clusters", clusters, 1)
    if clusters > items:
        raise ValueError(
            f"cannot make {clusters:,} clusters of {counted(items, 'item')}: ask for fewer clusters"
        )
