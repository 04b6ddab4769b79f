"""The counts of reference items, with what makes the next comparison against them quicker."""

from functools import cached_property

import numpy as np

from structsim.compiled.numbering import Numbering
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.feature import direct
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.product import product_of
from structsim.measures.feature.sparse_layout import InvertedIndex, SparseLayout, holders_of

_SECONDS_PER_STEP = 1e-9


class Counted:
    """Threads may share it: at worst, two work out the same thing."""

    def __init__(self, counts: Counts, take_minimum: bool, is_kept: bool) -> None:
        self.counts, self._take_minimum, self._is_kept = counts, take_minimum, is_kept
        # An index waits for the second comparison, since a single one would not repay it.
        self._is_used = False

    def product(self, queries: Counts, workers: Workers) -> Comparison:
        counts, was_used, self._is_used = self.counts, self._is_used, True
        # Real numbers must be summed in one order, in the first search as in the next.
        is_indexed = was_used or (self._is_kept and not (queries.is_whole and counts.is_whole))
        if is_indexed and len(queries) < len(counts):
            moved = self.in_own_columns(queries)
            steps = int(self._holders[moved.columns].sum())
            if steps < direct.layout_steps(len(counts.columns)):
                layout = SparseLayout(moved, self._inverted, self._take_minimum)
                rows = queries.row_sums(squared=not self._take_minimum)
                product = _InvertedProduct(layout, rows, self._own, steps)
                product.largest_count = direct.largest_count([queries, counts], [rows, self._own])
                return product
        return product_of([queries, counts], self._take_minimum, workers)

    def in_own_columns(self, queries: Counts) -> Counts:
        return queries.in_columns_of(self.counts, self._numbering)

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering.of(self.counts.ids)

    @cached_property
    def _holders(self) -> Array:
        """No item holds the last column, which stands for a query's unknown features."""
        return np.append(holders_of(self.counts), np.uint32(0))

    @cached_property
    def _inverted(self) -> InvertedIndex:
        return InvertedIndex.of(self.counts, self._holders)

    @cached_property
    def _own(self) -> Array:
        return self.counts.row_sums(squared=not self._take_minimum)


class _InvertedProduct(Comparison):
    def __init__(self, layout: SparseLayout, rows: Array, columns: Array, steps: int) -> None:
        self._layout, self._own = layout, (rows, columns)
        self.seconds_per_pair = _SECONDS_PER_STEP * (1 + steps / max(1, len(rows) * len(columns)))

    def tile(self, rows: slice, columns: slice) -> Array:
        tile = np.zeros((rows.stop - rows.start, columns.stop - columns.start))
        self._layout.add(rows, columns, tile)
        return tile

    def own_values(self, side: int, workers: Workers) -> Array:
        return self._own[side]
