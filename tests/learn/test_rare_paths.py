"""Options and sizes that few calls have, each against a plain computation."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn import gaussian_process
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score, silhouette_score

import structsim as ss
from structsim import learn

X = np.random.default_rng(0).normal(size=(30, 3))
Y, GRAM = np.arange(30) % 2, X @ X.T
WORDS = ["aab", "aac", "bbc", "bba", "cca", "ccb"]
QUICK = {"folds": 3, "bootstrap": 0, "C": [1]}


def test_a_clustering_shows_its_silhouette_without_the_noise():
    points = np.array([[0.0], [1], [10], [11], [50]])
    found = learn.cluster(ss.Euclidean(), points, method="dbscan", eps=2, min_samples=2)
    mean = silhouette_score(points[:4], [0, 0, 1, 1])
    assert repr(found) == f"<Clustering: 5 items in 2 clusters; mean silhouette {mean:.2f}>"
    assert repr(learn.cluster(ss.Euclidean(), points, 1)) == "<Clustering: 5 items in 1 cluster>"


def test_the_score_of_medoids_is_minus_the_distance_to_them():
    model = learn.KMedoids(ss.Euclidean(), 3, random_state=0).fit(X[:20])
    nearest = cdist(X[20:], X[model.medoid_indices_]).min(axis=1)
    assert_allclose(model.score(X[20:]), -nearest.sum())


def test_the_score_of_medians_is_minus_the_city_blocks_to_them():
    model = learn.KMedians(3, random_state=0).fit(X[:20])
    nearest = cdist(X[20:], model.cluster_centers_, "cityblock").min(axis=1)
    assert_allclose(model.score(X[20:]), -nearest.sum())


def test_a_trees_leaves_are_ids_or_else_positions():
    points = ss.Vectors([[0], [2]], ids=["a", "b"])
    for measure, items, names in (
        (ss.Euclidean(), points, "ab"),
        ("precomputed", 2 - 2 * np.eye(2), "01"),
    ):
        tree = learn.AgglomerativeClustering(measure).fit(items).newick()
        assert tree.strip() == "({}:1,{}:1);".format(*names)


def test_spectral_clustering_of_many_items_finds_their_blobs():
    blobs = np.arange(630) % 3
    points = np.random.default_rng(0).normal(size=(630, 3)) + 12 * np.eye(3)[blobs]
    model = learn.SpectralClustering(ss.Gaussian(0.1), 3, n_init=2, random_state=0)
    assert adjusted_rand_score(model.fit(points).labels_, blobs) == 1


def test_stopping_early_is_never_silent():
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        learn.KernelKMeans(ss.Linear(), 2, init=Y, max_iter=1).fit(X)
    with pytest.warns(ConvergenceWarning, match="a chosen SVM"):
        learn.evaluate(ss.Linear(), X, Y, model=learn.SVC(ss.Linear(), max_iter=1), **QUICK)


def test_eigenvectors_that_never_settle_are_reported_and_returned():
    blobs = np.arange(90) % 2
    points = np.random.default_rng(0).normal(size=(90, 2)) + 9 * blobs[:, None]
    model = learn.SpectralClustering(ss.Gaussian(0.1), 2, eigen_tol=1e-300, random_state=0)
    with pytest.warns(ConvergenceWarning, match="too close to tell apart"):
        assert adjusted_rand_score(model.fit(points).labels_, blobs) == 1


def test_transformers_name_their_columns():
    pca = learn.KernelPCA(ss.Linear(), 2).fit(X)
    assert list(pca.get_feature_names_out()) == ["kernelpca0", "kernelpca1"]
    named = learn.GramTransformer(ss.Spectrum(1)).fit(ss.Strings(WORDS, ids=list("uvwxyz")))
    assert list(named.get_feature_names_out()) == list("uvwxyz")
    bare = learn.GramTransformer("precomputed").fit(np.eye(2))
    assert list(bare.get_feature_names_out()) == ["0", "1"]


@pytest.mark.parametrize("most", [None, 2])
def test_a_features_name_is_that_of_its_column(most):
    words = ["abccccc", "abddd", "ab"]
    model = learn.FeatureTransformer(ss.Spectrum(1), max_features=most)
    counts, names = csr_array(model.fit_transform(words)).toarray(), model.get_feature_names_out()
    assert sorted(names) == list("cd" if most else "abcd")
    assert_array_equal(counts, [[word.count(name) for name in names] for word in words])


def test_a_linear_svm_explains_one_class_against_another():
    model = learn.LinearSVM(ss.Spectrum(1)).fit(WORDS, [0, 0, 1, 1, 2, 2])
    decisions, found = model.decision_function(WORDS), learn.explain(model, WORDS, of=2, against=0)
    assert_allclose([own.value for own in found], decisions[:, 2] - decisions[:, 0], atol=1e-6)
    assert repr(found[0]).endswith(f": {found[0].value:.4g} for 2>")


def test_a_table_of_word_scores_predicts_as_the_matrix_does(monkeypatch):
    monkeypatch.setattr("structsim.measures.string.gapped_kmer.WordScores.seconds", lambda *_: 0)
    letters = np.random.default_rng(0).choice(list("ACGT"), (12, 20))
    reads = ss.Strings([*map("".join, letters)], alphabet="dna")
    measure = ss.GappedKmer(6, 4).normalized()
    model = learn.KernelRidge(measure).fit(reads[:8], X[:8, 0])
    assert_allclose(model.predict(reads), ss.gram(measure, reads, reads[:8]) @ model.dual_coef_)
    changed = ss.Strings([letter + reads[9][1:] for letter in "ACGT"], alphabet="dna")
    effects = learn.letter_effects(model, reads[9:10])[0].effects[0]
    assert_allclose(effects, model.predict(changed) - model.predict(reads[9:10]), atol=1e-9)


def test_items_that_only_a_function_can_compare_are_not_duplicates():
    points = [SimpleNamespace(x=n % 2) for n in range(12)]
    result = learn.evaluate(
        ss.Function(lambda a, b: a == b), points, Y[:12], groups="duplicates", **QUICK
    )
    assert result.scores["accuracy"].mean == 1


def test_a_matrix_that_would_not_fit_gives_way_to_a_linear_model(monkeypatch):
    monkeypatch.setattr("structsim.learn.models.available_memory", lambda: 2**20)
    points = np.random.default_rng(0).normal(size=(3000, 2))
    with pytest.warns(ss.StructsimWarning, match="3,000 items would take .* more than is free"):
        model = learn.tune(ss.Linear(), points, points[:, 0], model="ridge")
    assert_allclose(model.predict(points[:5]), points[:5, 0], atol=0.01)


def test_vectors_go_into_a_gaussian_process_as_they_are():
    kernel = learn.GaussianProcessKernel(ss.Gaussian(0.5))
    ours, theirs = (
        gaussian_process.GaussianProcessRegressor(own, optimizer=None).fit(X[:20], Y[:20])
        for own in (kernel, gaussian_process.kernels.RBF(1))
    )
    assert_allclose(ours.predict(X[20:], True), theirs.predict(X[20:], True), atol=1e-8)
    assert (repr(kernel), kernel.is_stationary()) == (repr(kernel.measure), False)
    assert kernel.diag(X[:0]).shape == (0,)


def test_noise_estimated_on_a_sample_is_near_the_truth(monkeypatch):
    monkeypatch.setattr("structsim.learn.regression._MOST_ITEMS_FOR_NOISE", 100)
    random = np.random.default_rng(0)
    points = random.normal(size=(230, 3))
    target = points.sum(axis=1) + random.normal(0, 0.1, 230)
    model = learn.GaussianProcessRegressor(ss.Linear()).fit(points, target)
    assert model.noise_ == pytest.approx(0.01, rel=0.5)


def test_alignment_with_numbers_is_the_cosine_to_their_outer_product():
    ideal = np.outer(centred := X[:, 0] - X[:, 0].mean(), centred)
    cosine = np.vdot(GRAM, ideal) / np.linalg.norm(GRAM) / np.linalg.norm(ideal)
    assert_allclose(learn.alignment(GRAM, X[:, 0] + 7), cosine)


@pytest.mark.filterwarnings("ignore::structsim.StructsimWarning")
@pytest.mark.parametrize(
    ("target", "classes", "scored"),
    [
        (Y.astype(float), "[0, 1]", 30),
        (Y.astype(object), "[0, 1]", 30),
        (Y + 0.5, "['0.5', '1.5']", 30),
        (["a", "b", np.nan] * 10, "['a', 'b']", 20),
        ([0, 1, None] * 10, "[0, 1]", 20),
        ([0.0, 1.0, None] * 10, "[0, 1]", 20),
    ],
)
def test_classes_may_be_floats_or_objects_and_blanks_are_none(target, classes, scored):
    result = learn.evaluate(ss.Linear(), X, target, task="classification", **QUICK)
    assert (str(result.classes), len(result.truth)) == (classes, scored)


def test_a_class_that_only_test_items_have_is_a_mistake():
    with pytest.warns(ss.StructsimWarning, match="no training item has the class 'c'"):
        result = learn.evaluate(
            ss.Spectrum(1), WORDS[:4], list("aabb"), test=WORDS, test_y=list("aabbcc"), **QUICK
        )
    assert result.scores["accuracy"].mean == pytest.approx(4 / 6)


def test_compared_measures_share_the_first_ones_clusters():
    alone = learn.evaluate(ss.Linear(), X, Y, groups="cluster", **QUICK)
    first, second = learn.compare([ss.Linear(), ss.Gaussian(9.0)], X, Y, groups="cluster", **QUICK)
    assert_array_equal(first.decisions, alone.decisions)
    assert_array_equal(first.folds, second.folds)


def test_a_precomputed_matrix_is_split_by_its_own_clusters():
    blobs = np.arange(30) // 5
    matrix = (blobs[:, None] == blobs) + 0.01 * np.eye(30)
    result = learn.evaluate("precomputed", matrix, blobs % 2, groups="cluster", **QUICK)
    leaky = learn.evaluate("precomputed", matrix, blobs % 2, **QUICK)
    assert result.scores["accuracy"].mean < leaky.scores["accuracy"].mean == 1


def test_one_number_of_landmarks_in_a_grid_reaches_the_model():
    grid = {"n_landmarks": 5, "alpha": [1]}
    model = learn.tune(ss.Gaussian(0.5), X, X[:, 0], model="linear-ridge", grid=grid)
    plain = learn.LinearRidge(ss.Gaussian(0.5), alpha=1, n_landmarks=5).fit(X, X[:, 0])
    assert_allclose(model.predict(X), plain.predict(X), atol=1e-5)


def test_the_chosen_score_decides_among_settings():
    """The stronger penalty ranks just as well, and predicts far worse."""
    options = {"model": "ridge", "grid": {"alpha": [1e6, 1e-3]}}
    assert learn.tune(ss.Linear(), X, X[:, 0], scoring="mae", **options).chosen_ == {"alpha": 1e-3}
