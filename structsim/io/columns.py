"""Tables in which one column holds the items: SMILES, sequences, text or sets."""

import re
from collections.abc import Callable
from typing import NamedTuple

from structsim.data.collection import Collection
from structsim.data.strings import ALPHABETS
from structsim.io import molecules, sequences, sets
from structsim.io.records import Entries, Request
from structsim.io.table import HEADER_ROWS, Table

_SAMPLE_ROWS = 20
# No brackets, and a letter that SMILES has no use for outside them.
_WORD = re.compile(r"(?=.*[adeghjkmqtuvwxyz])[^\[\]]*", re.IGNORECASE)
_SEQUENCE = re.compile(r"[A-Z*.-]*[A-Z]{4}[A-Z*.-]*|(?i:[acgtun.-]{6,})")
_SEQUENCE_NAME = re.compile(r"(.*[ _.])?(seq|sequences?|peptide|dna|rna|protein)", re.IGNORECASE)
_SHORTEST_SEQUENCE = 8


class _Kind(NamedTuple):
    what: str
    name: str
    is_name: Callable[[str], object]
    is_item: Callable[[str], object]
    # A column of shorter cells could hold codes, such as Y and N.
    shortest: int


_SMILES = _Kind("SMILES", "smiles", lambda name: "smiles" in name.lower(), molecules.is_smiles, 3)
_SEQUENCES = _Kind(
    "sequences", "sequence", _SEQUENCE_NAME.fullmatch, _SEQUENCE.fullmatch, _SHORTEST_SEQUENCE
)
_TEXT = _Kind("text", "text", lambda name: name.lower() == "text", lambda cell: False, 0)


def kind_of(request: Request, table: Table) -> str | None:
    """``"molecules"`` or ``"strings"``, if a column's name or content says so."""
    names = [cell for _, cells in table.rows[:HEADER_ROWS] for cell in cells]
    if request.column is not None:
        probe = Table(table.rows[: HEADER_ROWS * 2], table.name, table.form)
        probe.take_header_naming(request.column)
        column = probe.find(request.column)
        if _SMILES.is_name(request.column):
            return "molecules"
        is_smiles = not _SEQUENCES.is_name(request.column) and column in _columns_of(probe, _SMILES)
        return "molecules" if is_smiles else "strings"
    if any(map(_SMILES.is_name, names)):
        return "molecules"
    found = _columns_of(table, _SEQUENCES)
    if found and any(map(_SEQUENCES.is_name, names)):
        return "strings"
    return "molecules" if _columns_of(table, _SMILES) else "strings" if found else None


def read_column(request: Request, table: Table, kind: str) -> Collection:
    own = _SMILES if kind == "molecules" else _TEXT if kind in ("text", "sets") else _SEQUENCES
    _take_header(request, table, own)
    column = _item_column(table, own) if request.column is None else table.find(request.column)
    target, ids = table.target_and_ids(request, column)
    table.describe(request, items=column, ids=ids, target=target)
    entries = Entries(
        [line for line, _ in table.rows],
        table.column(column),
        table.column(ids),
        table.column(target),
        table.faults(column, target, ids),
    )
    if kind == "molecules":
        return molecules.from_entries(request, entries, "smiles", target is not None)
    if kind == "sets":
        return sets.from_entries(request, entries, target is not None)
    alphabet = kind if kind in ALPHABETS else None
    if alphabet is None and column not in _columns_of(table, _SEQUENCES._replace(shortest=0)):
        alphabet = None if table.header and _SEQUENCES.is_name(table.header[column]) else "text"
    entries.faults[:] = [
        f or ("" if c else "the cell is blank")
        for c, f in zip(entries.texts, entries.faults, strict=True)
    ]
    return sequences.from_entries(request, entries, alphabet, target is not None)


def _columns_of(table: Table, kind: _Kind) -> list[int]:
    """The columns in which most filled cells are items."""
    rows, found = [cells for _, cells in table.rows[:_SAMPLE_ROWS]], []
    for column in range(table.width):
        filled = [cells[column] for cells in rows if column < len(cells) and cells[column]]
        items = [cell for cell in filled if not cell[0].isdigit() and kind.is_item(cell)]
        is_varied = (
            kind is _SMILES
            or 2 * len(set(items)) > len(items)
            or len(max(items, key=len, default="")) > 30
        )
        if (
            2 * len(items) > len(filled) - 1
            and items
            and max(map(len, items)) >= kind.shortest
            and is_varied
        ):
            found.append(column)
    return found


def _take_header(request: Request, table: Table, kind: _Kind) -> None:
    """The header has a name that we look for, or else is a row of words above the first item."""
    if table.take_header_naming(request.column or kind.name, request.target, request.id_column):
        return
    columns = _columns_of(table, kind)
    above: list[tuple[int, bool]] = []
    if request.column is not None and request.column.isdecimal():
        columns = [table.find(request.column)] * (kind is not _TEXT)
    for _, cells in table.rows[:HEADER_ROWS]:
        own = [cells[column] for column in columns if column < len(cells)]
        is_named = any(map(kind.is_name, cells))
        is_junk = kind is _SMILES and any(cell and not _WORD.fullmatch(cell) for cell in own)
        if not is_named and (is_junk or any(map(kind.is_item, own)) or (above and not columns)):
            break
        above.append((sum(map(bool, cells)), is_named))
    if (
        above
        and (columns or request.column is None)
        and (table.width > 1 or columns or above[0][1])
    ):
        # A title fills fewer cells than the header does.
        table.take_header(above.index(max(above)))


def _item_column(table: Table, kind: _Kind) -> int:
    names = [name.casefold() for name in table.header]
    if kind.name in names:
        return table.find(kind.name)
    named = [column for column, name in enumerate(names) if kind.is_name(name)]
    if table.width == 1 or (len(named) == 1 and kind is _SMILES):
        return named[0] if named else 0
    by_content = _columns_of(table, kind)
    found = [column for column in named if column in by_content] or by_content or named
    if len(found) == 1:
        return found[0]
    shown = list(map(table.title, found or range(table.width)))
    problem = f"several columns of {kind.what}" if found else f"no column of {kind.what} among"
    raise ValueError(
        f"{table.name} has {problem} ({', '.join(shown[:8])}{', ...' * (len(shown) > 8)}): "
        "name it with column= (--column), or what else the file holds with kind= (--kind)"
    )
