"""Similarity coefficients for sets, multisets and bit vectors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.sets import Sets
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.base import sides
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.matches import MATCHES, plain_ratio
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.feature.places import Places
from structsim.measures.set import held_bits

_FEW_ELEMENTS = 4096
_PLAIN = (set, frozenset)


@dataclass
class _Coefficient(FeatureMeasure[Sets]):
    takes = Sets

    def __call__(self, first: Any, second: Any) -> float:
        """The value for one pair of items."""
        # Python intersects its own sets in less time than it takes to read them.
        if self._is_ours and type(first) in _PLAIN and type(second) in _PLAIN and first and second:
            whole = MATCHES[self.match].whole
            return plain_ratio(whole, len(first & second), len(first), len(second))
        return super().__call__(first, second)

    def without_counts(self, x: Sets, y: Sets, workers: Workers) -> Comparison | None:
        if not (x.held and y.held and self._is_ours):
            return None
        if (shared := held_bits.intersections(x.held, y.held)) is None:
            return None
        for items, sizes in zip(sides(x, y), shared.both_own_values(workers), strict=False):
            self.report_empty(items, sizes)
        return self.matched(shared, workers)

    @property
    def _is_ours(self) -> bool:
        """A user's subclass may count something else."""
        return type(self) in (Jaccard, Dice, Overlap)

    def count(self, items: Sets) -> Counts:
        elements = items.elements
        # A few items of a large collection would drag all its elements along.
        if len(elements.value_hashes) > 2 * len(elements.codes) + _FEW_ELEMENTS:
            return Counts.tally(elements.hashes(), items.offsets, items.counts)
        return Counts(items.offsets, elements.codes, items.counts, elements.value_hashes)

    def count_all(self, items: Sets, workers: Workers) -> Counts:
        return self.count(items)

    def locate(self, items: Sets) -> Iterator[Places]:
        yield Places.of_rows(items.elements.hashes())

    def feature_names(self, items: Sets) -> Mapping[int, str]:
        elements = items.elements
        used = np.unique(elements.codes).tolist()
        return {int(elements.value_hashes[code]): str(elements.values[code]) for code in used}


@dataclass
class Jaccard(_Coefficient):
    """|x ∩ y| / |x ∪ y|. On multisets, the sum of minima over the sum of maxima.

    >>> Jaccard()({1, 2, 3}, {2, 3, 4})
    0.5
    """

    match = "jaccard"


@dataclass
class Dice(_Coefficient):
    """2 |x ∩ y| / (|x| + |y|).

    >>> Dice()({1, 2, 3}, {3})
    0.5
    """

    match = "dice"


@dataclass
class Overlap(_Coefficient):
    """|x ∩ y| / min(|x|, |y|). It is not positive semi-definite.

    >>> Overlap()({1, 2, 3}, {3})
    1.0
    """

    match = "overlap"


Tanimoto = Jaccard
