"""Floyd and Warshall's algorithm, in blocks.

The rows of a block of pivots are finished first. Every other row then needs only a min-plus product
with them, which runs in registers and on any thread.
"""

import numpy as np

from structsim.compiled.jit import jit
from structsim.compiled.lanes import aligned_zeros, lane_count, load, minimum, splat, store
from structsim.data.ragged import Array
from structsim.engine.workers import Workers

_REGISTERS = 2
_LANES = lane_count(np.float64, _REGISTERS)
_PIVOTS = 64
_ROWS_PER_TASK = 128
SECONDS_PER_STEP = 6e-11


def padded_matrix(nodes: int) -> Array:
    """Infinities, with room for whole lanes. Put the edges' lengths in its top left corner."""
    size = -(-nodes // _LANES) * _LANES
    matrix = aligned_zeros((size, size))
    matrix.fill(np.inf)
    return matrix


def floyd_warshall(matrix: Array, nodes: int, workers: Workers) -> Array:
    """The distances, in the memory of ``matrix``. No length may be negative."""
    size = len(matrix)
    np.fill_diagonal(matrix, 0)
    packed = aligned_zeros((size // _LANES, _PIVOTS, _LANES))
    # A bar for each block of pivots would flicker, so there is one for all of them.
    inner, seconds = Workers(workers.threads, False), _PIVOTS * size**2 * SECONDS_PER_STEP

    def take_pivots(first: int) -> None:
        last = min(first + _PIVOTS, size)
        _close(matrix[first:last, first:last])
        _pack(matrix[first:last], packed)
        _relax(matrix[first:last], first, last - first, packed)
        _pack(matrix[first:last], packed)
        strips = [matrix[:first], matrix[last:]]
        tasks = [
            rows[top : top + _ROWS_PER_TASK]
            for rows in strips
            for top in range(0, len(rows), _ROWS_PER_TASK)
        ]
        inner.map(
            lambda rows: _relax(rows, first, last - first, packed), tasks, label="", seconds=seconds
        )

    blocks = range(0, size, _PIVOTS)
    Workers(1, workers.progress).map(
        take_pivots, blocks, label="paths", seconds=seconds * len(blocks)
    )
    flat = matrix.reshape(-1)
    for row in range(1, nodes * (size > nodes)):
        flat[row * nodes : (row + 1) * nodes] = matrix[row, :nodes]
    return flat[: nodes * nodes].reshape(nodes, nodes)


@jit
def _close(block: Array) -> None:
    """The plain algorithm on the pivots' own block."""
    for pivot in range(len(block)):
        for row in range(len(block)):
            via = block[row, pivot]
            for column in range(len(block)):
                block[row, column] = min(block[row, column], via + block[pivot, column])


@jit
def _pack(rows: Array, packed: Array) -> None:
    """Put the pivots' rows in the order in which ``_relax`` reads them."""
    for block in range(len(packed)):
        for pivot in range(len(rows)):
            store(packed[block], pivot * _LANES, load(rows[pivot], block * _LANES, _REGISTERS))


@jit
def _relax(rows: Array, first: int, pivots: int, packed: Array) -> None:
    """Let four rows at a time go by way of the pivots."""
    for top in range(0, len(rows), 4):
        a, b, c, d = rows[top], rows[top + 1], rows[top + 2], rows[top + 3]
        to_a, to_b, to_c, to_d = a[first:], b[first:], c[first:], d[first:]
        for block in range(len(packed)):
            at, onwards = block * _LANES, packed[block]
            best_a, best_b = load(a, at, _REGISTERS), load(b, at, _REGISTERS)
            best_c, best_d = load(c, at, _REGISTERS), load(d, at, _REGISTERS)
            for pivot in range(pivots):
                rest = load(onwards, pivot * _LANES, _REGISTERS)
                best_a = minimum(best_a, splat(to_a[pivot], rest) + rest)
                best_b = minimum(best_b, splat(to_b[pivot], rest) + rest)
                best_c = minimum(best_c, splat(to_c[pivot], rest) + rest)
                best_d = minimum(best_d, splat(to_d[pivot], rest) + rest)
            store(a, at, best_a)
            store(b, at, best_b)
            store(c, at, best_c)
            store(d, at, best_d)
