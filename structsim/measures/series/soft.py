"""Measures that sum over all alignments of two series."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array, sizes_of
from structsim.data.series import Series
from structsim.engine.workers import Workers
from structsim.measures.base import size_range
from structsim.measures.pair import PairMeasure
from structsim.measures.series.alignment import (
    Aligned,
    cells_per_pair,
    check_band,
    last_cells,
    radii_of,
    z_normalized,
)
from structsim.measures.series.diagonals import diagonal_pairs
from structsim.measures.series.rules import DAMPING, TRUSTED, AllPaths, DampedPaths
from structsim.measures.vector.folding import Squares, fold_pairs
from structsim.messages import check_flag, check_positive, is_auto

_SECONDS_PER_CELL = 1.2e-9
_BATCH_SECONDS = 0.01
_SAMPLED_POINTS = 300
_MOST_SORTED_POINTS = 200_000


class _Options:
    radius: int | None = None
    window: float | None = None
    z_normalize: bool


@dataclass
class _AllAlignments(PairMeasure[Series], _Options):
    takes = Series

    @property
    @abstractmethod
    def _rule(self) -> AllPaths: ...

    def _changed(self, series: Series) -> Series:
        return z_normalized(series) if self.z_normalize else series

    def prepare(self, items: Series, workers: Workers) -> Aligned:
        series, radii = self._changed(items), radii_of(items.sizes, self.radius, self.window)
        aligned, seconds = (
            Aligned(series.values, series.offsets, radii),
            self.seconds_per_pair(items, items),
        )
        step = int(_BATCH_SECONDS / seconds) + 1
        parts = workers.map(
            lambda start: self._own_sums(aligned.part(slice(start, start + step))),
            range(0, len(items), step),
            label="normalising",
            seconds=seconds * len(items) ** 2,  # what one series with all the points would take
        )
        aligned.own = np.concatenate(parts)
        return aligned

    def _own_sums(self, x: Aligned) -> Array:
        rule, pairs = self._rule, np.arange(len(x)).repeat(2).reshape(-1, 2)
        sums = diagonal_pairs(DampedPaths(*rule[:2]), x.side, x.side, pairs, False, None)[0]
        cells = np.empty((len(x), 2))
        if _split(sums, cells):
            redone = np.flatnonzero(sums < TRUSTED)
            cells[redone] = _wide_sums(rule, x, x, redone, redone)
        return cells

    def _log2_cosines(self, x: Aligned, y: Aligned) -> Array:
        rule = self._rule
        sums = last_cells(DampedPaths(*rule[:2]), x, y).ravel()
        cells, logarithms = np.empty((len(sums), 2)), np.empty((len(x), len(y)))
        if _split(sums, cells):
            redone = np.flatnonzero(sums < TRUSTED)
            cells[redone] = _wide_sums(rule, x, y, *np.divmod(redone, len(y)))
        _fill_logarithms(cells, x.own, y.own, logarithms)
        return logarithms

    def seconds_per_pair(self, x: Series, y: Series) -> float:
        per_cell = _SECONDS_PER_CELL + 1e-10 * x.channels
        return 5e-8 + per_cell * cells_per_pair(x, y, self.radius, self.window)


@dataclass
class GlobalAlignment(_AllAlignments):
    """The global alignment kernel (Cuturi, 2011), always normalised, since its raw values overflow.

    It sums over all alignments the product of g / (2 - g), where g = exp(-|a - b|² / (2 sigma²))
    for each pair of aligned points. ``"auto"`` is the median positive distance between 300 of the
    reference's points, times the root of its median length.

    >>> round(GlobalAlignment(sigma=1)([0], [1]), 4)
    0.4353
    """

    sigma: float | str = "auto"
    z_normalize: bool = False

    short_name = "gak"

    def check(self) -> None:
        if not is_auto("sigma", self.sigma):
            _check_range("sigma", float(self.sigma))
        check_flag("z_normalize", self.z_normalize)

    @property
    def is_psd(self) -> bool:
        return True

    @property
    def is_normalized(self) -> bool:
        return True

    @property
    def _rule(self) -> AllPaths:
        return AllPaths(0.5 / math.log(2) / float(self.sigma) ** 2, geometric=True)

    def resolved(self, reference: Any, workers: Workers | None = None) -> Self:
        resolved = super().resolved(reference, workers)
        if self.sigma == "auto":
            series = Series.of(reference)
            resolved.sigma = _bandwidth(self._changed(series)) if len(series) else 1.0
        return resolved

    def pairs(self, x: Aligned, y: Aligned) -> Array:
        return np.asarray(np.exp2(self._log2_cosines(x, y)))

    def own_values(self, x: Aligned) -> Array:
        return np.ones(len(x))


@dataclass
class SoftDTW(_AllAlignments):
    """The soft-DTW divergence: s(x, y) - (s(x, x) + s(y, y)) / 2 (Blondel et al., 2021).

    s is -gamma log of the sum over all alignments of exp(-summed squared difference / gamma). As
    gamma falls, it tends to the square of ``DTW``, whose band it takes on equally long series.

    >>> round(SoftDTW()([0], [2]), 4)
    4.0
    """

    gamma: float = 1.0
    radius: int | None = None
    window: float | None = None
    z_normalize: bool = False

    def check(self) -> None:
        _check_range("gamma", self.gamma)
        check_band(self.radius, self.window)
        check_flag("z_normalize", self.z_normalize)

    @property
    def is_distance(self) -> bool:
        return True

    def prepare_sides(self, collections: list[Series], workers: Workers) -> list[Aligned]:
        if (self.radius, self.window) != (None, None):
            shortest, longest = size_range(collections)
            # A pair's band would be wider than its series' own, and the difference fall below 0.
            if shortest < longest:
                raise ValueError(
                    f"SoftDTW takes a band only on series of one length, and these have "
                    f"{shortest:,} to {longest:,} points: drop the band, or use DTW"
                )
        return super().prepare_sides(collections, workers)

    @property
    def _rule(self) -> AllPaths:
        return AllPaths(1 / (math.log(2) * self.gamma), geometric=False)

    def pairs(self, x: Aligned, y: Aligned) -> Array:
        return 0 - self._log2_cosines(x, y) * (self.gamma * math.log(2))

    def own_values(self, x: Aligned) -> Array:
        return np.zeros(len(x))


@jit
def _split(sums: Array, cells: Array) -> int:
    """Damped sums as mantissas and exponents. Returns how many are too small to trust."""
    doubtful = 0
    for pair in range(len(sums)):
        cells[pair, 0], cells[pair, 1] = math.frexp(sums[pair])
        doubtful += sums[pair] < TRUSTED
    return doubtful


def _wide_sums(rule: AllPaths, x: Aligned, y: Aligned, rows: Array, columns: Array) -> Array:
    """Some pairs' damped sums again, in numbers that cannot underflow."""
    if 3 * len(rows) > len(x) * len(y):
        wide = last_cells(rule, x, y)[:, rows, columns]
    else:
        wide = diagonal_pairs(rule, x.side, y.side, np.column_stack([rows, columns]), False, None)
    steps = sizes_of(x.offsets)[rows] + sizes_of(y.offsets)[columns]
    rest, whole = np.modf(steps * math.log2(DAMPING))
    return np.column_stack([wide[0] * np.exp2(rest), wide[1] + whole])


