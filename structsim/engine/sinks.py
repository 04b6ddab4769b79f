"""The array in memory that tiles go to."""

from typing import Any

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.engine.machine import require_memory
from structsim.messages import quoted


class MatrixSink:
    """Writes each tile into a matrix, and its mirror image too if that is symmetric."""

    def __init__(self, matrix: Array, symmetric: bool) -> None:
        self._matrix, self._symmetric = np.asarray(matrix), symmetric

    def __call__(self, rows: slice, columns: slice, tile: Array) -> None:
        if self._symmetric:
            _write_mirrored(tile, rows.start, columns.start, self._matrix)
        else:
            self._matrix[rows, columns] = tile


@jit
def _write_mirrored(tile: Array, top: int, left: int, matrix: Array) -> None:
    """Only cells on or above the diagonal are read, so the result is symmetric to the last bit."""
    height, width = tile.shape
    for row in range(height):
        first = min(max(0, top + row - left), width)
        source, target = tile[row, first:], matrix[top + row, left + first :]
        for column in range(len(source)):
            target[column] = source[column]
    column = 0
    while column < width:
        rows, place = min(height, left + column - top), left + column
        if rows == height and column + 4 <= width:
            # Four columns at once, since walking down a tile misses the cache at every row.
            a, b = matrix[place, top:], matrix[place + 1, top:]
            c, d = matrix[place + 2, top:], matrix[place + 3, top:]
            cells = tile[:, column:]
            for row in range(height):
                a[row], b[row] = cells[row, 0], cells[row, 1]
                c[row], d[row] = cells[row, 2], cells[row, 3]
            column += 4
        else:
            for row in range(rows):
                matrix[place, top + row] = tile[row, column]
            column += 1


def float_type(dtype: Any) -> np.dtype[Any]:
    checked: np.dtype[Any] = np.dtype(dtype)
    if checked not in (np.float32, np.float64):
        raise ValueError(f"dtype must be float64 or float32, not {checked}")
    return checked


def matrix_for(out: Any, shape: tuple[int, int], dtype: Any) -> Array:
    """The array to fill for ``out=``, once it is known to fit."""
    dtype = float_type(out.dtype if dtype is None and isinstance(out, np.ndarray) else dtype)
    size = shape[0] * shape[1] * dtype.itemsize
    if out is None:
        if size > 2**20:
            way_out = "write it to disk with out='K.npy' (-o K.npy), or compare fewer items"
            require_memory(size, described(shape, dtype), way_out)
        return np.empty(shape, dtype)
    if not isinstance(out, np.ndarray):
        raise TypeError(f"out must be an array or a path that ends in .npy, not {quoted(out)}")
    if out.shape != shape or out.dtype != dtype or not out.flags.writeable:
        raise ValueError(f"out must be {described(shape, dtype)} that can be written to")
    return out


def described(shape: tuple[int, int], dtype: Any) -> str:
    return f"a {shape[0]:,} × {shape[1]:,} {dtype} matrix"
