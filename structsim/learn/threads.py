"""Process-wide settings that several threads may want at once."""

import contextlib
import functools
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

from threadpoolctl import ThreadpoolController

from structsim.engine.workers import Workers


class Shared:
    """A context that the first caller enters and the last one leaves.

    If overlapping callers each put back what they found, one's change would stay for good.
    """

    def __init__(self, context: Callable[[], AbstractContextManager[Any]]) -> None:
        self._context, self._stack, self._callers = context, contextlib.ExitStack(), 0
        self._unlock()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._unlock)

    def _unlock(self) -> None:
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._stack.enter_context(self._context())
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._stack.close()


_controller = functools.cache(ThreadpoolController)


@functools.cache
def _libraries(kind: str) -> list[Any]:
    return list(_controller().select(user_api=kind).lib_controllers)


@contextlib.contextmanager
def _restoring(kind: str) -> Iterator[None]:
    before = [(library, library.get_num_threads()) for library in _libraries(kind)]
    try:
        yield
    finally:
        for library, threads in before:
            library.set_num_threads(threads)


# BLAS has one setting for the process, and OpenMP one for each thread.
_restoring_blas = Shared(lambda: _restoring("blas"))


@contextlib.contextmanager
def limit_library_threads(threads: int | None) -> Iterator[None]:
    """Hold BLAS to ``threads``. None never raises a limit, such as the one joblib sets.

    OpenMP gets one thread: once it has started more, a forked child that uses it hangs.
    """
    most = Workers(threads).threads
    with _restoring_blas, _restoring("openmp"):
        for library in _libraries("blas"):
            library.set_num_threads(threads or min(most, library.get_num_threads() or most))
        for library in _libraries("openmp"):
            library.set_num_threads(1)
        yield
