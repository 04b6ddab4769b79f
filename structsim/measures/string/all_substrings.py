"""The all-substrings kernel."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array
from structsim.data.strings import NO_LETTER, Strings
from structsim.engine.machine import require_memory
from structsim.engine.workers import Workers
from structsim.measures.pair import PairMeasure
from structsim.measures.string.letters import Coded, coded, mean_length, survey
from structsim.messages import check_fraction, check_integer

_LINK, _LONGEST, _ENDS, _ORDER, _BUCKET = range(5)
_NONE = -1


@dataclass
class AllSubstrings(PairMeasure[Strings]):
    """Count the substrings of every length (Vishwanathan and Smola, 2002).

    k(x, y) = sum over substrings u of decay ** len(u) * count(u, x) * count(u, y)

    ``min_length`` and ``max_length`` bound the lengths. The time is linear in the two strings'.

    >>> AllSubstrings()("abab", "ab")
    6.0
    """

    decay: float = 1.0
    min_length: int = 1
    max_length: int | None = None

    takes = Strings
    short_name = "substrings"

    def check(self) -> None:
        check_fraction("decay", self.decay)
        check_integer("min_length", self.min_length, 1)
        if self.max_length is not None:
            check_integer("max_length", self.max_length, self.min_length)
        if self.decay**self.min_length < 1e-200:
            raise ValueError("decay ** min_length is too small for float64: raise decay")

    @property
    def is_psd(self) -> bool:
        return True

    def prepare_sides(self, collections: list[Strings], workers: Workers) -> list[Coded]:
        for strings in collections:
            self.report_empty(strings, survey(strings, self.min_length))
        return coded(*(strings.ungapped() for strings in collections))

    def pairs(self, x: Coded, y: Coded) -> Array:
        if _steps(x, y) > 2 * _steps(y, x) + 1e5:
            return self.pairs(y, x).T
        return self._values(x, y, np.empty((len(x), len(y))))

    def own_values(self, x: Coded) -> Array:
        return self._values(x, None, np.empty((len(x), 1)))[:, 0]

    def _values(self, x: Coded, y: Coded | None, values: Array) -> Array:
        longest, others = x.longest, x if y is None else y
        states, letters = 2 * longest + 1, int(np.count_nonzero(np.bincount(x.codes))) + 1
        require_memory(
            states * (8 * letters + 36), f"indexing a string of {longest:,} letters", "split it"
        )
        room = (
            np.zeros(x.letters + 1, np.int32),
            np.empty((5, states + 1), np.int32),
            np.empty(2 * states * letters, np.int32),
            np.empty((states, 2)),
        )
        columns = (others.codes, others.offsets, y is None)
        _fill(x.codes, x.offsets, *columns, self._running_weights(longest), *room, values)
        return values

    def _running_weights(self, longest: int) -> Array:
        """At n, the sum of the weights of the lengths up to n."""
        weights = float(self.decay) ** np.arange(longest + 2.0)
        weights[: self.min_length] = weights[min(self.max_length or longest, longest) + 1 :] = 0
        return np.add.accumulate(weights)

    def largest_count(self, x: Strings, y: Strings) -> float:
        return float(max(x.sizes.max(), y.sizes.max())) ** 3 if self.decay == 1 else 0

    def seconds_per_pair(self, x: Strings, y: Strings) -> float:
        return 2e-8 + 4e-9 * min(mean_length(x), mean_length(y))


def _steps(indexed: Coded, walked: Coded) -> int:
    return 15 * len(indexed.codes) + len(indexed) * len(walked.codes)


@jit
def _fill(
    x_codes: Array,
    x_offsets: Array,
    y_codes: Array,
    y_offsets: Array,
    alone: bool,
    weights: Array,
    numbers: Array,
    states: Array,
    moves: Array,
    worth: Array,
    values: Array,
) -> None:
    for row in range(len(values)):
        own, letters = x_codes[x_offsets[row] : x_offsets[row + 1]], 1
        # Number 0 stands for every letter that the row lacks.
        for code in own:
            if code != NO_LETTER and not numbers[code]:
                numbers[code], letters = letters, letters + 1
        count = _build(own, numbers, letters, states, moves)
        _complete(count, len(own), letters, weights, states, moves, worth)
        for column in range(values.shape[1]):
            item = row if alone else column
            other = y_codes[y_offsets[item] : y_offsets[item + 1]]
            values[row, column] = _walk(other, numbers, letters, weights, moves, worth)
        for code in own:
            numbers[code] = 0


@inline
def _move(state: int, letter: int, letters: int) -> Any:
    """Where a move's target is kept. The longest match that it can give is next to it."""
    return np.uint64(2 * (state * letters + letter))


