"""The series, vector and point-set measures that go through the contract test."""

import math
from dataclasses import replace
from functools import partial

from hypothesis import strategies as st

import structsim as ss
from tests.measures import naive_numeric as naive
from tests.measures.kinds import CHANNELS, SERIES, VECTORS, Case, Kind


def aligning(measure, kind, value=naive.dtw):
    return Case(measure, kind, partial(value, measure))


def linking(measure, p):
    value = partial(naive.link, type(measure).__name__, partial(naive.norm, p))
    return Case(measure, POINT_SETS, value)


SLOPED = Kind("sloped", SERIES.items.map(lambda s: [*s, 1, -2]), lambda s, _: [-v for v in s])
NON_ZERO = replace(VECTORS, items=VECTORS.items.filter(any))
POINT_SETS = Kind(
    "points",
    st.lists(VECTORS.items, min_size=1, max_size=5),
    lambda points, random: random.sample(points, len(points)),
)
SINGULAR = [[2, 1, 3], [1, 1, 2], [3, 2, 5]]

NUMERIC_CASES = [
    aligning(ss.DTW(), SERIES),
    aligning(ss.DTW(radius=0), SERIES),
    aligning(ss.DTW(radius=2, cost="euclidean"), SERIES),
    aligning(ss.DTW(window=0.2), SERIES),
    aligning(ss.DTW(radius=1, z_normalize=True), CHANNELS),
    aligning(ss.DTW(window=0.3, cost="euclidean"), CHANNELS),
    aligning(ss.DerivativeDTW(radius=2), SLOPED),
    aligning(ss.WeightedDTW(g=0.5), replace(CHANNELS, rewrite=lambda s, _: [p[::-1] for p in s])),
    aligning(ss.WeightedDTW(window=0.2, cost="euclidean", derivative=True), SLOPED),
    aligning(ss.SoftDTW(0.01), CHANNELS, naive.soft_dtw),
    aligning(ss.SoftDTW(2, radius=1), VECTORS, naive.soft_dtw),
    aligning(ss.GlobalAlignment(1.5), SERIES, naive.global_alignment),
    Case(ss.Manhattan(), VECTORS, partial(naive.norm, 1)),
    Case(ss.Euclidean(), VECTORS, partial(naive.norm, 2)),
    Case(ss.Chebyshev(), VECTORS, partial(naive.norm, math.inf)),
    *(Case(ss.Minkowski(p), VECTORS, partial(naive.norm, p)) for p in (0.5, 3)),
    Case(ss.Hamming(), VECTORS, lambda x, y: sum(a != b for a, b in zip(x, y, strict=True))),
    Case(ss.Cosine(), NON_ZERO, naive.cosine_distance),
    Case(
        ss.Mahalanobis(SINGULAR),
        replace(VECTORS, rewrite=lambda x, _: [-v for v in x]),
        partial(naive.mahalanobis, SINGULAR),
    ),
    Case(ss.Linear(), VECTORS, naive.dot),
    Case(ss.Polynomial(5, 0.1, 2), VECTORS, lambda x, y: (0.1 * naive.dot(x, y) + 2) ** 5),
    Case(ss.Gaussian(0.3), VECTORS, lambda x, y: math.exp(-0.3 * math.dist(x, y) ** 2)),
    linking(ss.SingleLink(), 2),
    linking(ss.CompleteLink(ss.Chebyshev()), math.inf),
    linking(ss.AverageLink(), 2),
    linking(ss.CentroidLink(ss.Manhattan()), 1),
    linking(ss.Hausdorff(ss.Manhattan()), 1),
]
