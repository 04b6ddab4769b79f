"""Comparisons that are made of other comparisons."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from structsim.data.ragged import Array, offsets_of
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers


class Mapped(Comparison):
    """Another comparison, with ``change(tile, row_values, column_values)`` applied in place."""

    def __init__(
        self,
        inner: Comparison,
        change: Callable[[Array, Array, Array], None],
        values: tuple[Array, Array],
    ) -> None:
        self._inner, self._change, self._values = inner, change, values
        self.seconds_per_pair = inner.seconds_per_pair

    def tile(self, rows: slice, columns: slice) -> Array:
        tile = self._inner.tile(rows, columns)
        self._change(tile, self._values[0][rows], self._values[1][columns])
        return tile

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        def changed(own: Array, values: Array) -> Array:
            cells = own.reshape(-1, 1, 1).copy()
            for cell, value in zip(cells, values.reshape(-1, 1), strict=True):
                self._change(cell, value, value)
            return cells.ravel()

        rows, columns = map(changed, self._inner.self_values(workers), self._values)
        return rows, columns


class Stored(Comparison):
    """Values that are already known."""

    def __init__(self, matrix: Array, own: tuple[Array, Array]) -> None:
        self._matrix, self._own = matrix, own

    def tile(self, rows: slice, columns: slice) -> Array:
        return self._matrix[rows, columns].copy()

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        return self._own


class ZeroDiagonal(Comparison):
    """An item is at distance 0 from itself, even if it is empty and so similar to nothing."""

    def __init__(self, inner: Comparison) -> None:
        self._inner, self.seconds_per_pair = inner, inner.seconds_per_pair

    def tile(self, rows: slice, columns: slice) -> Array:
        tile = self._inner.tile(rows, columns)
        shift = columns.start - rows.start
        np.fill_diagonal(tile[max(shift, 0) :, max(-shift, 0) :], 0)
        return tile

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        zeros = np.zeros_like(self._inner.self_values(workers)[0])
        return zeros, zeros


class Sum(Comparison):
    def __init__(self, parts: Sequence[Comparison]) -> None:
        self._parts = parts
        self.seconds_per_pair = sum(part.seconds_per_pair for part in parts)
        self.largest_count = sum(part.largest_count for part in parts)

    def tile(self, rows: slice, columns: slice) -> Array:
        total = self._parts[0].tile(rows, columns)
        for part in self._parts[1:]:
            total += part.tile(rows, columns)
        return total

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        rows, columns = zip(*(part.self_values(workers) for part in self._parts), strict=True)
        return np.sum(rows, axis=0), np.sum(columns, axis=0)


class Spread(Comparison):
    """A comparison of only the items that two masks keep. Any other item gives 0.

    If one mask keeps nothing, ``inner`` is of the other side with itself; if neither does, None.
    """

    def __init__(self, inner: Any, row_mask: Array, column_mask: Array) -> None:
        self._inner, self._masks = inner, (row_mask, column_mask)
        self._places = [offsets_of(mask) for mask in self._masks]
        if share := row_mask.mean() * column_mask.mean():
            self.seconds_per_pair += inner.seconds_per_pair * share
            self.largest_count = inner.largest_count

    def tile(self, rows: slice, columns: slice) -> Array:
        kept = (self._masks[0][rows], self._masks[1][columns])
        inner = [
            slice(int(places[span.start]), int(places[span.stop]))
            for places, span in zip(self._places, (rows, columns), strict=True)
        ]
        if kept[0].all() and kept[1].all():
            return np.asarray(self._inner.tile(*inner))
        tile = np.zeros((len(kept[0]), len(kept[1])))
        if kept[0].any() and kept[1].any():
            tile[np.ix_(*kept)] = self._inner.tile(*inner)
        return tile

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        rows, columns = (np.zeros(len(mask)) for mask in self._masks)
        inner = self._inner.self_values(workers) if self._inner else ()
        for values, mask, own in zip((rows, columns), self._masks, inner, strict=False):
            if mask.any():
                values[mask] = own
        return rows, columns
