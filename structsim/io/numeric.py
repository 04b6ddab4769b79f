"""Tables of numbers with an item in each row: vectors, fingerprints or series."""

import re
from collections import Counter
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from structsim.data.collection import UNUSABLE, Collection, first_unusable
from structsim.data.sets import Sets
from structsim.data.vectors import Vectors
from structsim.io import long_tables
from structsim.io.cells import check_commas, is_number, numbers_of, plainly, share_of_numbers
from structsim.io.records import Records, Request
from structsim.io.series import SeriesRecords
from structsim.io.table import TOP_ROWS, Table
from structsim.messages import notify

_CLASS_NAMES = ("class", "label", "target", "y")
_SUMMARY_NAMES = ("total", "totals", "sum", "mean", "average")
_ID_NAME = re.compile(r".*([ _.](?i:id)|[a-z]I[Dd])")
_STEP_NAME = re.compile(r"(t|time|step|day|week|hour|att)?[ _.]?[0-9.:/ -]+", re.IGNORECASE)
_UCR_NAME = re.compile(r"_(TRAIN|TEST)\b", re.IGNORECASE)
_FEWEST_BITS = 8
_NOT_A_VECTOR = f"the row holds a blank, {UNUSABLE}"


class _Layout(NamedTuple):
    values: list[int]
    ids: int | None
    target: int | None
    task: str | None
    kind: str | None


def has_numbers(table: Table) -> bool:
    return any(share_of_numbers(cells[:50]) >= 0.5 for cells in table.top())


def has_number_columns(table: Table) -> bool:
    """Also where a few stand among ids, classes and remarks, under a header that says so."""
    top = table.top()
    is_named = any(cell.lower() in (*_CLASS_NAMES, "id") for cells in top for cell in cells)
    has_several = any(sum(map(is_number, cells[:50])) > 1 for cells in top)
    return has_numbers(table) or (is_named and has_several) or long_tables.names_a_time(table)


def read_numbers(request: Request, table: Table) -> Collection:
    _take_header(request, table)
    if not len(table):
        raise ValueError(f"{table.name} has a header and no rows: it should hold items")
    target, ids = table.target_and_ids(request)
    if ids is None:
        named = (c for c, name in enumerate(table.header) if _ID_NAME.fullmatch(name))
        ids = next((column for column in named if column != target), None)
    if long := long_tables.layout_of(request, table, ids, target):
        return long_tables.read_long(request, table, long)
    if request.column is not None:
        raise ValueError(
            f"{table.name} has numbers, with an item in each row: leave out the column, "
            "or say kind='text' (--kind text) if its cells are strings"
        )
    return _read_wide(request, table, _layout(request, table, ids, target))


def _read_wide(request: Request, table: Table, layout: _Layout) -> Collection:
    table.describe(request, ids=layout.ids, target=layout.target)
    request.found.append(f"{len(layout.values):,} columns of numbers, with an item in each row")
    reader = SeriesRecords(request)
    _add_rows(reader, table, layout)
    has_target = layout.target is not None
    if layout.kind == "series":
        return reader.finish(has_target, layout.task)
    names = [table.header[column] for column in layout.values] if table.header else None
    width = len(layout.values)
    return finish_vectors(reader.records, width, layout.kind, names, has_target, layout.task)


def _add_rows(reader: SeriesRecords, table: Table, layout: _Layout) -> None:
    ids, targets = table.column(layout.ids), table.column(layout.target)
    faults = table.faults(0, layout.target)
    if table[-1][0].lower() in _SUMMARY_NAMES and layout.target != 0:
        faults[-1] = "the row sums up the others"
    block = table.numbers(layout.values)
    if block is None:
        rows = (table.cells(row, layout.values) for row in range(len(table)))
        check_commas(table.name, chain.from_iterable(rows))
    elif not any(faults) and first_unusable(block) is None:
        reader.records.keep_all(block, ids, targets)
        return
    for row, line in enumerate(table.lines):
        cells = table.cells(row, layout.values) if block is None else block[row]
        if faults[row]:
            reader.records.skip(line, ids[row], faults[row])
        elif layout.kind == "series":
            reader.add(line, [cells], targets[row], ids[row])
        elif len(cells) < len(layout.values):
            reader.records.skip(line, ids[row], _NOT_A_VECTOR)
        else:
            add_vector(reader.records, line, cells, ids[row], targets[row])


def add_vector(records: Records, line: int, cells: Any, id: str, target: str) -> None:
    try:
        values = numbers_of(cells)
        if first_unusable(values) is not None:
            raise ValueError(_NOT_A_VECTOR)
    except ValueError as error:
        records.skip(line, id, error)
    else:
        records.keep(values, id, target)


