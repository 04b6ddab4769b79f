"""What the contract test's small graphs and fixed parameters do not reach."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

import structsim as ss
from structsim.measures.graph.algorithms import eigenvectors
from structsim.measures.graph.algorithms.radius import spectral_radii
from tests.conftest import ignore_notes
from tests.measures import naive_graphs
from tests.measures.kinds import DIRECTED, WEIGHTED

P3, K3, K8 = nx.path_graph(3), nx.complete_graph(3), nx.complete_graph(8)


def labelled(graph, labels, name="label"):
    graph = graph.copy()
    nx.set_node_attributes(graph, dict(enumerate(labels)), name)
    return graph


@pytest.mark.parametrize(
    ("measure", "x", "y", "expected"),
    [
        (ss.Wiener(), P3, K3, 12),
        (ss.Graphlets(3), P3, P3, 1),
        (ss.Graphlets(3), nx.cycle_graph(5), nx.cycle_graph(5), 25),
        (ss.Graphlets(4), nx.star_graph(3000), nx.star_graph(3), 3000 * 2999 * 2998 / 6),
        (ss.RandomWalk(0.1), labelled(P3, [0, 1, 0]), labelled(P3, [0, 1, 0]), 5.8 / 0.96),
        (ss.RandomWalk(0.1), labelled(P3, "aaa"), labelled(P3, "bbb"), 0),
        (ss.RandomWalk(0.1, steps=3), nx.disjoint_union(P3, P3), nx.disjoint_union(P3, P3), 44.096),
        (
            ss.RandomWalk(0.1, steps=3),
            nx.path_graph(3, nx.DiGraph),
            nx.path_graph(3, nx.DiGraph),
            9.41,
        ),
        (ss.RandomWalk(0.07), K3, K8, 24 / (1 - 0.07 * 14)),
        (ss.RandomWalk(0.1), labelled(K8, range(8)), labelled(K8, range(8)), 8 / (1 - 0.7)),
        (ss.RandomWalk(0.1), -nx.to_numpy_array(K3), K3, 9 / 1.4),
    ],
)
def test_a_pair_has_its_known_value(measure, x, y, expected):
    assert measure(x, y) == pytest.approx(expected, 1e-12)
    assert measure(y, x) == pytest.approx(expected, 1e-12)


@pytest.mark.parametrize(
    ("x", "y", "normalize", "limit"),
    [
        ([K3], [K8], False, "0.0714286"),
        ([K3, K8], None, False, "0.0204082"),
        ([nx.path_graph(2)], [K8], True, "0.0204082"),
        ([labelled(K8, "aaaabbbb"), labelled(K8, range(8))], None, False, "0.04,"),
    ],
)
def test_a_divergent_series_is_an_error_that_names_the_limit(x, y, normalize, limit):
    measure = ss.RandomWalk(0.1)
    with pytest.raises(ValueError, match=f"only below {limit}"):
        ss.gram(measure.normalized() if normalize else measure, x, y)


def test_auto_decay_comes_from_the_reference_and_a_later_graph_can_diverge():
    measure = ss.RandomWalk().resolved([P3, K3])
    assert measure.decay == pytest.approx(0.5 / 4)
    with pytest.raises(ValueError, match="diverge"):
        ss.gram(measure, [K8], [P3, K3])


@given(DIRECTED.items | WEIGHTED.items)
def test_the_spectral_radius_is_the_largest_eigenvalue(graph):
    expected = np.abs(np.linalg.eigvals(nx.to_numpy_array(graph))).max(initial=0)
    assert spectral_radii(ss.Graphs([graph]).arrays)[0] == pytest.approx(expected, abs=1e-4)


def with_points(graph, factor=1):
    points = np.random.default_rng(len(graph)).normal(size=(len(graph), 2)) * [factor, 1]
    return labelled(graph, points, "attributes")


@pytest.mark.parametrize(
    "measure",
    [ss.GraphHopper(), ss.HashedAttributes(ss.ShortestPath()), ss.WassersteinWL(attributes=True)],
    ids=lambda measure: type(measure).__name__,
)
def test_attributes_are_used_and_their_unit_does_not_matter(measure):
    plain, scaled = (
        [with_points(nx.cycle_graph(n), factor) for n in (3, 4, 6)] for factor in (1, 1024)
    )
    assert_allclose(ss.distances(measure, scaled), ss.distances(measure, plain))
    moved = labelled(plain[0], [[9, 9]] * 3, "attributes")
    assert ss.distances(measure, [moved], plain)[0, 0] > 0
    with pytest.raises(ValueError, match="0 node attributes with graphs that have 2"):
        ss.distances(measure, [P3], plain)


def test_attributes_that_nobody_asked_for_break_nothing():
    with pytest.warns(ss.StructsimWarning) as notes:
        assert ss.ShortestPath()(labelled(P3, [{}, {}, {}], "attributes"), P3) == 5
    assert "left out" in str(notes[0].message)


def test_rounding_noise_is_not_scaled_up():
    noisy = labelled(P3, [0.1 + 0.2, 0.3, 0.3], "attributes")
    assert ss.GraphHopper()(noisy, noisy) == pytest.approx(ss.GraphHopper()(P3, P3))


@pytest.mark.parametrize(
    "measure", [ss.RandomWalk(), ss.GraphHopper(), ss.WassersteinWL(attributes=True)], ids=str
)
def test_a_pairs_order_does_not_matter_with_auto_parameters(measure):
    x, y = with_points(P3), with_points(K8, 50)
    assert measure(x, y) == pytest.approx(measure(y, x))


def test_huge_values_can_be_normalised():
    assert_array_equal(ss.gram(ss.RandomWalk(0.5, steps=130).normalized(), [K8, K8]), 1)


def test_features_of_a_measure_with_an_auto_parameter_line_up():
    measure, train, new = (
        ss.HashedAttributes(ss.VertexHistogram()),
        [with_points(K8)],
        [with_points(K3)],
    )
    counts, columns = ss.features(measure, train)
    assert_array_equal(
        (ss.features(measure, new, columns)[0] @ counts.T).toarray(), ss.gram(measure, new, train)
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ss.Graphlets(6), "at most 5"),
        (lambda: ss.Graphlets(5)(np.ones((1800, 1800)), P3), "would take about"),
        (lambda: ss.CoreFramework(ss.Spectrum()), "kernel on graphs"),
        (lambda: ss.CoreFramework(ss.GraphEditDistance()), "RBF"),
        (lambda: ss.HashedAttributes(ss.RandomWalk()), "must count features"),
        (lambda: ss.HashedAttributes(ss.ShortestPath())(P3, P3), "needs node attributes"),
        (lambda: ss.WassersteinWL()(P3, nx.Graph()), "no nodes"),
        (
            lambda: ss.GraphHopper(scale=(1, 2, 3))(with_points(P3), with_points(P3)),
            "3 values for 2",
        ),
        (lambda: ss.GraphHopper()(nx.path_graph(9000), P3), "max_length"),
        (lambda: ss.Propagation()(-np.ones((2, 2)), P3), "negative edge weight"),
        (lambda: ss.GraphEditDistance(edge_cost=-1), "edge_cost"),
        (
            lambda: ss.Graphs([labelled(P3, [[1], [2]], "x")], node_attributes="x"),
            "item 0 are missing",
        ),
        (
            lambda: ss.HashedAttributes(ss.Graphlets())(with_points(P3), with_points(K3)),
            "reads no node labels",
        ),
        (lambda: ss.Graphs([labelled(P3, [1, np.nan, 2], "x")], node_attributes="x"), "NaN"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make()


@ignore_notes
def test_nspd_is_the_same_when_a_graphs_pairs_come_in_pieces(monkeypatch):
    graphs = [nx.gnm_random_graph(30, 50, 0), P3, nx.cycle_graph(20)]
    expected = ss.gram(ss.NSPD(), graphs)
    monkeypatch.setattr("structsim.measures.graph.nspd.OCCURRENCES_PER_BATCH", 2)
    assert_allclose(ss.gram(ss.NSPD(), graphs), expected)


def test_labelled_walks_on_real_molecules_equal_the_definition(real_data):
    graphs, measure = ss.read(real_data / "graphs/MUTAG")[:5], ss.RandomWalk(0.1)
    expected = [[naive_graphs.random_walk(measure, x, y) for y in graphs] for x in graphs]
    assert_allclose(ss.gram(measure, graphs), expected, 1e-12)


@pytest.mark.parametrize(
    ("graph", "is_solved"),
    [
        (nx.gnm_random_graph(320, 700, seed=0), True),
        (nx.grid_2d_graph(18, 18), True),
        (nx.disjoint_union_all([nx.gnm_random_graph(80, 200, seed=0)] * 4), True),
        (nx.star_graph(320), False),
        (nx.empty_graph(320), False),
    ],
    ids=["random", "grid", "copies", "star", "empty"],
)
def test_a_large_graph_has_the_same_eigenvectors_by_lanczos(graph, is_solved, monkeypatch):
    arrays = ss.Graphs([nx.path_graph(3), graph]).arrays
    assert bool(eigenvectors._by_lanczos(arrays.select(slice(1, 2)), 6)) == is_solved
    coordinates = eigenvectors.spectral_coordinates(arrays, 6)
    monkeypatch.setattr(eigenvectors, "_FEWEST_FOR_LANCZOS", 1000)
    assert_allclose(coordinates, eigenvectors.spectral_coordinates(arrays, 6), atol=1e-10)
