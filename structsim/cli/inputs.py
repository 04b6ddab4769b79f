"""The options that all commands share, and the data and measure that they name."""

import functools
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from structsim.cli.options import PATH, Command, together
from structsim.cli.session import announce_compiling, hide_package, note

if TYPE_CHECKING:
    from structsim.data.collection import Collection
    from structsim.measures.base import Measure

_READING = together(
    click.option("--column", metavar="COLUMN", help="The column of the items, by name or number."),
    click.option("--id-column", metavar="COLUMN", help="The column of ids."),
    click.option(
        "--kind",
        metavar="KIND",
        help="What FILE holds: molecules, graphs, dna, protein, text, genomes, series, vectors, "
        "sets, records or matrix.",
    ),
    click.option("--skip-masked", is_flag=True, help="Leave out lower-case DNA or protein."),
    click.option("--strip-salts", is_flag=True, help="Keep each molecule's largest fragment."),
    click.option("--neutralize", is_flag=True, help="Remove the charges that a hydrogen can."),
    click.option("--strict", is_flag=True, help="Stop at a bad record instead of skipping it."),
    click.option("--threads", type=click.IntRange(1), help="By default, every usable core."),
)
target_options = together(
    click.option("--target", metavar="COLUMN", help="The column of targets; 'header' for FASTA."),
    click.option("--targets", type=PATH, help="A second table with the targets, joined by id."),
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
    target_options,
)


@dataclass
class Inputs:
    files: tuple[Path, ...]
    column: str | None
    id_column: str | None
    kind: str | None
    skip_masked: bool
    strip_salts: bool
    neutralize: bool
    strict: bool
    threads: int | None
    measure_texts: tuple[str, ...] = ()
    target: str | None = None
    targets: Path | None = None
    task: str | None = None
    scheduler: str | None = None

    @functools.cached_property
    def workers(self) -> dict[str, Any]:
        """The options that say where a verb runs."""
        if self.scheduler is None:
            return {"threads": self.threads}
        from structsim.engine.remote import connect

        client = click.get_current_context().with_resource(connect(self.scheduler))
        return {"threads": self.threads, "executor": client}

    @property
    def name(self) -> str:
        names = ", ".join(file.name for file in self.files[:3])
        return f"{names}, ..." if len(self.files) > 3 else names

    def load(self) -> tuple["Collection", "Measure"]:
        items = self.read(self.files, self.target)
        return items, self.measure(items, self.name)

    def measure(self, items: "Collection", name: str) -> "Measure":
        if len(self.measure_texts) > 1:
            raise ValueError("only evaluate compares measures: give one -m, or join them with +")
        return self.measures(items, name)[0]

    def measures(self, items: "Collection", name: str) -> list["Measure"]:
        from structsim.io.measure_text import parse_measure
        from structsim.measures.defaults import default_measure

        if self.measure_texts and hasattr(items, "matrix"):
            raise ValueError(f"{name} is a precomputed matrix: leave out -m, or say --kind vectors")
        measures = list(map(parse_measure, self.measure_texts))
        for text, measure in zip(self.measure_texts, measures, strict=True):
            try:
                measure.collect(items)
            except TypeError:
                raise TypeError(
                    f"{name} holds {items.noun}, which the measure {text!r} "
                    "cannot compare: choose another, or leave out -m"
                ) from None
        return measures or [default_measure(items)]

    def read(self, path: Any, target: str | None, optional: bool = False) -> "Collection":
        """With ``optional``, a file that lacks the target is read without."""
        from structsim.io.reading import read
        from structsim.io.records import NoSuchColumnError

        options = (self.column, self.id_column, self.kind, self.strict)
        more: dict[str, Any] = {"skip_masked": self.skip_masked, "threads": self.threads}
        try:
            items: Collection = read(
                path, target, *options, targets=self.targets, task=self.task, **more
            )
        except NoSuchColumnError as error:
            if not optional or target is None:
                raise
            items = read(path, None, *options, **more)
            note(f"note: read without a target, since {error}")
        return self.cleaned(items)

    def cleaned(self, items: Any) -> "Collection":
        if self.strip_salts or self.neutralize:
            if items.noun != "molecules":
                raise ValueError(
                    f"--strip-salts and --neutralize are for molecules, not {items.noun}: "
                    "leave them out"
                )
            items = items.cleaned(self.strip_salts, self.neutralize)
        return items  # type: ignore[no-any-return]

    def read_test(self, path: Any, training: "Collection", optional: bool = False) -> "Collection":
        """If the training file's FASTA headers were its target, so are this file's."""
        has_headers = training.origin is not None and "target: header" in training.origin.how
        if hasattr(training, "matrix"):
            self.kind = "matrix"
        items: Any = self.read(path, "header" if has_headers else self.target, optional)
        if hasattr(training, "matrix"):
            items.check_columns(training)
        return items  # type: ignore[no-any-return]

    def read_column(self, name: str) -> Any:
        """From the table of targets if it has that column, and otherwise from FILE."""
        from structsim.io.records import NoSuchColumnError
        from structsim.messages import silenced

        as_text = replace(self, task="classification")
        with silenced():
            try:
                return as_text.read(self.files, name).target
            except NoSuchColumnError:
                return replace(as_text, targets=None).read(self.files, name).target

    def read_like(self, known: Any) -> "Collection":
        """Where content could be read as several kinds, a model's items say which."""
        from structsim.messages import silenced

        noun, alphabet = getattr(known, "noun", ""), getattr(known, "alphabet", None)
        if self.kind is None and (alphabet == "text" or noun == "records"):
            self.kind = alphabet or noun
        if self.kind is not None:
            return self.read(self.files, None)
        items: Any = self.read(self.files, None)
        if noun == "sets" and items.noun not in ("sets", "molecules"):
            self.kind = "sets"
        elif items.noun == "series" and noun in ("series", "vectors") and len(known):
            # Without classes in it, the first column was taken for them.
            lengths = {*known.sizes.tolist(), *(items.sizes + 1).tolist()}
            self.kind = "vectors" if len(lengths) == 1 and items.target is not None else None
        if self.kind is None:
            return items  # type: ignore[no-any-return]
        with silenced():
            return self.read(self.files, None)

    def announce(self, items: "Collection", measure: "Measure") -> None:
        from structsim.io.measure_text import format_measure

        note(f"{self.name}: {described(items)}; measure {format_measure(measure)}")


def described(items: "Collection") -> str:
    alphabet = getattr(items, "alphabet", None)
    return f"{len(items):,} {alphabet} {items.noun}" if alphabet else f"{len(items):,} {items.noun}"


def with_reading(command: Command, needs_file: bool = True) -> Command:
    """Add FILE and the options for reading it, and pass all the shared ones as one ``Inputs``."""

    @functools.wraps(command)
    def wrapper(**options: Any) -> None:
        # igraph would import matplotlib, and scikit-learn pandas, and each is slow to load.
        if not options.get("report"):
            hide_package("matplotlib")
        if not options.get("scheduler"):  # Dask compares our packages with the workers'
            hide_package("pandas")
        announce_compiling()
        shared = {own.name: options.pop(own.name) for own in fields(Inputs) if own.name in options}
        command(Inputs(**shared), **options)

    metavar = "FILE..." if needs_file else "[FILE]..."
    files = click.argument("files", metavar=metavar, type=PATH, nargs=-1, required=needs_file)
    return files(_READING(wrapper))


def with_optional_file(command: Command) -> Command:
    return with_reading(command, needs_file=False)


def with_inputs(command: Command) -> Command:
    """As ``with_reading``, with the measure and the targets."""
    return _COMPARING(with_reading(command))
