"""What the readers share: their options, and records that stay in step with ids and targets."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from structsim.data.collection import Collection, Skipped
from structsim.data.ragged import Array
from structsim.messages import counted, notify, quoted

Items = TypeVar("Items", bound=Collection)

NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_WHOLE = re.compile(r"[+-]?[0-9]{1,18}")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}


class NoSuchColumnError(ValueError):
    """A column, property or attribute that the file lacks."""


class Entries(NamedTuple):
    """For each record: its line, its text, id and target, and any fault that is known already."""

    lines: list[int]
    texts: list[str]
    ids: list[str]
    targets: list[str]
    faults: list[str]

    @classmethod
    def of(cls, lines: list[int], texts: list[str], ids: list[str] | None = None) -> "Entries":
        return cls(lines, texts, ids or [""] * len(lines), [""] * len(lines), [""] * len(lines))


@dataclass(frozen=True)
class Request:
    """The arguments of ``read``."""

    path: Path
    target: str | None
    column: str | None
    id_column: str | None
    kind: str | None
    strict: bool
    skip_masked: bool = False
    threads: int | None = None
    task: str | None = None
    # How the file was read, for ``inspect``.
    found: list[str] = field(default_factory=list)

    def refuse_columns(self, form: str, target_too: bool = True) -> None:
        """For formats that have no named columns."""
        names = ["column", "id_column", *["target"] * target_too]
        for name in names:
            if (value := getattr(self, name)) is not None:
                raise NoSuchColumnError(
                    f"{self.path.name} is {form}, which has no column {quoted(value)}: "
                    f"leave out the {name.replace('_', ' ')}"
                )


@dataclass
class Records:
    """A file's records, each either kept whole or skipped whole."""

    request: Request
    items: list[Any] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def keep(self, item: Any, id: str = "", target: str = "") -> None:
        self.ids.append(id or self._number())
        self.items.append(item)
        self.targets.append(target)

    def keep_all(self, entries: Entries) -> None:
        self.items, self.targets, self.ids = entries.texts, entries.targets, entries.ids
        if not all(self.ids):
            self.ids = [id or str(number) for number, id in enumerate(self.ids, 1)]

    def skip(self, line: int, id: str, reason: object) -> None:
        if self.request.strict:
            raise ValueError(f"{self.request.path.name}, line {line}: {reason}")
        self.skipped.append(
            Skipped(line, id or self._number(), str(reason), int(self._number()) - 1)
        )

    def _number(self) -> str:
        return str(len(self.items) + len(self.skipped) + 1)

    def finish(self, items: Items, has_target: bool, task: str | None = None) -> Items:
        """Give the collection of the kept items its ids and target, and report the rest."""
        name, task = self.request.path.name, self.request.task or task
        first = f"line {self.skipped[0].line}: {self.skipped[0].reason}" if self.skipped else ""
        if not self.items:
            raise ValueError(f"{name} has no readable {items.noun}" + (first and f" ({first})"))
        items.annotate(
            self.ids, parse_target(self.targets, task == "classification") if has_target else None
        )
        items.task, items.skipped = task, self.skipped
        if self.skipped:
            total = len(self.items) + len(self.skipped)
            notify(f"{name}: skipped {len(self.skipped):,} of {counted(total, 'record')} ({first})")
        return items


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell.replace("\N{MINUS SIGN}", "-").replace(",", ".")))


def share_of_numbers(cells: list[str]) -> float:
    """Among the cells that are not missing."""
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    return sum(map(is_number, filled)) / max(len(filled), 1)


def check_commas(name: str, rows: Iterable[Iterable[str]]) -> None:
    """Only the whole file can show that its commas mark decimals: by one such as 0,5 or 1,25."""
    first = None
    for cell in chain.from_iterable(rows):
        if "," in cell and is_number(cell):
            if not _THOUSANDS.fullmatch(cell):
                return
            first = first or cell
    if first is not None:
        raise ValueError(
            f"{name}: the comma in {quoted(first)} could mark decimals or thousands: "
            "write the numbers with a decimal point and no separators"
        )


def numbers_of(cells: Any) -> Array:
    """Cells of text as floats, with NaN for those that are missing. A comma marks decimals."""
    try:
        return np.array(cells, float)
    except ValueError:
        cells = [cell.strip() for cell in cells]
    for cell in cells:
        if cell.lower() not in MISSING and not is_number(cell):
            raise ValueError(f"{quoted(cell)} is not a number")
    commas = [cell for cell in cells if "," in cell]
    if commas and (
        any("." in cell for cell in cells)
        or (len(commas) < len(cells) / 2 and all(map(_THOUSANDS.fullmatch, commas)))
    ):
        raise ValueError(f"the comma in {quoted(commas[0])} could mark decimals or thousands")
    plain = (cell.replace("\N{MINUS SIGN}", "-").replace(",", ".") for cell in cells)
    return np.array(["nan" if cell.lower() in MISSING else cell for cell in plain], float)


def parse_target(cells: Sequence[str], classes: bool = False) -> Array:
    """Numbers, with NaN for blanks, if every filled cell is one. Otherwise the text itself.

    Classes such as 01, 1.1 and 1.10 are names, and stay text too.
    """
    filled = {cell for cell in cells if cell.lower() not in MISSING}
    plain = {cell: cell.replace("\N{MINUS SIGN}", "-") for cell in filled}
    words = sorted(cell for cell in filled if not NUMBER.fullmatch(plain[cell].replace(",", ".")))
    if words:
        # A few whole numbers among words are likely to be classes too.
        has_fractions = any(re.search(r"[.,]", cell) for cell in filled.difference(words))
        if len(filled) > 2 * len(words) and (len(filled) > 5 or has_fractions) and not classes:
            notify(f"the target is read as text, because {quoted(words[0])} is not a number")
        elif odd := sorted(set(cells) - filled - {""}):
            notify(
                f"the target {odd[0]!r} counts as a class: blank those cells if it means missing"
            )
        return np.array(cells, object)
    values = {cell: float(text.replace(",", ".")) for cell, text in plain.items()}
    if classes and any(re.match(r"0[0-9]", cell) or values[cell] % 1 for cell in filled):
        return np.array([cell if cell in filled else "" for cell in cells], object)
    with_commas = sorted(cell for cell in plain.values() if "," in cell)
    has_points = any("." in cell for cell in filled)
    if with_commas and (has_points or all(map(_THOUSANDS.fullmatch, with_commas))):
        raise ValueError(
            f"the comma in the target {with_commas[0]!r} could mark decimals or thousands: "
            "write the targets with a decimal point and no separators"
        )
    if all(_WHOLE.fullmatch(plain.get(cell, "")) for cell in set(cells)):
        return np.array([int(plain[cell]) for cell in cells])
    target = np.array([values.get(cell, np.nan) for cell in cells])
    # Older UCR files write the class 1 as 1.0000000e+00.
    return target.astype(int) if classes and (abs(target) < 2**53).all() else target
