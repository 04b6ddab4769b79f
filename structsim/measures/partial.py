"""Measures that show another only some of the items, or one part of each."""

import contextlib
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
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
from structsim.measures.algebra import compare_items
from structsim.measures.base import Measure, sides
from structsim.measures.comparisons import (
    Repeated,
    Spread,
    ZeroDiagonal,
)
from structsim.measures.remembering import remembered
from structsim.messages import check_choice, check_function, quoted

_MOST_STORED_CELLS = 2**25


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
    measure: Measure, selections: Sequence[tuple[Array, Any]], workers: Workers
) -> Comparison:
    """Each side is a mask and the items that it keeps. Any other item gives 0."""
    kept = [items for mask, items in selections if mask.any()]
    # What only one side keeps adds to no pair, but still has its own values.
    inner = (
        compare_items(measure, kept[0], kept[1] if kept[1:] else None, workers) if kept else None
    )
    return Spread(inner, selections[0][0], selections[-1][0])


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
        return self._selected(self.collect(items))[1]

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        selections = [
            remembered(self, "select", items, partial(self._selected, items))
            for items in sides(x, y)
        ]
        return compare_within(self.measure, selections, workers)

    def _selected(self, items: Collection) -> tuple[Array, Collection]:
        mask = np.array([bool(self.domain(item)) for item in items], bool)
        return mask, items[mask]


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
        split = [
            remembered(self, "split", records, partial(self._split, records))
            for records in sides(x, y)
        ]
        parts, kept, places = zip(*split, strict=True)
        if len(kept[0]) * len(kept[-1]) > min(
            len(parts[0]) * len(parts[-1]) / 4, _MOST_STORED_CELLS
        ):
            return compare_items(self.measure, parts[0], None if y is None else parts[-1], workers)
        # A part that two records share is not an item with itself, whose distance is 0 by rule.
        columns = kept[-1] if y is not None or self.is_distance else None
        if columns is kept[0]:
            columns = columns[:]
        try:
            distinct = compare_items(self.measure, kept[0], columns, workers)
        except (ValueError, TypeError):
            collect_both(self.measure, parts[0], parts[-1])  # names a bad item by its own place
            raise
        repeated = Repeated(distinct, places, y is None and self.is_symmetric, workers)
        return ZeroDiagonal(repeated) if y is None and self.is_distance else repeated

    def _split(self, records: Collection) -> tuple[Objects, Objects, Array]:
        """The parts; each distinct text or object among them; and which of those each part is."""
        parts, seen = self.inner_items(records), dict[Any, int]()
        keys = (part if isinstance(part, str) else id(part) for part in parts.values)
        places = np.array([seen.setdefault(key, len(seen)) for key in keys])
        is_first = np.diff(np.maximum.accumulate(places), prepend=-1) > 0
        return parts, parts[is_first], places
