"""The commands that write a matrix."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from structsim.cli.inputs import Inputs, with_inputs
from structsim.cli.options import PATH, scheduler, together
from structsim.cli.outputs import check_output, open_output

if TYPE_CHECKING:
    from structsim.data.collection import Collection
    from structsim.measures.base import Measure

_matrix_options = together(
    click.option(
        "-o",
        "--output",
        type=PATH,
        help="A .npy, .npz, .csv, .tsv, .libsvm, .mtx, .phy or .mat file. Else CSV is printed.",
    ),
    click.option("--against", type=PATH, help="A second file, whose items are the columns."),
    click.option("--normalize", is_flag=True, help="Use the similarity's cosine."),
    click.option("--dtype", type=click.Choice(["float64", "float32"]), default="float64"),
    scheduler,
)


@click.command()
@with_inputs
@_matrix_options
def gram(
    inputs: Inputs, output: Path | None, against: Path | None, normalize: bool, dtype: str
) -> None:
    """Write the similarity of every pair of items."""
    from structsim.engine import verbs
    from structsim.measures.defaults import as_kernel

    items, others, measure = _load(inputs, output, against)
    if measure.is_distance and inputs.measure_texts:
        [text] = inputs.measure_texts
        kernel = text if text.isalnum() else f"({text})"
        raise TypeError(
            f"{text} is a distance, not a similarity: make a kernel of it with "
            f"-m {shlex.quote(f'rbf:distance={kernel}')}, or run structsim distances"
        )
    measure = as_kernel(measure) if measure.is_distance else measure
    measure = measure.normalized() if normalize else measure
    _write_matrix(verbs.gram, inputs, items, others, measure, output, dtype)


@click.command()
@with_inputs
@_matrix_options
def distances(
    inputs: Inputs, output: Path | None, against: Path | None, normalize: bool, dtype: str
) -> None:
    """Write the distance between every pair of items."""
    from structsim.engine import verbs

    items, others, measure = _load(inputs, output, against)
    if normalize and measure.is_distance:
        raise ValueError("--normalize is for similarities, and this measure is a distance: drop it")
    measure = measure.normalized() if normalize else measure
    _write_matrix(verbs.distances, inputs, items, others, measure, output, dtype)


@click.command()
@with_inputs
@click.option(
    "-o", "--output", type=PATH, required=True, help="A .libsvm, .npz, .mtx or .mat file."
)
@click.option("--against", type=PATH, help="The training file, whose features are the columns.")
@click.option("--normalize", is_flag=True, help="Scale each row to length 1.")
@scheduler
def features(inputs: Inputs, output: Path, against: Path | None, normalize: bool) -> None:
    """Write a feature measure's counts as a sparse matrix, for linear learners."""
    from structsim.io import exporting
    from structsim.measures.defaults import default_counter
    from structsim.measures.feature import export

    exporting.check_format(output, (0, 0), sparse=True, is_square=False)
    items, training, measure = _load(inputs, output, against)
    if not inputs.measure_texts:
        measure = default_counter(training or items)
    if normalize:
        measure = measure.set_params(match="dot") if hasattr(measure, "match") else measure
        measure = measure.normalized()
    known = export.features(measure, training, **inputs.workers).columns if training else None
    found = export.features(measure, items, known, **inputs.workers)
    exporting.write(output, found, items, training, measure=measure)
    inputs.announce(items, measure)


def _load(
    inputs: Inputs, output: Path | None, against: Path | None
) -> tuple["Collection", "Collection | None", "Measure"]:
    """The second file's items choose the default measure, as they did for their own matrix."""
    check_output(inputs, output, against)
    if against is None:
        items, measure = inputs.load()
        return items, None, measure
    training = inputs.read(against, inputs.target, optional=True)
    measure = inputs.measure(training, against.name)
    items = inputs.read_test(inputs.files, training, optional=training.target is not None)
    return items, training, measure


def _write_matrix(
    verb: Callable[..., Any],
    inputs: Inputs,
    items: "Collection",
    others: "Collection | None",
    measure: "Measure",
    output: Path | None,
    dtype: str,
) -> None:
    from structsim.engine.workers import Workers
    from structsim.io import exporting
    from structsim.io.writers import write_delimited

    reference, options = others or items, {**inputs.workers, "dtype": dtype}
    if output is not None:
        shape = (len(items), len(reference))
        exporting.check_format(output, shape, sparse=False, is_square=others is None)
    measure = measure.resolved(reference, Workers(inputs.threads))
    if output is not None and output.suffix.lower() == ".npy":
        verb(measure, items, others, out=output, **options)
    else:
        matrix = verb(measure, items, others, **options)
        if output is None:
            with open_output(None) as file:
                write_delimited(file, exporting.described(matrix, items, others, measure))
        else:
            exporting.write(output, matrix, items, others, measure=measure)
    inputs.announce(items, measure)
