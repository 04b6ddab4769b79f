"""Explanations as the rows of a table, whose first row is its header."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from structsim.learn import explaining
from structsim.measures.explanation.results import Explanation, extremes

Rows = Iterator[tuple[Any, ...]]
INTERCEPT, OTHERS = "(intercept)", "(other features)"


def _class_of(label: Any) -> tuple[Any, ...]:
    return () if label is None else (label,)


def _class_column(model: Any) -> tuple[str, ...]:
    return ("class",) * hasattr(model, "classes_")


def weight_rows(model: Any, top: int | None, of: Any, against: Any) -> Rows:
    explaining.check_explainable(model)
    labels = [of]
    if of is None and against is None and hasattr(model, "classes_"):
        labels = model.classes_.tolist()[0 if explaining.has_many_classes(model) else 1 :]
    rankings = [explaining.feature_weights(model, top, of=own, against=against) for own in labels]
    yield *_class_column(model), "feature", "weight"
    for label, (names, weights) in zip(labels, rankings, strict=True):
        for row in zip(names, weights.tolist(), strict=True):
            yield *_class_of(label), *row


def part_rows(model: Any, found: list[Explanation]) -> Rows:
    """Parts count from 1. An item's rows add up to its value."""
    parts = [one.parts for one in found]
    yield "id", *_class_column(model), "part", "name", "contribution"
    for one, values in zip(found, parts, strict=True):
        start = (one.id, *_class_of(one.of))
        yield *start, "", INTERCEPT, one.intercept
        for number, row in enumerate(zip(one.part_names, values.tolist(), strict=True), 1):
            yield *start, number, *row


def feature_rows(model: Any, found: list[Explanation], top: int | None) -> Rows:
    """An item's rows add up to its value."""
    yield "id", *_class_column(model), "feature", "contribution"
    for one in found:
        start, (names, values) = (one.id, *_class_of(one.of)), one.features
        yield *start, INTERCEPT, one.intercept
        kept = extremes(np.arange(len(names)), top)
        for feature, value in zip(kept.tolist(), values[kept].tolist(), strict=True):
            yield *start, names[feature], value
        if len(kept) < len(names):
            yield *start, OTHERS, float(np.delete(values, kept).sum())


def change_rows(model: Any, items: Any, of: Any, against: Any) -> Rows:
    """A row for each position, and a column for each letter that it may become."""
    found = explaining.letter_effects(model, items, of=of, against=against)
    letters = found[0].letters if found else ""
    yield "id", *_class_column(model), "position", "letter", *(f"to_{new}" for new in letters)
    for one, text in zip(found, items, strict=True):
        for number, (letter, row) in enumerate(zip(text, one.effects.tolist(), strict=True), 1):
            yield one.id, *_class_of(one.of), number, letter, *row
