"""How often each feature occurs in each item."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from structsim.compiled.hashing import combined
from structsim.compiled.jit import jit
from structsim.compiled.numbering import Numbering
from structsim.data.collection import UNUSABLE, first_unusable
from structsim.data.ragged import Array, Selection, check_offsets, offsets_of, select, sizes_of
from structsim.engine.machine import require_memory


@dataclass(frozen=True)
class Counts:
    """A sparse matrix with a row for each item. Build one with ``tally``.

    Row i holds ``values[a:b]`` in ``columns[a:b]``, where ``a, b = offsets[i : i + 2]``. Values
    are positive: uint8 if known to be all 1, else the narrower float that holds them exactly. A
    column stands once in a row. ``ids`` gives each column's 64-bit feature id.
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
        check_offsets(offsets, len(ids))
        if weights is not None:
            weights = np.array(weights, np.float64)
            if first_unusable(weights) is not None or np.count_nonzero(weights < 0):
                raise ValueError(f"a feature's weight must not be negative, {UNUSABLE}")
        if ids.ndim != 1 or (weights is not None and weights.shape != ids.shape):
            raise ValueError("ids and weights must be flat, and equally long")
        numbering = Numbering(len(ids))
        columns = numbering.add(ids)
        return _summed(offsets, columns, weights, numbering.finish())

    @staticmethod
    def concatenate(parts: list["Counts"]) -> "Counts":
        """The rows of all parts, with one column for each distinct id.

        The list is emptied on the way, so that parts and result are not both whole in memory.
        """
        if len(parts) == 1:
            return parts.pop()
        ids = sum(len(part.ids) for part in parts)
        require_memory(32 * ids, f"an index of {ids:,} features", "use fewer items or features")
        numbering = Numbering(ids)
        offsets = offsets_of(np.concatenate([sizes_of(part.offsets) for part in parts]))
        columns = np.empty(offsets[-1], np.uint32)
        values = np.empty(offsets[-1], np.result_type(*{part.values.dtype for part in parts}))
        parts.reverse()
        start = 0
        while parts:
            part = parts.pop()
            entries = slice(start, start := start + len(part.columns))
            _look_up(numbering.add(part.ids), part.columns, columns[entries])
            values[entries] = part.values
        return Counts(offsets, columns, values, numbering.finish())

    @staticmethod
    def add_pieces(pieces: list["Counts"]) -> "Counts":
        """Add up counts of the same items, so that a huge item can be counted a piece at a time.

        No piece may hold features of an earlier item than the piece before it does.
        """
        if len(pieces) == 1:
            return pieces.pop()
        offsets = np.sum([piece.offsets for piece in pieces], axis=0)
        joined = Counts.concatenate(pieces)
        return _summed(offsets, joined.columns, joined.values, joined.ids)

    @staticmethod
    def side_by_side(parts: list["Counts"]) -> "Counts":
        """The columns of all parts, which count the same items. Equal ids are kept apart."""
        items, count = len(parts[0]), len(parts)
        parts[:] = [
            replace(part, ids=Counts.ids_beside(part.ids, n)) for n, part in enumerate(parts)
        ]
        stacked = Counts.concatenate(parts)
        by_item = stacked.rows(np.arange(count * items).reshape(count, items).T.ravel())
        return replace(by_item, offsets=by_item.offsets[::count].copy())

    @staticmethod
    def ids_beside(ids: Array, position: int) -> Array:
        """What a part's ids become in ``side_by_side``."""
        return combined(ids, position)

    def unit_rows(self) -> "Counts":
        return self._divided(np.sqrt(self.row_sums(squared=True)))

    def shares(self) -> "Counts":
        """Each count as a part of its row's total."""
        return self._divided(self.row_sums())

    def _divided(self, by_row: Array) -> "Counts":
        return replace(self, values=self.values / np.repeat(by_row, sizes_of(self.offsets)))

    def rows(self, rows: Selection) -> "Counts":
        offsets, entries = select(self.offsets, rows)
        return Counts(offsets, self.columns[entries], self.values[entries], self.ids)

    @property
    def is_binary(self) -> bool:
        return self.values.itemsize == 1

    @property
    def is_whole(self) -> bool:
        return self.is_binary or np.array_equal(self.values, np.rint(self.values))

    def presence(self) -> "Counts":
        return Counts(self.offsets, self.columns, np.ones(len(self.values), np.uint8), self.ids)

    def row_sums(self, squared: bool = False) -> Array:
        if self.is_binary:
            return sizes_of(self.offsets).astype(float)
        sums = np.empty(len(self))
        _sum_rows(self.offsets, self.values, squared, sums)
        return sums

    def __len__(self) -> int:
        return len(self.offsets) - 1


def _summed(offsets: Array, columns: Array, weights: Array | None, ids: Array) -> Counts:
    new_offsets, totals = np.zeros(len(offsets), np.int64), np.zeros(len(ids))
    new_columns, values = np.empty(len(columns) + 1, np.uint32), np.empty(len(columns))
    size, is_narrow = _sum_repeats(
        offsets, columns, weights, totals, new_offsets, new_columns, values
    )
    kept = values[:size].astype(np.float32 if is_narrow else np.float64)
    return Counts(new_offsets, new_columns[:size].copy(), kept, ids)


@jit
def _sum_repeats(
    offsets: Array,
    columns: Array,
    weights: Array | None,
    totals: Array,
    new_offsets: Array,
    new_columns: Array,
    values: Array,
) -> tuple[int, bool]:
    """Returns how many entries are left, and whether float32 holds them all exactly."""
    size, is_narrow = 0, True
    for row in range(len(offsets) - 1):
        for entry in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
            column, weight = columns[entry], 1.0 if weights is None else weights[entry]
            # Branch-free: the column is always written, and kept only at its first occurrence.
            new_columns[size] = column
            size += (totals[column] == 0) & (weight > 0)
            totals[column] += weight
        for kept in range(new_offsets[row], size):
            total = values[kept] = totals[new_columns[kept]]
            totals[new_columns[kept]] = 0
            is_narrow &= np.float32(total) == total
        new_offsets[row + 1] = size
    return size, is_narrow


@jit
def _look_up(table: Array, keys: Array, found: Array) -> None:
    for position in range(len(keys)):
        found[position] = table[keys[position]]


@jit
def _sum_rows(offsets: Array, values: Array, squared: bool, sums: Array) -> None:
    for row in range(len(sums)):
        total = 0.0
        for value in values[offsets[row] : offsets[row + 1]]:
            total += np.float64(value) * value if squared else value
        sums[row] = total
