"""A feature measure's reference items, for searching among."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from structsim.engine.contract import Comparison, Index, Scan
from structsim.engine.workers import Workers
from structsim.measures.feature import bit_search, direct
from structsim.measures.feature.counted import Counted
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.matches import MATCHES
from structsim.measures.feature.product import product_of

if TYPE_CHECKING:
    from structsim.measures.feature.measure import FeatureMeasure

_FEWEST_TO_PRUNE = 512


class FeatureIndex(Index):
    measure: "FeatureMeasure[Any]"

    def __init__(self, measure: "FeatureMeasure[Any]", items: Any, workers: Workers) -> None:
        super().__init__(measure, items)
        self._workers = workers

    @cached_property
    def _counted(self) -> Counted:
        return self.measure.counted(self.items, self._workers)

    @property
    def counts(self) -> Counts:
        """A saved database sets them, so that nothing is counted again."""
        return self._counted.counts

    @counts.setter
    def counts(self, counts: Counts) -> None:
        self._counted = self.measure.counted(self.items, self._workers, counts)

    @cached_property
    def _bits(self) -> bit_search.BitIndex | None:
        pays = self.measure.is_normalized and len(self.counts) >= _FEWEST_TO_PRUNE
        return bit_search.BitIndex(self.counts) if pays and bit_search.fits(self.counts) else None

    def against(self, x: Any | None, workers: Workers) -> Comparison | Scan:
        measure, whole = self.measure, MATCHES[self.measure.match].whole
        measure.check_items(self.items if x is None else x, self.items)
        if shortcut := measure.without_counts(self.items if x is None else x, self.items, workers):
            return shortcut
        if x is None:
            if self._bits is not None:
                return bit_search.BitScan(self._bits, self.counts, True, whole)
            return measure.matched(
                product_of([self.counts], measure.takes_minimum, workers), workers
            )
        queries, counted = measure.counts_of(x, workers), self._counted
        # The bit index repays many queries, or a second search.
        are_few = direct.suits(len(queries), len(self.counts), len(self.counts.columns))
        if (counted.is_used or not are_few) and self._bits is not None and bit_search.fits(queries):
            counted.is_used = True
            return bit_search.BitScan(self._bits, counted.in_own_columns(queries), False, whole)
        return measure.matched(counted.product(queries, workers), workers)
