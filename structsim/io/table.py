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
    """``rows`` holds each row with its line, less empty rows and comments."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.delimiter = max(_DELIMITERS, key=lambda delimiter: _regular_rows(text, delimiter))
        self.rows = list(_rows(text, self.delimiter, name))
        self.header: list[str] = []

    def take_header(self, position: int) -> None:
        """Make a row the header, and drop the titles above it."""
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


def _regular_rows(text: str, delimiter: str) -> int:
    """How many of the first rows split into the most usual number of cells, if that is several."""
    sample = io.StringIO(text[: csv.field_size_limit()])
    reader = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
    widths = Counter(map(len, islice(filter(None, reader), _SAMPLE_ROWS)))
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    return widths[width] if width > 1 else 0
