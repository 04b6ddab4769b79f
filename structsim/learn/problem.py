"""Labelled items, a model and a grid, checked and made ready for tuning."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.machine import require_memory
from structsim.engine.matrices import block, checked_distances, checked_gram, checked_rows
from structsim.engine.verbs import check_measure
from structsim.engine.workers import Workers
from structsim.learn import grouping, models, targets
from structsim.learn.candidates import Candidate, candidates, needs_matrix
from structsim.learn.estimator import MeasureEstimator, is_precomputed, length_of
from structsim.learn.linear import Mapped
from structsim.learn.search import Search, quiet_folds
from structsim.learn.tasks import Classification, Regression, Split, Task
from structsim.measures.duplicates import first_copies
from structsim.messages import check_choice, check_integer, counted, kind_of, notify


class Problem:
    """Positions run through the training items and then any test items, less blank targets."""

    def __init__(
        self,
        measure: Any,
        training: tuple[Any, Any],
        test: tuple[Any, Any] | None,
        model: Any,
        embedding: str | None,
        task: str | None,
        positive: Any,
        workers: Workers,
    ) -> None:
        self.measure, self.workers = measure, workers
        self.items: Any = None
        self.new_items: Any = None
        X, y = training
        if not is_precomputed(measure):
            check_measure(measure)
            X = measure.collect(X)
            test = test and (measure.collect(test[0], like=X), test[1])
        self.kept, target = _labelled(X, y)
        self.size, self.all_items = len(target), length_of(X)
        self.new_kept = np.empty(0, int)
        if test is not None:
            self.new_kept, new_target = _labelled(*test)
            target = _joined(target, new_target)
        by_format = getattr(X, "task", None) if y is None else None
        task = _own_task(model, task, embedding, target) or by_format
        task = task or targets.infer_task(target[: self.size])
        check_choice("task", task, targets.TASKS)
        self.task: Task
        self.grid: models.Grid
        if task == "classification":
            self.task = Classification(targets.as_labels(target), self.size, positive)
        else:
            self.task = Regression(target, self.size)
        if isinstance(model, MeasureEstimator):
            self.model, self.grid = clone(model).set_params(measure="precomputed"), {}
        else:
            if not isinstance(measure, str):
                model = models.suited(model, task, embedding, self.size, self._matrices())
            self.model, self.grid = models.supervised(model, task, embedding)
        self.model_name = model if isinstance(model, str) else type(model).__name__
        self.model.set_params(threads=1)
        self.measure_grid: dict[str, Sequence[Any]] = {}
        self._take_data(X, None if test is None else test[0])

    def _take_data(self, X: Any, new: Any) -> None:
        if not isinstance(self.measure, str):
            self.model.compared(self.measure)
            self.items = X if self.size == len(X) else X[self.kept]
            if new is not None:
                X.check_comparable(new)
                self.new_items = new[self.new_kept]
            return
        if isinstance(self.model, Mapped):
            raise ValueError(
                "a precomputed matrix needs no embedding: choose the model svm or ridge"
            )
        distances = self.model.takes_distances
        matrix = (checked_distances if distances else checked_gram)(X, self.workers)
        self.matrix = block(matrix, self.kept, self.kept)
        if new is not None:
            rows = checked_rows(new, len(matrix), distances)
            self.matrix = np.vstack([self.matrix, block(rows, self.new_kept, self.kept)])

    def set_grid(self, grid: Mapping[str, Any], seed: int) -> None:
        """A bare name is the model's if it has such a parameter, and otherwise the measure's."""
        known = self.model.get_params()
        if "random_state" in known:
            self.model.set_params(random_state=seed)
        for key, given in grid.items():
            values = [given] if isinstance(given, str) or not np.iterable(given) else list(given)
            if not values:
                raise ValueError(f"the grid has no values for {key}: give some, or leave it out")
            is_models = key in known or f"estimator__{key}" in known
            may_be_measures = key != "C" and not isinstance(self.measure, str)
            if key == "measure" or not (is_models or may_be_measures):
                raise ValueError(
                    f"the model {self.model_name} has no parameter {key!r} to tune: leave it out"
                )
            if key == "n_landmarks" and is_models:  # one map serves every setting
                if values[1:]:
                    raise ValueError("more landmarks are only ever better: give one n_landmarks")
                self.model.set_params(n_landmarks=values[0])
            elif is_models:
                name = models.parameter_name(self.model, key, "the model")
                self.grid = self.grid | {name: values}
            else:
                self.measure_grid[key.removeprefix("measure__")] = values
        self.settings = list(ParameterGrid(self.grid))
        if hasattr(self.model, "check"):
            for setting in self.settings:
                copy.copy(self.model).set_params(**setting).check()

    def copies(self) -> Array:
        if self.items is None:
            return np.arange(len(self.task.target))
        return first_copies(*(items for items in (self.items, self.new_items) if items is not None))

    def groups(self, given: Any, copies: Array | None = None) -> Array | None:
        if given is None:
            return None
        if isinstance(given, str):
            check_choice("groups", given, ("duplicates", "scaffold", "cluster"))
            if given == "scaffold":
                return grouping.by_scaffold(self.items)
            if given == "cluster":
                X = self.matrix[: self.size] if self.items is None else self.items
                return grouping.by_cluster(self.measure, X, self.workers.threads)
            return (self.copies() if copies is None else copies)[: self.size]
        if len(given) != self.all_items:
            raise ValueError(
                f"groups has {counted(len(given), 'value')} for {counted(self.all_items, 'item')}: "
                "give one for each item"
            )
        return grouping.by_value(np.asarray(given, object)[self.kept])

    def _matrices(self) -> float:
        """How many matrices' worth of memory tuning takes."""
        threads = self.workers.threads
        return 1 + (0.5 * threads if len(self.new_kept) else 0.9 * min(threads, 10))

    def candidates(self) -> Iterator[Candidate]:
        if self.items is None:
            return iter([Candidate({}, self.model, self.matrix)])
        if needs_matrix(self.model):
            size, threads = self.size, self.workers.threads
            require_memory(
                int(8 * size * (size * self._matrices() + len(self.new_kept))),
                f"evaluating {size:,} items on {counted(threads, 'thread')}",
                "use fewer threads, a sample of the items, or the model linear-svm or linear-ridge",
            )
        return candidates(
            self.model, self.measure, self.measure_grid, self.items, self.new_items, self.workers
        )

    def search(
        self, outer: list[Split], folds: int, seed: int, groups: Array | None, scoring: str | None
    ) -> Search:
        check_integer("the number of inner folds", folds, 2)
        if scoring is not None:
            check_choice("score", scoring, self.task.score_names)
        has_width = (
            getattr(self.measure, "gamma", None) == "auto" and not self.model.takes_distances
        )
        has_choice = len(self.settings) * len(ParameterGrid(self.measure_grid)) > 1 or has_width
        with quiet_folds:
            inner = [
                self.task.splits(part, folds, seed, groups) if has_choice else []
                for part, _ in outer
            ]
        merits = self.task.merits if scoring is None else (scoring,)
        return Search(self.task, outer, inner, self.settings, merits, self.workers)


