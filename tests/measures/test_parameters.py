import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import structsim as ss


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ss.Spectrum(k=0), "k must be at least 1"),
        (lambda: ss.Spectrum(k=2.5), "whole number"),
        (lambda: ss.Spectrum(match="jacard"), "did you mean 'jaccard'"),
        (lambda: ss.Spectrum(canonical="no"), "true or false"),
        (lambda: ss.WeisfeilerLehman(-1), "iterations"),
        (lambda: ss.ShortestPath(bin_width=0), "positive"),
        (lambda: ss.Morgan(bits=0), "bits"),
        (lambda: ss.DTW(radius=1, window=0.1), "only one"),
        (lambda: ss.DTW(window=10), "use radius"),
        (lambda: ss.DTW().normalized(), "RBF"),
        (lambda: ss.RBF(ss.DTW(), gamma=-1), "gamma"),
        (lambda: ss.RBF(ss.DTW), r"DTW\(\)"),
        (lambda: ss.Spectrum().set_params(canonicl=True), "did you mean 'canonical'"),
        (lambda: ss.Spectrum(canonical=True)("ACGT", "ACGT"), r"Strings\(..., alphabet="),
        (lambda: ss.ShortestPath()(nx.path_graph(2), nx.DiGraph([(0, 1)])), "directed"),
        (lambda: ss.ShortestPath()(np.eye(2), -np.ones((2, 2))), "negative edge weight"),
        (lambda: ss.features(ss.DTW(), [[1.0]]), "counts no features"),
        (
            lambda: ss.features(ss.Spectrum(1), ["a"], ss.features(ss.Spectrum(2), ["ab"])[1]),
            "columns",
        ),
    ],
)
def test_a_bad_parameter_is_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


def test_a_parameter_that_is_changed_later_is_checked_when_used():
    measure = ss.Spectrum()
    measure.k = 0
    with pytest.raises(ValueError, match="k must be"):
        measure("abc", "abc")


def test_parameters_reach_a_wrapped_measure_without_changing_the_original():
    inner = ss.DTW()
    wrapped = (
        ss.RBF(inner)
        .normalized()
        .set_params(radius=3, gamma=2, measure__distance__cost="euclidean")
    )
    assert wrapped == ss.RBF(ss.DTW(3, cost="euclidean"), 2).normalized()
    assert inner == ss.DTW()


def test_a_failed_change_changes_nothing():
    measure = ss.Spectrum(2).normalized()
    with pytest.raises(ValueError, match="k must be"):
        measure.set_params(match="min", k=0)
    assert measure == ss.Spectrum(2).normalized()


def test_normalising_a_bounded_measure_changes_nothing():
    sets = [{1, 2}, {2, 3, 4}]
    for verb in (ss.gram, ss.distances):
        assert_array_equal(verb(ss.Dice().normalized(), sets), verb(ss.Dice(), sets))


def test_auto_gamma_is_fixed_from_the_reference():
    measure, x, y = ss.RBF(ss.DTW()), [[0], [9]], [[0], [1], [3], [3]]
    assert measure.resolved(y).gamma == 1 / 4
    assert measure.gamma == "auto"
    assert_array_equal(ss.gram(measure, x, y), ss.gram(ss.RBF(ss.DTW(), 1 / 4), x, y))
    with pytest.warns(ss.StructsimWarning, match="three reference items"):
        assert measure([1], [2]) == pytest.approx(np.exp(-1), 1e-15)


class Linear(ss.PairMeasure):
    takes = ss.Vectors

    def pairs(self, x, y):
        return x.values @ y.values.T


def test_a_users_pair_measure_gets_normalisation_and_distances():
    vectors = [[3, 4], [0, 2], [1, 0]]
    assert_allclose(ss.gram(Linear().normalized(), vectors[:1], vectors), [[1, 0.8, 0.6]])
    assert_allclose(ss.distances(Linear(), vectors)[0], np.sqrt([0, 13, 20]))


def test_a_kernel_that_gives_no_distance_or_no_number_is_an_error():
    class Negated(Linear):
        def pairs(self, x, y):
            return -super().pairs(x, y)

    class Undefined(Linear):
        def pairs(self, x, y):
            return super().pairs(x, y) * np.nan

    with pytest.raises(ValueError, match="negative squared distance"):
        ss.distances(Negated(), [[1], [2]])
    with pytest.raises(ValueError, match="must be finite"):
        ss.gram(Undefined(), [[1], [2]])
