"""The commands that write a matrix."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from structsim.cli.inputs import PATH, Inputs, open_output, with_inputs
from structsim.cli.options import together

if TYPE_CHECKING:
    from structsim.data.collection import Collection
    from structsim.measures.base import Measure


_matrix_options = together(
    click.option(
        "-o", "--output", type=PATH, help="A .npy or .csv file. By default, CSV is printed."
    ),
    click.option("--against", type=PATH, help="A second file, whose items are the columns."),
    click.option("--normalize", is_flag=True, help="Use the similarity's cosine."),
    click.option("--dtype", type=click.Choice(["float64", "float32"]), default="float64"),
)


@click.command()
@with_inputs
@_matrix_options
def gram(inputs: Inputs, normalize: bool, **options: Any) -> None:
    """Write the similarity of every pair of items."""
    from structsim.engine import verbs
    from structsim.measures.defaults import as_kernel

    items, measure = inputs.load()
    if measure.is_distance and inputs.measure_texts:
        [text] = inputs.measure_texts
        kernel = text if text.isalnum() else f"({text})"
        raise TypeError(
            f"{text} is a distance, not a similarity: make a kernel of it with "
            f"-m {shlex.quote(f'rbf:distance={kernel}')}, or run structsim distances"
        )
    measure = as_kernel(measure) if measure.is_distance else measure
    measure = measure.normalized() if normalize else measure
    _write_matrix(verbs.gram, inputs, items, measure, **options)


@click.command()
@with_inputs
@_matrix_options
def distances(inputs: Inputs, normalize: bool, **options: Any) -> None:
    """Write the distance between every pair of items."""
    from structsim.engine import verbs

    items, measure = inputs.load()
    if normalize and measure.is_distance:
        raise ValueError("--normalize is for similarities, and this measure is a distance: drop it")
    measure = measure.normalized() if normalize else measure
    _write_matrix(verbs.distances, inputs, items, measure, **options)


def _write_matrix(
    verb: Callable[..., Any],
    inputs: Inputs,
    items: "Collection",
    measure: "Measure",
    output: Path | None,
    against: Path | None,
    dtype: str,
) -> None:
    from structsim.io.writing import write_matrix

    inputs.check_output(output, (".npy", ".csv"), against)
    others = None if against is None else inputs.read(against, None)
    options = {"threads": inputs.threads, "dtype": dtype}
    if output is not None and output.suffix.lower() == ".npy":
        verb(measure, items, others, out=output, **options)
    else:
        with open_output(output) as file:
            matrix = verb(measure, items, others, **options)
            write_matrix(file, matrix, items.ids, (others or items).ids)
    inputs.announce(items, measure)
