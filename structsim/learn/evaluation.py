"""Score an SVM honestly: by nested cross-validation, or on test items."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.data.strings import Strings
from structsim.engine.machine import require_memory
from structsim.engine.verbs import check_similarity, check_symmetric
from structsim.engine.workers import Workers
from structsim.learn import targets
from structsim.learn.candidates import Candidates
from structsim.learn.svm import NOT_CONVERGED, quiet_solver
from structsim.learn.tasks import Classification, Regression, Scored, Split, Task
from structsim.measures.base import Measure
from structsim.messages import check_choice, check_integer, check_positive, counted, notify


class Score(NamedTuple):
    """The mean and standard deviation over the outer folds."""

    mean: float
    std: float


@dataclass(frozen=True)
class Evaluation:
    """``baseline`` scores the commonest class or the mean. ``chosen`` has each fold's settings.

    For strings, ``length_baseline`` scores a linear model on the rank of their length alone.
    """

    task: str
    scores: dict[str, Score]
    baseline: dict[str, Score]
    chosen: list[dict[str, Any]]
    items: int
    test_items: int
    classes: list[Any] | None
    length_baseline: dict[str, Score] | None


def evaluate(
    measure: Measure,
    X: Any,
    y: Any = None,
    *,
    test: Any = None,
    test_y: Any = None,
    task: str | None = None,
    C: Sequence[float] | None = None,
    grid: Mapping[str, Sequence[Any]] | None = None,
    folds: int = 10,
    inner_folds: int = 3,
    random_state: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Evaluation:
    """Cross-validate an SVM, or score it on ``test``. ``y`` defaults to the collection's target.

    Inside each training part, ``inner_folds``-fold cross-validation chooses ``C`` and the
    measure's parameters in ``grid``, so no scored target reaches a choice. Each setting's Gram
    matrix is built once, for all folds. An RBF with ``gamma="auto"`` is tried at several widths.
    ``task`` is ``"classification"`` or ``"regression"``, by default as the target asks. Items with
    a blank target are left out.
    """
    check_similarity(measure)
    check_symmetric(measure)
    check_integer("folds", folds, 2)
    check_integer("inner_folds", inner_folds, 2)
    if test is None and test_y is not None:
        raise ValueError("test_y was given without test: pass the test items too")
    workers = Workers(threads, progress)
    items, target = _labelled(measure.collect(X), y)
    new_items = None
    if test is not None:
        new_items, new_target = _labelled(measure.collect(test, like=items), test_y)
        items.check_comparable(new_items)
        target = _joined(target, new_target)
    task = task or (items.task if y is None else None) or targets.infer_task(target[: len(items)])
    check_choice("task", task, targets.TASKS)
    problem = (Classification if task == "classification" else Regression)(target, len(items))
    costs = problem.default_C if C is None else tuple(np.atleast_1d(C).tolist())
    for cost in costs or [None]:
        check_positive("C", cost)
    _check_memory(len(items), len(target) - len(items), workers.threads)

    with quiet_solver():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        training = np.arange(len(items))
        if new_items is None:
            outer = _outer_splits(problem, training, folds, random_state)
        else:
            outer = [(training, np.arange(len(items), len(target)))]
        search = _Search(problem, outer, costs, inner_folds, random_state, workers)
        for settings, matrix in Candidates(items, new_items, workers).matrices(measure, grid or {}):
            search.consider(settings, matrix)
    if not all(best.scored.converged for best in search.best.values()):
        warnings.warn(f"a chosen SVM {NOT_CONVERGED}", ConvergenceWarning, stacklevel=2)
    winners = [search.best[fold] for fold in range(len(outer))]
    scores = _summary([winner.scored.scores for winner in winners])
    baseline = _summary([problem.baseline(split) for split in outer])
    return Evaluation(
        task,
        scores,
        {name: baseline[name] for name in scores},
        [winner.settings for winner in winners],
        len(items),
        len(target) - len(items),
        problem.classes.tolist() if isinstance(problem, Classification) else None,
        _length_baseline(problem, outer, items, new_items),
    )


def _length_baseline(
    task: Task, splits: list[Split], *collections: Collection | None
) -> dict[str, Score] | None:
    lengths = [items.ungapped().sizes for items in collections if isinstance(items, Strings)]
    if not lengths:
        return None
    ranks = rankdata(np.concatenate(lengths)) / sum(map(len, lengths)) - 0.5
    return _summary([task.score_number(ranks, split) for split in splits])


class _Winner(NamedTuple):
    merit: float
    settings: dict[str, Any]
    scored: Scored


class _Search:
    """Keeps each outer fold's best setting so far, so only one matrix is held at a time."""

    def __init__(
        self,
        task: Task,
        outer: list[Split],
        costs: Sequence[float],
        inner_folds: int,
        seed: int,
        workers: Workers,
    ) -> None:
        self._task, self._outer, self._costs, self._workers = task, outer, costs, workers
        self._inner = [
            (fold, split)
            for fold, (training, _) in enumerate(outer)
            for split in task.splits(training, inner_folds, seed)
        ]
        self.best: dict[int, _Winner] = {}

    def consider(self, settings: dict[str, Any], matrix: Array) -> None:
        """Ties go to the earlier setting, as does a training part that is too small to split."""

        def run(job: tuple[Split, Sequence[float]]) -> list[Scored]:
            (training, scored), costs = job
            gram, rows = _block(matrix, training, training), _block(matrix, scored, training)
            with config_context(assume_finite=True, skip_parameter_validation=True):
                return [self._task.score(gram, rows, job[0], cost) for cost in costs]

        merits = np.zeros((len(self._outer), len(self._costs)))
        jobs = [(split, self._costs) for _, split in self._inner]
        for (fold, _), results in zip(
            self._inner, self._workers.map(run, jobs, label="tuning"), strict=True
        ):
            merits[fold] += [self._task.merit(result.scores) for result in results]
        improved = {
            fold: self._costs[int(row.argmax())]
            for fold, row in enumerate(merits)
            if fold not in self.best or row.max() > self.best[fold].merit
        }
        jobs = [(self._outer[fold], [cost]) for fold, cost in improved.items()]
        for fold, [result] in zip(
            improved, self._workers.map(run, jobs, label="scoring"), strict=True
        ):
            self.best[fold] = _Winner(merits[fold].max(), {"C": improved[fold], **settings}, result)


