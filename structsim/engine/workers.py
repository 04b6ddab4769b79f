"""Run tasks on threads, with a progress bar and a prompt Ctrl-C."""

import functools
import math
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from structsim.engine.machine import usable_cores
from structsim.messages import check_flag, check_integer

Task = TypeVar("Task")
Result = TypeVar("Result")

_WORTH_A_THREAD_SECONDS = 1e-3
_UNNOTICED_SECONDS = 0.05
_BAR_AFTER_SECONDS = 1.5
_POLL_SECONDS = 0.1
_BAR_FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


class Workers:
    """The ``threads``, ``progress`` and ``executor`` options of one call.

    ``progress=None`` shows a bar on long work, in a terminal or a notebook.
    """

    def __init__(
        self, threads: int | None = None, progress: bool | None = None, executor: Any = None
    ) -> None:
        if threads is not None:
            check_integer("threads", threads, 1)
            self.threads = int(threads)
        if progress is not None:
            check_flag("progress", progress)
        self.progress, self.executor = progress, executor

    @functools.cached_property
    def threads(self) -> int:
        return usable_cores()

    def map(
        self,
        function: Callable[[Task], Result],
        tasks: Iterable[Task],
        *,
        label: str,
        seconds: float = math.inf,
        count: int | None = None,
    ) -> list[Result]:
        """The results in order. ``seconds`` is a rough total; ``count`` sizes lazy ``tasks``."""
        if seconds < _WORTH_A_THREAD_SECONDS and not self.progress:
            return [function(task) for task in tasks]
        if count is None:
            tasks = list(tasks)
            count = len(tasks)
        job = _Job(function, tasks)
        # Daemons, while this thread only waits: Ctrl-C need not outwait a long compiled call.
        threads = [
            threading.Thread(target=job.work, daemon=True) for _ in range(min(self.threads, count))
        ]
        try:
            for thread in threads:
                thread.start()
            self._wait(threads, job, label, count)
        finally:
            job.stopped = True
            deadline = time.monotonic() + _POLL_SECONDS
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(max(0, deadline - time.monotonic()))
        if job.errors:
            raise job.errors[min(job.errors)]
        return [job.results.pop(position) for position in range(count)]

    def _wait(
        self, threads: list[threading.Thread], job: "_Job[Any, Any]", label: str, count: int
    ) -> None:
        started, bar = time.monotonic(), None
        try:
            for thread in threads:
                while True:
                    if bar is None and self._shows_bar(time.monotonic() - started):
                        from tqdm.auto import tqdm

                        bar = tqdm(desc=label, total=count, leave=False, bar_format=_BAR_FORMAT)
                    thread.join(_POLL_SECONDS)
                    if bar is not None:
                        bar.update(len(job.results) - bar.n)
                    if not thread.is_alive():
                        break
        finally:
            if bar is not None:
                bar.close()

    def _shows_bar(self, elapsed: float) -> bool:
        if self.progress is not None:
            return self.progress
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        return elapsed > _BAR_AFTER_SECONDS and watched


def interruptible(seconds: float, function: Callable[..., Result], *arguments: Any) -> Result:
    """Make a long call on another thread, so that Ctrl-C need not wait. It must release the GIL."""
    if seconds < _UNNOTICED_SECONDS or threading.current_thread() is not threading.main_thread():
        return function(*arguments)
    return Workers(1, False).map(lambda _: function(*arguments), [None], label="")[0]


class _Job(Generic[Task, Result]):
    """Tasks that threads take one at a time, so that uneven ones even out."""

    def __init__(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> None:
        self._function, self._tasks, self._lock = function, enumerate(tasks), threading.Lock()
        self.results: dict[int, Result] = {}
        self.errors: dict[int, BaseException] = {}
        self.stopped = False

    def work(self) -> None:
        while not self.stopped:
            with self._lock:
                entry = next(self._tasks, None)
            if entry is None:
                return
            position, task = entry
            try:
                self.results[position] = self._function(task)
            except BaseException as error:
                self.errors[position], self.stopped = error, True
