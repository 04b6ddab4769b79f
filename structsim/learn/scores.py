"""Scores of predictions, under many weightings of the items at once, which the bootstrap needs."""

from typing import NamedTuple

import numpy as np

from structsim.data.ragged import Array

RANKING = ("roc_auc", "pr_auc", "break_even")
CLASSIFICATION = ("accuracy", "balanced_accuracy", "precision", "recall", "f1", *RANKING)
REGRESSION = ("rmse", "mae", "r2")
ERRORS = ("rmse", "mae")


class Prediction(NamedTuple):
    """Classes go by number. ``decisions`` are for the second of two, or have a column for each."""

    values: Array
    decisions: Array | None = None
    converged: bool = True


def _ratio(above: Array, below: Array, otherwise: float = np.nan) -> Array:
    if below.all():
        return np.asarray(above / below)
    is_known = below > 0
    return np.where(is_known, above / np.where(is_known, below, 1), otherwise)


class ClassScores:
    """Each score has a value for each row of ``weights``, or NaN where a class is missing.

    With two classes, precision, recall and the curves are of the ``positive`` one. With more,
    they are the means over the classes that occur, each against the rest.
    """

    def __init__(
        self, truth: Array, prediction: Prediction, weights: Array, positive: int | None
    ) -> None:
        self._truth, self._predicted, self._decisions = truth, *prediction[:2]
        self._weights, self._positive = weights, positive
        self._known: dict[tuple[bool, int], dict[str, Array]] = {}

    def __getitem__(self, name: str) -> Array:
        if name == "accuracy":
            return _ratio(
                self._weights @ (self._truth == self._predicted), self._weights.sum(axis=1)
            )
        if self._positive is not None and name != "balanced_accuracy":
            return self._of_class(name, self._positive)
        classes = np.unique(self._truth).tolist()
        values = np.array([self._of_class(name, number) for number in classes])
        return _ratio(np.nansum(values, axis=0), np.isfinite(values).sum(axis=0))

    def _of_class(self, name: str, number: int) -> Array:
        if (key := (name in RANKING, number)) not in self._known:
            self._known[key] = (self._ranking if name in RANKING else self._counting)(number)
        return self._known[key][name]

    def _counting(self, number: int) -> dict[str, Array]:
        actual, predicted = self._truth == number, self._predicted == number
        hits, positives, calls = (
            self._weights @ m for m in (actual & predicted, actual, predicted)
        )
        recall = _ratio(hits, positives)
        return {
            "balanced_accuracy": recall,
            "recall": recall,
            "precision": np.where(positives > 0, _ratio(hits, calls, 0), np.nan),
            "f1": np.where(positives > 0, _ratio(2 * hits, positives + calls), np.nan),
        }

    def _ranking(self, number: int) -> dict[str, Array]:
        """Items with equal decisions are passed together."""
        assert self._decisions is not None
        decisions = decisions_for(self._decisions, number)
        order = np.argsort(-decisions)
        starts = np.flatnonzero(np.append(True, decisions[order[1:]] != decisions[order[:-1]]))
        weights = self._weights[:, order]
        passed, hits = weights, weights * (self._truth[order] == number)
        if len(starts) < len(order):
            passed, hits = (np.add.reduceat(values, starts, axis=1) for values in (passed, hits))
        all_passed, all_hits = passed.cumsum(axis=1), hits.cumsum(axis=1)
        positives, negatives = all_hits[:, -1], all_passed[:, -1] - all_hits[:, -1]
        wins = ((passed - hits) * (all_hits - hits / 2)).sum(axis=1)
        # Precision equals recall where as many items are passed as are positive.
        share = _ratio(positives[:, None] - (all_passed - passed), passed, 0).clip(0, 1)
        return {
            "roc_auc": _ratio(wins, positives * negatives),
            "pr_auc": _ratio((hits * _ratio(all_hits, all_passed, 0)).sum(axis=1), positives),
            "break_even": _ratio((hits * share).sum(axis=1), positives),
        }


def decisions_for(decisions: Array, number: int) -> Array:
    if decisions.ndim == 2:
        return decisions[:, number]
    return decisions if number else -decisions


class NumberScores:
    """``variance`` is of all scored targets: that of a small fold would make R² meaningless."""

    def __init__(
        self, truth: Array, prediction: Prediction, weights: Array, variance: Array
    ) -> None:
        self._errors, self._weights, self._variance = prediction.values - truth, weights, variance

    def __getitem__(self, name: str) -> Array:
        errors = np.abs(self._errors) if name == "mae" else self._errors**2
        mean = _ratio(self._weights @ errors, self._weights.sum(axis=1))
        if name == "r2":
            return 1 - _ratio(mean, self._variance)
        return np.sqrt(mean) if name == "rmse" else mean


def winners(decisions: Array) -> Array:
    """Each item's class: by a column for each, or by the sign between two."""
    return np.asarray(decisions.argmax(axis=1) if decisions.ndim == 2 else (decisions > 0) * 1)
