"""Measures built from other measures, by the operations that keep a kernel a kernel."""

import contextlib
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.collection import Collection
from structsim.data.objects import Objects
from structsim.data.ragged import Array
from structsim.engine.contract import Comparison
from structsim.engine.verbs import check_measure, check_similarity, collect_both
from structsim.engine.workers import Workers
from structsim.measures.base import Measure
from structsim.measures.comparisons import (
    Combined,
    Mapped,
    raise_to,
    refusing_overflow,
)
from structsim.measures.remembering import remembered
from structsim.messages import check_integer, check_positive


def compare_items(measure: Measure, x: Any, y: Any | None, workers: Workers) -> Comparison:
    """``compare``, for items that the measure has not collected itself."""
    return measure.compare(*collect_sides(measure, x, y), workers)


def collect_sides(measure: Measure, x: Any, y: Any | None) -> tuple[Collection, Collection | None]:
    """``collect_both``, but items with a memo are converted once, if they can be on their own."""
    if y is not None and y.memo is not None and x.is_untyped and y.is_untyped:
        with contextlib.suppress(ValueError, TypeError):
            y_alone = remembered(measure, "collect", y, lambda: measure.collect(y))
            return collect_both(measure, x, y_alone)
    return collect_both(measure, x, y)


def _taken_by(measure: Measure) -> type | None:
    """The one collection that a measure, or all that it wraps, reads items as."""
    if type(measure).collect is Measure.collect:
        return getattr(measure, "takes", None)
    if not type(measure).collect.__module__.startswith("structsim."):
        return None
    kinds = set(map(_taken_by, measure.inner_measures().values()))
    return kinds.pop() if len(kinds) == 1 else None


@dataclass(repr=False)
class _Binary(Measure):
    first: Measure
    second: Measure

    @property
    def is_psd(self) -> bool:
        return self.first.is_psd and self.second.is_psd

    def collect(self, items: Any, like: Any = None) -> Collection:
        """Each of the two gets to see what it would see alone."""
        if isinstance(items, Iterator):
            items = list(items)
        if like is not None and like.is_untyped:
            return items if isinstance(items, Collection) else Objects(items)
        if _taken_by(self) is not None:
            return self.first.collect(items, None if like is None else self.first.collect(like))
        first, second = (
            measure.collect(items, None if like is None else measure.collect(like))
            for measure in (self.first, self.second)
        )
        return first if type(first) is type(second) else Objects.of(items, like)

    def _compare_both(self, x: Any, y: Any | None, workers: Workers) -> list[Comparison]:
        return [compare_items(measure, x, y, workers) for measure in (self.first, self.second)]


@dataclass(repr=False)
class Sum(_Binary):
    """What ``first + second`` returns, for two similarities or two distances."""

    def check(self) -> None:
        check_measure(self.first)
        check_measure(self.second)
        if self.first.is_distance != self.second.is_distance:
            raise TypeError(
                f"cannot add {self.first!r} and {self.second!r}, since only one is a distance: "
                "make a kernel of it with RBF"
            )

    @property
    def is_distance(self) -> bool:
        return self.first.is_distance

    @property
    def is_metric(self) -> bool:
        return self.first.is_metric and self.second.is_metric if self.is_distance else self.is_psd

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        return Combined(self._compare_both(x, y, workers))

    def __repr__(self) -> str:
        return f"({self.first!r} + {self.second!r})"


@dataclass(repr=False)
class Product(_Binary):
    """What ``first * second`` returns, for two similarities."""

    def check(self) -> None:
        check_similarity(self.first)
        check_similarity(self.second)

    @property
    def is_normalized(self) -> bool:
        return self.first.is_normalized and self.second.is_normalized

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        return Combined(self._compare_both(x, y, workers), np.multiply)

    def __repr__(self) -> str:
        return f"({self.first!r} * {self.second!r})"


@dataclass(repr=False)
class _Unary(Measure):
    measure: Measure

    @property
    def is_psd(self) -> bool:
        return self.measure.is_psd

    def collect(self, items: Any, like: Any = None) -> Collection:
        return self.measure.collect(items, like)

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        return Mapped(self.measure.compare(x, y, workers), self._change)

    @abstractmethod
    def _change(self, tile: Array) -> None:
        """From the inner measure's values to this one's, in place."""


@dataclass(repr=False)
class Scaled(_Unary):
    """What ``factor * measure`` returns, for a positive factor."""

    factor: float = 1.0

    def check(self) -> None:
        check_measure(self.measure)
        check_positive("a measure's factor", self.factor)

    @property
    def is_distance(self) -> bool:
        return self.measure.is_distance

    @property
    def is_metric(self) -> bool:
        return self.measure.is_metric if self.is_distance else self.is_psd

    @property
    def is_euclidean(self) -> bool:
        return self.measure.is_euclidean if self.is_distance else self.is_psd

    def as_distance(self) -> Measure:
        """The inner kernel may know its distances to more digits than its values give."""
        if self.is_distance or self.measure.is_normalized:
            return super().as_distance()
        return Scaled(self.measure.as_distance(), self.factor**0.5)

    def _change(self, tile: Array) -> None:
        with refusing_overflow():
            tile *= float(self.factor)

    def __repr__(self) -> str:
        return f"({self.factor} * {self.measure!r})"


@dataclass(repr=False)
class Power(_Unary):
    """What ``measure ** exponent`` returns. Only whole powers keep a kernel a kernel."""

    exponent: int = 2

    def check(self) -> None:
        check_similarity(self.measure)
        check_integer("a kernel's exponent", self.exponent, 1)

    @property
    def is_normalized(self) -> bool:
        return self.measure.is_normalized

    def _change(self, tile: Array) -> None:
        raise_to(tile, self.exponent)

    def __repr__(self) -> str:
        return f"({self.measure!r} ** {self.exponent})"
