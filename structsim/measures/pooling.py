"""Reduce a comparison of parts to one of the items that they belong to."""

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.collection import Collection
from structsim.data.ragged import Array, batches, owners, sizes_of
from structsim.engine.contract import Comparison
from structsim.engine.tiles import MOST_COLUMNS, MOST_ROWS
from structsim.engine.workers import Workers
from structsim.measures.base import Measure, sides
from structsim.messages import silenced

_SUM, _MIN, _MAX = range(3)
_START = (0.0, np.inf, -np.inf)
# Over one item's parts, and then over the other's.
_STEPS = {
    "sum": (_SUM, _SUM),
    "mean": (_SUM, _SUM),
    "min": (_MIN, _MIN),
    "max": (_MAX, _MAX),
    "hausdorff": (_MIN, _MAX),
}


class Pooled(Comparison):
    """``x`` and ``y`` hold the parts, and ``offsets`` where each side's items start among them."""

    def __init__(
        self,
        measure: Measure,
        x: Collection,
        y: Collection | None,
        offsets: list[Array],
        pooling: str,
        workers: Workers,
    ) -> None:
        self._measure, self._parts, self._pooling = measure, sides(x, y), pooling
        self._offsets = (offsets[0], offsets[-1])
        self._owners = [owners(starts) for starts in self._offsets]
        pairs = len(self._owners[0]) * len(self._owners[1])
        # With no parts on one side, no tile of it is ever asked for.
        self._inner = measure.compare(x, y, workers) if pairs else self
        share = pairs / ((len(offsets[0]) - 1) * (len(offsets[-1]) - 1))
        self.seconds_per_pair += share * (self._inner.seconds_per_pair + 1e-9)

    def tile(self, rows: slice, columns: slice) -> Array:
        starts = self._offsets[0][rows.start : rows.stop + 1]
        other_starts = self._offsets[1][columns.start : columns.stop + 1]
        first, second = _STEPS[self._pooling]
        left, right = other_starts[0], other_starts[-1]
        tile = np.full((len(starts) - 1, len(other_starts) - 1), _START[second])
        # Folding whole rows into each other first leaves little for the slower fold along a row.
        down = np.full((len(tile), right - left), _START[first])
        both_ways = self._pooling == "hausdorff"
        height = MOST_ROWS * max(1, MOST_COLUMNS // max(1, right - left))
        for top in range(starts[0], starts[-1], height):
            own = slice(top, min(top + height, starts[-1]))
            items = self._owners[0][own] - rows.start
            across = np.full((len(items) * both_ways, tile.shape[1]), _START[first])
            for edge in range(left, right, MOST_COLUMNS):
                block = self._inner.tile(own, slice(edge, min(edge + MOST_COLUMNS, right)))
                _fold_rows(block, items, first, edge - left, down)
                if both_ways:
                    _fold_columns(block, other_starts - edge, first, across)
            _fold_rows(across, items, second, 0, tile)
        _fold_columns(down, other_starts - left, second, tile)
        if self._pooling == "mean":
            tile /= np.outer(sizes_of(starts), sizes_of(other_starts)).clip(1)
        return tile

    def own_values(self, side: int, workers: Workers) -> Array:
        parts, offsets = self._parts[side], self._offsets[side]
        alone = self
        if len(self._parts) > 1:
            with silenced():
                alone = Pooled(self._measure, parts, None, [offsets], self._pooling, workers)
        # Small items go several at a time, since a call costs more than their pairs do.
        runs = batches(sizes_of(offsets) + 1, max(1, (3e-5 / alone._inner.seconds_per_pair) ** 0.5))
        diagonals = workers.map(
            lambda run: alone.tile(run, run).diagonal(),
            runs,
            label="normalising",
            seconds=len(runs) * alone.seconds_per_pair,
        )
        return np.concatenate(diagonals)


@jit
def _fold_columns(block: Array, starts: Array, step: int, totals: Array) -> None:
    """Fold each item's columns, as far as the block has them, into that item's total."""
    for item in range(len(starts) - 1):
        start, stop = max(starts[item], 0), min(starts[item + 1], block.shape[1])
        for row in range(len(block) if start < stop else 0):
            total = totals[row, item]
            for value in block[row, start:stop]:
                total = _folded(total, value, step)
            totals[row, item] = total


@jit
def _fold_rows(block: Array, items: Array, step: int, left: int, totals: Array) -> None:
    for row in range(len(block)):
        cells, own = block[row], totals[items[row], left:]
        for column in range(len(cells)):
            own[column] = _folded(own[column], cells[column], step)


@inline
def _folded(total: float, value: float, step: int) -> float:
    if step == _SUM:
        return total + value
    return min(total, value) if step == _MIN else max(total, value)
