"""A matrix in a delimited table, with or without ids around it."""

from itertools import islice

import numpy as np

from structsim.data.objects import Precomputed
from structsim.data.ragged import Array
from structsim.io import matrices
from structsim.io.cells import is_number, numbers_of
from structsim.io.records import Request
from structsim.io.table import Table
from structsim.io.writing import from_cell


def read_table(request: Request, table: Table) -> Precomputed | None:
    """Unless the user says that it is a matrix, a table is one if it mirrors in its diagonal."""
    # Without titles, or the empty column that a delimiter at each line's end makes.
    first = next((row for row, cells in enumerate(table) if any(cells[1:])), 0)
    has_spare_column = not any(cells[-1] for cells in islice(table, first, None))
    stop = -1 if has_spare_column else None
    top, height = table[first][:stop], len(table) - first
    is_asked, is_bare = request.kind == "matrix", is_number(top[0])
    if not is_asked and (height < 3 or height - len(top) not in (0, 1)):
        return None
    side = table.column(0)[first:]
    if not is_asked and side[1:] not in (top, top[1:]):
        if not is_bare and sorted(top[1:]) == sorted(side[1:]):
            raise ValueError(
                f"{table.name} has the same ids on its rows and columns, in another order: "
                "sort both alike, or say what it holds with kind= (--kind)"
            )
        return None
    ids, has_side = None, False
    if not is_bare:
        first += 1
        ids, has_side = _ids(top, side[1:], table.widths[first:] - has_spare_column)
    matrix = _numbers(table, first, slice(int(has_side), stop))
    if not is_asked and is_bare and not matrices.is_symmetric(matrix):
        return None
    request.refuse_columns("a matrix")
    columns = None if is_bare else list(map(from_cell, top[-matrix.shape[-1] :]))
    return matrices.finish(request, matrix, ids and list(map(from_cell, ids)), columns=columns)


def _ids(header: list[str], side: list[str], widths: Array) -> tuple[list[str], bool]:
    """The rows' ids, and whether they stand in the first column or only along the top."""
    is_square = len(header) == len(side) and (widths == len(side)).all()
    if is_square and header[0].lower() not in ("", "id") and all(map(is_number, side)):
        return header, False
    return side, True


def _numbers(table: Table, first: int, columns: slice) -> Array:
    rows: list[Array] = []
    try:
        for row in range(first, len(table)):
            rows.append(numbers_of(table[row][columns]))
            if len(rows[-1]) != len(rows[0]):
                raise ValueError(f"it has {len(rows[-1]):,} and the first has {len(rows[0]):,}")
    except ValueError as error:
        raise ValueError(
            f"{table.name}, line {table.lines[row]}: {error}: a matrix needs equally many numbers "
            "in each row"
        ) from None
    return np.array(rows)
