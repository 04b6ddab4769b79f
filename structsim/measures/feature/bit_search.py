"""Search by the Jaccard family, passing over whole blocks of items that cannot come close enough.

A count of c becomes c features that are present, so a sum of minima is the size of an
intersection. Items are sorted by size into blocks of one register's bits. Frequent features are
counted for a block at once, and rare ones through an inverted index. A block is skipped if its
sizes rule it out (a size bound), or if it shares too few of the query's rare features for the
frequent ones to make up the rest (a prefix filter).
"""

import copy
from typing import Any, Self

import numpy as np

from structsim.compiled.bit_counters import (
    MOST_COUNTED,
    REGISTER_BITS,
    count_digits,
    lanes_at_least,
)
from structsim.compiled.bits import lowest_one
from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import REGISTER_BYTES, aligned_zeros, any_set, store
from structsim.data.ragged import Array, offsets_of
from structsim.engine.contract import Scan
from structsim.engine.hits import Hits, keep, limit, limit_from
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.matches import ratio

_FREQUENT_SHARE = 1 / 128
_DIGITS = 11
_WORDS = REGISTER_BYTES // 8
_ONE = np.uint64(1)


def fits(counts: Counts) -> bool:
    """Whether the counts are whole, and few enough for the bit counters."""
    return bool(len(counts.ids) and counts.row_sums().max() <= MOST_COUNTED and counts.is_whole)


