"""Results, in words."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from structsim.data.collection import Collection
from structsim.io.measure_text import format_measure
from structsim.measures.base import Measure
from structsim.messages import counted, quoted

if TYPE_CHECKING:
    from structsim.learn.clustering import Clustering
    from structsim.learn.results import Evaluation, Score

SCORE_NAMES = {
    "balanced_accuracy": "balanced",
    "f1": "F1",
    "roc_auc": "ROC AUC",
    "pr_auc": "PR AUC",
    "break_even": "break-even",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R2",
}
_MOST_SHOWN = 12


@dataclass
class Report:
    results: list["Evaluation"]
    measures: list[Measure]
    items: Collection
    repeats: int
    groups: str | None

    def as_json(self) -> str:
        """One measure gives one object. Several give a list of them, under "results"."""
        objects = [self._object(*entry) for entry in zip(self.results, self.measures, strict=True)]
        return json.dumps({"results": objects} if objects[1:] else objects[0], indent=2)

    def _object(self, result: "Evaluation", measure: Measure) -> dict[str, Any]:
        plain = ("task", "chosen", "items", "test_items", "blank_targets", "classes", "positive")
        content = {key: getattr(result, key) for key in plain}
        content |= {"measure": format_measure(measure), "model": result.model}
        content |= {"skipped": len(self.items.skipped), "duplicates": result.duplicates._asdict()}
        groups = {key: getattr(result, key) for key in ("scores", "baseline", "length_baseline")}
        if len(self.results) > 1:
            groups["difference"] = result.difference(self.results[0])
        for key, scores in groups.items():
            content[key] = scores and {name: score._asdict() for name, score in scores.items()}
        content["contingency"] = None if result.contingency is None else result.contingency.tolist()
        if result.positive is not None and "roc_auc" in result.scores:
            roc, pr = (
                [axis.tolist() for axis in c] for c in (result.roc_curve(), result.pr_curve())
            )
            content["roc_curve"] = {"false_positive_rate": roc[0], "true_positive_rate": roc[1]}
            content["pr_curve"] = {"recall": pr[0], "precision": pr[1]}
        return content

    def as_text(self) -> str:
        first = self.results[0]
        rows = [("task", self.task(first)), ("method", self.method(first)), *duplicate_lines(first)]
        for result, measure in zip(self.results, self.measures, strict=True):
            rows += [("", ""), ("measure", format_measure(measure)), *_scores(result, first)]
            rows += _contingency(result)
        return "\n".join(f"{name:<12}{value}".rstrip() for name, value in rows)

    def task(self, result: "Evaluation") -> str:
        classes = f" into {len(result.classes)} classes" if result.classes else ""
        if result.classes and len(result.classes) <= 6:
            classes += f" ({', '.join(map(quoted, result.classes))})"
        if result.positive is not None:
            classes += f"; {quoted(result.positive)} is positive"
        return f"{result.task} of {result.items:,} {self.items.noun}{classes}"

    def method(self, result: "Evaluation") -> str:
        if result.test_items:
            scored = counted(result.test_items, "test item")
            return f"{result.model}, tuned on those and scored on {scored}"
        repeats = f"{self.repeats} × " * (self.repeats > 1)
        grouped = f", grouped by {self.groups}" if self.groups else ""
        folds = len(result.chosen) // self.repeats
        return f"{result.model}, nested {repeats}{folds}-fold cross-validation{grouped}"


def _scores(result: "Evaluation", first: "Evaluation") -> Iterator[tuple[str, str]]:
    trivial = "commonest class" if result.classes else "the mean"
    for name, score in result.scores.items():
        spread = "" if result.test_items else f" +/- {figure(score.std)}"
        beside = f"{trivial} {figure(result.baseline[name].mean)}"
        if result.length_baseline:
            beside += f"; length alone {figure(result.length_baseline[name].mean)}"
        if result is not first:
            change = result.difference(first)[name]
            beside += f"; against the first {figure(change.mean)}{interval(change)}"
        yield (
            SCORE_NAMES.get(name, name),
            f"{figure(score.mean)}{spread}{interval(score)}  ({beside})",
        )


def interval(score: "Score") -> str:
    if score.low is None or score.high is None:
        return ""
    return f", 95% {figure(score.low)} to {figure(score.high)}"


def _contingency(result: "Evaluation") -> Iterator[tuple[str, str]]:
    if result.classes and result.contingency is not None and len(result.classes) <= _MOST_SHOWN:
        names = [quoted(name)[:11] for name in result.classes]
        width = max(len(str(result.contingency.max())), *map(len, names)) + 2
        yield "true \\ said", "".join(name.rjust(width) for name in names)
        for name, counts in zip(names, result.contingency.tolist(), strict=True):
            yield name, "".join(str(count).rjust(width) for count in counts)


def duplicate_lines(result: "Evaluation") -> Iterator[tuple[str, str]]:
    conflicting, leaked = result.duplicates
    if conflicting:
        groups, example = counted(len(conflicting), "group"), map(quoted, conflicting[0][:2])
        yield "duplicates", f"{groups} with conflicting targets, such as {' and '.join(example)}"
    if leaked:
        line = f"{counted(len(leaked), 'scored item')} with a copy in training"
        way_out = "" if result.test_items else "; --groups duplicates keeps them together"
        yield "duplicates", f"{line}, such as {quoted(leaked[0])}{way_out}"


def figure(value: float) -> str:
    if value == 0 or 0.001 <= abs(value) < 1e6:
        return f"{value:.3f}"
    return f"{value:.2g}" if 1e-4 <= abs(value) < 1 else f"{value:.2e}"


def cluster_lines(method: str, by: str, result: "Clustering", items: Collection) -> Iterator[str]:
    if result.merits:
        merits = ", ".join(f"{count}: {figure(merit)}" for count, merit in result.merits.items())
        yield f"{by} by number of clusters: {merits}"
    clustered = result.labels >= 0
    sizes = np.bincount(result.labels[clustered])
    line = f"{method}: {counted(len(np.flatnonzero(sizes)), 'cluster')}"
    if not clustered.all():
        line += f", and {counted(int(np.sum(~clustered)), 'item')} of noise (-1)"
    if np.count_nonzero(sizes) > 1:
        line += f"; mean silhouette {figure(result.silhouettes[clustered].mean())}"
    yield line
    for number in np.argsort(-sizes, kind="stable")[: min(_MOST_SHOWN, np.count_nonzero(sizes))]:
        medoid = quoted(items.ids[result.medoids[number]])
        yield f"cluster {number}: {counted(sizes[number], 'item')}, medoid {medoid}"
