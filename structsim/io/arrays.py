"""NumPy's files."""

import numpy as np

from structsim.data.collection import Collection, first_unusable
from structsim.data.ragged import Array
from structsim.io import matrices, numeric
from structsim.io.records import Request
from structsim.io.series import SeriesRecords
from structsim.io.text import array_from, read_bytes, reporting_damage


def read_npy(request: Request) -> Collection:
    """Rows are series. Boolean rows are sets, and a symmetric matrix is a precomputed one."""
    request.refuse_columns("an array")
    name = request.path.name
    with reporting_damage(name, "is damaged, or holds no plain array", "save it again"):
        if request.path.suffix.lower() == ".gz":
            array = array_from(read_bytes(request.path))
        else:
            array = np.load(request.path, mmap_mode="r", allow_pickle=False)
    if (
        not isinstance(array, np.ndarray)
        or array.dtype.kind not in "biuf"
        or array.ndim not in (2, 3)
        or not array.size
    ):
        raise ValueError(
            f"{name} must hold numbers shaped (items, length) or (items, length, channels)"
        )
    request.found.append(f"an array of {array.dtype}, shaped {array.shape}")
    if request.kind == "matrix" or (request.kind is None and matrices.is_symmetric(array)):
        return matrices.finish(request, array)
    kind = request.kind or ("sets" if array.dtype == bool else "series")
    is_turned = request.kind is None and array.shape[-1] > 4 * array.shape[1]
    if array.ndim == 3 and (kind != "series" or is_turned):
        raise ValueError(
            f"{name} has the shape {array.shape}: save series as (items, length, channels), or "
            "confirm that with kind='series' (--kind series)"
        )
    reader = SeriesRecords(request, array.shape[2] if array.ndim == 3 else 1)
    _add_rows(reader, np.asarray(array), kind)
    if kind == "series":
        return reader.finish(False, None)
    return numeric.finish_vectors(reader.records, array.shape[1], kind, None, False, None)


def _add_rows(reader: SeriesRecords, array: Array, kind: str) -> None:
    if array.ndim == 2 and first_unusable(array) is None:
        reader.records.keep_all(array, [""] * len(array), [])
        return
    for number, row in enumerate(array, 1):
        if kind == "series":
            reader.add(number, row.reshape(len(row), -1).T, "")
        else:
            numeric.add_vector(reader.records, number, row, "", "")
