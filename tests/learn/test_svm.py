import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import structsim as ss
from structsim import learn
from tests.conftest import EXAMPLES

KERNEL = ss.Spectrum(5).normalized()
READS = ss.read(EXAMPLES / "synthetic_reads.fasta")
TRAIN, TEST = READS[:80], READS[80:]


def assert_close(actual, expected):
    if expected.dtype.kind == "f":
        assert_allclose(actual, expected, atol=1e-12)
    else:
        assert_array_equal(actual, expected)


@pytest.mark.parametrize(
    ("name", "target", "method"),
    [
        ("SVC", TRAIN.target, "predict"),
        ("SVC", TRAIN.target, "decision_function"),
        ("SVC", np.arange(80) % 3, "decision_function"),
        ("SVC", np.arange(80) % 4, "predict"),
        ("NuSVC", np.arange(80) % 3, "decision_function"),
        ("SVR", np.linspace(0, 3, 80), "predict"),
        ("NuSVR", np.linspace(0, 3, 80), "predict"),
        ("OneClassSVM", None, "decision_function"),
        ("OneClassSVM", None, "score_samples"),
    ],
)
def test_results_equal_libsvms_on_the_whole_matrix(name, target, method):
    params = {"SVC": {"C": 0.7, "class_weight": "balanced"}, "SVR": {"C": 3}}.get(name, {"nu": 0.3})
    gram, rows = ss.gram(KERNEL, TRAIN), ss.gram(KERNEL, TEST, TRAIN)
    expected = getattr(
        getattr(svm, name)(kernel="precomputed", **params).fit(gram, target), method
    )(rows)
    model = pickle.loads(pickle.dumps(getattr(learn, name)(KERNEL, **params).fit(TRAIN, target)))
    assert_close(getattr(model, method)([read.lower() for read in TEST]), expected)
    assert len(getattr(model, method)([])) == 0
    model = getattr(learn, name)("precomputed", **params).fit(gram, target)
    assert_close(getattr(model, method)(rows), expected)


def test_an_item_of_weight_zero_is_as_good_as_absent():
    weights = np.arange(80) % 3 > 0
    weighted = learn.SVC(KERNEL).fit(TRAIN, TRAIN.target, sample_weight=weights)
    without = learn.SVC(KERNEL).fit(TRAIN[weights], TRAIN.target[weights])
    assert_allclose(weighted.decision_function(TEST), without.decision_function(TEST))


def test_every_route_through_scikit_learn_gives_the_same_scores():
    pipeline = make_pipeline(learn.GramTransformer(KERNEL), svm.SVC(kernel="precomputed"))
    expected = cross_val_score(svm.SVC(kernel="precomputed"), ss.gram(KERNEL, READS), READS.target)
    for model, items in (
        (learn.SVC(KERNEL), READS),
        (learn.SVC(KERNEL), list(READS)),
        (pipeline, READS),
        (learn.SVC("precomputed"), ss.gram(KERNEL, READS)),
    ):
        assert_array_equal(cross_val_score(model, items, READS.target), expected)


def test_a_grid_search_really_changes_the_measure():
    search = GridSearchCV(learn.SVC(KERNEL), {"measure__k": [1, 7]}).fit(READS, READS.target)
    assert search.best_estimator_.measure_ == ss.Spectrum(7).normalized()
    assert np.ptp(search.cv_results_["mean_test_score"]) > 0.2


def test_auto_parameters_are_fixed_by_the_training_items():
    series = ss.read(EXAMPLES / "synthetic_series.tsv")
    model = learn.SVC(ss.RBF(ss.DTW())).fit(series[:30], series.target[:30])
    assert model.measure_ == ss.RBF(ss.DTW()).resolved(series[:30])
    assert model.decision_function(series[30:31]) == model.decision_function(series[30:])[0]


def test_a_badly_scaled_problem_ends_and_says_so():
    with pytest.warns(ConvergenceWarning, match="normalise the kernel"):
        learn.SVC(ss.Spectrum(1), C=1e9).fit(TRAIN, TRAIN.target)


