"""A matrix in a delimited table, with or without ids around it."""

from collections.abc import Iterator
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
    stop = None if any(cells[-1] for cells in islice(table, first, None)) else -1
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
    ids, has_side = (
        (None, False) if is_bare else _ids(top, side[1:], table.widths[first + 1 :] + (stop or 0))
    )
    rows = islice(table, first if is_bare else first + 1, None)
    matrix = _numbers(table.name, (cells[int(has_side) : stop] for cells in rows))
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


def _numbers(name: str, rows: Iterator[list[str]]) -> Array:
    try:
        return np.array(list(map(numbers_of, rows)))
    except ValueError as error:
        raise ValueError(f"{name} needs equally many numbers in each row: {error}") from None
