"""Options and shapes of data that few calls have, each against a plain computation."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import structsim as ss
from tests.measures import naive_numeric
from tests.measures.test_refusals import OneRow

X = np.random.default_rng(0).normal(size=(6, 2))


def test_a_divided_measure_and_an_odd_power_follow_their_formulas():
    assert_allclose(ss.gram(ss.Linear() / 4, X), X @ X.T / 4)
    assert_allclose(ss.gram(ss.RBF(ss.Euclidean(), 0.3, 1.5), X), np.exp(-0.3 * cdist(X, X) ** 1.5))


@pytest.mark.parametrize("measure", [ss.Spectrum(1) + ss.Spectrum(2), ss.Hamming()])
def test_an_iterator_is_read_once(measure):
    words = ["abc", "abd", "xbd"]
    assert_array_equal(ss.distances(measure, iter(words)), ss.distances(measure, words))


@pytest.mark.parametrize(
    "wrap",
    [
        ss.DistanceKernel,
        lambda own: ss.Part(0, own),
        lambda own: ss.DistanceKernel(own).as_distance(),
    ],
)
def test_a_wrapper_is_as_euclidean_as_its_distance(wrap):
    assert [wrap(own).is_euclidean for own in (ss.Euclidean(), ss.Manhattan())] == [True, False]


def test_normalising_twice_changes_nothing():
    once = ss.Linear().normalized()
    assert once.normalized() == once
    assert once.is_euclidean
    assert once.as_distance().is_metric


def test_a_matrix_that_is_not_symmetric_is_no_kernel():
    assert not (verdict := ss.check_psd([[2, 1], [0, 2]]))
    assert "symmetry" in repr(verdict)


def test_counts_of_zero_make_no_difference_to_equality():
    items = [Counter(a=1, b=0), {"a"}, Counter(a=2, b=0), {"a": 2}]
    assert_array_equal(ss.gram(ss.Delta(), items), np.kron(np.eye(2), np.ones((2, 2))))


def test_columns_read_as_a_list_of_names():
    columns = ss.features(measure := ss.Spectrum(1), ["abc"]).columns
    a, b, c = columns
    assert [columns[-1], columns[:2], columns[[2, 0]]] == [c, [a, b], [c, a]]
    assert repr(columns) == f"<Columns: 3 features of {measure!r}>"


def test_each_cell_of_a_pyramid_has_a_name_of_its_own():
    counts, columns = ss.features(ss.PyramidMatch(2, 2, labels=False), [nx.path_graph(5)])
    assert len(set(columns)) == len(columns)
    totals = Counter()
    for name, count in zip(columns, counts.toarray()[0], strict=True):
        totals[name.split(",")[0], name.split()[-1]] += count
    assert set(totals) == {(f"* on axis {axis}", cells) for axis in "01" for cells in "124"}


def test_a_few_sets_of_a_large_collection_compare_as_they_would_alone():
    items = ss.Sets([{1, 2}, {2, 3, 4}, set(range(9000))])
    assert_array_equal(ss.gram(ss.Jaccard(), items[:2]), [[1, 0.25], [0.25, 1]])


def test_series_are_bags_of_their_points_on_either_side():
    bags = ss.Series([X[:2], X[2:5], X[5:]])
    sums = np.array([bag.sum(axis=0) for bag in bags])
    found = ss.distances(ss.Convolution(ss.Linear()), bags[:1], bags[1:])
    assert_allclose(found, cdist(sums[:1], sums[1:]))


def test_one_long_string_against_short_ones_is_the_transpose():
    long = "".join(np.random.default_rng(0).choice(list("abc"), 20_000))
    words, measure = ["ab", "cca"], ss.AllSubstrings(max_length=1)
    expected = [[sum(map(long.count, word)) for word in words]]
    assert_allclose(ss.gram(measure, [long], words), expected)


def test_pruned_warping_among_the_items_themselves_skips_only_each_item():
    series = np.random.default_rng(0).normal(size=(140, 16)).cumsum(axis=1)
    plain = ss.distances(measure := ss.DTW(radius=2), series) + np.diag(np.full(140, np.inf))
    assert_array_equal(ss.nearest(measure, series, k=2)[0], plain.argsort()[:, :2])
    found = ss.close_pairs(measure, series, threshold=4).toarray()
    assert_allclose(found, np.where(plain <= 4, plain, 0))


def test_one_far_series_among_near_ones_does_not_underflow():
    series = np.random.default_rng(0).normal(size=(9, 6))
    series[0] += 30
    measure = ss.SoftDTW()
    expected = [naive_numeric.soft_dtw(measure, series[0], other) for other in series]
    assert_allclose(ss.distances(measure, series)[0], expected, atol=1e-9)


def test_a_long_series_own_sum_does_not_underflow():
    series = 100 * np.random.default_rng(0).normal(size=(2, 1500))
    # So small a gamma leaves only the best path.
    assert_allclose(ss.SoftDTW(1e-6)(*series), ss.DTW()(*series) ** 2, rtol=1e-6)


def test_a_bandwidth_from_a_sample_of_points_is_near_that_from_all():
    series = np.random.default_rng(0).normal(size=(2100, 100))
    many, few = (ss.GlobalAlignment().resolved(own).sigma for own in (series, series[:1000]))
    assert many == pytest.approx(few, rel=0.03)


def test_a_covariance_of_two_items_gets_a_note_and_a_matrix_stays_out_of_messages():
    with pytest.warns(ss.StructsimWarning, match="without three reference items"):
        ss.Mahalanobis()(*X[:2])
    assert repr(ss.Mahalanobis()) == "Mahalanobis(covariance='auto')"
    assert repr(ss.Mahalanobis(np.eye(2))) == "Mahalanobis(covariance=<2 × 2>)"


def test_features_without_names_go_by_their_ids():
    assert list(ss.features(OneRow(), ["a"]).columns) == ["#0000000000000001"]


def test_a_note_names_mash_and_not_its_helper():
    with pytest.warns(ss.StructsimWarning, match=r"Mash\(k=5\)"):
        ss.distances(ss.Mash(5), ss.Strings(["ACG", "ACGTAC"], alphabet="dna"))
