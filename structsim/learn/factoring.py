"""Dense factorisations that Ctrl-C can leave, and that several threads can run at once.

SciPy's wrappers hold the GIL for the whole call, so its LAPACK is called through ctypes.
"""

import ctypes
import functools
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address
from scipy.linalg import lapack

from structsim.data.ragged import Array
from structsim.engine.workers import interruptible

_SECONDS_PER_STEP = 5e-11


@functools.cache
def _routine(name: str, arguments: int) -> Any:
    address = get_cython_function_address("scipy.linalg.cython_lapack", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)(address)


def _pointer(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.ctypes.data
    if isinstance(value, bytes):
        return value
    return ctypes.byref((ctypes.c_double if isinstance(value, float) else ctypes.c_int)(value))


def _lapack(name: str, steps: int, *arguments: Any) -> bool:
    """Whether it succeeded. LAPACK sees each C-ordered matrix as its transpose."""

    def call() -> bool:  # it keeps the arrays alive after Ctrl-C
        status = ctypes.c_int()
        _routine(name, len(arguments) + 1)(*map(_pointer, arguments), ctypes.byref(status))
        return not status.value

    return interruptible(steps * _SECONDS_PER_STEP, call)


def _writable(matrix: Array, in_place: bool) -> Array:
    if in_place and matrix.flags.carray and matrix.dtype == np.float64:
        return matrix
    return np.array(matrix, np.float64, order="C")


def cholesky(gram: Array, ridge: float, in_place: bool) -> Array | None:
    """U in the upper triangle, where UᵀU = gram + ridge × I; or None if there is none."""
    factor, size = _writable(gram, in_place), len(gram)
    factor.flat[:: size + 1] += ridge
    return factor if _lapack("dpotrf", size**3 // 3, b"L", size, factor, size) else None


def solve_cholesky(factor: Array, values: Array, half: bool = False) -> Array:
    """Each row of ``values`` times the inverse of UᵀU; or with ``half``, of U."""
    factor, size = np.ascontiguousarray(factor, np.float64), len(factor)
    solved = np.array(values, np.float64, order="C")
    if solved.shape[-1] != size:
        raise ValueError(f"cannot solve {size:,} equations for {solved.shape[-1]:,} values")
    shape = (size, solved.size // size, factor, size, solved, size)
    if half:
        _lapack("dtrtrs", size * solved.size, b"L", b"N", b"N", *shape)
    else:
        _lapack("dpotrs", 2 * size * solved.size, b"L", *shape)
    return solved


def inverse_root(gram: Array, least: float) -> Array:
    """W, where W Wᵀ inverts the matrix among the items that add more than ``least`` to the rest.

    This is a pivoted Cholesky factorisation, and overwrites the matrix. Rounding breaks ties
    between pivots, so the other triangle would give saved models other axes.
    """
    factor, size = _writable(gram, True), len(gram)
    pivots, found, work = np.empty(size, np.intc), np.zeros(1, np.intc), np.empty(2 * size)
    _lapack("dpstrf", size**3, b"U", size, factor, size, pivots, found, float(least), work)
    rank = int(found[0])
    _lapack("dtrtri", rank**3, b"U", b"N", rank, factor, size)
    weights = np.zeros((size, rank))
    weights[pivots[:rank] - 1] = np.tril(factor[:rank, :rank]).T
    return weights


def eigenpairs(matrix: Array) -> tuple[Array, Array]:
    """All of them, from the least, with the vectors as columns."""
    return interruptible(4 * len(matrix) ** 3 * _SECONDS_PER_STEP, np.linalg.eigh, matrix)


def greatest_eigenpairs(matrix: Array, count: int) -> tuple[Array, Array]:
    """From the greatest, with the vectors as rows. Only the upper triangle is read."""
    size, found = len(matrix), np.zeros(1, np.intc)
    values, vectors = np.empty(size), np.empty((count, size))
    wanted = (0.0, 0.0, size - count + 1, size, 0.0)
    results = (found, values, vectors, size, np.empty(2 * size, np.intc))
    # The room decides the rounding, and so the axes that saved models have among equal values.
    reals, integers = map(int, lapack.dsyevr_lwork(size, lower=True)[:2])
    room = (np.empty(reals), reals, np.empty(integers, np.intc), integers)
    problem = (b"V", b"I", b"L", size, _writable(matrix, False), size)
    if _lapack("dsyevr", 2 * size**3, *problem, *wanted, *results, *room) and found[0] == count:
        return values[:count][::-1], vectors[::-1]
    # Bisection can come back with too few when many eigenvalues are equal.
    values, vectors = eigenpairs(matrix.T)
    return values[::-1][:count], vectors.T[::-1][:count]


def product(first: Array, second: Array, out: Array | None = None) -> Array:
    seconds = first.size * second.shape[-1] * _SECONDS_PER_STEP
    return np.asarray(interruptible(seconds, np.matmul, first, second, out))
