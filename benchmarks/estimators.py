"""The estimators against their peers, with the same kernel on both sides.

A model is fitted, and then applied to as many new items.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import kmedoids
import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist
from sklearn import (
    cluster,
    decomposition,
    gaussian_process,
    kernel_approximation,
    kernel_ridge,
    linear_model,
    metrics,
    neighbors,
    svm,
)
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer, Normalizer

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work
from structsim import learn

_SIZES = (16, 2000)
_WIDTH, _GROUPS, _LANDMARKS = 20, 4, 256
_GAMMA = 0.02
KERNEL, DISTANCE = ss.Gaussian(_GAMMA), ss.Euclidean()
_RADIUS = 5.0


class Data(NamedTuple):
    items: np.ndarray
    new: np.ndarray
    classes: np.ndarray
    numbers: np.ndarray


def blobs(size, groups=_GROUPS):
    random = np.random.default_rng(0)
    classes = np.arange(size) % groups
    items, new = random.normal(size=(groups, _WIDTH))[classes] + random.normal(
        size=(2, size, _WIDTH)
    )
    return Data(items, new, classes, np.sin(items[:, 0]) + items[:, 1])


def _close(tolerance):
    return partial(np.allclose, rtol=tolerance, atol=tolerance)


def _same_products(ours, theirs):
    """Vectors that differ by a rotation are the same embedding."""
    return np.allclose(ours @ ours.T, theirs @ theirs.T, atol=0.1)


def _same_counts(ours, theirs):
    return not (ours @ ours[:50].T - theirs @ theirs[:50].T).count_nonzero()


def _same_clusters(ours, theirs):
    return metrics.adjusted_rand_score(ours, theirs) > 0.95


def _on_landmarks(size, estimator=None):
    mapping = kernel_approximation.Nystroem(
        gamma=_GAMMA, n_components=min(size, _LANDMARKS), random_state=0
    )
    return mapping if estimator is None else make_pipeline(mapping, estimator)


class _CentredGram:
    def fit(self, items, _):
        self._rows = partial(metrics.pairwise.rbf_kernel, Y=items, gamma=_GAMMA)
        self._centring = KernelCenterer().fit(self._rows(items))

    def transform(self, new):
        return self._centring.transform(self._rows(new))


class Model(NamedTuple):
    """``target`` is a field of ``Data``, and ``method`` is applied to the new items."""

    ours: object
    theirs: object
    target: str | None
    method: str
    agrees: Callable


def models(size):
    rbf, options = {"kernel": "rbf", "gamma": _GAMMA}, {"threads": THREADS}
    process = gaussian_process.GaussianProcessRegressor(
        gaussian_process.kernels.RBF((2 * _GAMMA) ** -0.5), alpha=0.1, optimizer=None
    )
    mapped = {"n_landmarks": _LANDMARKS, **options}
    classes, numbers = ("classes", "decision_function"), ("numbers", "predict")
    return [
        Model(learn.SVC(KERNEL, **options), svm.SVC(**rbf), *classes, _close(0.01)),
        Model(learn.NuSVC(KERNEL, **options), svm.NuSVC(**rbf), *classes, _close(0.01)),
        Model(learn.SVR(KERNEL, **options), svm.SVR(**rbf), *numbers, _close(0.01)),
        Model(learn.NuSVR(KERNEL, **options), svm.NuSVR(**rbf), *numbers, _close(0.01)),
        Model(
            learn.OneClassSVM(KERNEL, **options),
            svm.OneClassSVM(**rbf),
            None,
            "decision_function",
            _close(0.01),
        ),
        Model(
            learn.KernelRidge(KERNEL, **options),
            kernel_ridge.KernelRidge(**rbf),
            *numbers,
            _close(1e-8),
        ),
        Model(
            learn.GaussianProcessRegressor(KERNEL, alpha=0.1, **options),
            process,
            *numbers,
            _close(1e-8),
        ),
        Model(
            learn.KNeighborsClassifier(DISTANCE, **options),
            neighbors.KNeighborsClassifier(),
            "classes",
            "predict",
            np.array_equal,
        ),
        Model(
            learn.KNeighborsRegressor(DISTANCE, **options),
            neighbors.KNeighborsRegressor(),
            *numbers,
            _close(1e-8),
        ),
        Model(
            learn.LinearSVM(KERNEL, **mapped),
            _on_landmarks(size, svm.LinearSVC()),
            *classes,
            _close(0.02),
        ),
        Model(
            learn.LinearRidge(KERNEL, **mapped),
            _on_landmarks(size, linear_model.Ridge()),
            *numbers,
            _close(0.2),
        ),
        Model(
            learn.OnEmbedding(KERNEL, linear_model.Ridge(), n_components=8, **options),
            make_pipeline(decomposition.KernelPCA(8, **rbf), linear_model.Ridge()),
            *numbers,
            _close(1e-6),
        ),
        Model(
            learn.GramTransformer(KERNEL, center=True, **options),
            _CentredGram(),
            None,
            "transform",
            _close(1e-8),
        ),
        Model(
            learn.KernelPCA(KERNEL, 3, **options),
            decomposition.KernelPCA(3, **rbf),
            None,
            "transform",
            _close(1e-6),
        ),
        Model(
            learn.Nystroem(KERNEL, **mapped), _on_landmarks(size), None, "transform", _same_products
        ),
    ]


def clusterers(items):
    """Each has our estimator, the peer's name, its labels, and how labels are compared."""
    options = {"random_state": 0, "threads": THREADS}

    def no_worse(ours, theirs):
        """The two start at random, so their local optima differ."""
        score = partial(metrics.calinski_harabasz_score, items)
        return score(ours) >= 0.9 * score(theirs)

    def pam():
        distances = cdist(items, items)
        runs = [kmedoids.fasterpam(distances, _GROUPS, random_state=seed) for seed in range(5)]
        return min(runs, key=lambda run: run.loss).labels

    def tree(linkage):
        return hierarchy.fcluster(hierarchy.linkage(pdist(items), linkage), _GROUPS, "maxclust")

    def kernel_means():
        from tslearn.clustering import KernelKMeans

        model = KernelKMeans(_GROUPS, kernel="precomputed", n_init=10, random_state=0)
        return model.fit(metrics.pairwise.rbf_kernel(items, gamma=_GAMMA)).labels_

    def butina():
        from rdkit.ML.Cluster.Butina import ClusterData

        groups = ClusterData(cdist(items, items), len(items), _RADIUS, isDistData=True)
        found = np.empty(len(items), int)
        for label, members in enumerate(groups):
            found[list(members)] = label
        return found

    def labels(estimator):
        return "scikit-learn", partial(estimator.fit_predict, items)

    return [
        (learn.KernelKMeans(KERNEL, _GROUPS, **options), "tslearn", kernel_means, no_worse),
        (learn.Butina(DISTANCE, _RADIUS, threads=THREADS), "RDKit", butina, np.array_equal),
        (learn.KMedoids(DISTANCE, _GROUPS, **options), "kmedoids", pam, no_worse),
        (
            learn.SpectralClustering(KERNEL, _GROUPS, **options),
            *labels(cluster.SpectralClustering(_GROUPS, gamma=_GAMMA, random_state=0)),
            no_worse,
        ),
        (
            learn.DBSCAN(DISTANCE, _RADIUS, threads=THREADS),
            *labels(cluster.DBSCAN(_RADIUS)),
            np.array_equal,
        ),
        (
            learn.ConnectedComponents(DISTANCE, _RADIUS, threads=THREADS),
            *labels(cluster.DBSCAN(_RADIUS, min_samples=1)),
            np.array_equal,
        ),
        *(
            (
                learn.AgglomerativeClustering(DISTANCE, _GROUPS, linkage=name, threads=THREADS),
                "SciPy",
                partial(tree, name),
                _same_clusters,
            )
            for name in ("average", "single")
        ),
    ]


