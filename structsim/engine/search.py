"""The verbs that keep only each item's best matches, and so never hold the matrix."""

import threading
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from structsim.compiled.jit import inline, jit
from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.contract import Comparable, Comparison, Stored
from structsim.engine.machine import TooLargeError, available_memory, require_memory
from structsim.engine.sinks import float_type
from structsim.engine.tiles import run_tiles
from structsim.engine.verbs import check_measure, collect_both
from structsim.engine.workers import Workers
from structsim.messages import check_integer, check_number, counted

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# While it is found, joined and sorted into rows.
_BYTES_PER_PAIR = 48


def nearest(
    measure: Comparable,
    X: Any,
    Y: Any = None,
    *,
    k: int = 1,
    threads: int | None = None,
    dtype: DTypeLike | None = None,
    progress: bool | None = None,
) -> tuple[Array, Array]:
    """The positions in ``Y`` of the ``k`` items most like each item of ``X``, and their scores.

    The best comes first, and a tie goes to the lower position. Without ``Y``, an item is not its
    own neighbour. An unbounded kernel is normalised first.

    >>> from structsim import Jaccard
    >>> nearest(Jaccard(), [{1, 2}], [{3}, {1}, {1, 2}], k=2)
    (array([[2, 1]]), array([[1. , 0.5]]))
    """
    check_integer("k", k, 1)
    dtype, workers = float_type(dtype), Workers(threads, progress)
    measure, x, y = _searched(measure, X, Y, workers)
    shape = (len(x), len(x if y is None else y))
    if not len(x):
        return np.empty((0, k), np.int64), np.empty((0, k), dtype)
    if k > (others := shape[1] - (y is None)):
        raise ValueError(f"k is {k}, but there are only {counted(others, 'candidate')}: lower it")
    comparison, mirrored = measure.compare(x, y, workers), y is None and measure.is_symmetric
    found = _best(comparison, shape, k, measure.is_distance, y is None, mirrored, workers)
    return found[0], found[1].astype(dtype, copy=False)


def close_pairs(
    measure: Comparable,
    X: Any,
    Y: Any = None,
    *,
    threshold: float,
    threads: int | None = None,
    dtype: DTypeLike | None = None,
    progress: bool | None = None,
) -> "csr_array":
    """A sparse array of the pairs that are at least that similar, or at most that far apart.

    Without ``Y`` it has no diagonal. A value of 0 stays stored. An unbounded kernel is normalised.

    >>> from structsim import Jaccard
    >>> close_pairs(Jaccard(), [{1, 2}, {3}, {1}], threshold=0.5).nnz
    2
    """
    from scipy.sparse import coo_array

    check_number("threshold", threshold)
    if threshold != threshold:
        raise ValueError("threshold must be a number, not NaN")
    dtype, workers = float_type(dtype), Workers(threads, progress)
    measure, x, y = _searched(measure, X, Y, workers)
    shape, mirrored = (len(x), len(x if y is None else y)), y is None and measure.is_symmetric
    sink = _Threshold(threshold, measure.is_distance, y is None, mirrored)
    if all(shape):
        run_tiles(measure.compare(x, y, workers), shape, mirrored, sink, workers)
    rows, columns, values = map(np.concatenate, zip(*sink.found, strict=True))
    sink.found.clear()
    return coo_array((values.astype(dtype, copy=False), (rows, columns)), shape).tocsr()


def _searched(
    measure: Comparable, X: Any, Y: Any, workers: Workers
) -> tuple[Comparable, Collection, Collection | None]:
    check_measure(measure)
    x, y = collect_both(measure, X, Y)
    return measure.bounded().resolved(x if y is None else y, workers), x, y


def nearest_columns(
    matrix: Array, k: int, is_distance: bool, workers: Workers, alone: bool = False
) -> tuple[Array, Array]:
    """``nearest``, in a matrix that is already known."""
    if k > matrix.shape[1] - alone:
        raise ValueError(f"k is {k}, but there are only {matrix.shape[1]:,} candidates: lower it")
    shape, unused = (len(matrix), matrix.shape[1]), (np.empty(0), np.empty(0))
    return _best(Stored(matrix, unused), shape, k, is_distance, alone, False, workers)


