"""Support vector machines for numbers and for novelty, and what all of them share."""

import warnings
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import OutlierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning

from structsim.data.ragged import Array
from structsim.engine.workers import interruptible
from structsim.learn import solver, targets
from structsim.learn.estimator import InfeasibleError, MeasureEstimator
from structsim.learn.solver import Solution
from structsim.measures.base import Measure
from structsim.messages import check_flag, check_fraction, check_integer, check_positive

_OPTIONS = ("C", "nu", "epsilon", "tol", "shrinking", "cache_size")
# So few reach the bound on iterations before Ctrl-C would be missed.
_MOST_QUICK_ITEMS = 200


class Machine(MeasureEstimator):
    """It keeps only its support vectors. Parameters are as in scikit-learn.

    ``max_iter=None`` is a bound that only a badly scaled problem reaches, with a warning.
    """

    kind: ClassVar[int]
    stored: ClassVar[tuple[str, ...]] = ("support_", "intercept_", "dual_coef_")
    tol: float
    shrinking: bool
    cache_size: float
    max_iter: int | None

    def check(self) -> None:
        check_positive("tol", self.tol)
        check_positive("cache_size", self.cache_size)
        check_flag("shrinking", self.shrinking)
        if self.max_iter is not None:
            check_integer("max_iter", self.max_iter, -1, 2**31 - 1)
        if hasattr(self, "nu"):
            check_fraction("nu", self.nu)
        if hasattr(self, "C") and not (self.kind == solver.C_SVC and np.inf == self.C):
            check_positive("C", self.C)

    def solve(
        self, gram: Array, target: Array, weights: Array | None = None, **more: Any
    ) -> Solution:
        """Without checks. ``weights`` must be positive."""
        own = vars(self)
        options = {key: own[key] for key in _OPTIONS if key in own} | more
        if weights is not None:
            options["sample_weight"] = weights
        try:
            return solver.solve(self.kind, gram, target, self.max_iter, **options)
        except FloatingPointError:
            raise InfeasibleError(
                "the SVM has no finite solution: normalise the kernel, or choose another C or nu"
            ) from None

    def _fit_target(self, y: Any, used: Array) -> Array:
        raise NotImplementedError

    def _fit_more(self, gram: Array, target: Array, weights: Array | None, found: Solution) -> None:
        """Whatever is learnt besides the solution."""

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        self.check()
        self._remember(X)
        used, weights = np.arange(self.n_items_), None
        if sample_weight is not None:
            weights = targets.as_target(sample_weight, self.n_items_).astype(float)
            if not ((weights >= 0).all() and weights.any()):
                raise ValueError("sample_weight must be 0 or more, and not all 0")
            # LIBSVM numbers the support vectors wrongly when some items have weight 0.
            used, weights = np.flatnonzero(weights), weights[weights > 0]
        target, gram = self._fit_target(y, used), self._training_matrix(X)
        if len(used) < len(gram):
            gram = gram[np.ix_(used, used)]

        def run() -> Solution:
            found = self.solve(gram, target, weights)
            self._fit_more(gram, target, weights, found)
            return found

        is_quick = len(gram) <= _MOST_QUICK_ITEMS and self.max_iter is None
        found = interruptible(0 if is_quick else np.inf, run)
        if not found.converged:
            warnings.warn(f"the SVM {solver.NOT_CONVERGED}", ConvergenceWarning, stacklevel=2)
        self.support_: Array = used[found.support]
        self._keep(self.support_)
        self.n_iter_, self.fit_status_ = found.iterations, int(not found.converged)
        self.intercept_, self.dual_coef_ = found.intercept, found.dual_coef
        return self

    def _decisions(self, X: Any) -> Array:
        self._check_fitted()
        return np.asarray(self._weighted_rows(X, self.dual_coef_[0]) + self.intercept_[0])


class _Regressor(RegressorMixin, Machine):  # type: ignore[misc]
    normalize_y: bool

    def _fit_target(self, y: Any, used: Array) -> Array:
        return self._target(y, are_classes=False)[used].astype(float)

    def solve(
        self, gram: Array, target: Array, weights: Array | None = None, **more: Any
    ) -> Solution:
        centre, spread = targets.standardizing(target, self.normalize_y)
        found = super().solve(gram, (target - centre) / spread, weights, **more)
        intercept = found.intercept * spread + centre
        return found._replace(dual_coef=found.dual_coef * spread, intercept=intercept)

    def predict(self, X: Any) -> Array:
        return self._decisions(X)


class SVR(_Regressor):
    """Epsilon-support vector regression.

    With ``normalize_y``, C and epsilon refer to the targets with mean 0 and variance 1.
    """

    kind = solver.EPSILON_SVR

    def __init__(
        self,
        measure: Measure | str,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        normalize_y: bool = False,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        max_iter: int | None = None,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def check(self) -> None:
        super().check()
        if self.epsilon != 0:
            check_positive("epsilon, unless it is 0,", self.epsilon)


class NuSVR(_Regressor):
    """Regression in which about the share ``nu`` of the items are support vectors."""

    kind = solver.NU_SVR

    def __init__(
        self,
        measure: Measure | str,
        *,
        nu: float = 0.5,
        C: float = 1.0,
        normalize_y: bool = False,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        max_iter: int | None = None,
        threads: int | None = None,
    ) -> None:
        self._take(locals())


class OneClassSVM(OutlierMixin, Machine):  # type: ignore[misc]
    """Predicts 1 for items like the training items, and -1 for others.

    About the share ``nu`` of the training items fall outside.
    """

    kind = solver.ONE_CLASS

    def __init__(
        self,
        measure: Measure | str,
        *,
        nu: float = 0.5,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        max_iter: int | None = None,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def _fit_target(self, y: Any, used: Array) -> Array:
        return np.ones(len(used))

    def decision_function(self, X: Any) -> Array:
        return self._decisions(X)

    def score_samples(self, X: Any) -> Array:
        return np.asarray(self._decisions(X) - self.intercept_[0])

    def predict(self, X: Any) -> Array:
        return np.where(self._decisions(X) > 0, 1, -1)
