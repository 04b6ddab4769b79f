"""How many cores and how much memory this process may use."""

import functools
import math
import os
from pathlib import Path

_CGROUP, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# Below this, asking the system costs more than it protects.
_SMALL_BYTES = 64 * 2**20


class TooLargeError(ValueError, MemoryError):
    """A result that does not fit in memory or on the disk."""


def _cgroup_numbers(controller: str, *names: str) -> list[list[float]]:
    """Some control files' numbers, for this process's cgroup and each ancestor that has them.

    Version 2 has one tree, whose ``controller`` is "". Version 1 has one for each.
    """
    try:
        lines = [line.split(":", 2) for line in _OWN_CGROUPS.read_text().splitlines()]
    except OSError:
        return []
    owns = [Path(path.lstrip("/")) for _, held, path in lines if controller in held.split(",")]
    folders = [_CGROUP / controller / part for own in owns for part in (own, *own.parents)]
    texts = [
        " ".join((folder / name).read_text() for name in names)
        for folder in folders
        if (folder / names[0]).is_file()
    ]
    return [
        [math.inf if word in ("max", "-1") else int(word) for word in text.split()]
        for text in texts
    ]


@functools.cache
def _core_quota() -> float:
    quotas = _cgroup_numbers("", "cpu.max")
    quotas += _cgroup_numbers("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return min((quota / period for quota, period in quotas), default=math.inf)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, _core_quota()))


def available_memory() -> int:
    import psutil

    process = psutil.Process()
    limits = _cgroup_numbers("", "memory.max") + _cgroup_numbers("memory", "memory.limit_in_bytes")
    held = process.memory_info()
    room = [psutil.virtual_memory().available, *(limit - held.rss for [limit] in limits)]
    # Schedulers such as Grid Engine limit the address space.
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        room.append(limit - held.vms)
    return int(max(0, min(room)))


def format_bytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"


def require_memory(size: int, what: str, way_out: str) -> None:
    if size > _SMALL_BYTES and size > (available := available_memory()):
        raise TooLargeError(
            f"{what} needs {format_bytes(size)}, and {format_bytes(available)} of memory is free: "
            f"{way_out}"
        )
