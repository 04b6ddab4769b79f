"""Search by DTW: likely series first, LB_Keogh to skip others, and tables that are abandoned."""

from typing import TYPE_CHECKING, Any

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import load, maximum, multiply_add, splat, store
from structsim.data.ragged import Array, sizes_of
from structsim.data.series import Series
from structsim.engine.contract import Comparison, Index, Scan
from structsim.engine.hits import Hits, keep, limit
from structsim.engine.workers import Workers
from structsim.measures.series.alignment import Aligned
from structsim.measures.series.rules import LANES, REGISTERS, Least
from structsim.measures.series.sweep import last_cell, room_for, sweep_below

if TYPE_CHECKING:
    from structsim.measures.series.dtw import DTW

_SHORTEST = 16
# A sweep costs what its longest series does.
_MOST_LENGTH_RATIO = 4
_ROUNDING = 1e-9


def suits(items: Series) -> bool:
    sizes = items.sizes
    is_even = sizes.min() >= _SHORTEST and sizes.max() <= _MOST_LENGTH_RATIO * sizes.min()
    return bool(len(items) >= 4 * LANES and is_even)


class WarpingIndex(Index):
    measure: "DTW"

    def __init__(self, measure: "DTW", items: Series, workers: Workers) -> None:
        super().__init__(measure, items)
        self._prepared = measure.prepare(items, workers)

    def against(self, x: Any | None, workers: Workers) -> Comparison | Scan:
        rows = self._prepared if x is None else self.measure.prepare(x, workers)
        scan = _WarpingScan(rows, self._prepared, self.measure.cost != "squared")
        pair = self.measure.seconds_per_pair(self.items if x is None else x, self.items)
        scan.seconds_per_row = pair * len(self.items)
        return scan


class _WarpingScan(Scan):
    def __init__(self, x: Aligned, y: Aligned, root: bool) -> None:
        self._x, self._y, self._root = x, y, root
        self._lengths, self._radius = sizes_of(y.offsets), int(y.radii.max())
        self._shortest, self._longest = int(self._lengths.min()), int(self._lengths.max())

    def scan(self, rows: slice, hits: Hits, once: bool) -> None:
        x, y = self._x, self._y
        room = room_for(Least(), self._longest, x.values.shape[1])
        bounds, guesses = np.empty((2, len(y)))
        envelope, members = np.empty((3, self._longest, x.values.shape[1])), np.empty(LANES, int)
        for row in range(rows.start, rows.stop):
            series, radius = x.values[x.offsets[row] : x.offsets[row + 1]], int(x.radii[row])
            # The widest band that any of its pairs has.
            widest = max(radius, self._radius)
            low = min(self._shortest - len(series), 0) - widest
            high = max(self._longest - len(series), 0) + widest
            _envelope(series, low, high, envelope, np.empty(len(series), int))
            flat = envelope.reshape(3, -1)
            _bound(flat, y.values.ravel(), y.offsets, x.values.shape[1], bounds, guesses, room[3])
            order = np.argsort(guesses)
            if x is y:
                order = order[order > row if once else order != row]
            query = (row, series, radius)
            _scan(hits, Least(), query, y.side, order, bounds, self._root, members, room)


@jit
def _envelope(series: Array, low: int, high: int, envelope: Array, queue: Array) -> None:
    """For each column j: the least and greatest point that it may meet, and point j itself."""
    for channel in range(series.shape[1]):
        for side in range(2):
            sign, head, tail, added = 1.0 - 2 * side, 0, 0, 0
            for column in range(envelope.shape[1]):
                while added < min(len(series), column - low + 1):
                    value = sign * series[added, channel]
                    while tail > head and sign * series[queue[tail - 1], channel] >= value:
                        tail -= 1
                    queue[tail], tail, added = added, tail + 1, added + 1
                while queue[head] < column - high:
                    head += 1
                envelope[side, column, channel] = series[queue[head], channel]
        for column in range(envelope.shape[1]):
            envelope[2, column, channel] = series[min(column, len(series) - 1), channel]


@jit
def _bound(
    envelope: Array,
    values: Array,
    offsets: Array,
    channels: int,
    bounds: Array,
    guesses: Array,
    sums: Array,
) -> None:
    """LB_Keogh over whole registers of points; and the unwarped distance, to guess the order."""
    least, greatest, straight = envelope[0], envelope[1], envelope[2]
    for item in range(len(bounds)):
        own = values[offsets[item] * channels : offsets[item + 1] * channels]
        bound = guess = zero = splat(0, load(sums, 0, REGISTERS))
        for at in range(0, len(own) - LANES + 1, LANES):
            points = load(own, at, REGISTERS)
            below, above = load(least, at, REGISTERS), load(greatest, at, REGISTERS)
            outside = maximum(maximum(below - points, points - above), zero)
            difference = points - load(straight, at, REGISTERS)
            bound = multiply_add(outside, outside, bound)
            guess = multiply_add(difference, difference, guess)
        store(sums, 0, bound)
        store(sums, LANES, guess)
        total = rough = 0.0
        for lane in range(LANES):
            total, rough = total + sums[0, lane], rough + sums[1, lane]
        # Summed roots are at least the root of the sum, so this bounds both costs.
        bounds[item] = np.sqrt(total) * (1 - _ROUNDING)
        guesses[item] = 16 * total + rough


@inline
def _insert_by_length(members: Array, count: int, item: int, offsets: Array) -> None:
    length = offsets[item + 1] - offsets[item]
    while count and offsets[members[count - 1] + 1] - offsets[members[count - 1]] > length:
        members[count], count = members[count - 1], count - 1
    members[count] = item


@jit
def _scan(
    hits: Any,
    rule: Any,
    query: Any,
    y: Any,
    order: Array,
    bounds: Array,
    root: bool,
    members: Array,
    room: Any,
) -> None:
    (row, series, radius), place = query, 0
    while place < len(order):
        worst, count = limit(hits, row), 0
        while place < len(order) and count < LANES:
            if bounds[order[place]] <= worst:
                _insert_by_length(members, count, order[place], y[1])
                count += 1
            place += 1
        ceiling = (worst if root else worst * worst) * (1 + _ROUNDING)
        group = members[:count]
        if count and sweep_below(rule, series, radius, y, group, root, ceiling, room):
            for lane in range(count):
                cost = last_cell(y[1], group, lane, 0, room)
                if cost <= ceiling:
                    keep(hits, row, group[lane], cost if root else np.sqrt(cost))
