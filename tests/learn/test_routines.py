"""The compiled routines under the estimators, against libraries and definitions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import KernelCenterer

import structsim as ss
from structsim import learn
from structsim.engine.workers import Workers
from structsim.learn import symmetric
from structsim.learn.tasks import Classification, Regression


def tied_distances(seed):
    random = np.random.default_rng(seed)
    return pdist(0.1 * random.integers(seed % 4 + 1, size=(random.integers(4, 40), 3)))


@pytest.mark.parametrize("linkage", ["single", "complete", "average", "ward"])
def test_a_tree_breaks_ties_as_scipy_does_and_leaves_the_matrix_alone(linkage):
    model = learn.AgglomerativeClustering("precomputed", linkage=linkage)
    for distances in map(tied_distances, range(20)):
        found = model.fit(matrix := squareform(distances)).linkage_
        assert_allclose(found, hierarchy.linkage(distances, linkage))
        assert_array_equal(matrix, squareform(distances))


@pytest.mark.parametrize("clusters", [1, 2, 4])
def test_no_swap_improves_the_medoids(clusters):
    for matrix in (squareform(tied_distances(seed)) for seed in range(12)):
        model = learn.KMedoids("precomputed", clusters, n_init=1, random_state=0).fit(matrix)
        for leaving in range(clusters):
            others = matrix[np.delete(model.medoid_indices_, leaving)].min(axis=0, initial=np.inf)
            assert np.minimum(matrix, others).sum(axis=1).min() >= model.inertia_ - 1e-9


@pytest.mark.parametrize("size", [1, 4, 11, 12, 13, 70])
def test_the_symmetric_product_leaves_out_the_diagonal(size, monkeypatch):
    monkeypatch.setattr(symmetric, "_CELLS_PER_PART", 100)
    matrix, vectors = np.random.default_rng(0).normal(size=(2, size, size))
    matrix += matrix.T
    found = symmetric.off_diagonal_product(vectors[:2], matrix, Workers(2))
    assert_allclose(found, vectors[:2] @ (matrix - np.diag(matrix.diagonal())), atol=1e-12)


@pytest.mark.parametrize(("groups", "copies"), [(40, 1), (6, 60), (360, 1)])
def test_pca_finds_every_copy_of_a_repeated_eigenvalue(groups, copies):
    model = learn.KernelPCA(ss.Linear(), 3).fit(np.eye(groups).repeat(copies, axis=0))
    assert_allclose(model.eigenvalues_, [copies] * 3)


def tied_words(seed):
    random = np.random.default_rng(seed)
    return ["".join(random.choice(list("abcdef"), random.integers(3, 7))) for _ in range(90)]


@pytest.mark.parametrize("seed", range(4))
def test_ties_fall_on_the_axes_that_saved_models_were_fitted_on(seed):
    measure, words = ss.Spectrum(3).normalized(), tied_words(seed)
    gram = ss.gram(measure, words)
    means = gram.mean(axis=0)
    centred = gram - means - (means - means.mean())[:, None]
    values, vectors = linalg.eigh(centred.T, subset_by_index=(30, 89))
    found = learn.KernelPCA(measure, 60).fit_transform(words)
    assert_allclose(np.abs(found), np.abs(vectors * np.sqrt(values))[:, ::-1], atol=1e-9)
    factor, pivots, rank, _ = linalg.lapack.dpstrf(gram, tol=1e-5)
    found = learn.Nystroem(measure).fit_transform(words)
    assert_allclose(found[pivots - 1], np.triu(factor)[:rank].T, atol=1e-4)


def test_a_centred_repair_takes_the_directions_that_saved_models_had():
    points = np.random.default_rng(0).normal(size=(30, 3))
    gram, rows = points @ points.T, np.eye(30)[:5]
    centre = KernelCenterer().fit(gram)
    centred = centre.transform(gram)
    repair = learn.GramTransformer("precomputed", repair="clip").fit((centred + centred.T) / 2)
    both = learn.GramTransformer("precomputed", center=True, repair="clip").fit(gram)
    assert_allclose(both.transform(rows), repair.transform(centre.transform(rows)), atol=1e-12)


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize(
    ("kind", "splitter"), [(Classification, StratifiedKFold), (Regression, KFold)]
)
def test_folds_are_scikit_learns(kind, splitter):
    for seed in range(8):
        target = np.random.default_rng(seed).choice(4, 53, p=[0.05, 0.4, 0.15, 0.4])
        found = kind(target, 53).splits(np.arange(53), 5, seed, None)
        expected = splitter(5, shuffle=True, random_state=seed).split(target, target)
        assert_array_equal(*([np.concatenate(pair) for pair in own] for own in (found, expected)))
