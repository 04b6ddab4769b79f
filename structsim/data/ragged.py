"""Items of unequal size in one flat array: item i is ``values[offsets[i] : offsets[i + 1]]``."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# A slice with a start, a stop and no step, or an array of positions.
Selection: TypeAlias = slice | Array


def offsets_of(sizes: Sequence[int] | Array) -> Array:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=offsets[1:])
    return offsets


def sizes_of(offsets: Array) -> Array:
    sizes: Array = offsets[1:] - offsets[:-1]
    return sizes


def owner_of(offsets: Array, position: int | np.integer[Any]) -> int:
    """The item that a flat position belongs to."""
    return int(np.searchsorted(offsets, position, side="right")) - 1


def select(offsets: Array, selection: Selection) -> tuple[Array, Selection]:
    """The offsets of some items, and where their values lie. A slice gives a view."""
    if isinstance(selection, slice):
        kept = offsets[selection.start : selection.stop + 1]
        return kept - kept[0], slice(kept[0], kept[-1])
    starts = offsets[selection]
    sizes = offsets[selection + 1] - starts
    kept = offsets_of(sizes)
    return kept, np.repeat(starts - kept[:-1], sizes) + np.arange(kept[-1])


def batches(sizes: Array, budget: float) -> list[slice]:
    """Cut items into runs whose sizes add up to about the budget. No items give one empty run."""
    if sizes.sum() <= budget:
        return [slice(0, len(sizes))]
    batch_of_item = (np.cumsum(sizes) - sizes) // budget
    cuts = np.flatnonzero(np.diff(batch_of_item)) + 1
    return [slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(sizes)])]


def owners(offsets: Array) -> Array:
    """The item that each flat position belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), sizes_of(offsets))


def item_sums(offsets: Array, values: Array) -> Array:
    return np.bincount(owners(offsets), values, len(offsets) - 1)


def check_offsets(offsets: Array, entries: int) -> None:
    if offsets.ndim != 1 or offsets[0] or offsets[-1] != entries or (np.diff(offsets) < 0).any():
        raise ValueError("offsets must rise from 0 to the number of entries")
