from random import Random

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networkx.algorithms import isomorphism
from numpy.testing import assert_allclose, assert_array_equal
from rdkit import Chem
from rdkit.Chem import GraphDescriptors
from scipy.sparse import csgraph

import structsim as ss
from structsim.measures.graph.algorithms.views import core_numbers
from tests.measures.kinds import DIRECTED, LABELLED, SMALL, UNLABELLED, WEIGHTED, renumbered

P3 = nx.path_graph(3)
METHODS = ["auto", "floyd-warshall", "dijkstra"]


def assert_paths_fit(graph, distances, paths, pairs):
    nodes = list(graph)
    for a, b in pairs:
        path = paths[nodes[a], nodes[b]]
        if path is None:
            assert distances[a, b] == np.inf
        else:
            assert (path[0], path[-1]) == (nodes[a], nodes[b])
            assert nx.path_weight(graph, path, "weight") == pytest.approx(distances[a, b], abs=1e-9)


@pytest.mark.parametrize("method", METHODS)
@given(DIRECTED.items | WEIGHTED.items)
def test_distances_and_paths_equal_networkxs(method, graph):
    graph = nx.relabel_nodes(graph, "n{}".format)
    distances, paths = ss.shortest_paths(graph, method, return_paths=True)
    assert_allclose(distances, nx.floyd_warshall_numpy(graph))
    assert_paths_fit(graph, distances, paths, np.ndindex(distances.shape))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("density", [0.008, 0.5])
@pytest.mark.parametrize("kind", ["hops", "directed hops", "undirected", "negative"])
def test_distances_are_right_beyond_one_block(kind, density, method):
    random = np.random.default_rng(0)
    present = (random.random((203, 203)) < density) & ~np.eye(203, dtype=bool)
    matrix = present * (1.0 if "hops" in kind else random.random(present.shape))
    if kind in ("hops", "undirected"):
        matrix = np.maximum(matrix, matrix.T)
    if kind == "negative":
        heights = random.normal(size=203)
        matrix = present * (matrix + heights[:, None] - heights)
    before, expected = matrix.copy(), csgraph.floyd_warshall(matrix)
    distances = ss.shortest_paths(matrix, method)
    assert_allclose(distances, expected, atol=1e-12)
    assert_array_equal(matrix, before)
    assert_array_equal(distances == distances.T, np.isclose(expected, expected.T, 1e-13, 0))
    graph = nx.from_numpy_array(matrix, create_using=nx.DiGraph)
    assert_paths_fit(
        graph,
        *ss.shortest_paths(graph, method, return_paths=True),
        random.integers(203, size=(20, 2)),
    )
    reached = np.isfinite(expected) & ~np.eye(203, dtype=bool)
    assert ss.wiener_index(matrix, mean=True) == pytest.approx(expected[reached].mean())


@pytest.mark.parametrize("method", METHODS)
def test_a_negative_cycle_is_an_error_and_rounding_is_not_one(method):
    long_cycle = nx.cycle_graph(150, nx.DiGraph)
    long_cycle.edges[3, 4]["weight"] = -150
    for graph in (long_cycle, nx.Graph([(0, 1, {"weight": -1})]), np.array([[-1.0]])):
        with pytest.raises(ValueError, match="cycle of negative length"):
            ss.shortest_paths(graph, method)
    level = np.array([[0, -0.1, 0], [0, 0, -0.2], [0.3, 0, 0]])
    assert_allclose(ss.shortest_paths(level, method)[0], [0, -0.1, -0.3])


@pytest.mark.parametrize("method", METHODS)
def test_rounding_does_not_build_up_over_many_cycles_of_length_zero(method):
    heights, graph = (
        np.random.default_rng(0).integers(99, size=70) / 10,
        nx.complete_graph(70, nx.DiGraph),
    )
    nx.set_edge_attributes(
        graph, {(a, b): round(heights[a] - heights[b], 1) for a, b in graph.edges}, "weight"
    )
    assert_allclose(ss.shortest_paths(graph, method), heights[:, None] - heights, atol=1e-10)


