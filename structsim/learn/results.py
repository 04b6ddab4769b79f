"""What an evaluation found."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata

from structsim.data.ragged import Array, batches
from structsim.data.strings import Strings
from structsim.learn.problem import Problem
from structsim.learn.scores import Prediction, decisions_for
from structsim.learn.search import quiet_folds
from structsim.learn.tasks import Classification, Split, Task

_MOST_WEIGHTS = 2**24


class Score(NamedTuple):
    """The mean and standard deviation over the outer folds, and the mean's 95% interval."""

    mean: float
    std: float
    low: float | None = None
    high: float | None = None


class Duplicates(NamedTuple):
    """The ids of equal items whose targets differ, and of scored items with a copy in training."""

    conflicting: list[list[str]]
    leaked: list[str]


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """``baseline`` scores the commonest class or the mean, and for strings ``length_baseline``
    scores a linear model on the rank of their length. ``chosen`` has each fold's settings.

    ``positions``, ``folds``, ``truth``, ``predictions`` and ``decisions`` are of the scored items,
    as first scored. So is the ``contingency`` table, whose rows are the true classes.
    """

    task: str
    model: str
    scores: dict[str, Score]
    baseline: dict[str, Score]
    length_baseline: dict[str, Score] | None
    chosen: list[dict[str, Any]]
    items: int
    test_items: int
    blank_targets: int
    duplicates: Duplicates
    classes: list[Any] | None
    positive: Any
    contingency: Array | None
    positions: Array
    folds: Array
    truth: Array
    predictions: Array
    decisions: Array | None
    # For each score and fold: the value itself, and then one for each bootstrap sample.
    samples: dict[str, Array]

    def __repr__(self) -> str:
        shown = [name for name in ("accuracy", "roc_auc", "rmse", "r2") if name in self.scores]
        scores = ", ".join(f"{name} {self.scores[name].mean:.3g}" for name in shown)
        return f"<Evaluation: {self.task} of {self.items:,} items by {self.model}; {scores}>"

    def difference(self, other: "Evaluation") -> dict[str, Score]:
        """These scores less another's on the same folds, with paired intervals."""
        if not np.array_equal(self.folds, other.folds) or any(
            self.samples[name].shape != np.shape(other.samples.get(name, 0))
            for name in self.samples
        ):
            raise ValueError("the two were not scored on the same folds: use learn.compare")
        return _scores({name: own - other.samples[name] for name, own in self.samples.items()})

    def roc_curve(self, positive: Any = None) -> tuple[Array, Array]:
        """The false and true positive rates of one class against the rest, over all folds."""
        from sklearn.metrics import roc_curve

        return tuple(roc_curve(*self._ranked(positive))[:2])

    def pr_curve(self, positive: Any = None) -> tuple[Array, Array]:
        """Recall and precision."""
        from sklearn.metrics import precision_recall_curve

        precision, recall, _ = precision_recall_curve(*self._ranked(positive))
        return recall[::-1], precision[::-1]

    def _ranked(self, positive: Any) -> tuple[Array, Array]:
        positive = self.positive if positive is None else positive
        if self.classes is None or self.decisions is None or positive not in self.classes:
            raise ValueError("a curve is of one class against the rest: name one of the classes")
        decisions = decisions_for(self.decisions, self.classes.index(positive))
        return self.truth == positive, rankdata(decisions)


