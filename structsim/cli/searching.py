"""The commands that search a library, prepare it, and pick from it."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from structsim.cli import options, outputs
from structsim.cli.inputs import Inputs, with_inputs
from structsim.cli.options import PATH

if TYPE_CHECKING:
    from structsim.data.collection import Collection
    from structsim.engine.database import Database

_FILE_ENDING = re.compile(r"\.[a-z]{2,8}$")
_USUAL_TOP = 10


@click.command()
@click.argument("queries")
@with_inputs
@click.option(
    "--top", type=click.IntRange(1), help=f"Hits for each query; {_USUAL_TOP} by default."
)
@click.option("--threshold", type=float, help="The least similarity, or the most distance.")
@options.scheduler
@options.report
@options.csv_output
def search(
    inputs: Inputs,
    queries: str,
    top: int | None,
    threshold: float | None,
    report: Path | None,
    output: Path | None,
) -> None:
    """Find the items of FILE that are most like each query.

    QUERIES is a file, or one SMILES or sequence. FILE may be a database from prepare.
    """
    from structsim.io.hit_tables import find_hits, hit_table

    path = Path(queries) if os.path.exists(queries) or _FILE_ENDING.search(queries) else None
    outputs.check_table(inputs, output, path)
    outputs.check_report(inputs, report, path)
    database = open_database(inputs)
    items = database.items
    asked = _typed(queries, items) if path is None else _read_queries(inputs, path, items)
    _check_threshold(threshold, database.measure)
    if top is None and threshold is None:
        top = _USUAL_TOP
    found = find_hits(asked, database, top, threshold, **inputs.workers)
    with outputs.open_output(output) as file:
        outputs.write_columns(file, hit_table(asked, database, found))
        if report:
            from structsim.report.search_page import search_page

            page = search_page(inputs.name, asked, database, found)
            outputs.write_report(report, page, asked, items)
    inputs.announce(items, database.measure)


def _check_threshold(threshold: float | None, measure: Any) -> None:
    if threshold is not None and not (threshold >= 0 if measure.is_distance else threshold <= 1):
        bounds = "distances are 0 or more" if measure.is_distance else "similarities are at most 1"
        raise ValueError(f"nothing can pass the threshold {threshold:g}, since {bounds}: change it")


def _read_queries(inputs: Inputs, path: Path, known: "Collection") -> "Collection":
    """The options that name columns are the library's, and hold for queries that have them too."""
    own = replace(inputs, files=(path,), targets=None)
    try:
        return own.read_like(known)
    except ValueError:
        if own.column is None and own.id_column is None:
            raise
        return replace(own, column=None, id_column=None).read_like(known)


def _typed(text: str, known: "Collection") -> "Collection":
    from structsim.messages import quoted

    if known.noun not in ("molecules", "strings"):
        raise ValueError(f"there is no file {quoted(text)}, and {known.noun} cannot be typed in")
    try:
        return known.of([text], known).annotate(ids=[text])
    except ValueError as error:
        reason = str(error).removeprefix("item 0").lstrip(": ")
        raise ValueError(
            f"the query is no file, and cannot be read as it stands: {reason}"
        ) from None


def open_database(inputs: Inputs, measure: Any = None, like: Any = None) -> "Database":
    """A prepared database, or else FILE's items. A model gives its ``measure`` and its items."""
    from structsim.engine.database import Database
    from structsim.io import archives, databases

    if not archives.holds(inputs.files[0], databases.FORMAT):
        items = inputs.read(inputs.files, inputs.target) if like is None else inputs.read_like(like)
        measure = measure or inputs.measure(items, inputs.name)
        return Database(measure, measure.collect(items, like), threads=inputs.threads)
    if inputs.files[1:] or inputs.target or inputs.targets:
        raise ValueError("a prepared database is searched as it is: give it alone, with no target")
    found: Database = archives.read_archive(inputs.files[0], databases.FORMAT)
    if inputs.measure_texts:
        measure = inputs.measure(found.items, inputs.name)
    items = (measure or found.measure).collect(inputs.cleaned(found.items), like)
    if items is found.items and (measure is None or found.is_made_for(measure)):
        return found
    return Database(measure or found.measure, items, threads=inputs.threads)


@click.command()
@with_inputs
@click.option("-o", "--output", type=PATH, required=True, help="The database file.")
def prepare(inputs: Inputs, output: Path) -> None:
    """Save FILE as a database, which search opens with no parsing or counting."""
    from structsim.io.saving import save

    outputs.check_output(inputs, output)
    database = open_database(inputs)
    save(database, output)
    inputs.announce(database.items, database.measure)


@click.command()
@with_inputs
@click.option("-n", "--count", type=click.IntRange(1), required=True, help="How many to pick.")
@click.option("--start", metavar="ID", multiple=True, help="Items to begin with; else the first.")
@options.csv_output
def pick(inputs: Inputs, count: int, start: tuple[str, ...], output: Path | None) -> None:
    """Pick items that are unlike each other, by MaxMin."""
    from structsim.engine.picking import pick_diverse
    from structsim.messages import quoted

    outputs.check_table(inputs, output)
    database = open_database(inputs)
    ids = database.ids.tolist()
    for id in start:
        if id not in ids:
            raise ValueError(f"{inputs.name} has no item {quoted(id)}: see its ids with inspect")
    first = [ids.index(id) for id in start] or [0]
    picks, gaps = pick_diverse(
        database.measure, database, count, start=first, threads=inputs.threads
    )
    columns = {"id": database.ids[picks], "distance": ["", *gaps[1:].tolist()]}
    with outputs.open_output(output) as file:
        outputs.write_columns(file, columns)
    inputs.announce(database.items, database.measure)
