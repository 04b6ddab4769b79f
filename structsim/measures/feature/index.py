"""A feature measure's reference items, counted once."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from structsim.compiled.numbering import Numbering
from structsim.engine.contract import Comparison, Index, Scan
from structsim.engine.workers import Workers
from structsim.measures.feature import bit_search, direct
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.matches import MATCHES

if TYPE_CHECKING:
    from structsim.measures.feature.measure import FeatureMeasure

_FEWEST_TO_PRUNE = 512


class FeatureIndex(Index):
    measure: "FeatureMeasure[Any]"

    def __init__(self, measure: "FeatureMeasure[Any]", items: Any, workers: Workers) -> None:
        super().__init__(measure, items)
        self._workers, self._is_used = workers, False

    @cached_property
    def counts(self) -> Counts:
        """A saved database sets them, so that nothing is counted again."""
        return self.measure.counts_of(self.items, self._workers)

    @cached_property
    def _bits(self) -> bit_search.BitIndex | None:
        pays = self.measure.is_normalized and len(self.counts) >= _FEWEST_TO_PRUNE
        return bit_search.BitIndex(self.counts) if pays and bit_search.fits(self.counts) else None

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering.of(self.counts.ids)

    def compare(self, workers: Workers) -> Comparison:
        self.measure.check_items(self.items, self.items)
        return self.measure.compare_counts([self.counts], workers)

    def against(self, x: Any | None, workers: Workers) -> Comparison | Scan:
        measure, whole = self.measure, MATCHES[self.measure.match].whole
        measure.check_items(self.items if x is None else x, self.items)
        if x is None:
            if self._bits is None:
                return self.compare(workers)
            return bit_search.BitScan(self._bits, self.counts, True, whole)
        queries, counts = measure.counts_of(x, workers), self.counts
        # The bit index repays many queries, or a second search.
        pays = self._is_used or not direct.suits(len(queries), len(counts), len(counts.columns))
        self._is_used = True
        if pays and self._bits is not None and bit_search.fits(queries):
            queries = queries.in_columns_of(counts, self._numbering)
            return bit_search.BitScan(self._bits, queries, False, whole)
        return measure.compare_counts([queries, counts], workers)
