"""Where features occur: on which nodes, atoms, positions or elements."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from structsim.data.ragged import Array


class Places(NamedTuple):
    """The feature ``ids[i]`` occurs at ``parts[i] + step``, for each of the ``steps``.

    Parts are numbered through all the items. An occurrence that takes several entries has
    ``shares`` that add up to the same as every other's.
    """

    ids: Array
    parts: Array
    shares: Array | float = 1.0
    steps: Sequence[int] = (0,)

    @staticmethod
    def of_rows(ids: Array, parts: Array | None = None) -> "Places":
        """From a row of ids for each part; by default, for every part in turn."""
        parts = np.arange(len(ids)) if parts is None else parts
        return Places(ids.ravel(), np.repeat(parts, ids.size // max(len(ids), 1)))

    @staticmethod
    def of_pairs(ids: Array, ones: Array, others: Array) -> "Places":
        return Places(np.tile(ids, 2), np.concatenate([ones, others], dtype=np.int64))