@jit
def _fill_logarithms(cells: Array, x_own: Array, y_own: Array, logarithms: Array) -> None:
    """The exponents are subtracted apart from the mantissas, and so without rounding."""
    for row in range(len(x_own)):
        for column in range(len(y_own)):
            mantissa, exponent = cells[row * len(y_own) + column]
            logarithm = np.log2(mantissa**2 / (x_own[row, 0] * y_own[column, 0])) / 2
            logarithm += exponent - (x_own[row, 1] + y_own[column, 1]) / 2
            logarithms[row, column] = min(logarithm, 0.0)


def _check_range(name: str, value: float) -> None:
    check_positive(name, value)
    if not 1e-70 <= value <= 1e130:
        raise ValueError(f"{name} must lie between 1e-70 and 1e130, not {value}")


def _bandwidth(series: Series) -> float:
    """The sample is spread through the sorted points, so the items' order does not matter."""
    points = series.values
    if len(points) > _MOST_SORTED_POINTS:
        points = points[np.random.default_rng(0).integers(len(points), size=_MOST_SORTED_POINTS)]
    places = np.linspace(0, len(points) - 1, min(len(points), _SAMPLED_POINTS)).round().astype(int)
    sample = points[np.lexsort(points.T)[places]]
    distances = fold_pairs(Squares(root=True), sample, sample)
    distances = distances[distances > 1e-70]
    return float(np.median(distances) * np.sqrt(np.median(series.sizes))) if distances.size else 1.0
