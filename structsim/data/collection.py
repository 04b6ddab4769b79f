"""What every collection has: a length, selections, ids, a target and skipped records."""

import contextlib
import contextvars
import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, Self, overload

import numpy as np

from structsim.data.ragged import Array, Selection
from structsim.messages import counted, kind_of, quoted

# Sums of squares of such values, and products of those sums, stay finite in float64.
LARGEST_VALUE = 1e60
UNUSABLE = f"NaN, infinity or a number beyond {LARGEST_VALUE:g}"
_MANY_VALUES = 2**16

_is_borrowing = contextvars.ContextVar("is_borrowing", default=False)


class Skipped(NamedTuple):
    """A record that a reader left out."""

    line: int
    id: str
    reason: str
    position: int = 0  # among all the file's records, from 0


class Memo(dict[Hashable, Any]):
    """What measures have worked out about some items. A pickle leaves it out."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, ()


class Origin(NamedTuple):
    """The files that a collection was read from, and how."""

    paths: tuple[Any, ...]
    how: tuple[str, ...]


def is_instance(value: object, module: str, name: str) -> bool:
    """``isinstance`` for another library's class, without the cost of importing that library."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_sparse(value: object) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return hasattr(value, "tocsr") and sparse is not None and sparse.issparse(value)


class Collection(ABC):
    """Items of one kind. An integer gives one item; a slice, positions or a mask, a collection."""

    noun: ClassVar[str]
    # Whether any other collection may read the items, as it would a list.
    is_untyped: ClassVar[bool] = False
    target: Array | None = None
    # "classification" or "regression", where the file's format says what its target is.
    task: str | None = None
    skipped: Sequence[Skipped] = ()
    origin: Origin | None = None
    memo: Memo | None = None
    _ids: Array | None = None

    def __init__(self, items: Any, *, ids: Any = None, target: Any = None) -> None:
        if type(items) is not list and isinstance(items, Collection):
            self._ids, self.target = items._ids, items.target
            self.task, self.skipped, self.origin = items.task, items.skipped, items.origin
        if ids is not None or target is not None:
            self.annotate(ids, target)

    @property
    @abstractmethod
    def sizes(self) -> Array:
        """Each item's number of nodes, letters, elements or points."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _item(self, position: int) -> Any:
        """One item, in a form that the constructor takes."""

    @abstractmethod
    def _keep(self, selection: Selection) -> None:
        """Rebind the arrays of this fresh copy to those of the selected items."""

    @classmethod
    def of(cls, items: Any, like: Self | None = None) -> Self:
        """``items`` as this kind of collection, read the way that ``like`` was."""
        return items if isinstance(items, cls) else cls(items)

    def check_comparable(self, other: Self) -> None:  # noqa: B027
        """Raise if comparing the two collections would be meaningless."""

    def annotate(self, ids: Any = None, target: Any = None) -> Self:
        """Attach ids, a target or both, in place."""
        for name, values in (("ids", ids), ("target", target)):
            if values is not None and len(values) != len(self):
                raise ValueError(
                    f"{name} has {counted(len(values), 'value')} for "
                    f"{counted(len(self), 'item')}: give one for each item"
                )
        if ids is not None:
            self._ids = np.fromiter(map(str, ids), object, len(ids))
        if target is not None:
            self.target, self.task = np.asarray(target), None
        return self

    @property
    def ids(self) -> Array:
        """Each item's id as text; its position, if it came from a list."""
        if self._ids is None:
            self._ids = np.fromiter(map(str, range(len(self))), object, len(self))
        return self._ids

    @property
    def shape(self) -> tuple[int]:
        """``(len(self),)``. scikit-learn only slices what has a shape."""
        return (len(self),)

    def part(self, selection: Selection) -> Self:
        """The selected items alone, with no ids or target: cheap enough to do for each tile."""
        part = self.changed(_ids=None, target=None)
        part._keep(selection)
        return part

    def changed(self, **attributes: Any) -> Self:
        """A shallow copy with some attributes replaced, and no memo."""
        copy = object.__new__(type(self))
        copy.__dict__.update(self.__dict__, **attributes)
        copy.__dict__.pop("memo", None)
        return copy

    def __copy__(self) -> Self:
        return self.changed()

    def remembering(self) -> Self:
        """The items with a memo, for an owner that compares others with them many times."""
        if self.memo is not None:
            return self
        copy = self.changed()
        copy.memo = Memo()
        return copy

    @overload
    def __getitem__(self, key: int) -> Any: ...
    @overload
    def __getitem__(self, key: slice | Array | Sequence[Any]) -> Self: ...
    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple) and len(key) == 2 and key[1] is Ellipsis:
            key = key[0]
        if isinstance(key, int | np.integer):
            if not -len(self) <= key < len(self):
                raise IndexError(f"there is no item {key} among {counted(len(self), 'item')}")
            return self._item(int(key) % len(self))
        selection = self._selection(key)
        part = self.part(selection)
        part._ids = self.ids[selection]
        part.target = None if self.target is None else self.target[selection]
        return part

    def _selection(self, key: Any) -> Selection:
        if isinstance(key, slice) and key.step in (None, 1):
            start, stop, _ = key.indices(len(self))
            return slice(start, max(start, stop))
        positions: Array = np.arange(len(self))[list(key) if isinstance(key, tuple) else key]
        if positions.ndim != 1:
            raise IndexError("select items with a slice, a flat list of positions or a mask")
        return positions

    def __iter__(self) -> Iterator[Any]:
        return map(self._item, range(len(self)))

    def __repr__(self) -> str:
        details = [counted(len(self), "item")]
        if self.target is not None:
            details.append("with a target")
        if self.skipped:
            details.append(f"{len(self.skipped):,} skipped")
        return f"<{type(self).__name__}: {', '.join(details)}>"

    @classmethod
    def _listed(cls, items: Any, single: bool = False) -> list[Any]:
        """The items as a list. ``single`` says that the user gave one item in place of many."""
        if type(items) is list and not single:
            return items.copy()
        if isinstance(items, Collection) and not (isinstance(items, cls) or items.is_untyped):
            raise TypeError(
                f"{cls.noun} are needed here, but the data holds {items.noun}: "
                f"choose a measure for {items.noun}"
            )
        if single:
            raise TypeError(
                f"got one item where a list of {cls.noun} is expected: "
                "put it in a list, or call measure(a, b) for one pair"
            )
        if isinstance(items, str | os.PathLike):
            raise TypeError(
                f"got the single text {quoted(items)} where a list of {cls.noun} is expected: "
                "put one item in a list, or load a file with structsim.read"
            )
        if is_instance(items, "pandas", "DataFrame"):
            raise TypeError(f"got a whole table: pass the column that holds the {cls.noun}")
        if isinstance(items, Mapping | set | frozenset) or not isinstance(items, Iterable):
            raise TypeError(f"expected a list of {cls.noun}, not {type(items).__name__}")
        return list(items)


