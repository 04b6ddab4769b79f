"""Isomorphism and subgraph isomorphism, on igraph."""

import contextlib
import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from structsim.compiled.hashing import combined
from structsim.data.graph_arrays import CARRIED, GraphArrays
from structsim.data.graphs import Graphs
from structsim.data.ragged import Array, item_sums
from structsim.measures.graph.algorithms.views import (
    as_single,
    edge_hashes,
    edge_weights,
    node_hashes,
    node_names,
)
from structsim.measures.graph.weisfeiler_lehman import WeisfeilerLehman


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    """igraph wraps a Ctrl-C in a SystemError."""
    try:
        yield
    except SystemError as error:
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise error.__cause__ from None
        raise


class Coloured:
    """One graph, whose colours stand for all that its nodes and edges carry."""

    def __init__(self, graphs: GraphArrays, position: int) -> None:
        graph = graphs.select(slice(position, position + 1))
        self.nodes, self.directed = int(graph.node_offsets[1]), bool(graph.directed[0])
        self.ends, self.node_colours = graph.edges.astype(np.int64), node_hashes(graph)
        for values in () if graph.node_attributes is None else graph.node_attributes.T:
            self.node_colours = combined(self.node_colours, (values + 0.0).view(np.uint64))
        self.edge_colours = combined(
            edge_hashes(graph), (edge_weights(graph) + 0.0).view(np.uint64)
        )

    @property
    def _is_loop(self) -> Array:
        return np.array(self.ends[:, 0] == self.ends[:, 1])

    def colours(self) -> Array:
        return np.concatenate(
            [combined(self.node_colours, 0), combined(self.edge_colours, 1 + self._is_loop)]
        )

    def subdivided(self) -> Any:
        """Each edge as a node between its ends, since igraph's methods take only node colours, or
        only simple graphs."""
        import igraph

        middles = self.nodes + np.arange(len(self.ends))
        halves = [np.c_[self.ends[:, 0], middles], np.c_[middles, self.ends[:, 1]][~self._is_loop]]
        return igraph.Graph(self.nodes + len(self.ends), np.vstack(halves).tolist(), self.directed)

    def canonical_places(self) -> Array:
        """A new number for each node, by which isomorphic graphs become equal."""
        # igraph takes quadratic time over interchangeable nodes, so one stands for all its twins.
        _, firsts, twin_of, twins = np.unique(self._surroundings(), True, True, True)
        kept = np.isin(self.ends, firsts).all(axis=1)
        merged = copy.copy(self)
        merged.nodes, merged.node_colours = len(firsts), combined(self.node_colours[firsts], twins)
        merged.ends, merged.edge_colours = twin_of[self.ends[kept]], self.edge_colours[kept]
        return np.argsort(np.argsort(merged._canonical_order()[twin_of]))

    def _surroundings(self) -> Array:
        """A hash of each node's colour and of its edges, with the very nodes that they lead to."""
        sums = combined(self.node_colours, 0)
        for side, (own, other) in enumerate((self.ends.T, self.ends.T[::-1])):
            far_ends = np.where(own == other, self.nodes, other) * 2 + side * self.directed
            np.add.at(sums, own, combined(self.edge_colours, far_ends))
        return sums

    def _canonical_order(self) -> Array:
        graph, ranks = self.subdivided(), np.unique(self.colours(), return_inverse=True)[1]
        graph.vs["old"] = range(graph.vcount())
        with _interruptible():
            permutation = graph.canonical_permutation(color=ranks.tolist())
        # By way of permute_vertices, because igraph 1.0 inverted the meaning of both permutations.
        old = np.array(graph.permute_vertices(permutation).vs["old"], int)
        return np.argsort(old[old < self.nodes])

    def edges(self, places: Array) -> Array:
        """Rows of source, target and colour, sorted, with the nodes renumbered."""
        ends = places[self.ends] if self.directed else np.sort(places[self.ends], axis=1)
        rows = np.column_stack([ends, self.edge_colours.view(np.int64)])
        return rows[np.lexsort(rows.T)]

    def certificate(self, places: Array) -> tuple[bool, bytes, bytes]:
        colours = self.node_colours[np.argsort(places)]
        return self.directed and len(self.ends) > 0, colours.tobytes(), self.edges(places).tobytes()


