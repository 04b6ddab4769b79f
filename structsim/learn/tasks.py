"""Classification and regression: the folds, the scores and the baselines of each."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn import model_selection
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.utils import check_random_state

from structsim.data.ragged import Array
from structsim.learn import scores, targets
from structsim.learn.scores import ClassScores, NumberScores, Prediction
from structsim.messages import counted, notify, quoted, suggestion

Split = tuple[Array, Array]


class Task(ABC):
    """A task on targets, which are the training items' followed by any test items'."""

    name: str
    target: Array
    score_names: Sequence[str]
    # What tuning maximises, unless the user says otherwise.
    merits: Sequence[str]
    _group_folds: Any

    def splits(self, items: Array, folds: int, seed: Any, groups: Array | None) -> list[Split]:
        """Folds of these positions: fewer if the items are too few, and none if not even two."""
        target, own = self.target[items], None if groups is None else groups[items]
        folds = min(folds, self._most_folds(target), len(items if own is None else np.unique(own)))
        if folds < 2:
            return []
        random = check_random_state(seed)
        if own is None:
            numbers = self._deal(target, folds, random)
            splits = [(items[numbers != fold], items[numbers == fold]) for fold in range(folds)]
        else:
            # scikit-learn's own shuffling of groups gives up on even folds.
            names, own = np.unique(own, return_inverse=True)
            own = random.permutation(len(names))[own]
            parts = self._group_folds(folds).split(items, target, own)
            splits = [(items[known], items[new]) for known, new in parts]
        return [split for split in splits if len(split[1]) and self.can_learn(split[0])]

    def as_given(self, target: Array) -> Array:
        return target

    def can_learn(self, items: Array) -> bool:
        return bool(len(items))

    @abstractmethod
    def _most_folds(self, target: Array) -> int: ...

    @abstractmethod
    def _deal(self, target: Array, folds: int, random: np.random.RandomState) -> Array:
        """Each item's fold. They are scikit-learn's, whose checks take longer than a small fit."""

    @abstractmethod
    def scores(self, items: Array, prediction: Prediction, weights: Array | None = None) -> Any:
        """The scores by name, for each row of ``weights``, which has a column for every target."""

    @abstractmethod
    def predicted(self, model: Any, new: Any) -> Prediction:
        """What a fitted scikit-learn estimator says."""

    @abstractmethod
    def trivial(self, split: Split) -> Prediction:
        """A prediction that ignores the items."""

    @abstractmethod
    def from_number(self, numbers: Array, split: Split) -> Prediction:
        """A linear model's prediction from one number for each item."""


