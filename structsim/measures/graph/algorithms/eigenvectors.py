"""Nodes' places in the leading eigenvectors of their graphs, free of any choice of basis."""

import numpy as np

from structsim.data.graph_arrays import GraphArrays
from structsim.data.ragged import Array, owners, sizes_of
from structsim.engine.machine import require_memory
from structsim.measures.graph.algorithms.views import edge_weights, undirected

_EQUAL_EIGENVALUES = 1e-8
_FEWEST_FOR_LANCZOS = 300
# Each finds at least one more vector of a repeated eigenvalue.
_MOST_ROUNDS = 12


def spectral_coordinates(graphs: GraphArrays, dimensions: int) -> Array:
    """A row for each node, with -1 on the axes that a small graph lacks."""
    graphs, sizes = undirected(graphs), sizes_of(graphs.node_offsets)
    coordinates = np.full((graphs.node_offsets[-1], dimensions), -1.0)
    left = sizes > 0
    for graph in np.flatnonzero(sizes >= max(_FEWEST_FOR_LANCZOS, 20 * dimensions)):
        if found := _by_lanczos(graphs.select(slice(graph, graph + 1)), dimensions):
            nodes = slice(*graphs.node_offsets[graph : graph + 2])
            coordinates[nodes], left[graph] = _coordinates(*found, dimensions), False
    graph_of = owners(graphs.node_offsets)
    sources, targets, edges = graphs.arcs()
    owner, weights = graph_of[sources], edge_weights(graphs)[edges]
    sources, targets = sources - graphs.node_offsets[owner], targets - graphs.node_offsets[owner]
    # Graphs of one size go to LAPACK together.
    for size in np.unique(sizes[left]).tolist():
        require_memory(
            40 * size**2, f"the eigenvectors of {size:,} nodes", "choose another measure"
        )
        is_member = left & (sizes == size)
        members, arcs = np.flatnonzero(is_member), is_member[owner]
        rows = np.searchsorted(members, owner[arcs]) * size + sources[arcs]
        cells = np.bincount(rows * size + targets[arcs], -weights[arcs], len(members) * size**2)
        own = _coordinates(*np.linalg.eigh(cells.reshape(-1, size, size)), dimensions)
        coordinates[is_member[graph_of], :size] = own.reshape(len(members) * size, -1)
    return coordinates


def _spaces(values: Array) -> Array:
    """Number the distinct eigenvalues. They rise along the last axis, being those of -A."""
    tolerance = _EQUAL_EIGENVALUES * abs(values).max(-1, keepdims=True)
    return np.cumsum(np.diff(values, prepend=values[..., :1]) > tolerance, axis=-1)


def _coordinates(values: Array, vectors: Array, dimensions: int) -> Array:
    """The root mean square of each node's entries in each leading eigenvalue's vectors."""
    spaces = _spaces(values)
    shared = spaces[..., :, None] == spaces[..., None, :dimensions]
    return np.asarray(np.sqrt(vectors**2 @ (shared / shared.sum(axis=-2, keepdims=True))))


def _by_lanczos(graph: GraphArrays, count: int) -> tuple[Array, Array] | None:
    """The leading eigenvalues of -A with all their vectors; or None, if LAPACK must do it.

    Lanczos can miss repeats, so it starts again without the vectors found, until the best that is
    left has another eigenvalue.
    """
    from scipy.sparse import csr_array, linalg

    (sources, targets, edges), size = graph.arcs(), int(graph.node_offsets[1])
    weights = edge_weights(graph)[edges]
    if not 0 < len(edges) < size**2 / 16 or weights.min() < 0 or not weights.any():
        return None
    matrix = csr_array((-weights / weights.max(), (sources, targets)), (size, size))
    values, vectors, random = np.empty(0), np.empty((size, 0)), np.random.default_rng(0)

    def deflated(vector: Array) -> Array:
        # No eigenvalue is larger in size than the first, so this sends those found to the far end.
        lifts = abs(values).max(initial=0) - values
        return np.asarray(matrix @ vector + vectors @ (lifts * (vector @ vectors)))

    operator = linalg.LinearOperator((size, size), deflated, dtype=float)
    for _ in range(_MOST_ROUNDS):
        options = {"v0": random.normal(size=size), "ncv": 2 * count + 30, "maxiter": size // 4}
        try:
            more, directions = linalg.eigsh(
                operator, 1 if len(values) else count, which="SA", **options
            )
        except linalg.ArpackError:
            return None
        every = np.append(values, more)
        order = np.argsort(every)
        if len(values):
            spaces = _spaces(every[order])
            if spaces[order == len(values)] > spaces[count - 1]:
                return values, vectors
        values, vectors = every[order], np.hstack([vectors, directions])[:, order]
    return None
