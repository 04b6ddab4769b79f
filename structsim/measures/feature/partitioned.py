"""The product of a few huge items, such as genomes, one share of the feature ids at a time.

A share's table stays in cache, and an occurrence takes only its 8-byte id until its turn comes.
"""

import threading
from collections.abc import Callable, Sequence, Sized
from typing import NamedTuple

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array, offsets_of
from structsim.engine.contract import Comparison, Stored
from structsim.engine.machine import available_memory
from structsim.engine.workers import Workers
from structsim.measures.feature.counts import Counts

_OCCURRENCES_PER_SHARE = 2**17
# Beyond this, sorting a piece would write to more places than the cache holds.
_MOST_SHARES = 2048
_FEWEST_OCCURRENCES = 2**21
_FEWEST_PER_ITEM = 10_000


class Piece(NamedTuple):
    """Some of one item's occurrences. Their ids must be well mixed."""

    item: int
    ids: Callable[[], Array]


def suits(occurrences: int, collections: Sequence[Sized]) -> bool:
    return (
        occurrences >= _FEWEST_OCCURRENCES
        and occurrences >= _FEWEST_PER_ITEM * sum(map(len, collections))
        and occurrences >= 4 * len(collections[0]) * len(collections[-1])
    )


def partitioned_product(
    pieces: Sequence[Piece],
    occurrences: int,
    items: int,
    shape: tuple[int, int],
    product: Callable[[Counts], Comparison],
    workers: Workers,
) -> Comparison:
    """The sum of ``product`` over the shares. Pieces come in the order of their items."""
    matrix, own = np.zeros(shape), (np.zeros(shape[0]), np.zeros(shape[1]))
    # What does not fit in memory is read again, for the next range of shares.
    rounds = int(8 * occurrences / _round_bytes()) + 1
    size = max(_OCCURRENCES_PER_SHARE, matrix.size // 4)
    shares = min(occurrences // (rounds * size) + 1, _MOST_SHARES)
    owners, lock = np.array([piece.item for piece in pieces], int), threading.Lock()
    held: list[tuple[Array, Array]] = []

    def add_share(share: int) -> None:
        runs = [ids[starts[share] : starts[share + 1]] for ids, starts in held]
        sizes = np.bincount(owners, list(map(len, runs)), items).astype(int)
        part = product(Counts.tally(np.concatenate(runs), offsets_of(sizes)))
        added = part.tile(slice(0, shape[0]), slice(0, shape[1])), *part.both_own_values(workers)
        with lock:  # whole numbers, so the order makes no difference
            for total, values in zip((matrix, *own), added, strict=True):
                total += values

    for first in range(0, rounds * shares, shares):
        span = (first, shares, rounds * shares)
        held.clear()
        held += workers.map(
            lambda piece: _by_share(piece.ids(), *span),  # noqa: B023
            pieces,
            label="counting features",
        )
        workers.map(add_share, range(shares), label="comparing")
    stored = Stored(matrix, own)
    stored.largest_count = max(own[0].max(), own[1].max())
    return stored


def _round_bytes() -> float:
    return max(available_memory() / 2, 2**27)


def _by_share(ids: Array, first: int, shares: int, total: int) -> tuple[Array, Array]:
    """The ids of some shares, sorted by share, and where each starts."""
    sizes = np.zeros(total, np.int64)
    _count_shares(ids, sizes)
    starts = offsets_of(sizes[first : first + shares])
    ordered = np.empty(starts[-1], np.uint64)
    _scatter(ids, first, total, starts[:-1].copy(), ordered)
    return ordered, starts


@inline
def _share(key: np.uint64, total: int) -> np.uint64:
    """By the low bits, since the smaller of two ids has uneven high ones."""
    return ((key & np.uint64(2**32 - 1)) * np.uint64(total)) >> np.uint64(32)


@jit
def _count_shares(ids: Array, sizes: Array) -> None:
    for key in ids:
        sizes[_share(key, len(sizes))] += 1


@jit
def _scatter(ids: Array, first: int, total: int, cursors: Array, ordered: Array) -> None:
    for key in ids:
        share = _share(key, total) - np.uint64(first)
        if share < np.uint64(len(cursors)):
            ordered[np.uint64(cursors[share])] = key
            cursors[share] += 1
