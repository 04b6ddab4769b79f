"""Search by a costly metric: |d(x, p) - d(y, p)| ≤ d(x, y) for any pivot p."""

import timeit
from functools import partial
from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.contract import Comparison, Index, Scan
from structsim.engine.hits import Hits, keep_one
from structsim.engine.verbs import fill_matrix
from structsim.engine.workers import Workers

_PIVOTS = 8
# Below this, asking for one pair at a time costs more than skipping pairs saves.
_CHEAPEST_SECONDS = 1e-4
_ROUNDING = 1e-9


class PivotIndex(Index):
    _to_pivots: Array | None = None

    def against(self, x: Any | None, workers: Workers) -> Comparison | Scan:
        comparison: Any = super().against(x, workers)
        fewest = min(len(self.items), len(self.items if x is None else x))
        if fewest < 8 * _PIVOTS or not _is_costly(comparison):
            return comparison  # type: ignore[no-any-return]
        pivots = self.items[np.linspace(0, len(self.items) - 1, _PIVOTS, dtype=int)]
        if self._to_pivots is None:
            self._to_pivots = fill_matrix(self.measure, self.items, pivots, workers)
        rows = self._to_pivots if x is None else fill_matrix(self.measure, x, pivots, workers)
        return _PivotScan(comparison, rows, self._to_pivots)


def _is_costly(comparison: Comparison) -> bool:
    """Timed, since nothing else says what a user's function costs. The result is the same."""
    if comparison.seconds_per_pair < _CHEAPEST_SECONDS / 10:
        return False
    pairs = (partial(comparison.tile, slice(n, n + 1), slice(n + 1, n + 2)) for n in range(5))
    return sorted(timeit.timeit(pair, number=1) for pair in pairs)[2] >= _CHEAPEST_SECONDS


class _PivotScan(Scan):
    def __init__(self, comparison: Comparison, rows: Array, columns: Array) -> None:
        self._comparison, self._rows, self._columns = comparison, rows, columns
        self.seconds_per_row = comparison.seconds_per_pair * len(columns)

    def scan(self, rows: slice, hits: Hits, once: bool) -> None:
        for row in range(rows.start, rows.stop):
            own = self._rows[row]
            bounds = (abs(self._columns - own) - _ROUNDING * (self._columns + own)).max(axis=1)
            for column in np.argsort(bounds).tolist():
                if bounds[column] > hits.limit(row):
                    break
                if self._rows is not self._columns or (column > row if once else column != row):
                    tile = self._comparison.tile(slice(row, row + 1), slice(column, column + 1))
                    keep_one(hits, row, column, tile[0, 0])
