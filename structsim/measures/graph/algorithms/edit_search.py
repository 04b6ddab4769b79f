"""Branch and bound for graph edit distance.

The smaller graph's nodes are rows, and the other's are columns; a column that is left over is
inserted. Each step solves one assignment problem, in which an edge to a node that is already placed
costs exactly, and any other costs half at each end. That gives a lower bound (as in Chang et al.,
2020), a whole edit path, and bounds on the next choices.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.graph_arrays import GraphArrays
from structsim.data.ragged import Array, owners
from structsim.measures.graph.algorithms.assignment import assign
from structsim.measures.graph.algorithms.views import Adjacency, edge_hashes, node_hashes

_FREE = -1


class Costs(NamedTuple):
    node: float
    node_substitution: float
    edge: float
    edge_substitution: float
    # Every path's cost is a multiple of this, so a bound rounds up to the next.
    grain: float


class Editable(NamedTuple):
    """Simple graphs. Neighbours are numbered within their graph, and sorted by edge label."""

    offsets: Array
    labels: Array
    starts: Array
    neighbours: Array
    edge_labels: Array

    @classmethod
    def of(cls, graphs: GraphArrays, places: Array) -> Self:
        """``places`` renumbers each node within its graph."""
        starts, targets, edges = Adjacency.of(graphs)
        numbers = places + graphs.node_offsets[owners(graphs.node_offsets)]
        sources, labels = numbers[owners(starts)], edge_hashes(graphs)[edges]
        order = np.lexsort((places[targets], labels, sources))
        starts = np.searchsorted(sources[order], np.arange(len(starts)))
        nodes = node_hashes(graphs)[np.argsort(numbers)]
        return cls(
            graphs.node_offsets,
            nodes,
            starts,
            places[targets][order].astype(np.uint32),
            labels[order],
        )


class Workspace(NamedTuple):
    """A search that can be resumed. ``progress`` is its depth, best cost and lower bound."""

    progress: Array
    best: Array  # each row's column in the best path
    images: Array  # each row's column so far, each column's row, and the same for a trial path
    lists: (
        Array  # the free rows, the free columns, each column's place among those, each depth's row
    )
    choices: Array  # at each depth, each column's bound
    matrix: Array
    numbers: Array
    places: Array

    @classmethod
    def of(cls, rows: int, columns: int) -> Self:
        columns += rows
        whole = np.zeros((3, 4, columns), np.int64)
        floats = (np.empty((rows, columns)), np.empty((rows, columns)), np.empty((4, columns)))
        return cls(np.zeros(3), np.zeros(rows, np.int64), whole[0], whole[1], *floats, whole[2])


@inline
def _graph(graphs: Any, position: int) -> Any:
    low, high = graphs.offsets[position], graphs.offsets[position + 1]
    return (
        graphs.labels[low:high],
        graphs.starts[low : high + 1],
        graphs.neighbours,
        graphs.edge_labels,
    )


@inline
def _path_cost(x: Any, y: Any, costs: Costs, column_of: Array, row_of: Array, whole: bool) -> float:
    """The cost of the placed nodes and the edges among them; with ``whole``, of the rest too."""
    (x_labels, x_starts, x_near, x_edges), (y_labels, y_starts, y_near, y_edges) = x, y
    total = 0.0
    for row in range(len(x_labels)):
        column = column_of[row]
        if column == _FREE:
            continue
        real = column < len(y_labels)
        total += (
            costs.node_substitution * (x_labels[row] != y_labels[column]) if real else costs.node
        )
        for arc in range(x_starts[row], x_starts[row + 1]):
            image = column_of[x_near[arc]]
            if x_near[arc] < row and image != _FREE:
                total += costs.edge
                for other in range(y_starts[column], y_starts[column + 1]) if real else range(0):
                    if y_near[other] == image:
                        total += (
                            costs.edge_substitution * (x_edges[arc] != y_edges[other])
                            - 2 * costs.edge
                        )
    for column in range(len(y_labels)):
        placed = row_of[column] != _FREE
        total += costs.node * (whole and not placed)
        for near in y_near[y_starts[column] : y_starts[column + 1]]:
            total += costs.edge * (near < column and (whole or (placed and row_of[near] != _FREE)))
    return total


@inline
def _free_degree(starts: Array, near: Array, node: int, images: Array) -> int:
    degree = 0
    for other in near[starts[node] : starts[node + 1]]:
        degree += images[other] == _FREE
    return degree


@inline
def _shared_labels(x: Any, row: int, y: Any, column: int, column_of: Array, row_of: Array) -> int:
    """How many of two nodes' edges to free nodes can be paired by label."""
    (_, x_starts, x_near, x_edges), (_, y_starts, y_near, y_edges) = x, y
    a, b, shared = x_starts[row], y_starts[column], 0
    while a < x_starts[row + 1] and b < y_starts[column + 1]:
        x_free, y_free = column_of[x_near[a]] == _FREE, row_of[y_near[b]] == _FREE
        first, second = x_edges[a], y_edges[b]
        shared += x_free & y_free & (first == second)
        a += (not x_free) | (y_free & (first <= second))
        b += (not y_free) | (x_free & (second <= first))
    return shared


