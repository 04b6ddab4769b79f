"""Blocks: runs of tiles that are large enough to write to a disk, or to send over a network."""

import math
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.contract import Comparable, Comparison, Window
from structsim.engine.machine import available_memory
from structsim.engine.sinks import MatrixSink
from structsim.engine.tiles import MOST_ROWS, Tiling
from structsim.engine.workers import Workers

_MOST_BYTES = 2**30
# So many for each block in flight, of which a killed run loses one.
_BLOCKS_PER_THREAD = 40
_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.02, 10
_CHEAPER_THAN_A_SEEK = 1.5e-8
# The shared product works on so many columns at once.
_ROW_UNIT = 256

Place = tuple[slice, slice]


class BlockStore(Protocol):
    def plan(self, tiling: Tiling, compute: Callable[[Place], Array]) -> list[Place]:
        """The blocks that are still missing: of that tiling, or of an earlier run's."""

    def put(self, rows: slice, columns: slice, block: Array) -> None: ...


class InMemory:
    def __init__(self, matrix: Array, symmetric: bool) -> None:
        self._sink = MatrixSink(matrix, symmetric)

    def plan(self, tiling: Tiling, compute: Callable[[Place], Array]) -> list[Place]:
        return list(tiling)

    def put(self, rows: slice, columns: slice, block: Array) -> None:
        self._sink(rows, columns, block)


def fill_blocks(
    measure: Comparable, x: Any, y: Any, dtype: Any, store: BlockStore, workers: Workers
) -> float:
    """Compute the matrix into a ``BlockStore``, and return the comparison's ``largest_count``."""
    shape, symmetric = (len(x), len(x if y is None else y)), y is None and measure.is_symmetric
    prepare, stopped = partial(measure.compare, x, y), threading.Event()
    block = partial(_block, symmetric=symmetric, dtype=dtype)

    def fill(compute: Callable[[Place], Array], seconds: float, threads: int, run: Any) -> None:
        def put(place: Place) -> None:
            values = compute(place)
            if not stopped.is_set():  # a block that outlives Ctrl-C must not be written
                store.put(*place, values)

        tiling = _plan(shape, symmetric, seconds, threads, np.dtype(dtype).itemsize)
        if workers.executor is None:
            tiling = _as_whole_rows(tiling, seconds)
        try:
            run(put, store.plan(tiling, compute), label="comparing")
        finally:
            stopped.set()

    if workers.executor is None:
        comparison = prepare(workers)
        compute = partial(block, comparison, stopped=stopped)
        fill(compute, comparison.seconds_per_pair, workers.threads, workers.map)
        return comparison.largest_count
    from structsim.engine.remote import session

    with session(workers, prepare) as remote:
        seconds, largest_count = remote.call(_costs)
        fill(partial(remote.call, block), seconds / 4, remote.waiting // 2, remote.map)
    return float(largest_count)


def _costs(comparison: Comparison, _: None) -> tuple[float, float]:
    return comparison.seconds_per_pair, comparison.largest_count


def _plan(
    shape: tuple[int, int], symmetric: bool, seconds: float, threads: int, itemsize: int
) -> Tiling:
    even_share = shape[0] * shape[1] / ((1 + symmetric) * _BLOCKS_PER_THREAD * threads)
    cells = min(max(even_share, _SHORTEST_SECONDS / seconds), _LONGEST_SECONDS / seconds)
    # A block and its mirror image, or its copy in transit.
    cells = min(cells, min(_MOST_BYTES, available_memory() / 4) / (2 * threads * itemsize))
    unit = _ROW_UNIT if cells > 2048**2 else 16
    height = width = max(int(math.sqrt(cells)) // unit, 1) * unit
    if not symmetric:  # whole rows are quickest to write
        width = min(shape[1], max(width, int(cells / min(shape[0], MOST_ROWS)) // 16 * 16))
        height = max(int(cells / width), 1)
    return Tiling(shape, symmetric, height, width)


def _as_whole_rows(tiling: Tiling, seconds: float) -> Tiling:
    """Cheap values are computed twice, since a disk takes whole rows far faster than pieces."""
    height = tiling.height * tiling.width // tiling.shape[1] // _ROW_UNIT * _ROW_UNIT
    if tiling.symmetric and seconds < _CHEAPER_THAN_A_SEEK and height:
        return Tiling(tiling.shape, False, height, tiling.shape[1])
    return tiling


def _block(
    comparison: Comparison,
    place: Place,
    symmetric: bool,
    dtype: Any,
    stopped: threading.Event | None = None,
) -> Array:
    """Of a symmetric matrix, only cells on or above the diagonal are ever asked for."""

    def fill(top: int, left: int, part: Array, mirrored: bool = False) -> Array:
        shape, sink = (len(part), part.shape[1]), MatrixSink(part, mirrored)
        window = Window(comparison, top, left)
        for tile in Tiling.plan(shape, mirrored, comparison.seconds_per_pair, threads=1):
            if stopped is not None and stopped.is_set():
                break
            sink(*tile, window.tile(*tile))
        return part

    rows, columns = place
    block = np.empty((rows.stop - rows.start, columns.stop - columns.start), dtype)
    if not symmetric or columns.start >= rows.stop or rows == columns:
        return fill(rows.start, columns.start, block, symmetric and rows == columns)
    below, square, above = np.hsplit(block, [rows.start - columns.start, rows.stop - columns.start])
    fill(columns.start, rows.start, below.T)
    if square.size:
        square[:] = fill(rows.start, rows.start, np.empty(square.shape, dtype), mirrored=True)
    fill(rows.start, rows.stop, above)
    return block
