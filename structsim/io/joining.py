"""Targets from a second table."""

from collections import Counter

import numpy as np

from structsim.data.collection import Collection
from structsim.io.cells import is_number, parse_target
from structsim.io.table import Table
from structsim.messages import counted, notify, quoted


def join_targets(items: Collection, table: Table, target: str | None, classes: bool) -> str:
    """By the column that holds most of the items' ids; a lone column goes by order. Says how."""
    records = [*items.ids, *(record.id for record in items.skipped)]
    known = set(records)
    are_numbered = known == set(map(str, range(1, len(records) + 1)))
    if not table.take_header_naming(target):
        _guess_header(table, known, len(records))
    values = None if target is None else table.find(target)
    filled = sorted(table.filled(range(table.width)))
    named = [name for name in table.header if name]
    if len(filled) < (2 if named[1:] else 1) or values not in (None, *filled):
        raise ValueError(f"{table.name} holds no targets: fill them in")
    if len(filled) == 1:
        are_distinct_names = not are_numbered and len(known) == len(records)
        if are_distinct_names and known == set(table.column(filled[0])):
            raise ValueError(f"{table.name} holds only ids: add a column of targets")
        return _join_by_order(items, table, filled[0], classes)
    matches = _matches(table, [column for column in filled if column != values], known)
    ids = max(matches, key=matches.__getitem__)
    keys = table.column(ids)
    # Record numbers would match a column that counts from 0, one row off.
    if not matches[ids] or (are_numbered and not known >= set(keys)):
        raise ValueError(
            f"no column of {table.name} holds the items' ids, such as {quoted(records[0])}: "
            "give both files the same ids, and name the items' with id_column= (--id-column)"
        )
    if values is None:
        if len(others := [column for column in filled if column != ids]) > 1:
            shown = ", ".join(map(table.title, others[:8]))
            raise ValueError(f"{table.name} has several columns ({shown}): name one as the target")
        [values] = others
    found = _targets_by_id(table, ids, values)
    _report_unmatched(items, table, found, known)
    items.annotate(target=parse_target([found.get(id, "") for id in items.ids], classes))
    return f"target: column {table.title(values)} of {table.name}, by the ids in {table.title(ids)}"


def _matches(table: Table, columns: list[int], ids: set[str]) -> dict[int, int]:
    """How many of the ids each column holds."""
    found = {(column, cell) for cells in table for column, cell in enumerate(cells) if cell in ids}
    counts = Counter(column for column, _ in found)
    return {column: counts[column] for column in columns}


def _targets_by_id(table: Table, ids: int, values: int) -> dict[str, str]:
    found: dict[str, str] = {}
    for line, key, value, fault in zip(
        table.lines, table.column(ids), table.column(values), table.faults(ids, values), strict=True
    ):
        if fault or (key and value and found.get(key, "") not in ("", value)):
            reason = fault or f"the id {quoted(key)} stood before with another target: keep one"
            raise ValueError(f"{table.name}, line {line}: {reason}")
        found[key] = value or found.get(key, "")
    return found


def _report_unmatched(
    items: Collection, table: Table, found: dict[str, str], known: set[str]
) -> None:
    for unmatched, noun, lack in (
        ([id for id in items.ids if id not in found], "item", "a row, whose target is blank"),
        ([key for key in found if key and key not in known], "row", "an item"),
    ):
        if unmatched:
            count, first = counted(len(unmatched), noun), quoted(unmatched[0])
            notify(f"{table.name}: {count} without {lack} (first id: {first})")


def _guess_header(table: Table, ids: set[str], records: int) -> None:
    rows = table.top()
    if table.width == 1:
        has_header = len(table) == records + 1 and table.column(0).count(rows[0][0]) == 1
        if has_header and not is_number(rows[0][0]):
            table.take_header(0)
        return
    first = next((n for n, cells in enumerate(rows) if ids & set(cells)), 1)
    above = [sum(map(bool, cells)) for cells in rows[:first]]
    if above and not any(map(is_number, rows[header := above.index(max(above))])):
        table.take_header(header)


def _join_by_order(items: Collection, table: Table, column: int, classes: bool) -> str:
    cells, records = table.column(column), len(items) + len(items.skipped)
    if len(cells) != records:
        raise ValueError(
            f"{table.name} has {counted(len(cells), 'target')} and no ids, for "
            f"{counted(records, 'record')}: add a column of ids"
        )
    has_gap = table.lines[-1] - table.lines[0] >= len(cells)
    # A header and a blank target would cancel out in the count, and shift the rows between them.
    if has_gap and not table.header and cells.count(cells[0]) == 1 and not is_number(cells[0]):
        raise ValueError(
            f"{table.name} has empty lines, and {quoted(cells[0])} could be a header or a target: "
            "add a column of ids"
        )
    kept = np.delete(np.array(cells, object), [record.position for record in items.skipped])
    items.annotate(target=parse_target(kept.tolist(), classes))
    return f"target: the only column of {table.name}, in order"
