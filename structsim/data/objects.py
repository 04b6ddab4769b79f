"""Items of any kind, kept as they are."""

from typing import Any

import numpy as np

from structsim.data.collection import Collection, is_instance
from structsim.data.ragged import Array, Selection


class Objects(Collection):
    """Python values for a user's own function, or records with several parts.

    A table's rows become dictionaries.

    >>> Objects([("CCO", "MKV"), ("CCN", "MKL")])[1]
    ('CCN', 'MKL')
    """

    noun = "records"
    is_untyped = True
    values: Array

    def __init__(self, items: Any, *, ids: Any = None, target: Any = None) -> None:
        if is_instance(items, "pandas", "DataFrame"):
            listed = items.to_dict("records")
        else:
            listed = list(items) if isinstance(items, Collection) else self._listed(items)
        self.values = np.fromiter(listed, object, len(listed))
        super().__init__(items, ids=ids, target=target)

    @classmethod
    def of(cls, items: Any, like: Any = None) -> Any:
        """Any collection will do as it is."""
        if like is not None and not like.is_untyped:
            return type(like).of(items, like)
        return items if isinstance(items, Collection) else cls(items)

    @property
    def sizes(self) -> Array:
        return np.ones(len(self), int)

    def __len__(self) -> int:
        return len(self.values)

    def _item(self, position: int) -> Any:
        return self.values[position]

    def _keep(self, selection: Selection) -> None:
        self.values = self.values[selection]


class Precomputed(Objects):
    """A matrix from a file, in ``matrix``. Its items are the positions of its rows."""

    noun = "items"
    column_ids: list[str] | None = None

    def __init__(self, matrix: Array, *, ids: Any = None, target: Any = None) -> None:
        self.matrix = matrix
        super().__init__(range(len(matrix)), ids=ids, target=target)

    def check_columns(self, training: "Precomputed") -> None:
        """Where both files name their columns, the names must agree."""
        for own, known in zip(self.column_ids or (), training.column_ids or (), strict=False):
            if own != known:
                raise ValueError(
                    f"the test matrix has the column {own!r} where the training matrix has "
                    f"{known!r}: write it against the same training items, in the same order"
                )