def wrong_item(position: int, item: object, expected: str) -> TypeError:
    found = f"the text {quoted(item)}" if isinstance(item, str) else kind_of(item)
    if (
        item is None
        or (isinstance(item, float) and item != item)
        or type(item).__name__ == "NAType"
    ):
        found = f"missing ({item})"
    return TypeError(f"item {position} is {found}: expected {expected}")


def as_numbers(value: Any) -> Array | None:
    """``value`` as an array of real numbers, or None if it is something else."""
    if type(value) is np.ndarray and value.dtype.kind in "biuf":
        return value
    if is_instance(value, "numpy.ma", "MaskedArray"):
        value = np.ma.filled(value.astype(float), np.nan)
    try:
        array = np.asarray(value)
        if array.dtype == object and array.ndim:
            return None if any(isinstance(v, str) for v in array.flat) else array.astype(float)
    except (TypeError, ValueError, OverflowError):
        return None
    return array if array.dtype.kind in "biuf" else None


@contextlib.contextmanager
def borrowing() -> Iterator[None]:
    """Collections made inside may share the user's arrays, so nothing may keep them."""
    token = _is_borrowing.set(True)
    try:
        yield
    finally:
        _is_borrowing.reset(token)


def is_borrowing() -> bool:
    return _is_borrowing.get()


def own_floats(values: Array) -> Array:
    """C-ordered float64 that no later change to the user's array reaches, unless ``borrowing``."""
    is_ready = type(values) is np.ndarray and values.dtype == np.float64 and values.flags.carray
    return values if is_ready and _is_borrowing.get() else np.array(values, np.float64, order="C")


def first_unusable(values: Array) -> int | None:
    """The first row that holds NaN, infinity or a number beyond ``LARGEST_VALUE``."""
    if values.dtype.kind != "f" or not values.size:
        return None
    if values.size > _MANY_VALUES and values.dtype == np.float64 and values.flags.c_contiguous:
        flat = values.reshape(-1)
        # One pass in place of two, and unlike BLAS it leaves no thread spinning.
        if np.einsum("i,i", flat, flat) < LARGEST_VALUE**2:
            return None
    # Each finds a NaN too, and is quicker to call than min or max.
    if (
        -LARGEST_VALUE
        <= values.item(values.argmin())
        <= values.item(values.argmax())
        <= LARGEST_VALUE
    ):
        return None
    return int(np.argwhere(~(np.abs(values.astype(float)) <= LARGEST_VALUE))[0, 0])
