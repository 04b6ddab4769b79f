"""The command that explains a model."""

from itertools import chain
from pathlib import Path

import click

from structsim.cli import options, outputs
from structsim.cli.inputs import Inputs, with_optional_file


@click.command()
@options.model_file
@with_optional_file
@click.option(
    "--by",
    type=click.Choice(["parts", "features", "changes"]),
    help="Each atom, node or position (the default); each feature; or each change of a letter.",
)
@click.option(
    "--top", type=click.IntRange(1), metavar="N", help="Only the N highest and N lowest features."
)
@click.option("--class", "of", metavar="CLASS", help="The class that positive values speak for.")
@click.option("--against", metavar="CLASS", help="Its one rival. By default, all other classes.")
@options.report
@options.csv_output
def explain(
    inputs: Inputs,
    model_file: Path,
    by: str | None,
    top: int | None,
    of: str | None,
    against: str | None,
    report: Path | None,
    output: Path | None,
) -> None:
    """Write what each part of each record adds to a saved model's decision.

    Without FILE, write the model's weight for each feature.
    """
    from structsim.io.saving import load
    from structsim.io.writing import line_of
    from structsim.learn import explaining, explanation_tables

    by = by or ("parts" if inputs.files and top is None else "features")
    if by != "features" and top is not None:
        raise ValueError(f"--top chooses among features: leave it out, or leave out --by {by}")
    if by != "features" and not inputs.files:
        raise ValueError(f"--by {by} needs records to explain: give a FILE")
    outputs.check_table(inputs, output, model_file)
    outputs.check_report(inputs, report, model_file)
    model = load(model_file)
    explaining.check_explainable(model)
    model.set_params(threads=inputs.threads)
    items = inputs.read_like(model.items_) if inputs.files else None
    if items is None:
        rows = explanation_tables.weight_rows(model, top, of, against)
    elif by == "features":
        rows = explanation_tables.feature_rows(model, items, top, of=of, against=against)
    elif by == "parts":
        rows = explanation_tables.part_rows(model, items, of=of, against=against)
    else:
        rows = explanation_tables.change_rows(model, items, of=of, against=against)
    header = next(rows)  # this does most of the work
    with outputs.open_output(output) as file:
        file.writelines(line_of(row) + b"\n" for row in chain([header], rows))
        if report:
            from structsim.report.explanation_page import explanation_page

            page = explanation_page(model_file.name, model, items, of, against)
            outputs.write_report(report, page, items)
