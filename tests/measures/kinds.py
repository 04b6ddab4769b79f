"""The kinds of items that the contract test draws, and what a case is."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import networkx as nx
from hypothesis import strategies as st
from rdkit import Chem

import structsim as ss
from tests.measures import naive


@dataclass
class Kind:
    """Items to draw; how to write one differently; one with no features; how to collect them."""

    name: str
    items: st.SearchStrategy
    rewrite: Callable
    empty: object = None
    collect: Callable = list


@dataclass
class Case:
    measure: ss.Measure
    kind: Kind
    naive: Callable


@st.composite
def _graphs(draw, kind=nx.Graph, labelled=True, weighted=False, attributed=False, most=7):
    graph, size = kind(), draw(st.integers(0, most))
    for node in range(size):
        graph.add_node(node, **({"label": draw(st.sampled_from([0, 1, "a"]))} if labelled else {}))
        if attributed:
            graph.nodes[node]["attributes"] = draw(st.tuples(_NUMBERS, _NUMBERS))
    nodes = st.integers(0, max(size - 1, 0))
    for a, b in draw(st.lists(st.tuples(nodes, nodes), max_size=2 * size)):
        data = {"label": draw(st.sampled_from("xy"))} if labelled else {}
        if weighted:
            data["weight"] = draw(st.sampled_from([0, 0.1, 0.2, 0.3, 0.7, 1, 2.5]))
        graph.add_edge(a, b, **data)
    return graph


def renumbered(graph, random):
    copy, nodes, edges = type(graph)(), list(graph.nodes(data=True)), list(graph.edges(data=True))
    copy.add_nodes_from(random.sample(nodes, len(nodes)))
    copy.add_edges_from(random.sample(edges, len(edges)))
    return copy


def _reordered_molecule(smiles, random):
    molecule = Chem.MolFromSmiles(smiles)
    order = random.sample(range(molecule.GetNumAtoms()), molecule.GetNumAtoms())
    molecule = Chem.AddHs(Chem.RenumberAtoms(molecule, order))
    Chem.Kekulize(molecule, clearAromaticFlags=True)
    return molecule


def _graph_kind(name, **options):
    return Kind(name, _graphs(**options), renumbered, options.get("kind", nx.Graph)())


def _sequences(alphabet, letters):
    collect = partial(ss.Strings, alphabet=alphabet)
    return Kind(alphabet, st.text(letters, max_size=25), lambda s, _: s.swapcase(), "", collect)


def _series(name, point):
    return Kind(name, st.lists(point, min_size=1, max_size=14), lambda series, _: series[::-1])


_PIECES = ["C", "N", "O", "C(=O)", "C(Cl)", "c1ccccc1", "c1ccncc1", "C1CC1", "C=C", "[NH2+]", "C#C"]
_NUMBERS = st.integers(-300, 300).map(lambda n: n / 100)
_ELEMENTS = st.sampled_from([0, 1, 2, -1, "a", "1", (1, 2), 0.5, 2**70])

LABELLED = _graph_kind("labelled")
UNLABELLED = _graph_kind("unlabelled", labelled=False)
DIRECTED = _graph_kind("directed", kind=nx.MultiDiGraph, weighted=True)
WEIGHTED = _graph_kind("weighted", kind=nx.MultiGraph, weighted=True)
BARE_DIRECTED = _graph_kind("bare", kind=nx.MultiDiGraph, labelled=False, weighted=True)
ATTRIBUTED = _graph_kind("attributed", weighted=True, attributed=True, most=5)
SMALL = Kind("small", _graphs(nx.MultiDiGraph, most=4), renumbered)
TEXT = Kind("text", st.text("abAé𝄞\0", max_size=15), lambda text, _: text[::-1], "")
DNA = _sequences("dna", "AAACCCGGTTacgtuN-|")
PROTEIN = _sequences("protein", "AAAAWWWwaUX*.")
SETS = Kind("sets", st.sets(_ELEMENTS), lambda members, _: Counter(members), set())
MULTISETS = Kind(
    "multisets",
    st.dictionaries(_ELEMENTS, st.sampled_from([0, 1, 2, 7, 0.1, 1e9])).map(Counter),
    lambda counts, _: dict(reversed(counts.items())),
    Counter(),
)
MOLECULES = Kind(
    "molecules",
    st.lists(st.sampled_from(_PIECES), min_size=1, max_size=5).map("".join),
    _reordered_molecule,
    Chem.Mol(),
    ss.Molecules,
)
SERIES = _series("series", _NUMBERS)
VECTORS = Kind("vectors", st.lists(_NUMBERS, min_size=3, max_size=3), lambda x, _: x[::-1])
CHANNELS = _series("channels", st.lists(_NUMBERS, min_size=3, max_size=3))


def counting(measure, kind, count):
    def value(x, y):
        return naive.match(measure.match, count(measure, x), count(measure, y))

    return Case(measure, kind, value)


def normalized(case):
    return Case(case.measure.normalized(), case.kind, partial(naive.cosine, case.naive))
