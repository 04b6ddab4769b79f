"""The ways to compare two items' counts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array


class Match(NamedTuple):
    take_minimum: bool
    is_psd: bool
    is_metric: bool
    # Turns a tile of summed minima into ratios, given each row's and column's total count.
    ratio: Callable[[Array, Array, Array], None] | None = None
    is_symmetric: bool = True


@jit
def _jaccard(tile: Array, row_totals: Array, column_totals: Array) -> None:
    for row in range(len(tile)):
        cells, own = tile[row], row_totals[row]
        for column in range(len(cells)):
            union = own + column_totals[column] - cells[column]
            cells[column] = min(cells[column] / union, 1.0) if union > 0 else 0.0


@jit
def _dice(tile: Array, row_totals: Array, column_totals: Array) -> None:
    for row in range(len(tile)):
        cells, own = tile[row], row_totals[row]
        for column in range(len(cells)):
            both = own + column_totals[column]
            cells[column] = min(2 * cells[column] / both, 1.0) if both > 0 else 0.0


@jit
def _overlap(tile: Array, row_totals: Array, column_totals: Array) -> None:
    for row in range(len(tile)):
        cells, own = tile[row], row_totals[row]
        for column in range(len(cells)):
            smaller = min(own, column_totals[column])
            cells[column] = min(cells[column] / smaller, 1.0) if smaller > 0 else 0.0


def _containment(tile: Array, row_totals: Array, _: Array) -> None:
    tile /= np.where(row_totals > 0, row_totals, 1)[:, None]
    np.minimum(tile, 1, out=tile)


MATCHES = {
    "dot": Match(take_minimum=False, is_psd=True, is_metric=True),
    "min": Match(take_minimum=True, is_psd=True, is_metric=True),
    "jaccard": Match(take_minimum=True, is_psd=True, is_metric=True, ratio=_jaccard),
    "dice": Match(take_minimum=True, is_psd=True, is_metric=False, ratio=_dice),
    "overlap": Match(take_minimum=True, is_psd=False, is_metric=False, ratio=_overlap),
    "containment": Match(
        take_minimum=True, is_psd=False, is_metric=False, ratio=_containment, is_symmetric=False
    ),
}
