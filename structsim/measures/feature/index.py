"""A feature measure's reference items, counted once."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from structsim.compiled.numbering import Numbering
from structsim.data.ragged import Array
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
    def _numbering(self) -> tuple[Numbering, Array]:
        """Finds each feature's column. The column past the last stands for all other features."""
        numbering = Numbering(len(self.counts.ids))
        numbering.add(self.counts.ids)
        return numbering, np.append(self.counts.ids, np.uint64(0))

    def _in_own_columns(self, queries: Counts) -> Counts:
        numbering, ids = self._numbering
        columns = numbering.find(queries.ids)[queries.columns]
        return Counts(queries.offsets, columns, queries.values, ids)

    def against(self, x: Any | None, workers: Workers) -> Comparison | Scan:
        measure, match = self.measure, MATCHES[self.measure.match]
        measure.check_items(self.items if x is None else x, self.items)
        if x is None:
            if self._bits is not None:
                return bit_search.BitScan(self._bits, self.counts, True, match.whole)
            return measure.compare_counts([self.counts], workers)
        queries, counts = measure.counts_of(x, workers), self.counts
        are_few = direct.suits(len(queries), len(counts), len(counts.columns))
        # The bit index repays many queries, or a second search.
        is_reused, self._is_used = self._is_used, True
        if (is_reused or not are_few) and self._bits is not None and bit_search.fits(queries):
            return bit_search.BitScan(self._bits, self._in_own_columns(queries), False, match.whole)
        if not are_few:
            return measure.compare_counts([queries, counts], workers)
        product = direct.DirectProduct(self._in_own_columns(queries), counts, match.take_minimum)
        return measure.matched(product, workers)
