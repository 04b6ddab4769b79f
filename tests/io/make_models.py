"""Write a model of each kind, with what it predicts: ``python -m tests.io.make_models``.

Every later version must load these files, so existing ones are never written again.
"""

import json
import warnings
from collections import Counter
from pathlib import Path

import networkx as nx
import numpy as np

import structsim as ss
from structsim import learn
from structsim.learn.models import from_library

FOLDER = Path(__file__).parent / "models"


def _graph(size):
    graph = nx.path_graph(size, nx.DiGraph)
    nx.set_node_attributes(graph, {node: ("atom", node % 3) for node in graph}, "kind")
    nx.set_edge_attributes(graph, 0.5, "weight")
    return graph


_STEPS = range(2, 14)
ITEMS = {
    "molecules": [f"{'C' * n}{['O', 'c1ccccc1', '[NH3+]'][n % 3]}" for n in _STEPS],
    "graphs": [_graph(n) for n in _STEPS],
    "dna": ["ACGT" * n + "ttgaN" + "GGCA"[n % 4 :] * 4 for n in _STEPS],
    "text": ["é" * n + "ab" * (n % 4 + 1) for n in _STEPS],
    "sets": [Counter({n % 3: n / 2, "a": 1, (n % 2, "b"): 2}) for n in _STEPS],
    "series": [np.sin(np.arange(2 * n + 6).reshape(-1, 2) * n / 7) for n in _STEPS],
    "vectors": [[n, n * n % 7, n % 3] for n in _STEPS],
    "records": [{"drug": "C" * n, "site": ("x", n % 3)} for n in _STEPS],
}
COLLECT = {
    "molecules": ss.Molecules,
    "graphs": lambda graphs: ss.Graphs(graphs, node_label="kind"),
    "dna": lambda reads: ss.Strings(reads, "dna", skip_masked=True),
}
CLASSES, NUMBERS = ["low", "mid", "high"] * 3, np.arange(9) ** 1.5
WL, TEXT = ss.WeisfeilerLehman(2).normalized(), ss.Spectrum(2).normalized()
RECORDS = ss.Part("drug", ss.Morgan()) + 0.5 * ss.Part("site", ss.Delta()) ** 2
MODELS = {
    "svc": (learn.SVC(ss.Morgan(), C=10, probability=True), "molecules", CLASSES),
    "hard-margin": (learn.SVC(WL, C=np.inf), "graphs", np.arange(9) // 5),
    "nu-svc": (learn.NuSVC(ss.GappedKmer(6, 4, 2).normalized()), "dna", np.arange(9) > 4),
    "svr": (learn.SVR(ss.RBF(ss.DTW()), normalize_y=True), "series", NUMBERS),
    "nu-svr": (learn.NuSVR(RECORDS), "records", NUMBERS),
    "linear-svm": (learn.LinearSVM(WL), "graphs", CLASSES),
    "linear-ridge": (learn.LinearRidge(ss.Morgan(), n_landmarks=5), "molecules", NUMBERS),
    "one-class": (learn.OneClassSVM(ss.Jaccard()), "sets", None),
    "ridge": (learn.KernelRidge(ss.RBF(ss.Mahalanobis())), "vectors", NUMBERS),
    "gp": (learn.GaussianProcessRegressor(ss.GlobalAlignment()), "series", NUMBERS),
    "knn-classes": (learn.KNeighborsClassifier(ss.Levenshtein(), 1), "text", CLASSES),
    "knn-numbers": (learn.KNeighborsRegressor(ss.ShortestPath(), 3), "graphs", NUMBERS),
    "kmeans": (learn.KernelKMeans(WL, 3, random_state=0), "molecules", None),
    "kmedoids": (learn.KMedoids(ss.DTW(), 3, random_state=0), "series", None),
    "kmedians": (learn.KMedians(3, random_state=0), "vectors", None),
    "spectral": (learn.SpectralClustering(TEXT, 2, random_state=0), "text", None),
    "dbscan": (learn.DBSCAN(ss.Euclidean(), 3, min_samples=2), "vectors", None),
    "components": (learn.ConnectedComponents(ss.Dice(), 0.7), "sets", None),
    "butina": (learn.Butina(ss.Morgan(chirality=True), 0.5), "molecules", None),
    "agglomerative": (learn.AgglomerativeClustering(ss.Levenshtein(), 3), "dna", None),
    "divisive": (learn.DivisiveClustering(ss.Manhattan(), 3), "vectors", None),
    "on-pca": (
        learn.OnEmbedding(WL, from_library("Ridge"), n_components=3),
        "molecules",
        NUMBERS,
    ),
    "naive-bayes": (
        learn.OnEmbedding(TEXT, from_library("MultinomialNB"), embedding="features"),
        "text",
        CLASSES,
    ),
    "kernel-pca": (learn.KernelPCA(ss.Gaussian()), "vectors", None),
}
DATABASES = {
    "morgan": (ss.Morgan(), "molecules"),
    "wl": (ss.WeisfeilerLehman(2), "graphs"),
    "spectrum": (ss.Spectrum(4), "dna"),
    "jaccard": (ss.Jaccard(), "sets"),
    "alignment": (ss.GlobalAlignment(), "series"),
}


def prepared(name):
    measure, kind = DATABASES[name]
    items = COLLECT.get(kind, measure.collect)(ITEMS[kind][:9])
    return ss.Database(measure, items.annotate(target=range(9)))


def fitted(name):
    model, kind, target = MODELS[name]
    return model.fit(COLLECT.get(kind, list)(ITEMS[kind][:9]), target)


def answers(name, model):
    new = ITEMS[MODELS[name][1]][6:]
    methods = ("predict", "decision_function", "predict_proba", "transform")
    found = {m: getattr(model, m)(new).tolist() for m in methods if hasattr(model, m)}
    return found | ({"std": model.predict(new, True)[1].tolist()} if name == "gp" else {})


if __name__ == "__main__":
    warnings.simplefilter("ignore", ss.StructsimWarning)
    for name in MODELS:
        if not (path := FOLDER / f"{name}.model").exists():
            ss.save(model := fitted(name), path)
            path.with_suffix(".json").write_text(json.dumps(answers(name, model)) + "\n")
    for name in DATABASES:
        if not (path := FOLDER / f"{name}.database").exists():
            ss.save(prepared(name), path)
