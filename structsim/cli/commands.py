"""The commands."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from structsim.cli.inputs import PATH, Inputs, open_output, with_inputs
from structsim.cli.session import note

if TYPE_CHECKING:
    from structsim.data.collection import Collection
    from structsim.measures.base import Measure

_seed = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="For the random choices."
)


def _matrix_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--dtype", type=click.Choice(["float64", "float32"]), default="float64"),
        click.option("--normalize", is_flag=True, help="Use the similarity's cosine."),
        click.option("--against", type=PATH, help="A second file, whose items are the columns."),
        click.option(
            "-o", "--output", type=PATH, help="A .npy or .csv file. By default, CSV is printed."
        ),
    ):
        command = option(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="structsim")
def structsim() -> None:
    """Compare graphs, molecules, sequences and time series, and learn from the result.

    FILE is a TU folder, a SMILES table or .smi file, FASTA, or a UCR .tsv or .ts file.
    """


@structsim.command()
@with_inputs
@_matrix_options
def gram(inputs: Inputs, normalize: bool, **options: Any) -> None:
    """Write the similarity of every pair of items."""
    from structsim.engine import verbs
    from structsim.measures.defaults import as_kernel

    items, measure = inputs.load()
    if measure.is_distance and inputs.measure_text:
        text = inputs.measure_text
        kernel = text if text.isalnum() else f"({text})"
        raise TypeError(
            f"{inputs.measure_text} is a distance, not a similarity: make a kernel of it with "
            f"-m {shlex.quote(f'rbf:distance={kernel}')}, or run structsim distances"
        )
    measure = as_kernel(measure) if measure.is_distance else measure
    measure = measure.normalized() if normalize else measure
    _write_matrix(verbs.gram, inputs, items, measure, **options)


@structsim.command()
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


@structsim.command()
@with_inputs
@click.option("--test", type=PATH, help="Train on FILE and score this file, in place of the folds.")
@click.option(
    "--task",
    type=click.Choice(["classification", "regression"]),
    help="By default, as the target asks.",
)
@click.option("--folds", type=click.IntRange(2), default=10, show_default=True)
@_seed
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def evaluate(
    inputs: Inputs, test: Path | None, task: str | None, folds: int, seed: int, as_json: bool
) -> None:
    """Score a tuned SVM, by nested cross-validation or on a test file."""
    from structsim.cli.summaries import evaluation_json, evaluation_text
    from structsim.io.measure_text import format_measure
    from structsim.measures.defaults import as_kernel

    items, measure = inputs.load()
    test_items = None if test is None else inputs.read_test(test, items)
    kernel = as_kernel(measure)
    from structsim import learn

    result = learn.evaluate(
        kernel,
        items,
        test=test_items,
        task=task,
        folds=folds,
        random_state=seed,
        threads=inputs.threads,
    )
    summary = evaluation_json if as_json else evaluation_text
    click.echo(summary(result, items, format_measure(kernel)))


@structsim.command()
@with_inputs
@click.option("-k", "--clusters", type=click.IntRange(1), required=True, help="How many to make.")
@click.option(
    "--method", type=click.Choice(["kmeans", "spectral"]), default="kmeans", show_default=True
)
@_seed
@click.option("-o", "--output", type=PATH, help="A .csv file. By default, the table is printed.")
def cluster(inputs: Inputs, clusters: int, method: str, seed: int, output: Path | None) -> None:
    """Write each item's cluster, by kernel k-means or spectral clustering."""
    from structsim.cli.summaries import cluster_text
    from structsim.io.writing import write_table
    from structsim.measures.defaults import as_kernel

    inputs.check_output(output, (".csv",))
    items, measure = inputs.load()
    kernel = as_kernel(measure)
    from structsim import learn

    estimator = learn.KernelKMeans if method == "kmeans" else learn.SpectralClustering
    with open_output(output) as file:
        labels = estimator(kernel, clusters, random_state=seed, threads=inputs.threads).fit_predict(
            items
        )
        columns = {"id": items.ids, "cluster": labels}
        if items.target is not None:
            columns["target"] = [value if value == value else "" for value in items.target]
        write_table(file, list(columns), *columns.values())
    inputs.announce(items, kernel)
    note(cluster_text(method, labels))
