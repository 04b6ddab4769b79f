"""The measures that go through the contract test. A new measure adds its lines to CASES."""

import math
from collections import Counter
from functools import partial

import structsim as ss
from structsim.measures.feature.matches import MATCHES
from tests.measures import naive, naive_strings
from tests.measures.graph_cases import GRAPH_CASES
from tests.measures.kinds import (
    CHANNELS,
    DIRECTED,
    LABELLED,
    MOLECULES,
    MULTISETS,
    SERIES,
    SETS,
    TEXT,
    UNLABELLED,
    WEIGHTED,
    Case,
    Kind,
    counting,
    normalized,
)
from tests.measures.string_cases import STRING_CASES


def warping(kind, **params):
    return Case(ss.DTW(**params), kind, partial(naive.dtw, ss.DTW(**params)))


def gaussian(case, power=2):
    def value(x, y):
        if case.measure.is_distance:
            return math.exp(-0.1 * case.naive(x, y) ** power)
        return math.exp(-0.1 * (case.naive(x, x) - 2 * case.naive(x, y) + case.naive(y, y)))

    kind = case.kind
    return Case(ss.RBF(case.measure, 0.1, power), Kind(kind.name, kind.items, kind.rewrite), value)


def _on_molecules(count):
    return lambda measure, smiles: count(measure, naive.molecule_graph(smiles))


WL, SP = ss.WeisfeilerLehman, ss.ShortestPath
CASES = [
    *GRAPH_CASES,
    *(counting(WL(2, match=match), LABELLED, naive.weisfeiler_lehman) for match in MATCHES),
    *(counting(WL(3), kind, naive.weisfeiler_lehman) for kind in (UNLABELLED, DIRECTED, WEIGHTED)),
    counting(WL(1, edge_labels=False), LABELLED, naive.weisfeiler_lehman),
    counting(WL(2), MOLECULES, _on_molecules(naive.weisfeiler_lehman)),
    normalized(counting(WL(2, match="min"), LABELLED, naive.weisfeiler_lehman)),
    *(
        counting(SP(), kind, naive.shortest_path)
        for kind in (LABELLED, UNLABELLED, DIRECTED, WEIGHTED)
    ),
    counting(SP(labels=False, bin_width=0.1, match="jaccard"), WEIGHTED, naive.shortest_path),
    counting(SP(bin_width=2), LABELLED, naive.shortest_path),
    counting(SP(), MOLECULES, _on_molecules(naive.shortest_path)),
    *STRING_CASES,
    *(
        counting(measure(), kind, lambda _, members: Counter(members))
        for measure in (ss.Jaccard, ss.Dice, ss.Overlap)
        for kind in (SETS, MULTISETS)
    ),
    counting(ss.Morgan(), MOLECULES, naive.morgan),
    counting(ss.Morgan(1, counts=False, bits=32), MOLECULES, naive.morgan),
    counting(ss.Morgan(3, bits=100, match="dot"), MOLECULES, naive.morgan),
    warping(SERIES),
    warping(SERIES, radius=0),
    warping(SERIES, radius=2, cost="euclidean"),
    warping(SERIES, window=0.2),
    warping(CHANNELS, radius=1),
    warping(CHANNELS, window=0.3, cost="euclidean"),
    gaussian(warping(SERIES, radius=3)),
    gaussian(warping(SERIES), power=1),
    gaussian(counting(ss.Spectrum(1), TEXT, naive_strings.spectrum)),
]
