"""Sets, multisets and bit vectors."""

from collections import Counter
from collections.abc import Mapping
from collections.abc import Set as AbstractSet
from itertools import chain
from typing import Any, Self

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.collection import (
    UNUSABLE,
    Collection,
    as_numbers,
    first_unusable,
    is_sparse,
    wrong_item,
)
from structsim.data.labels import BadLabelError, Labels
from structsim.data.ragged import (
    Array,
    Selection,
    batches,
    check_offsets,
    offsets_of,
    owner_of,
    select,
    sizes_of,
)
from structsim.data.vectors import Vectors

_WAY_OUT = "use set or Counter for elements, and equally long arrays for vectors"


class Sets(Collection):
    """Sets or multisets.

    An item is a ``set``, a ``Counter``, a list of elements or an RDKit fingerprint. In a row of
    an array or a sparse matrix, position i holds the count of the element i.

    >>> Sets(np.array([[True, False, True]]))[0]
    {0, 2}
    """

    noun = "sets"
    elements: Labels
    counts: Array
    offsets: Array
    width: int | None = None  # the length of the vectors that the sets came from

    def __init__(self, items: Any, *, ids: Any = None, target: Any = None) -> None:
        rows: Any = items.values if isinstance(items, Vectors) else items
        if is_sparse(rows) and rows.ndim == 2:
            self._from_sparse(rows)
        elif (
            getattr(rows, "ndim", 0) == 2
            and getattr(rows, "dtype", np.dtype(object)).kind not in "US"
        ):
            if (matrix := as_numbers(rows)) is None:
                raise TypeError(f"the table has cells that are not numbers: {_WAY_OUT}")
            self._from_matrix(matrix)
        else:
            self._from_list(self._listed(rows, single=_is_one_item(rows)))
        if isinstance(items, Sets):
            self.width = items.width
        super().__init__(items, ids=ids, target=target)

    @classmethod
    def from_bits(cls, packed: Array, width: int) -> Self:
        """From rows of bytes, lowest bit first."""
        sets, chunks = cls([]), []
        for rows in batches(np.full(len(packed), width), 2**24):
            sets._from_matrix(
                np.unpackbits(packed[rows], axis=1, count=width, bitorder="little").view(bool)
            )
            chunks.append((sets.sizes, sets.elements.codes))
        sizes, codes = map(np.concatenate, zip(*chunks, strict=True))
        sets.offsets, sets.counts = offsets_of(sizes), np.ones(len(codes), np.uint8)
        sets.elements = Labels(codes, sets.elements.values, sets.elements.value_hashes)
        return sets

    @classmethod
    def from_entries(cls, offsets: Array, elements: Labels, counts: Array) -> Self:
        check_offsets(offsets, len(elements.codes))
        if counts.ndim != 1 or counts.shape != elements.codes.shape:
            raise ValueError("each element needs one count")
        sets = cls([])
        sets.offsets, sets.elements = offsets, elements
        sets._set_counts(counts)
        return sets

    def _from_list(self, items: list[Any]) -> None:
        if (matrix := _stacked_vectors(items)) is not None:
            self._from_matrix(matrix)
            return
        members = [_members(position, item) for position, item in enumerate(items)]
        self.offsets = offsets_of([len(member) for member in members])
        try:
            self.elements = Labels.of(list(chain.from_iterable(members)))
        except BadLabelError as error:
            position = owner_of(self.offsets, error.position)
            raise ValueError(f"item {position}: the element {error}") from None
        counts = [_counts(position, member) for position, member in enumerate(members)]
        self._set_counts(np.concatenate([np.empty(0, np.uint8), *counts]))
        widths = {_fingerprint_width(item) for item in items} - {None}
        if len(widths) > 1:
            raise ValueError("the fingerprints have different lengths: make them all the same way")
        self.width = widths.pop() if widths else None

    def _from_matrix(self, matrix: Array) -> None:
        matrix = np.ascontiguousarray(matrix)
        present = matrix if matrix.dtype == bool else matrix != 0
        self.offsets = offsets_of([int(np.count_nonzero(row)) for row in present])
        positions = np.empty(self.offsets[-1] + 1, np.uint32)
        _find_positions(present, positions)
        self.width = matrix.shape[1]
        self.elements = Labels(
            positions[:-1], range(self.width), np.arange(self.width, dtype=np.uint64)
        )
        binary = (
            matrix.dtype.kind != "f" and 0 <= matrix.min(initial=0) <= matrix.max(initial=0) <= 1
        )
        self._set_counts(np.ones(self.offsets[-1], np.uint8) if binary else matrix[present])

    def _from_sparse(self, matrix: Any) -> None:
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
        used, codes = np.unique(matrix.indices, return_inverse=True)
        self.offsets, self.width = matrix.indptr.astype(np.int64), matrix.shape[1]
        self.elements = Labels(codes.astype(np.uint32), used.tolist(), used.astype(np.uint64))
        self._set_counts(matrix.data)

    def _set_counts(self, counts: Array) -> None:
        if (bad := first_unusable(counts)) is not None:
            raise ValueError(f"item {owner_of(self.offsets, bad)} holds {UNUSABLE}: remove it")
        least = counts.min(initial=1)
        if least < 0:
            position = owner_of(self.offsets, counts.argmin())
            raise ValueError(f"item {position} has the count {least}: counts must be 0 or more")
        if least == 0:
            kept = np.flatnonzero(counts)
            counts, self.elements = counts[kept], self.elements[kept]
            self.offsets = np.searchsorted(kept, self.offsets)
        binary = counts.min(initial=1) == counts.max(initial=1)
        self.counts = counts.astype(np.uint8 if binary else np.float64, copy=False)

    def check_comparable(self, other: Self) -> None:
        if self.width and other.width and self.width != other.width:
            raise ValueError(
                f"cannot compare vectors of length {self.width} with vectors of length "
                f"{other.width}: {_WAY_OUT}"
            )

    @property
    def sizes(self) -> Array:
        return sizes_of(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def _item(self, position: int) -> Any:
        entries = slice(self.offsets[position], self.offsets[position + 1])
        elements, counts = self.elements[entries].tolist(), self.counts[entries]
        if (counts == 1).all():
            return set(elements)
        return Counter(dict(zip(elements, counts.tolist(), strict=True)))

    def _keep(self, selection: Selection) -> None:
        self.offsets, entries = select(self.offsets, selection)
        self.elements, self.counts = self.elements[entries], self.counts[entries]


@jit
def _find_positions(present: Array, positions: Array) -> None:
    """List each row's true positions. Branch-free, so ``positions`` has one spare place."""
    found = 0
    for row in range(present.shape[0]):
        for position in range(present.shape[1]):
            positions[found] = position
            found += present[row, position] != 0


def _fingerprint_width(item: Any) -> int | None:
    if not type(item).__module__.startswith("rdkit.DataStructs"):
        return None
    return int(item.GetNumBits() if hasattr(item, "GetNumBits") else item.GetLength())


def _is_one_item(items: Any) -> bool:
    is_vector = is_sparse(items) or _is_vector(items)
    return (
        is_vector or isinstance(items, set | frozenset | Mapping) or bool(_fingerprint_width(items))
    )


def _is_vector(item: Any) -> bool:
    return hasattr(item, "__array__") and np.asarray(item).dtype.kind in "biuf"


def _is_bit_list(item: Any) -> bool:
    """A list of nothing but 0 and 1 that repeats itself, as a list of elements seldom does."""
    if not isinstance(item, list | tuple) or not all(
        isinstance(v, int | float | np.generic) and v in (0, 1) for v in item
    ):
        return False
    return len(set(item)) < len(item) or any(isinstance(v, bool | np.bool_) for v in item)


def _stacked_vectors(items: list[Any]) -> Array | None:
    """The items as a matrix, if they are vectors. No item's meaning depends on another's."""
    vectors = [_is_vector(item) or _is_bit_list(item) for item in items]
    if any(vectors):
        shape = (np.size(items[vectors.index(True)]),)
        for position, item in enumerate(items):
            if not vectors[position] or np.shape(item) != shape:
                raise ValueError(
                    f"item {position} is not a vector of length {shape[0]}: {_WAY_OUT}"
                )
        return np.array(items)
    matrix = as_numbers(items) if items and isinstance(items[0], list | tuple) else None
    if matrix is not None and matrix.ndim == 2 and matrix.shape[1] > 1:
        repeats = (np.diff(np.sort(matrix)) == 0).any()
        if repeats or np.isin(matrix, (0, 1)).all():
            raise ValueError(f"these lists of numbers could be elements or vectors: {_WAY_OUT}")
    return None


def _members(position: int, item: Any) -> Any:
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
    if _fingerprint_width(item):
        return item.GetOnBits() if hasattr(item, "GetOnBits") else item.GetNonzeroElements()
    raise wrong_item(position, item, "a set, a Counter, a list of elements or a fingerprint")


def _counts(position: int, members: Any) -> Array:
    if not isinstance(members, Mapping):
        return np.ones(len(members), np.uint8)
    counts = as_numbers(list(members.values()))
    if counts is None or counts.ndim != 1:
        raise wrong_item(position, members, "a number as each element's count")
    return counts
