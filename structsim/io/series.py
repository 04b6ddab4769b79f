"""Time series from the UCR and UEA archives' ``.ts`` files, and from cells of text."""

import re
from collections import Counter
from typing import Any

import numpy as np

from structsim.data.collection import UNUSABLE, first_unusable
from structsim.data.ragged import Array
from structsim.data.series import Series
from structsim.io.cells import listed_numbers, numbers_of, whole_number
from structsim.io.records import Records, Request
from structsim.messages import counted, notify

DATA_TAG = re.compile(r"^[ \t]*@data[ \t]*$", re.IGNORECASE | re.MULTILINE)


def head_and_rows(request: Request, text: str) -> tuple[str, list[tuple[int, str]]]:
    """What stands above ``@data``, and each row below it with its line."""
    if (data := DATA_TAG.search(text)) is None:
        raise ValueError(f"{request.path.name} has no '@data' line: add one above the rows")
    head = text[: data.start()]
    lines = enumerate(text[data.end() :].split("\n"), head.count("\n") + 1)
    return head, [(n, row) for n, row in lines if row.strip() and row.lstrip()[0] not in "#%"]


def channel_of(text: str) -> Array | list[str]:
    """Its numbers, or its cells if they need a closer look."""
    numbers = listed_numbers(text, text.count(",") + 1)
    return text.split(",") if numbers is None else numbers


def read_ts(request: Request, text: str) -> Series:
    """``@`` tags, then one series on each line: channels between colons, and the target last."""
    request.refuse_columns("a .ts file (its last field is the target)")
    request.found.append("a .ts file")
    head, rows = head_and_rows(request, text)
    tags = dict(re.findall(r"^[ \t]*@(\w+)[ \t]+(\S+)", head.lower(), re.MULTILINE))
    if tags.get("timestamps") == "true":
        raise ValueError(f"{request.path.name} has time stamps: resample it to plain values first")
    tasks = {"classlabel": "classification", "targetlabel": "regression"}
    task = next((task for tag, task in tasks.items() if tags.get(tag) == "true"), None)
    length = (
        whole_number(tags.get("serieslength", "")) if tags.get("equallength") == "true" else None
    )
    channels = 1 if tags.get("univariate") == "true" else whole_number(tags.get("dimensions", ""))
    widths = Counter(row.count(":") + (task is None) for _, row in rows)
    usual = max(widths, key=widths.__getitem__, default=1)
    reader = SeriesRecords(request, channels or usual)
    for line, row in rows:
        fields = row.split(":")
        target = fields.pop().strip() if task else ""
        cells = list(map(channel_of, fields))
        if not cells:
            reader.records.skip(line, "", "the row has no target after a colon")
        elif length is not None and len(cells[0]) != length:
            reader.records.skip(line, "", f"the row has {len(cells[0])} points, not {length}")
        else:
            reader.add(line, cells, target)
    return reader.finish(task is not None, task)


class SeriesRecords:
    """Turns cells into series: trailing gaps are padding, and the others are interpolated."""

    def __init__(self, request: Request, channels: int = 1) -> None:
        self.records, self._channels = Records(request), channels
        self._lines_with_gaps: list[int] = []

    def add(self, line: int, channels: Any, target: str, id: str = "") -> None:
        try:
            points = self._points(channels)
        except ValueError as error:
            self.records.skip(line, id, error)
            return
        gaps = np.isnan(points)
        if gaps.any():
            self._lines_with_gaps.append(line)
            for values, missing in zip(points.T, gaps.T, strict=True):
                known = np.flatnonzero(~missing)
                values[missing] = np.interp(np.flatnonzero(missing), known, values[known])
        self.records.keep(points, id, target)

    def _points(self, channels: Any) -> Array:
        if len(channels) != self._channels:
            raise ValueError(
                f"the row has {counted(len(channels), 'channel')}, not {self._channels}"
            )
        if len(set(map(len, channels))) > 1:
            raise ValueError("the row's channels differ in length")
        points = np.array([numbers_of(cells) for cells in channels]).T
        if points.size and first_unusable(points) is None:
            return points
        known = ~np.isnan(points)
        if not known.size or not known.any(axis=0).all():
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
