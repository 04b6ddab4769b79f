"""Delimited text with a header, as cells of text."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from structsim.messages import quoted, suggestion

_DELIMITERS = "\t;,|"
_SAMPLE_ROWS = 50


class Table:
    """``header`` and ``rows``: each row with its line. Titles and empty rows are passed over."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.delimiter = max(_DELIMITERS, key=lambda delimiter: _shape(text, delimiter)[0])
        rows = list(_rows(text, self.delimiter, name))
        filled = [sum(map(bool, cells)) for _, cells in rows[:_SAMPLE_ROWS]]
        width = _shape(text, self.delimiter)[1]
        # A title fills fewer cells than the rows below it. A header may leave a corner blank.
        least = min(max(filled, default=0) // 2 + 1, max(filled, default=0))
        start = next(
            (
                position
                for position, count in enumerate(filled)
                if len(rows[position][1]) >= width - 1
                and (count >= least or _has_blank_corner(rows[position][1]))
            ),
            0,
        )
        self.rows = rows[start:]
        self.header: list[str] = []

    def take_header(self, position: int = 0) -> None:
        self.header, self.rows = self.rows[position][1], self.rows[position + 1 :]

    def find(self, wanted: str) -> int:
        """The position of a column, by its exact name or else in any case."""
        for fold in (str.strip, lambda name: name.strip().casefold()):
            found = [i for i, name in enumerate(self.header) if fold(name) == fold(wanted)]
            if len(found) > 1:
                raise ValueError(f"{self.name} has several columns {quoted(wanted)}: rename one")
            if found:
                return found[0]
        way_out = suggestion(wanted, self.header) if self.header else "add a header row"
        raise ValueError(f"{self.name} has no column {quoted(wanted)}: {way_out}")


def _has_blank_corner(cells: list[str]) -> bool:
    return len(cells) == 2 and not cells[0]


def _rows(text: str, delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    # Strict, because a stray quote would otherwise swallow the rows after it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells) and not (cells[0].startswith("#") and not any(cells[1:])):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{name}, line {line}: {error}: check that row's quotes") from None


def _shape(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows split into the most usual number of cells, and that number."""
    reader = csv.reader(
        io.StringIO(text[: csv.field_size_limit()]), delimiter=delimiter, skipinitialspace=True
    )
    widths = Counter(map(len, islice(filter(None, reader), _SAMPLE_ROWS)))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return (widths[width] if width > 1 else 0), width
