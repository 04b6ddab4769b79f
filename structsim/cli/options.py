"""Shared options. They name things without importing them, for a quick --help."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

Command = Callable[..., None]

PATH = click.Path(path_type=Path)

MODELS = ["svm", "nu-svm", "hard-margin", "knn", "naive-bayes", "lda", "logistic", "tree", "forest"]
MODELS += ["ridge", "gp", "linear-svm", "linear-ridge"]
DENSITY_METHODS = ["components", "butina", "dbscan"]
TREE_METHODS = ["single", "complete", "average", "centroid", "ward", "divisive"]
METHODS = ["kmeans", "kmedoids", "kmedians", "embedded-kmeans", "gmm", "spectral", "ratio-cut"]
METHODS += DENSITY_METHODS + TREE_METHODS


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _cluster_count(_: Any, __: Any, text: str | None) -> int | str | None:
    if text is None or text == "auto":
        return text
    if not (text.isdecimal() and int(text)):
        raise click.BadParameter(f"give a number from 1 up, or auto, not {text!r}")
    return int(text)


scheduler = click.option(
    "--scheduler", metavar="ADDRESS", help="A Dask scheduler, whose workers then do the work."
)
csv_output = click.option(
    "-o", "--output", type=PATH, help="A .csv file. By default, the table is printed."
)
report = click.option("--report", type=PATH, help="An .html file for a page with pictures.")
model_file = click.argument("model_file", metavar="MODEL", type=PATH)
seed = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="For the random choices."
)
embedding = click.option(
    "--embedding",
    type=click.Choice(["pca", "features", "kernel", "coordinates", "matrix"]),
    help="How a model for vectors sees the items. By default, by kernel PCA. 'matrix' keeps "
    "an SVM, ridge, k-means or spectral clustering on the full matrix at any size.",
)
settings = click.option(
    "--set",
    "--grid",
    "settings",
    metavar="NAME=VALUE[,...]",
    multiple=True,
    help="A parameter of the model. Several values are tuned, as a measure's can be.",
)
tuning = together(
    click.option(
        "--task",
        type=click.Choice(["classification", "regression"]),
        help="By default, as the target asks.",
    ),
    click.option("--scoring", metavar="SCORE", help="What tuning optimises, such as pr_auc."),
    click.option(
        "--groups",
        metavar="COLUMN",
        help="Keep items that share a value in one fold; or 'duplicates', for equal items.",
    ),
    click.option(
        "--split",
        type=click.Choice(["random", "scaffold", "cluster"]),
        help="Keep each scaffold, or each cluster of similar items, in one fold.",
    ),
)
clustering = together(
    click.option("-k", "--clusters", callback=_cluster_count, metavar="N|auto", help="How many."),
    click.option(
        "--by",
        type=click.Choice(["silhouette", "centroid-silhouette", "eigengap", "penalty"]),
        help="How auto chooses. By default, by the silhouette.",
    ),
    click.option("--max-clusters", type=click.IntRange(2), help="For auto; 10 by default."),
    click.option(
        "--penalty", type=float, help="The share of the variance that a cluster must explain."
    ),
    click.option(
        "--threshold",
        type=float,
        help="For components and butina: the least similarity or most distance.",
    ),
    click.option("--eps", type=float, help="For dbscan: the most distance between neighbours."),
    click.option("--min-samples", type=click.IntRange(1), help="For dbscan; 5 by default."),
)


def parse_grid(texts: Iterable[str]) -> dict[str, list[Any]]:
    from structsim.io.measure_text import parse_value

    grid = {}
    for text in texts:
        name, equals, values = text.partition("=")
        if not equals:
            raise ValueError(f"{text!r} has no value: write a setting as NAME=VALUE")
        grid[name.strip()] = [parse_value(value.strip()) for value in values.split(",")]
    return grid


def parse_settings(texts: Iterable[str]) -> dict[str, Any]:
    grid = parse_grid(texts)
    for name, values in grid.items():
        if len(values) > 1:
            raise ValueError(f"nothing is tuned without a target: give {name} one value")
    return {name: values[0] for name, values in grid.items()}
