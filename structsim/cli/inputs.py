"""The options that all commands share, and the data and measure that they name."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from structsim.cli.session import announce_compiling, note

if TYPE_CHECKING:
    from structsim.data.collection import Collection
    from structsim.measures.base import Measure

PATH = click.Path(path_type=Path)

_OPTIONS = [
    click.argument("file", type=PATH),
    click.option(
        "-m",
        "--measure",
        "measure_text",
        metavar="NAME[:KEY=VALUE,...]",
        help="Such as wl, sp, morgan, spectrum:k=6 or dtw:window=0.1. By default, as suits FILE.",
    ),
    click.option("--target", metavar="COLUMN", help="The column of targets; 'header' for FASTA."),
    click.option("--column", metavar="COLUMN", help="The column of SMILES."),
    click.option("--id-column", metavar="COLUMN", help="The column of ids."),
    click.option(
        "--kind",
        metavar="KIND",
        help="What FILE holds: molecules, series, dna, protein, text, or genomes (a file each).",
    ),
    click.option("--skip-masked", is_flag=True, help="Leave out lower-case DNA or protein."),
    click.option("--strict", is_flag=True, help="Stop at a bad record instead of skipping it."),
    click.option("--threads", type=click.IntRange(1), help="By default, every usable core."),
]


@dataclass
class Inputs:
    file: Path
    measure_text: str | None
    target: str | None
    column: str | None
    id_column: str | None
    kind: str | None
    strict: bool
    skip_masked: bool
    threads: int | None

    def load(self) -> tuple["Collection", "Measure"]:
        from structsim.io.measure_text import parse_measure
        from structsim.measures.defaults import default_measure

        named = None if self.measure_text is None else parse_measure(self.measure_text)
        items = self.read(self.file, self.target)
        measure = named or default_measure(items)
        try:
            measure.collect(items)
        except TypeError:
            raise TypeError(
                f"{self.file.name} holds {items.noun}, which the measure {self.measure_text!r} "
                "cannot compare: choose another, or leave out -m"
            ) from None
        return items, measure

    def read(self, path: Path, target: str | None) -> "Collection":
        from structsim.io.reading import read

        options = (self.column, self.id_column, self.kind, self.strict)
        items: Collection = read(path, target, *options, skip_masked=self.skip_masked)
        return items

    def read_test(self, path: Path, training: "Collection") -> "Collection":
        """If the training file's FASTA headers were its target, so are this file's."""
        has_headers = training.noun == "strings" and training.target is not None
        return self.read(path, "header" if has_headers else self.target)

    def announce(self, items: "Collection", measure: "Measure") -> None:
        from structsim.io.measure_text import format_measure

        noun = (
            f"{alphabet} strings" if (alphabet := getattr(items, "alphabet", None)) else items.noun
        )
        note(f"{self.file.name}: {len(items):,} {noun}; measure {format_measure(measure)}")

    def check_output(
        self, path: Path | None, endings: tuple[str, ...], *others: Path | None
    ) -> None:
        if path is None:
            return
        if path.suffix.lower() not in endings:
            raise ValueError(
                f"cannot write {path.name}: the output must end in {' or '.join(endings)}"
            )
        for source in (self.file, *others):
            if source and source.exists() and path.exists() and source.samefile(path):
                raise ValueError(f"{path.name} is an input: choose another name for the output")


def with_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Add the shared options, and pass them as one ``Inputs``."""

    @functools.wraps(command)
    def wrapper(**options: Any) -> None:
        announce_compiling()
        command(
            Inputs(**{field.name: options.pop(field.name) for field in fields(Inputs)}), **options
        )

    decorated: Callable[..., None] = wrapper
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


@contextlib.contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears whole or not at all."""
    from structsim.engine.sinks import whole_file

    if path is None:
        yield sys.stdout.buffer
    else:
        with whole_file(path) as partial, partial.open("wb") as file:
            yield file
