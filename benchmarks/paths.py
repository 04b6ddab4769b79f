"""All-pairs distances, the Wiener index and edit distance, against general graph libraries."""

from functools import partial
from operator import eq

import igraph
import networkx as nx
import numpy as np
from scipy.sparse import csgraph

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data


def _rustworkx_distances(graph):
    import rustworkx

    own = rustworkx.networkx_converter(graph)
    return partial(rustworkx.distance_matrix, own, null_value=np.inf)


def _networkx_edits(pairs):
    return np.array([nx.graph_edit_distance(*pair, node_match=eq, edge_match=eq) for pair in pairs])


def _our_edits(pairs):
    return np.array([ss.GraphEditDistance()(*pair) for pair in pairs])


def _pairs(graphs, least, most, count):
    chosen = graphs[(graphs.sizes >= least) & (graphs.sizes <= most)]
    return [(chosen[2 * n], chosen[2 * n + 1]) for n in range(count)]


def works():
    weights = np.random.default_rng(0).random((1000, 1000)) + 0.01
    yield Work(
        "Floyd-Warshall, dense, 1,000 nodes",
        partial(ss.shortest_paths, weights, "floyd-warshall", threads=THREADS),
        [Peer("SciPy", partial(csgraph.floyd_warshall, weights), 10)],
    )
    for name, graph in (
        ("random, degree 6", nx.random_regular_graph(6, 5000, 0)),
        ("50 × 100 grid", nx.convert_node_labels_to_integers(nx.grid_2d_graph(50, 100))),
    ):
        own, pairs = igraph.Graph.from_networkx(graph), len(graph) * (len(graph) - 1) / 2
        yield Work(
            f"all pairs, 5,000 nodes, {name}",
            partial(ss.shortest_paths, graph, threads=THREADS),
            [Peer("rustworkx", _rustworkx_distances(graph), 2)],
        )
        yield Work(
            f"Wiener index, 5,000 nodes, {name}",
            partial(ss.wiener_index, graph, threads=THREADS),
            [Peer("igraph", own.average_path_length, 5, lambda a, b, n=pairs: a == round(b * n))],
        )
    mutag = real_data("graphs/MUTAG")
    pairs = _pairs(mutag, 10, 12, 6)
    yield Work(
        "exact edit distance, 6 MUTAG pairs of 10 to 12 nodes",
        partial(_our_edits, pairs),
        [Peer("networkx", partial(_networkx_edits, pairs), 100)],
    )
    yield Work(
        "exact edit distance, 8 MUTAG pairs of 16 nodes",
        partial(_our_edits, _pairs(mutag, 16, 16, 8)),
    )
    for bound in ("lower", "upper"):
        measure = ss.GraphEditDistance(bound)
        yield Work(
            f"edit distance, {bound} bounds, MUTAG",
            partial(ss.distances, measure, mutag, threads=THREADS),
        )
