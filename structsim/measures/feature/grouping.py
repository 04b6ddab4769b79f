"""Split a count matrix by groups of columns, in one pass."""

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.measures.feature.counts import Counts

UNUSED = 0


def split_columns(counts: Counts, group_of: Array) -> dict[int, Counts]:
    """Each group's columns, in their old order, as counts of their own. UNUSED is left out."""
    sizes = np.bincount(group_of)
    used = [group for group, size in enumerate(sizes.tolist()) if size and group != UNUSED]
    if not used or sizes[used[0]] == len(group_of):
        return dict.fromkeys(used, counts)
    first_column = np.cumsum(sizes) - sizes
    new_column, ids = np.empty_like(group_of), np.empty_like(counts.ids)
    _renumber(group_of, first_column, np.zeros_like(sizes), counts.ids, new_column, ids)
    # Sorted by group, the entries are a matrix with one row for each group and item.
    old = (counts.offsets, counts.columns, counts.values)
    offsets = np.zeros(len(sizes) * len(counts) + 1, np.int64)
    new = (offsets, np.empty_like(counts.columns), np.empty_like(counts.values))
    _sort_entries(*old, group_of, new_column, *new)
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
def _sort_entries(
    offsets: Array,
    columns: Array,
    values: Array,
    group_of: Array,
    new_column: Array,
    new_offsets: Array,
    new_columns: Array,
    new_values: Array,
) -> None:
    """A counting sort. Each new row's end starts out at its beginning, and moves as it fills."""
    items, ends = len(offsets) - 1, new_offsets[1:]
    for item in range(items):
        for column in columns[offsets[item] : offsets[item + 1]]:
            ends[np.uint64(group_of[column] * items + item)] += 1
    total = 0
    for index in range(len(ends)):
        ends[index], total = total, total + ends[index]
    for item in range(items):
        for entry in range(np.uint64(offsets[item]), np.uint64(offsets[item + 1])):
            column = columns[entry]
            row = np.uint64(group_of[column] * items + item)
            place = np.uint64(ends[row])
            new_columns[place], new_values[place] = new_column[column], values[entry]
            ends[row] += 1
