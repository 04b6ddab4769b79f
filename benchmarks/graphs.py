"""Graph kernels against GraKeL, and against a tuned NumPy version."""

from functools import partial

import networkx as nx
import numpy as np
import scipy.sparse as sp

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data, same_values


def for_grakel(graphs, node_data="label"):
    """Adjacency matrices, because GraKeL loses isolated nodes from edge lists."""
    return [
        [
            nx.to_numpy_array(graph),
            dict(graph.nodes(data=node_data)),
            {(a, b): label for a, b, label in graph.to_directed().edges(data="label", default=0)},
        ]
        for graph in graphs
    ]


def grakel_gram(kernel, graphs, **params):
    import grakel

    return getattr(grakel, kernel)(**params).fit_transform(graphs)


def _mix(values):
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


def _numpy_wl(adjacency, labels, graph_of_node, iterations):
    """Hashed labels; frequent features as a float32 BLAS product, and the rest as a sparse one."""
    levels = [_mix(labels + np.uint64(1))]
    for _ in range(iterations):
        levels.append(_mix(levels[-1] * np.uint64(3) + adjacency @ _mix(levels[-1])))
    columns = np.unique(np.concatenate(levels), return_inverse=True)[1]
    rows = np.tile(graph_of_node, iterations + 1)
    counts = sp.csc_array((np.ones(len(rows), np.float32), (rows, columns)))
    frequent = np.diff(counts.indptr) > counts.shape[0] / 30
    head, tail = counts[:, frequent].toarray(), counts[:, ~frequent].tocsr()
    gram = tail @ tail.T
    return np.add(head @ head.T, gram.toarray(), dtype=np.float64)


def _shortest_paths_agree(graphs, ours, theirs):
    """GraKeL counts ordered pairs: a pair with equal labels weighs 4 of ours, and another one 2."""
    counts, columns = ss.features(ss.ShortestPath(), graphs)
    ends = [name.rpartition(" at ")[0].split(" and ") for name in columns]
    equal = counts[:, [first == second for first, second in ends]].toarray()
    return same_values(2 * ours + 2 * equal @ equal.T, theirs)


def works():
    gram = partial(ss.gram, threads=THREADS)
    nci1 = real_data("graphs/NCI1")
    as_matrices = [each[:2] for each in for_grakel(nci1)]
    adjacency = sp.block_diag([sp.csr_array(m) for m, _ in as_matrices], "csr", np.uint64)
    labels = np.array([label for _, own in as_matrices for label in own.values()], np.uint64)
    graph_of_node = np.repeat(np.arange(len(nci1)), nci1.sizes)
    grakel_wl = Peer("GraKeL", partial(grakel_gram, "WeisfeilerLehman", as_matrices, n_iter=5), 50)
    yield Work(
        "WL, 5 iterations, NCI1",
        partial(gram, ss.WeisfeilerLehman(5), nci1),
        [
            grakel_wl,
            Peer("tuned NumPy", partial(_numpy_wl, adjacency, labels, graph_of_node, 5), 3),
        ],
    )
    assignment = partial(
        grakel_gram, "WeisfeilerLehmanOptimalAssignment", as_matrices[:500], n_iter=5
    )
    yield Work(
        "WL, `min`, 500 of NCI1",
        partial(gram, ss.WeisfeilerLehman(5, match="min"), nci1[:500]),
        [Peer("GraKeL", assignment, 200)],
    )
    for name, graphs in (("NCI1", nci1), ("PROTEINS", real_data("graphs/PROTEINS"))):
        paths = partial(grakel_gram, "ShortestPath", [each[:2] for each in for_grakel(graphs)])
        yield Work(
            f"shortest path, {name}",
            partial(gram, ss.ShortestPath(), graphs),
            [Peer("GraKeL", paths, 100, partial(_shortest_paths_agree, graphs))],
        )
