"""Read back the matrices that ``write`` makes."""

import csv
import io
import json
import re
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from structsim.data.collection import is_sparse
from structsim.data.objects import Precomputed
from structsim.data.ragged import Array
from structsim.engine.machine import require_memory
from structsim.io import isolated
from structsim.io.cells import numbers_of, parse_target
from structsim.io.records import Request
from structsim.io.text import (
    array_from,
    ending_of,
    opened_archive,
    read_bytes,
    read_text,
    reporting_damage,
)
from structsim.io.writing import CLASSES, NAMES, PHYLIP_ENDINGS, SPARSE_MARK, beside, from_cell
from structsim.learn.targets import TASKS

# What such a file leaves out is unknown, and not zero.
_IS_SPARSE = "holds features or close pairs, and not every pair's value: write a full matrix"


def is_symmetric(array: Array) -> bool:
    if array.ndim != 2 or len(array) != array.shape[1] or len(array) < 2:
        return False
    rows = np.arange(0, len(array), len(array) // 64 + 1)
    with np.errstate(all="ignore"):
        return np.allclose(array[rows], array[:, rows].T, rtol=1e-5, atol=0, equal_nan=True)


def finish(
    request: Request,
    matrix: Any,
    ids: Any = None,
    target: Any = None,
    task: Any = None,
    columns: Any = None,
) -> Precomputed:
    if is_sparse(matrix):
        raise ValueError(f"{request.path.name} {_IS_SPARSE}")
    if np.ndim(matrix) != 2 or matrix.dtype.kind not in "biuf" or not matrix.size:
        raise ValueError(f"{request.path.name} holds no matrix of numbers: write it again")
    for what, values in (("ids", ids), ("target", target), ("column ids", columns)):
        if isinstance(values, np.ndarray) and (values.ndim != 1 or values.dtype.kind in "cV"):
            raise ValueError(f"the {what} must be a flat list of numbers or text")
    request.found.append(f"a precomputed matrix of {len(matrix):,} × {matrix.shape[1]:,}")
    items = Precomputed(
        matrix, ids=range(1, len(matrix) + 1) if ids is None else ids, target=target
    )
    items.column_ids = None if columns is None else list(map(str, columns))
    items.task = request.task or (task if task in TASKS else None)
    return items


def read_matrix(request: Request) -> Precomputed:
    request.refuse_columns("a matrix")
    with reporting_damage(request.path.name, "cannot be read as a matrix", "write it again"):
        return finish(request, *READERS[ending_of(request.path)](request.path))


def _named(arrays: dict[str, Any]) -> tuple[Any, ...]:
    tables = [value for value in arrays.values() if getattr(value, "ndim", 0) == 2]
    if "matrix" not in arrays and len(tables) != 1:
        raise ValueError("it needs one array called 'matrix'")
    matrix = arrays["matrix"] if "matrix" in arrays else tables[0]
    task = "".join(map(str, np.ravel(arrays.get("task", []))))
    return matrix, arrays.get("ids"), arrays.get("target"), task, arrays.get("column_ids")


def _npz(path: Path) -> tuple[Any, ...]:
    with opened_archive(path.name, read_bytes(path)) as archive:
        members = {name.removesuffix(".npy"): archive.read(name) for name in archive.namelist()}
    if "indptr" in members:
        raise ValueError(f"{path.name} {_IS_SPARSE}")
    return _named({name: array_from(raw) for name, raw in members.items()})


def _mat(path: Path) -> tuple[Any, ...]:
    from scipy.sparse import csr_array

    (sparse, texts), found = isolated.parsed_apart(isolated.matlab_arrays, read_bytes(path))
    found |= {name: np.array(cells, object) for name, cells in texts.items()}
    found |= {name: found[name].ravel() for name in found.keys() & isolated.MATLAB_LISTS}
    found |= dict.fromkeys(sparse, csr_array((1, 1)))  # a stand-in, to be refused if it is chosen
    return _named(found)


def _matrix_market(path: Path) -> tuple[Any, ...]:
    from scipy.io import mminfo, mmread

    # SciPy crashes on a last line with no end, and on a shape that cannot be.
    raw = read_text(path).encode() + b"\n"
    comments = "".join(takewhile(lambda line: line[0] in "%\n", map(bytes.decode, io.BytesIO(raw))))
    if f"\n{SPARSE_MARK}\n" in comments:
        raise ValueError(f"{path.name} {_IS_SPARSE}")
    rows, columns, entries, _, _, symmetry = mminfo(io.BytesIO(raw))
    has_shape = rows > 0 and columns > 0 and (symmetry == "general" or rows == columns)
    fits_file = max(rows, entries) <= len(raw) and rows * columns <= max(2**24, len(raw) ** 2)
    if not (has_shape and fits_file):
        raise ValueError(f"it cannot hold {entries:,} entries of {rows:,} × {columns:,}")
    require_memory(
        8 * rows * columns + 24 * entries, f"{path.name}, as a full matrix,", "use fewer items"
    )
    matrix = mmread(io.BytesIO(raw))
    return matrix.toarray() if is_sparse(matrix) else matrix, *_from_comments(comments)


def _from_comments(comments: str) -> tuple[Any, Array | None, str | None]:
    """The ids, target and task that ``write`` puts there."""
    items = [json.loads(line) for line in re.findall(r"^% item (.*)", comments, re.MULTILINE)]
    ids, values = zip(*items, strict=True) if items else (None, ())
    if all(value is None for value in values):
        target = None
    elif any(isinstance(value, str) for value in values):
        target = np.array([str(value or "") for value in values], object)
    else:
        target = np.array([np.nan if value is None else value for value in values])
    task = re.search(r"^% task (\w+)", comments, re.MULTILINE)
    return ids, target, task[1] if task else None


def _pairs(path: Path) -> dict[str, str]:
    """A file that ``write`` put beside the matrix."""
    if not path.exists():
        return {}
    return {
        key: from_cell(value) for key, value in list(csv.reader(io.StringIO(read_text(path))))[1:]
    }


def _libsvm(path: Path) -> tuple[Any, ...]:
    labels, rows = [], list[Array]()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        label, *cells = line.replace(":", " ").split()
        pairs = numbers_of(cells)
        width = len(rows[0]) if rows else len(pairs) // 2
        if len(pairs) != 2 * width or (pairs[::2] != np.arange(width)).any():
            raise ValueError(f"line {number} is not '0:i 1:v ... n:v', with every zero written")
        labels.append(label)
        rows.append(pairs[1::2])
    table = np.array(rows)
    if not table.size or not (np.abs(table[:, 0]) < 2**53).all():
        raise ValueError("each line needs a label, and its item's number after '0:'")
    serials, matrix = table[:, 0].astype(int), table[:, 1:]
    # A training file leaves out the rows that have no target, and keeps their columns.
    are_columns = 1 <= serials.min() <= serials.max() <= matrix.shape[1]
    if (
        are_columns
        and len(serials) <= matrix.shape[1]
        and is_symmetric(own := matrix[:, serials - 1])
    ):
        matrix = own
    if names := _pairs(beside(path, CLASSES)):
        # A test item with no target has the label 0, which is no class's.
        return matrix, serials, np.array([names.get(label, "") for label in labels], object)
    return matrix, serials, parse_target(labels)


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


READERS = {
    ".npz": _npz,
    ".mat": _mat,
    ".mtx": _matrix_market,
    ".libsvm": _libsvm,
    ".svm": _libsvm,
    **dict.fromkeys(PHYLIP_ENDINGS, _phylip),
}
