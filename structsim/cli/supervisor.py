"""Run the command in a child process, and see that it ends promptly and in one line.

Python notices a signal only between calls into LAPACK, LIBSVM and the like, which can take minutes,
and not at all when one of them aborts for lack of memory. A second process always can.
"""

import atexit
import contextlib
import ctypes
import gc
import os
import re
import signal
import sys
import tempfile
import threading
import time
from typing import Any, NoReturn

from structsim.cli import memory

INTERRUPTED = 130
_LOOK_SECONDS = 0.5
_UNWINDING_SECONDS = 0.5
_HELPERS_SECONDS = 0.7
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
# As engine.files.whole_file names them. A resumable matrix's name differs.
_TEMPORARY_FILE = r"\..+\.[0-9a-f]{8}\.partial"


def supervise() -> None:
    """Returns only in the process that is to run the command."""
    if not _may_fork() or (held := _scratch_file()) is None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        return
    stops = {signal.SIGTERM}
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as it is in a background job
        stops.add(signal.SIGINT)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {*stops, signal.SIGCHLD})
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    reading, writing = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    if child := os.fork():
        status = _outcome(child, stops)
        _remove_temporary_files(reading)
        _exit_as(status, held)
    prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    _announce_temporary_files(writing)
    _become_command(stops, held)
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _may_fork() -> bool:
    """A program that calls us would lose its threads, NumPy's too, and the notes it captures."""
    has_threads = threading.active_count() > 1 or "numpy" in sys.modules
    has_own_stderr = sys.stderr is not None and sys.stderr is sys.__stderr__
    return sys.platform == "linux" and has_own_stderr and not has_threads


def _scratch_file() -> int | None:
    """Not ``os.memfd_create``, which conda's Python lacks."""
    try:
        with tempfile.TemporaryFile() as file:
            return os.dup(file.fileno())
    except OSError:  # no folder is writable
        return None


def _become_command(stops: set[signal.Signals], held: int) -> None:
    """Our notes go straight out. What C libraries and helper processes print is ``held``."""
    sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")
    os.dup2(held, 2)

    def unwind(*_: Any) -> None:
        for stop in stops:  # a second one would cut the cleaning up short
            signal.signal(stop, lambda *_: None)
        sys.stderr = sys.__stderr__
        raise KeyboardInterrupt

    for stop in stops:
        signal.signal(stop, unwind)
        atexit.register(signal.signal, stop, signal.SIG_IGN)  # the work is done by then
    # The libraries' modules are many objects and no garbage, to be walked often and again at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _outcome(child: int, stops: set[signal.Signals]) -> int:
    """The exit status; or minus the number of the signal that killed the child."""
    wakers, watch = {signal.SIGCHLD, signal.SIGALRM}, memory.Watch(child)
    signal.pthread_sigmask(signal.SIG_BLOCK, wakers)
    signal.setitimer(signal.ITIMER_REAL, _LOOK_SECONDS, _LOOK_SECONDS)
    while signal.sigwait(stops | wakers) in wakers:
        if (status := _status(child)) is not None:
            return status
        if watch.is_stuck():
            _kill(child)
            return -signal.SIGKILL
    return _interrupt(child)


def _interrupt(child: int) -> int:
    os.kill(child, signal.SIGTERM)
    deadline = time.monotonic() + _UNWINDING_SECONDS
    while (status := _status(child)) is None:
        if not signal.sigtimedwait({signal.SIGCHLD}, max(0, deadline - time.monotonic())):
            _kill(child)
            break
    return 0 if status == 0 else INTERRUPTED


def _status(child: int) -> int | None:
    ended, status = os.waitpid(child, os.WNOHANG)
    return os.waitstatus_to_exitcode(status) if ended else None


def _kill(child: int) -> None:
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


def _announce_temporary_files(pipe: int) -> None:
    """As they are opened, since the system may kill the command before anyone can look."""

    def announce(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not isinstance(path := arguments[0], str):
            return
        if arguments[2] & os.O_CREAT and re.fullmatch(_TEMPORARY_FILE, os.path.basename(path)):
            with contextlib.suppress(OSError):
                os.write(pipe, os.fsencode(path) + b"\0")

    sys.addaudithook(announce)


def _remove_temporary_files(pipe: int) -> None:
    with open(pipe, "rb", buffering=0) as announced:
        for path in (announced.read() or b"").split(b"\0")[:-1]:
            with contextlib.suppress(OSError):
                os.unlink(path)


def _end_helpers(held: int) -> None:
    """Those that free semaphores ignore SIGTERM, and end once the rest have."""
    deadline = time.monotonic() + _HELPERS_SECONDS
    while helpers := _helpers(held):
        for helper in helpers:
            os.kill(helper, signal.SIGTERM if time.monotonic() < deadline else signal.SIGKILL)
        time.sleep(0.02)


def _helpers(held: int) -> list[int]:
    """The command's orphans are our children. So is a shell's ``>(gzip)``, which must live."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:  # there is none
        return []
    import psutil

    helpers = []
    for process in psutil.Process().children():
        with contextlib.suppress(OSError):
            if os.path.samestat(os.stat(f"/proc/{process.pid}/fd/2"), os.fstat(held)):
                helpers.append(process.pid)
    return helpers


def _exit_as(status: int, held: int) -> NoReturn:
    _end_helpers(held)
    printed = os.pread(held, os.fstat(held).st_size, 0).decode(errors="replace")
    if status and memory.is_named_in(printed):
        status, printed = 2, f"error: out of memory: {memory.advice()}\n"
    elif status == INTERRUPTED:
        printed = "\ninterrupted\n" if sys.stderr.isatty() else "interrupted\n"
    elif status < 0:
        crash = f"error: the command was stopped ({signal.strsignal(-status)})"
        if status == -signal.SIGKILL or memory.limit():
            printed = f"{crash}, probably for lack of memory: {memory.advice()}\n"
        else:
            printed += f"{crash}\n"
        status = 128 - status
    _say(printed)
    os._exit(status)


def _say(text: str) -> None:
    with contextlib.suppress(OSError):
        print(text, end="", file=sys.stderr, flush=True)
