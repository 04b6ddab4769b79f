"""Exact graphlet counts."""

import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.graphs import Graphs
from structsim.data.ragged import Array, item_sums, owners, sizes_of
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.graph.algorithms.views import simple_neighbours
from structsim.messages import check_integer, quoted

_MOST_STEPS = 1e12


@dataclass
class Graphlets(FeatureMeasure[Graphs]):
    """Count the connected induced subgraphs of ``size`` nodes (3 to 5) by their shape, exactly.

    Labels, weights, direction, self-loops and parallel edges are not used.

    >>> path = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
    >>> Graphlets(3)(path, path)
    1.0
    """

    size: int = 3
    match: str = "dot"

    takes = Graphs

    def check(self) -> None:
        super().check()
        check_integer("size", self.size, 3, 5)

    def occurrences(self, items: Graphs) -> Array:
        """Sets of size - 1 nodes around each node, times what it costs to add a neighbour."""
        graphs = items.arrays
        sources, targets = graphs.ends()
        ends, others = np.concatenate([sources, targets]), np.concatenate([targets, sources])
        degrees = np.bincount(ends, minlength=graphs.node_offsets[-1]).astype(float)
        around = np.bincount(ends, degrees[others] + 8, len(degrees))
        steps = item_sums(graphs.node_offsets, degrees ** (self.size - 3) * around)
        steps = steps / math.factorial(self.size - 2)
        if steps.max(initial=0) > _MOST_STEPS:
            raise ValueError(
                f"counting the graphlets of graph {quoted(items.ids[steps.argmax()])} would take "
                f"about {steps.max():.0e} steps, above the limit of {_MOST_STEPS:.0e}: lower size"
            )
        return np.array(steps / 4 + items.sizes)

    def count(self, items: Graphs) -> Counts:
        graphs = items.arrays
        starts, targets = simple_neighbours(graphs)
        degrees, graph_of = sizes_of(starts), owners(graphs.node_offsets)
        # With hubs as roots, the node that is added last, and most often, has few neighbours.
        ranks = np.arange(len(degrees)) - degrees * len(degrees)
        shape_of, shapes, repeats = _shapes(self.size)
        counts = np.zeros((len(items), len(shapes) + 1), np.int64)
        waiting = np.empty(items.sizes.max(initial=0) + 1, np.uint32)
        scratch = (
            np.zeros(len(degrees), np.uint8),
            np.zeros(16, np.int64),
            waiting,
            np.zeros((4, 4), np.int64),
        )
        _count(starts, targets, ranks, graph_of, self.size, shape_of, *scratch, counts)
        offsets = np.arange(len(items) + 1) * len(shapes)
        return Counts.tally(
            np.tile(shapes, len(items)), offsets, (counts[:, :-1] // repeats).ravel()
        )

    def feature_names(self, items: Graphs) -> Mapping[int, str]:
        """A shape's edges."""
        return {
            shape: " ".join(
                f"{a}-{b}" for bit, (a, b) in enumerate(_pairs(self.size)) if shape >> bit & 1
            )
            for shape in _shapes(self.size)[1].tolist()
        }


def _pairs(size: int) -> list[tuple[int, int]]:
    """A small graph's code has one bit for each of these pairs."""
    return [(a, b) for b in range(size) for a in range(b)]


@functools.cache
def _shapes(size: int) -> tuple[Array, Array, Array]:
    """Each code's shape (the last if it is disconnected), each shape's least code, and how many
    of its nodes can be taken away without disconnecting it."""
    rows, columns = np.array(_pairs(size)).T
    values = 1 << np.arange(len(rows))
    matrices = np.zeros((2 ** len(rows), size, size), int)
    matrices[:, rows, columns] = matrices[:, columns, rows] = (
        np.arange(len(matrices))[:, None] & values > 0
    )
    orders = np.array(list(permutations(range(size))))
    least = (matrices[:, orders[:, rows], orders[:, columns]] @ values).min(axis=1)

    def connected(stack: Array) -> Array:
        return np.array(
            np.linalg.matrix_power(stack + np.eye(stack.shape[1]), size).all(axis=(1, 2))
        )

    is_connected = connected(matrices)
    shapes = np.unique(least[is_connected])
    smaller = (np.delete(np.delete(matrices[shapes], node, 1), node, 2) for node in range(size))
    repeats = np.sum([connected(stack) for stack in smaller], axis=0)
    return np.where(is_connected, np.searchsorted(shapes, least), len(shapes)), shapes, repeats


@inline
def _toggle(
    starts: Array, targets: Array, node: int, depth: int, patterns: Array, having: Array
) -> None:
    """Add a node to the set, or take it out. A node's pattern says which members it touches."""
    for neighbour in targets[starts[node] : starts[node + 1]]:
        before = patterns[neighbour]
        after = patterns[neighbour] = np.uint8(before ^ (1 << depth))
        having[before] -= 1
        having[after] += 1


@jit
def _count(
    starts: Array,
    targets: Array,
    ranks: Array,
    graph_of: Array,
    size: int,
    shape_of: Array,
    patterns: Array,
    having: Array,
    waiting: Array,
    stack: Array,
    counts: Array,
) -> None:
    """Visit each connected set of size - 1 nodes once (Wernicke, 2006), and add a last node to it
    in bulk, by pattern. A graphlet is thus met once for each node that it can spare."""
    members, codes, cursors, ends = stack[0], stack[1], stack[2], stack[3]
    last, shift = size - 2, (size - 1) * (size - 2) // 2
    for root in range(len(ranks)):
        own, depth = counts[graph_of[root]], 0
        waiting[0], cursors[0], ends[0], codes[0] = root, 0, 1, 0
        while depth >= 0:
            if cursors[depth] == ends[depth]:
                depth -= 1
                if depth >= 0:
                    _toggle(starts, targets, members[depth], depth, patterns, having)
                continue
            node = members[depth] = waiting[cursors[depth]]
            cursors[depth] += 1
            code = codes[depth] | patterns[node] << depth * (depth - 1) // 2
            if depth < last:
                end = ends[depth]
                for neighbour in targets[starts[node] : starts[node + 1]]:
                    waiting[end] = neighbour
                    end += (patterns[neighbour] == 0) & (ranks[neighbour] > ranks[root])
                cursors[depth + 1], ends[depth + 1], codes[depth + 1] = cursors[depth], end, code
            _toggle(starts, targets, node, depth, patterns, having)
            if depth < last:
                depth += 1
                continue
            for pattern in range(1, 2 << last):
                own[shape_of[code | pattern << shift]] += having[pattern]
            for member in members[: last + 1]:
                own[shape_of[code | patterns[member] << shift]] -= 1
            _toggle(starts, targets, node, depth, patterns, having)
