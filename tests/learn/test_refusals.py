"""A request that cannot be met is refused, with the cause and the way out."""

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression

import structsim as ss
from structsim import learn
from tests.conftest import ignore_notes

pytestmark = ignore_notes
X = np.random.default_rng(0).normal(size=(12, 2))
Y, GRAM = np.arange(12) % 2, X @ X.T
LINEAR, EUCLIDEAN = ss.Linear(), ss.Euclidean()


def evaluated(y=Y, **options):
    return learn.evaluate(LINEAR, X, y, folds=2, bootstrap=0, **options)


def cut(weights):
    return learn.SpectralClustering("precomputed", 2).fit(csr_array(weights))


def process(**options):
    return learn.GaussianProcessRegressor("precomputed").fit(GRAM, Y).predict(GRAM, **options)


EVALUATING = {
    "pass the test items too": lambda: evaluated(test_y=Y),
    "no values for C: give some": lambda: evaluated(C=[]),
    "model knn has no parameter 'C' to tune": lambda: evaluated(model="knn", C=[1]),
    "give one n_landmarks": lambda: evaluated(model="linear-svm", grid={"n_landmarks": [2, 4]}),
    "groups has 2 values for 12 items": lambda: evaluated(groups=[0, 1]),
    "only molecules have scaffolds": lambda: evaluated(groups="scaffold"),
    "'acuracy'.*'accuracy'": lambda: evaluated(scoring="acuracy"),
    "'2' cannot be the positive class": lambda: evaluated(positive="2"),
    "positive class: that needs two": lambda: evaluated(np.arange(12) % 3, positive=1),
    "all 12 targets are 0.5": lambda: evaluated(np.full(12, 0.5), task="regression"),
    "item 11 is infinite": lambda: evaluated([*X[1:, 0], np.inf]),
    "name one of the classes": lambda: evaluated(np.arange(12) % 3).roc_curve(),
    "nu=0.99 is infeasible": lambda: evaluated(
        np.arange(12) < 4, model=learn.NuSVC(LINEAR, nu=0.99)
    ),
    "needs no embedding": lambda: learn.evaluate("precomputed", GRAM, Y, model="linear-svm"),
    "class of its own": lambda: learn.tune(LINEAR, X, list("abcdefghijkl")),
}
FITTING = {
    "no items to learn from": lambda: learn.SVC(ss.Jaccard()).fit([], []),
    "sample_weight must be 0 or more": lambda: learn.SVC(LINEAR).fit(X, Y, Y - 1),
    "not all 0": lambda: learn.SVC(LINEAR).fit(X, Y, 0 * Y),
    "without probability=True": lambda: (
        learn.SVC(LINEAR).fit(X, Y).set_params(probability=True).predict_proba(X)
    ),
    "needs the new items themselves": lambda: process(return_cov=True),
    "pass diagonal=": lambda: process(return_std=True),
    "matrix has no features": lambda: learn.FeatureTransformer("precomputed").fit(GRAM),
    r"Spectrum\(k=5.*finds no features": lambda: learn.FeatureTransformer(ss.Spectrum(5)).fit(
        ["a"]
    ),
    "'C' parameter": lambda: learn.OnEmbedding(LINEAR, LogisticRegression(C=-1)).fit(X, Y),
    "against itself": lambda: learn.feature_weights(
        learn.LinearSVM(ss.Spectrum(1)).fit(["a", "b"], [0, 1]), of=1, against=1
    ),
}
CLUSTERING = {
    r"\(2, 3\): an affinity is square": lambda: cut(np.ones((2, 3))),
    "row 1 of the matrix holds NaN": lambda: cut([[0, 1], [np.nan, 0]]),
    "item 1 has a negative": lambda: cut([[0, 1, 0], [1, 0, -1], [0, -1, 0]]),
    r"not symmetric: use W.maximum": lambda: cut(np.triu(np.ones((3, 3)))),
    "give only one": lambda: learn.SpectralClustering(LINEAR, 2, n_neighbors=2, n_landmarks=2).fit(
        X
    ),
    "too large to square": lambda: learn.AgglomerativeClustering("precomputed", linkage="ward").fit(
        1e200 * (1 - np.eye(3))
    ),
    "number of clusters itself": lambda: learn.cluster(EUCLIDEAN, X, 2, method="dbscan", eps=1),
    "needs three items": lambda: learn.cluster(EUCLIDEAN, X[:2]),
    "'n_int'.*'n_init'": lambda: learn.cluster(EUCLIDEAN, X, 2, n_int=3),
    "no items to cluster": lambda: learn.cluster(ss.Jaccard(), [], method="dbscan", eps=1),
    "0 or more, not -1": lambda: learn.DBSCAN(EUCLIDEAN, eps=-1).fit(X),
    "not NaN": lambda: learn.ConnectedComponents(EUCLIDEAN, np.nan).fit(X),
    "give at least two": lambda: learn.silhouettes(EUCLIDEAN, X, 0 * Y),
    "there are no items": lambda: learn.silhouettes(ss.Jaccard(), [], []),
    "12 leaves: give a name": lambda: learn.AgglomerativeClustering(EUCLIDEAN).fit(X).newick("ab"),
    "like a graph's weights": lambda: learn.KMedoids("precomputed", 2).fit(
        nx.adjacency_matrix(nx.path_graph(3))
    ),
    "k is 13, but there are only 12": lambda: (
        learn.KNeighborsClassifier("precomputed")
        .fit(1 - np.eye(12), Y)
        .kneighbors(np.ones((1, 12)), 13)
    ),
}
REFUSALS = EVALUATING | FITTING | CLUSTERING


@pytest.mark.parametrize("words", REFUSALS)
def test_a_refusal_says_why(words):
    with pytest.raises(ValueError, match=words):
        REFUSALS[words]()


def test_a_model_of_scikit_learn_is_pointed_to_its_wrapper():
    with pytest.raises(TypeError, match="wrap one of scikit-learn's in OnEmbedding"):
        evaluated(model=LogisticRegression())


def test_clusters_of_a_precomputed_matrix_take_no_new_items():
    model = learn.cluster("precomputed", GRAM, 2).model
    with pytest.raises(TypeError, match="own estimator with 'precomputed'"):
        model.predict(GRAM)
