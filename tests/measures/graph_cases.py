"""The contract test's cases for the measures in naive_graphs."""

from collections import Counter
from dataclasses import replace
from functools import partial

import structsim as ss
from tests.measures import naive
from tests.measures import naive_graphs as graphs
from tests.measures.kinds import (
    ATTRIBUTED,
    BARE_DIRECTED,
    DIRECTED,
    LABELLED,
    SMALL,
    UNLABELLED,
    WEIGHTED,
    Case,
    counting,
    normalized,
)


def pairwise(measure, kind, value):
    return Case(measure, kind, partial(value, measure))


def with_nodes(kind):
    return replace(kind, items=kind.items.filter(len), empty=None)


def cores(case):
    return Case(
        ss.CoreFramework(case.measure), case.kind, partial(graphs.core_framework, case.naive)
    )


def levels(case):
    return Case(
        ss.WLFramework(case.measure, 2), case.kind, partial(graphs.wl_framework, case.naive, 2)
    )


def hashed(base, count, **params):
    measure = ss.HashedAttributes(base, draws=3, scale=2, **params)
    return counting(measure, ATTRIBUTED, partial(graphs.hashed, count=count))


PATHS = counting(ss.ShortestPath(), LABELLED, naive.shortest_path)
GED = ss.GraphEditDistance

GRAPH_CASES = [
    counting(ss.VertexHistogram(), LABELLED, lambda _, g: Counter(graphs.labels_of(g).values())),
    counting(
        ss.EdgeHistogram(), DIRECTED, lambda _, g: Counter(e[2] for e in g.edges(data="label"))
    ),
    counting(ss.Wiener(), UNLABELLED, graphs.wiener),
    counting(ss.Wiener(), DIRECTED, graphs.wiener),
    counting(ss.Wiener(mean=True), WEIGHTED, graphs.wiener),
    counting(ss.Graphlets(3), DIRECTED, graphs.graphlets),
    counting(ss.Graphlets(4), UNLABELLED, graphs.graphlets),
    counting(ss.Graphlets(5), UNLABELLED, graphs.graphlets),
    counting(ss.NSPD(2, 2), LABELLED, graphs.nspd),
    counting(ss.NSPD(1, 3, balanced=False), DIRECTED, graphs.nspd),
    counting(ss.Propagation(2, bin_width=0.5), DIRECTED, graphs.propagation),
    counting(ss.Propagation(seed=1), UNLABELLED, graphs.propagation),
    pairwise(ss.PyramidMatch(), LABELLED, graphs.pyramid_match),
    pairwise(ss.PyramidMatch(2, 3, labels=False), DIRECTED, graphs.pyramid_match),
    hashed(ss.WeisfeilerLehman(1), naive.weisfeiler_lehman),
    hashed(ss.ShortestPath(match="jaccard"), naive.shortest_path, labels=False, bin_width=3),
    normalized(cores(PATHS)),
    normalized(cores(normalized(PATHS))),
    cores(pairwise(ss.RandomWalk(0.1, steps=2), DIRECTED, graphs.random_walk)),
    levels(PATHS),
    pairwise(ss.RandomWalk(0.02), LABELLED, graphs.random_walk),
    pairwise(ss.RandomWalk(0.02), UNLABELLED, graphs.random_walk),
    pairwise(ss.RandomWalk(0.3, steps=4), BARE_DIRECTED, graphs.random_walk),
    pairwise(ss.RandomWalk(0.0005, edge_labels=False), DIRECTED, graphs.random_walk),
    pairwise(ss.RandomWalk(0.5, steps=3, labels=False), WEIGHTED, graphs.random_walk),
    normalized(pairwise(ss.RandomWalk(2, steps=2), DIRECTED, graphs.random_walk)),
    pairwise(ss.GraphHopper(scale=2), ATTRIBUTED, graphs.graph_hopper),
    pairwise(ss.GraphHopper("linear", False, 1, max_length=2), ATTRIBUTED, graphs.graph_hopper),
    pairwise(ss.GraphHopper(scale=1), DIRECTED, graphs.graph_hopper),
    pairwise(ss.WassersteinWL(2, scale=1), with_nodes(DIRECTED), graphs.wasserstein),
    pairwise(
        ss.WassersteinWL(1, attributes=True, scale=2), with_nodes(ATTRIBUTED), graphs.wasserstein
    ),
    pairwise(GED(), SMALL, graphs.edit_distance),
    pairwise(GED(None, 0.5, 0.3, 1.5, 2), SMALL, graphs.edit_distance),
    # A bound has no definition of its own; test_edit_distance holds it to the exact value.
    *(Case(GED(bound), replace(LABELLED, empty=None), GED(bound)) for bound in ("lower", "upper")),
]
