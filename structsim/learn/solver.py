"""LIBSVM, called below scikit-learn's estimators, whose checks take longer than a small problem."""

import math
from typing import Any, NamedTuple

import numpy as np
from sklearn.svm import _libsvm

from structsim.data.ragged import Array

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
        target.astype(np.float64),
        kind,
        "precomputed",
        class_weight=class_weight,
        sample_weight=sample_weight,
        max_iter=max(200_000, 100 * len(gram)) if max_iter is None else max_iter,
        **options,
    )
    if not math.isfinite(np.vdot(dual_coef, dual_coef) + intercept[0]):
        raise FloatingPointError
    sign = -1 if kind in (C_SVC, NU_SVC) and len(intercept) == 1 else 1
    return Solution(support, sizes, sign * dual_coef, sign * intercept, iterations, not status)


def pair_decisions(rows: Array, class_sizes: Array, dual_coef: Array, intercept: Array) -> Array:
    """From rows against the support vectors: one value, or one for each pair of several classes."""
    if len(intercept) == 1:
        return np.asarray(np.einsum("ij,j->i", rows, dual_coef[0]) + intercept[0])
    ends = np.cumsum(class_sizes)
    by_class = np.stack(
        [rows[:, a:b] @ dual_coef[:, a:b].T for a, b in zip(ends - class_sizes, ends, strict=True)]
    )
    first, second = np.triu_indices(len(class_sizes), 1)
    return np.asarray((by_class[first, :, second - 1] + by_class[second, :, first]).T + intercept)


def votes(decisions: Array, classes: int) -> tuple[Array, Array]:
    """Each class's wins among the pairs; and those with less than a third added to break ties."""
    first, second = np.triu_indices(classes, 1)
    wins, margins = np.zeros((2, classes, len(decisions)))
    for pair, values in enumerate(decisions.T):
        wins[first[pair]] += values > 0
        wins[second[pair]] += values <= 0
        margins[first[pair]] += values
        margins[second[pair]] -= values
    return wins.T, (wins + margins / (3 * (np.abs(margins) + 1))).T
