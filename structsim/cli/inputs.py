"""The options that all commands share, and the data and measure that they name."""

import contextlib
import functools
import sys
from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from structsim.cli.options import Command, together
from structsim.cli.session import announce_compiling, note

if TYPE_CHECKING:
    from structsim.data.collection import Collection
    from structsim.measures.base import Measure

PATH = click.Path(path_type=Path)

_READING = together(
    click.argument("file", type=PATH),
    click.option("--column", metavar="COLUMN", help="The column of SMILES."),
    click.option("--id-column", metavar="COLUMN", help="The column of ids."),
    click.option(
        "--kind",
        metavar="KIND",
        help="What FILE holds: molecules, series, dna, protein, text, records or genomes.",
    ),
    click.option("--skip-masked", is_flag=True, help="Leave out lower-case DNA or protein."),
    click.option("--strict", is_flag=True, help="Stop at a bad record instead of skipping it."),
    click.option("--threads", type=click.IntRange(1), help="By default, every usable core."),
)
_COMPARING = together(
    click.option(
        "-m",
        "--measure",
        "measure_texts",
        metavar="NAME[:KEY=VALUE,...]",
        multiple=True,
        help="Such as wl, sp, morgan, spectrum:k=6 or dtw:window=0.1. By default, as suits FILE.",
    ),
    click.option("--target", metavar="COLUMN", help="The column of targets; 'header' for FASTA."),
)


@dataclass
class Inputs:
    file: Path
    column: str | None
    id_column: str | None
    kind: str | None
    skip_masked: bool
    strict: bool
    threads: int | None
    measure_texts: tuple[str, ...] = ()
    target: str | None = None

    def load(self) -> tuple["Collection", "Measure"]:
        if len(self.measure_texts) > 1:
            raise ValueError("only evaluate compares measures: give one -m, or join them with +")
        items, [measure] = self.load_all()
        return items, measure

    def load_all(self) -> tuple["Collection", list["Measure"]]:
        from structsim.io.measure_text import parse_measure
        from structsim.measures.defaults import default_measure

        measures = list(map(parse_measure, self.measure_texts))
        items = self.read(self.file, self.target)
        for text, measure in zip(self.measure_texts, measures, strict=True):
            try:
                measure.collect(items)
            except TypeError:
                raise TypeError(
                    f"{self.file.name} holds {items.noun}, which the measure {text!r} "
                    "cannot compare: choose another, or leave out -m"
                ) from None
        return items, measures or [default_measure(items)]

    def read(self, path: Path, target: str | None) -> "Collection":
        from structsim.io.reading import read

        options = (self.column, self.id_column, self.kind, self.strict)
        items: Collection = read(path, target, *options, skip_masked=self.skip_masked)
        return items

    def read_test(self, path: Path, training: "Collection") -> "Collection":
        """If the training file's FASTA headers were its target, so are this file's."""
        has_headers = training.noun == "strings" and training.target is not None
        return self.read(path, "header" if has_headers else self.target)

    def read_column(self, name: str) -> Any:
        from structsim.messages import silenced

        with silenced():
            return self.read(self.file, name).target

    def read_like(self, known: Any) -> "Collection":
        """Text and records cannot be told by their content, so a model's items say so."""
        if getattr(known, "alphabet", None) == "text" or getattr(known, "is_untyped", False):
            self.kind = self.kind or ("records" if known.is_untyped else "text")
        return self.read(self.file, None)

    def announce(self, items: "Collection", measure: "Measure") -> None:
        from structsim.io.measure_text import format_measure

        noun = (
            f"{alphabet} strings" if (alphabet := getattr(items, "alphabet", None)) else items.noun
        )
        note(f"{self.file.name}: {len(items):,} {noun}; measure {format_measure(measure)}")

    def check_output(
        self, path: Path | None, endings: tuple[str, ...] | None, *others: Path | None
    ) -> None:
        if path is None:
            return
        if endings and path.suffix.lower() not in endings:
            raise ValueError(
                f"cannot write {path.name}: the output must end in {' or '.join(endings)}"
            )
        sources = [source for source in (self.file, *others) if source]
        if self.file.is_dir():
            sources += self.file.glob("*.txt")
        for source in sources:
            is_same = source.exists() and path.exists() and source.samefile(path)
            if is_same or source.resolve() == path.resolve():
                raise ValueError(f"{path.name} is an input: choose another name for the output")


def with_reading(command: Command) -> Command:
    """Add the options for reading FILE, and pass all the shared ones as one ``Inputs``."""

    @functools.wraps(command)
    def wrapper(**options: Any) -> None:
        announce_compiling()
        names = [field.name for field in fields(Inputs) if field.name in options]
        command(Inputs(**{name: options.pop(name) for name in names}), **options)

    return _READING(wrapper)


def with_inputs(command: Command) -> Command:
    return _COMPARING(with_reading(command))


@contextlib.contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears whole or not at all."""
    from structsim.engine.sinks import whole_file

    if path is None:
        yield sys.stdout.buffer
    else:
        with whole_file(path) as partial, partial.open("wb") as file:
            yield file
