"""The option that writes a report."""

import contextlib
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from structsim.cli.inputs import PATH, Inputs, open_output
from structsim.cli.session import NOTES

report_option = click.option("--report", type=PATH, help="An .html file for a page with pictures.")


@contextlib.contextmanager
def open_report(
    inputs: Inputs, path: Path | None, *others: Path | None
) -> Iterator[Callable[..., None] | None]:
    """A function that writes a page, if one is wanted. The path is checked before the work."""
    if path is None:
        yield None
        return
    import structsim.report  # noqa: F401

    inputs.check_output(path, (".html", ".htm"), *others)
    with open_output(path) as file:

        def write(page: Any, *read: Any) -> None:
            file.write(page.html(shlex.join(["structsim", *sys.argv[1:]]), NOTES, *read))

        yield write
