"""Count walks: in one graph at a time, or in the product of two without building it."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from structsim.compiled.hashing import combined
from structsim.compiled.jit import inline, jit
from structsim.data.collection import LARGEST_VALUE
from structsim.data.graph_arrays import GraphArrays
from structsim.data.ragged import Array, owners
from structsim.engine.machine import require_memory
from structsim.measures.graph.algorithms.radius import radii_of_parts
from structsim.measures.graph.algorithms.views import (
    Adjacency,
    edge_hashes,
    edge_weights,
    node_hashes,
)

# Once no walk weighs more than this, all later terms together are this small a part of the sum.
_NEGLIGIBLE = 1e-15
_MOST_LENGTHS = 1000


def count_alone(graphs: GraphArrays, decay: float, steps: int | None) -> Array | None:
    """Each unlabelled graph's walks of each length k, times decay^(k/2); or None where that
    will not do, because the graphs have labels or negative weights, or the walks do not die out."""
    weights = edge_weights(graphs) * math.sqrt(decay)
    if _has_labels(graphs) or weights.min(initial=0) < 0 or (steps or 0) >= _MOST_LENGTHS:
        return None
    starts, targets, edges = Adjacency.of(graphs)
    counts = np.zeros((_MOST_LENGTHS if steps is None else steps + 1, len(graphs.directed)))
    vectors = np.ones((2, len(starts) - 1))
    used = _count_alone(
        starts, targets, weights[edges], graphs.node_offsets, steps is None, vectors, counts
    )
    return counts[:used].T if used else None


def _has_labels(graphs: GraphArrays) -> bool:
    return graphs.node_labels is not None or graphs.edge_labels is not None


@jit
def _count_alone(
    starts: Array,
    targets: Array,
    weights: Array,
    offsets: Array,
    whole: bool,
    vectors: Array,
    counts: Array,
) -> int:
    """Returns how many lengths were filled in, or 0 on failure."""
    used = 1
    for graph in range(len(offsets) - 1):
        nodes, peak = range(offsets[graph], offsets[graph + 1]), 1.0
        counts[0, graph] = len(nodes)
        for length in range(1, len(counts)):
            old, new, total, peak = vectors[~length & 1], vectors[length & 1], 0.0, 0.0
            for node in nodes:
                walks = 0.0
                for arc in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
                    walks += weights[arc] * old[targets[arc]]
                new[node], total, peak = walks, total + walks, max(peak, walks)
            counts[length, graph], used = total, max(used, length + 1)
            # A graph whose walks first swell could still lift another's tiny terms.
            if not peak <= (1e3 if whole else LARGEST_VALUE / max(len(old), 1)):
                return 0
            if whole and peak <= _NEGLIGIBLE / 1e3:
                break
        if whole and peak > _NEGLIGIBLE / 1e3:
            return 0
    return used


class Walkable(NamedTuple):
    """Each graph's arcs, sorted by kind (their three labels) and then by source."""

    node_offsets: Array
    labels: Array
    directed: Array
    arc_offsets: Array
    kinds: Array
    sources: Array
    targets: Array
    weights: Array

    @classmethod
    def of(cls, graphs: GraphArrays) -> Self:
        (sources, targets, edges), labels = graphs.arcs(), node_hashes(graphs)
        kinds = combined(combined(labels[sources], labels[targets]), edge_hashes(graphs)[edges])
        graph_of = owners(graphs.node_offsets)[sources]
        order = np.lexsort((sources, kinds, graph_of))
        ends = (np.stack([sources, targets]) - graphs.node_offsets[graph_of]).take(order, axis=1)
        sources, targets = ends.astype(np.uint32)
        arc_offsets = np.searchsorted(graph_of[order], np.arange(len(graphs.node_offsets)))
        weights = edge_weights(graphs)[edges[order]]
        return cls(
            graphs.node_offsets,
            labels,
            graphs.directed,
            arc_offsets,
            kinds[order],
            sources,
            targets,
            weights,
        )


def product_radius(x: GraphArrays, i: int, y: GraphArrays, j: int, unlabelled: float) -> float:
    """The spectral radius of two graphs' product, given what it would be without labels."""
    if not _has_labels(x) and not _has_labels(y):
        return unlabelled
    first, second = Walkable.of(x.select(slice(i, i + 1))), Walkable.of(y.select(slice(j, j + 1)))
    nodes = len(first.labels) * len(second.labels)
    what = "checking that the walks of two large graphs converge"
    require_memory(64 * (nodes + len(first.kinds) * len(second.kinds)), what, "lower decay")
    a, b = np.nonzero(first.kinds[:, None] == second.kinds)
    sources = first.sources[a] * np.int64(len(second.labels)) + second.sources[b]
    targets = first.targets[a] * np.int64(len(second.labels)) + second.targets[b]
    return float(
        radii_of_parts(sources, targets, first.weights[a] * second.weights[b], nodes, True)[0].max()
    )


