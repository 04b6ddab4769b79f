"""A feature measure's reference items, counted once."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from structsim.engine.contract import Comparison, Index, Scan
from structsim.engine.workers import Workers
from structsim.measures.feature import bit_search
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.matches import MATCHES

if TYPE_CHECKING:
    from structsim.measures.feature.measure import FeatureMeasure

_FEWEST_TO_PRUNE = 512


class FeatureIndex(Index):
    measure: "FeatureMeasure[Any]"

    def __init__(self, measure: "FeatureMeasure[Any]", items: Any, workers: Workers) -> None:
        super().__init__(measure, items)
        self._workers = workers

    @cached_property
    def counts(self) -> Counts:
        """A saved database sets them, so that nothing is counted again."""
        return self.measure.counts_of(self.items, self._workers)

    @cached_property
    def _bits(self) -> bit_search.BitIndex | None:
        pays = self.measure.is_normalized and len(self.counts) >= _FEWEST_TO_PRUNE
        return bit_search.BitIndex(self.counts) if pays and bit_search.fits(self.counts) else None

    def against(self, x: Any | None, workers: Workers) -> Comparison | Scan:
        measure = self.measure
        measure.check_items(self.items if x is None else x, self.items)
        queries = self.counts if x is None else measure.counts_of(x, workers)
        if self._bits is not None and (x is None or bit_search.fits(queries)):
            return bit_search.BitScan(self._bits, queries, x is None, MATCHES[measure.match].whole)
        counts = queries if x is None else Counts.concatenate([queries, self.counts])
        return measure.matched(measure.product(counts, len(queries), workers), workers)
