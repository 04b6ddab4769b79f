"""Kernel ridge and Gaussian-process regression."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import RegressorMixin

from structsim.data.ragged import Array
from structsim.engine.machine import require_memory
from structsim.engine.verbs import fill_matrix
from structsim.engine.workers import Workers
from structsim.learn import targets
from structsim.learn.estimator import InfeasibleError, MeasureEstimator, finite_weights
from structsim.learn.factoring import cholesky, eigenpairs, solve_cholesky
from structsim.learn.reference import own_values
from structsim.learn.repair import Repair, evenly_sampled, true_kernel
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.messages import check_positive, is_auto, silenced

_MOST_ITEMS_FOR_NOISE = 1500


class _LeastSquares(RegressorMixin, MeasureEstimator):  # type: ignore[misc]
    stored: ClassVar[tuple[str, ...]] = ("intercept_", "dual_coef_")

    def _solve(self, gram: Array, repair: Repair | None, ridge: float, target: Array) -> Array:
        """Sets the weights, with the repair of new rows folded in. Returns the Cholesky factor."""
        factor = _cholesky(gram, ridge, self._owns_matrix or repair is not None)
        weights = finite_weights(solve_cholesky(factor, target - self.intercept_))
        self.dual_coef_: Array = weights if repair is None else repair(weights)
        return factor

    def predict(self, X: Any) -> Any:
        self._check_fitted()
        return self._weighted_rows(X, self.dual_coef_) + self.intercept_


def _cholesky(gram: Array, ridge: float, in_place: bool) -> Array:
    if not in_place:
        require_memory(gram.nbytes, f"solving for {len(gram):,} items", "use fewer, or an SVR")
    if (factor := cholesky(gram, ridge, in_place)) is None:
        raise InfeasibleError(
            "the kernel is singular or indefinite at this alpha: raise alpha, or repair the kernel "
            "with GramTransformer(repair='clip')"
        )
    return factor


class KernelRidge(_LeastSquares):
    """Least squares with the penalty ``alpha``. ``normalize_y`` adds the mean as an intercept.

    An indefinite kernel is replaced by its positive part, with a warning.

    >>> from structsim import Linear
    >>> KernelRidge(Linear(), alpha=1).fit([[1]], [4]).predict([[3]]).round(9)
    array([6.])
    """

    def __init__(
        self,
        measure: Measure | str,
        *,
        alpha: float = 1.0,
        normalize_y: bool = False,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def fit(self, X: Any, y: Any) -> Self:
        check_positive("alpha", self.alpha)
        self._remember(X)
        target, gram = self._target(y, are_classes=False).astype(float), self._training_matrix(X)
        self.intercept_ = float(target.mean()) if self.normalize_y else 0.0
        with limit_library_threads(self.threads):
            self._solve(*true_kernel(gram, self.measure_, self._owns_matrix), self.alpha, target)
        return self


class GaussianProcessRegressor(_LeastSquares):
    """The covariance is ``amplitude_`` × the kernel, and the targets have the noise ``noise_``.

    ``alpha="auto"`` centres the targets and takes both by the marginal likelihood, of at most 1,500
    evenly spaced items. A number is the noise's variance at amplitude 1; ``normalize_y`` makes
    both refer to the targets with mean 0 and variance 1. An indefinite kernel is replaced by its
    positive part, with a warning.
    """

    stored = ("amplitude_", "noise_", *_LeastSquares.stored)

    def __init__(
        self,
        measure: Measure | str,
        *,
        alpha: float | str = "auto",
        normalize_y: bool = False,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def fit(self, X: Any, y: Any) -> Self:
        automatic = is_auto("alpha", self.alpha)
        self._remember(X)
        target, gram = self._target(y, are_classes=False).astype(float), self._training_matrix(X)
        self.intercept_, spread = targets.standardizing(target, self.normalize_y or automatic)
        diagonal = gram.diagonal().copy()
        with limit_library_threads(self.threads):
            gram, repair = true_kernel(gram, self.measure_, self._owns_matrix)
            amplitude, ridge = 1.0, self.alpha
            if automatic:
                amplitude, ridge = _most_likely(gram, (target - self.intercept_) / spread)
            self.amplitude_ = float(amplitude * spread**2)
            self.noise_ = float(ridge * self.amplitude_)
            self.factors_ = self._solve(gram, repair, ridge, target), repair
        self.diagonal_ = diagonal.mean() if np.ptp(diagonal) <= 1e-6 * diagonal.max() else None
        return self

    def predict(
        self, X: Any, return_std: bool = False, return_cov: bool = False, diagonal: Any = None
    ) -> Any:
        """The mean; and the function's standard deviation or covariance, without the noise.

        With "precomputed", ``diagonal`` has the new items' values with themselves, unless all the
        training items share one.
        """
        if not (return_std or return_cov):
            return super().predict(X)
        X = X if self.measure == "precomputed" else self._new_items(X)
        rows, workers = self._new_rows(X), Workers(self.threads)
        with silenced():  # the rows have said it all
            mean = self._weighted_rows(X, self.dual_coef_, rows) + self.intercept_
        with limit_library_threads(self.threads):
            if not hasattr(self, "factors_"):  # a model file does not hold them
                if not self.amplitude_:
                    raise ValueError("the fit's variance is 0 in float64: scale the targets up")
                gram, repair = true_kernel(self._training_matrix(None), self.measure_, True)
                self.factors_ = _cholesky(gram, self.noise_ / self.amplitude_, True), repair
            factor, repair = self.factors_
            rows = rows if repair is None else repair(rows)
            known = solve_cholesky(factor, rows, half=True)
        if return_cov:
            if self.items_ is None:
                raise ValueError("a covariance needs the new items themselves: give a measure")
            own = fill_matrix(self.measure_, X, None, workers)
            return mean, self.amplitude_ * (own - known @ known.T)
        if self.items_ is not None:
            diagonal = own_values(self.measure_, X, workers)
        elif diagonal is None and len(rows) and (diagonal := self.diagonal_) is None:
            raise ValueError("the variance needs each new item's value with itself: pass diagonal=")
        variance = (0 if diagonal is None else diagonal) - np.einsum("ij,ij->i", known, known)
        return mean, np.sqrt(self.amplitude_ * variance.clip(0))


def _most_likely(gram: Array, target: Array) -> tuple[float, float]:
    """The amplitude, and the noise relative to it. For each ratio, the best amplitude is known."""
    sample, sampled = evenly_sampled(gram, _MOST_ITEMS_FOR_NOISE)
    values, vectors = eigenpairs(sampled)
    ratios = (values.mean() if values.mean() > 0 else 1) * np.logspace(-6, 3, 181)
    variances = values.clip(0) + ratios[:, None]
    amplitudes = ((target[sample] @ vectors) ** 2 / variances).mean(axis=1).clip(1e-300)
    best = (np.log(amplitudes) + np.log(variances).mean(axis=1)).argmin()
    return float(amplitudes[best]), float(ratios[best])
