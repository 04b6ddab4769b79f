"""Dynamic time warping."""

from dataclasses import dataclass

import numpy as np

from structsim.data.ragged import Array
from structsim.data.series import Series
from structsim.measures.pair import PairMeasure
from structsim.measures.series.sweep import least_costs
from structsim.messages import check_choice, check_integer, check_number

_NO_BAND = 2**40


@dataclass
class DTW(PairMeasure[Series]):
    """The cost of the cheapest monotone alignment of two series (Sakoe and Chiba, 1978).

    ``cost="squared"`` gives the root of the least summed squared difference; ``"euclidean"`` sums
    the distances between points, with no root. With i in the shorter series (length n) and j in
    the longer (m), the band is -radius ≤ j - i ≤ radius + m - n. ``window`` gives the radius as a
    fraction of m, rounded up. DTW is not a metric.

    >>> DTW(cost="euclidean")([0, 0, 0], [1, 2, 3])
    6.0
    """

    radius: int | None = None
    window: float | None = None
    cost: str = "squared"

    takes = Series

    def check(self) -> None:
        check_choice("cost", self.cost, ("squared", "euclidean"))
        if self.radius is not None and self.window is not None:
            raise ValueError("radius and window both set the band: give only one")
        if self.radius is not None:
            check_integer("radius", self.radius, 0)
        if self.window is not None:
            check_number("window", self.window)
            if not 0 <= self.window <= 1:
                raise ValueError(
                    f"window is a fraction from 0 to 1, not {self.window}: for points, use radius"
                )

    @property
    def is_distance(self) -> bool:
        return True

    def pairs(self, x: Series, y: Series) -> Array:
        costs = least_costs(
            x, y, self._radii(x.sizes), self._radii(y.sizes), self.cost != "squared"
        )
        return np.sqrt(costs, out=costs) if self.cost == "squared" else costs

    def seconds_per_pair(self, x: Series, y: Series) -> float:
        shorter, longer = sorted(len(series.values) / len(series) for series in (x, y))
        band = 2 * self._radii(np.array([longer]))[0] + 1 + longer - shorter
        return float(2e-8 + 1.5e-10 * x.channels * shorter * min(longer, band))

    def _radii(self, lengths: Array) -> Array:
        """Each series' own radius. A pair's is the larger of its two."""
        if self.window is not None:
            # 0.07 × 100 is a hair above 7 in floating point.
            return np.ceil(float(self.window) * lengths * (1 - 1e-14)).astype(np.int64)
        return np.full(
            len(lengths), _NO_BAND if self.radius is None else min(self.radius, _NO_BAND)
        )
