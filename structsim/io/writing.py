"""Tables and numbers as text that spreadsheets and other programs read back exactly."""

import contextlib
import csv
import gzip
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
import orjson

from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array
from structsim.engine.files import whole_file
from structsim.io.cells import NUMBER

CLASSES, NAMES, FEATURES = "classes", "names", "features"
PHYLIP_ENDINGS = (".phy", ".phylip", ".dist")
SPARSE_MARK = "% sparse"
_COMMA = ord(",")


def beside(path: Path, what: str) -> Path:
    """Where a table that belongs to a file goes."""
    return path.with_name(f"{path.name}.{what}.csv")


@contextlib.contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """It appears whole or not at all, and is gzipped if its name says so."""
    with whole_file(path) as partial, partial.open("wb") as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield file


def _is_formula(cell: str) -> bool:
    start = cell.lstrip("'").lstrip()
    return start.startswith(("=", "+", "-", "@")) and len(start) > 1 and not NUMBER.fullmatch(start)


def from_cell(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _is_formula(cell) else cell


def text_of(value: Any) -> str:
    return str(value) if value == value else ""


def line_of(cells: Iterable[Any], delimiter: str = ",") -> bytes:
    """A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text."""
    text, safe = io.StringIO(), (f"'{c}" if _is_formula(c) else c for c in map(text_of, cells))
    csv.writer(text, delimiter=delimiter).writerow(safe)
    return text.getvalue().removesuffix("\r\n").encode(errors="replace")


def write_table(file: BinaryIO, header: Sequence[str], *columns: Iterable[Any]) -> None:
    file.write(line_of(header) + b"\n")
    file.writelines(line_of(row) + b"\n" for row in zip(*columns, strict=True))


def shortest(values: Array) -> bytes:
    """The values between commas, in their shortest exact form. orjson is far faster than repr."""
    return orjson.dumps(np.ascontiguousarray(values), option=orjson.OPT_SERIALIZE_NUMPY)[1:-1]


def numbered(numbers: Array, values: Array, before: bytes, between: bytes) -> bytes:
    """For each value: ``before``, its number, ``between`` and the value."""
    if not len(values):
        return b""
    texts = [bytearray(shortest(array) + b",") for array in (numbers, values)]
    joined = bytearray(sum(map(len, texts)) + len(values) * (len(before) + len(between) - 2))
    parts = (bytearray(before), texts[0], bytearray(between), texts[1], joined)
    _interleave(*(np.frombuffer(part, np.uint8) for part in parts))
    return bytes(joined)


@jit
def _interleave(
    before: Array, numbers: Array, between: Array, values: Array, joined: Array
) -> None:
    place = number = value = 0
    while place < len(joined):
        place, number = _append(before, numbers, number, joined, place)
        place, value = _append(between, values, value, joined, place)


@inline
def _append(mark: Array, text: Array, start: int, joined: Array, place: int) -> tuple[int, int]:
    for letter in mark:
        joined[place], place = letter, place + 1
    while text[start] != _COMMA:
        joined[place], place, start = text[start], place + 1, start + 1
    return place, start + 1
