"""What the measures that align two series share: preparing them, and choosing a way through."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.data.series import Series
from structsim.measures.series.diagonals import diagonal_pairs
from structsim.measures.series.rules import LANES
from structsim.measures.series.sweep import sweep_pairs
from structsim.messages import check_integer, check_number

NO_BAND = 2**40
# For smaller tables, idle lanes cost less than short diagonals do.
_FEWEST_DIAGONAL_CELLS = 2**12


@dataclass
class Aligned:
    """Series with their radii, of which a pair takes the larger; and each one's own last cell.

    A part keeps all the values, so its offsets need not start at 0.
    """

    values: Array
    offsets: Array
    radii: Array
    own: Any = None

    def part(self, items: slice) -> "Aligned":
        offsets, own = self.offsets[items.start : items.stop + 1], self.own
        return Aligned(self.values, offsets, self.radii[items], own if own is None else own[items])

    @property
    def side(self) -> tuple[Array, Array, Array]:
        return self.values, self.offsets, self.radii

    @property
    def points(self) -> int:
        return int(self.offsets[-1] - self.offsets[0])

    def __len__(self) -> int:
        return len(self.radii)


def last_cells(
    rule: Any, x: Aligned, y: Aligned, root: bool = False, steepness: float | None = None
) -> Array:
    """``[part, row, column]``. Each of the two ways gives the same bits."""
    rows, columns = len(x), len(y)
    if columns < min(rows, LANES):
        return last_cells(rule, y, x, root, steepness).transpose(0, 2, 1)
    count = rows * columns
    if count > 1 and (2 * columns > LANES or x.points * y.points < count * _FEWEST_DIAGONAL_CELLS):
        return sweep_pairs(rule, x.side, y.side, root, steepness)
    pairs = np.array(list(itertools.product(range(rows), range(columns))))
    return diagonal_pairs(rule, x.side, y.side, pairs, root, steepness).reshape(-1, rows, columns)


def check_band(radius: int | None, window: float | None) -> None:
    if radius is not None and window is not None:
        raise ValueError("radius and window both set the band: give only one")
    if radius is not None:
        check_integer("radius", radius, 0)
    if window is not None:
        check_number("window", window)
        if not 0 <= window <= 1:
            raise ValueError(
                f"window is a fraction from 0 to 1, not {window}: for points, use radius"
            )


def radii_of(lengths: Array, radius: int | None, window: float | None) -> Array:
    if window is not None:
        # 0.07 × 100 is a hair above 7 in floating point.
        return np.ceil(float(window) * (1 - 1e-14) * lengths).astype(np.int64)
    radii = np.empty(len(lengths), np.int64)
    radii.fill(NO_BAND if radius is None else min(radius, NO_BAND))
    return radii


def cells_per_pair(x: Series, y: Series, radius: int | None, window: float | None) -> float:
    """Roughly, for series of the mean lengths."""
    shorter, longer = sorted([len(x.values) / len(x), len(y.values) / len(y)])
    reach = radius if radius is not None else longer * (1 if window is None else window)
    return shorter * min(longer, 2 * min(reach, NO_BAND) + 1 + longer - shorter)


def z_normalized(series: Series) -> Series:
    """Each channel of each series with mean 0 and variance 1; or all 0, if it is constant."""
    values = np.empty_like(series.values)
    _z_normalize(series.values, series.offsets, values)
    return series.changed(values=values)


@jit
def _z_normalize(values: Array, offsets: Array, scores: Array) -> None:
    for item in range(len(offsets) - 1):
        for channel in range(values.shape[1]):
            own = values[offsets[item] : offsets[item + 1], channel]
            # From the first point, so that a constant series becomes exactly 0.
            mean = squares = 0.0
            for value in own:
                mean += value - own[0]
            mean /= len(own)
            for value in own:
                squares += (value - own[0] - mean) ** 2
            deviation = np.sqrt(squares / len(own)) or 1.0
            for point in range(len(own)):
                scores[offsets[item] + point, channel] = (own[point] - own[0] - mean) / deviation
