"""Vector and point-set measures where rounding, rank and size matter."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

import structsim as ss
from tests.conftest import EXAMPLES, ignore_notes

RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("measure", [ss.Euclidean(), ss.Linear(), ss.Mahalanobis(np.eye(2))])
def test_close_points_far_from_the_origin_keep_their_distance(measure):
    points = 2.0**40 + np.array([[0, 0], [3, 4]]) / 1024
    assert ss.distances(measure, points)[0, 1] == 5 / 1024


def test_a_small_angle_keeps_its_digits_and_a_zero_vector_is_far_from_all():
    assert ss.Cosine()([1, 0], [1, 1e-9]) == pytest.approx(5e-19, 1e-9, 0)
    with pytest.warns(ss.StructsimWarning, match="no features in 1 item"):
        assert ss.distances(ss.Cosine(), [[0, 0], [1, 0]]).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("size", [1e-30, 1, 1e30])
def test_a_high_power_neither_overflows_nor_vanishes(size):
    assert ss.Minkowski(100)([0, 0], [size, size]) == pytest.approx(size * 2**0.01, 1e-13, 0)


@pytest.mark.parametrize("items", [4, 50])
def test_mahalanobis_takes_the_pseudo_inverse_of_a_singular_covariance(items):
    free, new = RANDOM.normal(size=(items, 5)), RANDOM.normal(size=(3, 7))
    reference = np.column_stack([free, free[:, 0] - 2 * free[:, 1], np.full(items, 0.1)])
    expected = cdist(new, reference, "mahalanobis", VI=np.linalg.pinv(np.cov(reference.T), 1e-10))
    assert_allclose(ss.distances(ss.Mahalanobis(), new, reference), expected, 1e-9)


def test_mahalanobis_does_not_depend_on_the_columns_units():
    vectors = RANDOM.normal(size=(30, 3))
    rescaled = ss.distances(ss.Mahalanobis(), vectors * [1e-12, 1, 1e12])
    assert_allclose(rescaled, ss.distances(ss.Mahalanobis(), vectors), 1e-9)


def test_equally_long_series_are_vectors():
    series = ss.read(EXAMPLES / "synthetic_series.tsv")
    assert_allclose(ss.distances(ss.Euclidean(), series), ss.distances(ss.DTW(0), series))


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        ([[1, 2], [3]], None, "item 1 has length 1"),
        ([[1, 2]], [[1]], "length 1 with vectors of length 2"),
        ([1, 2], None, "one item where a list"),
        (ss.Series([[1, 2], [3]]), None, "use DTW"),
    ],
)
def test_vectors_of_the_wrong_shape_are_named(x, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ss.distances(ss.Euclidean(), x, y)


def test_sets_with_more_points_than_a_tile_are_pooled_whole():
    x, y = RANDOM.normal(size=(300, 2)), RANDOM.normal(size=(2000, 2))
    table = cdist(x, y)
    farthest = hausdorff_of(table)
    assert ss.distances(ss.Hausdorff(), [x, y])[0, 1] == pytest.approx(farthest)
    assert ss.Hausdorff()(y, x) == pytest.approx(farthest)
    assert ss.AverageLink()(x, y) == pytest.approx(table.mean())


@ignore_notes
def test_points_can_be_any_items():
    first, second = ["aa", "ab"], ["bbb"]
    assert ss.SingleLink(ss.Levenshtein())(first, second) == 2
    assert ss.CentroidLink(ss.Spectrum(1))(first, second) == pytest.approx(np.hypot(1.5, 2.5))
    with pytest.raises(ValueError, match="item '1' has no points"):
        ss.distances(ss.Hausdorff(), [[[1]], []])
    with pytest.raises(ValueError, match="in item 1, part 0 holds NaN"):
        ss.distances(ss.Hausdorff(), [[[1], [2]], [[np.nan]]])


def hausdorff_of(table):
    return max(table.min(axis=0).max(), table.min(axis=1).max())


@pytest.mark.parametrize("width", [1, 3, 20])
def test_hausdorff_skips_only_points_that_cannot_matter(width):
    random = np.random.default_rng(width)
    cloud = random.normal(size=(1100, width))
    sets = [cloud, cloud + 1e-3 * cloud[::-1], cloud[:37] + 50, cloud[:200].round(), cloud[:1]]
    sets += [random.normal(size=(size, width)).cumsum(axis=0) for size in (7, 8, 9, 300)]
    expected = np.array([[hausdorff_of(cdist(x, y)) for y in sets] for x in sets])
    assert_allclose(ss.distances(ss.Hausdorff(), sets), expected, 1e-14)
    assert_allclose(ss.distances(ss.Hausdorff(), sets[:3], sets), expected[:3], 1e-14)


@pytest.mark.parametrize("width", [1, 3, 20])
@pytest.mark.parametrize(
    ("link", "pool"),
    [
        (ss.SingleLink(), np.min),
        (ss.CompleteLink(), np.max),
        (ss.AverageLink(), np.mean),
        (ss.Hausdorff(), hausdorff_of),
    ],
)
def test_a_link_sees_no_point_of_a_neighbouring_set(link, pool, width):
    sets = [RANDOM.normal(size, size=(size, width)) for size in (1, 7, 8, 9, 16, 17, 40, 2)]
    expected = np.array([[pool(cdist(x, y)) for y in sets] for x in sets])
    assert_allclose(ss.distances(link, sets, sets[:]), expected, 1e-13)
    assert_allclose(ss.distances(link, sets[5:], sets), expected[5:], 1e-13)
    own = np.exp(-(expected**2) / 100) + 1
    cosines = own / np.sqrt(np.outer(own.diagonal(), own.diagonal()))
    assert_allclose(ss.gram((ss.RBF(link, 0.01) + 1).normalized(), sets, sets[:]), cosines, 1e-12)


@pytest.mark.parametrize("bad", [np.nan, -np.inf, 1.1e60, 1e200])
def test_one_bad_value_among_many_is_found(bad):
    vectors = np.ones((2000, 50))
    vectors[1234, 7] = bad
    with pytest.raises(ValueError, match="item 1234 holds NaN"):
        ss.distances(ss.Euclidean(), vectors[:1], vectors)