@inline
def _build(codes: Array, numbers: Array, letters: int, states: Array, moves: Array) -> int:
    """The suffix automaton (Blumer et al., 1985). Returns its number of states."""
    link, longest, ends = states[_LINK], states[_LONGEST], states[_ENDS]
    for letter in range(letters):
        moves[_move(0, letter, letters)] = _NONE
    link[0], longest[0], ends[0], last, count = _NONE, 0, 0, 0, 1
    for code in codes:
        letter, state, last, count = numbers[code], last, count, count + 1
        link[last], longest[last], ends[last] = 0, longest[state] + 1, 1
        for other in range(letters):
            moves[_move(last, other, letters)] = _NONE
        while state != _NONE and moves[_move(state, letter, letters)] == _NONE:
            moves[_move(state, letter, letters)], state = last, link[state]
        if state == _NONE:
            continue
        target = link[last] = moves[_move(state, letter, letters)]
        if longest[target] > longest[state] + 1:
            clone, count = count, count + 1
            link[clone], longest[clone], ends[clone] = link[target], longest[state] + 1, 0
            for other in range(letters):
                moves[_move(clone, other, letters)] = moves[_move(target, other, letters)]
            while state != _NONE and moves[_move(state, letter, letters)] == target:
                moves[_move(state, letter, letters)], state = clone, link[state]
            link[target] = link[last] = clone
    return count


@inline
def _complete(
    count: int, size: int, letters: int, weights: Array, states: Array, moves: Array, worth: Array
) -> None:
    """Give each state a move for every letter, and the worth of a match that ends in it."""
    link, longest, ends = states[_LINK], states[_LONGEST], states[_ENDS]
    order, bucket, one = states[_ORDER], states[_BUCKET], np.uint64(1)
    for length in range(size + 2):
        bucket[length] = 0
    for state in range(count):
        bucket[longest[state] + 1] += 1
    for length in range(size):
        bucket[length + 1] += bucket[length]
    for state in range(count):
        order[bucket[longest[state]]] = state
        bucket[longest[state]] += 1
    for rank in range(count - 1, 0, -1):
        ends[link[order[rank]]] += ends[order[rank]]
    worth[0, 0] = worth[0, 1] = 0
    for state in order[:count]:
        above = max(link[state], 0)
        if state:
            # A match of n letters is worth worth[0] + worth[1] * weights[n].
            worth[state, 1] = ends[state]
            lost = (worth[above, 1] - ends[state]) * weights[longest[above]]
            worth[state, 0] = worth[above, 0] + lost
        for letter in range(letters):
            own, inherited = _move(state, letter, letters), _move(above, letter, letters)
            if letter and moves[own] != _NONE:
                moves[own + one] = longest[state] + 1
            elif state:
                moves[own], moves[own + one] = moves[inherited], moves[inherited + one]
            else:
                moves[own] = moves[own + one] = 0


@inline
def _walk(
    codes: Array, numbers: Array, letters: int, weights: Array, moves: Array, worth: Array
) -> float:
    """Follow the longest match that ends at each letter; its suffixes are all the others."""
    total, state, length = 0.0, 0, 0
    for code in codes:
        move = _move(state, numbers[code], letters)
        state, length = moves[move], min(length + 1, moves[move + np.uint64(1)])
        own = worth[np.uint64(state)]
        total += own[0] + own[1] * weights[np.uint64(length)]
    return total
