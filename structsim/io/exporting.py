"""``write``: a matrix or sparse features, in the format that the file's ending names."""

import contextlib
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from structsim.data.collection import Collection, as_numbers, is_sparse
from structsim.data.ragged import Array
from structsim.io import writing
from structsim.io.measure_text import format_measure
from structsim.io.text import ending_of
from structsim.io.writing import line_of, numbered, shortest, text_of
from structsim.learn import targets
from structsim.measures.base import Measure
from structsim.measures.feature.export import Features
from structsim.messages import counted, notify

_PHYLIP_NAME = re.compile(r"[A-Za-z0-9_.|/-]{1,10}")
_MOST_MATLAB_BYTES = 2**31


@dataclass
class Export:
    """``tables`` gets what goes into files beside the matrix, as a header and columns."""

    matrix: Any
    ids: Array
    column_ids: Array
    target: Array | None
    # The columns' targets, which number the classes. None if the columns are the rows.
    training_target: Array | None
    is_square: bool
    measure: str
    are_features: bool
    is_training: bool
    tables: dict[str, tuple[Any, ...]] = field(default_factory=dict)

    def rows(self, lower: bool = False) -> Iterator[tuple[int, Array, Array]]:
        """Each row with the columns and values that it stores; in a full matrix, all but zeros."""
        for row in range(len(self.ids)):
            if is_sparse(self.matrix):
                entries = slice(*self.matrix.indptr[row : row + 2])
                yield row, self.matrix.indices[entries], self.matrix.data[entries]
            else:
                columns = np.flatnonzero(self.matrix[row, : row + 1 if lower else None])
                yield row, columns, self.matrix[row, columns]


def write(
    path: str | os.PathLike[str],
    matrix: Any,
    X: Any = None,
    Y: Any = None,
    *,
    measure: Measure | None = None,
) -> None:
    """Write what ``gram``, ``distances``, ``close_pairs`` or ``features`` returned for X and Y.

    The collections give the ids and targets. For new items' features, Y is the training items. The
    ending picks the format: .npy, .npz, .csv, .tsv, .libsvm, .mtx, .phy or .mat; and .gz after it
    compresses. The file appears whole or not at all.
    """
    path = Path(os.path.expanduser(path))
    export = described(matrix, X, Y, measure)
    check_format(path, export.matrix.shape, is_sparse(export.matrix), export.is_square)
    for items in (X, Y):
        if (origin := getattr(items, "origin", None)) is not None:
            check_not_input(path, origin.paths)
    with contextlib.ExitStack() as files:
        WRITERS[ending_of(path)](files.enter_context(writing.new_file(path)), export)
        for what, table in export.tables.items():
            writing.write_table(
                files.enter_context(writing.new_file(writing.beside(path, what))), *table
            )
    for what in {writing.CLASSES, writing.NAMES} - export.tables.keys():
        writing.beside(path, what).unlink(
            missing_ok=True
        )  # it would describe the file's last content


def check_not_input(path: Path, inputs: Any) -> None:
    for source in inputs:
        is_part = source.is_dir() and path.exists() and source.resolve() in path.resolve().parents
        is_same = source.exists() and path.exists() and source.samefile(path)
        if (
            is_same
            or source.resolve() == path.resolve()
            or (is_part and ending_of(path) in (".txt", ".json"))
        ):
            raise ValueError(f"{path.name} is an input: choose another name for the output")


def check_format(path: Path, shape: tuple[int, ...], sparse: bool, is_square: bool) -> None:
    """What can be told before the matrix is computed."""
    allowed = [
        e for e in WRITERS if not sparse or WRITERS[e] in (_npz, _libsvm, _matrix_market, _mat)
    ]
    if (ending := ending_of(path)) not in allowed:
        raise ValueError(f"cannot write {path.name}: the name must end in {', '.join(allowed)}")
    if WRITERS[ending] is _phylip and not is_square:
        raise ValueError("a PHYLIP file holds one set of items against itself: give no second set")
    if ending == ".mat" and not sparse and 8 * shape[0] * shape[1] >= _MOST_MATLAB_BYTES:
        raise ValueError("a .mat file holds at most 2 GB: write .npy, or compare fewer items")
    if ending in (".mat", ".npz") and path.suffix.lower() == ".gz":
        raise ValueError(f"a {ending} file is not gzipped: leave out the .gz")


