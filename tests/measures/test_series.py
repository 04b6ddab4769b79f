"""Alignments of series that are longer than the contract test draws."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import structsim as ss
from tests.measures import naive_numeric as naive

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize(
    ("measure", "value"),
    [
        (ss.DTW(), naive.dtw),
        (ss.DTW(0), naive.dtw),
        (ss.DTW(window=0.1, cost="euclidean"), naive.dtw),
        (ss.WeightedDTW(20), naive.dtw),
        (ss.SoftDTW(0.001), naive.soft_dtw),
        (ss.GlobalAlignment(20), naive.global_alignment),
    ],
)
def test_one_pair_gets_the_same_bits_alone_as_among_many(measure, value, channels):
    random = np.random.default_rng(channels)
    series = [random.normal(size=(n, channels)) for n in [70, *random.integers(60, 90, 20), 200]]
    row = (ss.distances if measure.is_distance else ss.gram)(measure, series[:1], series)[0]
    assert_array_equal([measure(series[0], other) for other in series], row)
    assert_array_equal([measure(other, series[0]) for other in series], row)
    assert_allclose(row[-2:], [value(measure, series[0], other) for other in series[-2:]], 1e-11)


@pytest.mark.parametrize("lengths", [(1, 1), (1, 9), (9, 1), (40, 40), (300, 170), (31, 500)])
@pytest.mark.parametrize("measure", [ss.DTW(), ss.DTW(0), ss.DTW(3, cost="euclidean")])
def test_the_path_is_monotone_inside_the_band_and_costs_the_distance(measure, lengths):
    x, y = (RANDOM.integers(0, 9, (length, 2)).cumsum(axis=0) for length in lengths)
    i, j = measure.path(x, y).T
    assert (i[0], j[0], i[-1] + 1, j[-1] + 1) == (0, 0, *lengths)
    assert set(zip(np.diff(i), np.diff(j), strict=True)) <= {(0, 1), (1, 0), (1, 1)}
    if measure.radius is not None:
        excess = lengths[1] - lengths[0]
        assert (abs(j - i - excess / 2) <= measure.radius + abs(excess) / 2).all()
    apart = np.linalg.norm(x[i] - y[j], axis=1)
    cost = np.linalg.norm(apart) if measure.cost == "squared" else apart.sum()
    assert cost == pytest.approx(measure(x, y), 1e-12)


def test_a_long_path_takes_a_sliver_of_the_tables_memory():
    x, y = RANDOM.normal(size=(2, 10_000)).cumsum(axis=1)
    ss.DTW().path([0], [0])
    tracemalloc.start()
    i, j = ss.DTW().path(x, y).T
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 10_000**2 / 50
    assert np.linalg.norm(x[i] - y[j]) == pytest.approx(ss.DTW()(x, y))


def test_global_alignment_is_finite_on_long_constant_and_huge_series():
    walk = RANDOM.normal(size=5000).cumsum()
    gram = ss.gram(ss.GlobalAlignment().normalized(), [walk, walk + 0.1, np.ones(5000)])
    assert gram.diagonal().tolist() == [1, 1, 1]
    assert 0 <= gram[0, 2] < gram[0, 1] < 1
    assert_array_equal(ss.gram(ss.GlobalAlignment(), np.ones((3, 50))), 1)
    assert ss.GlobalAlignment(1e-9)([1e60, 0], [0, 1e60]) == 0


def test_the_automatic_bandwidth_does_not_depend_on_the_order():
    series = RANDOM.normal(size=(40, 100))
    first, second = (ss.GlobalAlignment().resolved(s).sigma for s in (series, series[::-1]))
    assert first == second == pytest.approx(10 * 0.954, 0.05)


def test_soft_dtw_tends_to_the_square_of_dtw():
    x, y = RANDOM.normal(size=(2, 300)) * 1000
    assert ss.SoftDTW(1e-6)(x, y) == pytest.approx(ss.DTW()(x, y) ** 2, 1e-10)


def test_z_normalising_ignores_level_and_scale_and_flattens_a_constant():
    measure = ss.DTW(z_normalize=True)
    assert measure([1, 2, 4], [1e9 + 2, 1e9 + 4, 1e9 + 8]) == 0
    assert measure([0.1] * 7, [3]) == 0


def test_a_series_too_short_for_slopes_is_named():
    with pytest.raises(ValueError, match="item '1' has fewer than the 3 points"):
        ss.distances(ss.DerivativeDTW(), [[1, 2, 3], [1, 2]])
