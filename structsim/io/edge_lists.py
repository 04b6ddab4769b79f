"""A graph from a list of its edges."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from structsim.io.records import NUMBER, check_commas
from structsim.io.table import HEADER_ROWS, Table
from structsim.messages import counted, notify, quoted

_END_NAMES = (
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("node1", "node2"),
    ("node_1", "node_2"),
    ("head", "tail"),
    ("fromnodeid", "tonodeid"),
)
_WEIGHT_NAMES = ("weight", "length", "distance", "cost", "w")

Data = dict[str, Any]
Arcs = dict[tuple[str, str], Data]


def empty_graph(directed: bool) -> Any:
    import networkx as nx

    return nx.MultiDiGraph() if directed else nx.MultiGraph()


def is_edge_table(table: Table) -> bool:
    """Other tables can have a source and a target too, but among columns of their own."""
    if (found := _named_ends(table)) is None:
        return False
    row, ends = found
    others = [name for c, name in enumerate(table.rows[row][1]) if name and c not in ends]
    return sorted(ends) == [0, 1] or all(name.lower() in _WEIGHT_NAMES for name in others)


def parse(name: str, text: str) -> Iterator[tuple[int, Any]]:
    """Two nodes on each line, and any weight. A node alone on its line has no edges."""
    rows = list(_rows(_table(name, text)))
    if not rows:
        raise ValueError(f"{name} has a header and no rows: it should hold edges")
    if lone := [line for line, ends, _ in rows if len(ends) == 1]:
        notify(f"{name}: {counted(len(lone), 'node')} alone on a line (first on line {lone[0]})")
    arcs: Arcs = {}
    for line, ends, data in rows:
        if len(ends) == 2 and arcs.setdefault((ends[0], ends[1]), data) != data:
            raise ValueError(
                f"{name}, line {line}: the edge stood before with another weight: keep one"
            )
    directed = _is_directed(arcs)
    if directed:
        notify(f"{name} lists only some edges both ways, so the graph is directed")
    graph = empty_graph(directed)
    graph.add_nodes_from(node for _, ends, _ in rows for node in ends)
    kept = (arc for arc in arcs if directed or arc[0] <= arc[1] or arc[::-1] not in arcs)
    graph.add_edges_from((*arc, None, arcs[arc]) for arc in kept)
    yield 1, graph


def _is_directed(arcs: Arcs) -> bool:
    """An undirected graph lists every edge once, or every edge twice and alike."""
    pairs = [(data, arcs.get((b, a))) for (a, b), data in arcs.items() if a != b]
    has_reverse = any(back is not None for _, back in pairs)
    return has_reverse and any(back != data for data, back in pairs)


def _table(name: str, text: str) -> Table:
    text = re.sub(r"^[#%].*", "", text, flags=re.MULTILINE)
    if "{" not in text:
        return Table.of_text(text, name, spaced=True)
    # networkx writes an edge's data as a dictionary, with spaces and commas in it.
    return Table(enumerate((line.split(None, 2) for line in text.split("\n")), 1), name, "")


def _named_ends(table: Table) -> tuple[int, list[int]] | None:
    """The header's row, and the columns that it names as an edge's two ends."""
    for row, (_, cells) in enumerate(table.rows[:HEADER_ROWS]):
        names = [cell.casefold() for cell in cells]
        for pair in _END_NAMES:
            if set(pair) <= set(names):
                return row, [names.index(name) for name in pair]
    return None


def _take_header(table: Table) -> list[int]:
    """Returns the columns of the two ends."""
    if (found := _named_ends(table)) is not None:
        table.take_header(found[0])
        return found[1]
    first, *rest = (all(map(NUMBER.fullmatch, cells[:2])) for _, cells in table.rows[:HEADER_ROWS])
    if rest and all(rest) and not first:
        table.take_header(0)
    return [0, 1]


def _rows(table: Table) -> Iterator[tuple[int, list[str], Data]]:
    ends = _take_header(table)
    weight = table.named(_WEIGHT_NAMES) if table.header else 2
    if unread := [n for c, n in enumerate(table.header) if n and c not in (*ends, weight)]:
        shown = ", ".join(map(quoted, unread[:8]))
        notify(f"{table.name}: the columns {shown} are not read; only one called 'weight' is")
    check_commas(table.name, [table.column(weight)])
    most_cells = len(table.header) or 3
    for (line, cells), *pair, value in zip(
        table.rows, *map(table.column, (*ends, weight)), strict=True
    ):
        data = _data(value)
        if data is None or any(cells[most_cells:]):
            raise ValueError(
                f"{table.name}, line {line}: expected two nodes and at most a weight, not "
                f"{quoted(' '.join(cells))}"
            )
        yield line, [node for node in pair if node], data


def _data(cell: str) -> Data | None:
    try:
        if cell.startswith("{"):
            return dict(ast.literal_eval(cell))
        return (
            {"weight": float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))} if cell else {}
        )
    except (ValueError, SyntaxError, TypeError):
        return None