def _fit_and_apply(estimator, model, data):
    estimator.fit(data.items, model.target and getattr(data, model.target))
    return getattr(estimator, model.method)(data.new)


def on_vectors(size):
    data = blobs(size)
    for model in models(size):
        ours, theirs = (partial(_fit_and_apply, own, model, data) for own in model[:2])
        yield Work(
            f"`{type(model.ours).__name__}`, {size:,} items",
            ours,
            [Peer("scikit-learn", theirs, 1, model.agrees)],
        )
    for ours, name, theirs, agrees in clusterers(data.items):
        title = f"`{type(ours).__name__}` {getattr(ours, 'linkage', '')}".strip()
        peer = Peer(name, theirs, 1, agrees)
        yield Work(f"{title}, {size:,} items", partial(ours.fit_predict, data.items), [peer])


def _one_read(size):
    """The peer has explicit features, which is the quickest way to predict in scikit-learn."""
    letters = np.random.default_rng(0).choice(list("ACGT"), (size + 1, 100))
    new, *reads = map("".join, letters)
    classes = np.arange(size) % 2
    counter = CountVectorizer(analyzer="char", ngram_range=(6, 6))
    theirs = make_pipeline(counter, Normalizer(), svm.LinearSVC()).fit(reads, classes)
    ours = learn.LinearSVM(ss.Spectrum(6).normalized(), threads=THREADS).fit(reads, classes)
    return Work(
        f"`LinearSVM`, one read after a fit on {size:,}",
        partial(ours.decision_function, [new]),
        [Peer("scikit-learn", partial(theirs.decision_function, [new]), 1, _close(0.01))],
    )


def _counting(size):
    reads = list(map("".join, np.random.default_rng(0).choice(list("ACGT"), (size, 100))))
    counter = CountVectorizer(analyzer="char", ngram_range=(6, 6))
    peer = Peer("scikit-learn", partial(counter.fit_transform, reads), 1, _same_counts)
    for kind in (learn.FeatureTransformer, learn.KernelMap):
        ours = partial(kind(ss.Spectrum(6), threads=THREADS).fit_transform, reads)
        yield Work(f"`{kind.__name__}`, {size:,} reads", ours, [peer])


def works():
    for size in _SIZES:
        yield from on_vectors(size)
        yield from _counting(size)
        yield _one_read(size)
