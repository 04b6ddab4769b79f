"""Measures built from other measures, by the operations that keep a kernel a kernel."""

import contextlib
import numbers
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.collection import Collection
from structsim.data.objects import Objects
from structsim.data.ragged import Array
from structsim.data.strings import ALPHABETS, Strings
from structsim.data.vectors import Vectors
from structsim.engine.contract import Comparison
from structsim.engine.verbs import check_measure, check_similarity, collect_both
from structsim.engine.workers import Workers
from structsim.measures.base import Measure, sides
from structsim.measures.comparisons import (
    Combined,
    Mapped,
    Repeated,
    Spread,
    raise_to,
    refusing_overflow,
)
from structsim.messages import check_choice, check_function, check_integer, check_positive, quoted

_MOST_STORED_CELLS = 2**25


def compare_items(measure: Measure, x: Any, y: Any | None, workers: Workers) -> Comparison:
    """``compare``, for items that the measure has not collected itself."""
    return measure.compare(*collect_both(measure, x, y), workers)


def as_parts(parts: list[Any], measure: Measure, alphabet: str | None) -> list[Any]:
    """Pieces of items as the measure takes them: text in an alphabet, and numbers as vectors."""
    if alphabet is not None and all(isinstance(part, str) for part in parts):
        return list(Strings(parts, alphabet))
    if parts and all(isinstance(part, numbers.Real | str) for part in parts):
        with contextlib.suppress(ValueError, TypeError):
            if isinstance(measure.collect(np.zeros((1, 1))), Vectors) and not (
                isinstance(parts[0], str) and _takes_text(measure)
            ):
                return [[float(part)] for part in parts]
    return parts


def _takes_text(measure: Measure) -> bool:
    with contextlib.suppress(ValueError, TypeError):
        return len(measure.collect(["a"])) == 1
    return False


def compare_within(
    measure: Measure, collections: Sequence[Any], masks: list[Array], workers: Workers
) -> Comparison:
    """Compare only the items that each side's mask keeps. Any other gives 0."""
    kept = [items[mask] for items, mask in zip(collections, masks, strict=True) if mask.any()]
    # What only one side keeps adds to no pair, but still has its own values.
    inner = (
        compare_items(measure, kept[0], kept[1] if kept[1:] else None, workers) if kept else None
    )
    return Spread(inner, masks[0], masks[-1])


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

    def _change(self, tile: Array) -> None:
        raise NotImplementedError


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


@dataclass
class ZeroExtension(Measure):
    """``measure`` where ``domain(item)`` is true of both items, and otherwise 0.

    The measure never sees the other items, so they may be anything, such as None.

    >>> from structsim import Spectrum
    >>> ZeroExtension(Spectrum(k=1), bool)("ab", None)
    0.0
    """

    measure: Measure
    domain: Callable[[Any], Any]

    takes = Objects

    def check(self) -> None:
        check_similarity(self.measure)
        check_function("domain", self.domain)

    @property
    def is_psd(self) -> bool:
        return self.measure.is_psd

    @property
    def is_normalized(self) -> bool:
        return self.measure.is_normalized

    def inner_items(self, items: Any) -> Any:
        collection = self.collect(items)
        return collection[self._mask(collection)]

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        collections = sides(x, y)
        return compare_within(self.measure, collections, [*map(self._mask, collections)], workers)

    def _mask(self, items: Collection) -> Array:
        return np.array([bool(self.domain(item)) for item in items], bool)


@dataclass
class Part(Measure):
    """``measure`` on one part of each record: ``record[key]``, of a tuple, dictionary or row.

    Add or multiply several for a kernel on whole records. A part that many records share is
    compared once. ``alphabet`` says that a part's text is DNA or protein.

    >>> from structsim import Jaccard, Spectrum
    >>> (Part(0, Jaccard()) * Part(1, Spectrum(k=1)))(({1, 2}, "aa"), ({1}, "ab"))
    1.0
    """

    key: Any
    measure: Measure
    alphabet: str | None = None

    takes = Objects

    def check(self) -> None:
        check_measure(self.measure)
        if self.alphabet is not None:
            check_choice("alphabet", self.alphabet, ALPHABETS)

    @property
    def is_distance(self) -> bool:
        return self.measure.is_distance

    @property
    def is_psd(self) -> bool:
        return self.measure.is_psd

    @property
    def is_metric(self) -> bool:
        return self.measure.is_metric

    @property
    def is_euclidean(self) -> bool:
        return self.measure.is_euclidean

    @property
    def is_normalized(self) -> bool:
        return self.measure.is_normalized

    def as_distance(self) -> Measure:
        return Part(self.key, self.measure.as_distance(), self.alphabet)

    def inner_items(self, items: Any) -> Objects:
        records, parts = self.collect(items), []
        for name, record in zip(records.ids, records, strict=True):
            try:
                if isinstance(record, str):
                    raise TypeError
                parts.append(record[self.key])
            except (LookupError, TypeError):
                raise ValueError(
                    f"item {quoted(name)} has no part {self.key!r}, since it is {quoted(record)}: "
                    "give each item as a tuple or a dictionary that has one"
                ) from None
        return Objects(as_parts(parts, self.measure, self.alphabet), ids=records.ids)

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        parts = [self.inner_items(records) for records in sides(x, y)]
        firsts, places = zip(*map(_distinct, parts), strict=True)
        cells = len(firsts[0]) * len(firsts[-1])
        if cells > min(len(parts[0]) * len(parts[-1]) / 4, _MOST_STORED_CELLS):
            return compare_items(self.measure, parts[0], None if y is None else parts[-1], workers)
        kept = [side[first] for side, first in zip(parts, firsts, strict=True)]
        try:
            distinct = compare_items(
                self.measure, kept[0], None if y is None else kept[-1], workers
            )
        except (ValueError, TypeError):
            collect_both(self.measure, parts[0], parts[-1])  # names a bad item by its own place
            raise
        return Repeated(distinct, places, y is None and self.is_symmetric, workers)


def _distinct(parts: Objects) -> tuple[Array, Array]:
    """Where each distinct text or object first stands, and which of them each part is."""
    seen: dict[Any, int] = {}
    keys = (part if isinstance(part, str) else id(part) for part in parts)
    places = np.array([seen.setdefault(key, len(seen)) for key in keys])
    return np.unique(places, return_index=True)[1], places