def _best(
    comparison: Comparison,
    shape: tuple[int, int],
    k: int,
    is_distance: bool,
    alone: bool,
    mirrored: bool,
    workers: Workers,
) -> tuple[Array, Array]:
    """Each thread keeps its own heaps, and they are merged at the end."""
    sign = 1.0 if is_distance else -1.0
    what = f"keeping {k:,} neighbours of {shape[0]:,} items"
    require_memory(40 * workers.threads * shape[0] * k, what, "lower k")
    heaps: dict[int, tuple[Array, Array]] = {}

    def sink(rows: slice, columns: slice, tile: Array) -> None:
        if (thread := threading.get_ident()) not in heaps:
            heaps[thread] = np.full((shape[0], k), np.inf), np.full((shape[0], k), shape[1])
        _offer_tile(tile, rows.start, columns.start, sign, alone, mirrored, *heaps[thread])

    run_tiles(comparison, shape, mirrored, sink, workers)
    keys, places = map(np.hstack, zip(*heaps.values(), strict=True))
    order = np.lexsort((places, keys))[:, :k]
    return np.take_along_axis(places, order, 1), sign * np.take_along_axis(keys, order, 1)


@jit
def _offer_tile(
    tile: Array,
    top: int,
    left: int,
    sign: float,
    alone: bool,
    mirrored: bool,
    keys: Array,
    places: Array,
) -> None:
    for row in range(len(tile)):
        item, cells = top + row, tile[row]
        worst = keys[item, 0]
        for column in range(max(0, item + 1 - left) if mirrored else 0, len(cells)):
            key, other = sign * cells[np.uint64(column)], left + column
            if key <= worst and not (alone and other == item):
                _offer(keys[item], places[item], key, other)
                worst = keys[item, 0]
            if mirrored and key <= keys[np.uint64(other), 0]:
                _offer(keys[other], places[other], key, item)


@inline
def _offer(keys: Array, places: Array, key: float, place: int) -> None:
    """The heap has its worst entry on top, which a better one replaces."""
    if (key, place) >= (keys[0], places[0]):
        return
    hole = 0
    while 2 * hole + 1 < len(keys):
        child = 2 * hole + 1
        if child + 1 < len(keys):
            child += (keys[child + 1], places[child + 1]) > (keys[child], places[child])
        if (keys[child], places[child]) <= (key, place):
            break
        keys[hole], places[hole], hole = keys[child], places[child], child
    keys[hole], places[hole] = key, place


class _Threshold:
    def __init__(self, threshold: float, is_distance: bool, alone: bool, mirrored: bool) -> None:
        self._threshold, self._alone, self._mirrored = threshold, alone, mirrored
        self._passes = np.less_equal if is_distance else np.greater_equal
        self._room, self._lock = available_memory() // _BYTES_PER_PAIR, threading.Lock()
        self._count = 0
        self.found = [(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))]

    def __call__(self, rows: slice, columns: slice, tile: Array) -> None:
        cells = np.flatnonzero(self._passes(tile, self._threshold))
        first, second = np.divmod(cells.astype(np.int32), np.int32(tile.shape[1]))
        first, second = first + rows.start, second + columns.start
        if self._alone:
            kept = first < second if self._mirrored else first != second
            first, second, cells = first[kept], second[kept], cells[kept]
        values = tile.take(cells)
        with self._lock:
            self.found += [(first, second, values), (second, first, values)][: 1 + self._mirrored]
            self._count += len(values) * (1 + self._mirrored)
        if self._count > self._room:
            raise TooLargeError(
                f"more than {self._room:,} pairs pass the threshold {self._threshold}, and they "
                "would not fit in memory: make it stricter, or keep each item's nearest few"
            )
