"""k-nearest neighbours."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin

from structsim.data.ragged import Array
from structsim.engine.verbs import check_measure
from structsim.learn.estimator import InfeasibleError, MeasureEstimator
from structsim.measures.base import Measure
from structsim.messages import check_choice, check_integer, counted


class _Neighbours(MeasureEstimator):
    """Neighbours go by ``distances``, once an unbounded kernel is normalised.

    Of equally near ones, the earlier counts. ``weights="distance"`` weighs each by 1 / d.
    """

    takes_distances = True
    stored: ClassVar[tuple[str, ...]] = ("target_",)

    def __init__(
        self,
        measure: Measure | str,
        n_neighbors: int = 5,
        *,
        weights: str = "uniform",
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def compared(self, measure: Measure) -> Measure:
        check_measure(measure)
        return super().compared(measure.bounded())

    def _start(self, X: Any, y: Any, are_classes: bool) -> Array:
        check_integer("n_neighbors", self.n_neighbors, 1)
        check_choice("weights", self.weights, ("uniform", "distance"))
        self._remember(X)
        if self.items_ is None:
            self._training_matrix(X)
        if self.n_neighbors > self.n_items_:
            raise InfeasibleError(
                f"n_neighbors is {self.n_neighbors}, but there are only "
                f"{counted(self.n_items_, 'training item')}: lower it"
            )
        return self._target(y, are_classes)

    def kneighbors(self, X: Any, n_neighbors: int | None = None) -> tuple[Array, Array]:
        """The distances to the nearest training items, and their positions."""
        positions, distances = self._nearest(X, n_neighbors or self.n_neighbors)
        return distances, positions

    def _votes(self, X: Any) -> tuple[Array, Array]:
        """The neighbours' targets, and their shares of the vote."""
        distances, positions = self.kneighbors(X)
        weights = np.ones_like(distances)
        if self.weights == "distance":
            # Relative to the nearest, so that equal items take the whole vote.
            np.divide(distances[:, :1], distances, out=weights, where=distances > 0)
        return self.target_[positions], weights / weights.sum(axis=1, keepdims=True)


class KNeighborsClassifier(ClassifierMixin, _Neighbours):  # type: ignore[misc]
    """The commonest class among the nearest training items; on a tie, the first in ``classes_``.

    >>> from structsim import DTW
    >>> KNeighborsClassifier(DTW(), 1).fit([[0, 1], [5, 5]], [7, 8]).predict([[0, 0, 1]])
    array([7])
    """

    stored = ("classes_", "target_")

    def fit(self, X: Any, y: Any) -> Self:
        self.classes_, self.target_ = np.unique(self._start(X, y, True), return_inverse=True)
        return self

    def predict_proba(self, X: Any) -> Array:
        numbers, weights = self._votes(X)
        shares = np.zeros((len(numbers), len(self.classes_)))
        np.add.at(shares, (np.arange(len(numbers))[:, None], numbers), weights)
        return shares

    def predict(self, X: Any) -> Array:
        winners = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[winners])


class KNeighborsRegressor(RegressorMixin, _Neighbours):  # type: ignore[misc]
    """The mean target of the nearest training items."""

    def fit(self, X: Any, y: Any) -> Self:
        self.target_ = self._start(X, y, False).astype(float)
        return self

    def predict(self, X: Any) -> Array:
        values, weights = self._votes(X)
        return np.asarray((values * weights).sum(axis=1))
