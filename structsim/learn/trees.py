"""Hierarchical clustering, from the leaves up or from the root down."""

import re
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

from structsim.data.ragged import Array
from structsim.engine.machine import require_memory
from structsim.engine.workers import interruptible
from structsim.learn.agglomerative import LINKAGES, agglomerate
from structsim.learn.divisive import divide
from structsim.learn.estimator import MeasureEstimator
from structsim.measures.base import Measure
from structsim.messages import check_choice

# Newick reads a bare underscore as a space.
_PLAIN_NAME = re.compile(r"[^\s()\[\]':;,_]+")


class Tree(ClusterMixin, MeasureEstimator):  # type: ignore[misc]
    """After fitting, ``linkage_`` is the whole tree in SciPy's form, and ``labels_`` its cut."""

    takes_distances = True
    stored = ("linkage_", "labels_")
    n_clusters: int

    def _grow(self, distances: Array) -> Array:
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        self._remember(X)
        self._check_cluster_count(self.n_clusters)
        distances, self.linkage_ = self._training_matrix(X), np.empty((0, 4))
        if len(distances) > 1:
            self.linkage_ = interruptible(1e-8 * distances.size, self._grow, distances)
        self.labels_ = cut(self.linkage_, self.n_clusters)
        return self

    def predict(self, X: Any) -> Array:
        """The cluster of the nearest training item."""
        positions = self._nearest(X)[0][:, 0]
        return np.asarray(self.labels_[positions])

    def newick(self, names: Iterable[Any] | None = None) -> str:
        """The tree as Newick text. The leaves have the items' ids, unless you give names."""
        self._check_fitted()
        if names is None:
            names = range(self.n_items_) if self.items_ is None else self.items_.ids
        return newick(self.linkage_, names)


class AgglomerativeClustering(Tree):
    """Join the two nearest clusters until one is left. Centroid and Ward assume Euclidean space.

    >>> from structsim import Euclidean
    >>> AgglomerativeClustering(Euclidean(), linkage="single").fit([[0], [2], [8]]).newick("abc")
    '(c:3,(a:1,b:1):2);'
    """

    def __init__(
        self,
        measure: Measure | str,
        n_clusters: int = 2,
        *,
        linkage: str = "average",
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        check_choice("linkage", self.linkage, LINKAGES)
        return super().fit(X)

    def _grow(self, distances: Array) -> Array:
        if not self._owns_matrix and self.linkage != "single":
            require_memory(distances.nbytes, f"a tree of {len(distances):,} items", "use fewer")
        return agglomerate(distances, self.linkage, self._owns_matrix)


class DivisiveClustering(Tree):
    """DIANA (Kaufman and Rousseeuw, 1990): split the widest cluster until all are single items.

    The item that is farthest from the rest on average leaves first, and others follow while they
    are nearer to those that left. A split's height is the cluster's diameter.
    """

    def __init__(
        self, measure: Measure | str, n_clusters: int = 2, *, threads: int | None = None
    ) -> None:
        self._take(locals())

    def _grow(self, distances: Array) -> Array:
        return divide(distances)


def cut(linkage: Array, clusters: int) -> Array:
    """Undo the last joins. The clusters are numbered by their first items."""
    items = len(linkage) + 1
    roots, (first, second) = list(range(2 * items - 1)), linkage[:, :2].T.astype(int).tolist()
    for step in range(items - clusters - 1, -1, -1):
        roots[first[step]] = roots[second[step]] = roots[items + step]
    _, firsts, labels = np.unique(roots[:items], return_index=True, return_inverse=True)
    return np.asarray(firsts.argsort().argsort()[labels])


def newick(linkage: Array, names: Iterable[Any]) -> str:
    """Branches are half the heights, so the way between two leaves is the height of their join."""
    leaves = [" ".join(str(name).splitlines()) for name in names]
    if len(leaves) != len(linkage) + 1:
        raise ValueError(f"the tree has {len(linkage) + 1:,} leaves: give a name for each")
    heights = np.concatenate([np.zeros(len(leaves)), linkage[:, 2] / 2])
    pieces: list[str] = []
    waiting: list[int | str] = [";", len(heights) - 1]
    while waiting:
        if isinstance(node := waiting.pop(), str):
            pieces.append(node)
        elif node < len(leaves):
            name = leaves[node]
            pieces.append(
                name if _PLAIN_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"
            )
        else:
            first, second = linkage[node - len(leaves), :2].astype(int).tolist()
            lengths = [f":{heights[node] - heights[child]:.15g}" for child in (first, second)]
            waiting += [")", lengths[1], second, ",", lengths[0], first, "("]
    return "".join(pieces)
