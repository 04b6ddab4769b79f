"""Series from a table with one point in each row."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, pairwise, zip_longest
from typing import NamedTuple

import numpy as np

from structsim.data.labels import numbered
from structsim.data.ragged import Array, offsets_of
from structsim.data.series import Series
from structsim.io.cells import check_commas, numbers_of, share_of_numbers
from structsim.io.records import Request
from structsim.io.series import SeriesRecords
from structsim.io.table import TOP_ROWS, Table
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
    return any(cell.casefold() in _TIME_NAMES for cells in table.top() for cell in cells)


def layout_of(request: Request, table: Table, ids: int | None, target: int | None) -> Layout | None:
    """None, unless most rows share their id with another."""
    if request.kind not in (None, "series"):
        return None
    ids = table.named(SERIES_NAMES) if ids is None else ids
    time = table.named(_TIME_NAMES, ids)
    if ids is None or (time is None and request.kind != "series"):
        return None
    sizes = Counter(table.column(ids)).values()
    if 2 * sum(size for size in sizes if size > 1) <= len(table):
        return None
    return Layout(ids, time, table.named(_CLASS_NAMES, ids) if target is None else target)


def read_long(request: Request, table: Table, layout: Layout) -> Series:
    columns = _channel_columns(request, table, layout)
    table.describe(request, **layout._asdict())
    titles = ", ".join(map(table.title, columns))
    request.found.append(f"a point in each row, with the channels {titles}")
    table.check_padding(len(columns))
    block = table.numbers(columns)
    if block is None:
        rows_of_cells = (table.cells(row, columns) for row in range(len(table)))
        check_commas(table.name, chain.from_iterable(rows_of_cells))
    times, faults = _times(table, layout.time), np.array(table.faults(0), object)
    targets = np.array(table.column(layout.target), object)
    reader = SeriesRecords(request, len(columns))
    for id, rows in _rows_by_id(table, layout.ids, times):
        line, own = table.lines[rows.min()], set(targets[rows].tolist()) - {""}
        if len(set(times[rows].tolist())) < len(rows):
            reader.records.skip(line, id, "two points have one time: give each channel a column")
        elif len(own) > 1:
            reader.records.skip(line, id, f"the series has {len(own)} different targets")
        elif fault := max(faults[rows].tolist()):
            reader.records.skip(line, id, fault)
        else:
            channels = _channels(table, rows, columns) if block is None else block[rows].T
            reader.add(line, channels, "".join(own), id)
    return reader.finish(layout.target is not None, None)


def _channels(table: Table, rows: Array, columns: list[int]) -> list[tuple[str, ...]]:
    points = (table.cells(row, columns) for row in rows.tolist())
    channels = list(zip_longest(*points, fillvalue=""))
    return channels + [("",) * len(rows)] * (len(columns) - len(channels))


def _channel_columns(request: Request, table: Table, layout: Layout) -> list[int]:
    if request.column is not None:
        return [table.find(request.column)]
    others = {*layout, table.named(_CLASS_NAMES), table.index_column()}
    named = [column for column, name in enumerate(table.header) if name and column not in others]
    if columns := [column for column in named if not table.is_text(column)]:
        return columns
    raise ValueError(f"{table.name} has no column of values: name it with column= (--column)")


def _filled(table: Table, column: int, what: str) -> list[str]:
    if "" in (cells := table.column(column)):
        raise ValueError(
            f"{table.name}, line {table.lines[cells.index('')]}: the {what} is blank: "
            "fill it in, or drop the row"
        )
    return cells


def _rows_by_id(table: Table, column: int, times: Array) -> Iterator[tuple[str, Array]]:
    """Each series' rows, in the order of their times."""
    ids, owners = numbered(_filled(table, column, "id"))
    order, offsets = np.lexsort((times, owners)), offsets_of(np.bincount(owners)).tolist()
    return zip(ids, (order[start:stop] for start, stop in pairwise(offsets)), strict=True)


def _times(table: Table, column: int | None) -> Array:
    if column is None:
        return np.arange(len(table))
    if (block := table.numbers([column])) is not None and np.isfinite(block).all():
        return block[:, 0]
    cells = _filled(table, column, "time")
    try:
        if share_of_numbers(cells[:TOP_ROWS]) == 1:
            times = numbers_of(cells)
        else:
            times = np.array([cell.removesuffix("Z") for cell in cells], "datetime64[us]")
        if not np.isnan(times).any():
            return times.astype(float)
    except (ValueError, OverflowError):
        pass
    raise ValueError(
        f"{table.name}: the column {table.title(column)} has a time that cannot be "
        f"put in order for sure, such as {quoted(cells[0])}: write numbers, or 2024-01-31 12:00"
    )
