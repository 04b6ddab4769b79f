"""Tables of numbers: an item in each row, or a series' points one below the other."""

import re
from collections import Counter
from typing import Any

import numpy as np

from structsim.data.collection import UNUSABLE, Collection, first_unusable
from structsim.data.ragged import Array
from structsim.data.sets import Sets
from structsim.data.vectors import Vectors
from structsim.io.records import MISSING, Records, Request, is_number, numbers_of
from structsim.io.series import SeriesRecords
from structsim.io.table import HEADER_ROWS, Table
from structsim.messages import notify, quoted

_CLASS_NAMES = ("class", "label", "target", "y")
_TIME_NAMES = ("time", "t", "timestamp", "date", "step", "timepoint")
_SERIES_NAMES = ("id", "name", "series", "series_id", "unique_id", "item_id")
_STEP_NAME = re.compile(r"(t|time|step|day|week|hour|att)?[ _.]?[0-9.:/ -]+", re.IGNORECASE)
_SAMPLE_ROWS = 200
_FEWEST_BITS = 8


def _share_of_numbers(cells: list[str]) -> float:
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    return sum(map(is_number, filled)) / max(len(filled), 1)


def has_numbers(table: Table) -> bool:
    return any(_share_of_numbers(cells[:50]) >= 0.5 for _, cells in table.rows[:HEADER_ROWS])


def read_numbers(request: Request, table: Table) -> Collection:
    _take_header(request, table)
    target, ids = table.target_and_ids(request)
    if ids is None and table.header[:1] in ([""], ["index"], ["Unnamed: 0"]):
        ids = 0
    classes = table.named(_CLASS_NAMES, ids)
    if classes is not None and _is_coordinate(table, classes):
        classes = None
    wide = max(len(cells) for _, cells in table.rows) if table.rows else 0
    columns = [c for c in range(len(table.header) or wide) if c not in (target, ids, classes)]
    if request.kind in (None, "series") and (long := _long_layout(request, table, ids)):
        return _read_long(request, table, columns, *long, classes if target is None else target)
    texts = [c for c in columns if _is_text(table, c)]
    is_ucr = not table.header and target is None and _starts_with_classes(request, table, texts)
    if is_ucr or (
        not table.header and target is None and len(texts) == 1 and _repeats(table, texts[0])
    ):
        classes = 0 if is_ucr else texts[0]
    is_nominal = not table.header or table.form == "ARFF" or table.named(["class"]) == classes
    target, task = (
        (classes, "classification" if is_nominal else None) if target is None else (target, None)
    )
    if unused := [c for c in (*texts, classes) if c not in (target, None)]:
        shown = ", ".join(table.title(column) for column in unused[:8] if column is not None)
        notify(f"{table.name}: the columns {shown} hold text or classes, and are left out")
    columns = [
        c
        for c in columns
        if c not in {*texts, target} and (table.header[c : c + 1] != [""] or any(table.column(c)))
    ]
    if not columns:
        raise ValueError(
            f"{table.name} has no columns of numbers: say what it holds with kind= (--kind)"
        )
    names = [table.header[column] for column in columns] if table.header else None
    are_steps = names is not None and len(names) > 2 and all(map(_STEP_NAME.fullmatch, names))
    kind = request.kind or ("series" if is_ucr or are_steps else None)
    table.describe(request, ids=ids, target=target)
    request.found.append(f"{len(columns):,} columns of numbers, with an item in each row")
    rows = zip(
        table.rows, table.column(ids), table.column(target), table.faults(0, target), strict=True
    )
    reader = SeriesRecords(request)
    for (line, cells), id, value, fault in rows:
        cells += [""] * (columns[-1] + 1 - len(cells))
        own = (
            cells[columns[0] : columns[-1] + 1]
            if len(columns) == columns[-1] - columns[0] + 1
            else [cells[c] for c in columns]
        )
        if fault:
            reader.records.skip(line, id, fault)
        elif kind == "series":
            reader.add(line, [own], value, id)
        else:
            add_vector(reader.records, line, own, id, value)
    if kind == "series":
        return reader.finish(target is not None, task)
    return finish_vectors(reader.records, len(columns), kind, names, target is not None, task)


def add_vector(records: Records, line: int, cells: Any, id: str, target: str) -> None:
    try:
        values = numbers_of(cells)
        if first_unusable(values) is not None:
            raise ValueError(f"the row holds a blank, {UNUSABLE}")
        records.keep(values, id, target)
    except ValueError as error:
        records.skip(line, id, error)


def finish_vectors(
    records: Records, width: int, kind: str | None, names: Any, has_target: bool, task: str | None
) -> Collection:
    """Long rows of nothing but 0 and 1 are fingerprints."""
    values = np.array(records.items).reshape(-1, width)
    if kind == "sets" or (kind is None and width >= _FEWEST_BITS and np.isin(values, (0, 1)).all()):
        return records.finish(Sets(values), has_target, task)
    vectors = Vectors(values)
    vectors.columns = names
    return records.finish(vectors, has_target, task)


