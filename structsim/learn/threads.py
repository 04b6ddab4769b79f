"""Hold BLAS and OpenMP to the ``threads`` option."""

import functools
from contextlib import AbstractContextManager
from typing import Any

from threadpoolctl import ThreadpoolController

from structsim.engine.workers import Workers

_controller = functools.cache(ThreadpoolController)


def limit_library_threads(threads: int | None) -> AbstractContextManager[Any]:
    """OpenMP gets one thread: once it has started more, a forked child that uses it hangs."""
    limits = {"blas": Workers(threads).threads, "openmp": 1}
    limiter: AbstractContextManager[Any] = _controller().limit(limits=limits)
    return limiter
