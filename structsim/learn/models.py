"""The models and clustering methods by name, each with the settings that tuning tries."""

import functools
import importlib
import math
from collections.abc import Callable, Sequence
from typing import Any

from structsim.data.collection import Collection
from structsim.data.vectors import Vectors
from structsim.engine.machine import available_memory, format_bytes
from structsim.learn.agglomerative import LINKAGES
from structsim.learn.butina import Butina
from structsim.learn.density import DBSCAN, ConnectedComponents
from structsim.learn.embedded import OnEmbedding
from structsim.learn.estimator import MeasureEstimator
from structsim.learn.kmeans import KernelKMeans
from structsim.learn.linear import LinearRidge, LinearSVM
from structsim.learn.neighbours import KNeighborsClassifier, KNeighborsRegressor
from structsim.learn.partitioning import KMedians, KMedoids
from structsim.learn.regression import GaussianProcessRegressor, KernelRidge
from structsim.learn.spectral import SpectralClustering
from structsim.learn.svc import SVC, NuSVC
from structsim.learn.svm import SVR, NuSVR
from structsim.learn.trees import AgglomerativeClustering, DivisiveClustering
from structsim.measures.base import Measure
from structsim.measures.defaults import as_kernel
from structsim.messages import check_choice, notify, suggestion

Grid = dict[str, Sequence[Any]]
_MATRIX = "precomputed"
_NEIGHBOURS: Grid = {"n_neighbors": (1, 3, 5, 9)}
_CLUSTERING_COMPONENTS = 10
_CLUSTERING_LANDMARKS = 1024
# Tuning an SVM on more takes hours, however much memory there is.
MOST_FOR_MATRIX = 20_000
_INSIST = "embedding='matrix' (--embedding matrix) insists on the matrix"

# scikit-learn's estimators that may stand on an embedding in a model file, and their modules.
LIBRARY = {
    "GaussianNB": "naive_bayes",
    "MultinomialNB": "naive_bayes",
    "BernoulliNB": "naive_bayes",
    "LinearDiscriminantAnalysis": "discriminant_analysis",
    "LogisticRegression": "linear_model",
    "Ridge": "linear_model",
    "LinearSVC": "svm",
    "DecisionTreeClassifier": "tree",
    "DecisionTreeRegressor": "tree",
    "RandomForestClassifier": "ensemble",
    "RandomForestRegressor": "ensemble",
    "KMeans": "cluster",
    "GaussianMixture": "mixture",
}


def from_library(name: str, **params: Any) -> Any:
    """Imported on demand, since together they take a second."""
    return getattr(importlib.import_module(f"sklearn.{LIBRARY[name]}"), name)(**params)


def _embedded(name: str, grid: Grid | None = None, **params: Any) -> tuple[MeasureEstimator, Grid]:
    settings = {f"estimator__{key}": values for key, values in (grid or {}).items()}
    return OnEmbedding(_MATRIX, from_library(name, **params)), settings


_MODELS: dict[str, dict[str, Callable[[], tuple[MeasureEstimator, Grid]]]] = {
    "classification": {
        "svm": lambda: (SVC(_MATRIX), {"C": (1.0, 10.0, 100.0, 0.1, 1000.0)}),
        "nu-svm": lambda: (NuSVC(_MATRIX), {"nu": (0.5, 0.3, 0.15, 0.05, 0.01)}),
        "hard-margin": lambda: (SVC(_MATRIX, C=math.inf), {}),
        "linear-svm": lambda: (LinearSVM(_MATRIX), {"C": (0.3, 0.03, 3.0)}),  # type: ignore[arg-type]
        "knn": lambda: (KNeighborsClassifier(_MATRIX), _NEIGHBOURS),
        "naive-bayes": lambda: _embedded("GaussianNB"),
        "lda": lambda: _embedded("LinearDiscriminantAnalysis"),
        "logistic": lambda: _embedded(
            "LogisticRegression", {"C": (10.0, 1.0, 100.0)}, max_iter=2000
        ),
        "tree": lambda: _embedded("DecisionTreeClassifier", {"min_samples_leaf": (5, 1, 20)}),
        "forest": lambda: _embedded("RandomForestClassifier", n_estimators=200),
    },
    "regression": {
        "svm": lambda: (SVR(_MATRIX, epsilon=0.05, normalize_y=True), {"C": (1.0, 10.0, 100.0)}),
        "nu-svm": lambda: (NuSVR(_MATRIX, normalize_y=True), {"C": (1.0, 10.0, 100.0)}),
        "ridge": lambda: (
            KernelRidge(_MATRIX, normalize_y=True),
            {"alpha": (0.1, 1.0, 0.01, 1e-3)},
        ),
        "linear-ridge": lambda: (LinearRidge(_MATRIX), {"alpha": (0.1, 1.0, 0.01)}),  # type: ignore[arg-type]
        "gp": lambda: (GaussianProcessRegressor(_MATRIX), {}),
        "knn": lambda: (KNeighborsRegressor(_MATRIX), _NEIGHBOURS),
        "tree": lambda: _embedded("DecisionTreeRegressor", {"min_samples_leaf": (5, 1, 20)}),
        "forest": lambda: _embedded("RandomForestRegressor", n_estimators=200, max_features=0.3),
    },
}
MODELS = tuple(dict.fromkeys(name for names in _MODELS.values() for name in names))


