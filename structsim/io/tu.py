"""Graphs from a folder in TUDataset's format."""

from dataclasses import replace

import numpy as np

from structsim.data.graph_arrays import GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.labels import Labels
from structsim.data.ragged import Array, offsets_of
from structsim.io.cells import parse_target, whole_number
from structsim.io.records import NoSuchColumnError, Request
from structsim.io.tu_files import Files
from structsim.learn.targets import has_fractions
from structsim.messages import notify, quoted

_MOST_GRAPHS_WITHOUT_NODES = 1_000_000
_OPTIONAL = [
    f"{of}_{what}" for of in ("graph", "node", "edge") for what in ("labels", "attributes")
]


def read_folder(request: Request) -> Graphs:
    """``target`` can be ``graph_attributes``, and ``column`` makes ``edge_attributes`` the weights.

    Where such a file has several columns, ``graph_attributes:2`` is the second.
    """
    replace(request, column=None).refuse_columns("a TU data set", target_too=False)
    files = Files(request.path)
    graph_of, ends = files.integers("graph_indicator", 1)[:, 0], files.integers("A", 2)
    graph_of -= 1
    ends -= 1
    most = len(graph_of) + _MOST_GRAPHS_WITHOUT_NODES
    _check_range(files.name("graph_indicator"), graph_of, most, "graph")
    _check_range(files.name("A"), ends, len(graph_of), "node")
    graphs = int(graph_of.max(initial=-1)) + 1
    if not graphs:
        raise ValueError(f"{files.name('graph_indicator')} is empty: it needs a line for each node")
    target, task = _target(files, graphs, request.target)
    if len(crossing := np.flatnonzero(graph_of[ends[:, 0]] != graph_of[ends[:, 1]])):
        raise ValueError(
            f"{files.name('A')}, entry {crossing[0] + 1}: the edge joins two graphs: "
            f"check it against {files.name('graph_indicator')}"
        )
    node_labels = files.labels("node_labels", len(graph_of), "node")
    attributes = files.attributes("node_attributes", len(graph_of), "node")
    weights = _weights(files, len(ends), request.column)
    edge_labels = files.labels("edge_labels", len(ends), "edge")

    # Nodes need not be listed graph by graph.
    nodes = np.argsort(graph_of, kind="stable")
    place = np.empty_like(nodes)
    place[nodes] = np.arange(len(nodes))
    node_offsets = offsets_of(np.bincount(graph_of, minlength=graphs))
    ends, graph_of = place[ends], graph_of[nodes]
    kept, directed = _distinct_edges(ends, len(nodes), edge_labels)
    if directed:
        notify(f"{files.name('A')} does not list every edge both ways, so the graphs are directed")
    graph_of_edge = graph_of[ends[kept, 0]]
    arrays = GraphArrays(
        node_offsets,
        offsets_of(np.bincount(graph_of_edge, minlength=graphs)),
        (ends[kept] - node_offsets[graph_of_edge, None]).astype(np.uint32),
        np.full(graphs, directed),
        None if node_labels is None else node_labels[nodes],
        None if edge_labels is None else edge_labels[kept],
        None if weights is None else weights[kept],
        None if attributes is None else attributes[nodes],
    )
    parts = [part for part in _OPTIONAL if files.path(part)]
    request.found.append(f"a TU data set, with {', '.join(parts) or 'no optional file'}")
    if weights is None and "edge_attributes" in parts:
        request.found.append(
            "no measure reads edge_attributes, unless the column names one as weights"
        )
    result = Graphs(arrays, ids=range(1, graphs + 1), target=target)
    result.task = task
    return result


def _chosen(files: Files, wanted: str, parts: tuple[str, ...]) -> tuple[str, list[str]]:
    """The file that the user names, and the cells of that column of it."""
    part, _, number = wanted.partition(":")
    rows = [line.split(",") for line in (part in parts and files.lines(part)) or []]
    width = min(map(len, rows), default=0)
    is_chosen = 0 < (whole_number(number) or 0) <= width if number else width == 1
    if not is_chosen:
        offered = [name for name in parts if files.path(name)]
        way_out = (
            f"choose {part}:1 to {part}:{width}"
            if width
            else f"it has {' and '.join(offered) or 'none'}"
        )
        raise NoSuchColumnError(f"the TU data set has no column {quoted(wanted)}: {way_out}")
    return part, [row[int(number or 1) - 1].strip() for row in rows]


def _weights(files: Files, edges: int, wanted: str | None) -> Array | None:
    if wanted is None:
        return None
    part, _ = _chosen(files, wanted, ("edge_attributes",))
    values = files.attributes(part, edges, "edge")
    return None if values is None else values[:, int(wanted.partition(":")[2] or 1) - 1]


def _target(files: Files, graphs: int, wanted: str | None) -> tuple[Array | None, str | None]:
    parts = ("graph_labels", "graph_attributes")
    found = [(part, files.lines(part)) for part in parts]
    for part, lines in found if wanted is None else [_chosen(files, wanted, parts)]:
        if not lines:
            continue
        # A spare line could be an empty last graph, but a header would shift every target.
        files.check_count(part, len(lines), graphs, "graph")
        if any("," in line for line in lines):
            notify(f"{files.name(part)} has several columns, so choose the target, as {part}:1")
            continue
        target = parse_target(lines)
        are_classes = part == "graph_labels" and not has_fractions(target)
        return target, "classification" if are_classes else "regression"
    return None, None


def _check_range(name: str, numbers: Array, count: int, noun: str) -> None:
    if numbers.size and not 0 <= numbers.min() <= numbers.max() < count:
        outside = np.argwhere((numbers < 0) | (numbers >= count))
        raise ValueError(
            f"{name}, entry {outside[0, 0] + 1}: there is no {noun} "
            f"{numbers[tuple(outside[0])] + 1}: number the {noun}s from 1, without gaps"
        )


def _distinct_edges(ends: Array, nodes: int, labels: Labels | None) -> tuple[Array, bool]:
    """The lines to keep, in node order, and whether they are directed.

    The file is an adjacency matrix, so a repeated line adds nothing, and an undirected edge
    stands in it twice.
    """
    forward, backward = ends[:, 0] * nodes + ends[:, 1], ends[:, 1] * nodes + ends[:, 0]
    if labels is not None:
        ranks = np.unique(np.concatenate([forward, backward]), return_inverse=True)[1]
        forward, backward = ranks.reshape(2, -1) * len(labels.values) + labels.codes
    distinct, kept = np.unique(forward, return_index=True)
    directed = not np.array_equal(distinct, np.sort(backward[kept]))
    return (kept if directed else kept[ends[kept, 0] <= ends[kept, 1]]), directed
