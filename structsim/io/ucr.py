"""Time series in the UCR and UEA archives' formats: ``.tsv`` and ``.ts``."""

import csv
import re
from collections import Counter

import numpy as np

from structsim.data.collection import UNUSABLE, first_unusable
from structsim.data.ragged import Array
from structsim.data.series import Series
from structsim.io.records import MISSING, NUMBER, Records, Request
from structsim.messages import counted, notify, quoted

_SEARCHED_LINES = 10
_CLASS_NAMES = {"class", "label", "target", "y"}
_ID_NAMES = {"", "id", "name", "index"}
_LAYOUT = "a UCR file has each series' class and then its values, with no other column"


def looks_like_rows(text: str, ending: str) -> bool:
    """Whether some early line is a class and then only numbers.

    A class that is text could be a SMILES before its properties, so it takes more to count.
    """
    for cells in map(_cells, text.lstrip().split("\n", _SEARCHED_LINES)[:_SEARCHED_LINES]):
        is_class = _share_of_numbers(cells[:1]) or (ending != ".csv" and len(cells) > 10)
        if is_class and len(cells) > 2 and _share_of_numbers(cells[1:]) == 1:
            return True
    return False


def _share_of_numbers(cells: list[str]) -> float:
    filled = [cell for cell in map(str.strip, cells) if cell.lower() not in MISSING]
    return sum(bool(NUMBER.fullmatch(cell)) for cell in filled) / max(len(filled), 1)


def _cells(line: str) -> list[str]:
    line = line.replace("\N{MINUS SIGN}", "-")
    delimiter = next((mark for mark in "\t;," if mark in line), None)
    if delimiter is None:
        return line.split()
    if '"' not in line:
        return (line if delimiter == "," else line.replace(",", ".")).split(delimiter)
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.replace(",", ".") for cell in cells]


def read_rows(request: Request, text: str) -> Series:
    """One series on each line: its class, and then its values."""
    request.refuse_columns("a UCR file (its first column is the target)")
    rows = [(n, _cells(line)) for n, line in enumerate(text.split("\n"), 1)]
    rows = [(n, c) for n, c in rows if any(map(str.strip, c)) and not c[0].startswith("#")]
    classes = Counter(cells[0].strip() for _, cells in rows)
    while len(rows) > 1 and _is_heading(request, *rows[0], classes):
        del rows[0]
    firsts = [cells[0].strip() for _, cells in rows]
    fractions = {first for first in firsts if NUMBER.fullmatch(first) and float(first) % 1}
    if 2 * len(fractions) > len(firsts):
        raise ValueError(f"{request.path.name} starts its rows with fractions: {_LAYOUT}")
    reader = _SeriesRecords(request)
    for (line, cells), first in zip(rows, firsts, strict=True):
        reader.add(line, [cells[1:]], first)
    return reader.finish(has_target=True, task="classification")


def _is_heading(request: Request, line: int, cells: list[str], classes: Counter[str]) -> bool:
    """Whether the top row is a title or a header. A header of another layout raises."""
    first, *rest = (cell.strip().lower() for cell in cells)
    place = f"{request.path.name}, line {line}"
    if len(cells) > 8 and cells == [str(column) for column in range(len(cells))]:
        raise ValueError(
            f"{place}: the row counts up from 0, so it could be a header or a series: "
            "delete it, or write its values with decimal points"
        )
    if NUMBER.fullmatch(first) or classes[cells[0].strip()] > 1:
        return False
    if first in _CLASS_NAMES:
        return True
    if first in _ID_NAMES or _CLASS_NAMES & set(rest):
        raise ValueError(f"{place}: by this header, the first column is not the class: {_LAYOUT}")
    has_numbered_classes = all(
        NUMBER.fullmatch(name) for name in classes if name != cells[0].strip()
    )
    is_heading = has_numbered_classes or _share_of_numbers(rest) < 0.5
    if is_heading and _share_of_numbers(rest):
        notify(f"{place} is taken for a header, and not for a series")
    return is_heading


