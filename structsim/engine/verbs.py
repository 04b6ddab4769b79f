"""The functions that turn a measure and items into a matrix."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from structsim.data.collection import Collection, borrowing
from structsim.data.ragged import Array
from structsim.engine.blocks import InMemory, fill_blocks
from structsim.engine.contract import Comparable, Comparison
from structsim.engine.sinks import MatrixSink, float_type, matrix_for
from structsim.engine.tiles import run_tiles
from structsim.engine.workers import Workers
from structsim.messages import kind_of, notify


def gram(
    measure: Comparable,
    X: Any,
    Y: Any = None,
    *,
    threads: int | None = None,
    dtype: DTypeLike | None = None,
    progress: bool | None = None,
    out: Array | str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> Array:
    """The similarity of every item of ``X`` to every item of ``Y``, or of ``X`` itself.

    ``threads`` defaults to the cores that this process may use, and ``dtype`` to float64.
    ``progress=None`` shows a bar on long work in a terminal. ``out`` is an array to fill, or a
    ``.npy`` path, for which the result is a memory map of the finished file; a run that was
    stopped goes on where it was. ``executor`` is a Dask client, whose workers then do the work.

    >>> from structsim import Spectrum
    >>> gram(Spectrum(k=2), ["abab", "ab"])
    array([[5., 2.],
           [2., 1.]])
    """
    check_similarity(measure)
    return fill_matrix(measure, X, Y, Workers(threads, progress, executor), dtype, out)


def distances(
    measure: Comparable,
    X: Any,
    Y: Any = None,
    *,
    threads: int | None = None,
    dtype: DTypeLike | None = None,
    progress: bool | None = None,
    out: Array | str | os.PathLike[str] | None = None,
    executor: Any = None,
) -> Array:
    """The distance from every item of ``X`` to every item of ``Y``, with the options of ``gram``.

    A distance gives its own values. A similarity s gives 1 - s for the Jaccard, Dice and overlap
    matches, sqrt(2 - 2s) if it is a normalised kernel, and otherwise sqrt(kxx - 2kxy + kyy).
    Without ``Y``, the diagonal is exactly 0.

    >>> from structsim import Jaccard
    >>> distances(Jaccard(), [{1, 2}], [{1, 2}, {2}])
    array([[0. , 0.5]])
    """
    check_measure(measure)
    return fill_matrix(
        measure.as_distance(), X, Y, Workers(threads, progress, executor), dtype, out
    )


def check_measure(measure: Any) -> None:
    if isinstance(measure, type) and issubclass(measure, Comparable):
        raise TypeError(f"got the class {measure.__name__}: call it, as in {measure.__name__}()")
    if not isinstance(measure, Comparable):
        raise TypeError(f"expected a measure such as WeisfeilerLehman(), not {kind_of(measure)}")


def check_similarity(measure: Any) -> None:
    check_measure(measure)
    if measure.is_distance:
        raise TypeError(
            f"{measure!r} is a distance, not a similarity: make a kernel of it with "
            f"RBF({measure!r}), or call distances"
        )


def check_symmetric(measure: Comparable) -> None:
    if not measure.is_symmetric:
        raise ValueError(
            f"{measure!r} depends on the order of its two items, and a symmetric measure is "
            "needed here: use the 'overlap' or 'jaccard' match in place of containment"
        )


def report_rounding(values: Array, bound: float) -> None:
    """``bound`` is 0 unless the values are counts, and saves looking at most matrices."""
    exact = 2**24 if values.itemsize == 4 else 2**53
    if bound > exact and values.max(initial=0) >= exact:
        way_out = "use float64 to keep them exact" if exact < 2**53 else "they keep 16 digits"
        notify(f"{values.dtype} rounds counts above {exact:,}: {way_out}")


def fill_matrix(
    measure: Comparable, X: Any, Y: Any, workers: Workers, dtype: Any = None, out: Any = None
) -> Array:
    """The measure's own values, whether it is a similarity or a distance."""
    with borrowing():
        x, y = collect_both(measure, X, Y)
    reference = x if y is None else y
    shape = (len(x), len(reference))
    if isinstance(out, str | os.PathLike) and Path(out).suffix.lower() == ".npy":
        return _fill_file(measure, x, y, workers, float_type(dtype), Path(out).expanduser())
    matrix, symmetric = matrix_for(out, shape, dtype), y is None and measure.is_symmetric
    if matrix.size:
        measure = measure.resolved(reference, workers)
        if workers.executor is None:
            comparison = measure.compare(x, y, workers)
            run_tiles(comparison, shape, symmetric, MatrixSink(matrix, symmetric), workers)
            bound = comparison.largest_count
        else:
            bound = fill_blocks(measure, x, y, matrix.dtype, InMemory(matrix, symmetric), workers)
        report_rounding(matrix, bound)
    return matrix


def one_value(comparison: Comparison, row: int, column: int, workers: Workers) -> float:
    [tile] = workers.map(
        lambda rows: comparison.tile(rows, slice(column, column + 1)),
        [slice(row, row + 1)],
        label="comparing",
        seconds=comparison.seconds_per_pair,
    )
    if (value := tile.item()) >= 2**53:
        report_rounding(tile, comparison.largest_count)
    return float(value)


def _fill_file(
    measure: Comparable,
    x: Collection,
    y: Collection | None,
    workers: Workers,
    dtype: Any,
    path: Path,
) -> Array:
    from structsim.engine.disk import MatrixFile
    from structsim.engine.fingerprint import fingerprint

    shape, bound = (len(x), len(x if y is None else y)), 0.0
    file = MatrixFile(path, shape, dtype, fingerprint([measure, x, y, dtype.name]))
    with file.writing():
        if all(shape):
            resolved = measure.resolved(x if y is None else y, workers)
            bound = fill_blocks(resolved, x, y, dtype, file, workers)
    matrix: Array = np.load(path, mmap_mode="r+")
    report_rounding(matrix, bound)
    return matrix


def collect_both(measure: Comparable, X: Any, Y: Any) -> tuple[Collection, Collection | None]:
    """One side is read like the other: a list like a collection, and plain text like DNA."""

    def led_by(leader: Any, follower: Any) -> tuple[Collection, Collection]:
        first = measure.collect(leader)
        second = measure.collect(follower, like=first)
        first.check_comparable(second)
        return measure.collect(first, like=second), second

    if Y is None:
        return measure.collect(X), None
    is_list = isinstance(Y, list | tuple) or getattr(Y, "is_untyped", False)
    is_plain_text = is_list and all(type(item) is str for item in Y)
    if (isinstance(X, Collection) and not X.is_untyped) or is_plain_text:
        return led_by(X, Y)
    return led_by(Y, X)[::-1]
