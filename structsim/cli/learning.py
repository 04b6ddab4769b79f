"""The commands that score and fit a model."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from structsim.cli import options, outputs
from structsim.cli.clustering import run_clustering
from structsim.cli.inputs import Inputs, with_inputs
from structsim.cli.options import PATH
from structsim.cli.session import note

if TYPE_CHECKING:
    from structsim.io.summaries import Report
    from structsim.measures.base import Measure

_FOR_TUNING = ("task", "scoring", "groups", "split")
_FOR_CLUSTERING = ("clusters", "by", "max_clusters", "penalty", "threshold", "eps", "min_samples")


@click.command()
@with_inputs
@click.option("--model", type=click.Choice(options.MODELS), default="svm", show_default=True)
@options.embedding
@options.settings
@options.tuning
@click.option(
    "--test", type=PATH, multiple=True, help="Train on FILE and score this, in place of folds."
)
@click.option("--folds", type=click.IntRange(2), default=10, show_default=True)
@click.option("--inner-folds", type=click.IntRange(2), default=3, show_default=True)
@click.option("--repeats", type=click.IntRange(1), default=1, help="Of the cross-validation.")
@click.option("--positive", metavar="CLASS", help="The class that precision and recall are of.")
@options.seed
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option("-o", "--output", type=PATH, help="A .csv file for each scored item's prediction.")
@options.report
def evaluate(
    inputs: Inputs,
    test: tuple[Path, ...],
    as_json: bool,
    output: Path | None,
    report: Path | None,
    **given: Any,
) -> None:
    """Score a tuned model, by nested cross-validation or on a test file.

    Give -m several times to compare measures on the same folds.
    """
    outputs.check_table(inputs, output, *test)
    outputs.check_report(inputs, report, *test)
    if output is not None and len(inputs.measure_texts) > 1:
        raise ValueError("predictions are of one measure: give one -m, or leave out -o")
    items = inputs.read(inputs.files, inputs.target)
    measures = inputs.measures(items, inputs.name)
    test_items = inputs.read_test(test, items) if test else None
    summary, scored = _summary(inputs, measures, items, test_items, given), test_items or items
    with outputs.open_output(output) as file:
        if output:
            [result] = summary.results
            ids = scored.ids[result.positions]
            columns = {"id": ids, "target": result.truth, "prediction": result.predictions}
            outputs.write_columns(file, columns)
        click.echo(summary.as_json() if as_json else summary.as_text())
        if report:
            from structsim.report.evaluation_page import evaluation_page

            page = evaluation_page(inputs.name, summary, scored, inputs.threads)
            outputs.write_report(report, page, items, test_items)


def _summary(
    inputs: Inputs, measures: list["Measure"], items: Any, test: Any, given: dict[str, Any]
) -> "Report":
    from structsim import learn
    from structsim.io.summaries import Report

    settings = _tuning(inputs, **given)
    if hasattr(items, "matrix") and test is not None:
        # Test rows come without their own values, so nothing can be normalised.
        settings |= {"test": test.matrix, "test_y": test.target}
        results = [learn.evaluate("precomputed", items.matrix, items.target, **settings)]
    else:
        measures = [_for_model(measure, given) for measure in measures]
        results = learn.compare(measures, items, test=test, **settings)
    grouped = given["groups"] if given["split"] in (None, "random") else given["split"]
    return Report(results, measures, items, given["repeats"], grouped)


def _for_model(measure: "Measure", given: dict[str, Any]) -> "Measure":
    from structsim.measures.defaults import as_kernel

    keeps_distance = given["model"] == "knn" or given["embedding"] == "coordinates"
    return measure.bounded() if keeps_distance else as_kernel(measure)


def _tuning(
    inputs: Inputs,
    settings: tuple[str, ...],
    groups: Any,
    split: str | None,
    seed: int,
    **given: Any,
) -> dict[str, Any]:
    if groups not in (None, "duplicates"):
        groups = inputs.read_column(groups)
    if split not in (None, "random"):
        if groups is not None:
            raise ValueError("--split and --groups both say what stays together: give one")
        groups = split
    grid = options.parse_grid(settings)
    shared = {"task": inputs.task, "threads": inputs.threads}
    return given | shared | {"grid": grid, "groups": groups, "random_state": seed}


@click.command()
@with_inputs
@click.option(
    "--model",
    "--method",
    type=click.Choice([*options.MODELS, "one-class", *options.METHODS]),
    default="svm",
    show_default=True,
)
@options.embedding
@options.settings
@options.tuning
@options.clustering
@options.seed
@click.option("-o", "--output", type=PATH, required=True, help="The model file.")
def fit(inputs: Inputs, output: Path, **given: Any) -> None:
    """Tune and fit a model, or make clusters, and save the result for predict."""
    from structsim.io.saving import save

    outputs.check_output(inputs, output)
    name = given["model"]
    _check_taken(name, given | {"task": inputs.task})
    if name in options.METHODS:
        own = {key: value for key, value in given.items() if key not in ("model", *_FOR_TUNING)}
        model = run_clustering(inputs, name, **own)[1].model
    else:
        model = _fitted(inputs, given)
    save(model, output)
    note(f"{output.name}: {_described(model, name)}")


def _check_taken(name: str, given: dict[str, Any]) -> None:
    refused: tuple[str, ...] = _FOR_TUNING if name in options.METHODS else _FOR_CLUSTERING
    if name == "one-class":
        refused = ("embedding", *_FOR_TUNING, *_FOR_CLUSTERING)
    for key in refused:
        if given[key] is not None:
            raise ValueError(f"the model {name} takes no --{key.replace('_', '-')}: leave it out")


def _fitted(inputs: Inputs, given: dict[str, Any]) -> Any:
    from structsim import learn

    items, measure = inputs.load()
    kernel = _for_model(measure, given)
    if given["model"] == "one-class":
        model = learn.OneClassSVM(kernel, nu=0.1, threads=inputs.threads)
        model.set_params(**options.parse_settings(given["settings"])).fit(items)
    else:
        own = {key: value for key, value in given.items() if key not in _FOR_CLUSTERING}
        model = learn.tune(kernel, items, **_tuning(inputs, **own))
    inputs.announce(items, model.measure_)
    return model


def _described(model: Any, name: str) -> str:
    """On many items, a linear model stands in for the one that was named."""
    stand_ins = {"LinearSVM": "linear-svm", "LinearRidge": "linear-ridge"}
    tasks = {"classifier": " for classification", "regressor": " for regression"}
    name = stand_ins.get(type(model).__name__, name)
    task = tasks.get(model.__sklearn_tags__().estimator_type, "")
    chosen = "".join(f", {key}={value}" for key, value in getattr(model, "chosen_", {}).items())
    return f"{name}{task}{chosen}"
