"""The command that applies a model."""

from dataclasses import replace
from pathlib import Path

import click

from structsim.cli import options, outputs
from structsim.cli.inputs import Inputs, with_reading
from structsim.cli.options import PATH
from structsim.cli.searching import open_database
from structsim.cli.session import note
from structsim.messages import kind_of


@click.command()
@options.model_file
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
    from structsim.learn.predicting import prediction_table
    from structsim.messages import counted

    outputs.check_table(inputs, output, model_file, nearest_in)
    model = load(model_file)
    if not hasattr(model, "predict"):
        raise ValueError(f"{model_file.name} holds {kind_of(model)}, which predicts nothing")
    model.set_params(threads=inputs.threads)
    known, measure = getattr(model, "items_", None), getattr(model, "measure_", None)
    items = inputs.read_like(known)
    training = None
    if nearest_in is not None:
        training = open_database(replace(inputs, files=(nearest_in,)), measure, known)
    table = prediction_table(model, items, training, top)
    with outputs.open_output(output) as file:
        outputs.write_columns(file, table)
    if missing := sum(map(bool, table["reason"])):
        note(f"note: no prediction for {counted(missing, 'record')}; see the column 'reason'")
