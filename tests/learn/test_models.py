"""Ridge, Gaussian processes, neighbours and embeddings, against their definitions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition, gaussian_process, kernel_ridge, neighbors
from sklearn.base import clone, is_classifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline

import structsim as ss
from structsim import learn
from tests.conftest import EXAMPLES

RANDOM = np.random.default_rng(0)
TRAIN, NEW = RANDOM.normal(size=(2, 60, 3))
NUMBERS = np.sin(TRAIN[:, 0]) * 5 + 20 + RANDOM.normal(size=60) * 0.3
READS, KERNEL = ss.read(EXAMPLES / "synthetic_reads.fasta"), ss.Spectrum(6).normalized()


def test_ridge_equals_scikit_learns():
    expected = kernel_ridge.KernelRidge(0.3, kernel="rbf", gamma=0.2).fit(TRAIN, NUMBERS)
    model = learn.KernelRidge(ss.Gaussian(0.2), alpha=0.3).fit(TRAIN, NUMBERS)
    assert_allclose(model.predict(NEW), expected.predict(NEW))


@pytest.mark.parametrize("normalize_y", [False, True])
def test_a_gaussian_process_equals_scikit_learns(normalize_y):
    options, kernel = {"alpha": 0.1, "normalize_y": normalize_y}, ss.Gaussian(0.5)
    expected = gaussian_process.GaussianProcessRegressor(optimizer=None, **options).fit(
        TRAIN, NUMBERS
    )
    model = learn.GaussianProcessRegressor(kernel, **options).fit(TRAIN, NUMBERS)
    for wanted in ({"return_std": True}, {"return_cov": True}):
        for ours, theirs in zip(
            model.predict(NEW, **wanted), expected.predict(NEW, **wanted), strict=True
        ):
            assert_allclose(ours, theirs, atol=1e-7)
    model.set_params(measure="precomputed").fit(ss.gram(kernel, TRAIN), NUMBERS)
    assert_allclose(model.predict(ss.gram(kernel, NEW, TRAIN), True), expected.predict(NEW, True))


def test_a_gaussian_process_finds_the_noise():
    model = learn.GaussianProcessRegressor(ss.Gaussian(0.2)).fit(TRAIN[:, :1], NUMBERS)
    assert model.noise_**0.5 == pytest.approx(0.3, 0.25)


def test_an_indefinite_kernel_is_repaired_for_new_items_too():
    kernel = ss.RBF(ss.DTW(), 0.2)
    clip = learn.GramTransformer(kernel, repair="clip")
    expected = make_pipeline(clip, kernel_ridge.KernelRidge(0.1, kernel="precomputed"))
    with pytest.warns(ss.StructsimWarning, match="indefinite"):
        model = learn.KernelRidge(kernel, alpha=0.1).fit(TRAIN, NUMBERS)
    assert_allclose(model.predict(NEW), expected.fit(TRAIN, NUMBERS).predict(NEW))


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize(
    ("name", "target"),
    [("KNeighborsClassifier", np.arange(60) % 3), ("KNeighborsRegressor", NUMBERS)],
)
def test_neighbours_equal_scikit_learns(name, target, weights):
    new = np.vstack([NEW, TRAIN[:3]])
    expected = getattr(neighbors, name)(4, weights=weights).fit(TRAIN, target).predict(new)
    model = getattr(learn, name)(ss.Euclidean(), 4, weights=weights)
    assert_allclose(model.fit(TRAIN, target).predict(new), expected)
    model.set_params(measure="precomputed").fit(ss.distances(ss.Euclidean(), TRAIN), target)
    assert_allclose(model.predict(ss.distances(ss.Euclidean(), new, TRAIN)), expected)


def test_neighbours_are_not_drawn_to_large_items():
    model = learn.KNeighborsClassifier(ss.Spectrum(1), 1).fit(["ab", "a" * 9 + "c"], [0, 1])
    assert model.predict(["ab" * 9]) == 0


@pytest.mark.parametrize("items", [60, 600])
def test_kernel_pca_equals_scikit_learns_up_to_sign(items):
    train = RANDOM.normal(size=(items, 3)) * [3, 2, 1]
    expected = decomposition.KernelPCA(3, kernel="rbf", gamma=0.1, eigen_solver="dense").fit(train)
    model = learn.KernelPCA(ss.Gaussian(0.1), 3)
    assert_allclose(model.fit_transform(train), model.transform(train), atol=1e-8)
    assert_allclose(abs(model.transform(NEW)), abs(expected.transform(NEW)), atol=1e-7)


def test_kernel_pca_keeps_only_the_positive_part():
    assert learn.KernelPCA(ss.Linear(), None).fit_transform(TRAIN).shape == (60, 3)
    assert (learn.KernelPCA(ss.RBF(ss.DTW()), None).fit(TRAIN).eigenvalues_ > 0).all()


@pytest.mark.parametrize(
    "model",
    [
        learn.SVC(KERNEL, probability=True),
        learn.NuSVC(KERNEL),
        learn.KNeighborsClassifier(KERNEL),
        learn.OnEmbedding(KERNEL, GaussianNB()),
        learn.OnEmbedding(KERNEL, MultinomialNB(), embedding="features"),
        make_pipeline(learn.KernelPCA(KERNEL, 9), LogisticRegression()),
        make_pipeline(learn.FeatureTransformer(KERNEL), LogisticRegression()),
        learn.SVR(KERNEL),
        learn.NuSVR(KERNEL),
        learn.KernelRidge(KERNEL, normalize_y=True),
        learn.GaussianProcessRegressor(KERNEL),
        learn.KNeighborsRegressor(KERNEL),
    ],
    ids=lambda model: type(model).__name__,
)
def test_every_model_learns_in_scikit_learns_tools_from_collections_and_lists(model):
    target, classifies = (READS.target == "motif") * 1, is_classifier(model)
    scores = cross_val_score(model, READS, target, cv=3)
    assert_array_equal(cross_val_score(model, list(READS), target, cv=3), scores)
    assert scores.mean() > (0.6 if classifies else 0.1)
    key = next(key for key in model.get_params() if key.endswith("measure__k"))
    assert GridSearchCV(clone(model), {key: [1, 7]}, cv=3).fit(READS, target).best_params_[key] == 7


@pytest.mark.parametrize("estimator", [learn.KernelKMeans, learn.KMedoids])
def test_a_grid_search_scores_partitions_by_their_cost(estimator):
    search = GridSearchCV(estimator(ss.Linear(), random_state=0), {"n_clusters": [1, 5]}, cv=2)
    assert search.fit(TRAIN).best_params_ == {"n_clusters": 5}
    assert search.score(TRAIN) == pytest.approx(-search.best_estimator_.inertia_)
