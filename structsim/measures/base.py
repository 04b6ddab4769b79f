"""What all measures share: parameters, properties and one pair."""

import copy
import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.contract import Comparable, Comparison, Index
from structsim.engine.verbs import fill_matrix, one_value
from structsim.engine.workers import Workers
from structsim.measures.pivots import PivotIndex
from structsim.messages import check_positive, counted, notify, quoted, suggestion

Items = TypeVar("Items", bound=Collection)
# Most parameters have these types, which are quicker to rule out than to test with isinstance.
_PLAIN = frozenset([bool, int, float, str, type(None)])


def sides(x: Items, y: Items | None) -> list[Items]:
    """The collections of a comparison: one if it is of x with itself, or else two."""
    return [x] if y is None or y is x else [x, y]


def size_range(collections: Sequence[Collection]) -> tuple[int, int]:
    """The sizes of the smallest item and the largest."""
    sizes = np.concatenate([items.sizes for items in collections])
    return sizes.item(sizes.argmin()), sizes.item(sizes.argmax())


@functools.lru_cache
def has_slots(kind: type) -> bool:
    return any(vars(base).get("__slots__") for base in kind.__mro__)


@dataclasses.dataclass
class Measure(Comparable):
    """Parameters and a formula. Subclass ``FeatureMeasure`` or ``PairMeasure``, as a dataclass."""

    # The collection that the measure takes.
    takes: ClassVar[type[Collection]]
    # Its name on the command line, besides the class's own.
    short_name: ClassVar[str | None] = None

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        """Raise if a parameter is invalid."""

    @property
    def is_distance(self) -> bool:
        return False

    @property
    def is_symmetric(self) -> bool:
        return all(inner.is_symmetric for inner in self.inner_measures().values())

    @property
    def is_psd(self) -> bool:
        """Whether every Gram matrix is positive semi-definite."""
        return False

    @property
    def is_metric(self) -> bool:
        """Whether the values of ``distances`` obey the triangle inequality."""
        return self.is_euclidean

    @property
    def is_euclidean(self) -> bool:
        """Whether ``distances`` are those of points in a Euclidean space."""
        return self.is_psd

    @property
    def is_normalized(self) -> bool:
        """Whether the values already lie between 0 and 1."""
        return False

    @property
    def can_diverge(self) -> bool:
        """Whether an item may have a value with another, and yet none with itself."""
        return any(inner.can_diverge for inner in self.inner_measures().values())

    def collect(self, items: Any, like: Any = None) -> Collection:
        return self.takes.of(items, like)

    def resolved(self, reference: Any, workers: Workers | None = None) -> Self:
        self.check()
        # Several times quicker than copy, which only slots need.
        resolved = copy.copy(self) if has_slots(type(self)) else object.__new__(type(self))
        vars(resolved).update(vars(self))
        for name, value in vars(self).items():
            if type(value) in _PLAIN:
                continue
            if isinstance(value, Measure):
                seen = None if reference is None else self.inner_items(reference)
                setattr(resolved, name, value.resolved(seen, workers))
            elif isinstance(value, np.generic):
                # A narrow integer would overflow, and a float32 means the decimal it prints as.
                setattr(
                    resolved, name, float(str(value)) if value.dtype.kind == "f" else value.item()
                )
        return resolved

    @property
    def _can_resolve(self) -> bool:
        """Whether ``resolved`` may look at the items, which cost a wrapper time to take apart."""
        if type(self).resolved is not Measure.resolved:
            return True
        return any(inner._can_resolve for inner in self.inner_measures().values())

    def inner_items(self, items: Any) -> Any:
        """What a wrapped measure gets to see of the items."""
        return items

    def compare_depths(
        self, depths: Sequence[int], x: Any, y: Any | None, workers: Workers
    ) -> list[Comparison] | None:
        """``compare`` for several values of ``iterations``, if they can share one pass."""
        return None

    def weighted_sum(
        self, x: Any, y: Any, weights: Callable[[], Array], workers: Workers
    ) -> Array | None:
        """``gram(x, y) @ weights()``, if there is a quicker way to it than through the matrix."""
        return None

    def index(self, items: Any, workers: Workers) -> Index:
        is_metric = self.is_distance and self.is_metric and self.is_symmetric
        return (PivotIndex if is_metric else Index)(self, items)

    def normalized(self) -> "Measure":
        """The cosine k(x, y) / sqrt(k(x, x) k(y, y)), and 0 for an item with no features."""
        from structsim.measures.derived import Normalized

        return Normalized(self)

    def bounded(self) -> "Measure":
        return self if self.is_distance or self.is_normalized else self.normalized()

    def as_distance(self) -> "Measure":
        from structsim.measures.derived import KernelDistance

        return self if self.is_distance else KernelDistance(self)

    def __add__(self, other: "Measure | float") -> "Measure":
        from structsim.measures.algebra import Sum
        from structsim.measures.generic import Constant

        if isinstance(other, Measure):
            return Sum(self, other)
        return self if other == 0 else Sum(self, Constant(other))

    def __mul__(self, other: "Measure | float") -> "Measure":
        from structsim.measures.algebra import Product, Scaled

        return Product(self, other) if isinstance(other, Measure) else Scaled(self, other)

    def __truediv__(self, divisor: float) -> "Measure":
        check_positive("the divisor", divisor)
        return self * (1 / divisor)

    def __pow__(self, exponent: int) -> "Measure":
        from structsim.measures.algebra import Power

        return Power(self, exponent)

    __radd__, __rmul__ = __add__, __mul__

    def __call__(self, first: Any, second: Any) -> float:
        """The value for one pair of items."""
        pair, workers = self.collect([first, second]), Workers()
        # Resolved on both items, so that their order does not matter.
        measure = self.resolved(pair if self._can_resolve else None, workers)
        if measure.can_diverge:
            return float(fill_matrix(measure, pair[:1], pair[1:], workers)[0, 0])
        return one_value(measure.compare(pair, None, workers), 0, 1, workers)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, as scikit-learn asks for them.

        A wrapped measure's parameters also go by their bare names, so that ``iterations`` reaches
        ``WeisfeilerLehman().normalized()``.
        """
        params = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        if deep:
            for name, inner in self.inner_measures().items():
                for key, value in inner.get_params().items():
                    params[f"{name}__{key}"] = value
                    params.setdefault(key, value)
        return params

    def set_params(self, **params: Any) -> Self:
        """Change parameters in place. If one is invalid, none is changed."""
        own = self.get_params(deep=False)
        changed = copy.copy(self)
        vars(changed).update({key: params.pop(key) for key in own if key in params})
        inners = changed.inner_measures()
        for key in params:
            if len(owners := [name for name in inners if key in inners[name].get_params()]) > 1:
                choices = " or ".join(f"{name}__{key}" for name in owners)
                raise ValueError(f"both parts have a parameter {key!r}: write {choices}")
        for name, inner in inners.items():
            known = inner.get_params()
            keys = [key for key in params if key.removeprefix(f"{name}__") in known]
            passed = {key.removeprefix(f"{name}__"): params.pop(key) for key in keys}
            if passed:
                setattr(changed, name, copy.copy(inner).set_params(**passed))
        for key in params:
            names = [name for name in self.get_params() if "__" not in name]
            way_out = suggestion(key, names) if names else "it takes none"
            raise ValueError(f"{type(self).__name__} has no parameter {key!r}: {way_out}")
        changed.check()
        vars(self).update(vars(changed))
        return self

    def report_empty(self, items: Collection, sizes: Array) -> None:
        """Tell the user of items in which the measure finds nothing."""
        if np.count_nonzero(sizes) < len(sizes):
            empty = np.flatnonzero(sizes == 0)
            notify(
                f"{self!r} finds no features in {counted(len(empty), 'item')} of {len(items):,}, "
                f"whose similarity to everything is 0 (first id: {quoted(items.ids[empty[0]])})"
            )

    def inner_measures(self) -> dict[str, "Measure"]:
        return {
            name: value
            for name, value in vars(self).items()
            if type(value) not in _PLAIN and isinstance(value, Measure)
        }
