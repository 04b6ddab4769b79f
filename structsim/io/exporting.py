"""``write``: a matrix or sparse features, in the format that the file's ending names."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from structsim.data.collection import Collection, as_numbers, is_sparse
from structsim.data.ragged import Array
from structsim.io import writing
from structsim.io.folders import is_data_of
from structsim.io.measure_text import format_measure
from structsim.io.text import ending_of
from structsim.io.writers import COMPANIONS, TAKE_SPARSE, WRITERS, Export
from structsim.measures.base import Measure
from structsim.measures.feature.export import Features
from structsim.messages import counted

_MOST_MATLAB_BYTES = 2**31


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
    origins = filter(None, (getattr(items, "origin", None) for items in (X, Y)))
    inputs = [source for origin in origins for source in origin.paths]
    writer = WRITERS[ending_of(path)]
    companions = {what: writing.beside(path, what) for what in COMPANIONS.get(writer, ())}
    for output in (path, *companions.values()):
        check_not_input(output, inputs)
    with contextlib.ExitStack() as files:
        writer(files.enter_context(writing.new_file(path)), export)
        for what, table in export.tables.items():
            writing.write_table(files.enter_context(writing.new_file(companions[what])), *table)
    # One that is left from before would describe the file's last content.
    for what in companions.keys() - export.tables.keys():
        companions[what].unlink(missing_ok=True)


def check_not_input(path: Path, inputs: Iterable[Path]) -> None:
    for source in inputs:
        is_link = source.exists() and path.exists() and source.samefile(path)
        is_part = source.is_dir() and is_data_of(path, source)
        if is_link or is_part or source.resolve() == path.resolve():
            raise ValueError(f"{path.name} is an input: choose another name for the output")


def check_format(path: Path, shape: tuple[int, ...], sparse: bool, is_square: bool) -> None:
    """What can be told before the matrix is computed."""
    allowed = [e for e, writer in WRITERS.items() if not sparse or writer in TAKE_SPARSE]
    if (ending := ending_of(path)) not in allowed:
        raise ValueError(f"cannot write {path.name}: the name must end in {', '.join(allowed)}")
    if ending in writing.PHYLIP_ENDINGS and not is_square:
        raise ValueError("a PHYLIP file holds one set of items against itself: give no second set")
    if ending == ".mat" and not sparse and 8 * shape[0] * shape[1] >= _MOST_MATLAB_BYTES:
        raise ValueError("a .mat file holds at most 2 GB: write .npy, or compare fewer items")
    if ending in (".mat", ".npz") and path.suffix.lower() == ".gz":
        raise ValueError(f"a {ending} file is not gzipped: leave out the .gz")


def described(matrix: Any, X: Any, Y: Any, measure: Measure | None) -> Export:
    names = matrix.columns if isinstance(matrix, Features) else None
    matrix = _checked(matrix if names is None else matrix.counts)
    ids = _ids(X, matrix.shape[0], "rows")
    is_square = Y is None and names is None and matrix.shape[0] == matrix.shape[1]
    if names is not None:
        column_ids = np.array(list(names), object)
    elif is_square:
        column_ids = ids
    elif X is not None and Y is None:
        raise ValueError("the matrix is not square: pass the columns' items too, as Y")
    else:
        column_ids = _ids(Y, matrix.shape[1], "columns")
    target, training = (items.target if isinstance(items, Collection) else None for items in (X, Y))
    return Export(
        matrix,
        ids,
        column_ids,
        target,
        task=X.task if isinstance(X, Collection) else None,
        training_target=training,
        measure="" if measure is None else format_measure(measure),
        is_square=is_square,
        are_features=names is not None,
        is_training=Y is None,
    )


def _checked(matrix: Any) -> Any:
    """As finite floats, since the text formats spell nothing else."""
    matrix = matrix.tocsr().sorted_indices() if is_sparse(matrix) else as_numbers(matrix)
    if matrix is None or matrix.ndim != 2:
        raise TypeError("pass a matrix of numbers, such as what gram returns, after the path")
    if matrix.dtype not in (np.float32, np.float64):
        matrix = matrix.astype(float)
    rows = np.split(matrix.data, matrix.indptr[1:-1]) if is_sparse(matrix) else matrix
    for row, values in enumerate(rows):
        if not np.isfinite(values).all():
            raise ValueError(f"row {row} of the matrix holds NaN or infinity: drop that item")
    return matrix


def _ids(items: Any, count: int, what: str) -> Array:
    if items is not None and len(items) != count:
        raise ValueError(f"the matrix has {count:,} {what} for {counted(len(items), 'item')}")
    return items.ids if isinstance(items, Collection) else np.arange(count).astype(str)
