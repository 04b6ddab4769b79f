"""A graph from a list of its edges."""

import ast
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from structsim.data.collection import LARGEST_VALUE
from structsim.data.graph_arrays import GraphParts
from structsim.data.labels import numbered
from structsim.data.ragged import Array
from structsim.io import tabular
from structsim.io.cells import NUMBER, check_commas, plainly
from structsim.io.table import Table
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


class _Data(NamedTuple):
    weight: float | None = None
    label: Any = None
    others: str = ""  # not read, but they tell an edge from its reverse


def is_edge_table(table: Table) -> bool:
    """Other tables can have a source and a target too, but among columns of their own."""
    if (found := _named_ends(table)) is None:
        return False
    row, ends = found
    others = [name for c, name in enumerate(table[row]) if name and c not in ends]
    return sorted(ends) == [0, 1] or all(name.lower() in _WEIGHT_NAMES for name in others)


def parse(name: str, text: str) -> Iterator[tuple[int, GraphParts]]:
    """Two nodes on each line, and any weight. A node alone on its line has no edges."""
    table = _table(name, text)
    columns = _take_header(table)
    if not len(table):
        raise ValueError(f"{name} has a header and no rows: it should hold edges")
    data, codes = _edge_data(table, columns)
    nodes, ends = _nodes(table, columns)
    rows = np.flatnonzero((ends >= 0).all(axis=1))
    kept, directed = _distinct_edges(table, rows, ends[rows], codes[rows])
    if directed:
        notify(f"{name} lists only some edges both ways, so the graph is directed")
    kept_data = [data[code] for code in codes[kept].tolist()]
    weights, labels = [own.weight for own in kept_data], [own.label for own in kept_data]
    flat: Any = ends[kept].ravel()
    yield 1, GraphParts(nodes, flat, directed, edge_labels=labels, weights=weights)


def _nodes(table: Table, columns: list[int]) -> tuple[int, Array]:
    """How many there are, and each row's two. A blank is -1."""
    pairs = zip(*map(table.column, columns), strict=True)
    names, places = numbered(["", *chain.from_iterable(pairs)], np.int64)
    ends = places[1:].reshape(-1, 2) - 1
    if len(lone := np.flatnonzero((ends < 0).sum(axis=1) == 1)):
        notify(
            f"{table.name}: {counted(len(lone), 'node')} alone on a line "
            f"(first on line {table.lines[lone[0]]})"
        )
    return len(names) - 1, ends


def _distinct_edges(table: Table, rows: Array, ends: Array, data: Array) -> tuple[Array, bool]:
    """The rows to keep, and whether they are directed.

    An undirected graph lists every edge once, or every edge twice and alike.
    """
    sources, targets = ends.T
    arcs, firsts, arc_of = np.unique(
        sources << 32 | targets, return_index=True, return_inverse=True
    )
    if len(changed := rows[data != data[firsts][arc_of]]):
        raise ValueError(
            f"{table.name}, line {table.lines[changed[0]]}: the edge stood before with another "
            "weight: keep one"
        )
    sources, targets, data = sources[firsts], targets[firsts], data[firsts]
    reversed_arcs = targets << 32 | sources
    back = np.searchsorted(arcs, reversed_arcs).clip(max=len(arcs) - 1)
    has_reverse = arcs[back] == reversed_arcs
    if not has_reverse[sources != targets].any():
        return rows[firsts], False
    if has_reverse.all() and (data[back] == data).all():
        return rows[firsts[sources <= targets]], False
    return rows[firsts], True


def _table(name: str, text: str) -> Table:
    text = re.sub(r"^[#%].*", "", text, flags=re.MULTILINE)
    if "{" not in text:
        return tabular.of_text(text, name, spaced=True)
    # networkx writes an edge's data as a dictionary, with spaces and commas in it.
    return Table.of_rows(enumerate((line.split(None, 2) for line in text.split("\n")), 1), name, "")


def _named_ends(table: Table) -> tuple[int, list[int]] | None:
    """The header's row, and the columns that it names as an edge's two ends."""
    for row, cells in enumerate(table.top()):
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
    first, *rest = (all(map(NUMBER.fullmatch, cells[:2])) for cells in table.top())
    if rest and all(rest) and not first:
        table.take_header(0)
    return [0, 1]


def _edge_data(table: Table, ends: list[int]) -> tuple[list[_Data], Array]:
    """The distinct weights with their labels, and which of them each row has."""
    weight = table.named(_WEIGHT_NAMES) if table.header else 2
    if unread := [n for c, n in enumerate(table.header) if n and c not in (*ends, weight)]:
        shown = ", ".join(map(quoted, unread[:8]))
        notify(f"{table.name}: the columns {shown} are not read; only one called 'weight' is")
    cells, cell_of_row = numbered(table.column(weight))
    check_commas(table.name, cells)
    data, data_of_cell = numbered(list(map(_data, cells)), np.int64)
    codes, most_cells = data_of_cell[cell_of_row], len(table.header) or 3
    is_bad = np.array([own is None for own in data])[codes]
    for row in np.flatnonzero(is_bad | (table.widths > most_cells)).tolist():
        if is_bad[row] or any(table[row][most_cells:]):
            raise ValueError(
                f"{table.name}, line {table.lines[row]}: expected two nodes and at most a weight, "
                f"not {quoted(' '.join(table[row]))}: correct the line"
            )
    return data, codes


def _data(cell: str) -> _Data | None:
    """None if the cell is neither a usable number nor a dictionary with one."""
    try:
        if cell.startswith("{"):
            fields = dict(ast.literal_eval(cell))
            weight, label = fields.pop("weight", None), fields.pop("label", None)
            others = "".join(sorted(map(repr, fields.items())))
            data = _Data(weight, tuple(label) if isinstance(label, list) else label, others)
            hash(data)
        else:
            data = _Data(float(plainly(cell)) if cell else None)
        return data if data.weight is None or abs(data.weight) <= LARGEST_VALUE else None
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
