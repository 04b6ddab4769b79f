"""Around every command: notes and errors as single lines on standard error, and exit codes."""

import contextlib
import errno
import os
import sys
import warnings
from collections.abc import Iterator
from typing import Any, NoReturn, TextIO

import click

from structsim.cli import memory
from structsim.cli.supervisor import INTERRUPTED

# The notes that this command has given, for its report.
NOTES: list[str] = []
_EXPECTED = (click.ClickException, ValueError, TypeError, OSError, ImportError, NotImplementedError)


def note(message: object) -> None:
    with contextlib.suppress(OSError):  # the work is worth more than a note that nobody can read
        click.echo(" ".join(str(message).splitlines()), err=True)


def run(group: click.Group) -> NoReturn:
    if sys.stdout is None:  # it was closed, which matters only to a command that prints
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    try:
        with _warnings_as_notes():
            status = group.main(prog_name="structsim", standalone_mode=False) or 0
            sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        status = 2
    except (click.Abort, KeyboardInterrupt):
        note("interrupted")
        os._exit(INTERRUPTED)  # without waiting for a worker that is deep in compiled code
    except BrokenPipeError:
        status = 1
    except Exception as error:
        if not (isinstance(error, _EXPECTED) or memory.caused(error)):
            raise
        note(f"error: {_reason(error)}")
        if memory.caused(error) and memory.limit():
            os._exit(2)  # at exit, OpenBLAS would wait for a thread that waits for memory
        status = 2
    _drop_unwritable(sys.stdout)
    _drop_unwritable(sys.stderr)
    sys.exit(status)


def _reason(error: Exception) -> str:
    if memory.caused(error):
        detail = f" ({error})" if isinstance(error, MemoryError) and str(error) else ""
        return f"out of memory{detail}: {memory.advice()}"
    if isinstance(error, click.ClickException):
        return error.format_message()
    if isinstance(error, OSError) and error.strerror:
        if error.filename:
            return f"{error.filename}: {error.strerror}"
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF):
            return f"cannot write the output: {error.strerror}"
        return error.strerror
    return str(error) or type(error).__name__


def _drop_unwritable(stream: TextIO | None) -> None:
    """Python would try what is left in its buffer again at exit, and complain."""
    if stream is not None:
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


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


def hide_package(package: str) -> None:
    """Make it look absent to the libraries that import it only because it is installed."""

    class Hider:
        def find_spec(self, name: str, *_: Any, **__: Any) -> None:
            if name == package:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)

    if "numpy" not in sys.modules:  # else the process is some other program's
        sys.meta_path.insert(0, Hider())
