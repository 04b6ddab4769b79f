"""A table's rows as records, for a kernel on each of several columns."""

from structsim.data.objects import Objects
from structsim.io.records import Records, Request
from structsim.io.table import HEADER_ROWS, Table


def read_records(request: Request, table: Table) -> Objects:
    """Each row is a dictionary of its cells' text, by the names in the header."""
    filled = [sum(map(bool, cells)) for _, cells in table.rows[:HEADER_ROWS]]
    table.take_header(next(row for row, count in enumerate(filled) if 2 * count > max(filled)))
    target, ids = table.target_and_ids(request)
    table.describe(request, ids=ids, target=target)
    records, faults = Records(request), table.faults(0, *range(len(table.header)))
    for (line, cells), id, value, fault in zip(
        table.rows, table.column(ids), table.column(target), faults, strict=True
    ):
        if fault:
            records.skip(line, id, fault)
        else:
            padded = cells + [""] * (len(table.header) - len(cells))
            records.keep(dict(zip(table.header, padded, strict=False)), id, value)
    return records.finish(Objects(records.items), target is not None)
