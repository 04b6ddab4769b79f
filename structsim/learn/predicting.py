"""A fitted model's predictions as a table, with a row for every record of a file."""

from typing import Any

import numpy as np
from sklearn.base import is_classifier

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.learn.regression import GaussianProcessRegressor
from structsim.learn.svc import Classifier
from structsim.learn.svm import OneClassSVM

# So many items with one reason, and none without, put the fault in the file as a whole.
_MOST_ALIKE_FAILURES = 20


def prediction_table(model: Any, items: Collection) -> dict[str, list[Any]]:
    """The columns, from ``id`` to ``reason``. A record with no prediction has only those two."""
    found: list[tuple[int, dict[str, Array]]] = []
    failures: dict[int, ValueError] = {}
    waiting = [(0, len(items))]
    while waiting:
        start, stop = waiting.pop()
        try:
            found.append((start, _columns(model, items[start:stop])))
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
    return {name: column.tolist() for name, column in table.items()}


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
    else:
        columns["prediction"] = model.predict(items)
        chances = model.predict_proba(items) if hasattr(model, "predict_proba") else None
    if chances is not None:
        names = model.classes_.tolist() if is_classifier(model) else range(chances.shape[1])
        columns |= {f"probability_{n}": c for n, c in zip(names, chances.T, strict=True)}
    return columns
