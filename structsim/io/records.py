"""What the readers share: their options, and records that stay in step with ids and targets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from structsim.data.collection import Collection, Skipped
from structsim.io.cells import parse_target
from structsim.messages import counted, notify, quoted

Items = TypeVar("Items", bound=Collection)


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

    @classmethod
    def of_lines(cls, text: str, is_record: Callable[[str], object]) -> "Entries":
        lines = text.split("\n")
        numbers = [number for number, line in enumerate(lines, 1) if is_record(line)]
        return cls.of(numbers, [lines[number - 1] for number in numbers])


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
        for name in ("column", "id_column", "target") if target_too else ("column", "id_column"):
            if (value := getattr(self, name)) is not None:
                raise NoSuchColumnError(
                    f"{self.path.name} is {form}, which has no column {quoted(value)}: "
                    f"leave out the {name.replace('_', ' ')}"
                )


@dataclass
class Records:
    """A file's records, each either kept whole or skipped whole."""

    request: Request
    items: Any = field(default_factory=list)
    ids: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)

    def keep(self, item: Any, id: str = "", target: str = "") -> None:
        self.ids.append(id or str(len(self) + 1))
        self.items.append(item)
        self.targets.append(target)

    def keep_all(self, items: Any, ids: list[str], targets: list[str]) -> None:
        """In place of ``keep`` for each, where no record is skipped."""
        self.items, self.targets = items, targets
        self.ids = ids if all(ids) else [id or str(number) for number, id in enumerate(ids, 1)]

    def skip(self, line: int, id: str, reason: object) -> None:
        if self.request.strict:
            raise ValueError(f"{self.request.path.name}, line {line}: {reason}")
        self.skipped.append(Skipped(line, id or str(len(self) + 1), str(reason), len(self)))

    def __len__(self) -> int:
        return len(self.items) + len(self.skipped)

    def finish(self, items: Items, has_target: bool, task: str | None = None) -> Items:
        """Give the collection of the kept items its ids and target, and report the rest."""
        name, task = self.request.path.name, self.request.task or task
        first = f"line {self.skipped[0].line}: {self.skipped[0].reason}" if self.skipped else ""
        if not len(self.items):
            raise ValueError(f"{name} has no readable {items.noun}" + (first and f" ({first})"))
        items.annotate(
            self.ids, parse_target(self.targets, task == "classification") if has_target else None
        )
        items.task, items.skipped = task, self.skipped
        if self.skipped:
            total = counted(len(self), "record")
            notify(f"{name}: skipped {len(self.skipped):,} of {total} ({first})")
        return items
