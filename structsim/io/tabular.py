"""Tables from delimited text and from spreadsheets."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from structsim.io import isolated
from structsim.io.records import Request
from structsim.io.table import SEPARATOR, WIDTH_ROWS, Row, Table
from structsim.io.text import opened_archive, read_bytes, reporting_damage
from structsim.messages import notify

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
ENDINGS = (".csv", ".tsv", *SPREADSHEETS)
_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_SAMPLE_LETTERS = 2**22
_LINE = re.compile(r".*\n?")
_EXCEL_HINT = re.compile(r"sep=.\n")


def of_text(text: str, name: str, spaced: bool = False) -> Table:
    """With ``spaced``, spaces separate the cells if nothing else does."""
    # The limit is the process's, and a cell can hold a whole genome.
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    text = "\n" + text[6:] if _EXCEL_HINT.match(text) else text
    regular = {mark: _regular_rows(text, mark) for mark in _DELIMITERS}
    delimiter = max(regular, key=regular.__getitem__)
    if spaced and not regular[delimiter]:
        words = enumerate(map(str.split, text.split("\n")), 1)
        rows = ((line, cells) for line, cells in words if cells and cells[0][0] != "#")
        return Table.of_rows(rows, name, "a table with spaces")
    form = f"a table with {_DELIMITERS[delimiter]}" if regular[delimiter] else "a single column"
    if '"' in text:
        table = Table.of_rows(_quoted_rows(text, delimiter, name), name, form)
    else:
        texts = text.split("\n")
        table = Table(range(1, len(texts) + 1), texts, delimiter, name, form)
    table.delimiter = delimiter
    return table


def of_spreadsheet(request: Request) -> Table:
    name, raw = request.path.name, read_bytes(request.path)
    if raw.startswith(b"PK"):
        with opened_archive(name, raw):
            pass
    with reporting_damage(name, "is not a readable spreadsheet", "save it again, or as CSV"):
        (sheets, title, first_line, values), _ = isolated.parsed_apart(isolated.longest_sheet, raw)
    if sheets > 1:
        notify(f"{name} has {sheets} filled sheets: reading the longest, {title!r}")
    rows = enumerate((list(map(_text, row)) for row in values), first_line)
    return Table.of_rows(rows, name, f"the sheet {title!r}")


def _text(value: Any) -> str:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e17
    return str(int(value) if is_whole else value).replace(SEPARATOR, "")


def _quoted_rows(text: str, delimiter: str, name: str) -> Iterator[Row]:
    # Strict, because a stray quote would otherwise swallow the rows after it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{name}, line {line}: {error}: check that row's quotes") from None


def _regular_rows(text: str, delimiter: str) -> int:
    """How many of the first rows split into the most usual number of cells, if that is several."""
    sample = (line[0] for line in _LINE.finditer(text, 0, _SAMPLE_LETTERS))
    reader = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
    widths = Counter(map(len, islice(filter(None, reader), WIDTH_ROWS)))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return widths[width] if width > 1 else 0
