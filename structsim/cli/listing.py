"""The command that lists the measures."""

import dataclasses
import inspect
from typing import Any

import click


@click.command()
@click.argument("name", required=False)
def measures(name: str | None) -> None:
    """List the measures, with their data, kind and parameters; or describe the one called NAME."""
    from structsim.io.measure_text import measure_classes
    from structsim.messages import check_choice

    classes = measure_classes()
    if name is not None:
        check_choice("measure", name.lower(), classes)
    chosen = dict.fromkeys(classes.values()) if name is None else [classes[name.lower()]]
    rows = [_row(own, [key for key in classes if classes[key] is own]) for own in chosen]
    rows = [("name", "takes", "is", "parameters"), *sorted(rows, key=lambda row: (row[1], row[0]))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())
    if name is None:
        click.echo("\nThe kind is that with the defaults. For more, run: structsim measures NAME")
    else:
        docstring = inspect.getdoc(classes[name.lower()]) or ""
        click.echo(f"\n{docstring.partition('>>>')[0].strip()}")


def _row(measure_class: Any, names: list[str]) -> tuple[str, str, str, str]:
    fields = dataclasses.fields(measure_class)
    parameters = ",".join(
        field.name if field.default is dataclasses.MISSING else f"{field.name}={field.default}"
        for field in fields
    )
    takes = getattr(measure_class, "takes", None)
    noun = "anything" if takes is None or takes.is_untyped else takes.noun
    if any(field.default is dataclasses.MISSING for field in fields):
        return ", ".join(names), noun, "as its parts are", parameters
    measure = measure_class()
    if measure.is_distance:
        kind = "metric" if measure.is_metric else "distance"
    else:
        kind = "true kernel" if measure.is_psd else "similarity"
    return ", ".join(names), noun, kind, parameters
