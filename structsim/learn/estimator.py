"""What every estimator shares: turning items into rows of a Gram matrix."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from structsim.data.ragged import Array
from structsim.engine.verbs import check_similarity, check_symmetric, fill_matrix
from structsim.engine.workers import Workers
from structsim.learn.matrices import checked_gram, checked_rows
from structsim.measures.base import Measure
from structsim.messages import counted, quoted


def is_precomputed(measure: Measure | str) -> bool:
    if isinstance(measure, str) and measure != "precomputed":
        raise ValueError(
            f"measure must be a measure object or 'precomputed', not {quoted(measure)}"
        )
    return isinstance(measure, str)


class KernelEstimator(BaseEstimator):  # type: ignore[misc]
    """After fitting, ``measure_`` is the measure resolved on the training items, ``items_``."""

    measure: Measure | str
    threads: int | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # With this tag, cross-validation cuts a matrix's columns as well as its rows.
        tags.input_tags.pairwise = isinstance(self.measure, str)
        return tags

    def _remember(self, X: Any) -> None:
        """Take in the training items, or their matrix, without comparing anything yet."""
        # If this fit fails, what an earlier one learnt must not be applied to the new items.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        measure: Any = self.measure
        self.measure_: Any = measure
        self.items_: Any = None
        if is_precomputed(self.measure):
            self.n_items_: int = X.shape[0] if hasattr(X, "shape") else len(X)
            return
        check_similarity(measure)
        check_symmetric(measure)
        self.items_ = measure.collect(X)
        self.measure_ = measure.resolved(self.items_, Workers(self.threads))
        self.n_items_ = len(self.items_)
        if not self.n_items_:
            raise ValueError("there are no items to learn from")

    def _training_gram(self, X: Any, affinity: bool = False) -> Array:
        workers = Workers(self.threads)
        if self.items_ is None:
            return checked_gram(X, workers, affinity)
        return fill_matrix(self.measure_, self.items_, None, workers)

    def _new_rows(self, X: Any, columns: Array | slice = np.s_[:]) -> Array:
        """New items' similarities to the training items, or to those at some positions."""
        if self.items_ is None:
            return checked_rows(X, self.n_items_)[:, columns]
        items = self.measure_.collect(X, like=self.items_)
        return fill_matrix(self.measure_, items, self.items_[columns], Workers(self.threads))

    def _weighted_rows(self, X: Any, columns: Array, weights: Array) -> Array:
        """``_new_rows(X, columns) @ weights``."""
        if self.items_ is not None:
            X = self.measure_.collect(X, like=self.items_)
            X.check_comparable(self.items_)
            arguments = (X, self.items_[columns], lambda: weights, Workers(self.threads))
            if (sums := self.measure_.weighted_sum(*arguments)) is not None:
                return np.asarray(sums)
        # Unlike BLAS, this gives a row the same sum in any batch.
        return np.asarray(np.einsum("ij,j->i", self._new_rows(X, columns), weights))

    def _check_cluster_count(self, clusters: int) -> None:
        if clusters > self.n_items_:
            raise ValueError(
                f"cannot make {clusters:,} clusters of {counted(self.n_items_, 'item')}: "
                "ask for fewer clusters"
            )
