"""How often each feature occurs in each item."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from structsim.compiled.hashing import GOLDEN
from structsim.compiled.jit import jit
from structsim.data.collection import UNUSABLE, first_unusable
from structsim.data.ragged import Array, offsets_of, select, sizes_of


@dataclass(frozen=True)
class Counts:
    """A sparse matrix with a row for each item. Build one with ``tally``.

    Row i holds ``values[a:b]`` in ``columns[a:b]``, where ``a, b = offsets[i : i + 2]``. Values
    are positive float64, or uint8 if they are known to be all 1. A column stands once in a row.
    ``ids`` gives each column's 64-bit feature id.
    """

    offsets: Array
    columns: Array
    values: Array
    ids: Array

    @staticmethod
    def tally(ids: Any, offsets: Any, weights: Any = None) -> "Counts":
        """Count occurrences: item i has the features ``ids[offsets[i] : offsets[i + 1]]``.

        Each counts once, or by its weight, which must not be negative.
        """
        ids, offsets = np.ascontiguousarray(ids, np.uint64), np.ascontiguousarray(offsets, np.int64)
        weights = np.ones(len(ids), np.uint8) if weights is None else np.array(weights, np.float64)
        if offsets[0] or offsets[-1] != len(ids) or sizes_of(offsets).min(initial=0) < 0:
            raise ValueError("offsets must rise from 0 to the number of ids")
        if ids.ndim != 1 or weights.shape != ids.shape:
            raise ValueError("ids and weights must be flat, and equally long")
        if first_unusable(weights) is not None or weights.min(initial=0) < 0:
            raise ValueError(f"a feature's weight must not be negative, {UNUSABLE}")
        columns, distinct = number(ids)
        return _summed(offsets, columns, weights, distinct)

    @staticmethod
    def concatenate(parts: Sequence["Counts"]) -> "Counts":
        """The rows of all parts, with one column for each distinct id."""
        if len(parts) == 1:
            return parts[0]
        renumbered, ids = number(np.concatenate([part.ids for part in parts]))
        offsets = offsets_of(np.concatenate([sizes_of(part.offsets) for part in parts]))
        columns = np.empty(offsets[-1], np.uint32)
        first_id = first_entry = 0
        for part in parts:
            entries = columns[first_entry : first_entry + len(part.columns)]
            _look_up(renumbered[first_id:], part.columns, entries)
            first_id, first_entry = first_id + len(part.ids), first_entry + len(entries)
        return Counts(offsets, columns, np.concatenate([part.values for part in parts]), ids)

    def rows(self, rows: slice) -> "Counts":
        offsets, entries = select(self.offsets, rows)
        return Counts(offsets, self.columns[entries], self.values[entries], self.ids)

    def merge_rows(self, first_rows: Array) -> "Counts":
        """Add up runs of rows: new row i is the sum of ``first_rows[i] : first_rows[i + 1]``."""
        return _summed(self.offsets[first_rows], self.columns, self.values, self.ids)

    @property
    def is_binary(self) -> bool:
        return bool(self.values.dtype == np.uint8)

    def presence(self) -> "Counts":
        return replace(self, values=np.ones(len(self.values), np.uint8))

    def row_sums(self, squared: bool = False) -> Array:
        if self.is_binary:
            return sizes_of(self.offsets).astype(float)
        sums = np.empty(len(self))
        _sum_rows(self.offsets, self.values, squared, sums)
        return sums

    def __len__(self) -> int:
        return len(self.offsets) - 1


def number(ids: Array) -> tuple[Array, Array]:
    """Each id's place among the distinct ids, and those ids, in order of first appearance."""
    bits = max(4, (2 * len(ids)).bit_length())
    places, distinct = np.empty(len(ids), np.uint32), np.empty(len(ids), np.uint64)
    found = _number(ids, np.zeros(1 << bits, np.uint32), np.uint64(64 - bits), places, distinct)
    return places, distinct[:found].copy()


@jit
def _number(ids: Array, slots: Array, shift: np.uint64, places: Array, distinct: Array) -> int:
    """Linear probing. A slot holds a place plus 1, or 0 if it is free."""
    found, mask, one = 0, np.uint64(len(slots) - 1), np.uint64(1)
    for position in range(len(ids)):
        key = ids[position]
        slot = (key * GOLDEN) >> shift
        while slots[slot] and distinct[slots[slot] - one] != key:
            slot = (slot + one) & mask
        if not slots[slot]:
            distinct[found] = key
            found += 1
            slots[slot] = found
        places[position] = slots[slot] - one
    return found


def _summed(offsets: Array, columns: Array, weights: Array, ids: Array) -> Counts:
    new_offsets = np.zeros(len(offsets), np.int64)
    new_columns, values = np.empty(len(columns) + 1, np.uint32), np.empty(len(columns))
    _sum_repeats(offsets, columns, weights, np.zeros(len(ids)), new_offsets, new_columns, values)
    size = new_offsets[-1]
    return Counts(new_offsets, new_columns[:size].copy(), values[:size].copy(), ids)


@jit
def _sum_repeats(
    offsets: Array,
    columns: Array,
    weights: Array,
    totals: Array,
    new_offsets: Array,
    new_columns: Array,
    values: Array,
) -> None:
    size = 0
    for row in range(len(offsets) - 1):
        row_columns = columns[offsets[row] : offsets[row + 1]]
        row_weights = weights[offsets[row] :]
        for entry in range(len(row_columns)):
            column = row_columns[entry]
            # Branch-free: the column is always written, and kept only at its first occurrence.
            new_columns[size] = column
            size += (totals[column] == 0) & (row_weights[entry] > 0)
            totals[column] += row_weights[entry]
        for entry in range(new_offsets[row], size):
            values[entry] = totals[new_columns[entry]]
            totals[new_columns[entry]] = 0
        new_offsets[row + 1] = size


@jit
def _look_up(table: Array, keys: Array, found: Array) -> None:
    for position in range(len(keys)):
        found[position] = table[keys[position]]


@jit
def _sum_rows(offsets: Array, values: Array, squared: bool, sums: Array) -> None:
    for row in range(len(sums)):
        total = 0.0
        for value in values[offsets[row] : offsets[row + 1]]:
            total += value * value if squared else value
        sums[row] = total
