"""A table's rows as records, for a kernel on each of several columns."""

from structsim.data.objects import Objects
from structsim.io.records import Records, Request
from structsim.io.table import Table


def read_records(request: Request, table: Table) -> Objects:
    """Each row is a dictionary of its cells' text, by the names in the header."""
    filled = [sum(map(bool, cells)) for cells in table.top()]
    table.take_header(next(row for row, count in enumerate(filled) if 2 * count > max(filled)))
    target, ids = table.target_and_ids(request)
    table.describe(request, ids=ids, target=target)
    table.check_padding(len(table.header))
    records, faults = Records(request), table.faults(0, *range(len(table.header)))
    columns = zip(table.lines, table, table.column(ids), table.column(target), faults, strict=True)
    blank = dict.fromkeys(table.header, "")
    for line, cells, id, value, fault in columns:
        if fault:
            records.skip(line, id, fault)
        else:
            records.keep(blank | dict(zip(table.header, cells, strict=False)), id, value)
    return records.finish(Objects(records.items), target is not None)