def summarize(
    problem: Problem,
    outer: list[Split],
    predictions: list[Prediction],
    chosen: list[dict[str, Any]],
    copies: Array,
    groups: Array | None,
    bootstrap: int,
    seed: int,
) -> Evaluation:
    task = problem.task
    scored, firsts = np.unique(np.concatenate([split[1] for split in outer]), return_index=True)
    weights = _bootstrap_weights(len(task.target), scored, groups, bootstrap, seed)
    samples = _samples(task, outer, predictions, weights)
    baseline = _samples(task, outer, [task.trivial(split) for split in outer], weights[:1])
    truth, values = task.target[scored], np.concatenate([p.values for p in predictions])[firsts]
    classes = positive = contingency = decisions = None
    if isinstance(task, Classification):
        contingency = np.zeros((len(task.classes),) * 2, int)
        np.add.at(contingency, (truth, values), 1)
        decisions = np.concatenate([p.decisions for p in predictions])[firsts]
        classes, truth, values = task.classes.tolist(), task.classes[truth], task.classes[values]
        positive = None if task.positive is None else classes[task.positive]
    return Evaluation(
        task.name,
        problem.model_name,
        _scores(samples),
        _scores(baseline),
        _length_baseline(problem, outer, weights[:1]),
        chosen,
        problem.size,
        len(problem.new_kept),
        problem.all_items - problem.size,
        _duplicates(problem, copies, outer),
        classes,
        positive,
        contingency,
        np.concatenate([problem.kept, problem.new_kept])[scored],
        np.repeat(range(len(outer)), [len(split[1]) for split in outer])[firsts],
        truth,
        values,
        decisions,
        samples,
    )


def _bootstrap_weights(
    items: int, scored: Array, groups: Array | None, count: int, seed: int
) -> Array:
    """A row of ones, and then how often each sample draws each scored item, or its whole group."""
    units = np.unique(scored if groups is None else groups[scored], return_inverse=True)[1]
    count, random = min(count, max(200, _MOST_WEIGHTS // items)), np.random.default_rng(seed)
    weights, size = np.zeros((count + 1, items), np.uint8), units.max() + 1
    weights[0] = 1
    for rows in batches(np.full(count, size), 2**18) if count else ():
        starts = size * np.arange(rows.stop - rows.start)[:, None]
        draws = starts + random.integers(size, size=(len(starts), size))
        times = np.bincount(draws.ravel(), minlength=draws.size).astype(np.uint8).reshape(-1, size)
        weights[1:][rows, scored] = times[:, units]
    return weights


def _samples(
    task: Task, splits: list[Split], predictions: list[Prediction], weights: Array
) -> dict[str, Array]:
    folds = [
        task.scores(split[1], p, weights) for split, p in zip(splits, predictions, strict=True)
    ]
    return {name: np.array([fold[name] for fold in folds]) for name in task.score_names}


def _scores(samples: dict[str, Array]) -> dict[str, Score]:
    """A fold that lacks a class is left out of the scores that need it."""
    scores = {}
    for name, values in samples.items():
        known = np.isfinite(values)
        if known[:, 0].any():
            own, folds = values[known[:, 0], 0], known[:, 1:].sum(axis=0)
            means = np.nansum(values[:, 1:], axis=0)[folds > 0] / folds[folds > 0]
            interval = np.quantile(means, (0.025, 0.975)).tolist() if len(means) else []
            scores[name] = Score(float(own.mean()), float(own.std()), *interval)
    return scores


def _length_baseline(problem: Problem, splits: list[Split], ones: Array) -> dict[str, Score] | None:
    if not isinstance(problem.items, Strings):
        return None
    sides = [items for items in (problem.items, problem.new_items) if items is not None]
    lengths = np.concatenate([items.ungapped().sizes for items in sides])
    ranks = rankdata(lengths) / len(lengths) - 0.5
    with quiet_folds:
        predictions = [problem.task.from_number(ranks, split) for split in splits]
    return _scores(_samples(problem.task, splits, predictions, ones))


def _duplicates(problem: Problem, copies: Array, splits: list[Split]) -> Duplicates:
    if problem.items is None:
        return Duplicates([], [])
    sides = [items for items in (problem.items, problem.new_items) if items is not None]
    ids, target = np.concatenate([items.ids for items in sides]), problem.task.target
    conflicting: dict[int, list[str]] = {}
    for place in np.flatnonzero(np.isin(copies, copies[target != target[copies]])):
        conflicting.setdefault(copies[place], []).append(ids[place])
    leaked = [scored[np.isin(copies[scored], copies[known])] for known, scored in splits]
    return Duplicates(list(conflicting.values()), ids[np.unique(np.concatenate(leaked))].tolist())
