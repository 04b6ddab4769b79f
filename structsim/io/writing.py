"""Matrices and tables as CSV."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import numpy as np
import orjson

from structsim.data.ragged import Array
from structsim.io.records import NUMBER


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text."""
    risky = (
        cell.lstrip().startswith(("=", "+", "-", "@"))
        and len(cell) > 1
        and not NUMBER.fullmatch(cell)
    )
    return f"'{cell}" if risky else cell


def _line(cells: Iterable[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow([_as_text(str(cell)) if cell == cell else "" for cell in cells])
    return text.getvalue().removesuffix("\r\n").encode(errors="replace")


def write_table(file: BinaryIO, header: Sequence[str], *columns: Iterable[Any]) -> None:
    file.writelines(_line(row) + b"\n" for row in [header, *zip(*columns, strict=True)])


def write_matrix(file: BinaryIO, matrix: Array, row_ids: Array, column_ids: Array) -> None:
    """Ids along the top and down the side, and values in their shortest exact form."""
    file.write(_line(["id", *column_ids]) + b"\n")
    for id, row in zip(row_ids, np.asarray(matrix), strict=True):
        # A JSON array is a CSV row in brackets, and orjson prints one far faster than repr does.
        values = orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]
        file.write(b"%b,%b\n" % (_line([id]), values))
