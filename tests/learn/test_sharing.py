"""What a model keeps between predictions; and models in threads, in joblib and in pickles."""

import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_info, threadpool_limits

import structsim as ss
from structsim import learn
from structsim.learn import reference
from structsim.learn.search import quiet_folds
from structsim.learn.threads import limit_library_threads
from tests.conftest import ignore_notes

pytestmark = ignore_notes
RANDOM = np.random.default_rng(0)
WORDS = ["".join(RANDOM.choice(list("abcd"), RANDOM.integers(12))) for _ in range(70)]
KNOWN, NEW, CLASSES = WORDS[:40], [*WORDS[40:], "xyz", "a" * 50], np.arange(40) % 3
KERNEL = ss.Spectrum(2, match="min").normalized()
MEASURES = [
    KERNEL,
    ss.Spectrum(2),
    ss.Spectrum(2).normalized(),
    ss.Spectrum(2, match="jaccard"),
    ss.Spectrum(2, match="dice").normalized(),
    (ss.Spectrum(1) + ss.Spectrum(2)).normalized(),
]


@pytest.mark.parametrize("measure", MEASURES, ids=repr)
@pytest.mark.parametrize("batch", [1, len(NEW)])
def test_predictions_from_ready_items_equal_those_from_the_matrix(measure, batch, monkeypatch):
    monkeypatch.setattr(reference, "_CELLS_PER_BAND", 100)
    monkeypatch.setattr(reference, "MOST_ROWS", 9)
    rows, apart = ss.gram(measure, NEW, KNOWN), ss.distances(measure.bounded(), NEW, KNOWN)
    gram = learn.GramTransformer(measure).fit(KNOWN)
    ridge = learn.KernelRidge(measure).fit(KNOWN, CLASSES)
    neighbours = learn.KNeighborsClassifier(measure, 3).fit(KNOWN, CLASSES)
    for start in range(0, len(NEW), batch):
        some = slice(start, start + batch)
        assert_array_equal(gram.transform(NEW[some]), rows[some])
        assert_allclose(ridge.predict(NEW[some]), rows[some] @ ridge.dual_coef_, atol=1e-10)
        nearest = np.argsort(apart[some], kind="stable")[:, :3]
        assert_array_equal(neighbours.kneighbors(NEW[some])[1], nearest)


def test_costly_rows_are_reduced_in_blocks(monkeypatch):
    model = learn.KernelPCA(KERNEL)
    expected = model.fit_transform(KNOWN)
    for name, value in {"_CELLS_PER_BAND": 1, "_BAND_SECONDS": 0, "_CELLS_PER_BLOCK": 250}.items():
        monkeypatch.setattr(reference, name, value)
    assert_allclose(model.transform(KNOWN), expected, atol=1e-12)


@pytest.mark.parametrize("kind", [learn.SVC, learn.LinearSVM, learn.KNeighborsClassifier])
def test_the_training_items_are_counted_for_the_first_prediction_only(kind):
    counted = []

    def letters(word):
        counted.append(word)
        return list(word)

    model = kind(ss.FeatureFunction(letters).normalized()).fit(KNOWN, CLASSES)
    model.predict(["ab"])
    counted.clear()
    model.predict(["cd"])
    assert counted == ["cd"]


def test_a_model_keeps_its_own_copy_of_the_targets(tmp_path):
    model = learn.OnEmbedding(KERNEL, GaussianNB()).fit(KNOWN, target := CLASSES.copy())
    target[:] = target[::-1].copy()
    ss.save(model, tmp_path / "model.model")
    assert_array_equal(ss.load(tmp_path / "model.model").predict(NEW), model.predict(NEW))


def test_a_pickle_and_a_new_fit_leave_the_ready_items_behind():
    model = learn.KernelRidge(KERNEL).fit(KNOWN, CLASSES)
    size, before = len(pickle.dumps(model)), model.predict(NEW)
    assert len(pickle.dumps(model)) < 1.5 * size
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(NEW), before)
    expected = clone(model).fit(KNOWN[::-1], CLASSES).predict(NEW)
    assert_array_equal(model.fit(KNOWN[::-1], CLASSES).predict(NEW), expected)


@pytest.mark.parametrize(
    "model",
    [
        learn.SVC(KERNEL, probability=True),
        learn.GaussianProcessRegressor(KERNEL),
        learn.LinearSVM(KERNEL),
        learn.KNeighborsRegressor(ss.Levenshtein()),
        learn.SpectralClustering(KERNEL, 3, random_state=0),
        learn.KMedoids(KERNEL, 3, random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)
def test_threads_fit_their_own_models_and_share_one(model):
    shared = pickle.loads(pickle.dumps(model.fit(KNOWN, CLASSES)))

    def predict(turn):
        return (clone(model).fit(KNOWN, CLASSES) if turn % 2 else shared).predict(NEW)

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(predict, range(8))), [model.predict(NEW)] * 8)


def test_a_grid_search_on_threads_equals_a_plain_one():
    search = GridSearchCV(learn.SVC(KERNEL), {"measure__k": [1, 2]}, cv=2, error_score="raise")
    expected = search.fit(KNOWN, CLASSES).cv_results_["mean_test_score"]
    with joblib.parallel_config("threading", n_jobs=2):
        assert_array_equal(search.fit(KNOWN, CLASSES).cv_results_["mean_test_score"], expected)


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_overlapping_calls_leave_the_process_as_they_found_it():
    with threadpool_limits(2, "blas"):
        before = blas_threads(), list(warnings.filters)
        for context in (lambda: limit_library_threads(1), lambda: quiet_folds):
            first, second = context(), context()
            first.__enter__()
            second.__enter__()
            first.__exit__(None, None, None)
            second.__exit__(None, None, None)
        assert (blas_threads(), warnings.filters) == before


def test_the_default_keeps_a_lower_limit_on_blas(monkeypatch):
    monkeypatch.setattr("structsim.engine.workers.usable_cores", lambda: 2)
    with threadpool_limits(1, "blas"), limit_library_threads(None):
        assert blas_threads() == {1}
