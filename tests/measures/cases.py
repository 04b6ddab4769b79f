"""The measures that go through the contract test. A new measure adds its lines to CASES."""

from collections import Counter

import structsim as ss
from structsim.measures.feature.matches import MATCHES
from tests.measures import naive
from tests.measures.algebra_cases import ALGEBRA_CASES
from tests.measures.graph_cases import GRAPH_CASES
from tests.measures.kinds import (
    DIRECTED,
    LABELLED,
    MOLECULES,
    MULTISETS,
    SETS,
    UNLABELLED,
    WEIGHTED,
    counting,
    normalized,
)
from tests.measures.numeric_cases import NUMERIC_CASES
from tests.measures.string_cases import STRING_CASES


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
    *NUMERIC_CASES,
    *ALGEBRA_CASES,
]
