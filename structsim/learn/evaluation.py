"""Score a model honestly: by nested cross-validation, or on test items."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from structsim.data.ragged import Array
from structsim.engine.workers import Workers
from structsim.learn.estimator import InfeasibleError
from structsim.learn.grouping import by_cluster
from structsim.learn.problem import Problem
from structsim.learn.results import Evaluation, summarize
from structsim.learn.search import quiet_folds
from structsim.learn.solver import NOT_CONVERGED
from structsim.learn.tasks import Classification, Split
from structsim.measures.base import Measure
from structsim.messages import check_integer, counted, notify, quoted


def evaluate(
    measure: Measure | str,
    X: Any,
    y: Any = None,
    *,
    test: Any = None,
    test_y: Any = None,
    model: Any = "svm",
    embedding: str | None = None,
    task: str | None = None,
    C: Sequence[float] | None = None,
    grid: Mapping[str, Any] | None = None,
    scoring: str | None = None,
    folds: int = 10,
    inner_folds: int = 3,
    repeats: int = 1,
    groups: Any = None,
    positive: Any = None,
    bootstrap: int = 500,
    random_state: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Evaluation:
    """Cross-validate a model, or score it on ``test``. ``y`` defaults to the collection's target.

    ``model`` is a name or an estimator. Inside each training part, ``inner_folds``-fold
    cross-validation chooses among the values in ``grid``, for the model and the measure together,
    so no scored target reaches a choice. ``C=values`` is short for ``grid={"C": values}``. Each
    setting's matrix is built once, for all folds. Items of one of the ``groups`` stay in one fold:
    a value for each item, or "duplicates", "scaffold" or "cluster".
    Items with a blank target are left out.
    """
    check_integer("folds", folds, 2)
    check_integer("random_state", random_state, 0, 2**32 - 1)
    check_integer("repeats", repeats, 1)
    check_integer("bootstrap", bootstrap, 0)
    if test is None and test_y is not None:
        raise ValueError("test_y was given without test: pass the test items too")
    held_out, workers = None if test is None else (test, test_y), Workers(threads, progress)
    problem = Problem(measure, (X, y), held_out, model, embedding, task, positive, workers)
    problem.set_grid({**({} if C is None else {"C": C}), **(grid or {})}, random_state)
    copies = problem.copies()
    grouped = problem.groups(groups, copies)
    if test is None:
        outer = _outer_splits(problem, folds, repeats, random_state, grouped)
    else:
        outer = [(np.arange(problem.size), np.arange(problem.size, len(problem.task.target)))]
    search = problem.search(outer, inner_folds, random_state, grouped, scoring)
    for candidate in problem.candidates():
        search.consider(candidate)
    winners, predictions = [search.best[fold] for fold in range(len(outer))], []
    for winner in winners:
        if isinstance(winner.prediction, InfeasibleError):
            raise winner.prediction
        assert winner.prediction is not None
        predictions.append(winner.prediction)
    if not all(prediction.converged for prediction in predictions):
        warnings.warn(f"a chosen SVM {NOT_CONVERGED}", ConvergenceWarning, stacklevel=2)
    chosen = [winner.model_settings | winner.measure_settings for winner in winners]
    units = grouped if test is None else None
    return summarize(problem, outer, predictions, chosen, copies, units, bootstrap, random_state)


def compare(measures: Sequence[Measure], X: Any, y: Any = None, **options: Any) -> list[Evaluation]:
    """``evaluate`` each measure on the same folds and the same bootstrap samples.

    So ``first.difference(second)`` is paired, and far narrower than their own intervals.
    """
    groups = options.get("groups")
    if len(measures) > 1 and isinstance(groups, str) and groups == "cluster":
        options["groups"] = by_cluster(measures[0], X, options.get("threads"))
    return [evaluate(measure, X, y, **options) for measure in measures]


def _outer_splits(
    problem: Problem, folds: int, repeats: int, seed: int, groups: Array | None
) -> list[Split]:
    task, items, random = problem.task, np.arange(problem.size), check_random_state(seed)
    with quiet_folds:
        rounds = [task.splits(items, folds, random, groups) for _ in range(repeats)]
    used, is_classes = min(map(len, rounds)), isinstance(task, Classification)
    if not used:
        need = "two classes with two items each" if is_classes else "four items"
        need += "" if groups is None else ", in different groups"
        raise ValueError(f"cross-validation needs at least {need}: add items, or give test items")
    if used < folds:
        what = "groups or items" if groups is not None else "items"
        where = " outside the largest class" if is_classes else ""
        notify(f"there are too few {what}{where} for {folds} folds, so {used} are used")
    if isinstance(task, Classification) and (sizes := np.bincount(task.target)).min() < used:
        notify(
            f"the class {quoted(task.classes.tolist()[sizes.argmin()])} has "
            f"{counted(sizes.min(), 'item')} for {used} folds, so some folds do not score it"
        )
    return [split for splits in rounds for split in splits]
