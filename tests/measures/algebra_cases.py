"""The combined and user-defined measures that go through the contract test."""

import math
from collections import Counter
from dataclasses import replace

from hypothesis import strategies as st

import structsim as ss
from tests.measures import naive, naive_numeric
from tests.measures.kinds import SERIES, SETS, TEXT, VECTORS, Case, Kind


def shared(x, y):
    return naive.match("dot", Counter(x), Counter(y))


def jaccard(x, y):
    return naive.match("jaccard", Counter(x), Counter(y))


def halves(text):
    return [text[::2], text[1::2], text[::-1][::2], text[::-1][1::2]] if text else []


def apart(x, y):
    return abs(len(x) - len(y))


def is_text(item):
    return isinstance(item, str)


LETTERS, WORDS = ss.Spectrum(1), replace(TEXT, empty=None)
RECORDS = Kind("records", st.tuples(st.sampled_from(["a", "ab"]), SETS.items), lambda r, _: list(r))
SOME_TEXT = Kind("optional", st.none() | TEXT.items, lambda text, _: text and text[::-1])

ALGEBRA_CASES = [
    Case(
        ss.RBF(LETTERS, 0.1),
        WORDS,
        lambda x, y: math.exp(-0.1 * (shared(x, x) - 2 * shared(x, y) + shared(y, y))),
    ),
    Case(
        ss.RBF(ss.DTW(3), 0.1, 1),
        SERIES,
        lambda x, y: math.exp(-0.1 * naive_numeric.dtw(ss.DTW(3), x, y)),
    ),
    Case(
        ss.DistanceKernel(ss.Manhattan()),
        VECTORS,
        lambda x, y: -(naive_numeric.norm(1, x, y) ** 2) / 2,
    ),
    Case(0.5 * LETTERS + 2, WORDS, lambda x, y: shared(x, y) / 2 + 2),
    Case(LETTERS**3, TEXT, lambda x, y: shared(x, y) ** 3),
    Case(3 * ss.Euclidean(), VECTORS, lambda x, y: 3 * math.dist(x, y)),
    Case(
        ss.DTW() + ss.Euclidean(),
        VECTORS,
        lambda x, y: naive_numeric.dtw(ss.DTW(), x, y) + math.dist(x, y),
    ),
    Case(
        (ss.Part(0, LETTERS) * ss.Part(1, ss.Jaccard())).normalized(),
        RECORDS,
        lambda x, y: naive.cosine(shared, x[0], y[0]) * jaccard(x[1], y[1]),
    ),
    Case(LETTERS * ss.Delta(), WORDS, lambda x, y: shared(x, y) * (x == y)),
    Case(ss.Part(0, ss.Levenshtein()), RECORDS, lambda x, y: x[0] != y[0]),
    Case(ss.ZeroExtension(LETTERS, is_text), SOME_TEXT, lambda x, y: shared(x or "", y or "")),
    Case(
        ss.Convolution(LETTERS**2, halves, mean=True),
        TEXT,
        lambda x, y: sum(shared(a, b) ** 2 for a in halves(x) for b in halves(y)) / 16,
    ),
    Case(ss.Constant(2), VECTORS, lambda x, y: 2),
    Case(ss.Delta(), VECTORS, lambda x, y: x == y),
    Case(ss.Function(apart, "metric"), WORDS, apart),
    Case(ss.FeatureFunction(list, "jaccard"), TEXT, jaccard),
]
