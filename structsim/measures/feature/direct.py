"""The shared product with no layout, for when one side has too few items to repay building any."""

from functools import cached_property

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.feature.counts import Counts

# What layouts cost, in steps of the direct product: once, and for each entry.
_LAYOUT_STEPS, _LAYOUT_STEPS_PER_ENTRY = 150_000, 8
_STEPS_PER_PAIR = 4
_SECONDS_PER_STEP = 1e-9


def suits(few: int, many: int, entries: int) -> bool:
    """``entries`` are those of the side with many items."""
    steps = few * (entries + _STEPS_PER_PAIR * many)
    return steps < _LAYOUT_STEPS + _LAYOUT_STEPS_PER_ENTRY * entries


class DirectProduct(Comparison):
    """Both sides have the columns of ``x.ids``. Each item of the smaller is spread out in turn."""

    def __init__(self, x: Counts, y: Counts, take_minimum: bool) -> None:
        self._x, self._y, self._take_minimum = x, y, take_minimum
        self._spreads_rows = len(x.offsets) <= len(y.offsets)
        many = y if self._spreads_rows else x
        self.seconds_per_pair = _SECONDS_PER_STEP * (
            _STEPS_PER_PAIR + len(many.columns) / len(many)
        )

    def tile(self, rows: slice, columns: slice) -> Array:
        x, y = self._x, self._y
        sides = [
            (x.offsets[rows.start : rows.stop + 1], x.columns, x.values),
            (y.offsets[columns.start : columns.stop + 1], y.columns, y.values),
        ]
        few, many = sides if self._spreads_rows else sides[::-1]
        tile = np.empty((len(few[0]) - 1, len(many[0]) - 1))
        _fill(*few, *many, self._take_minimum, np.zeros(len(x.ids)), tile)
        return tile if self._spreads_rows else np.ascontiguousarray(tile.T)

    def self_values(self, workers: Workers) -> tuple[Array, Array]:
        if self.known_columns is None:
            self.known_columns = self._y.row_sums(squared=not self._take_minimum)
        if self._x is self._y:
            return self.known_columns, self.known_columns
        return self._x.row_sums(squared=not self._take_minimum), self.known_columns

    @cached_property
    def largest_count(self) -> float:  # type: ignore[override]
        largest = max(float(own.max()) for own in self.self_values(Workers(1)))
        is_whole = largest > 2**24 and self._x.is_whole and self._y.is_whole
        return largest if is_whole else 0


@jit
def _fill(
    offsets: Array,
    features: Array,
    values: Array,
    other_offsets: Array,
    other_features: Array,
    other_values: Array,
    take_minimum: bool,
    spread: Array,
    tile: Array,
) -> None:
    for row in range(len(tile)):
        own = range(np.uint64(offsets[row]), np.uint64(offsets[row + 1]))
        for entry in own:
            spread[features[entry]] = values[entry]
        for other in range(tile.shape[1]):
            total = 0.0
            for entry in range(
                np.uint64(other_offsets[other]), np.uint64(other_offsets[other + 1])
            ):
                first, second = spread[other_features[entry]], np.float64(other_values[entry])
                total += min(first, second) if take_minimum else first * second
            tile[row, other] = total
        for entry in own:
            spread[features[entry]] = 0