def count_together(
    x: Walkable, y: Walkable, rows: range, columns: range, decay: float, steps: int | None
) -> Array:
    n, m = (
        int(np.diff(g.node_offsets[s.start : s.stop + 1]).max())
        for g, s in ((x, rows), (y, columns))
    )
    require_memory(
        16 * n * m, f"the walks of graphs with {n:,} and {m:,} nodes", "use labels=False"
    )
    runs = np.empty((np.diff(x.arc_offsets[rows.start : rows.stop + 1]).max(), 4), np.int64)
    values = np.empty((len(rows), len(columns)))
    scratch = (np.empty((2, n * m)), np.empty(m), runs)
    _fill(x, rows.start, y, columns.start, decay, -1 if steps is None else steps, *scratch, values)
    return values


@inline
def _match_runs(x: Any, i: int, y: Any, j: int, runs: Array) -> int:
    """For each run of x's arcs with one kind and source, the run of y's arcs of that kind."""
    count, start, low, y_end = 0, x.arc_offsets[i], y.arc_offsets[j], y.arc_offsets[j + 1]
    high = low
    while start < x.arc_offsets[i + 1]:
        kind, stop = x.kinds[start], start + 1
        while (
            stop < x.arc_offsets[i + 1]
            and x.kinds[stop] == kind
            and x.sources[stop] == x.sources[start]
        ):
            stop += 1
        while low < y_end and y.kinds[low] < kind:
            low += 1
        high = max(high, low)
        while high < y_end and y.kinds[high] == kind:
            high += 1
        runs[count, 0], runs[count, 1], runs[count, 2], runs[count, 3] = start, stop, low, high
        count += high > low
        start = stop
    return count


@inline
def _step(
    x: Any, y: Any, m: int, runs: Array, decay: float, old: Array, new: Array, summed: Array
) -> None:
    """new = decay A× old. A run's rows are added up first, so no arc meets every other."""
    new[:] = 0.0
    for run in runs:
        start, stop = run[0], run[1]
        source, factor = old[x.targets[start] * m :], decay * x.weights[start]
        for arc in range(start + 1, stop):
            more, weight = old[x.targets[arc] * m :], decay * x.weights[arc]
            for column in range(m):
                summed[column] = factor * source[column] + weight * more[column]
            source, factor = summed, 1.0
        row = new[x.sources[start] * m :]
        for other in range(np.uint64(run[2]), np.uint64(run[3])):
            row[y.sources[other]] += factor * y.weights[other] * source[y.targets[other]]


@inline
def _pair(
    x: Any,
    i: int,
    y: Any,
    j: int,
    decay: float,
    steps: int,
    vectors: Array,
    summed: Array,
    runs: Array,
) -> float:
    x_labels = x.labels[x.node_offsets[i] : x.node_offsets[i + 1]]
    y_labels = y.labels[y.node_offsets[j] : y.node_offsets[j + 1]]
    m, total = len(y_labels), 0.0
    old, new = vectors[0, : len(x_labels) * m], vectors[1, : len(x_labels) * m]
    for node in range(len(x_labels)):
        for other in range(m):
            old[node * m + other] = x_labels[node] == y_labels[other]
            total += old[node * m + other]
    matched = runs[: _match_runs(x, i, y, j, runs)]
    # In undirected graphs two walks that meet make one, so each step gives two terms.
    doubles, length, last = not (x.directed[i] or y.directed[j]), 0, np.inf
    while length != steps and last > (_NEGLIGIBLE if steps < 0 else 0) and math.isfinite(total):
        _step(x, y, m, matched, decay, old, new, summed)
        odd = even = last = 0.0
        for cell in range(len(new)):
            odd += new[cell] * (old[cell] if doubles else 1.0)
            even += new[cell] * new[cell]
            last = max(last, abs(new[cell]))
        total, length, old, new = total + odd, length + 1, new, old
        if doubles and length != steps:
            total, length, last = total + even, length + 1, last * last
    return total


@jit
def _fill(
    x: Any,
    top: int,
    y: Any,
    left: int,
    decay: float,
    steps: int,
    vectors: Array,
    summed: Array,
    runs: Array,
    values: Array,
) -> None:
    for row in range(values.shape[0]):
        for column in range(values.shape[1]):
            values[row, column] = _pair(
                x, top + row, y, left + column, decay, steps, vectors, summed, runs
            )
