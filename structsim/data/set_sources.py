"""From the sets that users hold: sets, counters, lists, vectors and RDKit's fingerprints."""

import array
from collections import Counter
from collections.abc import Iterator, Mapping
from collections.abc import Set as AbstractSet
from itertools import chain, islice
from typing import Any

import numpy as np

from structsim.compiled.numbering import Numbering
from structsim.data.collection import as_numbers, is_instance, is_sparse, wrong_item
from structsim.data.labels import Labels
from structsim.data.ragged import Array

WAY_OUT = "use set or Counter for elements, and equally long arrays for vectors"
_FEWEST_TO_NUMBER = 32
_RUN_ELEMENTS = 1024
_WHOLE = {int, np.int64}
_MOST_PACKED_BITS = 4096


def fingerprint_width(item: Any) -> int | None:
    if not type(item).__module__.startswith("rdkit.DataStructs"):
        return None
    return int(item.GetNumBits() if hasattr(item, "GetNumBits") else item.GetLength())


def packed_fingerprints(items: list[Any]) -> Array | None:
    """Equally long RDKit bit vectors as rows of bytes, which is quicker than listing their bits."""
    if not are_bit_vectors(items):
        return None
    from rdkit.DataStructs import BitVectToBinaryText

    widths = {item.GetNumBits() for item in items}
    if len(widths) > 1 or not 0 < max(widths) <= _MOST_PACKED_BITS:
        return None
    packed = b"".join(map(BitVectToBinaryText, items))
    return np.frombuffer(packed, np.uint8).reshape(len(items), -1)


def are_bit_vectors(items: list[Any]) -> bool:
    is_first = bool(items) and is_instance(items[0], "rdkit.DataStructs", "ExplicitBitVect")
    return is_first and len(set(map(type, items))) == 1


def is_one_item(items: Any) -> bool:
    is_vector = is_sparse(items) or _is_vector(items)
    return (
        is_vector or isinstance(items, set | frozenset | Mapping) or bool(fingerprint_width(items))
    )


def _is_vector(item: Any) -> bool:
    return hasattr(item, "__array__") and np.asarray(item).dtype.kind in "biuf"


def _is_bit_list(item: Any) -> bool:
    """A list of nothing but 0 and 1 that repeats itself, as a list of elements seldom does."""
    if not isinstance(item, list | tuple):
        return False
    if not all(isinstance(v, int | float | np.generic) and v in (0, 1) for v in item):
        return False
    return len(set(item)) < len(item) or any(isinstance(v, bool | np.bool_) for v in item)


def stacked_vectors(items: list[Any]) -> Array | None:
    """The items as a matrix, if they are vectors. No item's meaning depends on another's."""
    vectors = [_is_vector(item) or _is_bit_list(item) for item in items]
    if any(vectors):
        shape = (np.size(items[vectors.index(True)]),)
        for position, item in enumerate(items):
            if not vectors[position] or np.shape(item) != shape:
                raise ValueError(f"item {position} is not a vector of length {shape[0]}: {WAY_OUT}")
        return np.array(items)
    matrix = as_numbers(items) if items and isinstance(items[0], list | tuple) else None
    if matrix is not None and matrix.ndim == 2 and matrix.shape[1] > 1:
        repeats = (np.diff(np.sort(matrix)) == 0).any()
        if repeats or np.isin(matrix, (0, 1)).all():
            raise ValueError(f"these lists of numbers could be elements or vectors: {WAY_OUT}")
    return None


def members_of(position: int, item: Any) -> Any:
    """An item's distinct elements; as a mapping, if they have counts."""
    if isinstance(item, AbstractSet | Mapping):
        return item
    if hasattr(item, "__array__") and np.ndim(item) == 1:
        item = np.asarray(item).tolist()
    if isinstance(item, list | tuple | range):
        try:
            return Counter(item)
        except TypeError:
            raise wrong_item(position, item, "elements that could be in a set") from None
    if fingerprint_width(item):
        return item.GetOnBits() if hasattr(item, "GetOnBits") else item.GetNonzeroElements()
    raise wrong_item(position, item, "a set, a Counter, a list of elements or a fingerprint")


class _Chained:
    """All the sets' elements. A list of them would visit each twice more, at a cache miss each."""

    def __init__(self, members: list[Any], count: int) -> None:
        self._members, self._count = members, count

    def __iter__(self) -> Iterator[Any]:
        return chain.from_iterable(self._members)

    def __len__(self) -> int:
        return self._count


def _whole_numbers(elements: Iterator[Any]) -> Array | None:
    numbers = array.array("q")
    while run := list(islice(elements, _RUN_ELEMENTS)):
        if not _WHOLE.issuperset(map(type, run)):
            return None
        try:
            numbers.fromlist(run)
        except OverflowError:
            return None
    return np.frombuffer(numbers, np.uint64)


def elements_of(members: list[Any], count: int) -> Labels:
    """All ``count`` elements, end to end."""
    elements: Any = _Chained(members, count)
    if count < _FEWEST_TO_NUMBER or (ids := _whole_numbers(iter(elements))) is None:
        return Labels.of(elements)
    # A whole number is its own id, so no dictionary is needed.
    codes = (numbering := Numbering(count)).add(ids)
    distinct = numbering.finish()
    return Labels(codes, array.array("q", distinct.tobytes()), distinct)


def counts_of(members: list[Any]) -> Array:
    """The count of each of those elements."""
    runs = [own.values() if isinstance(own, Mapping) else [1] * len(own) for own in members]
    counts = as_numbers(list(chain.from_iterable(runs)))
    if counts is None or counts.ndim != 1:
        for position, run in enumerate(runs):
            if (own := as_numbers(list(run))) is None or own.ndim != 1:
                raise wrong_item(position, members[position], "a number as each element's count")
    return np.asarray(counts)
