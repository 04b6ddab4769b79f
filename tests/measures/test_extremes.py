"""Counts, positions and combinations beyond what the contract test draws."""

import operator
import tracemalloc
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from rdkit import DataStructs

import structsim as ss
from structsim.engine.sinks import MatrixSink
from tests.conftest import ignore_notes

pytestmark = ignore_notes


@pytest.mark.parametrize("copies", [1, 300])
@pytest.mark.parametrize("count", [2**24 + 1, 2**31 + 1, 2**40 + 1])
def test_huge_counts_stay_exact_for_few_items_and_for_many(count, copies):
    items = [Counter(a=count, b=1), Counter(a=count + 2, b=3)] * copies
    shared = ss.gram(ss.FeatureFunction(dict, match="min"), items)
    assert_array_equal(shared[-2:, :2], [[count + 1, count + 1], [count + 1, count + 5]])


def test_a_feature_can_occur_more_often_than_float32_can_count():
    assert ss.Spectrum(1)("a" * (2**24 + 3), "aaa") == 3 * (2**24 + 3)


@pytest.mark.parametrize(
    ("measure", "length", "expected"),
    [
        (ss.Spectrum(2), 70_000, 69_999**2),
        (ss.GappedKmer(both_strands=False), 4000, 330 * 3990**2),
        (ss.Mismatch(3, 1), 30_000, 10 * 29_998**2),
        (ss.AllSubstrings(), 3000, sum(n**2 for n in range(3001))),
        (ss.Subsequence(2, 1.0), 1000, (1000 * 999 // 2) ** 2),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_long_repeat_has_an_exact_value_beyond_32_bits(measure, length, expected):
    assert measure(*ss.Strings(["A" * length] * 2, "dna")) == expected > 2**32


def test_a_hub_has_an_exact_count_beyond_32_bits():
    star, edge = nx.star_graph(70_000), nx.path_graph(3)
    assert ss.Graphlets(3)(star, edge) == 70_000 * 69_999 // 2 > 2**31


def test_one_pair_says_when_its_count_is_rounded():
    with pytest.warns(ss.StructsimWarning, match="rounds counts"):
        ss.FeatureFunction(dict)({"a": 2**30 + 1}, {"a": 2**30 + 1})


def test_a_tile_lands_beyond_cell_two_to_the_31(tmp_path):
    size, tile = 46_400, np.arange(6.0).reshape(2, 3)
    matrix = np.memmap(tmp_path / "sparse", np.float32, "w+", shape=(size, size))
    rows, columns = slice(size - 5, size - 3), slice(size - 3, size)
    MatrixSink(matrix, symmetric=True)(rows, columns, tile)
    assert_array_equal(matrix[rows, columns], tile)
    assert_array_equal(matrix[columns, rows], tile.T)


@pytest.mark.parametrize("odd", [None, 2**63, -(2**63), 0.5, 7.0, True, "7", np.int64(7)], ids=repr)
def test_many_whole_numbers_mean_what_they_do_in_python(odd):
    sets = [set(range(-40, 40)), {*range(30, 90), odd}, {odd, 2**63 - 1}]
    expected = [[len(a & b) / len(a | b) for b in sets] for a in sets]
    assert_allclose(ss.gram(ss.Jaccard(), sets), expected)
    assert_allclose(ss.gram(ss.Jaccard(), sets[:2], sets[2:]), np.array(expected)[:2, 2:])
    assert list(ss.Sets(sets)) == sets


def test_two_elements_with_one_id_do_not_shift_the_others():
    rows, columns = [{Fraction(1, 3), 1 / 3, Fraction(1, 2), "a"}], [{"a"}, {0.5, 1 / 3}]
    assert_array_equal(ss.gram(ss.Jaccard(), rows, columns), [[1 / 4, 2 / 4]])
    database = ss.Database(ss.Jaccard(), [{Fraction(1, 10)}, {0.1}, {"a"}, {"b"}] * 150)
    assert [ss.nearest(ss.Jaccard(), [{"a"}], database)[0].item() for _ in range(2)] == [2, 2]


@pytest.mark.parametrize("width", [167, 2048, 5000])
def test_rdkit_bit_vectors_keep_their_positions(width):
    ones, vectors = [{0, 9, width - 1}, set()], [DataStructs.ExplicitBitVect(width) for _ in "ab"]
    vectors[0].SetBitsFromList(sorted(ones[0]))
    assert list(sets := ss.Sets(vectors)) == ones
    assert sets.width == width


def test_a_measure_with_slots_keeps_its_parameters():
    @dataclass(slots=True)
    class Level(ss.PairMeasure):
        value: float
        takes = ss.Vectors

        def pairs(self, x, y):
            return np.full((len(x), len(y)), self.value)

    @dataclass(slots=True)
    class Heir(Level):
        pass

    assert Level(3)([0], [1]) == Heir(3)([0], [1]) == 3


def test_records_that_share_a_part_are_as_far_apart_as_copies_of_it():
    measure, record = ss.Part(0, ss.CompleteLink()), (np.array([0.0, 3]),)
    assert measure(record, record) == 3
    assert_array_equal(ss.distances(measure, [record] * 3), 3 - 3 * np.eye(3))


def test_a_kernel_with_negative_values_has_distances_of_its_distances():
    kernel = ss.DistanceKernel(ss.Function(lambda a, b: a * b - 10))
    assert_allclose(ss.distances(kernel, [0, 1, 2])[0], [0, 1, 2])


def test_a_long_row_takes_little_memory_for_its_edit_distances():
    texts = ss.Strings(["ab" * 200_000]), ss.Strings(["a" * 100] * 8)
    ss.distances(ss.Levenshtein(), texts[1])
    tracemalloc.start()
    edits = ss.distances(ss.Levenshtein(), *texts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (edits == 399_900).all()
    assert peak < 50e6


def test_the_unit_of_tiny_attributes_makes_no_difference():
    def values(unit):
        graphs = [nx.path_graph(3) for _ in range(3)]
        for number, graph in enumerate(graphs):
            nx.set_node_attributes(graph, {n: unit * n * number for n in graph}, "attributes")
        return ss.gram(ss.GraphHopper(), graphs)

    assert_allclose(values(1e-170), values(1))
    with pytest.raises(ValueError, match="too small for decay"):
        ss.gram(ss.RandomWalk(), [[[0, 1e-170], [1e-170, 0]]])


def _cosines(matrix):
    roots = np.sqrt(matrix.diagonal())
    return matrix / np.where(roots > 0, roots, np.inf) / np.where(roots > 0, roots, np.inf)[:, None]


def _leaf(measure):
    return measure, lambda texts: ss.gram(measure, texts)


def _unary(inner, changes):
    return changes[0](inner[0]), lambda texts: changes[-1](inner[1](texts))


def _binary(first, second, join):
    return join(first[0], second[0]), lambda texts: join(first[1](texts), second[1](texts))


_LEAVES = [
    ss.Spectrum(1),
    ss.Spectrum(2, match="jaccard"),
    ss.AllSubstrings(0.5),
    ss.Subsequence(2),
]
_LEAVES += [ss.WeightedDegree(), ss.Delta(), ss.Constant(2), ss.RBF(ss.Spectrum(1), 0.3)]
_CHANGES = [(lambda k: 0.5 * k,), (lambda k: k**2,), (lambda k: k + 1,)]
_CHANGES += [(operator.methodcaller("normalized"), _cosines)]
_EXPRESSIONS = st.recursive(
    st.sampled_from(_LEAVES).map(_leaf),
    lambda inner: (
        st.builds(_unary, inner, st.sampled_from(_CHANGES))
        | st.builds(_binary, inner, inner, st.sampled_from([operator.add, operator.mul]))
    ),
    max_leaves=5,
)


@settings(max_examples=4 * settings().max_examples)
@given(_EXPRESSIONS, st.lists(st.text("abc", min_size=2, max_size=8), min_size=2, max_size=40))
def test_any_combination_of_kernels_is_that_of_their_matrices(expression, texts):
    measure, expected = expression[0], expression[1](texts)
    assert_allclose(ss.gram(measure, texts), expected, 1e-11)
    assert_allclose(measure(*texts[:2]), expected[0, 1], 1e-11)
    cosines = ss.nearest(measure, texts[:1], texts, k=len(texts))[1]
    assert_allclose(cosines[0], np.sort(_cosines(expected)[0])[::-1], 1e-11)
    ss.check_contract(measure, texts)


@pytest.mark.parametrize("measure", [ss.Cosine(), ss.Mahalanobis(), ss.DTW(z_normalize=True)])
def test_a_verb_leaves_an_array_alone_and_what_outlives_it_has_a_copy(measure):
    rows = np.random.default_rng(0).normal(size=(9, 3))
    before, database = rows.copy(), ss.Database(measure, rows)
    expected = ss.nearest(measure, rows, rows, k=3)
    ss.distances(measure, rows)
    assert_array_equal(rows, before)
    rows[:] = 0
    assert_array_equal(ss.nearest(measure, before, database, k=3), expected)


def test_a_fraction_meets_its_float_on_either_side():
    thirds, others = ss.Sets([{1 / 3}, {Fraction(1, 3)}]), ss.Sets([{1 / 3}, {2}])
    assert ss.gram(ss.Jaccard(), thirds, others).tolist() == [[1, 0], [1, 0]]
