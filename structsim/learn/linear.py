"""An SVM and ridge regression that hold no matrix: they are linear on a ``KernelMap``."""

import warnings
from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.class_weight import compute_sample_weight

from structsim.data.ragged import Array
from structsim.learn import scores, targets
from structsim.learn.descent import Linear, solve_svm
from structsim.learn.estimator import InfeasibleError, MeasureEstimator, finite_weights
from structsim.learn.factoring import cholesky, product, solve_cholesky
from structsim.learn.kernel_maps import LANDMARKS, KernelMap
from structsim.learn.solver import NOT_CONVERGED
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.messages import check_positive

# Sums of products of such values stay within float32.
_NARROW_RANGE = 1e-15, 1e15


class Mapped(MeasureEstimator):
    """Once fitted, it is a weighted sum of the kernel with ``items_``, like any kernel machine."""

    n_landmarks: int
    random_state: Any
    stored: ClassVar[tuple[str, ...]] = ("intercept_", "dual_coef_")

    @abstractmethod
    def solve(self, vectors: Any, target: Array, shared: dict[Any, Any]) -> Linear:
        """``shared`` keeps what serves another setting on the same vectors too."""

    def kernel_map(self) -> KernelMap:
        options = {"random_state": self.random_state, "threads": self.threads}
        return KernelMap(self.measure, self.n_landmarks, **options)  # type: ignore[arg-type]

    def _fit(self, target: Array) -> Self:
        known: Any = self._known_matrix  # from tuning, which has the map and its vectors
        mapping, vectors = known or (self.kernel_map(), None)
        vectors = mapping.fit_transform(self.items_) if vectors is None else vectors
        with limit_library_threads(self.threads):
            found = self.solve(vectors, target, {})
        if not found.converged:
            warnings.warn(f"the SVM {NOT_CONVERGED}", ConvergenceWarning, stacklevel=3)
        if mapping.is_exact_:
            kept = np.flatnonzero(found.duals.reshape(len(target), -1).any(axis=1))
            self._keep(kept)
            coefficients = found.duals[kept]
        else:
            self.items_ = mapping.items_
            coefficients = mapping.weights_.astype(float) @ found.weights
        self.intercept_, self.dual_coef_ = found.intercept, finite_weights(coefficients)
        return self

    def _decisions(self, X: Any) -> Array:
        self._check_fitted()
        return np.asarray(self._weighted_rows(X, self.dual_coef_) + self.intercept_)


class LinearSVM(ClassifierMixin, Mapped):  # type: ignore[misc]
    """An SVM for more items than a matrix allows, with the squared hinge loss.

    Each of more than two classes is set against the rest. The intercept is penalised as the weight
    of a feature that is 1, so normalise the measure.

    >>> from structsim import Spectrum
    >>> LinearSVM(Spectrum(k=1).normalized()).fit(["aa", "bb"], [7, 8]).predict(["abb"])
    array([8])
    """

    stored = ("classes_", *Mapped.stored)

    def __init__(
        self,
        measure: Measure,
        *,
        C: float = 1.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 0.01,
        n_landmarks: int = LANDMARKS,
        random_state: Any = 0,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def check(self) -> None:
        check_positive("C", self.C)
        check_positive("tol", self.tol)

    def fit(self, X: Any, y: Any) -> Self:
        self.check()
        self._remember(X)
        targets.check_classes(target := self._target(y, are_classes=True))
        self.classes_ = np.unique(target)
        return self._fit(target)

    def solve(self, vectors: Any, target: Array, shared: dict[Any, Any]) -> Linear:
        classes = np.unique(target)
        costs = self.C * compute_sample_weight(self.class_weight, target).clip(1e-300)
        found = [
            solve_svm(vectors, np.where(target == own, 1, -1), costs, self.tol)
            for own in (classes[1:] if len(classes) == 2 else classes)
        ]
        if len(found) == 1:
            return found[0]
        weights, intercepts, duals, converged = (
            np.array(part).T for part in zip(*found, strict=True)
        )
        return Linear(weights, intercepts, duals, bool(converged.all()))

    def decision_function(self, X: Any) -> Array:
        return self._decisions(X)

    def predict(self, X: Any) -> Array:
        winners = scores.winners(self._decisions(X))
        return np.asarray(self.classes_[winners])


class LinearRidge(RegressorMixin, Mapped):  # type: ignore[misc]
    """``KernelRidge`` with ``normalize_y``, for more items than a matrix allows."""

    def __init__(
        self,
        measure: Measure,
        *,
        alpha: float = 1.0,
        n_landmarks: int = LANDMARKS,
        random_state: Any = 0,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def check(self) -> None:
        check_positive("alpha", self.alpha)

    def fit(self, X: Any, y: Any) -> Self:
        self.check()
        self._remember(X)
        return self._fit(self._target(y, are_classes=False).astype(float))

    def solve(self, vectors: Any, target: Array, shared: dict[Any, Any]) -> Linear:
        # In units of the largest deviation, since the vectors may be float32.
        centred = target - target.mean()
        unit = np.abs(centred).max() or 1.0
        if isinstance(vectors, np.ndarray):
            weights, duals, converged = self._by_factoring(vectors, centred / unit, shared)
        else:
            weights, duals, converged = self._by_iterating(vectors, centred / unit)
        return Linear(weights * unit, target.mean(), duals * unit, converged)

    def predict(self, X: Any) -> Array:
        return self._decisions(X)

    def _by_factoring(
        self, vectors: Array, target: Array, shared: dict[Any, Any]
    ) -> tuple[Array, Array, bool]:
        if "normal" not in shared:
            fits = _NARROW_RANGE[0] < max(vectors.max(), -vectors.min()) < _NARROW_RANGE[1]
            wide = vectors if fits else vectors.astype(float)
            shared["normal"] = product(wide.T, wide), target.astype(wide.dtype) @ wide
        products, right = shared["normal"]
        if (factor := cholesky(products, self.alpha, in_place=False)) is None:
            raise InfeasibleError(
                "alpha is lost in the kernel's rounding: normalise the kernel, or raise alpha"
            )
        weights = solve_cholesky(factor, right)
        return weights, (target - vectors @ weights.astype(vectors.dtype)) / self.alpha, True

    def _by_iterating(self, vectors: Any, target: Array) -> tuple[Array, Array, bool]:
        transposed = vectors.T

        def multiply(duals: Array) -> Array:
            return np.asarray(vectors @ (transposed @ duals) + self.alpha * duals)

        system = LinearOperator((len(target),) * 2, multiply, dtype=float)
        duals, failed = cg(system, target, rtol=1e-7, maxiter=5000)
        return transposed @ duals, duals, not failed
