"""Matrices that are already known: checks on those that users computed, and parts of them."""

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
_LIKE_KERNEL = (
    "the matrix has no zero diagonal, so it looks like a kernel and not like distances: "
    "pass distances(measure, X)"
)
_LIKE_GRAPH = (
    "the matrix is sparse or mostly 0, so it looks like a graph's weights and not like distances: "
    "pass it to SpectralClustering('precomputed'), or give a measure"
)


def as_matrix(value: Any) -> Array:
    """C-ordered float64, which is what LIBSVM takes without a copy."""
    matrix = (
        None
        if isinstance(value, Collection)
        else as_numbers(value.toarray() if is_sparse(value) else value)
    )
    if matrix is None or matrix.ndim != 2 or not matrix.size:
        raise TypeError("with 'precomputed', pass a matrix of numbers; or give a measure")
    return np.ascontiguousarray(matrix, np.float64)


def checked_rows(value: Any, columns: int, distances: bool = False) -> Array:
    """New items' similarities or distances to the training items."""
    matrix = as_matrix(value)
    if matrix.shape[1] != columns:
        raise ValueError(
            f"the matrix has {matrix.shape[1]:,} columns for {columns:,} training items: "
            f"pass {'distances' if distances else 'gram'}(measure, new, training)"
        )
    _check_finite(matrix)
    if len(matrix) == columns > 2 and _is_hollow(matrix) != distances:
        is_opposite = not distances or (matrix.diagonal() >= matrix.max(axis=1)).all()
        if is_opposite and matrix.min() < matrix.max() and np.allclose(matrix, matrix.T):
            raise ValueError(_LIKE_KERNEL if distances else _LIKE_DISTANCES)
    return matrix


def _checked_symmetric(value: Any, workers: Workers) -> Array:
    matrix = as_matrix(value)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"the matrix is {matrix.shape[0]:,} × {matrix.shape[1]:,}: one of the training items "
            "with themselves is square"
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
    if any(mismatches) or not np.isfinite(tolerance):
        _check_finite(matrix)
        raise ValueError("the matrix is not symmetric, as it must be: use (K + K.T) / 2")
    return matrix


def checked_gram(value: Any, workers: Workers, affinity: bool = False) -> Array:
    """With ``affinity``, an adjacency matrix passes too: unlike distances, it has many zeros."""
    matrix = _checked_symmetric(value, workers)
    if _is_hollow(matrix) and not (
        affinity and np.count_nonzero(matrix) <= 0.6 * len(matrix) * (len(matrix) - 1)
    ):
        raise ValueError(_LIKE_DISTANCES)
    return matrix


def checked_distances(value: Any, workers: Workers) -> Array:
    if is_sparse(value):
        raise ValueError(_LIKE_GRAPH)
    matrix = _checked_symmetric(value, workers)
    if matrix.diagonal().any() and not _is_hollow(matrix):
        raise ValueError(_LIKE_KERNEL)
    if matrix.min() < -1e-7 * matrix.max():
        row = matrix.min(axis=1).argmin()
        raise ValueError(f"row {row} of the matrix holds a negative distance: correct it")
    # Items at distance 0 are equally far from all others, and unlinked nodes are not.
    zeros = np.flatnonzero(matrix[0] == 0)
    is_mostly_zero = len(zeros) > 4 and np.count_nonzero(matrix) <= 0.6 * matrix.size
    if is_mostly_zero and not np.allclose(matrix[zeros[:64]], matrix[0], rtol=0.5):
        raise ValueError(_LIKE_GRAPH)
    return matrix


def checked_either(value: Any, workers: Workers) -> tuple[Array, bool]:
    """A matrix of either kind, and whether it holds distances, as its zero diagonal shows."""
    matrix = _checked_symmetric(value, workers)
    if _is_hollow(matrix) or not matrix.diagonal().any():
        return checked_distances(value, workers), True
    return matrix, False


def block(matrix: Array, rows: Array, columns: Array) -> Array:
    """Positions must rise. A run of whole rows is not copied."""
    if len(columns) == matrix.shape[1] and rows[-1] - rows[0] == len(rows) - 1:
        return matrix[rows[0] : rows[-1] + 1]
    cells = np.empty((len(rows), len(columns)))
    _gather(matrix, rows, columns, cells)
    return cells


@jit
def _gather(matrix: Array, rows: Array, columns: Array, cells: Array) -> None:
    for row in range(len(rows)):
        source, target = matrix[rows[row]], cells[row]
        for column in range(len(columns)):
            target[column] = source[np.uint64(columns[column])]


def _is_hollow(matrix: Array) -> bool:
    return bool(np.abs(matrix.diagonal()).max() < 1e-6 * matrix[:: len(matrix) // 16 + 1].max())


def _check_finite(matrix: Array) -> None:
    # The extremes find a NaN too, with no second matrix.
    if not np.isfinite([matrix.min(), matrix.max()]).all():
        row = np.argmin(np.isfinite(matrix.min(axis=1)) & np.isfinite(matrix.max(axis=1)))
        raise ValueError(f"row {row} of the matrix holds NaN or infinity: drop that item")


@jit
def mirror_upper(matrix: Array) -> None:
    """Make a matrix that is symmetric up to rounding symmetric to the last bit."""
    for top in range(0, len(matrix), _BLOCK):
        for column in range(top, len(matrix)):
            for row in range(top, min(top + _BLOCK, column)):
                matrix[column, row] = matrix[row, column]


@jit
def _count_mismatches(matrix: Array, top: int, tolerance: float) -> int:
    """Cells of a strip that differ from their mirror image. NaN and infinity always do."""
    mismatches, bottom = 0, min(top + _BLOCK, len(matrix))
    for column in range(top, len(matrix)):
        across, down = matrix[column, top:bottom], matrix[top:bottom, column]
        for row in range(len(across)):
            mismatches += not abs(across[row] - down[row]) <= tolerance
    return mismatches
