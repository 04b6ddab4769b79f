"""The ways meant for large inputs, on ones small enough to run with compiling off; and edges."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from rapidfuzz.distance import Levenshtein

import structsim as ss
from structsim.engine.workers import Workers
from structsim.measures.feature import index, partitioned
from structsim.measures.feature.product import LayoutProduct
from structsim.measures.series import search
from structsim.measures.series.rules import LANES
from structsim.measures.string import windows
from structsim.measures.string.word_scores import WordScores
from tests.conftest import ignore_notes
from tests.measures import naive

pytestmark = ignore_notes


def texts(letters, lengths):
    random = np.random.default_rng(0)
    return ["".join(random.choice(list(letters), length)) for length in lengths]


def dots(x, y):
    return [[naive.match("dot", a, b) for b in y] for a in x]


@pytest.mark.parametrize(
    "measure",
    [ss.Euclidean(), ss.Hamming(), ss.Linear(), ss.DTW(z_normalize=True), ss.Hausdorff()],
    ids=lambda measure: type(measure).__name__,
)
def test_the_layout_of_an_array_makes_no_difference(measure):
    plain = np.random.default_rng(0).integers(0, 4, (3, 9)).astype(float)
    frozen = plain.copy()
    frozen.flags.writeable = False
    strided = plain[::-1].repeat(2, axis=1)[::-1, ::2]
    expected = ss.distances(measure, plain.tolist())
    for array in (frozen, strided, np.asfortranarray(plain), plain.astype(">f2")):
        assert_array_equal(ss.distances(measure, array), expected)
        assert_array_equal(array, plain)


@pytest.mark.parametrize("measure", [ss.Euclidean(), ss.Minkowski(3), ss.Hamming(relative=True)])
def test_vectors_of_no_width_are_all_alike(measure):
    assert_array_equal(ss.distances(measure, np.ones((2, 0)), np.ones((3, 0))), np.zeros((2, 3)))


@pytest.mark.parametrize(
    "lengths",
    [[0, 63, 64, 65, 128, 129], [0] * 6, *([*range(most + 1)] * 5 for most in (16, 17, 32, 33))],
)
def test_edit_distances_fill_words_of_each_width_and_carry_between_them(lengths):
    x, y = texts("ab", [70, 16, 32, 0]), texts("abé", lengths)
    expected = [[Levenshtein.distance(a, b) for b in y] for a in x]
    assert_array_equal(ss.distances(ss.Levenshtein(), x, y), expected)


def test_walks_that_never_die_out_alone_converge_with_a_thinner_graph():
    assert ss.RandomWalk(0.25)(nx.cycle_graph(3), nx.path_graph(2)) == pytest.approx(6 / (1 - 0.5))


def test_global_alignment_keeps_its_digits_just_above_underflow():
    assert_allclose(ss.GlobalAlignment(1)([0], [36]), np.exp(-(36**2) / 2) / 2, 1e-11)


def test_rare_features_land_in_a_tile_that_starts_midway():
    items = [Counter({n: 2, (n + 1) % 200: 3}) for n in range(200)]
    product = LayoutProduct(ss.Jaccard().count(ss.Sets(items)), len(items), False, Workers(1))
    rows, columns = slice(4, 12), slice(6, 9)
    assert_array_equal(product.tile(rows, columns), dots(items[rows], items[columns]))


def test_shares_of_the_kmers_add_up(monkeypatch):
    monkeypatch.setattr(partitioned, "suits", lambda *_: True)
    monkeypatch.setattr(partitioned, "_OCCURRENCES_PER_SHARE", 16)
    monkeypatch.setattr(windows, "_FEW_FEATURES", 0)
    items = texts("ab", [60, 2, 40])
    kmers = [Counter(text[n : n + 3] for n in range(len(text) - 2)) for text in items]
    assert_array_equal(ss.gram(ss.Spectrum(3), items), dots(kmers, kmers))


def test_a_table_of_words_gives_the_weighted_sum_of_the_kernel(monkeypatch):
    monkeypatch.setattr(WordScores, "seconds", staticmethod(lambda _: 0))
    monkeypatch.setattr("structsim.measures.string.word_scores._CACHED_WORDS", 16)
    measure, weights = ss.GappedKmer(3, 2, 1), np.array([1.0, -2.0, 0.5])
    items = ss.Strings(texts("ACGTACGTN", [12, 2, 9]), "dna")
    sums = measure.weighted_sum(items, items, lambda: weights, Workers(1))
    assert_allclose(sums, ss.gram(measure, items) @ weights)


def assert_searches_match_the_matrix(measure, items):
    queries, database = [items[0], items[4]], ss.Database(measure, items)
    matrix = ss.distances(measure, queries, items)
    order = np.argsort(matrix, kind="stable")[:, :2]
    # A second search may take another way than the first.
    for _ in range(2):
        assert_array_equal(ss.nearest(measure, queries, database, k=2)[0], order)
    threshold = np.sort(matrix[0])[3] + 1e-9
    found = ss.close_pairs(measure, queries, database, threshold=threshold).tocoo()
    assert_array_equal([found.row, found.col], np.nonzero(matrix <= threshold))


def test_the_bit_search_finds_what_the_matrix_holds(monkeypatch):
    monkeypatch.setattr(index, "_FEWEST_TO_PRUNE", 1)
    random = np.random.default_rng(0)
    items = [Counter([*random.integers(0, 6, n % 5).tolist(), 10 + n // 2]) for n in range(600)]
    assert_searches_match_the_matrix(ss.Jaccard().as_distance(), items)


def test_the_warping_search_finds_what_the_matrix_holds():
    random = np.random.default_rng(0)
    items = [random.normal(size=16 + n % 7).cumsum() for n in range(4 * LANES)]
    assert search.suits(ss.Series(items))
    assert_searches_match_the_matrix(ss.DTW(radius=3), items)
