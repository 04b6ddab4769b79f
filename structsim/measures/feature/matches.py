"""The ways to compare two items' counts."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array

# What the sum of minima is a part of.
_NOTHING, _UNION, _MEAN, _SMALLER, _FIRST = range(5)


class Match(NamedTuple):
    take_minimum: bool
    is_psd: bool
    is_metric: bool
    whole: int = _NOTHING
    is_symmetric: bool = True

    @property
    def ratio(self) -> Callable[[Array, Array, Array], None] | None:
        """Turns a tile of summed minima into ratios, given each row's and column's total count."""
        return None if self.whole == _NOTHING else partial(_ratios, self.whole)


def plain_ratio(whole: int, shared: float, own: float, other: float) -> float:
    size = own + other - shared
    if whole != _UNION:
        size = (
            (own + other) / 2 if whole == _MEAN else min(own, other) if whole == _SMALLER else own
        )
    return min(shared / size, 1.0) if size > 0 else 0.0


ratio = inline(plain_ratio)


@jit
def _ratios(whole: int, tile: Array, row_totals: Array, column_totals: Array) -> None:
    for row in range(len(tile)):
        if whole == _UNION:  # the usual one gets a loop with no choice in it
            _row_ratios(_UNION, tile[row], row_totals[row], column_totals)
        else:
            _row_ratios(whole, tile[row], row_totals[row], column_totals)


@inline
def _row_ratios(whole: int, cells: Array, own: float, others: Array) -> None:
    for column in range(len(cells)):
        cells[column] = ratio(whole, cells[column], own, others[column])


MATCHES = {
    "dot": Match(take_minimum=False, is_psd=True, is_metric=True),
    "min": Match(take_minimum=True, is_psd=True, is_metric=True),
    "jaccard": Match(take_minimum=True, is_psd=True, is_metric=True, whole=_UNION),
    "dice": Match(take_minimum=True, is_psd=True, is_metric=False, whole=_MEAN),
    "overlap": Match(take_minimum=True, is_psd=False, is_metric=False, whole=_SMALLER),
    "containment": Match(
        take_minimum=True, is_psd=False, is_metric=False, whole=_FIRST, is_symmetric=False
    ),
}