def finish_vectors(
    records: Records, width: int, kind: str | None, names: Any, has_target: bool, task: str | None
) -> Collection:
    """Long rows of nothing but 0 and 1 are fingerprints."""
    values = np.asarray(records.items, float).reshape(-1, width)
    if kind == "sets" or (kind is None and width >= _FEWEST_BITS and np.isin(values, (0, 1)).all()):
        return records.finish(Sets(values), has_target, task)
    vectors = Vectors(values)
    vectors.columns = names
    return records.finish(vectors, has_target, task)


def _layout(request: Request, table: Table, ids: int | None, target: int | None) -> _Layout:
    index, classes, kind, task = table.index_column(), _class_column(table, ids), request.kind, None
    width = len(table.header) or int(table.widths.max())
    columns = [c for c in range(width) if c not in (target, ids, classes, index)]
    texts = [column for column in columns if table.is_text(column)]
    if target is None and table.header:
        target = classes
        if classes is not None and table.header[classes].lower() == "class":
            task = "classification"
    elif target is None and _starts_with_classes(request, table, texts):
        target, task, kind = 0, "classification", kind or "series"
    elif target is None and len(texts) == 1 and _repeats(table, texts[0]):
        target, task = texts[0], "classification"
    if unused := [c for c in (*texts, classes) if c is not None and c != target]:
        shown = ", ".join(map(table.title, unused[:8]))
        notify(f"{table.name}: the columns {shown} hold text or classes, and are left out")
    # A delimiter at each line's end makes a column with no name and no values.
    unnamed = {column for column in columns if not table.name_of(column)}
    left_out = {*texts, target, *(unnamed - table.filled(unnamed))}
    values = [column for column in columns if column not in left_out]
    if not values:
        raise ValueError(
            f"{table.name} has no columns of numbers: say what it holds with kind= (--kind)"
        )
    if kind is None and _are_time_steps(table, values):
        kind = "series"
    return _Layout(values, index if ids is None else ids, target, task, kind)


def _class_column(table: Table, ids: int | None) -> int | None:
    """Beside an x, a y is a coordinate."""
    names = [name for name in _CLASS_NAMES if name != "y" or table.named(["x"]) is None]
    return table.named(names, ids)


def _are_time_steps(table: Table, columns: list[int]) -> bool:
    names = [table.header[column] for column in columns] if table.header else []
    return len(names) > 2 and all(map(_STEP_NAME.fullmatch, names))


def _take_header(request: Request, table: Table) -> None:
    """The header has a name that we look for, or else is a row of words above the numbers."""
    # A word that stands in several different rows is a value, such as the class "y".
    distinct = {tuple(cells) for cells in table.top(TOP_ROWS)}
    uses = Counter(cell.casefold() for cells in distinct for cell in set(cells) if cell[:1] > "9")
    usual = [name for name in (*_CLASS_NAMES, *long_tables.SERIES_NAMES) if uses[name] < 2]
    if table.take_header_naming(request.target, request.id_column, request.column, *usual):
        return
    above = _filled_above_numbers(table)
    if not 0 < len(above) < len(table):
        return
    filled_below = sum(map(bool, table[len(above)]))
    if 2 * max(above) > filled_below or table.width == 1:
        table.take_header(above.index(max(above)))
    else:
        table.drop_top(len(above))  # titles only


def _filled_above_numbers(table: Table) -> list[int]:
    """For each row above the first one of numbers, how many cells it fills."""
    above: list[int] = []
    for line, cells in zip(table.lines, table.top(), strict=False):
        if len(cells) > 8 and cells == [str(column) for column in range(len(cells))]:
            raise ValueError(
                f"{table.name}, line {line}: the row counts up from 0, so it could be a header or "
                "an item: delete it, or write its values with decimal points"
            )
        # pandas leaves the corner above its index blank, and may number the columns.
        is_indexed = not cells[0] and not above and all(table.column(0)[1:])
        if share_of_numbers(cells) >= 0.5 and not is_indexed:
            break
        above.append(sum(map(bool, cells)))
    return above


def _repeats(table: Table, column: int) -> bool:
    return len(table) <= 10 or 2 * len(set(table.column(column))) <= len(table)


def _starts_with_classes(request: Request, table: Table, texts: list[int]) -> bool:
    """As in the UCR archive, whose files have no header."""
    if request.kind in ("vectors", "sets") or request.id_column or set(texts) - {0}:
        return False
    firsts = set(table.column(0))
    fractions = [first for first in firsts if is_number(first) and float(plainly(first)) % 1]
    is_from_ucr = bool(_UCR_NAME.search(table.name))
    if not fractions and (is_from_ucr or _repeats(table, 0)):
        return True
    if 2 * len(fractions) > len(table) or (fractions and len(table) <= 10):
        return False
    raise ValueError(
        f"the first column of {table.name} could hold classes, ids or values: give its number "
        "as target= or id_column=, or say kind='vectors' (--target 1, --id-column 1, --kind)"
    )
