"""Molecules from SMILES tables and ``.smi`` files."""

import re
from collections.abc import Iterable

from structsim.data import chemistry
from structsim.data.molecules import Molecules, stored_form
from structsim.io.records import Records, Request
from structsim.io.table import Table
from structsim.messages import counted, notify, quoted

_SMI_LINE = re.compile(r"(\S+(?:\s+\|[^|]*\|(?!\S))?)\s*(.*)")
_COMMENTED_HEADER = re.compile(r"\A#\s?(?=smiles[ \t,;]+(name|id)\b)", re.IGNORECASE)
# No brackets, and a letter that SMILES has no use for outside them.
_WORD = re.compile(r"(?=.*[adeghjkmqtuvwxyz])[^\[\]]*", re.IGNORECASE)
_HEADER_ROWS = 20
_SAMPLE_ROWS = 20

# A record's line, SMILES, id and target, and the reason if its row is already known to be bad.
_Row = tuple[int, str, str, str, str]


def read_smi(request: Request, text: str) -> Molecules:
    """A SMILES on each line, and then its id. With a header line, the file is a table."""
    text = _COMMENTED_HEADER.sub("", text, count=1)
    matches = [_SMI_LINE.fullmatch(line.strip()) for line in text.split("\n")]
    lines = [(n, match) for n, match in enumerate(matches, 1) if match and match[1][0] != "#"]
    first = lines[0][1][0] if lines else ""
    if not any("smiles" in word.lower() for word in first.split()[:2]):
        request.refuse_columns("a SMILES file with no header")
        return _parse(request, ((n, m[1], m[2].split("\t")[0], "", "") for n, m in lines))
    if not any(delimiter in first for delimiter in "\t,;"):
        # The second column, the name, takes any spare words.
        after_name = max(0, len(first.split()) - 2)
        rows = ([m[1], *m[2].rsplit(maxsplit=after_name)] if m else [] for m in matches)
        text = "\n".join(map("\t".join, rows))
    return read_table(request, text)


def read_table(request: Request, text: str) -> Molecules:
    table = Table(text, request.path.name)
    _take_header(table, request.column)
    smiles = _smiles_column(table) if request.column is None else table.find(request.column)
    target = None if request.target is None else table.find(request.target)
    ids = _id_column(table, target) if request.id_column is None else table.find(request.id_column)

    def row(line: int, cells: list[str]) -> _Row:
        def cell(column: int | None) -> str:
            return cells[column] if column is not None and column < len(cells) else ""

        fault = ""
        if table.header and any(cells[len(table.header) :]):
            fault = (
                f"the row has {len(cells)} cells and the header {len(table.header)}: "
                f"quote any cell that holds {table.delimiter!r}"
            )
        return line, cell(smiles), cell(ids), cell(target), fault

    used = [column for column in (target, ids) if column is not None and column > smiles]
    width = max((i + 1 for i, name in enumerate(table.header) if name), default=0)
    if short := [n for n, cells in table.rows if used and min(used) < len(cells) < width]:
        notify(
            f"{table.name}: {counted(len(short), 'row')} with fewer cells than the header (first "
            f"on line {short[0]}); the missing cells are taken to be the last ones"
        )
    return _parse(request, (row(*entry) for entry in table.rows if entry[1] != table.header))


def _parse(request: Request, rows: Iterable[_Row]) -> Molecules:
    records = Records(request)
    with chemistry.quiet():
        for line, smiles, id, target, fault in rows:
            try:
                molecule = None if fault else chemistry.parse_smiles(smiles)
            except ValueError as error:
                fault = str(error)
            if fault:
                records.skip(line, id, fault)
            else:
                records.keep(stored_form(molecule, len(records.items)), id, target)
    return records.finish(Molecules.from_stored(records.items), request.target is not None)


def _is_smiles(cell: str) -> bool:
    try:
        with chemistry.quiet():
            chemistry.parse_smiles(cell)
    except ValueError:
        return False
    return True


def _molecule_columns(rows: list[tuple[int, list[str]]]) -> list[int]:
    """The columns in which most filled cells are SMILES, and not all just a letter or two."""
    found = []
    for column in range(max((len(cells) for _, cells in rows), default=0)):
        filled = [cells[column] for _, cells in rows if column < len(cells) and cells[column]]
        parsed = list(filter(_is_smiles, filled))
        if 2 * len(parsed) > len(filled) and max(map(len, parsed)) > 2:
            found.append(column)
    return found


def _take_header(table: Table, column: str | None) -> None:
    """The header names the SMILES column, or else is a row of words above the first molecule."""
    wanted = (column or "smiles").strip().casefold()
    top = [cells for _, cells in table.rows[:_HEADER_ROWS]]
    for position, cells in enumerate(top):
        if wanted in map(str.casefold, cells):
            return table.take_header(position)
    columns = _molecule_columns(table.rows[:_SAMPLE_ROWS])
    above = []
    for cells in top:
        own = [cells[column] for column in columns if column < len(cells)]
        if any(_is_smiles(cell) or (cell and not _WORD.fullmatch(cell)) for cell in own):
            break
        above.append((sum(map(bool, cells)), any("smiles" in cell.lower() for cell in cells)))
    if above:
        # A title fills fewer cells than the header does.
        table.take_header(above.index(max(above)))
    return None


def _smiles_column(table: Table) -> int:
    names = [name.casefold() for name in table.header]
    if "smiles" in names:
        return table.find("smiles")
    named = [column for column, name in enumerate(names) if "smiles" in name]
    if len(named) == 1:
        return named[0]
    by_content = _molecule_columns(table.rows[:_SAMPLE_ROWS])
    found = [column for column in named if column in by_content] or by_content
    if len(found) == 1:
        return found[0]
    shown = [
        quoted(table.header[c]) if c < len(names) else str(c + 1)
        for c in found or range(len(names))
    ]
    problem = "several columns of SMILES" if found else "no column of SMILES among"
    raise ValueError(
        f"{table.name} has {problem} ({', '.join(shown[:8])}{', ...' * (len(shown) > 8)}): "
        "name it with column= (--column), or what else the file holds with kind= (--kind)"
    )


def _id_column(table: Table, target: int | None) -> int | None:
    names = [name.casefold() for name in table.header]
    found = (names.index(name) for name in ("id", "name") if name in names)
    return next((column for column in found if column != target), None)
