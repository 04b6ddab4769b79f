"""Series from a table with one point in each row."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from structsim.data.ragged import Array
from structsim.data.series import Series
from structsim.io.records import Request, check_commas, numbers_of, share_of_numbers
from structsim.io.series import SeriesRecords
from structsim.io.table import HEADER_ROWS, Table
from structsim.messages import quoted

SERIES_NAMES = ("id", "name", "series", "series_id", "unique_id", "item_id")
_TIME_NAMES = ("time", "t", "timestamp", "date", "datetime", "ds", "step", "timepoint")
# Without y, which in such a table is the series' value.
_CLASS_NAMES = ("class", "label", "target")


class Layout(NamedTuple):
    ids: int
    time: int | None
    target: int | None


def names_a_time(table: Table) -> bool:
    top = table.rows[:HEADER_ROWS]
    return any(cell.casefold() in _TIME_NAMES for _, cells in top for cell in cells)


def layout_of(request: Request, table: Table, ids: int | None, target: int | None) -> Layout | None:
    """None, unless most rows share their id with another."""
    if request.kind not in (None, "series"):
        return None
    ids = table.named(SERIES_NAMES) if ids is None else ids
    time = table.named(_TIME_NAMES, ids)
    if ids is None or (time is None and request.kind != "series"):
        return None
    sizes = Counter(table.column(ids)).values()
    if 2 * sum(size for size in sizes if size > 1) <= len(table.rows):
        return None
    return Layout(ids, time, table.named(_CLASS_NAMES, ids) if target is None else target)


def read_long(request: Request, table: Table, layout: Layout) -> Series:
    columns = _channel_columns(request, table, layout)
    table.describe(request, **layout._asdict())
    titles = ", ".join(map(table.title, columns))
    request.found.append(f"a point in each row, with the channels {titles}")
    channels, targets = [*map(table.column, columns)], table.column(layout.target)
    check_commas(table.name, channels)
    times, faults = _times(table, layout.time), table.faults(0)
    reader = SeriesRecords(request, len(columns))
    for id, rows in _rows_by_id(table, layout.ids).items():
        line, own = table.rows[rows[0]][0], {targets[row] for row in rows} - {""}
        rows.sort(key=times.__getitem__)
        if (np.diff(times[rows]) == 0).any():
            reader.records.skip(line, id, "two points have one time: give each channel a column")
        elif len(own) > 1:
            reader.records.skip(line, id, f"the series has {len(own)} different targets")
        elif fault := max(faults[row] for row in rows):
            reader.records.skip(line, id, fault)
        else:
            reader.add(line, [[cells[row] for row in rows] for cells in channels], "".join(own), id)
    return reader.finish(layout.target is not None, None)


def _channel_columns(request: Request, table: Table, layout: Layout) -> list[int]:
    if request.column is not None:
        return [table.find(request.column)]
    others = {*layout, table.named(_CLASS_NAMES), table.index_column()}
    named = [column for column, name in enumerate(table.header) if name and column not in others]
    if columns := [column for column in named if not table.is_text(column)]:
        return columns
    raise ValueError(f"{table.name} has no column of values: name it with column= (--column)")


def _rows_by_id(table: Table, column: int) -> dict[str, list[int]]:
    members: dict[str, list[int]] = {}
    for row, id in enumerate(table.column(column)):
        if not id:
            line = table.rows[row][0]
            raise ValueError(f"{table.name}, line {line}: the id is blank: fill it in")
        members.setdefault(id, []).append(row)
    return members


def _times(table: Table, column: int | None) -> Array:
    if column is None:
        return np.arange(len(table.rows))
    cells = table.column(column)
    if "" in cells:
        line = table.rows[cells.index("")][0]
        raise ValueError(
            f"{table.name}, line {line}: the time is blank: fill it in, or drop the row"
        )
    try:
        if share_of_numbers(cells) == 1:
            times = numbers_of(cells)
        else:
            times = np.array([cell.removesuffix("Z") for cell in cells], "datetime64[us]")
        if not np.isnan(times).any():
            return times.astype(float)
    except ValueError:
        pass
    raise ValueError(
        f"{table.name}: the column {table.title(column)} has a time that cannot be "
        f"put in order for sure, such as {quoted(cells[0])}: write numbers, or 2024-01-31 12:00"
    )
