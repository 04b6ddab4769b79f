"""Degenerate input gives finite results or a clear refusal, from every estimator."""

import math
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge

import structsim as ss
from structsim import learn

MATRIX = "precomputed"
POINTS = np.random.default_rng(0).normal(size=(12, 3))
ESTIMATORS = [
    learn.SVC(MATRIX, probability=True),
    learn.SVC(MATRIX, C=math.inf, max_iter=2000),
    learn.NuSVC(MATRIX),
    learn.SVR(MATRIX, normalize_y=True, max_iter=2000),
    learn.NuSVR(MATRIX, max_iter=2000),
    learn.OneClassSVM(MATRIX),
    learn.KernelRidge(MATRIX),
    learn.GaussianProcessRegressor(MATRIX),
    learn.GaussianProcessRegressor(MATRIX, alpha=0.1, normalize_y=True),
    learn.KNeighborsClassifier(MATRIX, 2, weights="distance"),
    learn.KNeighborsRegressor(MATRIX, 1, weights="distance"),
    learn.LinearSVM(MATRIX),
    learn.LinearRidge(MATRIX),
    learn.OnEmbedding(MATRIX, Ridge(), n_components=3),
    learn.GramTransformer(MATRIX, center=True, repair="flip"),
    learn.GramTransformer(MATRIX, repair="shift"),
    learn.KernelPCA(MATRIX, 5),
    learn.Nystroem(MATRIX, 5),
    learn.KernelMap(MATRIX, 5),
    learn.KernelKMeans(MATRIX, 3, n_init=2, random_state=0),
    learn.KMedoids(MATRIX, 3, n_init=1, random_state=0),
    learn.SpectralClustering(MATRIX, 3, n_init=1, random_state=0),
    learn.SpectralClustering(MATRIX, 2, cut="ratio", n_neighbors=2, n_init=1, random_state=0),
    learn.SpectralClustering(MATRIX, 2, n_landmarks=4, n_init=1, random_state=0),
    learn.DBSCAN(MATRIX, min_samples=2),
    learn.ConnectedComponents(MATRIX, 0.5),
    learn.Butina(MATRIX, 0.5),
    *(
        learn.AgglomerativeClustering(MATRIX, 3, linkage=linkage)
        for linkage in ("single", "average", "centroid", "ward")
    ),
    learn.DivisiveClustering(MATRIX, 3),
]


def inputs(size, random, takes_distances):
    """Names, measures and items."""
    points = random.normal(size=(size, 2))
    noise = random.normal(size=(size, size))
    words = ["".join(random.choice(list("ab"), random.integers(5))) for _ in range(size)]
    yield "equal", ss.Linear(), np.ones((size, 2))
    yield "zero", ss.Linear(), np.zeros((size, 2))
    yield "tiny", ss.Linear(), points * 1e-55
    yield "huge", ss.Linear(), points * 1e55
    yield "large", ss.Linear(), np.abs(points) * 1e12
    yield "far from the origin", ss.Linear(), points + 1e9
    yield "nothing alike", ss.Gaussian(1e9), points
    yield "indefinite", ss.RBF(ss.DTW(), 0.3), random.normal(size=(size, 4))
    yield "all empty", ss.Spectrum(2).normalized(), [""] * size
    yield "some empty", ss.Spectrum(2, match="min").normalized(), words
    yield "few kinds", ss.Spectrum(1, match="jaccard"), words
    hollow = np.abs(noise + noise.T) * (1 - np.eye(size))
    for scale in (1e-100, 1, 1e100):
        matrix = hollow if takes_distances else noise + noise.T
        yield f"any matrix × {scale}", MATRIX, matrix * scale
    yield "a constant matrix", MATRIX, 0.1 * (1 - takes_distances * np.eye(size))


def targets(model, size, random):
    if is_classifier(model):
        return [np.zeros(size, int), np.arange(size) % 2, np.arange(size) % 3]
    if model.__sklearn_tags__().target_tags.required:
        numbers = random.normal(size=size)
        return [np.full(size, 0.1), numbers, numbers * 1e-200, numbers * 1e55, numbers * 1e200]
    return [None]


