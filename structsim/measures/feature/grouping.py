"""Split a count matrix by groups of columns, in one pass."""

from collections.abc import Callable

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array, batches, sizes_of
from structsim.engine.workers import Workers
from structsim.measures.feature.counts import Counts

UNUSED = 0
_ENTRIES_PER_BATCH = 2**17


def split_columns(counts: Counts, group_of: Array, workers: Workers) -> dict[int, Counts]:
    """Each group's columns, in their old order, as counts of their own. UNUSED is left out."""
    sizes = np.bincount(group_of)
    used = [group for group, size in enumerate(sizes.tolist()) if size and group != UNUSED]
    if not used or sizes[used[0]] == len(group_of):
        return dict.fromkeys(used, counts)
    first_column = np.cumsum(sizes) - sizes
    new_column, ids = np.empty_like(group_of), np.empty_like(counts.ids)
    _renumber(group_of, first_column, np.zeros_like(sizes), counts.ids, new_column, ids)
    # Sorted by group, the entries are a matrix with one row for each group and item.
    offsets = np.zeros(len(sizes) * len(counts) + 1, np.int64)
    runs = batches(sizes_of(counts.offsets), _ENTRIES_PER_BATCH)

    def for_all_items(routine: Callable[..., None], *arrays: Array) -> None:
        old = (counts.offsets, counts.columns, group_of)
        seconds = len(counts.columns) * 1e-9
        workers.map(
            lambda run: routine(run.start, run.stop, *old, *arrays),
            runs,
            label="indexing",
            seconds=seconds,
        )

    # A counting sort. Each new row's end starts out at its beginning, and moves as it fills.
    ends = offsets[1:]
    for_all_items(_count_entries, ends)
    ends[:] = np.cumsum(ends) - ends
    new = (offsets, np.empty_like(counts.columns), np.empty_like(counts.values))
    for_all_items(_move_entries, counts.values, new_column, ends, *new[1:])
    return {
        group: Counts(*new, ids[first_column[group] :][: sizes[group]]).rows(
            slice(group * len(counts), (group + 1) * len(counts))
        )
        for group in used
    }


@jit
def _renumber(
    group_of: Array, first_column: Array, seen: Array, ids: Array, new_column: Array, new_ids: Array
) -> None:
    for column in range(len(group_of)):
        group = group_of[column]
        new_column[column] = seen[group]
        new_ids[first_column[group] + seen[group]] = ids[column]
        seen[group] += 1


@jit
def _count_entries(
    first: int, stop: int, offsets: Array, columns: Array, group_of: Array, sizes: Array
) -> None:
    for item in range(first, stop):
        for column in columns[offsets[item] : offsets[item + 1]]:
            sizes[np.uint64(group_of[column] * (len(offsets) - 1) + item)] += 1


@jit
def _move_entries(
    first: int,
    stop: int,
    offsets: Array,
    columns: Array,
    group_of: Array,
    values: Array,
    new_column: Array,
    ends: Array,
    new_columns: Array,
    new_values: Array,
) -> None:
    for item in range(first, stop):
        for entry in range(np.uint64(offsets[item]), np.uint64(offsets[item + 1])):
            column = columns[entry]
            row = np.uint64(group_of[column] * (len(offsets) - 1) + item)
            place = np.uint64(ends[row])
            new_columns[place], new_values[place] = new_column[column], values[entry]
            ends[row] += 1