def read_ts(request: Request, text: str) -> Series:
    """``@`` tags, then one series on each line: channels between colons, and the target last."""
    request.refuse_columns("a .ts file (its last field is the target)")
    data = re.search(r"^[ \t]*@data[ \t]*$", text, re.IGNORECASE | re.MULTILINE)
    if data is None:
        raise ValueError(f"{request.path.name} has no '@data' line: add one above the series")
    head = text[: data.start()].lower()
    tags = dict(re.findall(r"^[ \t]*@(\w+)[ \t]+(\S+)", head, re.MULTILINE))
    if tags.get("timestamps") == "true":
        raise ValueError(f"{request.path.name} has time stamps: resample it to plain values first")
    tasks = {"classlabel": "classification", "targetlabel": "regression"}
    task = next((task for tag, task in tasks.items() if tags.get(tag) == "true"), None)
    length = tags.get("serieslength", "") if tags.get("equallength") == "true" else ""
    channels = "1" if tags.get("univariate") == "true" else tags.get("dimensions", "")
    lines = enumerate(text[data.end() :].split("\n"), head.count("\n") + 1)
    rows = [(line, row) for line, row in lines if row.strip() and row.lstrip()[0] not in "#%"]
    widths = Counter(row.count(":") + (task is None) for _, row in rows)
    usual = max(widths, key=widths.__getitem__, default=1)
    reader = _SeriesRecords(request, int(channels) if channels.isdecimal() else usual)
    for line, row in rows:
        fields = row.split(":")
        target = fields.pop().strip() if task else ""
        cells = [field.split(",") for field in fields]
        if not cells:
            reader.records.skip(line, "", "the row has no target after a colon")
        elif length.isdecimal() and len(cells[0]) != int(length):
            reader.records.skip(line, "", f"the row has {len(cells[0])} points, not {length}")
        else:
            reader.add(line, cells, target)
    return reader.finish(task is not None, task)


class _SeriesRecords:
    """Turns cells into series: trailing gaps are padding, and the others are interpolated."""

    def __init__(self, request: Request, channels: int = 1) -> None:
        self.records, self._channels = Records(request), channels
        self._lines_with_gaps: list[int] = []

    def add(self, line: int, channels: list[list[str]], target: str) -> None:
        try:
            points = self._points(channels)
        except ValueError as error:
            self.records.skip(line, "", error)
            return
        gaps = np.isnan(points)
        if gaps.any():
            self._lines_with_gaps.append(line)
            for values, missing in zip(points.T, gaps.T, strict=True):
                known = np.flatnonzero(~missing)
                values[missing] = np.interp(np.flatnonzero(missing), known, values[known])
        self.records.keep(points, target=target)

    def _points(self, channels: list[list[str]]) -> Array:
        if len(channels) != self._channels:
            raise ValueError(
                f"the row has {counted(len(channels), 'channel')}, not {self._channels}"
            )
        if len(set(map(len, channels))) > 1:
            raise ValueError("the row's channels differ in length")
        try:
            points = np.array(channels, float).T
        except ValueError:
            points = np.array([list(map(_number, cells)) for cells in channels]).T
        known = ~np.isnan(points)
        if not known.any(axis=0).all():
            raise ValueError("the row has no values")
        if first_unusable(points[known]) is not None:
            raise ValueError(f"the row holds {UNUSABLE.removeprefix('NaN, ')}")
        return points[: np.flatnonzero(known.any(axis=1))[-1] + 1]

    def finish(self, has_target: bool, task: str | None) -> Series:
        series = self.records.finish(Series(self.records.items), has_target, task)
        if lines := self._lines_with_gaps:
            notify(
                f"{self.records.request.path.name}: interpolated the gaps in {len(lines):,} "
                f"series (the first is on line {lines[0]})"
            )
        return series


def _number(cell: str) -> float:
    try:
        return (
            np.nan
            if cell.strip().lower() in MISSING
            else float(cell.replace("\N{MINUS SIGN}", "-"))
        )
    except ValueError:
        raise ValueError(f"{quoted(cell)} is not a number") from None
