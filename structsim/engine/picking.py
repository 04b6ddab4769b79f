"""Pick items that are unlike each other."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.contract import Comparable, Window
from structsim.engine.database import Database
from structsim.engine.tiles import run_tiles
from structsim.engine.verbs import check_measure, check_symmetric
from structsim.engine.workers import Workers
from structsim.messages import check_integer, counted

_WORTH_THREADS_SECONDS = 0.005


def pick_diverse(
    measure: Comparable,
    X: Any,
    n: int,
    *,
    start: int | Sequence[int] = 0,
    threads: int | None = None,
) -> tuple[Array, Array]:
    """MaxMin picking: each pick is the item whose nearest earlier pick is farthest away.

    Returns ``n`` positions, beginning with ``start``, and those distances. A tie goes to the lower
    position. An unbounded kernel is normalised first.

    >>> from structsim import Euclidean
    >>> pick_diverse(Euclidean(), [[0], [1], [4], [9]], 3)
    (array([0, 3, 2]), array([inf,  9.,  4.]))
    """
    check_measure(measure)
    check_symmetric(measure)
    check_integer("the number of picks", n, 1)
    items = measure.collect(X.items if isinstance(X, Database) else X)
    workers = Workers(threads, False)
    if n > len(items):
        raise ValueError(f"cannot pick {n:,} of {counted(len(items), 'item')}: ask for fewer")
    firsts = np.ravel(start).tolist()
    for position in firsts:
        check_integer("a position in start", position, 0, len(items) - 1)
    if not 0 < len(set(firsts)) == len(firsts) <= n:
        raise ValueError(f"start must hold from 1 to {n:,} different positions")
    if isinstance(X, Database) and X.is_made_for(measure):
        comparison = X.index.measure.as_distance().compare(X.index.items, None, workers)
    else:
        distances = measure.bounded().resolved(items, workers).as_distance()
        comparison = distances.compare(items, None, workers)
    if len(items) * comparison.seconds_per_pair < _WORTH_THREADS_SECONDS:
        workers = Workers(1, False)
    gaps, picks, found = np.full(len(items), np.inf), np.empty(n, np.int64), np.empty(n)

    def close_gaps(_: slice, columns: slice, tile: Array) -> None:
        np.minimum(gaps[columns], tile[0], out=gaps[columns])

    for turn in range(n):
        pick = int(firsts[turn] if turn < len(firsts) else gaps.argmax())
        picks[turn], found[turn], gaps[pick] = pick, gaps[pick], -np.inf
        run_tiles(Window(comparison, pick, 0), (1, len(items)), False, close_gaps, workers)
    return picks, found