@inline
def _fill_costs(
    x: Any, y: Any, costs: Costs, space: Any, rows: Array, columns: Array, matrix: Array
) -> float:
    """A cell is its cost less that of inserting its column. Returns that of inserting them all."""
    (x_labels, x_starts, x_near, x_edges), (y_labels, y_starts, y_near, y_edges) = x, y
    column_of = space.images[0]
    row_of = space.images[1]
    place_of = space.lists[2]
    degrees = space.numbers[3]
    inserting = 0.0
    for place, column in enumerate(columns):
        if column < len(y_labels):
            degrees[place], place_of[column] = _free_degree(y_starts, y_near, column, row_of), place
            inserting += costs.node + costs.edge * (
                y_starts[column + 1] - y_starts[column] - degrees[place] / 2
            )
    for index, row in enumerate(rows):
        degree, cells = _free_degree(x_starts, x_near, row, column_of), matrix[index]
        deleting = costs.edge * (x_starts[row + 1] - x_starts[row] - degree / 2)
        for place, column in enumerate(columns):
            cells[place] = deleting + costs.node
            if column < len(y_labels):
                paired = min(degree, degrees[place])
                unlike = paired - _shared_labels(x, row, y, column, column_of, row_of)
                cells[place] += (
                    costs.node_substitution * (x_labels[row] != y_labels[column]) - 2 * costs.node
                )
                cells[place] += costs.edge_substitution * unlike / 2 - costs.edge * paired
        for arc in range(x_starts[row], x_starts[row + 1]):
            image = column_of[x_near[arc]]
            for other in (
                range(y_starts[image], y_starts[image + 1])
                if 0 <= image < len(y_labels)
                else range(0)
            ):
                if row_of[y_near[other]] == _FREE:
                    change = costs.edge_substitution * (x_edges[arc] != y_edges[other])
                    cells[place_of[y_near[other]]] += change - 2 * costs.edge
    return inserting


@inline
def _list_free(images: Array, listed: Array) -> int:
    count = 0
    for position in range(len(images)):
        if images[position] == _FREE:
            listed[count] = position
            count += 1
    return count


@inline
def _enough(best: float, costs: Costs) -> float:
    """A bound from here on cannot lead to a better path."""
    return min(best - costs.grain * (1 - 1e-6), best * (1 - 1e-12))


@inline
def _expand(x: Any, y: Any, costs: Costs, space: Any, depth: int, width: int) -> None:
    """Bound the present placement, try the path that the bound suggests, and list the choices."""
    n, m, column_of, row_of = len(x[0]), len(y[0]), space.images[0], space.images[1]
    rows = space.lists[0, : _list_free(column_of[:n], space.lists[0])]
    columns = space.lists[1, : _list_free(row_of[:width], space.lists[1])]
    matrix = space.matrix
    bound = _path_cost(x, y, costs, column_of, row_of, False) + _fill_costs(
        x, y, costs, space, rows, columns, matrix
    )
    bound += assign(matrix, len(rows), len(columns), space.numbers, space.places)
    trial, trial_rows = space.images[2], space.images[3]
    if bound < _enough(space.progress[1], costs) or not depth:
        for position in range(width):
            trial[position], trial_rows[position] = column_of[position], row_of[position]
        for index, row in enumerate(rows):
            trial[row] = columns[space.places[0, index]]
            trial_rows[trial[row]] = row
        cost = _path_cost(x, y, costs, trial, trial_rows, True)
        if cost < space.progress[1]:
            space.progress[1] = cost
            for row in range(n):
                space.best[row] = trial[row] if trial[row] < m else _FREE
    if depth == n:
        return
    # Branch on the row with the fewest hopeful columns.
    chosen, fewest, room = 0, np.inf, _enough(space.progress[1], costs) - bound
    for index in range(len(rows)):
        hopes = 0.0
        for extra in matrix[index, : len(columns)]:
            hopes += max(0.0, room - extra)
        if hopes < fewest:
            chosen, fewest = index, hopes
    choices, space.lists[3, depth] = space.choices[depth], rows[chosen]
    choices[:width] = np.inf
    for place, column in enumerate(columns):
        choices[column] = bound + matrix[chosen, place]
        if column >= m:
            break  # one deletion is as good as another


@jit
def search(graphs: Any, i: int, others: Any, j: int, costs: Costs, steps: int, space: Any) -> None:
    """Take some steps, from the start if the depth is 0. It is -1 once the best is proven."""
    x, y, progress = _graph(graphs, i), _graph(others, j), space.progress
    n, m, depth = len(x[0]), len(y[0]), int(progress[0])
    # Deleting one node and inserting another pays only where a substitution costs more than both.
    width = m + n if costs.node_substitution > 2 * costs.node else m
    column_of, row_of, row_at = space.images[0], space.images[1], space.lists[3]
    if not depth:
        progress[1], column_of[:], row_of[:] = np.inf, _FREE, _FREE
    while depth >= 0 and steps:
        steps -= 1
        _expand(x, y, costs, space, depth, width)
        depth = min(depth, n - 1)
        while depth >= 0:
            row, choices = row_at[depth], space.choices[depth]
            if column_of[row] != _FREE:
                row_of[column_of[row]], column_of[row] = _FREE, _FREE
            column = 0
            for other in range(width):
                column = other if choices[other] < choices[column] else column
            if choices[column] < _enough(progress[1], costs):
                column_of[row], row_of[column] = column, row
                progress[2], choices[column] = choices[column], np.inf
                depth += 1
                break
            depth -= 1
    progress[0], progress[2] = depth, progress[1] if depth < 0 else progress[2]
    for level in range(depth):
        for bound in space.choices[level, :width]:
            progress[2] = min(progress[2], bound)
