"""What must hold for every measure."""

import pickle
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import structsim as ss
from structsim.engine import tiles, workers
from structsim.io.measure_text import format_measure, measure_classes, parse_measure
from structsim.measures import pair_comparison
from structsim.measures.derived import Normalized
from structsim.measures.feature import direct
from structsim.measures.feature import measure as feature_measure
from tests.conftest import ignore_notes
from tests.measures.cases import CASES

pytestmark = ignore_notes


def cases(condition=lambda case: True):
    chosen = [case for case in CASES if condition(case)]
    names = [f"{format_measure(case.measure)}-{case.kind.name}" for case in chosen]
    return pytest.mark.parametrize("case", chosen, ids=names)


def draw(data, case):
    return data.draw(st.lists(case.kind.items, min_size=2, max_size=10))


def values(case, x, y=None, measure=None, **options):
    measure = measure or case.measure
    verb = ss.distances if measure.is_distance else ss.gram
    return verb(measure, case.kind.collect(x), y and case.kind.collect(y), **options)


def as_alone(case, matrix):
    """A set's complete or average link to a copy is not 0, but without Y the diagonal is."""
    is_spread = isinstance(case.measure, ss.CompleteLink | ss.AverageLink)
    return matrix * (1 - is_spread * np.eye(len(matrix)))


def assert_same(actual, expected):
    assert_allclose(actual, expected, rtol=1e-12, atol=1e-13)


def test_every_exported_measure_has_a_case():
    assert set(measure_classes().values()) <= {type(case.measure) for case in CASES}


@cases()
@given(data=st.data())
def test_values_equal_the_definition_and_have_the_stated_properties(case, data):
    items = draw(data, case)
    matrix = values(case, items)
    assert_same(matrix, as_alone(case, [[case.naive(x, y) for y in items] for x in items]))
    if case.measure.is_symmetric:
        assert_array_equal(matrix, matrix.T)
    assert type(matrix) is np.ndarray
    assert matrix.dtype == np.float64
    assert not ss.distances(case.measure, case.kind.collect(items)).diagonal().any()
    ss.check_contract(case.measure, case.kind.collect(items))


@cases()
@given(data=st.data())
def test_a_pair_has_one_value_however_it_is_reached(case, data):
    items = draw(data, case)
    matrix, cut = values(case, items), data.draw(st.integers(1, len(items) - 1))
    both = values(case, items, items)
    pair = case.kind.collect(items[:2])
    assert_same(case.measure(pair[0], pair[1]), matrix[0, 1])
    random = data.draw(st.randoms(use_true_random=True))
    assert_same(values(case, [case.kind.rewrite(item, random) for item in items]), matrix)

    size = data.draw(st.tuples(st.integers(1, 4), st.integers(1, 4)))
    with (
        mock.patch.object(tiles.Tiling, "plan", lambda *job: tiles.Tiling(*job[:2], *size)),
        mock.patch.object(workers, "_WORTH_A_THREAD_SECONDS", 0),
        mock.patch.object(feature_measure, "OCCURRENCES_PER_BATCH", 5),
    ):
        threads = data.draw(st.integers(1, 3))
        assert_array_equal(values(case, items, threads=threads), matrix)
        assert_same(values(case, items[cut:], items, threads=threads), both[cut:])
        # So few items would never take the ways that are meant for many, or for huge ones.
        with (
            mock.patch.object(direct, "suits", return_value=False),
            mock.patch.object(
                pair_comparison, "_COSTLY_SECONDS", data.draw(st.sampled_from([0, 1e-7]))
            ),
        ):
            assert_same(values(case, items, threads=threads), matrix)
            assert_same(values(case, items[cut:], items, threads=threads), both[cut:])


@cases(lambda case: case.kind.empty is not None)
@given(data=st.data())
def test_an_empty_item_keeps_its_row_scores_zero_and_is_reported(case, data):
    items = draw(data, case)
    with pytest.warns(ss.StructsimWarning) as notes:
        matrix = values(case, [items[0], case.kind.empty, *items[1:]])
    assert any("no features" in str(note.message) for note in notes)
    assert not matrix[1].any()
    assert_same(np.delete(np.delete(matrix, 1, 0), 1, 1), values(case, items))


@cases()
def test_no_items_give_an_empty_matrix(case):
    assert values(case, []).shape == (0, 0)


@cases()
@given(data=st.data())
def test_copies_give_the_same_values(case, data):
    items = draw(data, case)
    matrix = values(case, items)
    for copy in (clone(case.measure), pickle.loads(pickle.dumps(case.measure))):
        assert copy == case.measure
        assert copy is not case.measure
        assert_array_equal(values(case, items, measure=copy), matrix)
    collection = pickle.loads(pickle.dumps(case.measure.collect(case.kind.collect(items))))
    assert_array_equal(
        ss.distances(case.measure, collection), ss.distances(case.measure, list(collection))
    )


@cases(lambda case: not isinstance(case.measure, ss.Mahalanobis))
def test_the_command_line_can_name_it(case):
    text, *remark = format_measure(case.measure).split()
    measure = parse_measure(text)
    assert (measure.normalized() if remark else measure) == case.measure


def has_dot_features(case):
    counter = case.measure.measure if isinstance(case.measure, Normalized) else case.measure
    return isinstance(counter, ss.FeatureMeasure) and counter.match == "dot"


@cases(has_dot_features)
@given(data=st.data())
def test_features_multiply_to_the_gram_matrix_and_have_names(case, data):
    train, new = (case.kind.collect(draw(data, case)) for _ in range(2))
    counts, columns = ss.features(case.measure, train)
    new_counts, _ = ss.features(case.measure, new, columns)
    assert_same((new_counts @ counts.T).toarray(), ss.gram(case.measure, new, train))
    assert len(set(columns)) == counts.shape[1]
    assert not any(name.startswith("#") for name in columns)


@cases()
@given(data=st.data())
def test_a_database_gives_each_query_the_values_of_a_fresh_search(case, data):
    items = case.kind.collect(draw(data, case))
    database = ss.Database(case.measure, items)
    for _ in range(3):
        queries = case.kind.collect(data.draw(st.lists(case.kind.items, min_size=1, max_size=2)))
        try:
            expected = ss.nearest(case.measure, queries, items, k=len(items))[1]
        except ValueError:  # such as queries with labels, and items without
            continue
        assert_same(ss.nearest(case.measure, queries, database, k=len(items))[1], expected)
