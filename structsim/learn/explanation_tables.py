"""Explanations as the rows of a table. The first row is the header, and comes after any error."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from structsim.data.collection import Collection
from structsim.learn import explaining
from structsim.measures.explanation.results import extremes

Row = tuple[Any, ...]
INTERCEPT, OTHERS = "(intercept)", "(other features)"


def weight_rows(model: Any, top: int | None, of: Any, against: Any) -> Iterator[Row]:
    labels = [of]
    if of is None and against is None and hasattr(model, "classes_"):
        labels = model.classes_.tolist()[0 if explaining.has_many_classes(model) else 1 :]
    rankings = [explaining.feature_weights(model, top, of=own, against=against) for own in labels]
    yield *_class_cell(model, "class"), "feature", "weight"
    for label, (names, weights) in zip(labels, rankings, strict=True):
        for row in zip(names, weights.tolist(), strict=True):
            yield *_class_cell(model, label), *row


def part_rows(model: Any, items: Collection, **classes: Any) -> Iterator[Row]:
    found = explaining.explain(model, items, **classes)
    parts, (header, *keys) = [one.parts for one in found], _keys(model, items, found)
    yield *header, "part", "name", "contribution"
    for key, one, values in zip(keys, found, parts, strict=True):
        yield *key, "", INTERCEPT, one.intercept
        for number, row in enumerate(zip(one.part_names, values.tolist(), strict=True), 1):
            yield *key, number, *row


def feature_rows(model: Any, items: Collection, top: int | None, **classes: Any) -> Iterator[Row]:
    found = explaining.explain(model, items, **classes)
    header, *keys = _keys(model, items, found)
    yield *header, "feature", "contribution"
    for key, one in zip(keys, found, strict=True):
        yield *key, INTERCEPT, one.intercept
        names, values = one.features
        kept = extremes(np.arange(len(names)), top)
        for feature, value in zip(kept.tolist(), values[kept].tolist(), strict=True):
            yield *key, names[feature], value
        if len(kept) < len(names):
            yield *key, OTHERS, float(np.delete(values, kept).sum())


def change_rows(model: Any, items: Collection, **classes: Any) -> Iterator[Row]:
    """A row for each position, and a column for each letter that it may become."""
    found = explaining.letter_effects(model, items, **classes)
    letters, (header, *keys) = found[0].letters if found else "", _keys(model, items, found)
    yield *header, "position", "letter", *(f"to_{new}" for new in letters)
    for key, one, text in zip(keys, found, items, strict=True):
        for number, (letter, row) in enumerate(zip(text, one.effects.tolist(), strict=True), 1):
            yield *key, number, letter, *row


def _class_cell(model: Any, label: Any) -> Row:
    return (label,) if hasattr(model, "classes_") else ()


def _keys(model: Any, items: Collection, found: Sequence[Any]) -> list[Row]:
    """The first cells of the header and of each item. Ids may repeat, so records are numbered."""
    skipped = [record.position for record in items.skipped]
    numbers = np.delete(np.arange(len(items) + len(skipped)) + 1, skipped).tolist()
    keys = [("record", "id", *_class_cell(model, "class"))]
    for number, name, one in zip(numbers, items.ids, found, strict=True):
        keys.append((number, name, *_class_cell(model, one.of)))
    return keys
