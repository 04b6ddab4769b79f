"""Time contestants on one piece of work, and check that their values agree."""

import contextlib
import ctypes
import gc
import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import structsim as ss

THREADS = min(2, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else 2
_BUDGET_SECONDS = 3
_MOST_RUNS = 9
_MOST_BRIEF_RUNS, _BRIEF_SECONDS = 500, 0.1


def real_data(name, **options):
    return ss.read(Path(os.environ["STRUCTSIM_DATA"]) / name, **options)


def same_values(ours, theirs):
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    tolerance = 1e-6 if np.float32 in (ours.dtype, theirs.dtype) else 1e-9
    return ours.shape == theirs.shape and np.allclose(ours, theirs, tolerance, tolerance)


def same_squares(ours, theirs):
    return same_values(ours**2, theirs)


@dataclass
class Peer:
    """``run`` is timed. ``agrees(ours, theirs)`` is not, so it does any change of convention.

    It is None where the peer computes something else, or is known to be wrong.
    """

    name: str
    run: Callable
    target: float | None = None
    agrees: Callable | None = same_values
    warm_up: bool = True


@dataclass
class Work:
    name: str
    ours: Callable
    peers: list[Peer] = field(default_factory=list)
    warm_up: bool = True


@dataclass
class Timing:
    seconds: float
    peak_bytes: float
    result: object


def _memory(field_name):
    return 1024 * int(
        re.search(rf"{field_name}:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    )


@contextlib.contextmanager
def _peak_memory():
    """The rise of the resident set's high-water mark. It needs Linux with glibc; else NaN."""
    peak = [np.nan]
    gc.collect()
    try:
        ctypes.CDLL("libc.so.6").malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
    except OSError:
        yield peak
        return
    before = _memory("VmRSS")
    yield peak
    peak[0] = _memory("VmHWM") - before


def _is_brief(times):
    """A call of microseconds needs many runs before the caches are warm."""
    return len(times) < _MOST_BRIEF_RUNS and sum(times) < _BRIEF_SECONDS


def best_seconds(run):
    """The best of at least two runs, of which the first warms up."""
    times = []
    while len(times) < 2 or _is_brief(times[1:]):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def once(run):
    with _peak_memory() as peak:
        start = time.perf_counter()
        result = run()
        seconds = time.perf_counter() - start
    return Timing(seconds, peak[0], result)


def measure(run, warm_up=True):
    """After a warm-up, the best of several runs and the peak memory of the first.

    A peer that compiles nothing needs no warm-up, and a long one is spared it.
    """
    if warm_up:
        run()
    timing = once(run)
    times = [timing.seconds]
    while (len(times) < _MOST_RUNS and sum(times) < _BUDGET_SECONDS) or _is_brief(times):
        timing.result = None
        start = time.perf_counter()
        timing.result = run()
        times.append(time.perf_counter() - start)
    timing.seconds = min(times)
    return timing