def _take_header(request: Request, table: Table) -> None:
    names = (request.target, request.id_column, request.column, *_CLASS_NAMES, *_SERIES_NAMES)
    firsts = Counter(cells[0].casefold() for _, cells in table.rows)
    if table.take_header_naming(*(name for name in names if firsts[(name or "").casefold()] < 2)):
        return
    above: list[int] = []
    for line, cells in table.rows[:HEADER_ROWS]:
        if len(cells) > 8 and cells == [str(column) for column in range(len(cells))]:
            raise ValueError(
                f"{table.name}, line {line}: the row counts up from 0, so it could be a header or "
                "an item: delete it, or write its values with decimal points"
            )
        is_indexed = not cells[0] and not above and all(table.column(0)[1:])
        if any(map(is_number, cells)) and _share_of_numbers(cells) >= 0.5 and not is_indexed:
            break
        above.append(sum(map(bool, cells)))
    if above and len(above) < len(table.rows):
        if 2 * max(above) > sum(map(bool, table.rows[len(above)][1])) or table.width == 1:
            table.take_header(above.index(max(above)))
        else:
            del table.rows[: len(above)]


def _is_text(table: Table, column: int) -> bool:
    cells = [c[column] for _, c in table.rows[:_SAMPLE_ROWS] if column < len(c)]
    return any(cell.lower() not in MISSING for cell in cells) and _share_of_numbers(cells) < 0.5


def _is_coordinate(table: Table, column: int) -> bool:
    return table.header[column].lower() == "y" and table.named(["x"]) is not None


def _repeats(table: Table, column: int) -> bool:
    return len(table.rows) <= 10 or 2 * len(set(table.column(column))) <= len(table.rows)


def _starts_with_classes(request: Request, table: Table, texts: list[int]) -> bool:
    """As in the UCR archive, whose files have no header."""
    if request.kind in ("vectors", "sets") or request.id_column or set(texts) - {0}:
        return False
    firsts = table.column(0)
    fractions = {first for first in firsts if is_number(first) and numbers_of([first])[0] % 1}
    if 2 * len(fractions) > len(firsts):
        return False
    if not _repeats(table, 0) and not table.name.upper().count("_T"):
        raise ValueError(
            f"the first column of {table.name} could hold classes, ids or values: give its number "
            "as target= or id_column=, or say kind='vectors' (--target 1, --id-column 1, --kind)"
        )
    return True


def _long_layout(request: Request, table: Table, ids: int | None) -> tuple[int, int | None] | None:
    """The columns of ids and times, if ids repeat down the rows."""
    ids = table.named(_SERIES_NAMES) if ids is None else ids
    time = table.named(_TIME_NAMES, ids)
    if ids is None or (time is None and request.kind != "series"):
        return None
    return (ids, time) if 2 * len(set(table.column(ids))) <= len(table.rows) else None


def _read_long(
    request: Request,
    table: Table,
    columns: list[int],
    ids: int,
    time: int | None,
    target: int | None,
) -> Collection:
    columns = [
        c for c in columns if c not in (ids, time) and table.header[c] and not _is_text(table, c)
    ]
    columns = columns if request.column is None else [table.find(request.column)]
    if not columns:
        raise ValueError(f"{table.name} has no column of values: name it with column= (--column)")
    table.describe(request, ids=ids, time=time, target=target)
    request.found.append(
        f"a point in each row, with the channels {', '.join(map(table.title, columns))}"
    )
    members: dict[str, list[int]] = {}
    for row, id in enumerate(table.column(ids)):
        members.setdefault(id, []).append(row)
    if "" in members:
        raise ValueError(
            f"{table.name}, line {table.rows[members[''][0]][0]}: the id is blank: fill it in"
        )
    channels, targets, faults = [*map(table.column, columns)], table.column(target), table.faults(0)
    times, reader = _times(table, time), SeriesRecords(request, len(columns))
    for id, rows in members.items():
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
    return reader.finish(target is not None, None)


def _times(table: Table, column: int | None) -> Array:
    if column is None:
        return np.arange(len(table.rows))
    cells = table.column(column)
    try:
        if _share_of_numbers(cells) == 1:
            times = numbers_of(cells)
        else:
            times = np.array([cell.removesuffix("Z") for cell in cells], "datetime64[us]")
        if not np.isnan(times).any():
            return times.astype(float)
    except ValueError:
        pass
    raise ValueError(
        f"{table.name}: the column {table.title(column)} has a blank, or a time that cannot be "
        f"put in order for sure, such as {quoted(cells[0])}: write numbers, or 2024-01-31 12:00"
    )
