"""Vector distances against SciPy and scikit-learn."""

from functools import partial

import numpy as np
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import pairwise_distances

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work


def scipy_distances(vectors, name, **options):
    return squareform(pdist(vectors, name, **options))


def _whitened(vectors):
    """Both libraries' own Mahalanobis distances take minutes."""
    factor = np.linalg.cholesky(np.linalg.inv(np.cov(vectors.T)))
    return pairwise_distances(vectors @ factor)


def works():
    vectors = np.random.default_rng(0).normal(size=(5000, 100))
    for measure, name, options in (
        (ss.Euclidean(), "euclidean", {}),
        (ss.Cosine(), "cosine", {}),
        (ss.Manhattan(), "cityblock", {}),
        (ss.Chebyshev(), "chebyshev", {}),
        (ss.Hamming(relative=True), "hamming", {}),
        (ss.Minkowski(3), "minkowski", {"p": 3}),
        (ss.Mahalanobis(), "", {}),
    ):
        items = vectors.round() if name == "hamming" else vectors
        peers = [Peer("SciPy", partial(scipy_distances, items, name, **options), 1, warm_up=False)]
        if name in ("euclidean", "cosine"):  # BLAS has the threads; its other distances are SciPy's
            peers = [Peer("scikit-learn", partial(pairwise_distances, items, metric=name), 1)]
        if not name:
            peers = [Peer("scikit-learn, whitened", partial(_whitened, items), 1)]
        ours = partial(ss.distances, measure, items, threads=THREADS)
        yield Work(f"{type(measure).__name__}, 5,000 × 100", ours, peers)
