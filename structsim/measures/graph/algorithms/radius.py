"""Spectral radii of graphs' absolute weights, approached from above."""

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.graph_arrays import GraphArrays
from structsim.data.ragged import Array, offsets_of, owners
from structsim.engine.workers import interruptible
from structsim.measures.graph.algorithms.views import edge_weights

_MOST_STEPS = 20_000


def spectral_radii(graphs: GraphArrays, only_largest: bool = False) -> Array:
    """Each graph's radius. With ``only_largest``, the others may be overstated, up to that."""
    sources, targets, edges = graphs.arcs()
    of_parts, part_of = radii_of_parts(
        sources, targets, edge_weights(graphs)[edges], graphs.node_offsets[-1], only_largest
    )
    radii = np.zeros(len(graphs.directed))
    np.maximum.at(radii, owners(graphs.node_offsets), of_parts[part_of])
    return radii


def radii_of_parts(
    sources: Array, targets: Array, weights: Array, nodes: int, only_largest: bool
) -> tuple[Array, Array]:
    """The radius of each strongly connected part, and each node's part."""
    from scipy.sparse import csgraph, csr_array

    matrix = csr_array((np.abs(weights), (sources, targets)), (nodes, nodes))
    matrix.eliminate_zeros()
    count, part_of = csgraph.connected_components(matrix, connection="strong")
    matrix.data[part_of[owners(matrix.indptr)] != part_of[matrix.indices]] = 0
    members = np.argsort(part_of, kind="stable")
    offsets = offsets_of(np.bincount(part_of, minlength=count))
    radii = np.zeros(count)
    arrays = (matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32), matrix.data)
    seconds, vectors = 2e-9 * _MOST_STEPS * len(sources), np.ones((2, nodes))
    interruptible(seconds, _find_radii, *arrays, members, offsets, only_largest, vectors, radii)
    return radii, part_of


@inline
def _multiply(
    starts: Array, targets: Array, weights: Array, members: Array, vectors: Array
) -> tuple[float, float]:
    """The least and greatest growth of an entry, between which the radius lies (Collatz, 1942)."""
    least, greatest = np.inf, 0.0
    for node in members:
        total = 0.0
        for arc in range(starts[node], starts[node + 1]):
            total += weights[arc] * vectors[0, targets[arc]]
        vectors[1, node], growth = total, total / vectors[0, node]
        least, greatest = min(least, growth), max(greatest, growth)
    return least, greatest


@jit
def _find_radii(
    starts: Array,
    targets: Array,
    weights: Array,
    members: Array,
    offsets: Array,
    only_largest: bool,
    vectors: Array,
    radii: Array,
) -> None:
    floor = 0.0
    for part in range(len(radii)):
        own = members[offsets[part] : offsets[part + 1]]
        for _ in range(_MOST_STEPS):
            least, greatest = _multiply(starts, targets, weights, own, vectors)
            if greatest <= max(floor, least * (1 + 1e-13)):
                break
            # Keeping some of the old vector stops a bipartite graph's from swinging for ever.
            top = 0.0
            for node in own:
                vectors[0, node] += 3 * vectors[1, node] / greatest
                top = max(top, vectors[0, node])
            for node in own:
                vectors[0, node] = max(vectors[0, node] / top, 1e-200)
        radii[part] = greatest
        floor = max(floor, greatest) if only_largest else 0.0
