"""Fold two vectors' coordinates into one number, for all pairs.

Differences are taken directly, so close points far from the origin lose nothing, as they would in
|x|² - 2xy + |y|². A rule says how one coordinate changes the running totals.
"""

from typing import Any, NamedTuple

import numpy as np

from structsim.compiled.jit import inline, jit, method
from structsim.compiled.lanes import (
    absolute,
    aligned_zeros,
    gather,
    lane_count,
    load,
    maximum,
    multiply_add,
    splat,
    square_root,
    store,
    where_equal,
)
from structsim.compiled.wide import logarithm, power_of_two, scale
from structsim.data.ragged import Array

_REGISTERS = 2
LANES = lane_count(np.float64, _REGISTERS)
_ROWS = 4


class Products(NamedTuple):
    def add(self, totals: Any, a: Any, b: Any) -> Any:
        return multiply_add(a, b, totals[0]), totals[1]

    def finish(self, totals: Any) -> Any:
        return totals[0]


class Squares(NamedTuple):
    root: bool

    def add(self, totals: Any, a: Any, b: Any) -> Any:
        return multiply_add(a - b, a - b, totals[0]), totals[1]

    def finish(self, totals: Any) -> Any:
        return square_root(totals[0]) if self.root else totals[0]


class Absolutes(NamedTuple):
    def add(self, totals: Any, a: Any, b: Any) -> Any:
        return totals[0] + absolute(a - b), totals[1]

    def finish(self, totals: Any) -> Any:
        return totals[0]


class Largest(NamedTuple):
    def add(self, totals: Any, a: Any, b: Any) -> Any:
        return maximum(totals[0], absolute(a - b)), totals[1]

    def finish(self, totals: Any) -> Any:
        return totals[0]


class Differences(NamedTuple):
    def add(self, totals: Any, a: Any, b: Any) -> Any:
        return totals[0] + where_equal(a, b, splat(0, a), splat(1, a)), totals[1]

    def finish(self, totals: Any) -> Any:
        return totals[0]


class Powers(NamedTuple):
    """The totals are a mantissa and an exponent, so that no power overflows or vanishes."""

    p: float

    def add(self, totals: Any, a: Any, b: Any) -> Any:
        mantissa, exponent = power_of_two(logarithm(absolute(a - b)) * splat(self.p, a))
        top = maximum(totals[1], exponent)
        term = maximum(mantissa, splat(0, a)) * scale(exponent - top)
        return multiply_add(totals[0], scale(totals[1] - top), term), top

    def finish(self, totals: Any) -> Any:
        power = (logarithm(totals[0]) + totals[1]) / splat(self.p, totals[0])
        mantissa, exponent = power_of_two(power)
        return maximum(mantissa, splat(0, power)) * scale(exponent)


_add, _finish = method("add"), method("finish")


def fold_pairs(rule: Any, x: Array, y: Array) -> Array:
    """The rule's value for each row of x with each row of y."""
    if len(y) < min(len(x), _ROWS):
        return fold_pairs(rule, y, x).T
    x, y, values = np.ascontiguousarray(x), np.ascontiguousarray(y), np.empty((len(x), len(y)))
    if len(x) < _ROWS:
        _fill_few(rule, x, y, np.empty(LANES), values)
    else:
        _fill(rule, x, y, aligned_zeros((x.shape[1], LANES)), aligned_zeros((_ROWS, LANES)), values)
    return values


@jit
def _fill_few(rule: Any, x: Array, y: Array, results: Array, values: Array) -> None:
    """So few rows would not repay laying y out across the lanes."""
    zero, places = splat(0, load(results, 0, _REGISTERS)), y.shape[1]
    for left in range(0, len(y), LANES):
        width = min(LANES, len(y) - left)
        for row in range(len(x)):
            totals = (zero, splat(-np.inf, zero))
            for place in range(places):
                others = gather(y, left * places + place, places, width - 1, zero)
                totals = _add(rule, totals, splat(x[row, place], zero), others)
            store(results, 0, _finish(rule, totals))
            for lane in range(width):
                values[row, left + lane] = results[lane]


@jit
def _fill(rule: Any, x: Array, y: Array, across: Array, results: Array, values: Array) -> None:
    like, places = load(results, 0, _REGISTERS), y.shape[1]
    for left in range(0, len(y), LANES):
        width = min(LANES, len(y) - left)
        for place in range(places):
            store(across, place * LANES, gather(y, left * places + place, places, width - 1, like))
        for top in range(0, len(x), _ROWS):
            _fold(rule, x[top : top + _ROWS], across, results)
            for row in range(min(_ROWS, len(x) - top)):
                cells = values[top + row, left:]
                if width == LANES:
                    store(cells, 0, load(results, row * LANES, _REGISTERS))
                else:
                    for lane in range(width):
                        cells[lane] = results[row, lane]


@inline
def _fold(rule: Any, rows: Array, across: Array, results: Array) -> None:
    zero, last = splat(0, load(results, 0, _REGISTERS)), len(rows) - 1
    first, second, third, fourth = rows[0], rows[min(1, last)], rows[min(2, last)], rows[last]
    a = b = c = d = (zero, splat(-np.inf, zero))
    for place in range(len(across)):
        others = load(across, place * LANES, _REGISTERS)
        a = _add(rule, a, splat(first[place], zero), others)
        b = _add(rule, b, splat(second[place], zero), others)
        c = _add(rule, c, splat(third[place], zero), others)
        d = _add(rule, d, splat(fourth[place], zero), others)
    for row, totals in enumerate((a, b, c, d)):
        store(results, row * LANES, _finish(rule, totals))


def own_products(x: Array) -> Array:
    """Each row's product with itself, rounded as ``fold_pairs`` rounds it."""
    values = np.empty(len(x))
    _fill_own(np.ascontiguousarray(x), np.empty(LANES), values)
    return values


@jit
def _fill_own(x: Array, result: Array, values: Array) -> None:
    for row in range(len(x)):
        total = splat(0, load(result, 0, 1))
        for value in x[row]:
            total = multiply_add(splat(value, total), splat(value, total), total)
        store(result, 0, total)
        values[row] = result[0]
