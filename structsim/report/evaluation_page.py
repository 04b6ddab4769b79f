"""The report of ``evaluate``."""

import copy
from collections import Counter
from functools import partial
from typing import Any

import numpy as np

from structsim.data.collection import Collection
from structsim.io.measure_text import format_measure
from structsim.io.summaries import SCORE_NAMES, Report, duplicate_lines, figure
from structsim.learn.results import Evaluation
from structsim.measures.base import Measure
from structsim.messages import quoted
from structsim.report import scores, style
from structsim.report.cards import item_card, map_section, picture
from structsim.report.page import Card, Page, Section

_MOST_MISTAKES = 8


def evaluation_page(name: str, report: Report, scored: Collection, threads: int | None) -> Page:
    """Of several measures, the page is about the best."""
    key, sign = ("accuracy", 1) if report.results[0].classes else ("rmse", -1)
    best = int(np.argmax([sign * own.scores[key].mean for own in report.results]))
    result = report.results[best]
    measure, tuned = _as_tuned(report.measures[best], result)
    sentences = _sentences(result, scored.noun)
    if report.results[1:]:
        sentences.append(
            f"That is the best of {len(report.results)} measures, number {best + 1} in the table, "
            "and the pictures are of it. The best of several is a little flattered by the choice."
        )
    sentences.append(f"Task: {report.task(result)}. Model: {report.method(result)}.")
    sentences.append(f"Measure: {format_measure(measure)}{tuned}.")
    sentences += [f"Duplicates: {line}." for _, line in duplicate_lines(result)]
    sections = [_score_table(report), Section("Predictions", cards=_pictures(result))]
    items = scored[result.positions]
    if not (hasattr(scored, "matrix") and result.test_items):
        colouring = (style.by_class if result.classes else style.by_amount)(result.truth)
        what = "true class" if result.classes else "measured value"
        sections.append(map_section(measure, items, result.truth, colouring, what, threads))
    return Page(f"Evaluation of {name}", sentences, sections + _mistakes(result, items))


def _as_tuned(measure: Measure, result: Evaluation) -> tuple[Measure, str]:
    """With the settings that most folds chose."""
    known = measure.get_params()
    choices = Counter(tuple((k, v) for k, v in own.items() if k in known) for own in result.chosen)
    [(settings, folds)] = choices.most_common(1)
    if not settings:
        return measure, ""
    how = ", as tuned"
    if len(result.chosen) > 1:
        how = f", as {folds} of {len(result.chosen)} folds chose it"
    return copy.copy(measure).set_params(**dict(settings)), how


def _sentences(result: Evaluation, noun: str) -> list[str]:
    found, trivial = result.scores, result.baseline
    if not result.classes:
        return [
            f"For {noun} that the model has not seen, its predictions are off by "
            f"{found['mae'].mean:.3g} on average.",
            f"Always predicting the mean is off by {trivial['mae'].mean:.3g}.",
        ]
    sentences = [
        f"On {noun} that it has not seen, the model gets {found['accuracy'].mean:.1%} right.",
        f"Always naming the commonest class gets {trivial['accuracy'].mean:.1%} right.",
    ]
    if result.positive is not None and "roc_auc" in found:
        sentences[1] += (
            f" Given one of the class {quoted(result.positive)} and one of the other, the model "
            f"ranks them correctly {found['roc_auc'].mean:.1%} of the time (ROC AUC)."
        )
    return sentences


def _score_table(report: Report) -> Section:
    first = report.results[0]
    trivial = {"commonest class" if first.classes else "the mean": first.baseline}
    if first.length_baseline:
        trivial["length alone"] = first.length_baseline
    several = len(report.measures) > 1
    names = [f"measure {n + 1}" if several else "the model" for n in range(len(report.measures))]
    table = [["score", *names, *trivial]]
    for name in first.scores:
        own = [result.scores[name] for result in report.results]
        cells = [f"{figure(s.mean)} ({figure(s.low or 0)} to {figure(s.high or 0)})" for s in own]
        cells += [figure(baseline[name].mean) for baseline in trivial.values()]
        table.append([SCORE_NAMES.get(name, name), *cells])
    text = "In brackets: the 95% interval, by the bootstrap."
    if several:
        for number, measure in enumerate(report.measures, 1):
            text += f" Measure {number}: {format_measure(measure)}."
    return Section("Scores", text, table=table)


def _pictures(result: Evaluation) -> list[Card]:
    are_small = len(result.classes or ()) in (2, 3)
    size, inches = ("third", (3.0, 2.9)) if are_small else ("half", (4.4, 3.8))

    def card(draw: Any, title: str, caption: str) -> Card:
        return Card(title, caption, picture(partial(draw, result), inches), size=size)

    if not result.classes:
        caption = "Perfect predictions lie on the dashed line."
        return [card(scores.predicted_against_measured, "Predicted against measured", caption)]
    matrix = card(scores.confusion_matrix, "Confusion matrix", "Right answers lie on the diagonal.")
    if "roc_auc" not in result.scores:
        return [matrix]
    remarks = " All folds are pooled." if len(result.chosen) > 1 else ""
    if len(result.classes) > len(style.PALETTE):
        remarks += f" The {len(style.PALETTE)} largest classes."
    return [
        matrix,
        card(scores.roc_curve, "ROC curve", f"Better is nearer the top left.{remarks}"),
        card(scores.pr_curve, "Precision and recall", f"Better is nearer the top right.{remarks}"),
    ]


def _mistakes(result: Evaluation, items: Collection) -> list[Section]:
    """A wrong class is the larger a mistake, the surer the model was of it."""
    truth, predictions, decisions = result.truth, result.predictions, result.decisions
    show: Any = style.short
    if decisions is None:
        errors, show = np.abs(truth - predictions), partial(style.number, among=truth)
    else:
        sureness = decisions.max(axis=1) if decisions.ndim == 2 else abs(decisions)
        errors = np.where(truth != predictions, sureness - sureness.min() + 1, 0)
    cards = [
        item_card(items, n, f"is {show(truth[n])}, predicted {show(predictions[n])}")
        for n in np.argsort(-errors, kind="stable")[:_MOST_MISTAKES]
        if errors[n]
    ]
    text = "These are worth a look: a wrong target often shows up here."
    return [Section("The largest mistakes", text, cards)] if cards else []
