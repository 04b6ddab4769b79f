"""The shared product with no layout, for when one side has too few items to repay building any."""

from collections.abc import Sequence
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
    return steps < layout_steps(entries)


def layout_steps(entries: int) -> int:
    return _LAYOUT_STEPS + _LAYOUT_STEPS_PER_ENTRY * entries


class DirectProduct(Comparison):
    """Each item of the smaller side is spread out in turn. It is ``in_columns_of`` the other."""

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
        _fill(*few, *many, self._take_minimum, np.zeros(len(x.ids) + 1), tile)
        return tile if self._spreads_rows else np.ascontiguousarray(tile.T)

    def own_values(self, side: int, workers: Workers) -> Array:
        return (self._x, self._y)[side].row_sums(squared=not self._take_minimum)

    @cached_property
    def largest_count(self) -> float:  # type: ignore[override]
        return largest_count([self._x, self._y], self.both_own_values(Workers(1)))


def largest_count(sides: Sequence[Counts], own_values: Sequence[Array]) -> float:
    """A bound on the sums if they are whole and float32 might round them, and otherwise 0."""
    largest = max(float(own.max(initial=0)) for own in own_values)
    return largest if largest > 2**24 and all(side.is_whole for side in sides) else 0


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
