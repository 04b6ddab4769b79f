"""A table's rows as records, for a kernel on each of several columns."""

from structsim.data.objects import Objects
from structsim.io.records import Records, Request
from structsim.io.table import Table


def read_records(request: Request, text: str) -> Objects:
    """Each row is a dictionary of its cells' text, by the names in the first row."""
    table = Table(text, request.path.name)
    table.take_header(0)
    target, ids = (name and table.find(name) for name in (request.target, request.id_column))
    records = Records(request)
    for line, cells in table.rows:
        if len(cells) != len(table.header):
            records.skip(line, "", f"the row has {len(cells)} cells, not {len(table.header)}")
        else:
            id, value = (cells[at] if isinstance(at, int) else "" for at in (ids, target))
            records.keep(dict(zip(table.header, cells, strict=True)), id, value)
    return records.finish(Objects(records.items), request.target is not None)