def _own_task(model: Any, task: str | None, embedding: str | None, target: Array) -> str | None:
    """The task that the user gave, or that the model implies."""
    if isinstance(model, str):
        regresses = model in ("ridge", "linear-ridge", "gp") and target.dtype.kind in "iuf"
        return task or ("regression" if regresses else None)
    if not isinstance(model, MeasureEstimator) or embedding is not None:
        raise TypeError(
            "model must be a name or one of structsim's estimators, which takes no embedding: "
            "wrap one of scikit-learn's in OnEmbedding"
        )
    kind = model.__sklearn_tags__().estimator_type
    own = {"classifier": "classification", "regressor": "regression"}.get(kind)
    if own is None or task not in (None, own):
        raise ValueError(f"{kind_of(model)} is not for {task or 'targets'}: choose another model")
    return own


def _labelled(X: Any, given: Any) -> tuple[Array, Array]:
    """The positions of the items that have a target, and their targets."""
    own = X.target if isinstance(X, Collection) else None
    target = targets.as_target(own if given is None else given, length_of(X))
    kept = np.flatnonzero(~targets.blanks(target))
    if not len(kept):
        raise ValueError("no item has a target: fill some in, or choose another column")
    if blanks := len(target) - len(kept):
        notify(f"left out {counted(blanks, 'item')} of {len(target):,} with a blank target")
    return kept, targets.as_target(target[kept], len(kept))


def _joined(target: Array, new_target: Array) -> Array:
    """One file's classes may all look like numbers when the other's do not."""
    if (target.dtype.kind in "biuf") == (new_target.dtype.kind in "biuf"):
        return np.concatenate([target, new_target])
    values = [*target.tolist(), *new_target.tolist()]
    return np.array(
        [v if isinstance(v, str) else str(v).removesuffix(".0") for v in values], object
    )
