"""LIBSVM, called below scikit-learn's estimators, whose checks take longer than a small problem."""

import math
from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import _libsvm

from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.learn.reference import weighted

C_SVC, NU_SVC, ONE_CLASS, EPSILON_SVR, NU_SVR = range(5)
NOT_CONVERGED = (
    "stopped at the iteration limit without converging: normalise the kernel, or lower C"
)
_NONE = np.empty(0)


class Solution(NamedTuple):
    """As in scikit-learn: for two classes, a positive decision is for the second."""

    support: Array
    class_sizes: Array
    dual_coef: Array
    intercept: Array
    iterations: Array
    converged: bool

    def decisions(self, rows: Array) -> Array:
        return pair_decisions(rows.take(self.support, axis=1), *self[1:4])


def solve(
    kind: int,
    gram: Array,
    target: Array,
    max_iter: int | None,
    class_weight: Array = _NONE,
    sample_weight: Array = _NONE,
    **options: Any,
) -> Solution:
    """Classes are numbered from 0. LIBSVM has no limit of its own, and can run for hours."""
    _libsvm.set_verbosity_wrap(0)
    support, _, sizes, dual_coef, intercept, _, _, status, iterations = _libsvm.fit(
        gram,
        np.ascontiguousarray(target, np.float64),
        kind,
        "precomputed",
        class_weight=class_weight,
        sample_weight=sample_weight,
        max_iter=max(200_000, 100 * len(gram)) if max_iter is None else max_iter,
        **options,
    )
    if not math.isfinite(dual_coef.sum() + intercept.sum()):
        raise FloatingPointError
    if kind in (C_SVC, NU_SVC) and len(intercept) == 1:
        dual_coef, intercept = -dual_coef, -intercept
    return Solution(support, sizes, dual_coef, intercept, iterations, not status)


def pair_decisions(rows: Array, class_sizes: Array, dual_coef: Array, intercept: Array) -> Array:
    """From rows against the support vectors: one value, or one for each pair of several classes."""
    if len(intercept) == 1:
        return np.asarray(weighted(rows, dual_coef[0]) + intercept[0])
    classes, start = len(class_sizes), 0
    by_class = np.empty((classes, len(rows), classes - 1))
    for sums, size in zip(by_class, class_sizes.tolist(), strict=True):
        own = slice(start, start := start + size)
        np.matmul(rows[:, own], dual_coef[:, own].T, out=sums)
    decisions = np.empty((len(rows), classes * (classes - 1) // 2))
    _pair_up(by_class, decisions)
    decisions += intercept
    return decisions


@jit
def _pair_up(by_class: Array, decisions: Array) -> None:
    """A support vector has a coefficient for each class but its own."""
    for row in range(len(decisions)):
        pair = 0
        for first in range(len(by_class)):
            for second in range(first + 1, len(by_class)):
                sums = by_class[first, row, second - 1], by_class[second, row, first]
                decisions[row, pair] = sums[0] + sums[1]
                pair += 1


def votes(decisions: Array, classes: int) -> tuple[Array, Array]:
    """Each class's wins among the pairs; and those with less than a third added to break ties."""
    if decisions.shape[1] != classes * (classes - 1) // 2:
        raise ValueError("the model's decisions do not fit its classes: fit it again")
    wins, scores = np.zeros((2, len(decisions), classes))
    _vote(np.ascontiguousarray(decisions), wins, scores)
    return wins, scores


@jit
def _vote(decisions: Array, wins: Array, scores: Array) -> None:
    for row in range(len(decisions)):
        won, margins, pair = wins[row], scores[row], 0
        for first in range(len(won)):
            for second in range(first + 1, len(won)):
                value, pair = decisions[row, pair], pair + 1
                won[first if value > 0 else second] += 1
                margins[first] += value
                margins[second] -= value
            margins[first] = won[first] + margins[first] / (3 * (abs(margins[first]) + 1))