class Classification(Task):
    name = "classification"
    score_names = scores.CLASSIFICATION
    _group_folds = model_selection.StratifiedGroupKFold

    def __init__(self, target: Array, training: int, positive: Any = None) -> None:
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
        self.positive = self._positive(positive, training)
        # Accuracy alone cannot tell settings apart when one class is rare.
        is_pair = len(np.unique(self.target[:training])) == 2
        self.merits = ("accuracy", "roc_auc") if is_pair else ("accuracy",)

    def _positive(self, wanted: Any, training: int) -> int | None:
        """By default 1, if the classes are 0 or -1 and 1; and otherwise the rarer."""
        names = [str(name) for name in self.classes.tolist()]
        if wanted is not None and (len(names) != 2 or str(wanted) not in names):
            way_out = suggestion(wanted, names) if len(names) == 2 else "that needs two classes"
            raise ValueError(f"{quoted(wanted)} cannot be the positive class: {way_out}")
        if len(names) != 2:
            return None
        if wanted is not None:
            return names.index(str(wanted))
        is_flag = {name.lower() for name in names} <= {"0", "-1", "1", "false", "true", "no", "yes"}
        return 1 if is_flag else int(self.target[:training].mean() <= 0.5)

    def _most_folds(self, target: Array) -> int:
        """The two largest classes are in every fold, so each can be learnt from and scored."""
        return int(np.sort(np.bincount(target, minlength=2))[-2])

    def _deal(self, target: Array, folds: int, random: np.random.RandomState) -> Array:
        numbers, dealt = np.empty(len(target), int), 0
        for own in dict.fromkeys(target.tolist()):
            members = np.flatnonzero(target == own)
            hands = np.sort(np.arange(dealt, dealt := dealt + len(members)) % folds)
            numbers[members] = random.permutation(hands)
        return numbers

    def can_learn(self, items: Array) -> bool:
        return bool((self.target[items] != self.target[items[:1]]).any())

    def scores(self, items: Array, prediction: Prediction, weights: Array | None = None) -> Any:
        own = np.ones((1, len(items))) if weights is None else weights[:, items].astype(float)
        return ClassScores(self.target[items], prediction, own, self.positive)

    def as_given(self, target: Array) -> Array:
        return np.asarray(self.classes[target])

    def spread(self, known: Array, winners: Array, decisions: Array) -> Prediction:
        """A prediction among the ``known`` classes, as one among all."""
        if len(known) == len(self.classes):
            return Prediction(winners, decisions)
        columns = np.full((len(winners), len(self.classes)), -np.inf)
        columns[:, known] = decisions if decisions.ndim == 2 else np.outer(decisions, [-1, 1])
        return Prediction(known[winners], columns)

    def predicted(self, model: Any, new: Any) -> Prediction:
        known = np.searchsorted(self.classes, model.classes_)
        if hasattr(model, "decision_function"):
            decisions = model.decision_function(new)
            return self.spread(known, scores.winners(decisions), decisions)
        chances = model.predict_proba(new)
        decisions = chances[:, 1] - 0.5 if chances.shape[1] == 2 else chances
        return self.spread(known, chances.argmax(axis=1), decisions)

    def trivial(self, split: Split) -> Prediction:
        commonest = np.bincount(self.target[split[0]]).argmax()
        return Prediction(np.full(len(split[1]), commonest), np.zeros(len(split[1])))

    def from_number(self, numbers: Array, split: Split) -> Prediction:
        model = LogisticRegression(C=1e4, tol=1e-8).fit(
            numbers[split[0], None], self.as_given(self.target[split[0]])
        )
        return self.predicted(model, numbers[split[1], None])


class Regression(Task):
    name = "regression"
    score_names, merits = scores.REGRESSION, ("rmse",)
    _group_folds = model_selection.GroupKFold

    def __init__(self, target: Array, training: int) -> None:
        targets.check_numbers(target)
        targets.check_squares(target)
        self.target, self._scored = target.astype(float), slice(training % len(target), None)
        if np.ptp(self.target[:training]) == 0:
            raise ValueError(
                f"all {counted(training, 'target')} are {target[0]}: there is nothing to predict"
            )

    def _most_folds(self, target: Array) -> int:
        return len(target) // 2

    def _deal(self, target: Array, folds: int, random: np.random.RandomState) -> Array:
        numbers = np.empty(len(target), int)
        numbers[random.permutation(len(target))] = np.sort(np.arange(len(target)) % folds)
        return numbers

    def scores(self, items: Array, prediction: Prediction, weights: Array | None = None) -> Any:
        if weights is None:  # while tuning, when only these items' targets may count
            variance, own = self.target[items].var(keepdims=True), np.ones((1, len(items)))
        else:
            every = weights[:, self._scored]
            deviations = self.target[self._scored] - self.target[self._scored].mean()
            mean, square = (every @ deviations**p / every.sum(axis=1).clip(1) for p in (1, 2))
            variance, own = square - mean**2, weights[:, items].astype(float)
        return NumberScores(self.target[items], prediction, own, variance)

    def predicted(self, model: Any, new: Any) -> Prediction:
        return Prediction(model.predict(new))

    def trivial(self, split: Split) -> Prediction:
        return Prediction(np.full(len(split[1]), self.target[split[0]].mean()))

    def from_number(self, numbers: Array, split: Split) -> Prediction:
        model = LinearRegression().fit(numbers[split[0], None], self.target[split[0]])
        return self.predicted(model, numbers[split[1], None])
