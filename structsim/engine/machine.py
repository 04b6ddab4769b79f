"""How many cores and how much memory this process may use."""

import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path

_CGROUP, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
# For each version: the controller and its files; and how memory.stat marks sums over descendants.
_CORE_FILES = ("", "cpu.max"), ("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")
_MEMORY_FILES = (
    ("", "memory.max", "memory.current", ""),
    ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)
_FREEABLE = "slab_reclaimable"  # the kernel's records of files
_NO_LIMIT = 2**62
# Below this, asking the system costs more than it protects.
_SMALL_BYTES = 64 * 2**20


class TooLargeError(ValueError, MemoryError):
    """A result that does not fit in memory or on the disk."""


def _cgroups(controller: str, name: str) -> list[Path]:
    """The folders of this process's cgroup and its ancestors, where they have such a file.

    Version 2 has one tree, whose ``controller`` is "". Version 1 has one for each.
    """
    try:
        lines = [line.split(":", 2) for line in _OWN_CGROUPS.read_text().splitlines()]
    except OSError:
        return []
    owns = [Path(path.lstrip("/")) for _, held, path in lines if controller in held.split(",")]
    folders = [_CGROUP / controller / part for own in owns for part in (own, *own.parents)]
    return [folder for folder in folders if (folder / name).is_file()]


def _numbers(folder: Path, *names: str) -> list[float]:
    words = " ".join((folder / name).read_text() for name in names).split()
    return [math.inf if word in ("max", "-1") else int(word) for word in words]


@functools.cache
def _core_quota() -> float:
    quotas = [
        _numbers(folder, *names)
        for controller, *names in _CORE_FILES
        for folder in _cgroups(controller, names[0])
    ]
    return min((quota / period for quota, period in quotas), default=math.inf)


def _cgroup_room(resident: int) -> Iterator[float]:
    """All of a cgroup's processes share its limit, and cached files give way to them."""
    for controller, limit_name, usage_name, prefix in _MEMORY_FILES:
        for folder in _cgroups(controller, limit_name):
            [limit] = _numbers(folder, limit_name)
            if limit > _NO_LIMIT:
                continue
            try:
                stat = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                cached = int(stat[f"{prefix}active_file"]) + int(stat[f"{prefix}inactive_file"])
                used = _numbers(folder, usage_name)[0] - cached - int(stat.get(_FREEABLE, 0))
            except (OSError, KeyError):  # a sandbox may show only the limit
                used = resident
            yield limit - used


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return math.ceil(min(cores or 1, _core_quota()))


def available_memory() -> int:
    import psutil

    process = psutil.Process()
    held = process.memory_info()
    room = [psutil.virtual_memory().available, *_cgroup_room(held.rss)]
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