class BitIndex:
    def __init__(self, counts: Counts) -> None:
        sizes = counts.row_sums().astype(np.int16)
        order = np.argsort(sizes, kind="stable")
        self.ranks = np.empty_like(order)
        self.ranks[order] = np.arange(len(order))
        # The column past the last stands for features that no item has.
        most = np.zeros(len(counts.ids) + 1, np.int64)
        _find_most(counts.columns, counts.values, most)
        firsts = offsets_of(most)
        holders = np.zeros(firsts[-1], np.int64)
        _count_holders(counts.columns, counts.values, firsts, holders)
        is_frequent = holders >= _FREQUENT_SHARE * len(counts)
        # An odd stride keeps a query's registers out of each other's cache sets.
        stride, frequent = -(-len(counts) // REGISTER_BITS) | 1, int(is_frequent.sum())
        planes = np.where(is_frequent, (np.cumsum(is_frequent) - 1) * stride, -1)
        starts = offsets_of(np.where(is_frequent, 0, holders))
        # The last feature is always absent, and pads a query to whole groups.
        bits = aligned_zeros(((frequent + 1) * stride, _WORDS), np.uint64)
        postings = np.empty(starts[-1], np.uint32)
        entries = (counts.offsets, counts.columns, counts.values)
        _fill(entries, self.ranks, firsts, planes, starts.copy(), postings, bits)
        self.features = (firsts, planes, starts, postings, frequent * stride)
        lowest = np.minimum.reduceat(order, np.arange(0, len(order), REGISTER_BITS))
        self.blocks = (bits.view(np.uint8), sizes[order], order, lowest)


class BitScan(Scan):
    """The queries have the index's columns, and the one past the last."""

    def __init__(self, index: BitIndex, queries: Counts, alone: bool, whole: int) -> None:
        self._index, self._alone, self._whole, self._offset = index, alone, whole, 0.0
        self._queries = (queries.offsets, queries.columns, queries.values)
        self.seconds_per_row = 3e-6 + 4e-10 * len(index.ranks)

    def complement(self) -> Self:
        """The same search, by the distance 1 - s."""
        scan = copy.copy(self)
        scan._offset = 1.0
        return scan

    def scan(self, rows: slice, hits: Hits, once: bool) -> None:
        index = self._index
        blocks = -(-len(index.ranks) // REGISTER_BITS)
        room = (
            np.empty(MOST_COUNTED + 16, np.uint32),
            np.empty(MOST_COUNTED, np.int64),
            np.zeros(len(index.ranks), np.int16),
            np.zeros(blocks, np.int16),
            digits := aligned_zeros((_DIGITS + 1, _WORDS), np.uint64),
            digits.view(np.uint8),
        )
        ranks = index.ranks[: len(index.ranks) * self._alone]
        span, match = (int(rows.start), int(rows.stop)), (self._whole, self._offset)
        _scan(hits, span, self._queries, ranks, once, match, index.features, index.blocks, room)


@jit
def _find_most(columns: Array, values: Array, most: Array) -> None:
    for entry in range(len(columns)):
        most[columns[entry]] = max(most[columns[entry]], int(values[entry]))


@jit
def _count_holders(columns: Array, values: Array, firsts: Array, holders: Array) -> None:
    for entry in range(len(columns)):
        for repeat in range(int(values[entry])):
            holders[firsts[columns[entry]] + repeat] += 1


@jit
def _fill(
    entries: Any,
    ranks: Array,
    firsts: Array,
    planes: Array,
    cursors: Array,
    postings: Array,
    bits: Array,
) -> None:
    offsets, columns, values = entries
    for item in range(len(ranks)):
        block, lane = divmod(ranks[item], REGISTER_BITS)
        for entry in range(offsets[item], offsets[item + 1]):
            first = firsts[columns[entry]]
            for feature in range(first, first + int(values[entry])):
                if planes[feature] >= 0:
                    bits[planes[feature] + block, lane >> 6] |= _ONE << np.uint64(lane & 63)
                else:
                    postings[cursors[feature]] = ranks[item]
                    cursors[feature] += 1


@inline
def _split_query(row: int, queries: Any, features: Any, frequent: Array, rare: Array) -> Any:
    """List the query's frequent and rare features. Returns its size, and how many of each."""
    (offsets, columns, values), (firsts, planes, _, _, absent) = queries, features
    size = frequents = rares = 0
    for entry in range(offsets[row], offsets[row + 1]):
        column, count = np.int64(columns[entry]), int(values[entry])
        size += count
        for feature in range(firsts[column], min(firsts[column] + count, firsts[column + 1])):
            if planes[feature] >= 0:
                frequent[frequents], frequents = planes[feature], frequents + 1
            else:
                rare[rares], rares = feature, rares + 1
    for place in range(frequents, frequents + 16):
        frequent[place] = absent
    return size, frequents, rares


@inline
def _key(match: Any, shared: int, own: int, other: int) -> float:
    return float(match[1] - ratio(match[0], float(shared), float(own), float(other)))


@inline
def _needed(match: Any, worst: float, own: int, smallest: int, most: int, guess: int) -> int:
    """The least intersection with which an item of a block could be kept; ``most + 1`` if none."""
    needed = min(guess, most + 1)
    while needed > 0 and _key(match, needed - 1, own, max(smallest, needed - 1)) <= worst:
        needed -= 1
    while needed <= most and _key(match, needed, own, max(smallest, needed)) > worst:
        needed += 1
    return needed


@inline
def _lane_count(digits: Array, word: int, bit: int, highest: int) -> int:
    count = 0
    for digit in range(highest, _DIGITS):
        count = 2 * count + np.int64((digits[digit, word] >> np.uint64(bit)) & _ONE)  # type: ignore[assignment]
    return count


@jit
def _scan(
    hits: Any,
    span: tuple[int, int],
    queries: Any,
    ranks: Array,
    once: bool,
    match: Any,
    features: Any,
    blocks: Any,
    room: Any,
) -> None:
    """``ranks`` is empty unless the queries are the items themselves."""
    (bits, sizes, order, lowest), (starts, postings) = blocks, features[2:4]
    frequent, rare, rare_shared, most_rare, digits, digit_bytes = room
    for row in range(span[0], span[1]):
        size, frequents, rares = _split_query(row, queries, features, frequent, rare)
        for feature in rare[:rares]:
            for rank in postings[starts[feature] : starts[feature + 1]]:
                rare_shared[rank] += 1
                block = rank // REGISTER_BITS
                most_rare[block] = max(most_rare[block], rare_shared[rank])
        itself = ranks[row] if len(ranks) else -1
        middle = itself // REGISTER_BITS if once else 0
        while (
            not once and middle + 1 < len(most_rare) and sizes[(middle + 1) * REGISTER_BITS] < size
        ):
            middle += 1
        chosen, highest = frequent[: (frequents + 15) // 16 * 16], 4 * (frequents < 128)
        # Outwards from the query's own size, where the best hits are, until no size can do.
        up, down, needed = middle, -1 if once else middle - 1, 0
        while up < len(most_rare) or down >= 0:
            is_up = down < 0 or (up < len(most_rare) and up - middle < middle - down)
            block = up if is_up else down
            up, down = up + is_up, down - (not is_up)
            first = block * REGISTER_BITS
            stop = min(first + REGISTER_BITS, len(sizes))
            most, worst = min(size, int(sizes[stop - 1])), limit_from(hits, row, lowest[block])
            needed = _needed(match, worst, size, int(sizes[first]), most, needed)
            if needed > most:
                # A farther block may have lower positions, and so win a tie that this one loses.
                if _key(match, most, size, max(sizes[first], most)) > limit(hits, row):
                    up = len(most_rare) if is_up and sizes[first] >= size else up
                    down = down if is_up else -1
                continue
            if needed - most_rare[block] > frequents:
                continue
            counted = count_digits(bits[block:], chosen)
            passing = lanes_at_least(counted, max(0, needed - most_rare[block]))
            if not any_set(passing):
                continue
            for digit in range(_DIGITS):
                store(digit_bytes, digit * REGISTER_BYTES, counted[digit])
            store(digit_bytes, _DIGITS * REGISTER_BYTES, passing)
            for word in range(_WORDS):
                lanes = digits[_DIGITS, word]
                while lanes:
                    bit, lanes = lowest_one(lanes), lanes & (lanes - _ONE)
                    other = first + 64 * word + bit
                    if other < stop and (other > itself if once else other != itself):
                        shared = _lane_count(digits, word, bit, highest) + rare_shared[other]
                        if shared >= needed:
                            keep(hits, row, order[other], _key(match, shared, size, sizes[other]))
        for feature in rare[:rares]:
            for rank in postings[starts[feature] : starts[feature + 1]]:
                rare_shared[rank] = most_rare[rank // REGISTER_BITS] = 0