def described(matrix: Any, X: Any, Y: Any, measure: Measure | None) -> Export:
    names = matrix.columns if isinstance(matrix, Features) else None
    matrix = matrix if names is None else matrix.counts
    matrix = matrix.tocsr().sorted_indices() if is_sparse(matrix) else as_numbers(matrix)
    if matrix is None or matrix.ndim != 2:
        raise TypeError("pass a matrix of numbers, such as what gram returns, after the path")
    if not is_sparse(matrix):
        matrix = matrix if matrix.dtype in (np.float32, np.float64) else matrix.astype(float)
        for row in (row for row, cells in enumerate(matrix) if not np.isfinite(cells).all()):
            raise ValueError(f"row {row} of the matrix holds NaN or infinity: drop that item")
    is_square = Y is None and names is None and matrix.shape[0] == matrix.shape[1]
    ids = _ids(X, matrix.shape[0], "rows")
    if names is None and X is not None and Y is None and not is_square:
        raise ValueError("the matrix is not square: pass the columns' items too, as Y")
    column_ids = (
        np.array(list(names), object)
        if names is not None
        else ids
        if is_square
        else _ids(Y, matrix.shape[1], "columns")
    )
    target, training = (items.target if isinstance(items, Collection) else None for items in (X, Y))
    text = "" if measure is None else format_measure(measure)
    return Export(
        matrix, ids, column_ids, target, training, is_square, text, names is not None, Y is None
    )


def _ids(items: Any, count: int, what: str) -> Array:
    if items is not None and len(items) != count:
        raise ValueError(f"the matrix has {count:,} {what} for {counted(len(items), 'item')}")
    return items.ids if isinstance(items, Collection) else np.arange(count).astype(str)


def write_delimited(file: BinaryIO, export: Export, delimiter: str = ",") -> None:
    mark = delimiter.encode()
    file.write(line_of(["id", *export.column_ids], delimiter) + b"\n")
    for id, row in zip(export.ids, export.matrix, strict=True):
        file.write(line_of([id], delimiter) + mark + shortest(row).replace(b",", mark) + b"\n")


def _annotations(export: Export, text: type) -> dict[str, Any]:
    found: dict[str, Any] = {
        "ids": export.ids.astype(text),
        "column_ids": export.column_ids.astype(text),
    }
    if (target := export.target) is not None:
        is_numeric = target.dtype.kind in "biuf"
        found["target"] = target if is_numeric else np.array([*map(text_of, target)], text)
    return found | {"measure": np.array(export.measure)}


def _npz(file: BinaryIO, export: Export) -> None:
    """A sparse matrix has SciPy's keys, so ``scipy.sparse.load_npz`` reads it."""
    matrix, arrays = export.matrix, {"matrix": export.matrix}
    if is_sparse(matrix):
        arrays = {key: getattr(matrix, key) for key in ("data", "indices", "indptr", "shape")}
        arrays["format"] = b"csr"
    np.savez(file, **arrays, **_annotations(export, str))


def _mat(file: BinaryIO, export: Export) -> None:
    from scipy.io import savemat

    savemat(file, {"matrix": export.matrix, **_annotations(export, object)}, oned_as="column")


def _libsvm(file: BinaryIO, export: Export) -> None:
    """A training item with no target has no row, but keeps its column, as the format allows."""
    labels = _labels(export)
    if export.are_features:
        names = export.column_ids
        export.tables[writing.FEATURES] = (["column", "feature"], range(1, len(names) + 1), names)
    elif is_sparse(export.matrix):
        raise ValueError("LIBSVM needs a kernel's every value: write the full matrix, or .mtx")
    every = np.arange(1, export.matrix.shape[1] + 1)
    rows = (
        export.rows()
        if export.are_features
        else ((n, every - 1, row) for n, row in enumerate(export.matrix))
    )
    for row, columns, values in rows:
        if labels[row] is not None:
            start = labels[row] if export.are_features else f"{labels[row]} 0:{row + 1}"
            file.write(start.encode() + numbered(columns + 1, values, b" ", b":") + b"\n")


