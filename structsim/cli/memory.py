"""A lack of memory, which libraries report in many ways, as one message."""

import os
import re
import sys

if sys.platform != "win32":
    import resource  # now, while there is memory to load it

# From the dynamic loader, Python's threads, OpenBLAS, LLVM, C++ and Rust.
_SIGNS = (
    "failed to map segment|cannot map zero-fill|can't start new thread|pthread_create failed"
    "|allocate memory|memory allocation|out of memory|bad_alloc"
)
# OpenBLAS asks for a buffer of this size again and again, until it gets one.
_BLAS_BUFFER_BYTES = 33 * 2**20
_STUCK_LOOKS = 6


def limit() -> int | None:
    """The bytes that ``ulimit -v`` or ``ulimit -d`` allows."""
    if sys.platform == "win32":
        return None
    limits = {resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)}
    return min(limits - {resource.RLIM_INFINITY}, default=None)


class Watch:
    """Tells a process that asks for memory in vain from one that works close to its limit."""

    def __init__(self, pid: int) -> None:
        self._pid, self._last, self._idle_looks = pid, (0, 0, 0), 0

    def is_stuck(self) -> bool:
        """For several looks it has touched no new page, and was mostly in system calls."""
        if not _is_nearly_gone(self._pid):
            self._idle_looks = 0
            return False
        with open(f"/proc/{self._pid}/stat") as file:
            fields = file.read().rpartition(")")[2].split()
        now = int(fields[7]), int(fields[11]), int(fields[12])
        faults, user, system = (new - old for new, old in zip(now, self._last, strict=True))
        is_idle = not faults and 2 * system > user
        self._last, self._idle_looks = now, self._idle_looks + 1 if is_idle else 0
        return self._idle_looks >= _STUCK_LOOKS


def _is_nearly_gone(pid: int) -> bool:
    if (allowed := limit()) is None:
        return False
    with open(f"/proc/{pid}/statm") as pages:
        size = int(pages.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    return 0 <= allowed - size < _BLAS_BUFFER_BYTES


def is_named_in(text: str) -> bool:
    return re.search(_SIGNS, text, re.IGNORECASE) is not None


def caused(error: BaseException | None) -> bool:
    """Under a limit, a failed allocation also passes for a missing library or a damaged file."""
    if isinstance(error, MemoryError):
        return not isinstance(error, ValueError)  # our own refusals say more
    if error is None or limit() is None:
        return False
    return isinstance(error, SystemError) or is_named_in(str(error)) or caused(error.__context__)


def advice() -> str:
    if (allowed := limit()) is None:
        return "use fewer items, or a larger machine"
    return f"raise the ulimit of {allowed / 1e6:,.0f} MB, or use fewer items or --threads"
