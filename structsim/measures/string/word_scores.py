"""A weighted sum of gapped k-mer kernels as one score for every DNA word.

Scoring a sequence then takes one look-up a position, however many sequences are in the sum.
"""

import math

import numpy as np

from structsim.compiled.bits import count_ones
from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array
from structsim.data.strings import NO_LETTER, Strings, reverse_complement
from structsim.engine.workers import Workers
from structsim.measures.string.window_pairs import WindowPairs, krawtchouk

_LONGEST_WORD = 12
# So many words stay in cache while their last letters are transformed.
_CACHED_WORDS = 4**7


class WordScores:
    def __init__(
        self, pairs: WindowPairs, strings: Strings, weights: Array, workers: Workers
    ) -> None:
        self._width, strings = pairs.width, strings.ungapped()
        self._scores = np.zeros(4**pairs.width)
        codes, offsets = strings.codes(), strings.offsets
        _visit(codes, offsets, pairs.width, self._scores, weights.astype(float), True)
        if pairs.both_strands:
            backwards = (reverse_complement(codes), offsets[-1] - offsets[::-1])
            _visit(*backwards, pairs.width, self._scores, weights[::-1].astype(float), True)
        # Spreading each word over its neighbours is a product after a Walsh-Hadamard transform.
        gains = [
            sum(w * krawtchouk(m, letters, pairs.width, 4) for m, w in enumerate(pairs.weights))
            for letters in range(pairs.width + 1)
        ]
        self._convolve(np.array(gains, float) / len(self._scores), workers)

    @staticmethod
    def seconds(width: int) -> float:
        """About how long the table takes to make."""
        return 2e-3 + 2e-9 * width * 4**width if width <= _LONGEST_WORD else math.inf

    def __call__(self, strings: Strings) -> Array:
        strings, sums = strings.ungapped(), np.zeros(len(strings))
        _visit(strings.codes(), strings.offsets, self._width, self._scores, sums, False)
        return sums

    def _convolve(self, gains: Array, workers: Workers) -> None:
        table = self._scores.reshape(-1, min(_CACHED_WORDS, len(self._scores)))
        strip = max(table.shape[1] // 128, 1)

        def first_letters(left: int) -> None:
            _transform_columns(table, left, strip)

        def last_letters(row: int) -> None:
            _filter_row(table[row], row * table.shape[1], gains)

        for step in (first_letters, last_letters, first_letters):
            tasks = range(len(table)) if step is last_letters else range(0, table.shape[1], strip)
            workers.map(step, tasks, label="scoring words", seconds=self.seconds(self._width))


@jit
def _visit(
    codes: Array, offsets: Array, width: int, scores: Array, values: Array, add: bool
) -> None:
    """Add each item's value to its words' scores; or else the reverse."""
    for item in range(len(values)):
        word = run = 0
        for code in codes[offsets[item] : offsets[item + 1]]:
            word = (word << 2 | code & 3) & (len(scores) - 1)
            run = 0 if code == NO_LETTER else run + 1
            if run >= width and add:
                scores[word] += values[item]
            elif run >= width:
                values[item] += scores[word]


@inline
def _butterflies(a: Array, b: Array, c: Array, d: Array) -> None:
    for i in range(len(a)):
        p, q, r, s = a[i] + b[i], a[i] - b[i], c[i] + d[i], c[i] - d[i]
        a[i], b[i], c[i], d[i] = p + r, q + s, p - r, q - s


@jit
def _transform_columns(table: Array, left: int, width: int) -> None:
    step, right = 1, left + width
    while step < len(table):
        for group in range(0, len(table), 4 * step):
            for row in range(group, group + step):
                a, b = table[row, left:right], table[row + step, left:right]
                c, d = table[row + 2 * step, left:right], table[row + 3 * step, left:right]
                _butterflies(a, b, c, d)
        step *= 4


@inline
def _transform(row: Array) -> None:
    step = 1
    while step < len(row):
        for group in range(0, len(row), 4 * step):
            rest = row[group:]
            _butterflies(rest[:step], rest[step:], rest[2 * step :], rest[3 * step :])
        step *= 4


@jit
def _filter_row(row: Array, first_word: int, gains: Array) -> None:
    _transform(row)
    for place in range(len(row)):
        word = first_word + place
        row[place] *= gains[count_ones(np.uint64((word | word >> 1) & 0x5555_5555))]
    _transform(row)