def _labels(export: Export) -> list[Any]:
    """Numbers stay. Classes are numbered from 1, the training items' first."""
    target, training = export.target, export.training_target
    if target is None:
        notify("the items have no target, so every label in the LIBSVM file is 0")
        target = np.zeros(len(export.ids), int)
    elif target.dtype.kind not in "biuf" or (
        training is not None and training.dtype.kind not in "biuf"
    ):
        if not export.is_training and training is None:
            raise ValueError(
                "the classes are numbered as in training: give the training items' target too"
            )
        known = (
            [] if training is None else sorted(set(map(str, training[~targets.blanks(training)])))
        )
        own = sorted(set(map(str, target[~targets.blanks(target)])) - set(known))
        numbers = {name: number for number, name in enumerate([*known, *own], 1)}
        export.tables[writing.CLASSES] = (["label", "class"], numbers.values(), numbers)
        target = np.array([numbers.get(str(value), np.nan) for value in target])
    if blank := int(np.isnan(target).sum()):
        fate = "have no row" if export.is_training else "have the label 0"
        notify(f"{counted(blank, 'item')} with a blank target {fate} in the LIBSVM file")
    missing = None if export.is_training else "0"
    return [str(v + 0).removesuffix(".0") if v == v else missing for v in target.tolist()]


def _matrix_market(file: BinaryIO, export: Export) -> None:
    """``coordinate``, since R reads no other kind. Comments hold the rows' ids and targets."""
    matrix = export.matrix
    lower = export.is_square and not is_sparse(matrix)
    lower = lower and all(
        np.array_equal(matrix[n : n + 256], matrix[:, n : n + 256].T)
        for n in range(0, len(matrix), 256)
    )
    file.write(
        b"%%%%MatrixMarket matrix coordinate real %b\n" % (b"symmetric" if lower else b"general")
    )
    target = [""] * len(export.ids) if export.target is None else map(text_of, export.target)
    file.writelines(
        f"% item {json.dumps(item)}\n".encode() for item in zip(export.ids, target, strict=True)
    )
    file.write(b"%d %d %d" % (*matrix.shape, sum(len(values) for *_, values in export.rows(lower))))
    for row, columns, values in export.rows(lower):
        file.write(numbered(columns + 1, values, b"\n%d " % (row + 1), b" "))
    file.write(b"\n")
    if export.are_features:
        export.tables[writing.FEATURES] = (
            ["column", "feature"],
            range(1, matrix.shape[1] + 1),
            export.column_ids,
        )


def _phylip(file: BinaryIO, export: Export) -> None:
    if export.matrix.diagonal().any():
        raise ValueError("a PHYLIP file holds distances, whose diagonal is 0: write those instead")
    names = export.ids.tolist()
    if len(set(names)) < len(names) or not all(map(_PHYLIP_NAME.fullmatch, names)):
        names = [f"s{number:09d}" for number in range(1, len(names) + 1)]
    export.tables[writing.NAMES] = (["name", "id"], names, export.ids)
    file.write(b"%5d\n" % len(names))
    for name, row in zip(names, export.matrix, strict=True):
        file.write(f"{name:<10} ".encode() + shortest(row).replace(b",", b" ") + b"\n")


WRITERS: dict[str, Callable[[BinaryIO, Export], None]] = {
    ".npy": lambda file, export: np.save(file, export.matrix),
    ".npz": _npz,
    ".csv": write_delimited,
    ".tsv": partial(write_delimited, delimiter="\t"),
    ".libsvm": _libsvm,
    ".svm": _libsvm,
    ".mtx": _matrix_market,
    ".mat": _mat,
    **dict.fromkeys((".phy", ".phylip", ".dist"), _phylip),
}
