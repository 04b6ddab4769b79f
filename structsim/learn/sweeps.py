"""Fit a model at each of several settings, sharing whatever work they have in common."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone

from structsim.data.ragged import Array
from structsim.learn.embedded import OnEmbedding
from structsim.learn.estimator import InfeasibleError
from structsim.learn.linear import Mapped
from structsim.learn.scores import Prediction, winners
from structsim.learn.svc import SVC
from structsim.learn.svm import Machine
from structsim.learn.tasks import Classification, Task

Settings = dict[str, Any]


def sweep(
    model: Any, settings: list[Settings], task: Task, X: Any, target: Array, new: Any
) -> Iterator[Prediction | InfeasibleError]:
    """Each setting's prediction for the new items, or why the training items rule it out."""
    shared: dict[Any, Any] = {}
    predict: Any = _machine if isinstance(model, Machine) else _any_model
    if isinstance(model, OnEmbedding):
        predict = _on_embedding
    elif isinstance(model, Mapped):
        predict = _linear
    for setting in settings:
        try:
            yield predict(model, setting, task, X, target, new, shared)
        except InfeasibleError as error:
            yield error


def _any_model(
    model: Any, setting: Settings, task: Task, X: Any, target: Array, new: Any, shared: Any
) -> Prediction:
    return task.predicted(
        clone(model).set_params(**setting).fit_knowing(X, X, task.as_given(target)), new
    )


def _on_embedding(
    model: Any, setting: Settings, task: Task, X: Any, target: Array, new: Any, shared: Any
) -> Prediction:
    own = {key: value for key, value in setting.items() if not key.startswith("estimator__")}
    if (key := repr(own)) not in shared:
        embedded = clone(model).set_params(**own)
        vectors = embedded.embed(X, task.as_given(target))
        shared.clear()
        shared[key] = embedded, vectors, embedded.transformer_.transform(new)
    embedded, vectors, new_vectors = shared[key]
    embedded.set_params(**{key: setting[key] for key in setting.keys() - own.keys()})
    return task.predicted(embedded.fit_estimator(vectors).estimator_, new_vectors)


def _linear(
    model: Any, setting: Settings, task: Task, vectors: Any, target: Array, new: Any, shared: Any
) -> Prediction:
    found = copy.copy(model).set_params(**setting).solve(vectors, task.as_given(target), shared)
    decisions = (new @ found.weights.astype(new.dtype)).astype(float) + found.intercept
    if not isinstance(task, Classification):
        return Prediction(decisions, None, found.converged)
    prediction = task.spread(np.unique(target), winners(decisions), decisions)
    return prediction._replace(converged=found.converged)


def _machine(
    model: Any, setting: Settings, task: Task, gram: Any, target: Array, rows: Any, shared: Any
) -> Prediction:
    """Without the estimator's checks and copies, which cost more than a small problem."""
    if not shared:
        shared["machine"] = copy.copy(model)
    machine = shared["machine"]
    vars(machine).update(setting)
    if not isinstance(task, Classification):
        found = machine.solve(gram, target)
        return Prediction(found.decisions(rows), None, found.converged)
    if "classes" not in shared:
        machine.classes_, shared["classes"] = task.classes, np.flatnonzero(np.bincount(target))
    # Once no weight comes near C, a larger C changes nothing.
    can_repeat = type(machine) is SVC and not machine.class_weight and np.inf > machine.C
    key = repr(setting | {"C": None})
    if can_repeat and key in shared and shared[key][0] <= machine.C:
        return shared[key][1]  # type: ignore[no-any-return]
    known, found = shared["classes"], machine.solve(gram, target)
    prediction = task.spread(known, *machine.winners(found.decisions(rows), len(known)))
    if not found.converged:
        return prediction._replace(converged=False)
    if can_repeat and 2 * np.abs(found.dual_coef).max(initial=0) < machine.C:
        shared[key] = machine.C, prediction
    return prediction