def _block(matrix: Array, rows: Array, columns: Array) -> Array:
    if len(columns) == matrix.shape[1]:  # all the training items, or all the test items
        return matrix[rows[0] : rows[-1] + 1]
    block = np.empty((len(rows), len(columns)))
    for first in range(0, len(rows), 64):
        matrix[rows[first : first + 64]].take(columns, 1, block[first : first + 64], "clip")
    return block


def _labelled(items: Collection, given: Any) -> tuple[Collection, Array]:
    target = targets.as_target(items.target if given is None else given, len(items))
    blank = targets.blanks(target)
    if blank.all():
        raise ValueError("no item has a target: fill some in, or choose another column")
    if blank.any():
        notify(
            f"left out {counted(int(blank.sum()), 'item')} of {len(items):,} with a blank target"
        )
        return items[~blank], targets.as_target(target[~blank], int((~blank).sum()))
    return items, target


def _joined(target: Array, new_target: Array) -> Array:
    """One file's classes may all look like numbers when the other's do not."""
    if (target.dtype.kind in "biuf") == (new_target.dtype.kind in "biuf"):
        return np.concatenate([target, new_target])
    values = [*target.tolist(), *new_target.tolist()]
    return np.array(
        [v if isinstance(v, str) else str(v).removesuffix(".0") for v in values], object
    )


def _outer_splits(task: Task, items: Array, folds: int, seed: int) -> list[Split]:
    splits = task.splits(items, folds, seed)
    if not splits:
        need = "two classes with two items each" if task.name == "classification" else "four items"
        raise ValueError(f"cross-validation needs at least {need}: add items, or give test items")
    if len(splits) < folds:
        where = " outside the largest class" if task.name == "classification" else ""
        notify(f"there are too few items{where} for {folds} folds, so {len(splits)} are used")
    return splits


def _check_memory(items: int, new_items: int, threads: int) -> None:
    copies = 0.5 * threads if new_items else 0.9 * min(threads, 10)
    require_memory(
        int(8 * items * (items * (1 + copies) + new_items)),
        f"evaluating {items:,} items on {counted(threads, 'thread')}",
        "use fewer threads, or a sample of the items",
    )


def _summary(folds: list[dict[str, float]]) -> dict[str, Score]:
    """The scores that every fold has."""
    values = {name: [fold[name] for fold in folds if name in fold] for name in folds[0]}
    return {
        name: Score(float(np.mean(each)), float(np.std(each)))
        for name, each in values.items()
        if len(each) == len(folds)
    }
