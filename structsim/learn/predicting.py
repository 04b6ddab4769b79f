"""A fitted model's predictions as a table, with a row for every record of a file."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.database import Database
from structsim.engine.search import nearest
from structsim.engine.workers import Workers
from structsim.learn.linear import LinearSVM
from structsim.learn.reference import own_values
from structsim.learn.regression import GaussianProcessRegressor
from structsim.learn.scores import winners
from structsim.learn.svc import Classifier
from structsim.learn.svm import OneClassSVM

# So many items with one reason, and none without, put the fault in the file as a whole.
_MOST_ALIKE_FAILURES = 20


def prediction_table(
    model: Any, items: Collection, training: Database | None = None, top: int = 1
) -> dict[str, list[Any]]:
    """The columns, from ``id`` to ``reason``. A record with no prediction has only those two."""
    found: list[tuple[int, dict[str, Array]]] = []
    failures: dict[int, ValueError] = {}
    waiting, featureless = [(0, len(items))], np.zeros(len(items), bool)
    while waiting:
        start, stop = waiting.pop()
        try:
            columns = _columns(model, items[start:stop])
            if training is not None:
                columns |= _nearest_columns(items[start:stop], training, top, model.threads)
            found.append((start, columns))
            featureless[start:stop] = _featureless(model, items[start:stop])
        except ValueError as error:
            if stop - start > 1:
                waiting += [((start + stop) // 2, stop), (start, (start + stop) // 2)]
                continue
            failures[start] = error
            are_enough = len(failures) == min(len(items), _MOST_ALIKE_FAILURES)
            if are_enough and not found and len(set(map(str, failures.values()))) == 1:
                raise
    records = len(items) + len(items.skipped)
    places = np.delete(np.arange(records), [record.position for record in items.skipped])
    names = ["id", *(found[0][1] if found else ["prediction"]), "reason"]
    table = {name: np.full(records, "", object) for name in names}
    table["id"][places] = items.ids
    for record in items.skipped:
        table["id"][record.position] = record.id
        table["reason"][record.position] = f"line {record.line}: {record.reason}"
    for item, failure in failures.items():
        table["reason"][places[item]] = str(failure)
    for start, columns in found:
        for name, values in columns.items():
            table[name][places[start : start + len(values)]] = values.tolist()
    for place in places[featureless]:
        for name in names[1:]:
            table[name][place] = "the measure finds no features in it" if name == "reason" else ""
    return {name: column.tolist() for name, column in table.items()}


def _nearest_columns(
    items: Collection, training: Database, top: int, threads: int | None
) -> dict[str, Array]:
    measure, columns = training.measure, {}
    positions, values = nearest(
        measure, items, training, k=min(top, len(training)), threads=threads
    )
    kind = "distance" if measure.is_distance else "similarity"
    for rank in range(positions.shape[1]):
        columns[f"nearest_{rank + 1}"] = training.ids[positions[:, rank]]
        columns[f"{kind}_{rank + 1}"] = values[:, rank]
        if training.items.target is not None:
            columns[f"target_{rank + 1}"] = training.items.target[positions[:, rank]]
    return columns


def _featureless(model: Any, items: Collection) -> Array | bool:
    """Such an item is like nothing, so its prediction would be the same whatever it is."""
    measure, workers = getattr(model, "measure_", None), Workers(model.threads)
    if measure is None or measure.is_distance or not measure.is_normalized:
        return False
    return np.asarray(own_values(measure, measure.collect(items, model.items_), workers) == 0)


def _columns(model: Any, items: Collection) -> dict[str, Array]:
    if isinstance(model, OneClassSVM):
        scores = model.decision_function(items)
        return {"prediction": np.where(scores > 0, "inlier", "outlier"), "score": scores}
    if isinstance(model, GaussianProcessRegressor):
        mean, spread = model.predict(items, return_std=True)
        return {"prediction": mean, "std": np.sqrt(spread**2 + model.noise_)}
    columns, chances = {}, None
    if isinstance(model, Classifier):  # which then compares the items only once
        decisions = model.pair_decisions(items)
        columns["prediction"] = model.classes_[model.winners(decisions, len(model.classes_))[0]]
        if decisions.ndim == 1:
            columns["score"] = decisions
        chances = model.probabilities(decisions) if model.probability else None
    elif isinstance(model, LinearSVM):
        decisions = model.decision_function(items)
        columns["prediction"] = model.classes_[winners(decisions)]
        columns |= {"score": decisions} if decisions.ndim == 1 else {}
    else:
        columns["prediction"] = model.predict(items)
        chances = model.predict_proba(items) if hasattr(model, "predict_proba") else None
    if chances is not None:
        names = model.classes_.tolist() if is_classifier(model) else range(chances.shape[1])
        columns |= {f"probability_{n}": c for n, c in zip(names, chances.T, strict=True)}
    return columns
