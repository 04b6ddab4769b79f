"""The command that explains a model."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from structsim.cli.inputs import PATH, Inputs, open_output, with_reading
from structsim.cli.options import csv_output
from structsim.cli.reporting import open_report, report_option


@click.command()
@click.argument("model_file", metavar="MODEL", type=PATH)
@with_reading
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
@report_option
@csv_output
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
    inputs.check_output(output, (".csv",), model_file)
    explaining.check_explainable(model := load(model_file))
    model.set_params(threads=inputs.threads)
    with open_output(output) as file, open_report(inputs, report, model_file) as write_report:
        items = inputs.read_like(model.items_) if inputs.files else None
        if items is None:
            rows = explanation_tables.weight_rows(model, top, of, against)
        else:
            tabulate: Any = {
                "parts": explanation_tables.part_rows,
                "features": partial(explanation_tables.feature_rows, top=top),
                "changes": explanation_tables.change_rows,
            }[by]
            rows = tabulate(model, items, of=of, against=against)
        file.writelines(line_of(row) + b"\n" for row in rows)
        if write_report:
            from structsim.report.explanation_page import explanation_page

            write_report(explanation_page(model_file.name, model, items, of, against), items)


# Every other command that reads needs a file.
_files = next(parameter for parameter in explain.params if parameter.name == "files")
_files.required, _files.metavar = False, "[FILE]..."
