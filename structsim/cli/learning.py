"""The commands that score, fit and apply a model."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from structsim.cli import options
from structsim.cli.clustering import run_clustering
from structsim.cli.inputs import PATH, Inputs, open_output, with_inputs, with_reading
from structsim.cli.reporting import open_report, report_option
from structsim.cli.searching import open_database
from structsim.cli.session import note

if TYPE_CHECKING:
    from structsim.measures.base import Measure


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
@report_option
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
    from structsim import learn
    from structsim.io.summaries import Report
    from structsim.io.writing import write_table

    inputs.check_output(output, (".csv",), *test)
    if output is not None and len(inputs.measure_texts) > 1:
        raise ValueError("predictions are of one measure: give one -m, or leave out -o")
    items = inputs.read(inputs.files, inputs.target)
    measures = inputs.measures(items, inputs.name)
    test_items = inputs.read_test(test, items) if test else None
    kernels = [_for_model(measure, given) for measure in measures]
    with open_output(output) as file, open_report(inputs, report, *test) as write_report:
        settings = _tuning(inputs, **given)
        if hasattr(items, "matrix") and test_items is not None:
            # Test rows come without their own values, so nothing can be normalised.
            kernels, rows = measures, {"test": test_items.matrix, "test_y": test_items.target}  # type: ignore[attr-defined]
            results = [
                learn.evaluate("precomputed", items.matrix, items.target, **rows, **settings)
            ]
        else:
            results = learn.compare(kernels, items, test=test_items, **settings)
        if output is not None:
            [result], scored = results, test_items or items
            columns = (scored.ids[result.positions], result.truth, result.predictions)
            write_table(file, ["id", "target", "prediction"], *columns)
        grouped = given["groups"] if given["split"] in (None, "random") else given["split"]
        summary = Report(results, kernels, items, given["repeats"], grouped)
        click.echo(summary.as_json() if as_json else summary.as_text())
        if write_report:
            from structsim.report.evaluation_page import evaluation_page

            page = evaluation_page(inputs.name, summary, test_items or items, inputs.threads)
            write_report(page, items, test_items)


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
    return given | {"grid": grid, "groups": groups, "random_state": seed, "threads": inputs.threads}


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
    from structsim import learn
    from structsim.engine.sinks import whole_file
    from structsim.io.saving import save

    inputs.check_output(output, None)
    name = given["model"]
    shared = ("embedding", "settings", "seed")
    tuned = ("model", "task", "scoring", "groups", "split")
    taken = {*shared, *tuned} if name in options.MODELS else given.keys() - set(tuned)
    taken = {"settings", "seed"} if name == "one-class" else taken
    for key, value in given.items():
        if value is not None and key not in {*taken, "model"}:
            raise ValueError(f"the model {name} takes no --{key.replace('_', '-')}: leave it out")
    own = {key: given[key] for key in taken}
    with whole_file(output) as partial:
        if name in options.METHODS:
            model = run_clustering(inputs, name, **own)[1].model
        else:
            items, measure = inputs.load()
            kernel = _for_model(measure, given)
            if name == "one-class":
                model = learn.OneClassSVM(kernel, nu=0.1, threads=inputs.threads)
                model.set_params(**options.parse_settings(own["settings"])).fit(items)
            else:
                model = learn.tune(kernel, items, **_tuning(inputs, **own))
            inputs.announce(items, model.measure_)
        save(model, partial)
    chosen = "".join(f", {key}={value}" for key, value in getattr(model, "chosen_", {}).items())
    task = {"classifier": "classification", "regressor": "regression"}
    kind = task.get(model.__sklearn_tags__().estimator_type)
    name = {"LinearSVM": "linear-svm", "LinearRidge": "linear-ridge"}.get(
        type(model).__name__, name
    )
    note(f"{output.name}: {name}{f' for {kind}' if kind else ''}{chosen}")


@click.command()
@click.argument("model_file", metavar="MODEL", type=PATH)
@with_reading
@click.option(
    "--nearest-in",
    type=PATH,
    metavar="FILE",
    help="The training file or its database: add each record's nearest items there.",
)
@click.option("--top", type=click.IntRange(1), default=1, help="How many nearest items.")
@options.csv_output
def predict(
    inputs: Inputs, model_file: Path, nearest_in: Path | None, top: int, output: Path | None
) -> None:
    """Write a saved model's prediction for every record, or the reason why there is none."""
    from structsim.io.saving import load
    from structsim.io.writing import write_table
    from structsim.learn.predicting import prediction_table
    from structsim.messages import counted

    inputs.check_output(output, (".csv",), model_file, nearest_in)
    model = load(model_file)
    if not hasattr(model, "predict"):
        raise ValueError(
            f"{model_file.name} holds a {type(model).__name__}, which predicts nothing"
        )
    items = inputs.read_like(getattr(model.set_params(threads=inputs.threads), "items_", None))
    training = None
    if nearest_in is not None:
        own = replace(inputs, files=(nearest_in,))
        training = open_database(
            own, getattr(model, "measure_", None), getattr(model, "items_", None)
        )
    with open_output(output) as file:
        table = prediction_table(model, items, training, top)
        write_table(file, list(table), *table.values())
    if missing := sum(map(bool, table["reason"])):
        note(f"note: no prediction for {counted(missing, 'record')}; see the column 'reason'")
