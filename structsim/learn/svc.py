"""Support vector classification."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if

from structsim.data.ragged import Array, batches
from structsim.engine.matrices import block
from structsim.learn import solver, targets
from structsim.learn.estimator import InfeasibleError
from structsim.learn.solver import Solution
from structsim.learn.svm import Machine
from structsim.measures.base import Measure
from structsim.messages import check_choice, check_flag, quoted

_CALIBRATION_FOLDS = 5
# Over the items' variance. LIBSVM keeps the kernel in float32, and can resolve no thinner margin.
_HARD_C = 1e7


class Classifier(ClassifierMixin, Machine):  # type: ignore[misc]
    stored = ("classes_", "n_support_", "calibration_", *Machine.stored)
    class_weight: Any
    probability: bool
    decision_function_shape: str
    break_ties: bool

    def check(self) -> None:
        super().check()
        check_flag("probability", self.probability)
        check_choice("decision_function_shape", self.decision_function_shape, ("ovr", "ovo"))

    def _fit_target(self, y: Any, used: Array) -> Array:
        target = self._target(y, are_classes=True)[used]
        targets.check_classes(target)
        self.classes_, numbers = np.unique(target, return_inverse=True)
        return numbers

    def solve(
        self, gram: Array, target: Array, weights: Array | None = None, **more: Any
    ) -> Solution:
        """``target`` holds positions in ``classes_``."""
        if self.class_weight is not None:
            classes, labels = self.classes_[np.unique(target)], self.classes_[target]
            more["class_weight"] = compute_class_weight(
                self.class_weight, classes=classes, y=labels
            )
        return super().solve(gram, target, weights, **more)

    def _fit_more(self, gram: Array, target: Array, weights: Array | None, found: Solution) -> None:
        """A logistic model of the decisions on items that each fold's SVM has not seen."""
        self.n_support_, self.calibration_ = found.class_sizes, None
        if not self.probability:
            return
        sizes = np.bincount(target)
        if sizes.min() < 2:
            raise ValueError(
                f"the class {quoted(self.classes_.tolist()[sizes.argmin()])} has one item, "
                "too few to calibrate probabilities: add some, or pass probability=False"
            )
        decisions = np.empty((len(target), 1 if len(sizes) == 2 else len(sizes)))
        folds = StratifiedKFold(min(_CALIBRATION_FOLDS, sizes.min()), shuffle=True, random_state=0)
        for known, new in folds.split(target, target):
            own = None if weights is None else weights[known]
            fold = self.solve(block(gram, known, known), target[known], own)
            decisions[new] = self._per_class(fold.decisions(block(gram, new, known)))
        spread = decisions.std() or 1.0
        model = LogisticRegression(C=10, max_iter=1000).fit(decisions / spread, target, weights)
        self.calibration_ = np.vstack([model.coef_.T / spread, model.intercept_])

    def _per_class(self, decisions: Array) -> Array:
        if decisions.ndim == 1:
            return decisions[:, None]
        return solver.votes(decisions, len(self.classes_))[1]

    def pair_decisions(self, X: Any) -> Array:
        self._check_fitted()
        if len(self.classes_) == 2:
            return self._decisions(X)
        return self._reduced_rows(X, self._pair_decisions)

    def _pair_decisions(self, rows: Array) -> Array:
        return solver.pair_decisions(rows, self.n_support_, self.dual_coef_, self.intercept_)

    def _decided(self, X: Any, finish: Callable[[Array], Array]) -> Array:
        """``finish(pair_decisions(X))``, without holding every item's value for every pair."""
        self._check_fitted()
        if len(self.classes_) == 2:
            return finish(self._decisions(X))
        return self._reduced_rows(X, lambda rows: finish(self._pair_decisions(rows)))

    def decision_function(self, X: Any) -> Array:
        self._check_fitted()
        if len(self.classes_) == 2 or self.decision_function_shape == "ovo":
            return self.pair_decisions(X)
        return self._decided(X, self._per_class)

    def winners(self, decisions: Array, classes: int) -> tuple[Array, Array]:
        """Each item's class by number, and the decisions for each class."""
        if decisions.ndim == 1:
            return (decisions >= 0).astype(int), decisions
        wins, scores = solver.votes(decisions, classes)
        return (scores if self.break_ties else wins).argmax(axis=1), scores

    def predict(self, X: Any) -> Array:
        winners = self._decided(X, lambda found: self.winners(found, len(self.classes_))[0])
        return np.asarray(self.classes_[winners])

    @available_if(lambda self: self.probability)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """Near the boundary, the likeliest class need not be the one that ``predict`` gives."""
        return self._decided(X, self.probabilities)

    def probabilities(self, decisions: Array) -> Array:
        if self.calibration_ is None:
            raise ValueError("the model was fitted without probability=True: fit it again")
        logits = self._per_class(decisions) @ self.calibration_[:-1] + self.calibration_[-1]
        if decisions.ndim == 1:
            logits = np.column_stack([np.zeros(len(logits)), logits])
        return np.asarray(softmax(logits, axis=1)) if len(logits) else logits


class SVC(Classifier):
    """C-support vector classification. ``C=math.inf`` is the hard margin.

    ``probability`` calibrates ``predict_proba`` by five-fold cross-validation on the same matrix.

    >>> from structsim import Spectrum
    >>> SVC(Spectrum(k=1)).fit(["aa", "aab", "bb", "bbc"], [0, 0, 1, 1]).predict(["aaa"])
    array([0])
    """

    kind = solver.C_SVC

    def __init__(
        self,
        measure: Measure | str,
        *,
        C: float = 1.0,
        class_weight: dict[Any, float] | str | None = None,
        probability: bool = False,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        max_iter: int | None = None,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def solve(
        self, gram: Array, target: Array, weights: Array | None = None, **more: Any
    ) -> Solution:
        if np.inf > self.C:
            return super().solve(gram, target, weights, **more)
        bound = _HARD_C / (abs(gram.diagonal().mean() - gram.mean()) or 1.0)
        found = Machine.solve(self, gram, target, C=bound)
        classes, numbers = np.unique(target, return_inverse=True)
        rows = batches(np.full(len(gram), len(gram)), 2**22)
        predicted = [self.winners(found.decisions(gram[part]), len(classes))[0] for part in rows]
        wrong = np.count_nonzero(np.concatenate(predicted) != numbers)
        if wrong or np.abs(found.dual_coef).max() >= bound:
            raise InfeasibleError(
                f"the classes cannot be separated by this kernel ({wrong:,} of {len(gram):,} "
                "training items stay on the wrong side): give a finite C, or a richer measure"
            )
        return found


class NuSVC(Classifier):
    """Nu-support vector classification: at most the share ``nu`` of the items break the margin."""

    kind = solver.NU_SVC
    class_weight = None

    def __init__(
        self,
        measure: Measure | str,
        *,
        nu: float = 0.5,
        probability: bool = False,
        tol: float = 1e-3,
        shrinking: bool = True,
        cache_size: float = 200,
        max_iter: int | None = None,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def solve(
        self, gram: Array, target: Array, weights: Array | None = None, **more: Any
    ) -> Solution:
        sizes = np.bincount(target, weights)
        least, most = sizes[sizes > 0].min(), sizes.max()
        if self.nu * (least + most) > 2 * least:
            raise InfeasibleError(
                f"nu={self.nu} is infeasible for classes of {least:g} and {most:g} items: "
                f"it can be at most {2 * least / (least + most):.3g}"
            )
        return super().solve(gram, target, weights, **more)
