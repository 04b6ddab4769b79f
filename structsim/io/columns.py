"""Tables in which one column holds the items: SMILES, sequences, text or sets."""

import re
from collections.abc import Callable
from typing import NamedTuple

from structsim.data.collection import Collection
from structsim.data.strings import ALPHABETS
from structsim.io import molecules, sequences, sets
from structsim.io.cells import share_of_numbers
from structsim.io.records import Entries, Request
from structsim.io.table import HEADER_ROWS, Table

# No brackets, and a letter that SMILES has no use for outside them.
_WORD = re.compile(r"(?=.*[adeghjkmqtuvwxyz])[^\[\]]*", re.IGNORECASE)
_SEQUENCE = re.compile(r"(?=.*[A-Z]{4})[A-Z*.-]*|(?i:[acgtun.-]{6,})")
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
    """``"molecules"``, ``"strings"`` or ``"text"``, if a column's name or content says so."""
    if request.column is not None:
        return _kind_of_column(table, request.column)
    names = [cell for cells in table.top() for cell in cells]
    if any(map(_SMILES.is_name, names)):
        return "molecules"
    has_sequences = bool(_columns_of(table, _SEQUENCES))
    if has_sequences and any(map(_SEQUENCES.is_name, names)):
        return "strings"
    if _columns_of(table, _SMILES):
        return "molecules"
    if has_sequences:
        return "strings"
    return "text" if any(map(_TEXT.is_name, table[0])) else None


def _kind_of_column(table: Table, name: str) -> str | None:
    probe = Table.of_rows(enumerate(table.top(2 * HEADER_ROWS)), table.name, table.form)
    probe.take_header_naming(name)
    column = probe.find(name)
    if _SMILES.is_name(name):
        return "molecules"
    if _SEQUENCES.is_name(name):
        return "strings"
    if column in _columns_of(probe, _SMILES):
        return "molecules"
    return None if share_of_numbers(probe.column(column)) > 0.9 else "strings"


def read_column(request: Request, table: Table, kind: str) -> Collection:
    own = {"molecules": _SMILES, "text": _TEXT, "sets": _TEXT}.get(kind, _SEQUENCES)
    _take_header(request, table, own)
    column = _item_column(table, own) if request.column is None else table.find(request.column)
    target, ids = table.target_and_ids(request, column)
    table.describe(request, items=column, ids=ids, target=target)
    entries = Entries(
        table.lines,
        table.column(column),
        table.column(ids),
        table.column(target),
        table.faults(column, target, ids),
    )
    if kind == "molecules":
        return molecules.from_entries(request, entries, "smiles", target is not None)
    if kind == "sets":
        return sets.from_entries(request, entries, target is not None)
    for row, text in enumerate(entries.texts):
        if not text and not entries.faults[row]:
            entries.faults[row] = "the cell is blank"
    alphabet = kind if kind in ALPHABETS else _alphabet(table, column)
    return sequences.from_entries(request, entries, alphabet, target is not None)


def _alphabet(table: Table, column: int) -> str | None:
    """None leaves it to the letters whether the sequences are DNA or protein."""
    is_named = _SEQUENCES.is_name(table.name_of(column))
    if is_named or column in _columns_of(table, _SEQUENCES._replace(shortest=0)):
        return None
    return "text"


def _columns_of(table: Table, kind: _Kind) -> list[int]:
    rows = table.top()
    return [
        column
        for column in range(table.width)
        if _are_items([cells[column] for cells in rows if any(cells[column : column + 1])], kind)
    ]


def _are_items(filled: list[str], kind: _Kind) -> bool:
    """Whether at least half of a column's filled cells are."""
    items = [cell for cell in filled if not cell[0].isdigit() and kind.is_item(cell)]
    if not items or 2 * len(items) < len(filled):
        return False
    longest = max(map(len, items))
    # Classes in capitals, such as INACTIVE, look like protein, but are short and repeat.
    are_classes = kind is not _SMILES and 2 * len(set(items)) <= len(items) and longest <= 30
    return longest >= kind.shortest and not are_classes


def _take_header(request: Request, table: Table, kind: _Kind) -> None:
    """The header has a name that we look for, or else is a row of words above the first item."""
    if table.take_header_naming(request.column or kind.name, request.target, request.id_column):
        return
    columns = _columns_of(table, kind)
    if request.column is not None and request.column.isdecimal():
        columns = [] if kind is _TEXT else [table.find(request.column)]
    if request.column is not None and not columns:
        return  # nothing tells a header from an item
    above = _rows_above_items(table, kind, columns)
    if above and (table.width > 1 or columns or above[0][1]):
        # A title fills fewer cells than the header does.
        table.take_header(above.index(max(above)))


def _rows_above_items(table: Table, kind: _Kind, columns: list[int]) -> list[tuple[int, bool]]:
    """For each, how many cells it fills, and whether one is a name for such items."""
    above: list[tuple[int, bool]] = []
    for cells in table.top():
        own = [cells[column] for column in columns if column < len(cells)]
        is_named = any(map(kind.is_name, cells))
        is_bad_item = kind is _SMILES and any(cell and not _WORD.fullmatch(cell) for cell in own)
        is_item = is_bad_item or any(map(kind.is_item, own)) or bool(above and not columns)
        if is_item and not is_named:
            break
        above.append((sum(map(bool, cells)), is_named))
    return above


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
