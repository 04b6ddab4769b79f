"""The verbs that keep only each item's best matches, and so never hold the matrix."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from structsim.data.collection import Collection, borrowing
from structsim.data.ragged import Array
from structsim.engine.contract import Comparable, Comparison, Scan, Stored
from structsim.engine.database import Database
from structsim.engine.hits import Best, Within, empty_best, empty_within, keep_tile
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
_FIRST_ROOM = 2**14
_BATCH_SECONDS = 0.02


def nearest(
    measure: Comparable,
    X: Any,
    Y: Any = None,
    *,
    k: int = 1,
    threads: int | None = None,
    dtype: DTypeLike | None = None,
    progress: bool | None = None,
    executor: Any = None,
) -> tuple[Array, Array]:
    """The positions in ``Y`` of the ``k`` items most like each item of ``X``, and their scores.

    The best comes first, and a tie goes to the lower position. Without ``Y``, an item is not its
    own neighbour. An unbounded kernel is normalised first. ``Y`` may be a ``Database``.

    >>> from structsim import Jaccard
    >>> nearest(Jaccard(), [{1, 2}], [{3}, {1}, {1, 2}], k=2)
    (array([[2, 1]]), array([[1. , 0.5]]))
    """
    check_integer("k", k, 1)
    dtype, workers = float_type(dtype), Workers(threads, progress, executor)
    x, y, prepare = _searched(measure, X, Y, workers)
    shape = (len(x), len(x if y is None else y))
    if not shape[0]:
        return np.empty((0, k), np.int64), np.empty((0, k), dtype)
    if k > (others := shape[1] - (Y is None)):
        raise ValueError(f"k is {k}, but there are only {counted(others, 'candidate')}: lower it")
    if executor is None:
        positions, scores = _best(prepare(), k, workers)
    else:
        found = _on_cluster(measure, x, y, partial(_nearest_rows, k=k), workers)
        positions, scores = map(np.concatenate, zip(*found, strict=True))
    return positions, scores.astype(dtype, copy=False)


def close_pairs(
    measure: Comparable,
    X: Any,
    Y: Any = None,
    *,
    threshold: float,
    threads: int | None = None,
    dtype: DTypeLike | None = None,
    progress: bool | None = None,
    executor: Any = None,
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
    dtype, workers = float_type(dtype), Workers(threads, progress, executor)
    x, y, prepare = _searched(measure, X, Y, workers)
    shape = (len(x), len(x if y is None else y))
    if not all(shape):
        return coo_array(shape, dtype=dtype).tocsr()
    pairs = _Pairs(threshold, Y is None and measure.is_symmetric)
    if executor is None:
        search = prepare()
        search.run(partial(pairs.collect, search), workers)
    else:
        _on_cluster(measure, x, y, partial(_close_rows, threshold=threshold), workers, pairs.add)
    rows, columns, values = pairs.joined()
    return coo_array((values.astype(dtype, copy=False), (rows, columns)), shape).tocsr()


def nearest_columns(
    matrix: Array, k: int, is_distance: bool, workers: Workers, alone: bool = False
) -> tuple[Array, Array]:
    """``nearest``, in a matrix that is already known."""
    if k > matrix.shape[1] - alone:
        raise ValueError(f"k is {k}, but there are only {matrix.shape[1]:,} candidates: lower it")
    shape, stored = (len(matrix), matrix.shape[1]), Stored(matrix, (np.empty(0), np.empty(0)))
    return _best(_Search(stored, shape, is_distance, alone, False), k, workers)


@dataclass
class _Search:
    source: Comparison | Scan
    shape: tuple[int, int]
    is_distance: bool
    alone: bool
    # Whether each pair need be compared in one order only.
    mirrored: bool

    def values(self, keys: Array) -> Array:
        return keys if self.is_distance else 0.0 - keys

    def run(self, collect: Callable[[Callable[[Any], None]], None], workers: Workers) -> None:
        """``collect`` gets each piece of the work, as a function that offers its hits."""
        source, sign, rows = self.source, 1.0 if self.is_distance else -1.0, self.shape[0]
        if isinstance(source, Comparison):

            def sink(rows: slice, columns: slice, tile: Array) -> None:
                place = (rows.start, columns.start, sign, self.alone, self.mirrored)
                collect(lambda hits: keep_tile(hits, tile, *place, self._both_orders(hits)))

            run_tiles(source, self.shape, self.mirrored, sink, workers)
            return

        def scan(start: int) -> None:
            batch = slice(start, min(start + size, rows))
            collect(lambda hits: source.scan(batch, hits, self.mirrored and type(hits) is Within))

        size = int(min(_BATCH_SECONDS / source.seconds_per_row, rows / (8 * workers.threads))) + 1
        seconds = rows * source.seconds_per_row
        workers.map(scan, range(0, rows, size), label="searching", seconds=seconds)

    def _both_orders(self, hits: Any) -> bool:
        return self.mirrored and type(hits) is Best


def _searched(
    measure: Comparable, X: Any, Y: Any, workers: Workers
) -> tuple[Collection, Collection | None, Callable[[], _Search]]:
    """The items, and the costly preparation, which waits until the arguments are checked."""
    check_measure(measure)
    given = X if Y is None else Y
    if database := given if isinstance(given, Database) else None:
        X, Y = (database.items, None) if Y is None else (X, database.items)
    with borrowing():
        x, y = collect_both(measure, X.items if isinstance(X, Database) else X, Y)
    items = x if y is None else y
    shape = (len(x), len(items))

    def prepare() -> _Search:
        if database and items is database.items and database.is_made_for(measure):
            index = database.index
        else:
            index = measure.bounded().resolved(items, workers).index(items, workers)
        source, alone = index.against(None if y is None else x, workers), y is None
        return _Search(source, shape, measure.is_distance, alone, alone and measure.is_symmetric)

    return x, y, prepare


def _best(search: _Search, k: int, workers: Workers) -> tuple[Array, Array]:
    """Tiles of one row go to several threads, so each keeps its own heaps until the end."""
    (rows, columns), by_tiles = search.shape, isinstance(search.source, Comparison)
    what = f"keeping {k:,} neighbours of {rows:,} items"
    require_memory(40 * (workers.threads if by_tiles else 1) * rows * k, what, "lower k")
    heaps = {} if by_tiles else {0: empty_best(rows, k, columns)}

    def collect(offer: Callable[[Best], None]) -> None:
        if (owner := threading.get_ident() if by_tiles else 0) not in heaps:
            heaps[owner] = empty_best(rows, k, columns)
        offer(heaps[owner])

    search.run(collect, workers)
    keys, places = map(np.hstack, zip(*heaps.values(), strict=True))
    order = np.lexsort((places, keys))[:, :k]
    return np.take_along_axis(places, order, 1), search.values(np.take_along_axis(keys, order, 1))


class _Pairs:
    """The pairs that pass a threshold, as long as they fit in memory."""

    def __init__(self, threshold: float, mirrored: bool) -> None:
        self._threshold, self._mirrored = threshold, mirrored
        self._lock = threading.Lock()
        self._count, self._room = 0, _FIRST_ROOM
        self._found: list[tuple[Array, Array, Array]] = []

    def collect(self, search: _Search, offer: Callable[[Within], None]) -> None:
        limit = float(self._threshold if search.is_distance else -self._threshold)
        offer(hits := empty_within(limit, self._room))
        if (count := int(hits.found[0])) > len(hits.keys):
            self._check(count)
            self._room = max(self._room, 2 * count)
            offer(hits := empty_within(limit, count))
        rows, columns, keys = (part[:count].copy() for part in (hits.rows, hits.columns, hits.keys))
        self.add((rows, columns, search.values(keys)))

    def add(self, found: tuple[Array, Array, Array]) -> None:
        rows, columns, values = found
        with self._lock:
            self._check(len(values))
            self._count += len(values)
            self._found += [found, (columns, rows, values)] if self._mirrored else [found]

    @cached_property
    def _most(self) -> int:
        return available_memory() // _BYTES_PER_PAIR

    def _check(self, more: int) -> None:
        pairs = (self._count + more) * (1 + self._mirrored)
        if pairs > _FIRST_ROOM and pairs > self._most:
            raise TooLargeError(
                f"more than {self._most:,} pairs pass the threshold {self._threshold}, and they "
                "would not fit in memory: make it stricter, or keep each item's nearest few"
            )

    def joined(self) -> list[Array]:
        joined = [np.concatenate(parts) for parts in zip(*self._found, strict=True)]
        self._found.clear()
        return joined


def _on_cluster(
    measure: Comparable,
    x: Collection,
    y: Collection | None,
    function: Callable[[Any, slice], Any],
    workers: Workers,
    take: Callable[[Any], Any] = lambda found: found,
) -> list[Any]:
    """Each task searches for some of the queries, in a database that its worker made once."""
    from structsim.engine.remote import session

    resolved = measure.bounded().resolved(x if y is None else y, workers)
    with session(workers, partial(_with_database, resolved, x, y)) as remote:
        batches = remote.batches(len(x))
        return remote.map(lambda rows: take(remote.call(function, rows)), batches, "searching")


def _with_database(measure: Comparable, x: Any, y: Any, workers: Workers) -> Any:
    return x, Database(measure, x if y is None else y, threads=workers.threads), y is None


def _nearest_rows(prepared: Any, rows: slice, k: int) -> tuple[Array, Array]:
    x, database, alone = prepared
    positions, scores = nearest(database.measure, x[rows], database, k=k + alone, threads=1)
    is_itself = (positions == np.arange(rows.start, rows.stop)[:, None]) & alone
    kept = np.argsort(is_itself, kind="stable")[:, :k]
    return np.take_along_axis(positions, kept, 1), np.take_along_axis(scores, kept, 1)


def _close_rows(prepared: Any, rows: slice, threshold: float) -> tuple[Array, Array, Array]:
    x, database, alone = prepared
    pairs = close_pairs(database.measure, x[rows], database, threshold=threshold, threads=1).tocoo()
    first, second = pairs.row + rows.start, pairs.col
    if not alone:
        return first, second, pairs.data
    kept = first < second if database.measure.is_symmetric else first != second
    return first[kept], second[kept], pairs.data[kept]
