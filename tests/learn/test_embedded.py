"""``OnEmbedding`` passes each call on to its estimator."""

from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression

import structsim as ss
from structsim import learn

TEXTS = ["aaa", "aab", "bbb", "bba"]


def test_it_clusters():
    labels = learn.OnEmbedding(ss.Spectrum(1), KMeans(2)).fit_predict(TEXTS)
    assert labels[0] == labels[1] != labels[2] == labels[3]


def test_it_decides_on_plain_counts_where_no_scaling_gives_the_cosine():
    measure = ss.Spectrum(1, match="min")
    plain, normalized = (
        learn.OnEmbedding(own, LogisticRegression(), embedding="features")
        .fit(TEXTS, [0, 0, 1, 1])
        .decision_function(TEXTS)
        for own in (measure, measure.normalized())
    )
    assert plain.tolist() == normalized.tolist()
    assert (plain > 0).tolist() == [False, False, True, True]
