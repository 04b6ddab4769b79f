"""Explanations as users read them: named features, and a number for each part."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from structsim.data.ragged import Array, batches, owner_of
from structsim.engine.verbs import check_similarity
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.measures.explanation import by_feature, by_part
from structsim.measures.explanation.sums import WeightedSum
from structsim.measures.feature.measure import OCCURRENCES_PER_BATCH
from structsim.messages import check_integer, quoted

_OCCURRENCES_NAMED_TOGETHER = 2**14


class Ranking(NamedTuple):
    """Features, from the highest value to the lowest."""

    names: list[str]
    values: Array


class _Explained:
    """Items that are explained together. Parts wait until they are asked for."""

    def __init__(self, total: WeightedSum, items: Any) -> None:
        self.items, self.counter, self._workers = items, by_feature.counter_of(total), total.workers
        self.terms = by_feature.contributions(total, items)
        self._named: dict[int, Mapping[int, str]] = {}
        # A folded bit must be named after what this molecule sets it by, and not another.
        budget = 1 if getattr(self.counter, "bits", None) else _OCCURRENCES_NAMED_TOGETHER
        runs = batches(self.counter.occurrences(items), budget)
        self._starts = np.array([*(run.start for run in runs), len(items)])

    def names(self, item: int) -> Mapping[int, str]:
        """Those of a run of items, which share most of their features."""
        if (run := owner_of(self._starts, item)) not in self._named:
            some = self.items.part(slice(*self._starts[run : run + 2].tolist()))
            self._named[run] = self.counter.feature_names(some)
        return self._named[run]

    @functools.cached_property
    def parts(self) -> list[Array]:
        return by_part.spread(self.counter, self.items, self.terms, self._workers)


class Explanation:
    """One item's ``value``: the ``intercept`` plus the sum of ``parts``, or of ``features``.

    ``of`` is the class that a positive value speaks for, if there are classes.
    """

    def __init__(self, explained: _Explained, item: int, intercept: float, of: Any) -> None:
        self._explained, self._item = explained, item
        self._terms = explained.terms.rows(slice(item, item + 1))
        self.id: str = explained.items.ids[item]
        self.of, self.intercept, self.noun = of, intercept, explained.items.noun
        self.value = intercept + float(self._terms.values.sum())

    @property
    def parts(self) -> Array:
        """The contribution of each atom, node, position or element, in the item's own order."""
        return self._explained.parts[self._item]

    @property
    def part_names(self) -> list[str]:
        """Each part's element, label or letter."""
        return by_part.part_names(self._explained.items, self._item)

    @property
    def features(self) -> Ranking:
        """The contribution of each feature that the item holds."""
        ids, values = self._terms.ids[self._terms.columns], self._terms.values
        order = np.lexsort((ids, -values))
        return _ranking(ids[order], values[order], self._explained.names(self._item))

    def __repr__(self) -> str:
        of = "" if self.of is None else f" for {quoted(self.of)}"
        return f"<Explanation of item {quoted(self.id)}: {self.value:.4g}{of}>"


def explanations(
    total: WeightedSum, items: Any, intercept: float = 0.0, of: Any = None
) -> list[Explanation]:
    explained = _Explained(total, items)
    return [Explanation(explained, item, intercept, of) for item in range(len(items))]


def ranked_weights(total: WeightedSum, top: int | None) -> Ranking:
    counter = by_feature.counter_of(total)
    if top is not None:
        check_integer("top", top, 1)
    if not len(total.references):
        return Ranking([], np.zeros(0))
    ids, weights, holders = by_feature.weights_of(total)
    kept = extremes(np.lexsort((ids, -weights)), top)
    # Naming is slow, so only items that hold the kept features are gone through.
    items, names = total.references.part(np.unique(holders[kept])), dict[int, str]()
    for batch in batches(counter.occurrences(items), OCCURRENCES_PER_BATCH) if len(kept) else ():
        names.update(counter.feature_names(items.part(batch)))
    return _ranking(ids[kept], weights[kept], names)


def extremes(ordered: Array, top: int | None) -> Array:
    """The first and the last ``top``."""
    return ordered if top is None else np.delete(ordered, np.s_[top:-top])


def _ranking(ids: Array, values: Array, names: Mapping[int, str]) -> Ranking:
    return Ranking([names.get(key, f"#{key:016x}") for key in ids.tolist()], values)


def explain_similarity(measure: Measure, first: Any, second: Any) -> tuple[Explanation, ...]:
    """``measure(first, second)``, shared out over the first item, and again over the second.

    >>> from structsim import Jaccard, Spectrum
    >>> explain_similarity(Jaccard(), {"a", "b"}, {"b"})[0].features
    Ranking(names=['b', 'a'], values=array([0.5, 0. ]))
    >>> explain_similarity(Spectrum(k=2), "abc", "xab")[1].parts
    array([0. , 0.5, 0.5])
    """
    check_similarity(measure)
    pair, workers = measure.collect([first, second]), Workers(1)
    measure, sides = measure.resolved(pair, workers), (pair[:1], pair[1:])
    totals = [WeightedSum(measure, other, np.ones(1), workers) for other in sides[::-1]]
    if not measure.is_symmetric:
        # Seen from the second item, the pair has another factor.
        forward, backward = (total(side) for total, side in zip(totals, sides, strict=True))
        totals[1].weights[:] = forward / np.where(backward, backward, 1)
    return tuple(explanations(total, side)[0] for total, side in zip(totals, sides, strict=True))
