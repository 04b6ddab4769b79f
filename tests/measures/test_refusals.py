"""A measure refuses what it cannot do, with the cause and the way out."""

import sys
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pytest

import structsim as ss
from tests.conftest import ignore_notes

pytestmark = ignore_notes
PATH, POINTS = nx.path_graph(3), np.eye(2)


@dataclass
class OneRow(ss.FeatureMeasure):
    takes = ss.Strings

    def count(self, items):
        return ss.Counts.tally([1], [0, 1])


@dataclass
class OneValue(ss.PairMeasure):
    takes = ss.Vectors

    def pairs(self, x, y):
        return np.ones((1, 1))


def path_between(ends):
    return ss.shortest_paths(PATH, return_paths=True)[1][ends]


def pooled(*bags):
    return ss.gram(ss.Convolution(ss.Linear()), bags)


BAD_VALUES = {
    "the divisor.*not 0": lambda: ss.Linear() / 0,
    "power must be at most 2, not 3": lambda: ss.RBF(ss.Euclidean(), power=3),
    "p must be at least 0.1, not 0": lambda: ss.Minkowski(0),
    "decay must be above 0 and at most 1, not 2": lambda: ss.AllSubstrings(2),
    "min_length is too small.*raise decay": lambda: ss.AllSubstrings(0.1, 300),
    r"length\) is too small.*raise decay": lambda: ss.Subsequence(100, 0.01),
    "use AllSubstrings": lambda: ss.Spectrum(10**6, min_k=1),
    "gamma must lie between": lambda: ss.SoftDTW(1e-80),
    "set labels, attributes or both": lambda: ss.WassersteinWL(labels=False, attributes=False),
    "too steep for 100 points: use at most 12$": lambda: ss.WeightedDTW(g=13)(*np.eye(2, 100)),
    "has 3 columns and the vectors 2": lambda: ss.Mahalanobis(np.eye(3))(*POINTS),
    "negative eigenvalue": lambda: ss.Mahalanobis([[1, 2], [2, 1]])(*POINTS),
    "pass a square matrix": lambda: ss.check_psd(np.ones((2, 3))),
    "row 1 of the matrix holds NaN": lambda: ss.check_metric([[0, 1], [np.nan, 0]]),
    "items, and not 1$": lambda: ss.check_contract(ss.Jaccard(), [{1}]),
    "equally long": lambda: ss.Counts.tally([1, 2], [0, 2], [1.0]),
    "columns must be those that features": lambda: ss.features(ss.Jaccard(), [{1}], columns=["1"]),
    r"drop \.normalized": lambda: ss.features(
        ss.WeisfeilerLehman(match="min").normalized(), [PATH]
    ),
    r"OneRow\(.*one row for each item": lambda: ss.gram(OneRow(), ["a", "b"]),
    r"OneValue\(\).pairs\(x, y\) must return": lambda: ss.gram(OneValue(), POINTS),
    "item '1': .*cannot be compared": lambda: ss.gram(ss.Delta(), [1, object()]),
    "gives inf for the items '0' and '0'": lambda: ss.gram(
        ss.Function(lambda a, b: np.inf if a == b else 1).normalized(), [1, 2], [3]
    ),
    "overflow on these strings: lower decay": lambda: ss.features(
        ss.Subsequence(100, 1), ["a" * 2000]
    ),
    "no node 7": lambda: path_between((0, 7)),
    "one graph is directed": lambda: ss.find_subgraph(PATH, nx.DiGraph([(0, 1)])),
    "item '1' has no part 0": lambda: ss.gram(ss.Part(0, ss.Delta()), [("a",), "ab"]),
    "in item 1, part 0": lambda: pooled(POINTS, np.full((1, 2), np.nan)),
    "item 1 do not go with those of item 0.*length 2 .* length 3": lambda: pooled(
        POINTS, np.eye(3)
    ),
}
BAD_TYPES = {
    "checked on items: pass some": lambda: ss.check_psd(ss.Linear()),
    "has no cosine": lambda: ss.DistanceKernel(ss.Euclidean()).normalized(),
    r"write paths\[a, b\]": lambda: path_between(0),
    "item 1 .*a list of parts": lambda: pooled(POINTS, 5),
}


@pytest.mark.parametrize("words", BAD_VALUES | BAD_TYPES)
def test_a_refusal_says_why(words):
    with pytest.raises(ValueError if words in BAD_VALUES else TypeError, match=words):
        (BAD_VALUES | BAD_TYPES)[words]()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ot", None)
    nx.set_node_attributes(graph := nx.path_graph(3), 1.0, "attributes")
    with pytest.raises(ImportError, match=r"pip install '\.\[transport\]'"):
        ss.WassersteinWL(attributes=True)(graph, graph)
