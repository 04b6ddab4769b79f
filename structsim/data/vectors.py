"""Numeric vectors of one length."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from structsim.data.collection import UNUSABLE, Collection, as_numbers, first_unusable, is_sparse
from structsim.data.ragged import Array, Selection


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
        rows = rows if hasattr(rows, "__array__") else self._listed(rows)
        values = as_numbers(rows) if len(rows) else np.empty((0, 0))
        if values is None or values.ndim != 2:
            raise ValueError("vectors must be rows of numbers, all of one length")
        if (row := first_unusable(values)) is not None:
            raise ValueError(f"item {row} holds {UNUSABLE}: fill or drop it")
        self.values = np.array(values, np.float64, order="C")
        super().__init__(items, ids=ids, target=target)

    @property
    def sizes(self) -> Array:
        return np.full(len(self), self.values.shape[1])

    def __len__(self) -> int:
        return len(self.values)

    def _item(self, position: int) -> Any:
        return self.values[position].copy()

    def _keep(self, selection: Selection) -> None:
        self.values = self.values[selection]
