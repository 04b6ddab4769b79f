"""Sets, multisets and bit vectors."""

from collections import Counter
from typing import Any, Self

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.collection import (
    LARGEST_VALUE,
    UNUSABLE,
    Collection,
    as_numbers,
    first_unusable,
    is_borrowing,
    is_sparse,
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
from structsim.data.set_sources import (
    WAY_OUT,
    are_bit_vectors,
    counts_of,
    elements_of,
    fingerprint_width,
    is_one_item,
    members_of,
    packed_fingerprints,
    stacked_vectors,
)
from structsim.data.vectors import Vectors

_PLAIN = {set, frozenset, Counter, dict}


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
    # The user's own RDKit bit vectors, for as long as nothing has needed the arrays.
    held: list[Any] | None = None

    def __init__(self, items: Any, *, ids: Any = None, target: Any = None) -> None:
        rows: Any = items.values if isinstance(items, Vectors) else items
        if type(rows) is list and is_borrowing() and are_bit_vectors(rows):
            self.held, self.width = rows, fingerprint_width(rows[0])
        elif type(rows) is list:
            self._from_list(rows)
        elif is_sparse(rows) and rows.ndim == 2:
            self._from_sparse(rows)
        elif (
            getattr(rows, "ndim", 0) == 2
            and getattr(rows, "dtype", np.dtype(object)).kind not in "US"
        ):
            if (matrix := as_numbers(rows)) is None:
                raise TypeError(f"the table has cells that are not numbers: {WAY_OUT}")
            self._from_matrix(matrix)
        else:
            self._from_list(self._listed(rows, single=is_one_item(rows)))
        if isinstance(items, Sets):
            self.width = items.width
        super().__init__(items, ids=ids, target=target)

    def __getattr__(self, name: str) -> Any:
        if name not in ("elements", "counts", "offsets") or self.held is None:
            raise AttributeError(f"'Sets' object has no attribute {name!r}")
        self._read_held()
        return getattr(self, name)

    def _read_held(self) -> None:
        if (held := self.held) is not None:
            read = object.__new__(Sets)
            read._from_list(held)
            vars(self).update(vars(read), held=None)

    def changed(self, **attributes: Any) -> Self:
        self._read_held()
        return super().changed(**attributes)

    @classmethod
    def from_bits(cls, packed: Array, width: int) -> Self:
        """From rows of bytes, lowest bit first."""
        sets = cls([])
        sets._from_bits(packed, width)
        return sets

    def _from_bits(self, packed: Array, width: int) -> None:
        chunks = []
        for rows in batches(np.full(len(packed), width), 2**24):
            self._from_matrix(
                np.unpackbits(packed[rows], axis=1, count=width, bitorder="little").view(bool)
            )
            chunks.append((self.sizes, self.elements.codes))
        sizes, codes = map(np.concatenate, zip(*chunks, strict=True))
        self.offsets, self.counts = offsets_of(sizes), np.ones(len(codes), np.uint8)
        self.elements = Labels(codes, self.elements.values, self.elements.value_hashes)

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
        members, kinds = items, set(map(type, items))
        if not kinds <= _PLAIN:
            if (packed := packed_fingerprints(items)) is not None:
                self._from_bits(packed, items[0].GetNumBits())
                return
            if (matrix := stacked_vectors(items)) is not None:
                self._from_matrix(matrix)
                return
            members = [members_of(position, item) for position, item in enumerate(items)]
            widths = set(map(fingerprint_width, items)) - {None}
            if len(widths) > 1:
                raise ValueError(
                    "the fingerprints have different lengths: make them all the same way"
                )
            self.width = widths.pop() if widths else None
        self.offsets = offsets_of(list(map(len, members)))
        count = int(self.offsets[-1])
        try:
            self.elements = elements_of(members, count)
        except BadLabelError as error:
            position = owner_of(self.offsets, error.position)
            raise ValueError(f"item {position}: the element {error}") from None
        if kinds <= {set, frozenset}:
            self.counts = np.ones(count, np.uint8)
        else:
            self._set_counts(counts_of(members))
        hashes = self.elements.value_hashes
        if type(self.elements.values) is list and len(set(hashes.tolist())) < len(hashes):
            self.merge_equal_elements()

    def merge_equal_elements(self) -> None:
        """Fraction(1, 3) and 1 / 3 differ in Python, but have one id. Their counts add up."""
        old = self.elements
        hashes, firsts, codes = np.unique(old.value_hashes, return_index=True, return_inverse=True)
        starts = np.arange(len(self.offsets)) * len(hashes)
        keys = np.repeat(starts[:-1], self.sizes) + codes[old.codes]
        keys, places = np.unique(keys, return_inverse=True)
        values = [old.values[first] for first in firsts.tolist()]
        self.elements = Labels((keys % len(hashes)).astype(np.uint32), values, hashes)
        self.offsets = np.searchsorted(keys, starts)
        self._set_counts(np.bincount(places, self.counts).clip(max=LARGEST_VALUE))

    def _from_matrix(self, matrix: Array) -> None:
        matrix = np.ascontiguousarray(matrix)
        present = matrix if matrix.dtype == bool else matrix != 0
        positions = np.empty(np.count_nonzero(present) + 1, np.uint32)
        self.offsets, self.width = np.zeros(len(matrix) + 1, np.int64), matrix.shape[1]
        _find_positions(present, positions, self.offsets)
        ids = np.arange(self.width, dtype=np.uint64)
        self.elements = Labels(positions[:-1], range(self.width), ids)
        if matrix.dtype == bool or (
            matrix.dtype.kind != "f" and 0 <= matrix.min(initial=0) <= matrix.max(initial=0) <= 1
        ):
            self.counts = np.ones(len(positions) - 1, np.uint8)
        else:
            self._set_counts(matrix[present])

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
                f"{other.width}: {WAY_OUT}"
            )

    @property
    def sizes(self) -> Array:
        return sizes_of(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1 if self.held is None else len(self.held)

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
def _find_positions(present: Array, positions: Array, offsets: Array) -> None:
    """List each row's true positions. Branch-free, so ``positions`` has one spare place."""
    found = 0
    for row in range(present.shape[0]):
        for position in range(present.shape[1]):
            positions[found] = position
            found += present[row, position] != 0
        offsets[row + 1] = found
