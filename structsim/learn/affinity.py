"""Similarities as a weighted graph with no loops, and its Laplacians' eigenvectors."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.utils.extmath import row_norms

from structsim.data.ragged import Array
from structsim.engine.workers import Workers
from structsim.learn.eigen import leading_eigenpairs
from structsim.learn.growing import Marked, grow_clusters
from structsim.learn.symmetric import off_diagonal_product

_NEGATIVE = (
    "item {} has a negative similarity, which spectral clustering cannot use: "
    "choose a measure with none, such as an RBF"
)


class Affinity(ABC):
    degrees: Array

    @abstractmethod
    def multiply(self, rows: Array) -> Array: ...

    @abstractmethod
    def components(self) -> Array: ...

    def eigenpairs(
        self, cut: str, count: int, tolerance: float, random: np.random.RandomState
    ) -> tuple[Array, Array]:
        """The Laplacian's least eigenvalues, and the embedding. Isolated items take no part."""
        degrees, linked = self.degrees, self.degrees > 0
        if cut == "normalized":
            scale = np.where(linked, degrees, np.inf) ** -0.5
            values, vectors = leading_eigenpairs(
                lambda rows: self.multiply(rows * scale) * scale - rows * ~linked,
                len(degrees),
                count,
                tolerance,
                random,
            )
            return 1 - values, (vectors * scale).T
        top = 2 * degrees.max() or 1.0
        values, vectors = leading_eigenpairs(
            lambda rows: self.multiply(rows) + rows * ((top - degrees) * linked),
            len(degrees),
            count,
            tolerance / 100,  # the gaps are small beside the largest degree
            random,
        )
        lengths = np.linalg.norm(vectors, axis=0)
        return top - values, (vectors / np.where(linked & (lengths > 0), lengths, np.inf)).T


class DenseAffinity(Affinity):
    """A Gram matrix as if its diagonal were 0.

    Subtracting the diagonal afterwards would lose an outlier's tiny similarities to rounding.
    """

    def __init__(self, gram: Array, threads: int | None) -> None:
        if gram.min() < 0:
            raise ValueError(_NEGATIVE.format(gram.min(axis=1).argmin()))
        self._gram, self._workers = gram, Workers(threads, False)
        self.degrees = self.multiply(np.ones((1, len(gram))))[0]

    def multiply(self, rows: Array) -> Array:
        return off_diagonal_product(rows, self._gram, self._workers)

    def components(self) -> Array:
        items = len(self._gram)
        if self._gram[self.degrees.argmax()].all():
            return np.zeros(items, int)
        return grow_clusters(Marked(self._gram), np.arange(items), np.ones(items, bool))[0]


class SparseAffinity(Affinity):
    def __init__(self, matrix: Any) -> None:
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"the matrix has the shape {matrix.shape}: an affinity is square")
        edges = sparse.coo_array(matrix, dtype=float)
        if not np.isfinite(edges.data).all():
            row = edges.row[~np.isfinite(edges.data)][0]
            raise ValueError(f"row {row} of the matrix holds NaN or infinity: drop that item")
        if (edges.data < 0).any():
            raise ValueError(_NEGATIVE.format(edges.row[edges.data.argmin()]))
        kept = (edges.row != edges.col) & (edges.data > 0)
        weights = sparse.csr_array(
            (edges.data[kept], (edges.row[kept], edges.col[kept])), edges.shape
        )
        if abs(weights - weights.T).max() > 1e-5 * weights.max():
            raise ValueError("the matrix is not symmetric: use W.maximum(W.T), or (W + W.T) / 2")
        self._weights, self.degrees = weights, weights.sum(axis=1)

    def multiply(self, rows: Array) -> Array:
        return np.asarray((self._weights @ rows.T).T)

    def components(self) -> Array:
        return np.asarray(connected_components(self._weights, directed=False)[1])


class FactoredAffinity(Affinity):
    """The dot products of vectors. An item whose approximate degree is not positive is isolated."""

    def __init__(self, vectors: Any) -> None:
        self._vectors = vectors.astype(float, copy=False)
        squares = row_norms(self._vectors, squared=True)
        self._own, self._linked = squares, np.ones(len(squares), bool)
        degrees = self.multiply(np.ones((1, len(squares))))[0]
        self._linked = degrees > 1e-6 * squares.max()
        self.degrees = self.multiply(np.ones((1, len(squares))))[0].clip(0)

    def multiply(self, rows: Array) -> Array:
        rows = rows * self._linked
        product = (self._vectors @ (self._vectors.T @ rows.T)).T
        return np.asarray((product - rows * self._own) * self._linked)

    def components(self) -> Array:
        if isinstance(self._vectors, np.ndarray):
            # The linked items count as one component, and each of the others as its own.
            numbers = np.where(self._linked, 0, np.cumsum(~self._linked))
            return np.asarray(numbers - numbers.min())
        holds = sparse.block_array([[None, self._vectors], [self._vectors.T, None]])
        found = connected_components(holds, directed=False)[1][: len(self._own)]
        return np.unique(found, return_inverse=True)[1]


def neighbour_graph(positions: Array, similarities: Array) -> SparseAffinity:
    starts, items = np.arange(0, positions.size + 1, positions.shape[1]), len(positions)
    if similarities.min() < 0:
        raise ValueError(_NEGATIVE.format(similarities.min(axis=1).argmin()))
    directed = sparse.csr_array((similarities.ravel(), positions.ravel(), starts), (items, items))
    return SparseAffinity(directed.maximum(directed.T))
