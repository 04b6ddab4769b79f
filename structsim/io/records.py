"""What the readers share: their options, and records that stay in step with ids and targets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from structsim.data.collection import Collection, Skipped
from structsim.data.ragged import Array
from structsim.learn.targets import has_fractions
from structsim.messages import counted, notify, quoted

Items = TypeVar("Items", bound=Collection)

NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_WHOLE = re.compile(r"[+-]?[0-9]{1,18}")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}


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

    def refuse_columns(self, form: str, target_too: bool = True) -> None:
        """For formats that have no named columns."""
        names = ["column", "id_column", *["target"] * target_too]
        for name in names:
            if (value := getattr(self, name)) is not None:
                raise ValueError(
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
        name = self.request.path.name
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


def parse_target(cells: Sequence[str], classes: bool = False) -> Array:
    """Numbers, with NaN for blanks, if every filled cell is one. Otherwise the text itself.

    Classes such as 1.1 and 1.10 are names, and stay text too.
    """
    filled = {cell for cell in cells if cell.lower() not in MISSING}
    plain = {cell: cell.replace("\N{MINUS SIGN}", "-") for cell in filled}
    words = sorted(cell for cell in filled if not NUMBER.fullmatch(plain[cell].replace(",", ".")))
    if words:
        if len(filled) > max(2 * len(words), 5):
            notify(f"the target is read as text, because {quoted(words[0])} is not a number")
        elif odd := sorted(set(cells) - filled - {""}):
            notify(
                f"the target {odd[0]!r} counts as a class: blank those cells if it means missing"
            )
        return np.array(cells, object)
    with_commas = sorted(cell for cell in plain.values() if "," in cell)
    has_points = any("." in cell for cell in filled)
    if with_commas and (has_points or all(map(_THOUSANDS.fullmatch, with_commas))):
        raise ValueError(
            f"the comma in the target {with_commas[0]!r} could mark decimals or thousands: "
            "write the targets with a decimal point and no separators"
        )
    if all(_WHOLE.fullmatch(plain.get(cell, "")) for cell in set(cells)):
        return np.array([int(plain[cell]) for cell in cells])
    numbers = np.array([float(plain.get(cell, "nan").replace(",", ".")) for cell in cells])
    return np.array(cells, object) if classes and has_fractions(numbers) else numbers
