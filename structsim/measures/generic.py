"""Measures for items of any kind: the constant and delta kernels, and a user's own functions."""

import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.collection import Collection, as_numbers
from structsim.data.labels import BadLabelError, Labels
from structsim.data.objects import Objects
from structsim.data.ragged import Array
from structsim.data.sets import Sets
from structsim.data.strings import Strings
from structsim.engine.contract import Comparison
from structsim.engine.workers import Workers
from structsim.measures.comparisons import ZeroDiagonal
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.measure import FeatureMeasure
from structsim.measures.pair import PairMeasure, Prepared
from structsim.measures.set.coefficients import Jaccard
from structsim.messages import check_choice, check_flag, check_function, check_positive, quoted

_KINDS = ("similarity", "kernel", "distance", "metric")


@dataclass
class Constant(PairMeasure[Any]):
    """The same positive value for every pair. ``kernel + 1`` adds one.

    >>> Constant(2)("anything", [1, 2])
    2.0
    """

    value: float = 1.0

    takes = Objects
    lanes = 64

    def check(self) -> None:
        check_positive("a constant kernel's value", self.value)

    @property
    def is_psd(self) -> bool:
        return True

    def prepare(self, items: Collection, workers: Workers) -> Prepared:
        return Prepared(None, 0, len(items))

    def pairs(self, x: Prepared, y: Prepared) -> Array:
        return np.full((len(x), len(y)), self.value, float)

    def seconds_per_pair(self, x: Collection, y: Collection) -> float:
        return 1e-9


@dataclass
class Delta(FeatureMeasure[Any]):
    """1 if two vectors, strings, sets or labels are equal, and otherwise 0.

    >>> Delta()([1, 2], [1, 2]), Delta()("a", "b")
    (1.0, 0.0)
    """

    takes = Objects

    def count(self, items: Collection) -> Counts:
        return Counts.tally(self.labels(items).hashes(), np.arange(len(items) + 1))

    def count_all(self, items: Collection, workers: Workers) -> Counts:
        return self.count(items)

    def feature_names(self, items: Collection) -> Mapping[int, str]:
        labels = self.labels(items)
        return dict(zip(labels.value_hashes.tolist(), map(str, labels.values), strict=True))

    def labels(self, items: Collection) -> Labels:
        values = items.folded() if isinstance(items, Strings) else list(items)
        try:
            return Labels.of([_content(value) for value in values])
        except BadLabelError as error:
            raise ValueError(f"item {quoted(items.ids[error.position])}: {error}") from None


def _content(value: Any) -> Any:
    if isinstance(value, Counter) and set(value.values()) <= {0, 1}:
        return set(+value)
    if isinstance(value, Mapping):
        return frozenset(pair for pair in value.items() if pair[1] != 0)
    return Strings([value]).folded()[0] if hasattr(value, "alphabet") else value


@dataclass
class Function(PairMeasure[Any]):
    """A user's ``function(a, b)`` as a measure. It gets the items as they were given.

    ``kind`` is what the user vouches for, which ``check_psd`` and ``check_metric`` can test: a
    ``"similarity"``, a positive semi-definite ``"kernel"``, a ``"distance"`` or a ``"metric"``. If
    it is ``symmetric``, only one order of each pair is computed.

    >>> Function(lambda a, b: abs(len(a) - len(b)), "metric")("a", "abc")
    2.0
    """

    function: Callable[[Any, Any], float]
    kind: str = "similarity"
    symmetric: bool = True

    takes = Objects

    def check(self) -> None:
        check_function("function", self.function)
        check_choice("kind", self.kind, _KINDS)
        check_flag("symmetric", self.symmetric)

    @property
    def is_distance(self) -> bool:
        return self.kind in ("distance", "metric")

    @property
    def is_psd(self) -> bool:
        return self.kind == "kernel"

    @property
    def is_metric(self) -> bool:
        return self.kind in ("kernel", "metric")

    @property
    def is_symmetric(self) -> bool:
        return self.symmetric

    def compare(self, x: Any, y: Any | None, workers: Workers) -> Comparison:
        values = super().compare(x, y, workers)
        return ZeroDiagonal(values) if self.is_distance and y is None else values

    def prepare(self, items: Collection, workers: Workers) -> Objects:
        return Objects(items)

    def pairs(self, x: Objects, y: Objects) -> Array:
        values = [[self.function(a, b) for b in y.values] for a in x.values]
        if (matrix := as_numbers(values)) is None or matrix.ndim != 2 or np.isnan(matrix).any():
            wrong = (v for row in values for v in row if not isinstance(v, numbers.Real) or v != v)
            raise TypeError(f"{self!r} must return a number, not {quoted(next(wrong, None))}")
        return matrix


@dataclass
class FeatureFunction(FeatureMeasure[Any]):
    """A user's feature counter as a measure, with every match.

    ``function(item)`` returns the item's features, such as words or tuples; or a mapping from them
    to their counts or weights; or an array of counts.

    >>> FeatureFunction(str.split, match="jaccard")("to be or not", "to be")
    0.5
    """

    function: Callable[[Any], Any]
    match: str = "dot"

    takes = Objects

    def check(self) -> None:
        super().check()
        check_function("function", self.function)

    def count(self, items: Collection) -> Counts:
        return Jaccard().count(self._sets(items))

    def count_all(self, items: Collection, workers: Workers) -> Counts:
        return self.count(items)

    def feature_names(self, items: Collection) -> Mapping[int, str]:
        return Jaccard().feature_names(self._sets(items))

    def _sets(self, items: Collection) -> Sets:
        def counts(position: int, item: Any) -> Mapping[Any, Any]:
            found = self.function(item)
            if hasattr(found, "items"):
                return dict(found.items())
            if isinstance(found, np.ndarray) and found.dtype.kind in "biuf":
                return dict(enumerate(found.ravel().tolist()))
            if isinstance(found, str) or not isinstance(found, Iterable):
                raise TypeError(
                    f"{self!r} gave {quoted(found)} for item {position}: it must return a list "
                    "of features, or a mapping from them to counts"
                )
            return Counter(found)

        return Sets([counts(*entry) for entry in enumerate(items)])
