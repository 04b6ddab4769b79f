"""Where results go. Paths are checked before the work, and opened only after it."""

import contextlib
import os
import shlex
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from structsim.cli.inputs import Inputs
from structsim.cli.session import NOTES

if TYPE_CHECKING:
    from structsim.data.collection import Collection
    from structsim.report.page import Page


def check_output(
    inputs: Inputs, path: Path | None, *others: Path | None, endings: tuple[str, ...] = ()
) -> None:
    """``others`` are more files that it must not replace."""
    if path is None:
        return
    from structsim.engine.files import check_writable
    from structsim.io.exporting import check_not_input
    from structsim.io.text import ending_of

    if endings and ending_of(path) not in endings:
        raise ValueError(f"cannot write {path.name}: the output must end in {' or '.join(endings)}")
    check_not_input(path, filter(None, (*inputs.files, inputs.targets, *others)))
    if not os.access(folder := check_writable(path).parent, os.W_OK):
        raise ValueError(f"cannot write {path.name}: {folder} is read-only, so choose another")


def check_table(inputs: Inputs, path: Path | None, *others: Path | None) -> None:
    check_output(inputs, path, *others, endings=(".csv",))


def check_report(inputs: Inputs, path: Path | None, *others: Path | None) -> None:
    if path is not None:
        import structsim.report  # noqa: F401

        check_output(inputs, path, *others, endings=(".html", ".htm"))


@contextlib.contextmanager
def open_output(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output, or a file that appears whole or not at all."""
    from structsim.io.writing import new_file

    if path is None:
        yield sys.stdout.buffer
        sys.stdout.flush()
    else:
        with new_file(path) as file:
            yield file


def write_columns(file: BinaryIO, columns: Mapping[str, Any]) -> None:
    from structsim.io.writing import write_table

    write_table(file, list(columns), *columns.values())


def write_report(path: Path, page: "Page", *read: "Collection | None") -> None:
    """Call it while the command's other files are open, so that a failure keeps the old ones."""
    html = page.html(shlex.join(["structsim", *sys.argv[1:]]), NOTES, *read)
    with open_output(path) as file:
        file.write(html)
