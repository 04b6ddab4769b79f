"""Time series, of any lengths and any number of channels."""

import numbers
from typing import Any, Self

import numpy as np

from structsim.data.collection import (
    UNUSABLE,
    Collection,
    as_numbers,
    first_unusable,
    is_instance,
    own_floats,
    wrong_item,
)
from structsim.data.ragged import Array, Selection, offsets_of, owner_of, select, sizes_of
from structsim.data.vectors import Vectors
from structsim.messages import counted, notify, quoted

_LAYOUT = "a series is (length,) or (length, channels)"


class Series(Collection):
    """Series shaped ``(length,)`` or ``(length, channels)``, from a list or an array's rows.

    >>> Series([[0, 1, 2], [5, 3]]).sizes
    array([3, 2])
    """

    noun = "series"
    values: Array  # (all points, channels)
    offsets: Array

    def __init__(self, items: Any, *, ids: Any = None, target: Any = None) -> None:
        rows: Any = items.values if isinstance(items, Vectors) else items
        if is_instance(rows, "pandas", "DataFrame") or isinstance(rows, np.matrix):
            rows = np.asarray(rows)
        if not isinstance(rows, np.ndarray) or (matrix := _as_stack(rows)) is None:
            self._join(rows)
        else:
            self.offsets = np.arange(len(matrix) + 1) * matrix.shape[1]
            self.values = own_floats(matrix).reshape(self.offsets[-1], -1)
        if (point := first_unusable(self.values)) is not None:
            position = owner_of(self.offsets, point)
            raise ValueError(
                f"item {position} holds {UNUSABLE} at point {point - self.offsets[position]}: "
                "interpolate gaps and drop padding, as structsim.read does"
            )
        super().__init__(items, ids=ids, target=target)

    def _join(self, rows: Any) -> None:
        listed = self._listed(rows)
        if listed and isinstance(listed[0], numbers.Real) and np.isfinite(float(listed[0])):
            self._listed(rows, single=True)
        series = [_points(position, item) for position, item in enumerate(listed)]
        for position, points in enumerate(series):
            if points.shape[1] != series[0].shape[1]:
                raise ValueError(
                    f"item {position} has {counted(points.shape[1], 'channel')} and item 0 has "
                    f"{series[0].shape[1]}: {_LAYOUT}"
                )
        self.offsets = offsets_of([len(points) for points in series])
        joined = np.concatenate(series, dtype=np.float64) if series else np.empty((0, 1))
        self.values = np.ascontiguousarray(joined)

    def as_matrix(self) -> Array:
        """Equally long series as vectors."""
        for odd in np.flatnonzero(self.sizes != self.sizes[:1]):
            raise ValueError(
                f"series {quoted(self.ids[odd])} has {self.sizes[odd]:,} points and the first has "
                f"{self.sizes[0]:,}: a vector measure needs one length, so use DTW"
            )
        return self.values.reshape(len(self), self.values.size // max(len(self), 1))

    @property
    def channels(self) -> int:
        return int(self.values.shape[1])

    @property
    def sizes(self) -> Array:
        return sizes_of(self.offsets)

    def check_comparable(self, other: Self) -> None:
        if len(self) and len(other) and self.channels != other.channels:
            raise ValueError(
                f"cannot compare series of {counted(self.channels, 'channel')} with series of "
                f"{other.channels}: {_LAYOUT}"
            )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def _item(self, position: int) -> Any:
        points = self.values[self.offsets[position] : self.offsets[position + 1]]
        return (points[:, 0] if self.channels == 1 else points).copy()

    def _keep(self, selection: Selection) -> None:
        self.offsets, points = select(self.offsets, selection)
        self.values = self.values[points]


def _as_stack(rows: Array) -> Array | None:
    """Equally long series that are already one array of numbers."""
    if rows.ndim == 3 and rows.shape[2] > 4 * rows.shape[1]:
        notify(
            f"the array has {rows.shape[2]} channels of length {rows.shape[1]}: if its axes "
            "are (series, channel, time), as in aeon, pass array.transpose(0, 2, 1)"
        )
    matrix = as_numbers(rows) if rows.size else None
    return matrix if matrix is not None and matrix.ndim in (2, 3) else None


def _points(position: int, item: Any) -> Array:
    points = None if is_instance(item, "networkx", "Graph") else as_numbers(item)
    if points is None or points.ndim not in (1, 2):
        raise wrong_item(position, item, f"numbers, where {_LAYOUT}")
    if not points.size:
        raise ValueError(f"item {position} is an empty series: drop it")
    return points.reshape(len(points), -1)
