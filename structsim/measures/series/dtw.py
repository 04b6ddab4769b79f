"""Dynamic time warping, with its weighted and derivative forms."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array, longest_of
from structsim.data.series import Series
from structsim.engine.contract import Index
from structsim.engine.workers import Workers
from structsim.measures.pair import Distance
from structsim.measures.series import search
from structsim.measures.series.alignment import (
    Aligned,
    cells_per_pair,
    check_band,
    last_cells,
    radii_of,
    z_normalized,
)
from structsim.measures.series.path import warping_path
from structsim.measures.series.rules import Least
from structsim.messages import check_choice, check_flag, check_positive, quoted

_LEAST = Least()


@dataclass
class DTW(Distance[Series]):
    """The cost of the cheapest monotone alignment of two series (Sakoe and Chiba, 1978).

    ``cost="squared"`` gives the root of the least summed squared difference; ``"euclidean"`` sums
    the distances between points, with no root. With i in the shorter series (length n) and j in
    the longer (m), the band is -radius ≤ j - i ≤ radius + m - n. ``window`` gives the radius as a
    fraction of m, rounded up. ``z_normalize`` first gives each channel of each series mean 0 and
    variance 1. DTW is not a metric.

    >>> DTW(cost="euclidean")([0, 0, 0], [1, 2, 3])
    6.0
    """

    radius: int | None = None
    window: float | None = None
    cost: str = "squared"
    z_normalize: bool = False

    takes = Series

    def check(self) -> None:
        check_choice("cost", self.cost, ("squared", "euclidean"))
        check_band(self.radius, self.window)
        check_flag("z_normalize", self.z_normalize)

    @property
    def _steepness(self) -> float | None:
        return None

    def _changed(self, series: Series) -> Series:
        return series

    def prepare(self, items: Series, workers: Workers) -> Aligned:
        series = self._changed(z_normalized(items) if self.z_normalize else items)
        radii = radii_of(series.sizes, self.radius, self.window)
        return Aligned(series.values, series.offsets, radii)

    def pairs(self, x: Aligned, y: Aligned) -> Array:
        costs: Array = last_cells(_LEAST, x, y, self.cost != "squared", self._steepness)[0]
        return np.sqrt(costs, out=costs) if self.cost == "squared" else costs

    def index(self, items: Series, workers: Workers) -> Index:
        if self._steepness is None and search.suits(items):
            return search.WarpingIndex(self, items, workers)
        return super().index(items, workers)

    def seconds_per_pair(self, x: Series, y: Series) -> float:
        return 2e-8 + 1.5e-10 * x.channels * cells_per_pair(x, y, self.radius, self.window)

    def path(self, first: Any, second: Any) -> Array:
        """A cheapest alignment, as rows (i, j) from (0, 0) to the two last points.

        >>> DTW().path([0, 5], [0, 1, 5]).tolist()
        [[0, 0], [0, 1], [1, 2]]
        """
        self.check()
        pair = self.prepare(Series([first, second]), Workers(1))
        x, y = np.split(pair.values, pair.offsets[1:2])
        return warping_path(x, y, int(pair.radii.max()), self.cost != "squared", self._steepness)


@dataclass
class DerivativeDTW(DTW):
    """``DTW`` of the slopes (Keogh and Pazzani, 2001), so that level makes no difference.

    Slope i is the mean of x[i+1] - x[i] and (x[i+2] - x[i]) / 2, so a series loses two points.

    >>> DerivativeDTW()([0, 1, 2, 3], [5, 6, 7])
    0.0
    """

    short_name = "ddtw"

    def _changed(self, series: Series) -> Series:
        return _slopes(series)


@dataclass
class WeightedDTW(DTW):
    """``DTW`` in which matching distant positions costs more (Jeong et al., 2011).

    A cell's cost has the weight 1 / (1 + exp(-g (|i - j| - m / 2))), where m is the longer length.
    ``derivative`` compares the slopes, as ``DerivativeDTW`` does.

    >>> round(WeightedDTW(g=1)([0], [2]), 4)
    1.2289
    """

    g: float = 0.05
    derivative: bool = False

    short_name = "wdtw"

    def check(self) -> None:
        super().check()
        check_flag("derivative", self.derivative)
        if self.g != 0:
            check_positive("g, unless it is 0,", self.g)

    @property
    def _steepness(self) -> float | None:
        return float(self.g)

    def _changed(self, series: Series) -> Series:
        # Near the diagonal the weights would all underflow, and every distance be 0.
        if self.g * (longest := longest_of(series.offsets)) > 1200:
            raise ValueError(
                f"g={self.g} is too steep for {longest:,} points: use at most {1200 / longest:.2g}"
            )
        return _slopes(series) if self.derivative else series


def _slopes(series: Series) -> Series:
    for short in (series.sizes < 3).nonzero()[0]:
        raise ValueError(
            f"item {quoted(series.ids[short])} has fewer than the 3 points that a slope needs: "
            "drop it"
        )
    offsets = series.offsets - np.arange(0, 2 * len(series.offsets), 2)
    slopes = np.empty((offsets[-1], series.channels))
    _fill_slopes(series.values, offsets, slopes)
    return series.changed(values=slopes, offsets=offsets)


@jit
def _fill_slopes(values: Array, offsets: Array, slopes: Array) -> None:
    for item in range(len(offsets) - 1):
        points = values[2 * item :]
        for i in range(offsets[item], offsets[item + 1]):
            for channel in range(values.shape[1]):
                first, second, third = points[i : i + 3, channel]
                slopes[i, channel] = (second - first + (third - first) / 2) / 2
