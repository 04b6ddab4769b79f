"""Rows of cells of text, under a header."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import compress, cycle, repeat
from operator import itemgetter
from typing import Self

import numpy as np

from structsim.data.ragged import Array
from structsim.io.cells import (
    MISSING,
    listed_numbers,
    plain_numbers,
    share_of_numbers,
    whole_number,
)
from structsim.io.records import NoSuchColumnError, Request
from structsim.messages import counted, notify, quoted, suggestion

# How many of the first rows may hold the header, show the width, and show each column's type.
HEADER_ROWS, WIDTH_ROWS, TOP_ROWS = 20, 50, 200
# Between the cells of a row that had no delimiter of its own, or had quotes. No text holds it.
SEPARATOR = "\0"
_ID_NAMES = ("id", "name")
_INDEX_NAMES = ("", "index", "Unnamed: 0")
_MOST_PADDING = 2**22
_CELLS_AT_ONCE = 2**13

Row = tuple[int, list[str]]


class Table:
    """The rows that are neither empty nor comments, with their ``lines``.

    A row is kept as one text, since an object for each cell takes ten times the memory.
    """

    def __init__(
        self, lines: Iterable[int], texts: list[str], mark: str, name: str, form: str
    ) -> None:
        """``mark`` stands between the cells of each text."""
        self.name, self.form, self._mark = name, form, mark
        self.delimiter = ""
        self.header: list[str] = []
        self.lines, self._texts = list(lines), texts
        self._keep([text[:1].isalnum() or self._is_filled(text) for text in texts])
        if not self.lines:
            raise ValueError(f"{name} is empty: it should hold a table")

    def _is_filled(self, text: str) -> bool:
        first, _, rest = text.partition(self._mark)
        return first.lstrip()[:1] not in ("", "#") or bool(rest.replace(self._mark, "").strip())

    def _keep(self, wanted: list[bool]) -> None:
        self.lines = list(compress(self.lines, wanted))
        self._texts = list(compress(self._texts, wanted))
        self._top: list[list[str]] = []
        self._widths: Array | None = None
        self._columns: dict[int, list[str]] = {}

    @classmethod
    def of_rows(cls, rows: Iterable[Row], name: str, form: str) -> Self:
        lines, texts = [], []
        for line, cells in rows:
            lines.append(line)
            texts.append(SEPARATOR.join(cells))
        return cls(lines, texts, SEPARATOR, name, form)

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[list[str]]:
        return map(self._cells, self._texts)

    def __getitem__(self, row: int) -> list[str]:
        return self._cells(self._texts[row])

    def _cells(self, text: str) -> list[str]:
        return list(map(str.strip, text.split(self._mark)))

    def top(self, rows: int = HEADER_ROWS) -> list[list[str]]:
        """The first rows, which decide how the table is read."""
        self._top += map(self._cells, self._texts[len(self._top) : rows])
        return self._top[:rows]

    @property
    def widths(self) -> Array:
        """Each row's number of cells."""
        if self._widths is None:
            marks = map(str.count, self._texts, repeat(self._mark))
            self._widths = np.fromiter(marks, int, len(self)) + 1
        return self._widths

    def drop_top(self, rows: int) -> None:
        self._keep([False] * rows + [True] * (len(self) - rows))

    def take_header(self, position: int) -> None:
        """Make a row the header, and drop the titles above it and its repeats below."""
        self.header = header = self[position]
        longest = max(header, key=len)
        wanted = [longest not in text or self._cells(text) != header for text in self._texts]
        self._keep([False] * position + wanted[position:])

    def take_header_naming(self, *names: str | None) -> bool:
        """The first of the top rows that has one of these names, if any has."""
        wanted = {name.strip().casefold() for name in names if name and not name.isdecimal()}
        top = self.top()
        found = [n for n, cells in enumerate(top) if wanted & set(map(str.casefold, cells))]
        if found:
            # A title can be one of the names too, but fills fewer cells.
            self.take_header(max(found, key=lambda n: (sum(map(bool, top[n])) > 1, -n)))
        return bool(found)

    @property
    def width(self) -> int:
        return max(map(len, [self.header, *self.top(WIDTH_ROWS)]))

    def find(self, wanted: str) -> int:
        """The position of a column: by its exact name, in any case, or by its number from 1."""
        for fold in (str.strip, lambda name: name.strip().casefold()):
            found = [i for i, name in enumerate(self.header) if fold(name) == fold(wanted)]
            if len(found) > 1:
                raise ValueError(f"{self.name} has several columns {quoted(wanted)}: rename one")
            if found:
                return found[0]
        if 1 <= (whole_number(wanted) or 0) <= self.width:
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

    def name_of(self, column: int) -> str:
        return self.header[column] if column < len(self.header) else ""

    def title(self, column: int) -> str:
        return quoted(name) if (name := self.name_of(column)) else f"number {column + 1}"

    def column(self, column: int | None) -> list[str]:
        if column is None:
            return [""] * len(self)
        if column not in self._columns:
            self._columns[column] = list(map(str.strip, self._unstripped(column)))
        return self._columns[column]

    def _unstripped(self, column: int) -> Iterable[str]:
        if column == 0:
            return map(itemgetter(0), map(str.partition, self._texts, repeat(self._mark)))
        # Splitting no further than the column spares a wide table's other cells.
        rows = map(str.split, self._texts, repeat(self._mark), repeat(column + 1))
        return (cells[column] if column < len(cells) else "" for cells in rows)

    def cells(self, row: int, columns: list[int]) -> list[str]:
        """A row's cells in these columns, which ascend, as far as it reaches."""
        cells = self[row]
        return [cells[column] for column in columns[: bisect_left(columns, len(cells))]]

    def numbers(self, columns: list[int]) -> Array | None:
        """These columns, which ascend, if the rows are equally long and hold plain numbers."""
        width = int(self.widths[0])
        if (self.widths != width).any() or columns[-1] >= width:
            return None
        is_wanted = np.isin(np.arange(width), columns).tolist()
        block, step = np.empty((len(self), len(columns))), _CELLS_AT_ONCE // width + 1
        for start in range(0, len(self), step):
            rows = block[start : start + step]
            text = self._mark.join(self._texts[start : start + step])
            # Where every column holds numbers, no cell needs an object of its own.
            every = listed_numbers(text.replace(self._mark, ","), len(rows) * width)
            if every is not None:
                rows[:] = every.reshape(-1, width)[:, columns]
                continue
            numbers = plain_numbers(list(compress(text.split(self._mark), cycle(is_wanted))))
            if numbers is None:
                return None
            rows[:] = numbers.reshape(rows.shape)
        return block

    def filled(self, columns: Iterable[int]) -> set[int]:
        """Those of these columns that are not blank all the way down."""
        asked = set(columns)
        blank = asked.copy()
        for cells in self:
            blank.difference_update(column for column, cell in enumerate(cells) if cell)
            if not blank:
                break
        return asked - blank

    def is_text(self, column: int) -> bool:
        own = [cells[column] for cells in self.top(TOP_ROWS) if column < len(cells)]
        if listed_numbers(",".join(own), len(own)) is not None:
            return False
        return any(cell.lower() not in MISSING for cell in own) and share_of_numbers(own) < 0.5

    def index_column(self) -> int | None:
        """The row names that pandas and R put first."""
        return 0 if self.header and self.header[0] in _INDEX_NAMES else None

    def faults(self, last_sure: int, *used: int | None) -> list[str]:
        """Each row's fault, if it has cells beyond the header's. Short rows get a note."""
        width = max((i + 1 for i, name in enumerate(self.header) if name), default=0)
        later = [column for column in used if column is not None and column > last_sure]
        short = np.flatnonzero((self.widths > min(later, default=width)) & (self.widths < width))
        if len(short):
            notify(
                f"{self.name}: {counted(len(short), 'row')} with fewer cells than the header "
                f"(first on line {self.lines[short[0]]}); the missing cells are taken to be the "
                "last ones"
            )
        faults, named = [""] * len(self), len(self.header)
        for row in np.flatnonzero(self.widths > named).tolist() if named else ():
            if any((cells := self[row])[named:]):
                faults[row] = (
                    f"the row has {len(cells)} cells and the header {named}: "
                    f"quote any cell that holds {self.delimiter!r}"
                )
        return faults

    def check_padding(self, width: int) -> None:
        """Short rows under a long header must not turn a small file into a huge table."""
        if len(self) * width > max(_MOST_PADDING, 100 * int(self.widths.sum())):
            raise ValueError(
                f"{self.name} has {width:,} columns, and its rows reach under 1% of them: "
                "check the header, or delete the spare columns"
            )

    def describe(self, request: Request, **columns: int | None) -> None:
        request.found.append(f"{self.form}, {'under a' if self.header else 'with no'} header")
        request.found.extend(
            [f"{k}: column {self.title(c)}" for k, c in columns.items() if c is not None]
        )
