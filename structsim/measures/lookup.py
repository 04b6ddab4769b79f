"""A matrix that is already known, as a measure."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.collection import Collection
from structsim.data.objects import Objects
from structsim.data.ragged import Array
from structsim.engine.matrices import checked_either
from structsim.engine.workers import Workers
from structsim.measures.pair import PairMeasure, Prepared


@dataclass(eq=False, repr=False)
class Lookup(PairMeasure[Objects]):
    """Its items are the matrix's ``positions``."""

    matrix: Array
    holds_distances: bool
    holds_cosines: bool = False

    takes = Objects
    short_name = "precomputed"

    @classmethod
    def of(cls, matrix: Any) -> "Lookup":
        checked, holds_distances = checked_either(matrix, Workers())
        return cls(checked, holds_distances, bool((checked.diagonal() == 1).all()))

    @property
    def is_distance(self) -> bool:
        return self.holds_distances

    @property
    def is_normalized(self) -> bool:
        return self.holds_cosines

    def collect(self, items: Any, like: Any = None) -> Collection:
        if not isinstance(items, Objects):
            raise TypeError(
                "this result of a precomputed matrix cannot take new items: fit the method's "
                "own estimator with 'precomputed'"
            )
        return items

    def positions(self) -> Objects:
        return Objects(range(len(self.matrix)))

    def prepare(self, items: Objects, workers: Workers) -> Prepared:
        return Prepared(items.values.astype(np.intp), 0, len(items))

    def pairs(self, x: Prepared, y: Prepared) -> Array:
        rows, columns = (side.arrays[side.start : side.stop] for side in (x, y))
        if (np.diff(columns) == 1).all():
            return self.matrix[rows, columns[0] : columns[-1] + 1]
        return np.asarray(self.matrix[np.ix_(rows, columns)])

    def own_values(self, x: Prepared) -> Array:
        return np.array(self.matrix.diagonal()[x.arrays[x.start : x.stop]], float)

    def seconds_per_pair(self, x: Any, y: Any) -> float:
        return 3e-9

    def __repr__(self) -> str:
        return "the precomputed matrix"
