"""Support vector machines on any measure. The solver is LIBSVM, through scikit-learn."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn import svm
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from structsim.data.ragged import Array, batches
from structsim.engine.workers import Workers
from structsim.learn import targets
from structsim.learn.estimator import KernelEstimator
from structsim.measures.base import Measure
from structsim.messages import check_positive

_CELLS_PER_BATCH = 2**23
NOT_CONVERGED = (
    "stopped at the iteration limit without converging: normalise the kernel, or lower C"
)


def iteration_limit(items: int) -> int:
    """Far above what a well-scaled problem takes. LIBSVM has none, and can run for hours."""
    return max(200_000, 100 * items)


@contextlib.contextmanager
def quiet_solver() -> Iterator[None]:
    """Silence scikit-learn's advice to rescale features, which does not apply to a Gram matrix."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solver terminated early", ConvergenceWarning)
        yield


class _Machine(KernelEstimator):
    """After fitting, ``solver_`` is scikit-learn's estimator."""

    _solver_class: type
    C: float
    max_iter: int | None

    def _check_target(self, target: Array) -> None:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_positive("C", self.C)
        self._remember(X)
        target = targets.as_target(y, self.n_items_)
        targets.check_filled(target)
        self._check_target(target)
        params = self.get_params(deep=False)
        del params["measure"], params["threads"]
        if self.max_iter is None:
            params["max_iter"] = iteration_limit(self.n_items_)
        solver = self._solver_class(kernel="precomputed", **params)
        gram = self._training_gram(X)
        # scikit-learn numbers the support vectors wrongly when some items have weight 0.
        self._used = np.arange(len(target))
        if sample_weight is not None:
            sample_weight = targets.as_target(sample_weight, len(target))
            if not (sample_weight >= 0).all():
                raise ValueError("sample_weight holds a negative number or NaN: use 0 or more")
            if not sample_weight.all():
                self._used = np.flatnonzero(sample_weight > 0)
                gram = gram[np.ix_(self._used, self._used)]
                target, sample_weight = target[self._used], sample_weight[self._used]
        with quiet_solver():
            # On a worker, so that Ctrl-C does not wait for LIBSVM.
            [self.solver_] = Workers(1, False).map(
                lambda matrix: solver.fit(matrix, target, sample_weight), [gram], label="fitting"
            )
        if solver.fit_status_:
            warnings.warn(f"the SVM {NOT_CONVERGED}", ConvergenceWarning, stacklevel=2)
        self.support_: Array = self._used[solver.support_]
        self.dual_coef_, self.intercept_ = solver.dual_coef_, solver.intercept_
        self.n_iter_, self.fit_status_ = solver.n_iter_, solver.fit_status_
        return self

    def _apply(self, method: str, X: Any) -> Array:
        """Only the support vectors are compared. The solver never reads the other columns."""
        check_is_fitted(self, "solver_")
        if len(self.intercept_) == 1:
            decisions = self._weighted_rows(X, self.support_, self.dual_coef_[0]) + self.intercept_
            classes = getattr(self, "classes_", None) if method == "predict" else None
            return np.asarray(decisions if classes is None else classes[(decisions > 0) * 1])
        rows, results = self._new_rows(X, self.support_), []
        for batch in batches(np.full(len(rows), len(self._used)), _CELLS_PER_BATCH):
            full = np.zeros((max(1, batch.stop - batch.start), len(self._used)))
            full[: len(rows), self.solver_.support_] = rows[batch]
            results.append(getattr(self.solver_, method)(full))
        return np.concatenate(results)[: len(rows)]

    def predict(self, X: Any) -> Array:
        return self._apply("predict", X)


class SVC(ClassifierMixin, _Machine):  # type: ignore[misc]
    """C-support vector classification. Parameters are as in ``sklearn.svm.SVC``.

    ``max_iter=None`` is a bound that only a badly scaled problem reaches, with a warning.

    >>> from structsim import Spectrum
    >>> SVC(Spectrum(k=1)).fit(["aa", "aab", "bb", "bbc"], [0, 0, 1, 1]).predict(["aaa"])
    array([0])
    """

    _solver_class = svm.SVC

    def __init__(
        self,
        measure: Measure | str,
        *,
        C: float = 1.0,
        class_weight: dict[Any, float] | str | None = None,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        max_iter: int | None = None,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        threads: int | None = None,
    ) -> None:
        self.measure = measure
        self.C = C
        self.class_weight = class_weight
        self.tol = tol
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.threads = threads

    def _check_target(self, target: Array) -> None:
        targets.check_classes(target)
        if targets.has_fractions(target):
            raise ValueError("the target holds fractions, which are not classes: use SVR")

    @property
    def classes_(self) -> Array:
        classes: Array = self.solver_.classes_
        return classes

    def decision_function(self, X: Any) -> Array:
        return self._apply("decision_function", X)


class SVR(RegressorMixin, _Machine):  # type: ignore[misc]
    """Epsilon-support vector regression. Parameters are as in ``sklearn.svm.SVR`` and ``SVC``."""

    _solver_class = svm.SVR

    def __init__(
        self,
        measure: Measure | str,
        *,
        C: float = 1.0,
        epsilon: float = 0.1,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        max_iter: int | None = None,
        threads: int | None = None,
    ) -> None:
        self.measure = measure
        self.C = C
        self.epsilon = epsilon
        self.tol = tol
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.max_iter = max_iter
        self.threads = threads

    def _check_target(self, target: Array) -> None:
        targets.check_numbers(target)