def _why_no_matrix(items: int, copies: float) -> str:
    if items > MOST_FOR_MATRIX:
        return f"{items:,} items are more than the {MOST_FOR_MATRIX:,} that get a full matrix"
    size = int(8 * copies * items**2)
    if size > 2**26 and size > available_memory():
        return f"the matrix of {items:,} items would take {format_bytes(size)}, more than is free"
    return ""


def suited(name: str, task: str, embedding: str | None, items: int, copies: float) -> str:
    """The model's name, or that of its twin which needs no matrix."""
    if name not in ("svm", "ridge") or name not in _MODELS[task] or embedding is not None:
        return name
    if reason := _why_no_matrix(items, copies):
        name = "linear-svm" if task == "classification" else "linear-ridge"
        notify(f"{reason}, so the model is {name}; {_INSIST}")
    return name


def supervised(name: str, task: str, embedding: str | None) -> tuple[MeasureEstimator, Grid]:
    check_choice("model", name, MODELS)
    if name not in _MODELS[task]:
        raise ValueError(
            f"the model {name} is not for {task}: {suggestion('', _MODELS[task])}, or set the task"
        )
    model, grid = _MODELS[task][name]()
    if embedding not in (None, "matrix"):
        if not isinstance(model, OnEmbedding):
            raise ValueError(f"the model {name} takes no embedding: leave that out")
        model.set_params(embedding=embedding)
        if name == "naive-bayes" and embedding == "features":
            model.set_params(estimator=from_library("BernoulliNB"))
    return model, grid


_CLUSTERERS: dict[str, Callable[[], MeasureEstimator]] = {
    "kmeans": lambda: KernelKMeans(_MATRIX),
    "kmedoids": lambda: KMedoids(_MATRIX),
    "kmedians": lambda: _on_components(KMedians()),
    "embedded-kmeans": lambda: _on_components(from_library("KMeans", n_init=10)),
    "gmm": lambda: _on_components(from_library("GaussianMixture", n_init=3)),
    "spectral": lambda: SpectralClustering(_MATRIX),
    "ratio-cut": lambda: SpectralClustering(_MATRIX, cut="ratio"),
    "components": lambda: ConnectedComponents(_MATRIX, math.nan),
    "butina": lambda: Butina(_MATRIX, math.nan),
    "dbscan": lambda: DBSCAN(_MATRIX),
    **{
        name: functools.partial(AgglomerativeClustering, _MATRIX, linkage=name) for name in LINKAGES
    },
    "divisive": lambda: DivisiveClustering(_MATRIX),
}
METHODS = tuple(_CLUSTERERS)


def _on_components(estimator: Any) -> OnEmbedding:
    return OnEmbedding(_MATRIX, estimator, n_components=_CLUSTERING_COMPONENTS)


def _without_matrix(model: Any, items: int, params: dict[str, Any]) -> MeasureEstimator | None:
    embedding = params.pop("embedding", None)
    if embedding is not None:
        check_choice("embedding", embedding, ("kernel", "matrix"))
    elif params.keys().isdisjoint({"n_neighbors", "n_landmarks"}) and (
        reason := _why_no_matrix(items, 1.5)
    ):
        notify(f"{reason}, so they are clustered on a kernel map; {_INSIST}")
        embedding = "kernel"
    if embedding != "kernel":
        return None
    landmarks = params.pop("n_landmarks", _CLUSTERING_LANDMARKS)
    if isinstance(model, SpectralClustering):
        return model.set_params(n_landmarks=landmarks)  # type: ignore[no-any-return]
    means = from_library("KMeans", n_init=3)
    return OnEmbedding(_MATRIX, means, embedding="kernel", n_components=landmarks)


def clusterer(
    method: str, measure: Measure, items: Collection, params: dict[str, Any]
) -> MeasureEstimator:
    check_choice("method", method, METHODS)
    model, params = _CLUSTERERS[method](), dict(params)
    if method in ("kmeans", "spectral", "ratio-cut"):
        model = _without_matrix(model, len(items), params) or model
    known = model.get_params()
    if isinstance(model, OnEmbedding) and isinstance(items, Vectors) and measure.is_distance:
        params = {"embedding": "coordinates"} | params
    if "random_state" not in known:
        params = {key: value for key, value in params.items() if key != "random_state"}
    needed = {"components": "threshold", "butina": "threshold", "dbscan": "eps"}.get(method)
    if needed and needed not in params:
        raise ValueError(
            f"the method {method} needs to know what is near: give {needed} (--{needed})"
        )
    model.set_params(**{parameter_name(model, key, method): value for key, value in params.items()})
    return model.set_params(measure=for_learning(model, measure))  # type: ignore[no-any-return]


def parameter_name(model: MeasureEstimator, key: str, name: str) -> str:
    """The parameters of an estimator on an embedding also go by their bare names."""
    known = model.get_params()
    for full in (key, f"estimator__{key}"):
        if full in known:
            return full
    bare = [full.removeprefix("estimator__") for full in known if full != "measure"]
    raise ValueError(f"{name} has no parameter {key!r}: {suggestion(key, bare)}")


def for_learning(model: MeasureEstimator, measure: Measure) -> Measure:
    """A similarity's cosine; and a distance as it is, or as an RBF if the model needs a kernel."""
    keeps_distance = model.takes_distances or getattr(model, "embedding", "") == "coordinates"
    return measure.bounded() if keeps_distance else as_kernel(measure)


def set_cluster_count(model: MeasureEstimator, clusters: int) -> None:
    known = model.get_params()
    names = ("n_clusters", "estimator__n_clusters", "estimator__n_components")
    model.set_params(**{next(name for name in names if name in known): clusters})