def duplicate_groups(graphs: Any) -> Array:
    """For each graph, the position of the first graph that is isomorphic to it.

    Labels, weights, node attributes and direction must all agree. Only graphs that share their
    Weisfeiler-Lehman labels are put in canonical form, and no pair is ever tested.

    >>> duplicate_groups([[[0, 1], [0, 0]], [[0, 1], [1, 0]], [[0, 0], [1, 0]]])
    array([0, 1, 0])
    """
    arrays = Graphs.of(graphs).arrays
    labels = WeisfeilerLehman(3).labels_by_level(arrays)[:, -1]
    # Sums of 24-bit numbers are exact, whatever their order.
    sketches = item_sums(arrays.node_offsets, labels >> np.uint64(40))
    _, sketch_of, sharing = np.unique(sketches, return_inverse=True, return_counts=True)
    groups, first_with = np.arange(len(sketches)), dict[Any, int]()
    for position in np.flatnonzero(sharing[sketch_of] > 1).tolist():
        graph = Coloured(arrays, position)
        groups[position] = first_with.setdefault(
            graph.certificate(graph.canonical_places()), position
        )
    return groups


def is_isomorphic(first: Any, second: Any) -> bool:
    """Whether two graphs differ only in how their nodes are numbered. See ``duplicate_groups``."""
    graphs = [Coloured(as_single(graph).arrays, 0) for graph in (first, second)]
    if not np.array_equal(np.sort(graphs[0].colours()), np.sort(graphs[1].colours())):
        return False
    return len({graph.certificate(graph.canonical_places()) for graph in graphs}) == 1


def find_subgraph(graph: Any, pattern: Any, induced: bool = False) -> dict[Any, Any] | None:
    """Where the pattern lies in the graph, as {pattern's node: graph's node}, or None.

    Whichever of labels, weights and node attributes the pattern has must agree. With ``induced``,
    the graph may have no other edges among those nodes.
    The search is exact, and can take exponential time.

    >>> find_subgraph([[0, 1, 0], [0, 0, 2], [0, 0, 0]], [[0, 2], [0, 0]])
    {0: 1, 1: 2}
    """
    host, guest = as_single(graph).arrays, as_single(pattern).arrays
    if len(host.edges) and len(guest.edges) and host.directed[0] != guest.directed[0]:
        raise ValueError("one graph is directed and the other is not: convert one of them")
    unasked: dict[str, Any] = {name: None for name in CARRIED if getattr(guest, name) is None}
    whole, part = Coloured(replace(host, **unasked), 0), Coloured(guest, 0)
    part.directed = whole.directed
    if Counter(part.colours().tolist()) - Counter(whole.colours().tolist()):
        return None
    with _interruptible():
        places = _search(whole, part, induced) if part.nodes else []
    if places is None:
        return None
    names = node_names(graph, whole.nodes)
    return dict(zip(node_names(pattern, part.nodes), (names[p] for p in places), strict=True))


def _search(whole: Coloured, part: Coloured, induced: bool) -> list[int] | None:
    import igraph

    rows = whole.edges(np.arange(whole.nodes))

    def fits(places: list[int]) -> bool:
        """Whether the graph's edges among these nodes are exactly the pattern's."""
        return np.array_equal(
            rows[np.isin(rows[:, :2], places).all(axis=1)], part.edges(np.array(places))
        )

    if induced:
        # LAD prunes by the edges that must be absent, but knows nothing of edge labels.
        plain = [
            igraph.Graph(g.nodes, g.ends.tolist(), g.directed).simplify() for g in (whole, part)
        ]
        domains = [np.flatnonzero(whole.node_colours == c).tolist() for c in part.node_colours]
        exists, first = plain[0].subisomorphic_lad(
            plain[1], domains, induced=True, return_mapping=True
        )
        if not exists or fits(first):
            return list(first) if exists else None
    found: list[list[int]] = []

    def go_on(_: Any, __: Any, ___: Any, images: list[int]) -> bool:
        if not induced or fits(images[: part.nodes]):
            found.append(images[: part.nodes])
        return not found

    colours = np.concatenate([whole.colours(), part.colours()])
    ranks = np.unique(colours, return_inverse=True)[1].tolist()
    cut = whole.nodes + len(whole.ends)
    whole.subdivided().subisomorphic_vf2(
        part.subdivided(), ranks[:cut], ranks[cut:], callback=go_on
    )
    return found[0] if found else None
