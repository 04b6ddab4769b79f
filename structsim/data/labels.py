"""Labels and set elements: Python values, stored once each and hashed by content."""

import contextlib
import enum
import hashlib
import itertools
import numbers
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from structsim.data.ragged import Array, Selection
from structsim.messages import quoted


class BadLabelError(ValueError):
    """A value that cannot be a label. The caller knows which item ``position`` belongs to."""

    def __init__(self, reason: str, position: int = 0) -> None:
        super().__init__(reason)
        self.position = position


def _spelling(value: Any) -> str:
    """Text that is equal for two values exactly when Python holds them equal."""
    if isinstance(value, str):
        return str.__repr__(value)
    # Before the abstract classes, which are slow to test for.
    if type(value) is int:
        return str(value)
    if isinstance(value, tuple):
        return f"({','.join(map(_spelling, value))})"
    if isinstance(value, bytes):
        return bytes.__repr__(value)
    if isinstance(value, numbers.Integral | np.bool_):
        return str(int(value))
    if isinstance(value, numbers.Real) and value == value:
        number = float(value)
        return str(int(number)) if number.is_integer() else repr(number)
    if isinstance(value, frozenset):
        return f"{{{','.join(sorted(map(_spelling, value)))}}}"
    if value is None or isinstance(value, enum.Enum):
        return str(value)
    raise BadLabelError(f"{quoted(value)} cannot be compared: use text, numbers or tuples of them")


def content_hash(value: Any) -> int:
    """A 64-bit id. A whole number is its own id, so that bit 3 of a vector is the element 3."""
    if type(value) is str:
        return _digest(repr(value))
    if type(value) is not int:
        text = _spelling(value)
        if not text.removeprefix("-").isdecimal():
            return _digest(text)
        value = int(text)
    return int(value) % 2**64 if -(2**63) <= value < 2**63 else _digest(str(value))


def _digest(text: str) -> int:
    digest = hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little")


def _hashable(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    if isinstance(value, set):
        return frozenset(value)
    return value


@dataclass(frozen=True)
class Labels:
    """A flat run of labels: label i is ``values[codes[i]]``."""

    codes: Array
    values: Sequence[Any]
    value_hashes: Array

    @classmethod
    def of(cls, labels: Sequence[Any]) -> Self:
        try:
            distinct, codes = numbered(labels)
        except TypeError:
            labels = [_hashable(label) for label in labels]
            _hash_all(labels, labels)
            distinct, codes = numbered(labels)
        return cls(codes, distinct, _hash_all(distinct, labels))

    @classmethod
    def of_hashes(cls, hashes: Array) -> Self:
        """Labels that a measure made up, and that are nothing but their hashes."""
        values: Any = hashes
        return cls(np.arange(len(hashes), dtype=np.uint32), values, hashes)

    def __getitem__(self, selection: Selection) -> "Labels":
        return Labels(self.codes[selection], self.values, self.value_hashes)

    def hashes(self) -> Array:
        return self.value_hashes.take(self.codes)

    def tolist(self) -> list[Any]:
        return [self.values[code] for code in self.codes.tolist()]


def numbered(labels: Sequence[Any], dtype: Any = np.uint32) -> tuple[list[Any], Array]:
    """The distinct labels, in order of appearance, and each label's place among them."""
    code_of: dict[Any, int] = defaultdict(itertools.count().__next__)
    codes = np.fromiter(map(code_of.__getitem__, labels), dtype, len(labels))
    return list(code_of), codes


def _hash_all(values: Sequence[Any], labels: Sequence[Any]) -> Array:
    if set(map(type, values)) == {int}:
        with contextlib.suppress(OverflowError):
            return np.fromiter(values, np.int64, len(values)).view(np.uint64)
    hashes = []
    for value in values:
        try:
            hashes.append(content_hash(value))
        except BadLabelError as error:
            error.position = next(i for i, label in enumerate(labels) if label is value)
            raise
    return np.array(hashes, np.uint64)


def label_hashes(labels: Labels | None, count: int) -> Array:
    """The labels' hashes. Without labels, all ``count`` things share one."""
    return np.full(count, content_hash(None), np.uint64) if labels is None else labels.hashes()


def label_names(labels: Labels | None, count: int, blank: str) -> list[str]:
    if labels is None:
        return [blank] * count
    return [str(label) for label in labels.tolist()]