def results(model, items):
    for name in ("predict", "decision_function", "predict_proba", "transform"):
        if hasattr(model, name):
            found = getattr(model, name)(items)
            assert found.shape[0] == len(items)
            yield found.data if sparse.issparse(found) else found
    if isinstance(model, learn.GaussianProcessRegressor):
        yield model.predict(items, return_std=True, diagonal=np.ones(len(items)))[1]
    if hasattr(model, "linkage_"):
        yield model.linkage_


def outcome(model, items, target):
    """A refusal must be ours, in which a colon comes before the way out."""
    try:
        found = list(results(model.fit(items, target), items))
    except (ValueError, TypeError) as error:
        is_ours = ": " in str(error) and not isinstance(error, np.linalg.LinAlgError)
        return "refused" if is_ours else repr(error)
    if hasattr(model, "n_clusters") and len(set(model.labels_)) != model.n_clusters:
        return "a cluster is empty"
    is_finite = all(np.isfinite(values).all() for values in found)
    return "finite" if is_finite else "not finite"


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda model: type(model).__name__)
def test_degenerate_input_gives_finite_results_or_is_refused(estimator):
    random, outcomes = np.random.default_rng(0), {}
    for size in (1, 3, 12):
        for name, measure, items in inputs(size, random, estimator.takes_distances):
            for number, target in enumerate(targets(estimator, size, random)):
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    model = clone(estimator).set_params(measure=measure)
                    outcomes[size, name, number] = outcome(model, items, target)
    assert {case: how for case, how in outcomes.items() if how not in ("finite", "refused")} == {}
    assert "finite" in outcomes.values()


@pytest.mark.parametrize(
    ("model", "scale"),
    [
        (learn.KernelRidge(ss.Linear(), normalize_y=True), 1e250),
        (learn.KNeighborsRegressor(ss.Linear(), 2), 1e250),
        (learn.LinearRidge(ss.Linear()), 1e250),
        (learn.OnEmbedding(ss.Linear(), Ridge()), 1e140),
        (learn.GaussianProcessRegressor(ss.Linear()), 1e140),
        (learn.SVR(ss.Linear(), normalize_y=True), 1e140),
    ],
)
def test_huge_targets_only_scale_the_predictions(model, scale):
    expected = model.fit(POINTS, POINTS[:, 0]).predict(POINTS)
    found = model.fit(POINTS, POINTS[:, 0] * scale).predict(POINTS)
    assert_allclose(found / scale, expected, atol=1e-2)


def test_targets_that_overflow_are_refused():
    with pytest.raises(ValueError, match="too large to square"):
        learn.evaluate(ss.Linear(), POINTS, POINTS[:, 0] * 1e200)
    with pytest.raises(ValueError, match="weights overflow"):
        learn.KernelRidge(ss.Linear(), alpha=1e-9).fit(POINTS, np.arange(12) * 1e305)


@pytest.mark.parametrize("scale", [1e-30, 1e-17, 1e18])
def test_nystroem_takes_any_scale_that_its_vectors_can_hold(scale):
    vectors = learn.Nystroem(ss.Linear()).fit_transform(POINTS * scale).astype(float) / scale
    assert_allclose(vectors @ vectors.T, POINTS @ POINTS.T, atol=1e-4)
    ridge = learn.LinearRidge(ss.Linear(), alpha=scale**2).fit(POINTS * scale, POINTS[:, 0])
    expected = learn.LinearRidge(ss.Linear()).fit(POINTS, POINTS[:, 0]).predict(POINTS)
    assert_allclose(ridge.predict(POINTS * scale), expected, atol=1e-4)


def test_a_discriminant_refuses_items_that_do_not_vary():
    with pytest.raises(ValueError, match="do not vary"):
        learn.OnEmbedding(ss.Linear(), LinearDiscriminantAnalysis()).fit([[0]] * 4, [0, 0, 1, 1])
