"""How a cell of an alignment table follows from its three neighbours.

A cell is a tuple of lanes. ``step`` gets the cost of its two points as ``left * right``, which is
infinite outside the band; if the rule ``is_mapped``, ``left`` has been through ``mapped`` and
``right`` is 1. Both ways through the table, ``sweep`` and ``diagonals``, take any rule.
"""

import math
from typing import Any, NamedTuple

from numba.cpython.unsafe.tuple import tuple_setitem

from structsim.compiled.jit import inline, method
from structsim.compiled.lanes import (
    lane_count,
    load,
    maximum,
    minimum,
    multiply_add,
    repeated,
    splat,
    store,
)
from structsim.compiled.wide import normal, power_of_two, power_ratio, scale
from structsim.data.ragged import Array

REGISTERS = 2
LANES = lane_count("float64", REGISTERS)
DAMPING = math.sqrt(2) - 1
TRUSTED = 1e-270


class Least(NamedTuple):
    """The cost of the cheapest path."""

    start: tuple[float] = (0.0,)
    never: tuple[float] = (math.inf,)
    is_mapped: bool = False

    def mapped(self, costs: Any) -> Any:
        return costs

    def step(self, left: Any, right: Any, corner: Any, top: Any, side: Any) -> Any:
        return (multiply_add(left, right, minimum(minimum(corner[0], top[0]), side[0])),)


class DampedPaths(NamedTuple):
    """``AllPaths`` times DAMPING^(n + m), in plain numbers, which is three times as quick.

    The damping keeps every cell at most 1. So no cell can add more to the last than its own value,
    and a last cell above TRUSTED owes nothing to those that underflowed.
    """

    sharpness: float
    geometric: bool
    start: tuple[float] = (1.0,)
    never: tuple[float] = (0.0,)
    is_mapped: bool = True

    def mapped(self, costs: Any) -> Any:
        above, below, power = power_ratio(costs * splat(-self.sharpness, costs))
        above = above * scale(power)
        if self.geometric:
            below = below + below - above
        return maximum(above / below, splat(0, costs)) * splat(DAMPING, costs)

    def step(self, left: Any, right: Any, corner: Any, top: Any, side: Any) -> Any:
        total = multiply_add(corner[0], splat(DAMPING, left), top[0] + side[0])
        # The floor keeps cells out of the subnormal range, where some CPUs crawl.
        return (multiply_add(total, left, splat(1e-300, left)),)


class AllPaths(NamedTuple):
    """The sum over all paths of the product of g = 2^(-sharpness × cost), as a wide number.

    ``geometric`` takes g / (2 - g) in place of g.
    """

    sharpness: float
    geometric: bool
    start: tuple[float, float] = (1.0, 0.0)
    never: tuple[float, float] = (1.0, -math.inf)
    is_mapped: bool = False

    def mapped(self, costs: Any) -> Any:
        return costs

    def step(self, left: Any, right: Any, corner: Any, top: Any, side: Any) -> Any:
        factor, power = power_of_two(left * right * splat(-self.sharpness, left))
        if self.geometric:
            factor = factor / (splat(2, left) - factor * scale(power))
        largest = maximum(maximum(corner[1], top[1]), side[1])
        # The corner comes last, so that swapping the two series rounds the same way.
        total = multiply_add(top[0], scale(top[1] - largest), side[0] * scale(side[1] - largest))
        total = multiply_add(corner[0], scale(corner[1] - largest), total)
        return normal(total * factor, largest + power)


mapped, step = method("mapped"), method("step")


@inline
def cell_of(values: Any, like: Any) -> Any:
    cell = repeated(like, values)
    for part in range(len(values)):
        cell = tuple_setitem(cell, part, splat(values[part], like))
    return cell


@inline
def fetch(cells: Array, at: int, like: Any) -> Any:
    """``cells`` has a row for each part of a cell."""
    for part in range(len(like)):
        like = tuple_setitem(like, part, load(cells, part * cells.shape[1] + at, REGISTERS))
    return like


@inline
def put(cells: Array, at: int, cell: Any) -> None:
    for part in range(len(cell)):
        store(cells, part * cells.shape[1] + at, cell[part])


@inline
def phase_weight(offset: int, longer: int, steepness: float) -> float:
    """Weighted DTW's logistic weight. It stays above 0, since 0 × infinity is NaN."""
    return 1 / (1 + math.exp(min(steepness * (longer / 2 - abs(offset)), 700.0)))
