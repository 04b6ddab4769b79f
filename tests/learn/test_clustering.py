import io
import tracemalloc

import numpy as np
import pytest
import scipy.linalg
from Bio import Phylo
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score, silhouette_samples
from sklearn.metrics.pairwise import rbf_kernel

import structsim as ss
from structsim import learn
from structsim.learn import models, repair
from tests.conftest import EXAMPLES, ignore_notes

POINTS, BLOBS = make_blobs(90, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
APART = cdist(POINTS, POINTS)
NEEDS = {"butina": {"threshold": 4.5}, "components": {"threshold": 2}, "dbscan": {"eps": 2}}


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
        (learn.KMedoids("precomputed", 2), np.eye(3), "looks like a kernel"),
        (learn.KMedoids("precomputed", 2), np.eye(9, k=1) + np.eye(9, k=-1), "graph's weights"),
        (learn.DBSCAN("precomputed"), np.eye(3) - 1, "negative distance"),
        (learn.DivisiveClustering("precomputed"), np.tri(3, k=-1), "not symmetric"),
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


@pytest.mark.parametrize("method", models.METHODS)
def test_every_method_finds_three_blobs_and_their_medoids_and_places_new_items(method):
    result = learn.cluster(
        ss.Euclidean(), POINTS, method=method, max_clusters=5, **NEEDS.get(method, {})
    )
    assert adjusted_rand_score(result.labels, BLOBS) == 1
    assert_array_equal(result.labels[result.medoids], [0, 1, 2])
    assert_array_equal(result.model.predict(POINTS + 0.01), result.labels)
    from_matrix = learn.cluster(
        "precomputed", APART, method=method, max_clusters=5, **NEEDS.get(method, {})
    )
    assert adjusted_rand_score(from_matrix.labels, BLOBS) == 1


@pytest.mark.parametrize("by", ["centroid-silhouette", "eigengap", "penalty"])
@pytest.mark.parametrize("method", ["kmeans", "ward"])
def test_each_criterion_chooses_three_clusters(method, by):
    result = learn.cluster(ss.Euclidean(), POINTS, method=method, by=by)
    assert len(result.medoids) == max(result.merits, key=result.merits.get) == 3


def test_the_ratio_cuts_embedding_is_the_laplacians_with_unit_rows():
    gram = rbf_kernel(np.random.default_rng(0).normal(size=(500, 2)), gamma=2)
    model = learn.SpectralClustering("precomputed", 3, cut="ratio", random_state=0).fit(gram)
    vectors = np.linalg.eigh(np.diag(gram.sum(axis=1)) - gram)[1][:, :3]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert_allclose(model.embedding_ @ model.embedding_.T, vectors @ vectors.T, atol=0.01)


@pytest.mark.parametrize("cut", ["normalized", "ratio"])
def test_sparse_affinities_give_what_dense_ones_do(cut):
    points, truth = make_circles(900, noise=0.08, factor=0.4, random_state=0)
    kernel = ss.Gaussian(40)
    pairs = ss.close_pairs(kernel, points, threshold=1e-3)
    model = learn.SpectralClustering("precomputed", 2, cut=cut, random_state=0)
    assert adjusted_rand_score(model.fit_predict(pairs), model.fit_predict(pairs.toarray())) == 1
    labels = model.set_params(measure=kernel, n_neighbors=15).fit_predict(points)
    assert adjusted_rand_score(labels, truth) > 0.97


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_more_components_than_clusters_are_never_split(form):
    truth = np.repeat(range(4), [3, 9, 5, 2])
    with pytest.warns(ss.StructsimWarning, match="4 unconnected groups"):
        labels = learn.SpectralClustering("precomputed", 3).fit_predict(
            form(1.0 * (truth[:, None] == truth))
        )
    assert_array_equal(labels, np.array([2, 0, 1, 2])[truth])


@pytest.mark.parametrize("eps", [0.3, 0.6])
def test_dbscan_equals_scikit_learns(eps):
    expected = DBSCAN(eps, min_samples=3).fit_predict(POINTS)
    assert_array_equal(
        learn.DBSCAN(ss.Euclidean(), eps, min_samples=3).fit_predict(POINTS), expected
    )
    assert_array_equal(learn.DBSCAN("precomputed", eps, min_samples=3).fit_predict(APART), expected)


@pytest.mark.parametrize("linkage", ["single", "complete", "average", "centroid", "ward"])
def test_a_tree_equals_scipys_and_its_newick_keeps_names_and_heights(linkage):
    model = learn.AgglomerativeClustering(ss.Euclidean(), 7, linkage=linkage).fit(POINTS)
    expected = hierarchy.linkage(POINTS, linkage)
    assert_allclose(model.linkage_, expected)
    assert len(set(model.labels_)) == 7
    names = ["a (b), c:d", *(f"item_{n}" for n in range(89))]
    tree = Phylo.read(io.StringIO(model.newick(names)), "newick")
    assert {leaf.name for leaf in tree.get_terminals()} == set(names)
    assert tree.distance(*names[:2]) == pytest.approx(hierarchy.cophenet(expected)[0])


def diana(apart, members):
    """Every cluster with its diameter."""
    if len(members) == 1:
        return {}
    rest, gone = list(members), []

    def gain(item):
        return apart[item, rest].sum() / (len(rest) - 1) - (apart[item, gone].mean() if gone else 0)

    while len(rest) > 1 and gain(best := max(rest, key=gain)) > 1e-9:
        rest.remove(best)
        gone.append(best)
    own = {frozenset(members): apart[np.ix_(members, members)].max()}
    return own | diana(apart, sorted(gone)) | diana(apart, rest)


def test_the_divisive_tree_is_dianas():
    linkage = learn.DivisiveClustering("precomputed").fit(APART).linkage_
    nodes = hierarchy.to_tree(linkage, rd=True)[1][90:]
    assert {frozenset(n.pre_order()): n.dist for n in nodes} == diana(APART, list(range(90)))
    assert len(set(learn.DivisiveClustering(ss.Delta(), 3).fit_predict(list("aaaaaa")))) == 3


def test_no_swap_of_a_medoid_helps():
    model = learn.KMedoids(ss.Euclidean(), 5, random_state=0).fit(POINTS)
    for place, item in np.ndindex(5, 90):
        swapped = np.where(np.arange(5) == place, item, model.medoid_indices_)
        assert APART[swapped].min(axis=0).sum() >= model.inertia_ - 1e-9


def test_kmedians_ends_with_medians_and_nearest_centres():
    model = learn.KMedians(5, random_state=0).fit(POINTS)
    assert_array_equal(cdist(POINTS, model.cluster_centers_, "cityblock").argmin(1), model.labels_)
    assert_allclose(model.cluster_centers_[2], np.median(POINTS[model.labels_ == 2], axis=0))


def test_silhouettes_and_medoids_follow_their_definitions():
    labels = np.append(np.arange(88) % 3, [7, -1])
    found = learn.silhouettes(ss.Euclidean(), POINTS, labels)
    assert_allclose(found, [*silhouette_samples(POINTS[:89], labels[:89]), np.nan], atol=1e-9)
    apart = cdist(POINTS[:88], [POINTS[labels == c].mean(axis=0) for c in (0, 1, 2, 7)])
    is_own = np.eye(4, dtype=bool)[labels[:88]]
    own, other = apart[is_own], np.where(is_own, np.inf, apart).min(axis=1)
    found = learn.silhouettes("precomputed", APART, labels, by="centroid")
    assert_allclose(found[:88], (other - own) / np.maximum(own, other))
    assert learn.medoids("precomputed", APART, labels)[0] == 3 * APART[:88:3, :88:3].sum(1).argmin()


@ignore_notes
@pytest.mark.parametrize("method", models.METHODS)
def test_no_method_holds_more_than_one_extra_matrix(method):
    points = make_blobs(2100, 12, random_state=0)[0]
    options = {"method": method, "threads": 1, **NEEDS.get(method, {"n_clusters": 3})}
    learn.cluster(ss.Euclidean(), POINTS, **options)
    tracemalloc.start()
    learn.cluster(ss.Euclidean(), points, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.1 * 8 * len(points) ** 2
