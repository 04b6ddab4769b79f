"""Read back the matrices that ``write`` makes."""

import csv
import io
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from structsim.data.objects import Precomputed
from structsim.data.ragged import Array
from structsim.engine.machine import require_memory
from structsim.io.records import Request, numbers_of, parse_target
from structsim.io.table import Table
from structsim.io.text import ending_of, opened_archive, read_bytes, read_text
from structsim.io.writing import CLASSES, NAMES, beside, from_cell


def is_symmetric(array: Array) -> bool:
    if array.ndim != 2 or len(array) != array.shape[1] or len(array) < 2:
        return False
    rows = np.arange(0, len(array), len(array) // 64 + 1)
    return np.allclose(array[rows], array[:, rows].T, rtol=1e-5, atol=0, equal_nan=True)


def finish(request: Request, matrix: Any, ids: Any = None, target: Any = None) -> Precomputed:
    if np.ndim(matrix) != 2 or matrix.dtype.kind not in "biuf" or not matrix.size:
        raise ValueError(f"{request.path.name} holds no matrix of numbers: write it again")
    request.found.append(f"a precomputed matrix of {len(matrix):,} × {matrix.shape[1]:,}")
    return Precomputed(matrix, ids=range(1, len(matrix) + 1) if ids is None else ids, target=target)


def read_matrix(request: Request) -> Precomputed:
    request.refuse_columns("a matrix")
    try:
        return finish(request, *READERS[ending_of(request.path)](request.path))
    except (LookupError, TypeError, NotImplementedError, OSError, EOFError, ValueError) as error:
        if request.path.name in str(error):
            raise
        raise ValueError(
            f"cannot read {request.path.name} as a matrix ({error}): write it again"
        ) from None


def _named(arrays: dict[str, Any]) -> tuple[Any, ...]:
    tables = [value for value in arrays.values() if getattr(value, "ndim", 0) == 2]
    if "matrix" not in arrays and len(tables) != 1:
        raise ValueError("it needs one array called 'matrix'")
    return arrays.get("matrix", tables[0]), arrays.get("ids"), arrays.get("target")


def _npz(path: Path) -> tuple[Any, ...]:
    with opened_archive(path.name, read_bytes(path)) as archive:
        members = {name.removesuffix(".npy"): archive.read(name) for name in archive.namelist()}
    return _named(
        {name: np.load(io.BytesIO(raw), allow_pickle=False) for name, raw in members.items()}
    )


def _mat(path: Path) -> tuple[Any, ...]:
    from scipy.io import loadmat, matlab

    try:
        found = loadmat(io.BytesIO(read_bytes(path)))
    except matlab.MatReadError as error:
        raise ValueError(error) from None
    for key in found.keys() & {"ids", "column_ids", "target"}:
        values = found[key].ravel()
        found[key] = (
            np.array(["".join(v.ravel()) for v in values], object)
            if values.dtype == object
            else values
        )
    return _named(found)


def _matrix_market(path: Path) -> tuple[Any, ...]:
    from scipy.io import mminfo, mmread

    text = read_text(path)
    rows, columns, entries = mminfo(io.StringIO(text))[:3]
    require_memory(
        8 * rows * columns + 24 * entries, f"{path.name}, as a full matrix,", "use fewer items"
    )
    matrix = mmread(io.StringIO(text))
    items = [json.loads(line) for line in re.findall(r"^% item (.*)", text, re.MULTILINE)]
    ids, target = zip(*items, strict=True) if items else (None, ())
    known = parse_target(target) if any(target) else None
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), ids, known


def _pairs(path: Path) -> dict[str, str]:
    """A file that ``write`` put beside the matrix."""
    if not path.exists():
        return {}
    return {
        key: from_cell(value) for key, value in list(csv.reader(io.StringIO(read_text(path))))[1:]
    }


def _libsvm(path: Path) -> tuple[Any, ...]:
    labels, rows = [], []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            label, _, rest = line.strip().partition(" ")
            rows.append(numbers_of(rest.replace(":", " ").split()))
            labels.append(label)
            if (
                len(rows[-1]) != len(rows[0])
                or (rows[-1][::2] != np.arange(len(rows[0]) // 2)).any()
            ):
                raise ValueError(f"line {number} is not '0:i 1:v ... n:v', with every zero written")
    table = np.array(rows)[:, 1::2]
    serials, matrix = table[:, 0].astype(int), table[:, 1:]
    # A training file leaves out the rows that have no target, and keeps their columns.
    if 1 <= serials.min() <= serials.max() <= matrix.shape[1] and is_symmetric(
        matrix[:, serials - 1]
    ):
        matrix = matrix[:, serials - 1]
    names = _pairs(beside(path, CLASSES))
    return matrix, serials, parse_target([names.get(label, label) for label in labels], bool(names))


def _phylip(path: Path) -> tuple[Any, ...]:
    """A name takes ten characters, or else is a word. A row may run over several lines."""
    count, *lines = [line for line in read_text(path).split("\n") if line.strip()]
    size, names, rows, waiting = int(count), [], [], iter(lines)
    for line in waiting:
        is_strict = (
            line[10:11] == " " and " " in line[:10].strip() and len(line[10:].split()) == size
        )
        name, *cells = [line[:10].strip(), *line[10:].split()] if is_strict else line.split()
        while len(cells) < size and (more := next(waiting, None)):
            cells += more.split()
        names.append(name)
        rows.append(numbers_of(cells))
    if len(rows) != size or any(len(row) != size for row in rows):
        raise ValueError(f"it does not hold {size} full rows of distances")
    known = _pairs(beside(path, NAMES))
    return np.array(rows), [known.get(name, name) for name in names], None


def read_table(request: Request, table: Table) -> Precomputed | None:
    """Ids along the top and down the side; the same ones, unless the user says it is a matrix."""
    (_, header), *rows = table.rows
    ids = [cells[0] for _, cells in rows]
    if request.kind != "matrix" and (len(ids) < 2 or header[1:] != ids):
        return None
    request.refuse_columns("a matrix")
    try:
        matrix = np.array([numbers_of(cells[1:]) for _, cells in rows])
    except ValueError as error:
        raise ValueError(f"{table.name} needs equally many numbers in each row: {error}") from None
    return finish(request, matrix, list(map(from_cell, ids)))


READERS = {
    ".npz": _npz,
    ".mat": _mat,
    ".mtx": _matrix_market,
    ".libsvm": _libsvm,
    ".svm": _libsvm,
    **dict.fromkeys((".phy", ".phylip", ".dist"), _phylip),
}
