"""Checks on a matrix that a user computed."""

from typing import Any

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.collection import Collection, as_numbers, is_sparse
from structsim.data.ragged import Array
from structsim.engine.workers import Workers

_BLOCK = 64
_LIKE_DISTANCES = (
    "the matrix has a zero diagonal, so it looks like distances and not like a kernel: "
    "pass similarities, such as exp(-gamma * D**2)"
)


def as_matrix(value: Any) -> Array:
    """C-ordered float64, which is what LIBSVM takes without a copy."""
    matrix = (
        None
        if isinstance(value, Collection)
        else as_numbers(value.toarray() if is_sparse(value) else value)
    )
    if matrix is None or matrix.ndim != 2 or not matrix.size:
        raise TypeError("with 'precomputed', pass a matrix of similarities; or give a measure")
    return np.ascontiguousarray(matrix, np.float64)


def checked_rows(value: Any, columns: int) -> Array:
    """New items' similarities to the training items."""
    matrix = as_matrix(value)
    if matrix.shape[1] != columns:
        raise ValueError(
            f"the matrix has {matrix.shape[1]:,} columns for {columns:,} training items: "
            "pass gram(measure, new, training)"
        )
    _check_finite(matrix)
    if len(matrix) == columns > 2 and _is_hollow(matrix) and np.allclose(matrix, matrix.T):
        raise ValueError(_LIKE_DISTANCES)
    return matrix


def checked_gram(value: Any, workers: Workers, affinity: bool = False) -> Array:
    """With ``affinity``, an adjacency matrix passes too: unlike distances, it has many zeros."""
    matrix = as_matrix(value)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"the matrix is {matrix.shape[0]:,} × {matrix.shape[1]:,}: a Gram matrix is square"
        )
    diagonal = np.abs(matrix.diagonal())
    # Wide enough for a matrix that was computed in float32.
    tolerance = 1e-5 * max(diagonal.max(), np.abs(matrix[0]).max())
    mismatches = workers.map(
        lambda top: _count_mismatches(matrix, top, tolerance),
        range(0, len(matrix), _BLOCK),
        label="checking",
        seconds=matrix.size * 1e-9,
    )
    if any(mismatches):
        _check_finite(matrix)
        raise ValueError("the matrix is not symmetric: a Gram matrix must be, so use (K + K.T) / 2")
    if _is_hollow(matrix) and not (
        affinity and np.count_nonzero(matrix) <= 0.6 * len(matrix) * (len(matrix) - 1)
    ):
        raise ValueError(_LIKE_DISTANCES)
    return matrix


def _is_hollow(matrix: Array) -> bool:
    return bool(np.abs(matrix.diagonal()).max() < 1e-7 * matrix[:: len(matrix) // 16 + 1].max())


def _check_finite(matrix: Array) -> None:
    for row, cells in enumerate(matrix):
        if not np.isfinite(cells).all():
            raise ValueError(f"row {row} of the matrix holds NaN or infinity: drop that item")


@jit
def _count_mismatches(matrix: Array, top: int, tolerance: float) -> int:
    """Cells of a strip that differ from their mirror image. NaN and infinity always do."""
    mismatches, bottom = 0, min(top + _BLOCK, len(matrix))
    for column in range(top, len(matrix)):
        across, down = matrix[column, top:bottom], matrix[top:bottom, column]
        for row in range(len(across)):
            mismatches += not abs(across[row] - down[row]) <= tolerance
    return mismatches
