"""Kernel maps, and the learners on them, against the same sums on a full matrix."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.metrics import adjusted_rand_score

import structsim as ss
from structsim import learn
from structsim.learn import models
from tests.conftest import EXAMPLES, ignore_notes

GRAPHS = ss.read(EXAMPLES / "synthetic_graphs")
READS = ss.read(EXAMPLES / "synthetic_reads.fasta")
SERIES = ss.read(EXAMPLES / "synthetic_series.tsv")
EXACT = [
    (ss.WeisfeilerLehman(2, match="min").normalized(), GRAPHS),
    (ss.ShortestPath(), GRAPHS),
    (ss.Spectrum(3).normalized(), READS),
    (ss.Spectrum(2, match="min"), READS),
]
BOTH = [EXACT[0], EXACT[2], (ss.Spectrum(4, match="jaccard"), READS)]


@pytest.mark.parametrize(("measure", "items"), EXACT)
def test_explicit_features_give_the_kernel_for_new_items_too(measure, items):
    mapping = learn.KernelMap(measure, n_landmarks=2)
    known, new = mapping.fit_transform(items[::2]), mapping.transform(items)
    assert mapping.is_exact_
    assert_allclose((new @ known.T).toarray(), ss.gram(measure, items, items[::2]), 1e-12)


@pytest.mark.parametrize(
    ("measure", "items"),
    [BOTH[2], (ss.RBF(ss.DTW(), gamma=0.01), SERIES)],
    ids=["psd", "indefinite"],
)
def test_nystroem_follows_its_formula(measure, items):
    mapping = learn.Nystroem(measure, 25)
    vectors = mapping.fit_transform(items)
    values, directions = np.linalg.eigh(ss.gram(measure, mapping.items_))
    seen = ss.gram(measure, items, mapping.items_) @ directions[:, values > 1e-7 * values[-1]]
    expected = seen / values[-seen.shape[1] :] @ seen.T
    assert len(mapping.items_) == 25
    assert_allclose(vectors @ vectors.T, expected, atol=1e-3 * expected.max())


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("measure", "items"), BOTH)
def test_the_svm_finds_liblinears_optimum(measure, items, classes):
    target = np.random.default_rng(0).integers(classes, size=len(items))
    options = {"C": 2.0, "class_weight": "balanced" if classes == 2 else None, "tol": 1e-5}
    values, directions = np.linalg.eigh(ss.gram(measure, items))
    vectors = directions * np.sqrt(values.clip(0))
    expected = svm.LinearSVC(**options | {"tol": 1e-9}, dual=False).fit(vectors, target)
    found = learn.LinearSVM(measure, **options).fit(items, target).decision_function(items)
    assert_allclose(found, expected.decision_function(vectors), atol=1e-3)


@pytest.mark.parametrize(("measure", "items"), BOTH)
def test_ridge_equals_kernel_ridge(measure, items):
    target = np.random.default_rng(0).normal(100, size=len(items[::2]))
    expected = learn.KernelRidge(measure, alpha=0.3, normalize_y=True).fit(items[::2], target)
    found = learn.LinearRidge(measure, alpha=0.3).fit(items[::2], target)
    assert_allclose(found.predict(items), expected.predict(items), atol=1e-4)


@pytest.mark.parametrize(("measure", "items"), BOTH)
def test_spectral_clustering_on_a_map_equals_that_on_the_matrix(measure, items):
    found, expected = (
        learn.SpectralClustering(measure, 2, n_landmarks=n, random_state=0).fit(items).labels_
        for n in (1000, None)
    )
    assert adjusted_rand_score(found, expected) == 1


def test_large_data_takes_the_other_route_and_says_so(monkeypatch, tmp_path):
    monkeypatch.setattr(models, "MOST_FOR_MATRIX", 30)
    kernel = ss.Spectrum(5).normalized()
    exact = learn.evaluate(kernel, READS, embedding="matrix", bootstrap=0)
    with pytest.warns(ss.StructsimWarning, match="so the model is linear-svm"):
        mapped = learn.evaluate(kernel, READS, bootstrap=0)
    assert (exact.model, mapped.model) == ("svm", "linear-svm")
    assert mapped.scores["roc_auc"].mean > exact.scores["roc_auc"].mean - 0.03 > 0.7
    with pytest.warns(ss.StructsimWarning, match="so the model is linear-ridge"):
        model = learn.tune(ss.Spectrum(2, match="jaccard"), READS, np.arange(120) / 7)
    ss.save(model, tmp_path / "model")
    assert_array_equal(ss.load(tmp_path / "model").predict(READS), model.predict(READS))
    rows = np.random.default_rng(0).normal(size=(80, 3)) + 4 * (np.arange(80) % 2)[:, None]
    for method in ("kmeans", "spectral"):
        whole = learn.cluster(ss.Euclidean(), rows, 2, method=method, embedding="matrix")
        with pytest.warns(ss.StructsimWarning, match="clustered on a kernel map"):
            found = learn.cluster(ss.Euclidean(), rows, 2, method=method)
        assert adjusted_rand_score(found.labels, whole.labels) > 0.9


@ignore_notes
@pytest.mark.parametrize("measure", [ss.Spectrum(5).normalized(), BOTH[2][0]], ids=repr)
def test_a_test_set_is_scored_as_the_fitted_model_predicts(measure):
    train, test = READS[np.arange(120) % 3 > 0], READS[::3]
    result = learn.evaluate(measure, train, test=test, model="linear-svm", C=[1], bootstrap=0)
    expected = learn.LinearSVM(measure).fit(train, train.target).decision_function(test)
    assert_allclose(result.decisions, expected, atol=1e-4)


def test_an_rbfs_width_is_tuned_on_a_map_too():
    points = np.random.default_rng(0).normal(size=(90, 1))
    model = learn.tune(ss.Gaussian(), points, np.sin(4 * points[:, 0]), model="linear-ridge")
    assert model.measure_.gamma == 4 * ss.Gaussian().resolved(points).gamma


@pytest.mark.parametrize("classes", [2, 3])
def test_a_linear_svm_can_be_explained(classes):
    model = learn.LinearSVM(BOTH[1][0]).fit(READS, np.arange(120) % classes)
    decisions = model.decision_function(READS[:9])
    values = [one.intercept + one.parts.sum() for one in learn.explain(model, READS[:9])]
    assert_allclose(values, decisions if classes == 2 else decisions.max(axis=1), atol=1e-9)
