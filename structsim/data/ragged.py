"""Items of unequal size in one flat array: item i is ``values[offsets[i] : offsets[i + 1]]``."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# A slice with a start, a stop and no step, or an array of positions.
Selection: TypeAlias = slice | Array


def offsets_of(sizes: Sequence[int] | Array) -> Array:
    if len(sizes) < 8 and type(sizes) is list:  # quicker than NumPy's set-up
        return np.array([0, *accumulate(sizes)], np.int64)
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=offsets[1:])
    return offsets


def sizes_of(offsets: Array) -> Array:
    sizes: Array = offsets[1:] - offsets[:-1]
    return sizes


def longest_of(offsets: Array) -> int:
    """The size of the largest item, or 0 if there is none."""
    if len(offsets) <= 2:
        return int(offsets.item(-1) - offsets.item(0))
    sizes = sizes_of(offsets)
    return int(sizes.item(sizes.argmax()))


def owner_of(offsets: Array, position: int | np.integer[Any]) -> int:
    """The item that a flat position belongs to."""
    return int(np.searchsorted(offsets, position, side="right")) - 1


def select(offsets: Array, selection: Selection) -> tuple[Array, Selection]:
    """The offsets of some items, and where their values lie. A slice gives a view."""
    if isinstance(selection, slice):
        kept = offsets[selection.start : selection.stop + 1]
        start = kept.item(0)
        return kept - start if start else kept, slice(start, kept.item(-1))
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
    has_ends = (
        offsets.ndim == 1 and len(offsets) and (offsets.item(0), offsets.item(-1)) == (0, entries)
    )
    if not has_ends or np.count_nonzero(offsets[1:] < offsets[:-1]):
        raise ValueError("offsets must rise from 0 to the number of entries")
