"""Classification and regression on a Gram matrix: the folds, the SVM and the scores of each."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn import svm
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, StratifiedKFold

from structsim.data.ragged import Array
from structsim.learn import targets
from structsim.learn.svm import iteration_limit
from structsim.messages import counted, notify, quoted

Split = tuple[Array, Array]


class Scored(NamedTuple):
    scores: dict[str, float]
    converged: bool


class Task(ABC):
    """A task on targets, which are the training items' followed by any test items'."""

    name: str
    default_C: tuple[float, ...]
    target: Array

    @abstractmethod
    def splits(self, items: Array, folds: int, seed: int) -> list[Split]:
        """Folds of these positions: fewer if the items are too few, and none if not even two."""

    @abstractmethod
    def score(self, gram: Array, rows: Array, split: Split, C: float) -> Scored:
        """Fit on a split's first part, with its Gram matrix, and score its second part's rows."""

    @abstractmethod
    def merit(self, scores: dict[str, float]) -> float:
        """What tuning maximises."""

    @abstractmethod
    def baseline(self, split: Split) -> dict[str, float]:
        """The scores of a prediction that ignores the items."""

    @abstractmethod
    def score_number(self, numbers: Array, split: Split) -> dict[str, float]:
        """The scores of a linear model on one number for each item."""


def _solve(machine: Any, gram: Array, target: Array, C: float, **params: float) -> Any:
    limit = iteration_limit(len(gram))
    return machine(kernel="precomputed", C=C, max_iter=limit, cache_size=100, **params).fit(
        gram, target
    )


class Classification(Task):
    name = "classification"
    default_C = (1.0, 10.0, 100.0, 0.1, 1000.0)

    def __init__(self, target: Array, training: int) -> None:
        targets.check_classes(target[:training])
        self.classes, self.target = np.unique(target, return_inverse=True)
        unseen = self.classes[np.setdiff1d(self.target[training:], self.target[:training])].tolist()
        if unseen and not np.isin(self.target[training:], self.target[:training]).any():
            raise ValueError(
                f"no class of the test items, such as {quoted(unseen[0])}, is among the training "
                "items': write the classes the same way in both"
            )
        if unseen:
            notify(f"no training item has the class {quoted(unseen[0])}, so it is never predicted")

    def splits(self, items: Array, folds: int, seed: int) -> list[Split]:
        classes, sizes = np.unique(self.target[items], return_counts=True)
        if len(classes) < 2 or np.sort(sizes)[-2] < 2:
            return []
        # The two largest classes are in every fold, so each can be learnt from and scored.
        splitter = StratifiedKFold(min(folds, np.sort(sizes)[-2]), shuffle=True, random_state=seed)
        return [(items[a], items[b]) for a, b in splitter.split(items, self.target[items])]

    def score(self, gram: Array, rows: Array, split: Split, C: float) -> Scored:
        model, truth = _solve(svm.SVC, gram, self.target[split[0]], C), self.target[split[1]]
        if len(self.classes) > 2:
            return Scored(
                {"accuracy": float(np.mean(model.predict(rows) == truth))}, not model.fit_status_
            )
        return Scored(self._scores(_decisions(model, rows), truth), not model.fit_status_)

    def _scores(self, decisions: Array, truth: Array) -> dict[str, float]:
        scores = {"accuracy": float(np.mean((decisions > 0) == truth))}
        if 0 < (positives := int(truth.sum())) < len(truth):
            wins = rankdata(decisions)[truth == 1].sum() - positives * (positives + 1) / 2
            scores["roc_auc"] = float(wins / (positives * (len(truth) - positives)))
        return scores

    def score_number(self, numbers: Array, split: Split) -> dict[str, float]:
        known, new = (numbers[part, None] for part in split)
        model = LogisticRegression(C=1e4, tol=1e-8).fit(known, self.target[split[0]])
        if len(self.classes) > 2:
            return {"accuracy": model.score(new, self.target[split[1]])}
        return self._scores(model.decision_function(new), self.target[split[1]])

    def merit(self, scores: dict[str, float]) -> float:
        # Accuracy alone cannot tell settings apart when one class is rare.
        return sum(scores.values())

    def baseline(self, split: Split) -> dict[str, float]:
        commonest = np.bincount(self.target[split[0]]).argmax()
        return {"accuracy": float(np.mean(self.target[split[1]] == commonest)), "roc_auc": 0.5}


class Regression(Task):
    """The SVM sees the training targets standardised, so that C and epsilon have no unit."""

    name = "regression"
    default_C = (1.0, 10.0, 100.0)

    def __init__(self, target: Array, training: int) -> None:
        targets.check_numbers(target)
        self.target = target.astype(float)
        # Of all scored items: the variance within a small fold would make R² meaningless.
        self._variance = self.target[training % len(target) :].var()
        if np.ptp(self.target[:training]) == 0:
            raise ValueError(
                f"all {counted(training, 'target')} are {target[0]}: there is nothing to predict"
            )

    def splits(self, items: Array, folds: int, seed: int) -> list[Split]:
        if len(items) < 4:
            return []
        splitter = KFold(min(folds, len(items) // 2), shuffle=True, random_state=seed)
        return [(items[a], items[b]) for a, b in splitter.split(items)]

    def score(self, gram: Array, rows: Array, split: Split, C: float) -> Scored:
        known = self.target[split[0]]
        centre, spread = known.mean(), known.std() or 1.0
        model = _solve(svm.SVR, gram, (known - centre) / spread, C, epsilon=0.05)
        return Scored(
            self._scores(_decisions(model, rows) * spread + centre, split), not model.fit_status_
        )

    def merit(self, scores: dict[str, float]) -> float:
        return -scores["rmse"]

    def baseline(self, split: Split) -> dict[str, float]:
        return self._scores(self.target[split[0]].mean(), split)

    def score_number(self, numbers: Array, split: Split) -> dict[str, float]:
        model = LinearRegression().fit(numbers[split[0], None], self.target[split[0]])
        return self._scores(model.predict(numbers[split[1], None]), split)

    def _scores(self, predicted: Any, split: Split) -> dict[str, float]:
        truth = self.target[split[1]]
        errors = predicted - truth
        scores = {"rmse": float(np.sqrt(np.mean(errors**2))), "mae": float(np.abs(errors).mean())}
        if self._variance > 0:
            scores["r2"] = float(1 - np.mean(errors**2) / self._variance)
        return scores


def _decisions(model: Any, rows: Array) -> Array:
    """A two-class or regression SVM's output, without scikit-learn's checks and copies."""
    weights = np.zeros(rows.shape[1])
    weights[model.support_] = model.dual_coef_[0]
    decisions: Array = np.einsum("ij,j->i", rows, weights) + model.intercept_[0]
    return decisions