def test_infinity_in_a_matrix_is_no_edge():
    distances = ss.shortest_paths([[0, 1, np.inf], [1, 0, np.inf], [np.inf, np.inf, 0]])
    assert_array_equal(ss.shortest_paths(distances), distances)
    assert (distances[0, 2], ss.wiener_index(distances)) == (np.inf, 1)


def test_only_what_the_pattern_carries_must_agree():
    graph = nx.Graph([(0, 1, {"weight": 2, "label": "a"}), (1, 2, {"weight": 3, "label": "b"})])
    assert ss.find_subgraph(graph, P3)
    assert ss.find_subgraph(ss.Graphs([graph]), nx.Graph([(0, 1, {"weight": 3})]))
    assert ss.find_subgraph(graph, nx.Graph([(0, 1, {"weight": 4})])) is None


def test_thousands_of_interchangeable_nodes_are_no_obstacle():
    star = nx.disjoint_union(nx.star_graph(20_000), nx.empty_graph(5000))
    assert ss.is_isomorphic(star, renumbered(star, Random(0)))


def test_weights_can_be_named_or_left_out():
    graph = nx.Graph([(0, 1, {"km": 5, "weight": 2})])
    assert [ss.shortest_paths(graph, weight=name)[0, 1] for name in ("km", "weight", None)] == [
        5,
        2,
        1,
    ]
    with pytest.raises(ValueError, match="cannot use weights"):
        ss.shortest_paths(graph, "bfs")
    with pytest.raises(TypeError, match="list of graphs"):
        ss.shortest_paths([graph])


def test_the_wiener_index_has_its_known_values():
    assert (ss.wiener_index(P3), ss.wiener_index(P3, mean=True)) == (4, 4 / 3)
    assert ss.wiener_index(nx.path_graph(3000)) == (3000**3 - 3000) / 6
    assert ss.wiener_index(nx.Graph()) == ss.wiener_index(nx.empty_graph(2), mean=True) == 0


@given(st.lists(DIRECTED.items, min_size=1, max_size=20))
def test_indices_equal_their_definitions(graphs):
    vectors = ss.topological_indices(graphs)
    for graph, row in zip(map(nx.Graph, graphs), vectors, strict=True):
        graph.remove_edges_from(list(nx.selfloop_edges(graph)))
        hops, degree = dict(nx.all_pairs_shortest_path_length(graph)), graph.degree
        pairs = [d for a in graph for b, d in hops[a].items() if a < b]
        far, cycles = {a: max(hops[a].values()) for a in graph}, len(nx.cycle_basis(graph))
        sums = [sum(hops[a].values()) * sum(hops[b].values()) for a, b in graph.edges]
        assert dict(zip(vectors.columns, row, strict=True)) == pytest.approx(
            {
                "nodes": len(graph),
                "edges": len(graph.edges),
                "components": nx.number_connected_components(graph),
                "cycles": cycles,
                "wiener": sum(pairs),
                "mean_distance": np.mean(pairs or 0),
                "harary": sum(1 / d for d in pairs),
                "randic": sum((degree[a] * degree[b]) ** -0.5 for a, b in graph.edges),
                "zagreb1": sum(d * d for _, d in degree),
                "zagreb2": sum(degree[a] * degree[b] for a, b in graph.edges),
                "balaban": len(sums) / (cycles + 1) * sum(each**-0.5 for each in sums),
                "diameter": max(far.values(), default=0),
                "radius": min(far.values(), default=0),
                "eccentric_connectivity": sum(degree[a] * far[a] for a in graph),
            }
        )


def test_indices_of_molecules_keep_their_ids_and_agree_with_rdkit():
    molecules = ss.Molecules(["CC(C)C1CCCC1"], ids=["a"], target=[2])
    vectors = ss.topological_indices(molecules, "balaban")
    assert (list(vectors.ids), list(vectors.target)) == (["a"], [2])
    assert vectors[0] == pytest.approx(GraphDescriptors.BalabanJ(molecules[0]))


