"""What a model learns from at each setting of the measure, with no work done twice."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.model_selection import ParameterGrid

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.matrices import block
from structsim.engine.sinks import MatrixSink
from structsim.engine.tiles import run_tiles
from structsim.engine.workers import Workers
from structsim.learn.estimator import MeasureEstimator
from structsim.learn.kernel_maps import KernelMap
from structsim.learn.linear import Mapped
from structsim.learn.sweeps import Settings
from structsim.measures.base import Measure
from structsim.measures.rbf import RBF
from structsim.measures.vector.kernels import Gaussian

# Powers of two, so that each matrix is the one before it squared.
_GAMMA_FACTORS = (0.25, 0.5, 1, 2, 4, 8)


class MappedItems(NamedTuple):
    mapping: KernelMap
    vectors: Any


class Candidate(NamedTuple):
    """``data`` is a matrix with any test items' rows below; their vectors; or the collections."""

    settings: Settings
    model: MeasureEstimator
    data: Any

    def parts(self, training: Array, scored: Array) -> tuple[Any, Any]:
        if isinstance(self.data, np.ndarray):
            return block(self.data, training, training), block(self.data, scored, training)
        if isinstance(self.data, MappedItems):
            return self.data.vectors[training], self.data.vectors[scored]
        items, new_items = self.data
        is_new = scored[0] >= len(items)
        return items[training], new_items[scored - len(items)] if is_new else items[scored]


def candidates(
    model: MeasureEstimator,
    measure: Measure,
    grid: Mapping[str, Sequence[Any]],
    items: Collection,
    new_items: Collection | None,
    workers: Workers,
) -> Iterator[Candidate]:
    measures = [(settings, _with(measure, settings)) for settings in ParameterGrid(dict(grid))]
    if not needs_matrix(model):
        for settings, own in (
            _with_widths(measures, items, workers) if isinstance(model, Mapped) else measures
        ):
            changed = copy.copy(model).set_params(measure=own.resolved(items, workers))
            data: Any = (items, new_items)
            if isinstance(changed, Mapped):
                data = _mapped(changed.kernel_map().set_params(threads=workers.threads), *data)
            yield Candidate(settings, changed, data)
        return
    matrices = _Matrices(model, items, new_items, workers)
    depths = list(grid.get("iterations", []))
    for shared in ParameterGrid({key: grid[key] for key in grid if key != "iterations"}):
        own = _with(measure, shared)
        for settings in matrices.depths(own, depths) if depths else matrices.widths(own):
            yield Candidate(shared | settings, model, matrices.matrix)


def needs_matrix(model: MeasureEstimator) -> bool:
    return getattr(model, "embedding", "pca") == "pca" and not isinstance(model, Mapped)


def _has_free_width(measure: Measure) -> bool:
    return isinstance(measure, RBF | Gaussian) and measure.gamma == "auto"


def _with_widths(
    measures: list[tuple[Settings, Measure]], items: Collection, workers: Workers
) -> Iterator[tuple[Settings, Measure]]:
    """Every other width, since each needs a map of its own."""
    for settings, measure in measures:
        if not _has_free_width(measure):
            yield settings, measure
            continue
        gamma = measure.resolved(items, workers).get_params()["gamma"]
        for width in ({"gamma": gamma * factor} for factor in _GAMMA_FACTORS[::2]):
            yield settings | width, _with(measure, width)


def _mapped(mapping: KernelMap, items: Collection, new_items: Collection | None) -> MappedItems:
    """It sees no target, so one map serves all folds, as one matrix does."""
    vectors = mapping.fit_transform(items)
    if new_items is not None:
        stack = partial(sparse.vstack, format="csr") if mapping.is_exact_ else np.vstack
        vectors = stack([vectors, mapping.transform(new_items)])
    return MappedItems(mapping, vectors)


class _Matrices:
    """One reused array holds a setting's matrix, above the test items' rows."""

    def __init__(
        self,
        model: MeasureEstimator,
        items: Collection,
        new_items: Collection | None,
        workers: Workers,
    ) -> None:
        self._model, self._items, self._workers, size = model, items, workers, len(items)
        self.matrix = np.empty((size + (0 if new_items is None else len(new_items)), size))
        self._blocks: list[tuple[Collection, Collection | None, Array]] = [
            (items, None, self.matrix[:size])
        ]
        if new_items is not None:
            self._blocks.append((new_items, items, self.matrix[size:]))

    def depths(self, measure: Measure, depths: list[int]) -> Iterator[Settings]:
        compared = self._model.compared(measure)
        sweeps = [compared.compare_depths(depths, x, y, self._workers) for x, y, _ in self._blocks]
        for position, depth in enumerate(depths):
            settings = {"iterations": depth}
            if all(sweeps):
                self._fill(sweep[position] for sweep in sweeps if sweep)
                yield settings
            else:
                yield from (settings | width for width in self.widths(_with(measure, settings)))

    def widths(self, measure: Measure) -> Iterator[Settings]:
        """Several for an RBF with ``gamma="auto"``, and otherwise just the measure's matrix."""
        resolved = measure.resolved(self._items, self._workers)
        widths: list[Settings] = [{}]
        if _has_free_width(measure) and not self._model.takes_distances:
            gamma = resolved.get_params()["gamma"]
            widths = [{"gamma": gamma * factor} for factor in _GAMMA_FACTORS]
        compared = self._model.compared(resolved.set_params(**widths[0]))
        self._fill(compared.compare(x, y, self._workers) for x, y, _ in self._blocks)
        yield widths[0]
        for width in widths[1:]:
            self.matrix *= self.matrix
            yield width

    def _fill(self, comparisons: Iterable[Comparison]) -> None:
        for comparison, (_, y, rows) in zip(comparisons, self._blocks, strict=True):
            sink = MatrixSink(rows, symmetric=y is None)
            run_tiles(comparison, (len(rows), len(self._items)), y is None, sink, self._workers)


def _with(measure: Measure, settings: Settings) -> Measure:
    return copy.copy(measure).set_params(**settings)
