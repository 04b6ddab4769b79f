"""Fit a model whose settings cross-validation has chosen."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from structsim.engine.workers import Workers
from structsim.learn.problem import Problem
from structsim.learn.tasks import Classification
from structsim.measures.base import Measure


def tune(
    measure: Measure | str,
    X: Any,
    y: Any = None,
    *,
    model: Any = "svm",
    embedding: str | None = None,
    task: str | None = None,
    grid: Mapping[str, Any] | None = None,
    scoring: str | None = None,
    folds: int = 5,
    groups: Any = None,
    random_state: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> Any:
    """The model that ``evaluate`` scores, tuned and fitted on all the items that have a target.

    Its ``chosen_`` holds the settings. An SVM that classifies also gets calibrated probabilities,
    unless a class has only one item.

    >>> from structsim import Spectrum
    >>> tune(Spectrum(k=1), ["aa", "aab", "bb", "bbc"], [0, 0, 1, 1], model="knn").chosen_
    {'n_neighbors': 1}
    """
    workers = Workers(threads, progress)
    problem = Problem(measure, (X, y), None, model, embedding, task, None, workers)
    problem.set_grid(grid or {}, random_state)
    if len(getattr(problem.task, "classes", ())) == problem.size > 9:
        raise ValueError("every item is a class of its own, so nothing is learnt: check the target")
    everything = (np.arange(problem.size), np.empty(0, int))
    search = problem.search([everything], folds, random_state, problem.groups(groups), scoring)
    for last in problem.candidates():
        search.consider(last)
    winner, target = search.best[0], problem.task.target
    fitted = clone(problem.model).set_params(threads=threads)
    if isinstance(problem.task, Classification) and problem.model_name in ("svm", "nu-svm"):
        fitted.set_params(probability=bool(np.bincount(target).min() > 1))
    fitted.set_params(**winner.model_settings)
    if isinstance(measure, Measure):
        fitted.set_params(measure=copy.copy(measure).set_params(**winner.measure_settings))
    is_at_hand = type(last.data) is not tuple and last.settings == winner.measure_settings
    items = last.data if problem.items is None else problem.items
    fitted.fit_knowing(last.data if is_at_hand else None, items, problem.task.as_given(target))
    fitted.chosen_ = winner.model_settings | winner.measure_settings
    return fitted
