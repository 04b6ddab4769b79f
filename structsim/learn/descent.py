"""Dual coordinate descent for a linear SVM with the squared hinge (Hsieh et al., 2008).

Unlike LIBLINEAR, it reads dense float32 rows where they lie, and shares no state between threads.
"""

from typing import Any, NamedTuple

import numpy as np

from structsim.compiled.jit import jit, method
from structsim.compiled.lanes import lane_count, load, multiply_add, splat, store
from structsim.data.ragged import Array

_LANES = lane_count("float32", 4)
_MOST_PASSES = 300


class _Dense(NamedTuple):
    values: Array
    sums: Array

    def dot(self, row: int, weights: Array) -> Any:
        own, whole = self.values[row], len(weights) // _LANES * _LANES
        sums = splat(0, load(self.sums, 0, 4))
        for at in range(0, whole, _LANES):
            sums = multiply_add(load(own, at, 4), load(weights, at, 4), sums)
        store(self.sums, 0, sums)
        total = 0.0
        for lane in range(_LANES):
            total += self.sums[lane]
        for at in range(whole, len(weights)):
            total += own[at] * weights[at]
        return total

    def add(self, row: int, factor: float, weights: Array) -> None:
        own, narrow = self.values[row], np.float32(factor)
        for at in range(len(weights)):
            weights[at] += narrow * own[at]


class _Sparse(NamedTuple):
    offsets: Array
    columns: Array
    values: Array

    def dot(self, row: int, weights: Array) -> Any:
        total = 0.0
        for entry in range(self.offsets[row], self.offsets[row + 1]):
            total += self.values[entry] * weights[self.columns[entry]]
        return total

    def add(self, row: int, factor: float, weights: Array) -> None:
        for entry in range(self.offsets[row], self.offsets[row + 1]):
            weights[self.columns[entry]] += factor * self.values[entry]


_dot, _add = method("dot"), method("add")


class Linear(NamedTuple):
    """``weights`` is the sum of the rows times their ``duals``."""

    weights: Array
    intercept: Any
    duals: Array
    converged: bool = True


def solve_svm(vectors: Any, signs: Array, costs: Array, tolerance: float) -> Linear:
    """Minimise |w|² / 2 + b² / 2 + Σ cost × max(0, 1 - sign × (w · x + b))²."""
    rows: Any
    if isinstance(vectors, np.ndarray):
        rows = _Dense(np.ascontiguousarray(vectors, np.float32), np.zeros(_LANES, np.float32))
        squares = np.einsum("ij,ij->i", rows.values, rows.values).astype(float)
    else:
        rows = _Sparse(vectors.indptr, vectors.indices, vectors.data)
        squares = vectors.power(2).sum(axis=1)
    weights, intercept = np.zeros(vectors.shape[1], rows.values.dtype), np.zeros(1)
    alphas, everyone, random = np.zeros(len(signs)), np.arange(len(signs)), np.random.default_rng(0)
    problem, active = (signs.astype(float), 0.5 / costs, squares), everyone
    for turn in range(_MOST_PASSES):
        worst = _descend(rows, random.permutation(active), problem, alphas, weights, intercept)
        if converged := worst < tolerance and len(active) == len(everyone):
            break
        # Items beyond the margin seldom come back, so most passes leave them out.
        active = everyone if worst < tolerance or turn % 4 == 3 else np.flatnonzero(alphas)
    return Linear(weights, intercept[0], alphas * signs, converged)


@jit
def _descend(
    rows: Any, order: Array, problem: Any, alphas: Array, weights: Array, intercept: Array
) -> float:
    """One pass. Returns the largest gradient that a step could follow."""
    (signs, ridges, squares), worst = problem, 0.0
    for row in order:
        margin = signs[row] * (_dot(rows, row, weights) + intercept[0])
        gradient = margin - 1 + ridges[row] * alphas[row]
        step = max(-alphas[row], -gradient / (squares[row] + 1 + ridges[row]))
        if step != 0:
            worst = max(worst, abs(gradient))
            alphas[row] += step
            intercept[0] += step * signs[row]
            _add(rows, row, step * signs[row], weights)
    return worst
