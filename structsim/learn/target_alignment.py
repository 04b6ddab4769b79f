"""Kernel-target alignment."""

from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.matrices import checked_gram
from structsim.engine.workers import Workers
from structsim.learn import targets
from structsim.messages import check_choice


def alignment(K: Any, y: Any, *, center: bool = False, task: str | None = None) -> float:
    """The cosine between a Gram matrix and the ideal one for the targets ``y``, or a second matrix.

    For c classes the ideal is 1 within a class and -1 / (c - 1) between two (Cristianini et al.,
    2002); for numbers, the product of their deviations from the mean. ``center`` centres both
    first, which predicts a kernel's score better (Cortes et al., 2012).

    >>> alignment([[1, -1], [-1, 1]], ["a", "b"])
    1.0
    """
    gram = checked_gram(K, Workers())
    if np.shape(y) == gram.shape and len(gram) > 1:
        other = checked_gram(y, Workers())
        first, second = (_scaled(matrix, center) for matrix in (gram, other))
        return _cosine(np.vdot(first, second), np.linalg.norm(first) * np.linalg.norm(second))
    target = targets.as_target(y, len(gram))
    targets.check_filled(target)
    task = task or targets.infer_task(target)
    check_choice("task", task, targets.TASKS)
    # The ideal matrix is codes @ codes.T, and is never built.
    if task == "classification":
        targets.check_classes(target)
        classes, numbers = np.unique(target, return_inverse=True)
        codes = (numbers[:, None] == np.arange(len(classes))) - 1 / len(classes)
    else:
        targets.check_numbers(target)
        codes = (target - target.mean())[:, None]
    codes, gram = codes - center * codes.mean(axis=0), _scaled(gram, center)
    norms = np.linalg.norm(gram) * np.linalg.norm(codes.T @ codes)
    return _cosine(np.vdot(gram @ codes, codes), norms)


def _scaled(gram: Array, center: bool) -> Array:
    """A copy whose squares cannot overflow."""
    scaled: Array = gram / (max(gram.max(), -gram.min()) or 1)
    if center:
        scaled -= scaled.mean(axis=0)
        scaled -= scaled.mean(axis=1, keepdims=True)
    return scaled


def _cosine(product: Any, norms: Any) -> float:
    return float(np.clip(product / norms, -1, 1)) if norms else 0.0
