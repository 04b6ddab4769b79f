"""Delimited text or a spreadsheet, as cells of text."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Self

from structsim.io.records import MISSING, NoSuchColumnError, Request, share_of_numbers
from structsim.io.text import opened_archive, read_bytes
from structsim.messages import counted, notify, quoted, suggestion

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
ENDINGS = (".csv", ".tsv", *SPREADSHEETS)
HEADER_ROWS = 20
_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_SAMPLE_ROWS = 50
_SAMPLE_LETTERS = 2**22
_ID_NAMES = ("id", "name")
_INDEX_NAMES = ("", "index", "Unnamed: 0")
_TYPE_SAMPLE_ROWS = 200
_EXCEL_HINT = re.compile(r"sep=.\n")

Row = tuple[int, list[str]]


class Table:
    """``rows`` holds each row with its line, less empty rows and comments."""

    def __init__(self, rows: Iterable[Row], name: str, form: str, delimiter: str = "") -> None:
        self.name, self.form, self.delimiter = name, form, delimiter
        self.rows = [
            (line, cells)
            for line, cells in rows
            if any(cells) and not (cells[0].startswith("#") and not any(cells[1:]))
        ]
        self.header: list[str] = []
        if not self.rows:
            raise ValueError(f"{name} is empty: it should hold a table")

    @classmethod
    def of_text(cls, text: str, name: str, spaced: bool = False) -> Self:
        """With ``spaced``, spaces separate the cells if nothing else does."""
        # The limit is the process's, and a cell can hold a whole genome.
        csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
        text = "\n" + text[6:] if _EXCEL_HINT.match(text) else text
        regular = {mark: _regular_rows(text, mark) for mark in _DELIMITERS}
        delimiter = max(regular, key=regular.__getitem__)
        if spaced and not regular[delimiter]:
            rows = enumerate(map(str.split, text.split("\n")), 1)
            return cls(
                ((n, c) for n, c in rows if c and c[0][0] != "#"), name, "a table with spaces"
            )
        form = f"a table with {_DELIMITERS[delimiter]}" if regular[delimiter] else "a single column"
        return cls(_rows(text, delimiter, name), name, form, delimiter)

    @classmethod
    def of_spreadsheet(cls, request: Request) -> Self:
        from python_calamine import CalamineError, CalamineWorkbook

        name, raw = request.path.name, read_bytes(request.path)
        if raw.startswith(b"PK"):
            with opened_archive(name, raw):
                pass
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
            with warnings.catch_warnings():
                # About merged cells, which we do not ask for; older versions lack the option.
                warnings.simplefilter("ignore", DeprecationWarning)
                sheets = [
                    own for own in map(book.get_sheet_by_name, book.sheet_names) if own.height
                ]
        except CalamineError as error:
            raise ValueError(
                f"{name} is not a readable spreadsheet ({error}): save it again"
            ) from None
        if not sheets:
            raise ValueError(f"{name} is empty: it should hold a table")
        sheet = max(sheets, key=lambda sheet: sheet.height)
        if len(sheets) > 1:
            notify(f"{name} has {len(sheets)} filled sheets: reading the longest, {sheet.name!r}")
        rows = enumerate(sheet.to_python(), (sheet.start or (0, 0))[0] + 1)
        return cls(((n, [*map(_text, row)]) for n, row in rows), name, f"the sheet {sheet.name!r}")

    def take_header(self, position: int) -> None:
        """Make a row the header, and drop the titles above it and its repeats below."""
        self.header = self.rows[position][1]
        self.rows = [row for row in self.rows[position + 1 :] if row[1] != self.header]

    def take_header_naming(self, *names: str | None) -> bool:
        """The first of the top rows that has one of these names, if any has."""
        wanted = {name.strip().casefold() for name in names if name and not name.isdecimal()}
        top = [cells for _, cells in self.rows[:HEADER_ROWS]]
        found = [n for n, cells in enumerate(top) if wanted & set(map(str.casefold, cells))]
        if found:
            # A title can be one of the names too, but fills fewer cells.
            self.take_header(max(found, key=lambda n: (sum(map(bool, top[n])) > 1, -n)))
        return bool(found)

    @property
    def width(self) -> int:
        return max(len(cells) for _, cells in [(0, self.header), *self.rows[:_SAMPLE_ROWS]])

    def find(self, wanted: str) -> int:
        """The position of a column: by its exact name, in any case, or by its number from 1."""
        for fold in (str.strip, lambda name: name.strip().casefold()):
            found = [i for i, name in enumerate(self.header) if fold(name) == fold(wanted)]
            if len(found) > 1:
                raise ValueError(f"{self.name} has several columns {quoted(wanted)}: rename one")
            if found:
                return found[0]
        if wanted.isdecimal() and 1 <= int(wanted) <= self.width:
            return int(wanted) - 1
        way_out = suggestion(wanted, self.header) if self.header else "give its number, from 1"
        raise NoSuchColumnError(f"{self.name} has no column {quoted(wanted)}: {way_out}")

    def named(self, names: Iterable[str], *but: int | None) -> int | None:
        """The column with the first of these names that there is."""
        own = [name.casefold() for name in self.header]
        found = (own.index(name) for name in names if name in own)
        return next((column for column in found if column not in but), None)

    def target_and_ids(self, request: Request, *but: int | None) -> tuple[int | None, int | None]:
        target = None if request.target is None else self.find(request.target)
        if request.id_column is not None:
            return target, self.find(request.id_column)
        return target, self.named(_ID_NAMES, target, *but)

    def title(self, column: int) -> str:
        name = self.header[column] if column < len(self.header) else ""
        return quoted(name) if name else f"number {column + 1}"

    def column(self, column: int | None) -> list[str]:
        if column is None:
            return [""] * len(self.rows)
        return [cells[column] if column < len(cells) else "" for _, cells in self.rows]

    def cells(self, columns: list[int]) -> list[list[str]]:
        """Each row's cells in these columns, which ascend."""
        start, stop = columns[0], columns[-1] + 1
        padded = (cells + [""] * (stop - len(cells)) for _, cells in self.rows)
        if len(columns) == stop - start:
            return [cells[start:stop] for cells in padded]
        return [[cells[column] for column in columns] for cells in padded]

    def is_text(self, column: int) -> bool:
        sample = self.rows[:_TYPE_SAMPLE_ROWS]
        own = [cells[column] for _, cells in sample if column < len(cells)]
        return any(cell.lower() not in MISSING for cell in own) and share_of_numbers(own) < 0.5

    def index_column(self) -> int | None:
        """The row names that pandas and R put first."""
        return 0 if self.header and self.header[0] in _INDEX_NAMES else None

    def faults(self, last_sure: int, *used: int | None) -> list[str]:
        """Each row's fault, if it has cells beyond the header's. Short rows get a note."""
        width = max((i + 1 for i, name in enumerate(self.header) if name), default=0)
        later = [column for column in used if column is not None and column > last_sure]
        if short := [n for n, cells in self.rows if later and min(later) < len(cells) < width]:
            notify(
                f"{self.name}: {counted(len(short), 'row')} with fewer cells than the header "
                f"(first on line {short[0]}); the missing cells are taken to be the last ones"
            )
        way_out = f"quote any cell that holds {self.delimiter!r}"
        return [
            f"the row has {len(cells)} cells and the header {len(self.header)}: {way_out}"
            if self.header and any(cells[len(self.header) :])
            else ""
            for _, cells in self.rows
        ]

    def describe(self, request: Request, **columns: int | None) -> None:
        request.found.append(f"{self.form}, {'under a' if self.header else 'with no'} header")
        request.found.extend(
            [f"{k}: column {self.title(c)}" for k, c in columns.items() if c is not None]
        )


def _text(value: Any) -> str:
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e17
    return str(int(value) if is_whole else value).strip()


def _rows(text: str, delimiter: str, name: str) -> Iterator[Row]:
    # Strict, because a stray quote would otherwise swallow the rows after it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, list(map(str.strip, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{name}, line {line}: {error}: check that row's quotes") from None


def _regular_rows(text: str, delimiter: str) -> int:
    """How many of the first rows split into the most usual number of cells, if that is several."""
    sample = io.StringIO(text[:_SAMPLE_LETTERS])
    reader = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
    widths = Counter(map(len, islice(filter(None, reader), _SAMPLE_ROWS)))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return widths[width] if width > 1 else 0
