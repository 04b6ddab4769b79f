"""The Gram matrix of each setting in a grid, with no work done twice."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.model_selection import ParameterGrid

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.sinks import MatrixSink
from structsim.engine.tiles import run_tiles
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.measures.rbf import RBF

# Powers of two, so that each matrix is the one before it squared.
_GAMMA_FACTORS = (0.25, 0.5, 1, 2, 4, 8)

Settings = dict[str, Any]


class Candidates:
    """One reused array holds a setting's Gram matrix, above the test items' rows."""

    def __init__(self, items: Collection, new_items: Collection | None, workers: Workers) -> None:
        self._items, self._workers, size = items, workers, len(items)
        self._matrix = np.empty((size + (0 if new_items is None else len(new_items)), size))
        self._blocks: list[tuple[Collection, Collection | None, Array]] = [
            (items, None, self._matrix[:size])
        ]
        if new_items is not None:
            self._blocks.append((new_items, items, self._matrix[size:]))

    def matrices(
        self, measure: Measure, grid: Mapping[str, Sequence[Any]]
    ) -> Iterator[tuple[Settings, Array]]:
        for settings in ParameterGrid(dict(grid)):
            _with(measure, settings)  # a bad one raises before any work
        depths = list(grid.get("iterations", []))
        for shared in ParameterGrid({key: grid[key] for key in grid if key != "iterations"}):
            candidate = _with(measure, shared)
            found = self._depths(candidate, depths) if depths else self._widths(candidate)
            for settings in found:
                yield shared | settings, self._matrix

    def _depths(self, measure: Measure, depths: list[int]) -> Iterator[Settings]:
        sweeps = [measure.compare_depths(depths, x, y, self._workers) for x, y, _ in self._blocks]
        for position, depth in enumerate(depths):
            settings = {"iterations": depth}
            if all(sweeps):
                self._fill(sweep[position] for sweep in sweeps if sweep)
                yield settings
            else:
                yield from (settings | width for width in self._widths(_with(measure, settings)))

    def _widths(self, measure: Measure) -> Iterator[Settings]:
        """Several for an RBF with ``gamma="auto"``, and otherwise just the measure's matrix."""
        resolved = measure.resolved(self._items, self._workers)
        widths: list[Settings] = [{}]
        if isinstance(measure, RBF) and measure.gamma == "auto":
            widths = [
                {"gamma": resolved.get_params()["gamma"] * factor} for factor in _GAMMA_FACTORS
            ]
        resolved.set_params(**widths[0])
        self._fill(resolved.compare(x, y, self._workers) for x, y, _ in self._blocks)
        yield widths[0]
        for width in widths[1:]:
            self._matrix *= self._matrix
            yield width

    def _fill(self, comparisons: Iterable[Comparison]) -> None:
        for comparison, (_, y, block) in zip(comparisons, self._blocks, strict=True):
            sink = MatrixSink(block, symmetric=y is None)
            run_tiles(comparison, (len(block), len(self._items)), y is None, sink, self._workers)


def _with(measure: Measure, settings: Settings) -> Measure:
    return copy.copy(measure).set_params(**settings)
