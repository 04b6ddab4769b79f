"""Test a measure or a matrix for the metric axioms, or for being a true kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.collection import as_numbers
from structsim.data.ragged import Array
from structsim.engine.contract import ROWS
from structsim.engine.verbs import check_measure, check_similarity, fill_matrix
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.measures.derived import KernelDistance
from structsim.messages import counted

_ROWS_PER_TASK = 16


@dataclass(frozen=True)
class Verdict:
    """True if the property holds on these items. Otherwise it has the counterexample.

    ``violated`` names the axiom, and ``items`` has the positions that break it. For a kernel,
    ``weights`` are those items' c with cᵀKc < 0.
    """

    message: str
    violated: str | None = None
    items: tuple[int, ...] = ()
    weights: Array | None = None

    def __bool__(self) -> bool:
        return self.violated is None

    def __repr__(self) -> str:
        return f"<Verdict: {self.message}>"


def check_metric(
    measure: Any,
    X: Any = None,
    *,
    distinct: bool = False,
    tolerance: float | None = None,
    threads: int | None = None,
) -> Verdict:
    """Test a measure's ``distances`` on the items ``X``, or a matrix of distances, on all triples.

    Two items may be at distance 0, unless you say that all are ``distinct``. ``tolerance`` is
    relative to the distances involved.

    >>> check_metric([[0, 1, 5], [1, 0, 1], [5, 1, 0]])
    <Verdict: triangle inequality: d(0, 2) = 5 is more than d(0, 1) + d(1, 2) = 2>
    """
    workers = Workers(threads)
    matrix, tolerance = _matrix(measure, X, workers, tolerance, distances=True)
    rounding = tolerance * np.abs(matrix).max(initial=0)
    off_diagonal = ~np.eye(len(matrix), dtype=bool)
    for axiom, faults in (
        ("non-negativity", matrix < -rounding),
        ("identity", (matrix > rounding) & ~off_diagonal),
        ("distinctness", (matrix <= 0) & off_diagonal & distinct),
    ):
        if faults.any():
            i, j = divmod(int(faults.argmax()), len(matrix))
            return Verdict(f"{axiom}: d({i}, {j}) = {matrix[i, j]:.9g}", axiom, (i, j))
    if not (verdict := _symmetry(matrix, tolerance, "d")):
        return verdict
    slack = 0.0
    if (
        isinstance(measure, Measure)
        and len(matrix)
        and isinstance(measure.as_distance(), KernelDistance)
    ):
        # A difference of a kernel's values loses half its digits to the root.
        own = measure.resolved(X, workers).compare(measure.collect(X), None, workers)
        slack = 1e-7 * np.sqrt(np.abs(own.own_values(ROWS, workers)).max())
    shortcuts = workers.map(
        lambda top: _worst_shortcut(
            matrix, top, tolerance, np.empty((_ROWS_PER_TASK, len(matrix)))
        ),
        range(0, len(matrix), _ROWS_PER_TASK),
        label="checking",
        seconds=len(matrix) ** 3 * 1e-10,
    )
    excess, i, k = max(shortcuts, default=(0, 0, 0))
    if excess <= slack:
        return Verdict(f"the metric axioms hold on these {len(matrix):,} items")
    j = int((matrix[i] + matrix[k]).argmin())
    return Verdict(
        f"triangle inequality: d({i}, {k}) = {matrix[i, k]:.9g} is more than "
        f"d({i}, {j}) + d({j}, {k}) = {matrix[i, j] + matrix[j, k]:.9g}",
        "triangle inequality",
        (i, j, k),
    )


def check_psd(
    measure: Any, X: Any = None, *, tolerance: float | None = None, threads: int | None = None
) -> Verdict:
    """Test whether a measure's Gram matrix on ``X``, or a given one, is positive semi-definite.

    ``tolerance`` is relative to the items' values with themselves.

    >>> check_psd([[1, 2], [2, 1]])
    <Verdict: positive semi-definiteness: weights c on 2 items give cᵀKc = -1>
    """
    from scipy.linalg import eigh, lapack

    matrix, tolerance = _matrix(measure, X, Workers(threads), tolerance, distances=False)
    if not (verdict := _symmetry(matrix, tolerance, "k")):
        return verdict
    own = np.abs(matrix.diagonal())
    # With a unit diagonal, one huge item cannot hide the others' faults.
    scales = np.sqrt(np.where(own > 0, own, np.abs(matrix).max(initial=0) or 1))
    scaled = matrix / scales / scales[:, None]
    # Cholesky's method fails at the first items that are not positive definite together.
    margin = tolerance * np.sqrt(len(matrix)) * np.eye(len(matrix))
    size = lapack.dpotrf(scaled + margin)[1] if len(matrix) else 0
    if not size:
        return Verdict(f"the matrix of these {len(matrix):,} items is positive semi-definite")
    weights = eigh(scaled[:size, :size], subset_by_index=(0, 0))[1][:, 0] / scales[:size]
    weights /= np.linalg.norm(weights)
    value = weights @ matrix[:size, :size] @ weights
    return Verdict(
        f"positive semi-definiteness: weights c on {counted(size, 'item')} give cᵀKc = {value:.9g}",
        "positive semi-definiteness",
        tuple(range(size)),
        weights,
    )


def _matrix(
    measure: Any, X: Any, workers: Workers, tolerance: float | None, distances: bool
) -> tuple[Array, float]:
    if isinstance(measure, Measure) or X is not None:
        (check_measure if distances else check_similarity)(measure)
        if X is None:
            raise TypeError("a measure is checked on items: pass some, or pass a matrix instead")
        items, tested = measure.collect(X), measure.as_distance() if distances else measure
        # Two collections, so that neither symmetry nor a zero diagonal is taken for granted.
        matrix: Any = fill_matrix(tested, items, items[:], workers)
        if tested is not measure:
            np.fill_diagonal(matrix, 0)
    else:
        matrix = as_numbers(measure)
        if matrix is None or matrix.ndim != 2 or len(matrix) != matrix.shape[1]:
            raise ValueError("pass a square matrix of numbers, or a measure and items")
        if not np.isfinite(matrix).all():
            row = np.argwhere(~np.isfinite(matrix))[0, 0]
            raise ValueError(f"row {row} of the matrix holds NaN or infinity: drop that item")
    if tolerance is None:
        tolerance = 1e-5 if matrix.dtype == np.float32 else 1e-7 if distances else 1e-10
    return np.ascontiguousarray(matrix, np.float64), tolerance


def _symmetry(matrix: Array, tolerance: float, name: str) -> Verdict:
    own = np.sqrt(np.abs(matrix.diagonal()))
    faults = np.abs(matrix - matrix.T) > tolerance * np.maximum(np.abs(matrix), np.outer(own, own))
    if not faults.any():
        return Verdict("the matrix is symmetric")
    i, j = divmod(int(faults.argmax()), len(matrix))
    values = f"{name}({i}, {j}) = {matrix[i, j]:.12g}, but {name}({j}, {i}) = {matrix[j, i]:.12g}"
    return Verdict(f"symmetry: {values}", "symmetry", (i, j))


@jit
def _worst_shortcut(
    matrix: Array, top: int, tolerance: float, shortest: Array
) -> tuple[float, int, int]:
    """Of some rows' later columns, the pair that gains most by a detour, and what it gains."""
    rows, worst = matrix[top : top + len(shortest)], (0.0, 0, 0)
    for middle in range(len(matrix)):
        onward = matrix[middle, top:]
        for row in range(len(rows)):
            own, first = shortest[row], rows[row, middle]
            for end in range(len(onward)):
                detour = first + onward[end]
                own[end] = detour if not middle or detour < own[end] else own[end]
    for row in range(len(rows)):
        for end in range(row, len(matrix) - top):
            excess = rows[row, top + end] * (1 - tolerance) - shortest[row, end]
            if excess > worst[0]:
                worst = (excess, top + row, top + end)
    return worst
