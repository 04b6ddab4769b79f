"""The report of ``explain``."""

from functools import partial
from typing import Any

import numpy as np

from structsim.data.collection import Collection
from structsim.io.measure_text import format_measure
from structsim.learn import explaining
from structsim.measures.explanation.results import Explanation
from structsim.messages import quoted, silenced
from structsim.report.cards import picture, title_of
from structsim.report.items import contributions, feature_bars
from structsim.report.page import Card, Page, Section
from structsim.report.style import feature_name

_MOST_RECORDS = 12
_MOST_CLASSES = 6
_TOP = 8
_SUBTREES = (
    "A feature is a node's label, followed in brackets by its neighbours, out to as many steps as "
    "its level."
)


def explanation_page(
    name: str, model: Any, items: Collection | None, of: Any, against: Any
) -> Page:
    classes = [of]
    if of is None and hasattr(model, "classes_"):
        classes = model.classes_.tolist()[0 if explaining.has_many_classes(model) else 1 :]
    sentences, cards = [], []
    for own in classes[:_MOST_CLASSES]:
        ranking = explaining.feature_weights(model, _TOP, of=own, against=against)
        effect = "raises the value" if own is None else f"speaks for the class {quoted(own)}"
        if ranking.names:
            sentences.append(f"What most {effect} is {feature_name(ranking.names[0])}.")
        drawn = picture(partial(feature_bars, ranking, _TOP), (8.6, 3.8))
        cards.append(Card("Weights", f"Red {effect}, and blue the opposite.", drawn, size="wide"))
    if len(classes) > _MOST_CLASSES:
        sentences.append(
            f"These are {_MOST_CLASSES} of {len(classes)} classes; --class picks another."
        )
    if sentences and " is level " in sentences[0]:
        sentences.append(_SUBTREES)
    sentences.append(f"Measure: {format_measure(model.measure_)}.")
    sections = [Section("The features that weigh most", cards=cards)]
    if items is not None and len(items):
        sections.append(_records(model, items, of, against))
    return Page(f"What {name} has learnt", sentences, sections)


def _records(model: Any, items: Collection, of: Any, against: Any) -> Section:
    shown = items[:_MOST_RECORDS]
    with silenced():  # the table has given the notes
        found = explaining.explain(model, shown, of=of, against=against)
    text = "Red adds to the value, and blue takes from it. Each picture has its own scale."
    if len(shown) < len(items):
        text += f" These are the first {len(shown)} of {len(items):,}."
    cards = [_card(title_of(items, n), shown[n], own) for n, own in enumerate(found)]
    return Section("Record by record", text, cards)


def _card(title: str, item: Any, found: Explanation) -> Card:
    of = "" if found.of is None else f" for the class {quoted(found.of)}"
    caption = f"value {found.value:.3g}{of}, of which {found.intercept:.3g} is the intercept"
    try:
        has_parts = bool(np.size(found.parts))
    except (TypeError, ValueError):  # the measure's features lie nowhere in particular
        has_parts = False
    if not has_parts:
        draw, inches, size = partial(feature_bars, found.features, 4), (8.6, 2.2), "wide"
    elif found.noun in ("molecules", "graphs"):
        draw, inches, size = partial(contributions, item, found), (4.2, 2.8), "half"
    else:
        draw, inches, size = partial(contributions, item, found), (8.6, 1.8), "wide"
    return Card(title, caption, picture(draw, inches), size=size)
