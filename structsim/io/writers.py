"""A writer for each format of matrix."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, BinaryIO

import numpy as np

from structsim.data.collection import is_sparse
from structsim.data.ragged import Array
from structsim.io import writing
from structsim.io.writing import line_of, numbered, shortest
from structsim.learn import targets
from structsim.messages import counted, notify

_PHYLIP_NAME = re.compile(r"[A-Za-z0-9_.|/-]{1,10}")


Entries = Iterator[tuple[int, Array, Array]]


@dataclass
class Export:
    """``tables`` gets what goes into files beside the matrix, as a header and columns."""

    matrix: Any
    ids: Array
    column_ids: Array
    target: Array | None
    task: str | None
    # The columns' targets, which number the classes. None if the columns are the rows.
    training_target: Array | None
    measure: str
    is_square: bool
    are_features: bool
    is_training: bool
    tables: dict[str, tuple[Any, ...]] = field(default_factory=dict)

    def entries(self, lower: bool = False) -> Entries:
        """Each row with the columns and values that it stores; in a full matrix, all but zeros."""
        for row in range(len(self.ids)):
            if is_sparse(self.matrix):
                entries = slice(*self.matrix.indptr[row : row + 2])
                yield row, self.matrix.indices[entries], self.matrix.data[entries]
            else:
                columns = np.flatnonzero(self.matrix[row, : row + 1 if lower else None])
                yield row, columns, self.matrix[row, columns]

    def list_features(self) -> None:
        """For formats that only number their columns."""
        numbers = range(1, len(self.column_ids) + 1)
        self.tables[writing.FEATURES] = (["column", "feature"], numbers, self.column_ids)


def write_delimited(file: BinaryIO, export: Export, delimiter: str = ",") -> None:
    mark = delimiter.encode()
    file.write(line_of(["id", *export.column_ids], delimiter) + b"\n")
    for id, row in zip(export.ids, export.matrix, strict=True):
        file.write(line_of([id], delimiter) + mark + shortest(row).replace(b",", mark) + b"\n")


def _annotations(export: Export, text: type) -> dict[str, Any]:
    """``text`` is the format's type for an array of strings."""
    found: dict[str, Any] = {
        "ids": export.ids.astype(text),
        "column_ids": export.column_ids.astype(text),
        "measure": np.array(export.measure),
    }
    if (target := export.target) is not None:
        found["target"] = target if _is_numeric(target) else np.array(_class_names(target), text)
    if export.task is not None:
        found["task"] = np.array(export.task)
    return found


def _is_numeric(target: Array) -> bool:
    return target.dtype.kind in "biuf"


def _class_names(target: Array) -> list[str]:
    blanks = targets.blanks(target)
    return ["" if blank else str(value) for value, blank in zip(target, blanks, strict=True)]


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
    if export.are_features:
        export.list_features()
        rows = export.entries()
    else:
        rows = _kernel_rows(export)
    labels = _labels(export)
    for row, columns, values in rows:
        if labels[row] is not None:
            start = labels[row] if export.are_features else f"{labels[row]} 0:{row + 1}"
            file.write(f"{start}".encode() + numbered(columns + 1, values, b" ", b":") + b"\n")


def _kernel_rows(export: Export) -> Entries:
    """With the zeros, since LIBSVM looks a value up by its place in the line."""
    matrix = export.matrix
    if is_sparse(matrix):
        raise ValueError("LIBSVM needs a kernel's every value: write the full matrix, or .mtx")
    if export.is_square and not matrix.diagonal().any() and matrix.any():
        raise ValueError("LIBSVM needs a kernel, and these are distances: write what gram gives")
    columns = np.arange(matrix.shape[1])
    return ((row, columns, values) for row, values in enumerate(matrix))


def _labels(export: Export) -> list[str | None]:
    """Numbers stay as they are. None is for an item that gets no row."""
    target, training = export.target, export.training_target
    if target is None:
        notify("the items have no target, so every label in the LIBSVM file is 0")
        return ["0"] * len(export.ids)
    if not _is_numeric(target) or (training is not None and not _is_numeric(training)):
        target = _numbered_classes(export, target)
    if blank := int(np.isnan(target).sum()):
        fate = "no row" if export.is_training else "the label 0"
        notify(f"the LIBSVM file has {fate} for {counted(blank, 'item')} with a blank target")
    missing = None if export.is_training else "0"
    # Adding 0 turns True into 1.
    return [str(v + 0).removesuffix(".0") if v == v else missing for v in target.tolist()]


def _numbered_classes(export: Export, target: Array) -> Array:
    """From 1, the training items' classes first, so that both files agree."""
    training, names = export.training_target, _class_names(target)
    if not export.is_training and (training is None or _is_numeric(training)):
        raise ValueError(
            "the classes are numbered as in training: give the training items a target of text too"
        )
    known = set() if training is None else set(_class_names(training)) - {""}
    ordered = [*sorted(known), *sorted(set(names) - known - {""})]
    numbers = {name: number for number, name in enumerate(ordered, 1)}
    export.tables[writing.CLASSES] = (["label", "class"], numbers.values(), numbers)
    return np.array([numbers.get(name, np.nan) for name in names])


def _matrix_market(file: BinaryIO, export: Export) -> None:
    """``coordinate``, since R reads no other kind."""
    lower = export.is_square and not is_sparse(export.matrix) and _is_symmetric(export.matrix)
    banner = f"%%MatrixMarket matrix coordinate real {'symmetric' if lower else 'general'}"
    file.writelines(f"{line}\n".encode() for line in (banner, *_comments(export)))
    count = sum(len(values) for *_, values in export.entries(lower))
    file.write(b"%d %d %d" % (*export.matrix.shape, count))
    for row, columns, values in export.entries(lower):
        file.write(numbered(columns + 1, values, b"\n%d " % (row + 1), b" "))
    file.write(b"\n")
    if export.are_features:
        export.list_features()


def _is_symmetric(matrix: Array) -> bool:
    """To the bit, and a band at a time to spare memory."""
    bands = (slice(start, start + 256) for start in range(0, len(matrix), 256))
    return all(np.array_equal(matrix[band], matrix[:, band].T) for band in bands)


def _comments(export: Export) -> Iterator[str]:
    """What ``read`` needs besides the numbers: each row's id and target, as JSON."""
    if is_sparse(export.matrix):
        yield writing.SPARSE_MARK
    if export.task is not None:
        yield f"% task {export.task}"
    target = np.full(len(export.ids), np.nan) if export.target is None else export.target
    values = target.tolist() if _is_numeric(target) else _class_names(target)
    for id, value in zip(export.ids, values, strict=True):
        yield f"% item {json.dumps([id, value if value == value else None])}"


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
    **dict.fromkeys(writing.PHYLIP_ENDINGS, _phylip),
}
TAKE_SPARSE = (_npz, _libsvm, _matrix_market, _mat)
# The tables that can go beside a file.
COMPANIONS: dict[Any, tuple[str, ...]] = {
    _libsvm: (writing.CLASSES, writing.FEATURES),
    _matrix_market: (writing.FEATURES,),
    _phylip: (writing.NAMES,),
}
