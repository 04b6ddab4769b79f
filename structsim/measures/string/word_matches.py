"""Single words against all the windows of weighted strings, where no table of words would fit.

Each bit of a register is one window. A word adds up one register for each of its letters, and only
the few windows that come near it are then visited.
"""

from typing import Any

import numpy as np

from structsim.compiled.bits import lowest_one
from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import REGISTER_BYTES, aligned_zeros, load, splat, store
from structsim.data.ragged import Array, batches, owners
from structsim.data.strings import NO_LETTER, Strings, reverse_complement
from structsim.engine.workers import Workers
from structsim.measures.string.mismatch_counts import first_digits, match_counter, moved
from structsim.measures.string.window_pairs import WindowPairs

# The bits of 4,096 windows, for each place and letter, stay in cache.
_STRIP_BYTES = 512
_WORDS_PER_TASK = 8192


def weigh_words(
    pairs: WindowPairs, words: Strings, strings: Strings, weights: Array, workers: Workers
) -> Array:
    """``gram(pairs, words, strings) @ weights``, for words of ``pairs.width`` clean letters."""
    (x, y), width = pairs.prepare_sides([words, strings], workers), pairs.width
    item_of, unusable = owners(y.offsets), np.append(0, np.cumsum(y.codes == NO_LETTER))
    starts = np.flatnonzero(np.arange(len(item_of)) + width <= y.offsets[item_of + 1])
    starts = starts[unusable[starts + width] == unusable[starts]]
    counter, gains = match_counter(width, len(pairs.weights) - 1), np.array(pairs.weights, float)
    windows = (y.codes, starts, weights[item_of[starts]])

    def weigh(batch: slice) -> Array:
        codes, sums = x.part(batch).codes, np.zeros(batch.stop - batch.start)
        planes = aligned_zeros((width, y.letters + 1, _STRIP_BYTES), np.uint8)
        digits = aligned_zeros((len(counter[2]), _STRIP_BYTES), np.uint8)
        room = (digits, digits.view(np.uint64), np.empty(_STRIP_BYTES // 8 + 1, np.uint32))
        strands = [codes, reverse_complement(codes)] if pairs.both_strands else [codes]
        for strand in strands:
            _weigh(strand.reshape(-1, width), *windows, counter, gains, planes, room, sums)
            sums = sums[::-1].copy() if pairs.both_strands else sums
        return sums

    runs = batches(np.ones(len(words)), _WORDS_PER_TASK)
    return np.concatenate(workers.map(weigh, runs, label="scoring words"))


@jit
def _weigh(
    words: Array,
    codes: Array,
    starts: Array,
    weights: Array,
    counter: Any,
    gains: Array,
    planes: Array,
    room: Any,
    sums: Array,
) -> None:
    for first in range(0, len(starts), 8 * _STRIP_BYTES):
        strip = slice(first, first + 8 * _STRIP_BYTES)
        _flip_planes(codes, starts[strip], planes)
        for word in range(len(words)):
            _count_matches(words[word], counter, planes, room[0])
            sums[word] += _near_matches(counter, room[1], room[2], gains, weights[strip])
        _flip_planes(codes, starts[strip], planes)


@inline
def _flip_planes(codes: Array, starts: Array, planes: Array) -> None:
    for window in range(len(starts)):
        for place in range(len(planes)):
            planes[place, codes[starts[window] + place], window >> 3] ^= 1 << (window & 7)


@inline
def _count_matches(word: Array, counter: Any, planes: Array, found: Array) -> None:
    zero = splat(0, load(planes, 0, 2))
    first = first_digits(counter, zero)
    for at in range(0, _STRIP_BYTES, 2 * REGISTER_BYTES):
        digits = first
        for place in range(len(word)):
            plane = place * planes.shape[1] + np.int64(word[place])
            digits = moved(digits, load(planes, plane * _STRIP_BYTES + at, 2), zero)
        for place in range(len(digits)):
            store(found, place * _STRIP_BYTES + at, digits[place])


@inline
def _near_matches(counter: Any, digits: Array, busy: Array, gains: Array, weights: Array) -> float:
    """The top digit marks a near match, and the others say how many more mismatches it may have."""
    top, one, count, total = len(counter[2]) - 1, np.uint64(1), np.uint64(0), 0.0
    for group in range((len(weights) + 63) >> 6):
        busy[count] = group  # branch-free, since most groups have none
        count += np.uint64(digits[top, group] != 0)
    for group in busy[:count]:
        near = digits[top, group]
        while near:
            bit, spare = np.uint64(lowest_one(near)), np.uint64(0)
            for place in range(top):
                spare |= (digits[place, group] >> bit & one) << np.uint64(place)
            window = np.uint64(group) * np.uint64(64) + bit
            if window < np.uint64(len(weights)):
                total += gains[np.uint64(len(gains) - 1) - spare] * weights[window]
            near &= near - one
    return total
