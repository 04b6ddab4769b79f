"""A database and a model work on their own items once, and never mistake one job for another."""

import pickle
import warnings
import weakref
from collections import Counter
from unittest import mock

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

import structsim as ss
from structsim import learn
from structsim.measures.feature.measure import FeatureMeasure
from tests.conftest import ignore_notes

pytestmark = ignore_notes
RANDOM = np.random.default_rng(0)
TEXTS = ["".join(RANDOM.choice(list("ACGT"), 30)) for _ in range(24)]
GRAPHS = [nx.gnm_random_graph(8, 12, seed) for seed in range(24)]
RECORDS = [(text, set(text[:3])) for text in TEXTS]
MEASURES = [
    (ss.Spectrum(3), TEXTS),
    (ss.Spectrum(2) + 2 * ss.Spectrum(3) ** 2, TEXTS),
    (ss.RBF(ss.Mash(5, both_strands=False), 1), TEXTS),
    (ss.Part(0, ss.Spectrum(3)) * ss.Part(1, ss.Jaccard()), RECORDS),
    (ss.ZeroExtension(ss.Spectrum(3), bool), TEXTS),
    (ss.Convolution(ss.Spectrum(2), lambda text: [text[:9], text[9:]]), TEXTS),
    (ss.WLFramework(ss.ShortestPath()), GRAPHS),
    (ss.CoreFramework(ss.WeisfeilerLehman()), GRAPHS),
]


def _most_counted(run):
    """The most items that any measure counts the features of."""
    count = FeatureMeasure.counts_of
    with mock.patch.object(FeatureMeasure, "counts_of", autospec=True, side_effect=count) as spy:
        run()
    return max(len(call.args[1]) for call in spy.call_args_list)


@pytest.mark.parametrize(("measure", "items"), MEASURES, ids=lambda value: type(value).__name__)
def test_only_the_first_search_or_prediction_counts_the_reference_items(measure, items):
    database = ss.Database(measure, items)
    model = learn.KernelRidge(measure).fit(items, np.arange(len(items)))
    for ask in (lambda new: ss.nearest(measure, new, database), model.predict):
        assert _most_counted(lambda: ask(items[:1])) > 2  # noqa: B023
        assert _most_counted(lambda: ask(items[1:2])) <= 2  # noqa: B023


class _Letters(FeatureMeasure):
    """No dataclass, so any two are equal."""

    takes = ss.Strings

    def __init__(self, k):
        self.k = k

    def count(self, items):
        return ss.Spectrum(self.k).count(items)


@pytest.mark.parametrize(
    "parts",
    [
        (_Letters(1), _Letters(2)),
        (ss.Spectrum(2), ss.Spectrum(2, match="min")),
        (ss.FeatureFunction(Counter), ss.FeatureFunction(lambda text: text.split("A"))),
    ],
)
def test_measures_that_look_alike_keep_their_work_apart(parts):
    measure = (parts[0] + parts[1]).normalized()
    database, expected = ss.Database(measure, TEXTS), ss.nearest(measure, TEXTS[:2], TEXTS, k=5)
    for _ in range(2):
        assert_allclose(ss.nearest(measure, TEXTS[:2], database, k=5), expected)


def test_queries_that_change_how_the_items_are_read_leave_no_trace():
    measure, texts = ss.Part(0, ss.Spectrum(2)), [text.lower() for text in TEXTS]
    records, dna = [(text,) for text in texts], [(ss.Strings(TEXTS, "dna")[0],)]
    database = ss.Database(measure, records)
    for queries in ([(TEXTS[0],)], dna, [(TEXTS[0],)], dna):
        found = ss.nearest(measure, queries, database)[1].item()
        assert found == (queries is dna)


def test_a_cleaned_copy_does_not_inherit_the_work():
    model = learn.KernelRidge(ss.Morgan()).fit(["CCO.[Na+]", "CCN", "c1ccccc1"], [1, 2, 3])
    before = model.predict(["CCO"])
    assert model.predict(ss.Molecules(["CCO"], strip_salts=True)) != before
    assert model.predict(["CCO"]) == before


def test_the_work_is_freed_with_the_database_and_stays_out_of_its_pickle():
    measure = ss.Spectrum(2) + ss.Spectrum(3)
    database = ss.Database(measure, TEXTS)
    size = len(pickle.dumps(database))
    expected = ss.nearest(measure, TEXTS[:1], database)
    assert len(pickle.dumps(database)) == size
    assert_allclose(ss.nearest(measure, TEXTS[:1], pickle.loads(pickle.dumps(database))), expected)
    memo = weakref.ref(database.index.items.memo)
    del database
    assert memo() is None


def test_repeated_picks_by_a_users_measure_keep_one_copy_of_its_work():
    database = ss.Database(_Letters(2), TEXTS)
    for _ in range(3):
        ss.pick_diverse(_Letters(2), database, 3)
    assert len(database.index.items.memo) == 1


def test_a_changed_parameter_is_not_answered_from_earlier_work():
    model = learn.GramTransformer(_Letters(1)).fit(TEXTS)
    model.transform(TEXTS[:1])
    model.measure_.k = 2
    assert_allclose(model.transform(TEXTS[:1]), ss.gram(ss.Spectrum(2), TEXTS[:1], TEXTS))


def test_real_weights_give_the_same_last_digits_in_every_search():
    items = RANDOM.random((300, 40)) * (RANDOM.random((300, 40)) < 0.5)
    items = [dict(RANDOM.permutation(list(enumerate(row))).tolist()) for row in items]
    database = ss.Database(ss.Jaccard(), items)
    first, second = (ss.nearest(ss.Jaccard(), items[:2], database, k=300)[1] for _ in range(2))
    assert (first == second).all()


def test_a_database_refuses_at_once_the_items_that_a_wrapper_cannot_take_apart():
    with pytest.raises(ValueError, match="has no part 2"):
        ss.Database(ss.Part(2, ss.Jaccard()), RECORDS)


@pytest.mark.parametrize("kind", [learn.KNeighborsRegressor, learn.KernelRidge])
def test_a_prediction_says_nothing_of_the_training_items(kind):
    with warnings.catch_warnings(action="ignore"):
        model = kind(ss.Spectrum(2)).fit(["", *TEXTS], np.arange(25))
    with warnings.catch_warnings(action="error"):
        assert model.predict(TEXTS[:1]).shape == (1,)
