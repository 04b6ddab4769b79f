"""Kernel k-means against tslearn, and spectral clustering against scikit-learn."""

from functools import partial

import numpy as np
from sklearn.cluster import SpectralClustering
from sklearn.metrics import adjusted_rand_score

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data
from structsim import learn

_CLUSTERS = 8


def _tslearn(gram, starts):
    from tslearn.clustering import KernelKMeans

    model = KernelKMeans(
        _CLUSTERS, kernel="precomputed", n_init=starts, max_iter=300, random_state=0
    )
    return model.fit(gram).labels_


def _scikit_learn(gram, solver):
    model = SpectralClustering(
        _CLUSTERS, affinity="precomputed", eigen_solver=solver, random_state=0
    )
    return model.fit_predict(gram)


def _inertia(gram, labels):
    members = np.eye(_CLUSTERS)[labels]
    return gram.trace() - (((gram @ members) * members).sum(0) / members.sum(0)).sum()


def works():
    graphs = real_data("graphs/NCI1")[:4000]
    gram = ss.gram(ss.WeisfeilerLehman(match="min").normalized(), graphs)
    options = {"random_state": 0, "threads": THREADS}

    def no_worse(ours, theirs):
        """The two start at random, so their local optima differ."""
        return _inertia(gram, ours) <= 1.01 * _inertia(gram, theirs)

    def same_clusters(ours, theirs):
        return adjusted_rand_score(ours, theirs) > 0.95

    for starts in (1, 10):
        means = learn.KernelKMeans("precomputed", _CLUSTERS, n_init=starts, **options)
        yield Work(
            f"kernel k-means, 4,000 of NCI1, `n_init={starts}`",
            partial(means.fit_predict, gram),
            [Peer("tslearn", partial(_tslearn, gram, starts), 30, no_worse)],
        )
    yield Work(
        "spectral clustering, 4,000 of NCI1",
        partial(learn.SpectralClustering("precomputed", _CLUSTERS, **options).fit_predict, gram),
        [
            Peer("scikit-learn", partial(_scikit_learn, gram, None), 4, same_clusters),
            Peer("scikit-learn, lobpcg", partial(_scikit_learn, gram, "lobpcg"), 2, same_clusters),
        ],
    )
