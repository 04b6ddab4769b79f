"""What the measures that align two series share: preparing them, and choosing a way through."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.ragged import Array, select, sizes_of
from structsim.data.series import Series
from structsim.measures.series.diagonals import diagonal_pairs
from structsim.measures.series.rules import LANES
from structsim.measures.series.sweep import sweep_pairs
from structsim.messages import check_integer, check_number

NO_BAND = 2**40
# For smaller tables, idle lanes cost less than short diagonals do.
_FEWEST_DIAGONAL_CELLS = 2**12


@dataclass(frozen=True)
class Aligned:
    """Series with their radii, of which a pair takes the larger; and each one's own last cell."""

    values: Array
    offsets: Array
    radii: Array
    own: Array

    def part(self, items: slice) -> "Aligned":
        offsets, points = select(self.offsets, items)
        return Aligned(self.values[points], offsets, self.radii[items], self.own[:, items])

    @property
    def side(self) -> tuple[Array, Array, Array]:
        return self.values, self.offsets, self.radii

    def __len__(self) -> int:
        return len(self.radii)


def last_cells(
    rule: Any, x: Aligned, y: Aligned, root: bool = False, steepness: float | None = None
) -> Array:
    """``[part, row, column]``. Each of the two ways gives the same bits."""
    if len(y) < min(len(x), LANES):
        return last_cells(rule, y, x, root, steepness).transpose(0, 2, 1)
    cells = len(x.values) * len(y.values) / (len(x) * len(y))
    if 2 * len(y) > LANES or cells < _FEWEST_DIAGONAL_CELLS:
        return sweep_pairs(rule, x.side, y.side, root, steepness)
    pairs = np.argwhere(np.ones((len(x), len(y)), bool))
    return diagonal_pairs(rule, x.side, y.side, pairs, root, steepness).reshape(-1, len(x), len(y))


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
        return np.ceil(float(window) * lengths * (1 - 1e-14)).astype(np.int64)
    return np.full(len(lengths), NO_BAND if radius is None else min(radius, NO_BAND))


def cells_per_pair(x: Series, y: Series, radius: int | None, window: float | None) -> float:
    shorter, longer = sorted(len(series.values) / len(series) for series in (x, y))
    band = 2 * radii_of(np.array([longer]), radius, window)[0] + 1 + longer - shorter
    return float(shorter * min(longer, band))


def z_normalized(series: Series) -> Series:
    """Each channel of each series with mean 0 and variance 1; or all 0, if it is constant."""
    starts, sizes = series.offsets[:-1], sizes_of(series.offsets)

    def spread(values: Array) -> Array:
        return np.repeat(values, sizes, axis=0)

    values = series.values - spread(series.values[starts])
    values -= spread(np.add.reduceat(values, starts) / sizes[:, None])
    deviations = np.sqrt(np.add.reduceat(values**2, starts) / sizes[:, None])
    return series.with_values(
        values / spread(np.where(deviations > 0, deviations, 1)), series.offsets
    )
