"""The other graph kernels against GraKeL. docs/grakel.md says why some values differ."""

from functools import partial

import grakel
import igraph
import networkx as nx
import numpy as np

import structsim as ss
from benchmarks.graphs import for_grakel, grakel_gram
from benchmarks.harness import THREADS, Peer, Work, real_data, same_values


def igraph_graphlets(graphs, size):
    counts = np.nan_to_num([graph.motifs_randesu(size) for graph in graphs])
    return counts @ counts.T


def fourfold(ours, theirs):
    return same_values(4 * ours, theirs)


def _work(name, measure, graphs, *peers):
    return Work(name, partial(ss.gram, measure, graphs, threads=THREADS), list(peers))


def _grakel(kernel, data, target=20, agrees=None, **params):
    return Peer(
        "GraKeL", partial(grakel_gram, kernel, data, **params), target, agrees, warm_up=False
    )


def _labelled_works(name, graphs):
    data, plain = for_grakel(graphs), [igraph.Graph.from_networkx(graph) for graph in graphs]
    yield _work(
        f"vertex histogram, {name}",
        ss.VertexHistogram(),
        graphs,
        _grakel("VertexHistogram", data, agrees=same_values),
    )
    yield _work(
        f"edge histogram, {name}",
        ss.EdgeHistogram(),
        graphs,
        _grakel("EdgeHistogram", data, agrees=fourfold),
    )
    yield _work(
        f"graphlets of 5, {name}",
        ss.Graphlets(5),
        graphs,
        _grakel("GraphletSampling", data, k=5),
        Peer("igraph", partial(igraph_graphlets, plain, 5)),
    )
    yield _work(
        f"NSPD, {name}", ss.NSPD(), graphs, _grakel("NeighborhoodSubgraphPairwiseDistance", data)
    )
    yield _work(
        f"propagation, {name}",
        ss.Propagation(),
        graphs,
        _grakel("Propagation", data, random_state=0),
    )
    yield _work(f"pyramid match, {name}", ss.PyramidMatch(3), graphs, _grakel("PyramidMatch", data))
    unlabelled_paths = (grakel.ShortestPath, {"with_labels": False})
    yield _work(
        f"cores over shortest path, {name}",
        ss.CoreFramework(ss.ShortestPath(labels=False)),
        graphs,
        _grakel("CoreFramework", data, agrees=fourfold, base_graph_kernel=unlabelled_paths),
    )
    yield _work(
        f"WL over shortest path, {name}",
        ss.WLFramework(ss.ShortestPath(), 3),
        graphs,
        _grakel("WeisfeilerLehman", data, n_iter=3, base_graph_kernel=grakel.ShortestPath),
    )


def works():
    mutag = real_data("graphs/MUTAG")
    data, decay = for_grakel(mutag), 0.05
    bare = [[matrix] for matrix, *_ in data]
    yield _work(
        "random walk, unlabelled, MUTAG",
        ss.RandomWalk(decay, labels=False, edge_labels=False),
        mutag,
        _grakel("RandomWalk", bare, 200, same_values, lamda=decay),
    )
    yield _work(
        "random walk, labelled, MUTAG",
        ss.RandomWalk(decay, edge_labels=False),
        mutag,
        _grakel("RandomWalkLabeled", data, 40, lamda=decay),
    )
    yield from _labelled_works("MUTAG", mutag)
    yield from _labelled_works("400 of NCI1", real_data("graphs/NCI1")[:400])
    hopper = ss.GraphHopper("linear", labels=False, scale=1)
    enzymes = real_data("graphs/ENZYMES")
    # GraKeL fails on isolated nodes.
    enzymes = enzymes[np.array([not nx.number_of_isolates(graph) for graph in enzymes])][:100]
    data = for_grakel(enzymes, "attributes")
    yield _work(
        "GraphHopper, 100 of ENZYMES",
        hopper,
        enzymes,
        _grakel("GraphHopper", data, agrees=same_values),
    )
    # GraKeL has no kernel on labels, so it gets them as one-hot attributes.
    data = [
        [matrix, {node: np.eye(7)[label] for node, label in labels.items()}]
        for matrix, labels, _ in for_grakel(mutag)
    ]
    yield _work(
        "GraphHopper, MUTAG",
        ss.GraphHopper(),
        mutag,
        _grakel("GraphHopper", data, agrees=same_values),
    )