@pytest.mark.parametrize("size", [3, 4, 5])
def test_graphlet_counts_equal_igraphs_on_larger_graphs(size):
    for graph in (nx.gnp_random_graph(25, 0.5, 0), nx.barabasi_albert_graph(90, 2, 0)):
        expected = [
            count for count in igraph.Graph.from_networkx(graph).motifs_randesu(size) if count > 0
        ]
        assert sorted(ss.features(ss.Graphlets(size), [graph]).counts.data) == sorted(expected)


def same_data(first, second):
    return first == second


def matcher(graph, pattern):
    """networkx's, where the pattern's parallel edges may be any of the graph's."""
    kind = isomorphism.GraphMatcher if not graph.is_directed() else isomorphism.DiGraphMatcher
    return kind(graph, pattern, node_match=same_data, edge_match=same_data)


@given(st.data(), st.sampled_from([SMALL, UNLABELLED, LABELLED, WEIGHTED]))
def test_duplicates_are_the_isomorphic_graphs(data, kind):
    def bundled(graph):
        simple = (nx.DiGraph if graph.is_directed() else nx.Graph)()
        simple.add_nodes_from(graph.nodes(data=True))
        for a, b in graph.edges():
            rows = graph[a][b].values() if graph.is_multigraph() else [graph[a][b]]
            simple.add_edge(a, b, all=sorted(str(sorted(row.items())) for row in rows))
        return simple

    graphs, random = (
        data.draw(st.lists(kind.items, max_size=8)),
        data.draw(st.randoms(use_true_random=True)),
    )
    graphs += [renumbered(graph, random) for graph in graphs]
    expected = [
        next(i for i, h in enumerate(graphs) if matcher(bundled(g), bundled(h)).is_isomorphic())
        for g in graphs
    ]
    assert_array_equal(ss.duplicate_groups(graphs), expected)


def test_graphs_that_colour_refinement_confuses_are_told_apart():
    triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    assert not ss.is_isomorphic(triangles, nx.cycle_graph(6))
    assert not ss.is_isomorphic(P3, P3.to_directed())
    assert not ss.is_isomorphic(*(nx.Graph([(0, 1, {"weight": w})]) for w in (1, 2)))
    assert ss.is_isomorphic(*map(Chem.MolFromSmiles, ("OCC", "CCO")))
    points = [nx.empty_graph(1), nx.empty_graph(1)]
    for value, graph in enumerate(points):
        graph.nodes[0]["attributes"] = [value]
    assert not ss.is_isomorphic(*points)


@pytest.mark.parametrize("induced", [False, True])
@given(st.data(), st.sampled_from([LABELLED, UNLABELLED, DIRECTED]))
def test_a_subgraph_is_found_exactly_when_there_is_one(induced, data, kind):
    graph = data.draw(kind.items)
    graph = nx.DiGraph(graph) if graph.is_directed() else graph
    pattern = graph.subgraph(list(graph)[::2] + list(graph)[1:2]).copy()
    pattern.remove_edges_from(list(pattern.edges)[: data.draw(st.integers(0, 1))])
    for pattern in (nx.relabel_nodes(pattern, str), type(graph)(data.draw(kind.items))):  # noqa: B020
        search = matcher(graph, pattern)
        matches = (
            search.subgraph_isomorphisms_iter() if induced else search.subgraph_monomorphisms_iter()
        )
        expected = [{b: a for a, b in match.items()} for match in matches]
        assert ss.find_subgraph(graph, pattern, induced) in (expected or [None])


def test_a_patterns_parallel_edges_need_as_many_in_the_graph():
    single, double = nx.MultiGraph([(0, 1)]), nx.MultiGraph([(0, 1), (0, 1)])
    assert (
        ss.find_subgraph(single, double) is ss.find_subgraph(double, single, induced=True) is None
    )
    assert ss.find_subgraph(double, single)


def test_core_numbers_equal_those_of_networkx():
    graphs = [nx.gnm_random_graph(40, edges, edges) for edges in (0, 20, 60, 200, 780)]
    expected = [nx.core_number(graph)[node] for graph in graphs for node in graph]
    assert core_numbers(ss.Graphs(graphs).arrays).tolist() == expected
