import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel

import structsim as ss
from structsim import learn
from structsim.learn import repair
from tests.conftest import EXAMPLES


@pytest.mark.parametrize("seed", range(5))
def test_kernel_kmeans_with_a_linear_kernel_is_lloyds(seed):
    points, new = np.random.default_rng(seed).normal(size=(2, 200, 3))
    expected = KMeans(6, init=points[:6], n_init=1, tol=0).fit(points)
    model = learn.KernelKMeans("precomputed", 6, init=np.arange(6)).fit(points @ points.T)
    assert_array_equal(model.labels_, expected.labels_)
    assert model.inertia_ == pytest.approx(expected.inertia_)
    assert_array_equal(model.predict(points @ points.T), model.labels_)
    assert_array_equal(model.predict(new @ points.T), expected.predict(new))


@pytest.mark.parametrize("init", ["k-means++", np.zeros(12, int), [0, 0, 0, 0, 0]])
def test_no_cluster_is_empty_even_with_fewer_distinct_items_than_clusters(init):
    model = learn.KernelKMeans(ss.Jaccard(), 5, init=init, random_state=0).fit([{1}, {2}, {3}] * 4)
    assert set(model.labels_) == set(range(5))
    assert model.inertia_ == 0


def test_restarts_help_and_do_not_depend_on_the_threads():
    gram = rbf_kernel(np.random.default_rng(0).normal(size=(400, 5)))

    def fit(**params):
        return learn.KernelKMeans("precomputed", 9, random_state=1, **params).fit(gram)

    assert fit(n_init=20).inertia_ < fit(n_init=1).inertia_
    assert_array_equal(fit(threads=1).labels_, fit(threads=3).labels_)


def test_kmeans_plus_plus_finds_small_far_clusters_in_one_start():
    points, truth = make_blobs(
        [300, 3, 3, 3], centers=np.eye(4) * 100, n_features=4, random_state=0
    )
    model = learn.KernelKMeans("precomputed", 4, n_init=1, random_state=0)
    assert adjusted_rand_score(model.fit_predict(points @ points.T), truth) == 1


@pytest.mark.parametrize("in_full", [2000, 10])
def test_an_indefinite_kernel_is_repaired_for_new_rows_too(monkeypatch, in_full):
    monkeypatch.setattr(repair, "_MOST_ITEMS_IN_FULL", in_full)
    random = np.random.default_rng(0)
    axes = np.linalg.qr(random.normal(size=(90, 6)))[0]
    points, negative = axes[:, :3] * [3, 2, 1], axes[:, 3:] * 1.5
    gram = points @ points.T - negative @ negative.T
    before = gram.copy()
    with pytest.warns(ss.StructsimWarning, match="indefinite"):
        model = learn.KernelKMeans("precomputed", 4, init=np.arange(4)).fit(gram)
    assert_array_equal(
        model.labels_, KMeans(4, init=points[:4], n_init=1, tol=0).fit(points).labels_
    )
    assert_array_equal(model.predict(gram), model.labels_)
    assert_array_equal(gram, before)


@pytest.mark.parametrize("size", [30, 700])
def test_the_spectral_embedding_spans_the_normalised_cuts_eigenvectors(size):
    gram = rbf_kernel(np.random.default_rng(0).normal(size=(size, 4)), gamma=0.5)
    model = learn.SpectralClustering("precomputed", 5, eigen_tol=1e-9, random_state=0).fit(gram)
    affinity = gram - np.eye(size)
    expected = scipy.linalg.eigh(affinity, np.diag(affinity.sum(axis=1)))[1][:, -5:]
    assert_allclose(scipy.linalg.subspace_angles(model.embedding_, expected), 0, atol=1e-6)


def test_spectral_clustering_separates_rings():
    points, truth = make_circles(600, noise=0.04, factor=0.4, random_state=0)
    labels = learn.SpectralClustering("precomputed", 2, random_state=0).fit_predict(
        rbf_kernel(points, gamma=60)
    )
    assert adjusted_rand_score(labels, truth) == 1


@pytest.mark.parametrize("diagonal", [0, 1])
def test_spectral_clustering_finds_every_component_of_equal_cliques(diagonal):
    truth = np.arange(600) % 6
    gram = (truth[:, None] == truth) - np.eye(600) * (1 - diagonal)
    labels = learn.SpectralClustering("precomputed", 6, random_state=0).fit_predict(gram)
    assert adjusted_rand_score(labels, truth) == 1


def test_an_item_like_no_other_is_reported_and_spoils_nothing():
    with pytest.warns(ss.StructsimWarning, match="1 item"):
        labels = learn.SpectralClustering(ss.Jaccard(), 2).fit_predict(
            [{1}, {1, 2}, {5}, {5, 6}, {9}]
        )
    assert adjusted_rand_score(labels[:4], [0, 0, 1, 1]) == 1


@pytest.mark.parametrize("estimator", [learn.KernelKMeans, learn.SpectralClustering])
def test_a_measure_and_its_matrix_give_the_same_clusters(estimator):
    molecules = ss.read(EXAMPLES / "synthetic_molecules.csv")
    direct = estimator(ss.Morgan(), 4, random_state=0).fit_predict(molecules)
    gram = ss.gram(ss.Morgan(), molecules)
    assert_array_equal(estimator("precomputed", 4, random_state=0).fit_predict(gram), direct)


@pytest.mark.parametrize(
    ("model", "matrix", "message"),
    [
        (learn.KernelKMeans("precomputed", 3), np.eye(2), "3 clusters of 2 items"),
        (learn.KernelKMeans("precomputed", 0), np.eye(2), "at least 1"),
        (learn.KernelKMeans("precomputed", 2, init=[0, 7]), np.eye(3), "init must be"),
        (learn.KernelKMeans("precomputed", 2, init="random"), np.eye(3), "init must be"),
        (learn.SpectralClustering("precomputed", 3), np.eye(2), "3 clusters of 2 items"),
        (learn.SpectralClustering("precomputed", 2), 1 - np.eye(4), "looks like distances"),
        (learn.SpectralClustering("precomputed", 2), 2 * np.eye(4) - 1, "negative"),
    ],
)
def test_bad_input_is_named(model, matrix, message):
    with pytest.raises(ValueError, match=message):
        model.fit(matrix)
