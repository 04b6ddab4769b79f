"""Around every command: notes and errors as single lines on standard error, and exit codes."""

import contextlib
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from typing import Any, NoReturn

import click

# The notes that this command has given, for its report.
NOTES: list[str] = []


def note(message: object) -> None:
    click.echo(" ".join(str(message).splitlines()), err=True)


def run(group: click.Group) -> NoReturn:
    # Like Ctrl-C, so that a partial output file is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _warnings_as_notes():
            status = group.main(prog_name="structsim", standalone_mode=False) or 0
            sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        status = 2
    except (click.Abort, KeyboardInterrupt):
        note("interrupted")
        os._exit(130)  # without waiting for a worker that is deep in compiled code
    except BrokenPipeError:
        os._exit(1)
    except (
        click.ClickException,
        ValueError,
        TypeError,
        OSError,
        ImportError,
        MemoryError,
        NotImplementedError,
    ) as error:
        note(f"error: {_reason(error)}")
        status = 2
    sys.exit(status)


def _reason(error: Exception) -> str:
    if isinstance(error, click.ClickException):
        return error.format_message()
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or "out of memory: use fewer items"


@contextlib.contextmanager
def _warnings_as_notes() -> Iterator[None]:
    NOTES.clear()

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        if str(message) not in NOTES:
            NOTES.append(str(message))
            note(f"note: {message}")

    with warnings.catch_warnings():
        warnings.showwarning = show
        yield


def announce_compiling() -> None:
    """Explain the wait, the first time that numba misses its cache."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: Any) -> None:
            if not self.said:
                self.said = True
                note("note: compiling for this machine; this takes some seconds, on first use only")

        def on_end(self, _: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
