"""A few vectors times a symmetric matrix.

BLAS repacks the whole matrix for so thin a product. This reads the upper triangle once, in place.
"""

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import lane_count, load, multiply_add, splat, store
from structsim.data.ragged import Array
from structsim.engine.workers import Workers

_LANES = lane_count("float64", 1)
_ROWS = 4
_CELLS_PER_PART = 2**22
_MOST_PARTS = 32


def off_diagonal_product(vectors: Array, matrix: Array, workers: Workers) -> Array:
    """``vectors @ matrix``, as if the diagonal were 0. The threads do not change the rounding."""
    vectors, parts = np.ascontiguousarray(vectors), 1 + matrix.size // _CELLS_PER_PART
    parts = min(parts, _MOST_PARTS, 1 + len(matrix) // (8 * len(vectors)))

    def run(part: int) -> Array:
        sums = np.zeros(vectors.shape)
        _add_rows(matrix, part * _ROWS, parts * _ROWS, vectors, sums, np.empty(_LANES))
        return sums

    seconds = 5e-11 * len(vectors) * matrix.size if parts > 1 else 0
    first, *others = workers.map(run, range(parts), label="multiplying", seconds=seconds)
    return np.asarray(sum(others, first))


@jit
def _add_rows(
    matrix: Array, first: int, step: int, vectors: Array, sums: Array, room: Array
) -> None:
    size = len(matrix)
    for top in range(first, size, step):
        bottom = min(top + _ROWS, size)
        # Whole registers lie from this column on.
        left = size - (size - bottom) // _LANES * _LANES
        for which in range(len(vectors)):
            vector, result = vectors[which], sums[which]
            for row in range(top, bottom):
                for column in range(row + 1, left):
                    result[row] += matrix[row, column] * vector[column]
                    result[column] += matrix[row, column] * vector[row]
            if left < size:
                _add_registers(matrix, top, left, vector, result, room)


@inline
def _add_registers(
    matrix: Array, top: int, left: int, vector: Array, result: Array, room: Array
) -> None:
    """Each cell of four rows serves twice: for itself, and for its mirror image."""
    a = b = c = d = zero = splat(0, load(vector, left, 1))
    rows = matrix[top], matrix[top + 1], matrix[top + 2], matrix[top + 3]
    p, q = splat(vector[top], zero), splat(vector[top + 1], zero)
    r, s = splat(vector[top + 2], zero), splat(vector[top + 3], zero)
    for at in range(left, len(vector), _LANES):
        values, mirrored = load(vector, at, 1), load(result, at, 1)
        first, second = load(rows[0], at, 1), load(rows[1], at, 1)
        third, fourth = load(rows[2], at, 1), load(rows[3], at, 1)
        a, b = multiply_add(first, values, a), multiply_add(second, values, b)
        c, d = multiply_add(third, values, c), multiply_add(fourth, values, d)
        mirrored = multiply_add(second, q, multiply_add(first, p, mirrored))
        store(result, at, multiply_add(fourth, s, multiply_add(third, r, mirrored)))
    for row, totals in enumerate((a, b, c, d)):
        store(room, 0, totals)
        result[top + row] += room.sum()
