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
        self._workers, self._is_used = workers, False

    @cached_property
    def _counted(self) -> Counted:
        return self.measure.reference_counts(self.items, self._workers)

    @property
    def counts(self) -> Counts:
        """A saved database sets them, so that nothing is counted again."""
        return self._counted.counts

    @counts.setter
    def counts(self, counts: Counts) -> None:
        self._counted = self.measure.reference_counts(self.items, self._workers, counts)

    @cached_property
    def _bits(self) -> bit_search.BitIndex | None:
        pays = self.measure.is_normalized and len(self.counts) >= _FEWEST_TO_PRUNE
        return bit_search.BitIndex(self.counts) if pays and bit_search.fits(self.counts) else None

    def against(self, x: Any | None, workers: Workers) -> Comparison | Scan:
        measure, whole = self.measure, MATCHES[self.measure.match].whole
        rows = self.items if x is None else x
        measure.check_items(rows, self.items)
        if (shortcut := measure.without_counts(rows, self.items, workers)) is not None:
            return shortcut
        if x is None:
            if self._bits is not None:
                return bit_search.BitScan(self._bits, self.counts, True, whole)
            product = product_of([self.counts], measure.takes_minimum, workers)
            return measure.matched(product, workers)
        queries, counts = measure.counts_of(x, workers), self.counts
        # The bit index repays many queries, or a second search.
        pays = self._is_used or not direct.suits(len(queries), len(counts), len(counts.columns))
        self._is_used = True
        if pays and self._bits is not None and bit_search.fits(queries):
            queries = self._counted.in_own_columns(queries)
            return bit_search.BitScan(self._bits, queries, False, whole)
        return measure.matched(self._counted.product(queries, workers), workers)