@pytest.mark.parametrize(
    ("model", "items", "target", "message"),
    [
        (learn.SVC(KERNEL), TRAIN, np.ones(80), "two classes"),
        (learn.SVC(KERNEL), TRAIN, [0, 1], "one value for each item"),
        (learn.SVC(KERNEL), TRAIN, None, "no target"),
        (learn.SVC(KERNEL), TRAIN, np.linspace(0, 1, 80), "use SVR"),
        (learn.SVC(KERNEL, C=0), TRAIN, TRAIN.target, "C must be positive"),
        (learn.SVC(ss.DTW()), [[0], [1]], [0, 1], "RBF"),
        (learn.SVC("linear"), np.eye(2), [0, 1], "precomputed"),
        (learn.SVR(KERNEL), TRAIN, TRAIN.target, "needs numbers"),
        (learn.SVR(KERNEL), TRAIN[:2], [1, np.nan], "item 1 is blank"),
        (learn.SVC("precomputed"), 1 - np.eye(2), [0, 1], "looks like distances"),
        (learn.SVC("precomputed"), np.ones((2, 3)), [0, 1], "square"),
        (learn.SVC("precomputed"), np.tri(2), [0, 1], "not symmetric"),
        (learn.SVC("precomputed"), np.diag([1, np.inf]), [0, 1], "row 1.*infinity"),
        (learn.SVC("precomputed"), TRAIN, TRAIN.target, "give a measure"),
    ],
)
def test_bad_input_is_named(model, items, target, message):
    with pytest.raises((ValueError, TypeError), match=message):
        model.fit(items, target)


def test_a_failed_refit_leaves_no_mixture_of_old_and_new():
    model = learn.SVC(KERNEL).fit(TRAIN, TRAIN.target)
    with pytest.raises(ValueError, match="two classes"):
        model.fit(TRAIN[::-1], np.zeros(80))
    with pytest.raises(NotFittedError):
        model.predict(TEST)


def test_distances_are_refused_when_predicting_too():
    model = learn.SVC("precomputed").fit(ss.gram(KERNEL, TRAIN), TRAIN.target)
    with pytest.raises(ValueError, match="looks like distances"):
        model.predict(ss.distances(KERNEL, TRAIN))


def test_predicting_needs_a_fit_and_rows_of_the_right_width():
    with pytest.raises(NotFittedError):
        learn.SVC(KERNEL).predict(TEST)
    with pytest.raises(ValueError, match="3 columns for 2 training items"):
        learn.SVC("precomputed").fit(np.eye(2), [0, 1]).predict(np.eye(3))


def test_a_model_keeps_only_its_support_vectors():
    model = learn.SVC(ss.Linear()).fit([[0], [1], [3], [4]], [0, 0, 1, 1])
    assert list(model.items_.ids) == ["1", "2"]


def test_the_hard_margin_separates_or_says_that_it_cannot():
    model = learn.SVC(ss.Linear(), C=np.inf)
    points = [[0], [1], [1.01], [4]]
    assert_allclose(model.fit(points, [0, 0, 1, 1]).decision_function(points[1:3]), [-1, 1], 0.01)
    with pytest.raises(ValueError, match="cannot be separated"):
        model.fit(points, [0, 1, 0, 1])


def test_an_infeasible_nu_names_the_largest():
    with pytest.raises(ValueError, match="at most 0.25"):
        learn.NuSVC(KERNEL).fit(TRAIN, np.arange(80) < 10)


@pytest.mark.parametrize("classes", [2, 3])
def test_probabilities_are_calibrated(classes):
    random = np.random.default_rng(0)
    target = random.integers(classes, size=3000)
    points = random.normal(size=(3000, 3)) + 1.5 * np.eye(3)[target]
    model = learn.SVC(ss.Gaussian(), C=30, probability=True).fit(points[:600], target[:600])
    chances = model.predict_proba(points[600:])
    assert_allclose(chances.sum(axis=1), 1)
    right = chances.argmax(axis=1) == target[600:]
    assert chances.max(axis=1).mean() == pytest.approx(right.mean(), abs=0.04)
    assert right.mean() > 0.7
