"""Numeric vectors of one length."""

from collections.abc import Sequence
from typing import Any, NoReturn, Self

import numpy as np

from structsim.data.collection import (
    UNUSABLE,
    Collection,
    as_numbers,
    first_unusable,
    is_sparse,
    own_floats,
    wrong_item,
)
from structsim.data.ragged import Array, Selection
from structsim.messages import quoted


class Vectors(Collection):
    """Rows of a 2-D array. Set measures read them as counts, and series measures as series.

    >>> Vectors([[1, 0, 2], [0, 3, 1]])[1]
    array([0., 3., 1.])
    """

    noun = "vectors"
    values: Array
    columns: Sequence[str] | None = None  # their names, where they have any

    def __init__(self, items: Any, *, ids: Any = None, target: Any = None) -> None:
        rows = items.toarray() if is_sparse(items) else items
        if isinstance(items, Collection):
            rows = items.as_matrix() if hasattr(items, "as_matrix") else items
        if (names := getattr(items, "columns", None)) is not None:
            self.columns = [str(name) for name in names]
        rows = rows if hasattr(rows, "__array__") else self._listed(rows)
        values = as_numbers(rows) if len(rows) else np.empty((0, 0))
        if values is None or values.ndim != 2:
            _refuse(self._listed(rows, single=values is not None and values.ndim == 1))
        if (row := first_unusable(values)) is not None:
            raise ValueError(f"item {row} holds {UNUSABLE}: fill or drop it")
        self.values = own_floats(values)
        super().__init__(items, ids=ids, target=target)

    @classmethod
    def of_checked(cls, values: Array) -> Self:
        """From a C-ordered float64 matrix of our own, with neither a check nor a copy."""
        vectors = object.__new__(cls)
        vectors.values = values
        return vectors

    def as_matrix(self) -> Array:
        return self.values

    def check_comparable(self, other: Self) -> None:
        widths = self.values.shape[1], other.values.shape[1]
        if len(self) and len(other) and widths[0] != widths[1]:
            raise ValueError(
                f"cannot compare vectors of length {widths[0]} with vectors of length "
                f"{widths[1]}: give both the same columns"
            )
        if self.columns and other.columns and set(self.columns) & set(other.columns):
            for own, theirs in zip(self.columns, other.columns, strict=False):
                if own != theirs:
                    raise ValueError(
                        f"one side has the column {quoted(own)} where the other has "
                        f"{quoted(theirs)}: give both the same columns, in the same order"
                    )

    @property
    def sizes(self) -> Array:
        return np.full(len(self), self.values.shape[1])

    def __len__(self) -> int:
        return len(self.values)

    def _item(self, position: int) -> Any:
        return self.values[position].copy()

    def _keep(self, selection: Selection) -> None:
        self.values = self.values[selection]


def _refuse(rows: list[Any]) -> NoReturn:
    for position, row in enumerate(rows):
        if (values := as_numbers(row)) is None or values.ndim != 1:
            raise wrong_item(position, row, "a row of numbers")
        if len(row) != len(rows[0]):
            raise ValueError(
                f"item {position} has length {len(row)} and item 0 has {len(rows[0])}: vectors "
                "need one length, so pad them, or use DTW"
            )
    raise TypeError("vectors must be rows of numbers")
