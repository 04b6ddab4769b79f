"""How many cores and how much memory this process may use."""

import functools
import math
import os
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")
# Below this, asking the system costs more than it protects.
_SMALL_BYTES = 64 * 2**20


class TooLargeError(ValueError, MemoryError):
    """A result that does not fit in memory or on the disk."""


def _cgroup_words(name: str) -> list[list[str]]:
    """A control file of this process's cgroup and of each ancestor. Empty where there is none."""
    try:
        own = Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
    except OSError:
        return []
    folders = [_CGROUP / own, *(_CGROUP / parent for parent in Path(own).parents)]
    return [(folder / name).read_text().split() for folder in folders if (folder / name).is_file()]


@functools.cache
def _core_quota() -> float:
    shares = [
        int(words[0]) / int(words[1]) for words in _cgroup_words("cpu.max") if words[0] != "max"
    ]
    return min(shares, default=math.inf)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, _core_quota()))


def available_memory() -> int:
    import psutil

    limits = [int(words[0]) for words in _cgroup_words("memory.max") if words[0] != "max"]
    room = [limit - psutil.Process().memory_info().rss for limit in limits]
    return max(0, min([psutil.virtual_memory().available, *room]))


def format_bytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"


def require_memory(size: int, what: str, way_out: str) -> None:
    if size > _SMALL_BYTES and size > (available := available_memory()):
        raise TooLargeError(
            f"{what} needs {format_bytes(size)}, and {format_bytes(available)} of memory is free: "
            f"{way_out}"
        )
