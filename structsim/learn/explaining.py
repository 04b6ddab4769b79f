"""Why a kernel model decides as it does."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.workers import Workers
from structsim.learn.linear import LinearSVM, Mapped
from structsim.learn.regression import GaussianProcessRegressor, KernelRidge
from structsim.learn.svc import Classifier
from structsim.learn.svm import Machine
from structsim.measures.explanation.by_change import (
    LetterEffects,
    check_changeable,
    effects_of_changes,
)
from structsim.measures.explanation.results import (
    Explanation,
    Ranking,
    explanations,
    ranked_weights,
)
from structsim.measures.explanation.sums import WeightedSum
from structsim.messages import kind_of, quoted, silenced, suggestion

Result = TypeVar("Result")


class _Decision(NamedTuple):
    total: WeightedSum
    intercept: float
    of: Any


def explain(model: Any, X: Any, *, of: Any = None, against: Any = None) -> list[Explanation]:
    """Each item's decision value, shared out over its features and over its parts.

    A classifier's value speaks for the class ``of``: ``against`` one other, or on average against
    all others. By default it is the second of two classes, or the predicted one of more.

    >>> from structsim import Spectrum
    >>> model = KernelRidge(Spectrum(k=1)).fit(["a", "b"], [2, -4])
    >>> explain(model, ["aab"])[0].parts.round(9)
    array([ 1.,  1., -2.])
    """

    def run(decision: _Decision, items: Any) -> list[Explanation]:
        return explanations(_pruned(decision.total), items, decision.intercept, decision.of)

    return _by_decision(model, X, of, against, run)


def letter_effects(
    model: Any, X: Any, *, of: Any = None, against: Any = None
) -> list[LetterEffects]:
    """For each sequence, what every change of one letter does to the value of ``explain``.

    The effects are exact, and the measure need not count features.

    >>> from structsim import Spectrum
    >>> model = KernelRidge(Spectrum(k=1)).fit(["a", "b"], [2, -4])
    >>> letter_effects(model, ["a"])[0].effects.round(9)
    array([[ 0., -3.]])
    """

    def run(decision: _Decision, items: Any) -> list[LetterEffects]:
        check_changeable(items)
        # Text changes to the letters of the sum's items, which must be the same for every class.
        total = decision.total if items.alphabet == "text" else _pruned(decision.total)
        letters, effects = effects_of_changes(total, items)
        return [
            LetterEffects(name, decision.of, letters, own)
            for name, own in zip(items.ids, effects, strict=True)
        ]

    return _by_decision(model, X, of, against, run)


def feature_weights(
    model: Any, top: int | None = None, *, of: Any = None, against: Any = None
) -> Ranking:
    """The weight of each feature of the model's items; or the ``top`` highest and lowest.

    A weight is what the feature would contribute to an item that held nothing else.

    >>> from structsim import Spectrum
    >>> feature_weights(KernelRidge(Spectrum(k=1)).fit(["a", "b"], [2, -4])).names
    ['a', 'b']
    """
    check_explainable(model)
    if of is None and has_many_classes(model):
        raise ValueError(f"each of the {len(model.classes_)} classes has its own weights: pass of=")
    return ranked_weights(_pruned(_decision(model, model.items_, of, against).total), top)


def check_explainable(model: Any) -> None:
    if not isinstance(model, Machine | KernelRidge | GaussianProcessRegressor | Mapped):
        raise TypeError(
            f"{kind_of(model)} is no weighted sum of similarities, so it cannot be "
            "explained: fit an SVM, a ridge model or a Gaussian process"
        )
    model._check_fitted()
    if model.items_ is None:
        raise ValueError("the model has seen only a matrix: fit it on the items, with a measure")


def has_many_classes(model: Any) -> bool:
    return isinstance(model, Classifier | LinearSVM) and len(model.classes_) > 2


def _by_decision(
    model: Any, X: Any, of: Any, against: Any, run: Callable[[_Decision, Any], list[Result]]
) -> list[Result]:
    check_explainable(model)
    # As in predicting, cleaning or masking that the new items ask for reaches the model's too.
    items, reference = model._against(X)
    if not len(items):
        return []
    if of is not None or against is not None or not has_many_classes(model):
        return run(_decision(model, reference.items, of, against), items)
    with silenced():
        predicted = model.predict(items)
    results: dict[int, Result] = {}
    for label in np.unique(predicted).tolist():
        chosen = np.flatnonzero(predicted == label)
        found = run(_decision(model, reference.items, label, None), items[chosen])
        results.update(zip(chosen.tolist(), found, strict=True))
    return [results[item] for item in range(len(items))]


def _decision(model: Any, items: Any, of: Any, against: Any) -> _Decision:
    if isinstance(model, Classifier | LinearSVM):
        weights, intercept, of = _class_decision(model, of, against)
    elif of is not None or against is not None:
        raise ValueError("the model has no classes to choose from: name none")
    else:
        weights, intercept = np.ravel(model.dual_coef_), np.ravel(model.intercept_)[0]
    total = WeightedSum(model.measure_, items, weights, Workers(model.threads))
    return _Decision(total, float(intercept), of)


def _pruned(total: WeightedSum) -> WeightedSum:
    """Without the items whose weight is 0."""
    if total.weights.all():
        return total
    used = total.weights != 0
    return replace(total, references=total.references[used], weights=total.weights[used])


def _class_decision(model: Any, of: Any, against: Any) -> tuple[Array, float, Any]:
    """The mean of the class's decisions against its rivals, as weights and an intercept."""
    classes = model.classes_.tolist()
    if of is None and against is not None:
        raise ValueError("a class to be against needs one to be for: name both")
    own = 1 if of is None else _position(classes, of)
    rivals = range(len(classes)) if against is None else [_position(classes, against)]
    if isinstance(model, LinearSVM):
        return *_against_the_rest(model, own, None if against is None else rivals[0]), classes[own]
    first, second = np.triu_indices(len(classes), 1)
    signs = 1.0 * ((first == own) & np.isin(second, rivals))
    signs -= (second == own) & np.isin(first, rivals)
    if not signs.any():
        raise ValueError(f"the class {quoted(of)} cannot be against itself: name another")
    # Between two classes a decision speaks for the second, and among more for a pair's first.
    signs /= np.abs(signs).sum() * (-1 if len(classes) == 2 else 1)
    # A support vector has a coefficient for each class but its own.
    shares = np.zeros((len(classes) - 1, len(classes)))
    shares[second - 1, first] = shares[first, second] = signs
    weights = (np.repeat(shares, model.n_support_, axis=1) * model.dual_coef_).sum(axis=0)
    return weights, float(signs @ model.intercept_), classes[own]


def _against_the_rest(model: LinearSVM, own: int, rival: int | None) -> tuple[Array, float]:
    """Each class has one decision, so that between two classes is a difference."""
    if own == rival:
        raise ValueError("a class cannot be against itself: name another")
    if len(model.classes_) == 2:
        return model.dual_coef_ * (2 * own - 1), model.intercept_ * (2 * own - 1)
    signs = np.zeros(len(model.classes_))
    signs[own] = 1
    if rival is not None:
        signs[rival] = -1
    return model.dual_coef_ @ signs, model.intercept_ @ signs


def _position(classes: list[Any], label: Any) -> int:
    """A class may also be given as text, as on the command line."""
    names = list(map(str, classes))
    if label not in classes and label not in names:
        raise ValueError(f"there is no class {quoted(label)}: {suggestion(str(label), names)}")
    return (classes if label in classes else names).index(label)
