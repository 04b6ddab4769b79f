"""Checks on a saved file's arrays, which the code that uses them takes on trust."""

from typing import Any

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array

# None stands for any length.
Shape = tuple[int | None, ...]


def shaped(name: str, value: Any, shape: Shape, kinds: str | None = None) -> Array:
    """``kinds`` are NumPy's codes for the types allowed, if not all are."""
    array = np.asarray(value)
    if array.ndim != len(shape) or any(
        wanted not in (None, own) for wanted, own in zip(shape, array.shape, strict=True)
    ):
        raise ValueError(f"{name} has the shape {array.shape}, which does not fit the rest")
    if (kinds and array.dtype.kind not in kinds) or (array.ndim and array is not value):
        raise ValueError(f"{name} is not an array of the right type")
    return array


def reals(name: str, value: Any, shape: Shape) -> Array:
    """NaN and infinity too, since a fit that overflowed could be saved."""
    return shaped(name, value, shape, "iuf")


def integers(name: str, value: Any, shape: Shape, stop: int = 2**31, start: int = 0) -> Array:
    array = shaped(name, value, shape, "iu")
    if array.size and not start <= int(array.min()) <= int(array.max()) < stop:
        raise ValueError(f"{name} holds a number outside {start} to {stop - 1:,}")
    return array


def check_no_repeats(name: str, offsets: Array, entries: Array, distinct: int) -> None:
    """Within each item. The offsets must be sound, and the entries below ``distinct``."""
    if _repeats(offsets, entries, np.full(distinct, -1)):
        raise ValueError(f"an item has one of its {name} twice")


@jit
def _repeats(offsets: Array, entries: Array, last_item: Array) -> bool:
    for item in range(len(offsets) - 1):
        for entry in entries[offsets[item] : offsets[item + 1]]:
            if last_item[entry] == item:
                return True
            last_item[entry] = item
    return False
