"""Run tasks on a Dask cluster. Dask schedules them, and repeats those of a worker that dies."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from structsim.engine.workers import Workers
from structsim.messages import kind_of, notify, silenced

try:
    import distributed
except ImportError as error:
    raise ImportError(
        "a cluster needs Dask: run pip install '.[distributed]' in structsim's folder"
    ) from error

# Each waits for one task, so they bound the results that the client holds.
_FEWEST_WAITING, _MOST_WAITING = 8, 512
_CONNECT_SECONDS = 10


def connect(address: str) -> Any:
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise ConnectionError(
            f"no Dask scheduler answers at {address}: start one, or check its address"
        ) from None


class _Shared(distributed.WorkerPlugin):  # type: ignore[misc]
    """As a plugin, the data also reaches workers that join or restart later, once each."""

    def __init__(self, prepare: Callable[[Workers], Any]) -> None:
        self._prepare = prepare

    def setup(self, worker: Any) -> None:
        self._lock, self._threads = threading.Lock(), worker.state.nthreads

    def prepared(self) -> Any:
        with self._lock:
            if not hasattr(self, "_prepared"):
                self._prepared = self._prepare(Workers(self._threads, False))
        return self._prepared


def _task(name: str, function: Callable[[Any, Any], Any], task: Any) -> tuple[Any, list[str]]:
    with silenced() as notes:
        return function(distributed.get_worker().plugins[name].prepared(), task), notes


class Session:
    """Tasks get what ``prepare`` made on their worker. Its notes come back to the user."""

    def __init__(self, workers: Workers, name: str) -> None:
        self._client, self._name, self._progress = workers.executor, name, workers.progress
        self._notes: dict[str, None] = {}
        self.threads = sum(self._client.nthreads().values())
        self.waiting = min(max(2 * self.threads, _FEWEST_WAITING), _MOST_WAITING)

    def call(self, function: Callable[[Any, Any], Any], task: Any = None) -> Any:
        result, notes = self._client.submit(_task, self._name, function, task, pure=False).result()
        self._notes.update(dict.fromkeys(notes))
        return result

    def map(self, drive: Callable[[Any], Any], tasks: Sequence[Any], label: str) -> list[Any]:
        """``drive`` runs here, for several tasks at once, and makes the calls."""
        results = Workers(self.waiting, self._progress).map(drive, tasks, label=label)
        for note in self._notes:
            notify(note)
        return results

    def batches(self, items: int) -> list[slice]:
        size = items // (4 * self.waiting) + 1
        return [slice(start, min(start + size, items)) for start in range(0, items, size)]


@contextlib.contextmanager
def session(workers: Workers, prepare: Callable[[Workers], Any]) -> Iterator[Session]:
    client, name = workers.executor, f"structsim-{os.urandom(8).hex()}"
    if not isinstance(client, distributed.Client):
        raise TypeError(f"executor must be a distributed.Client, not {kind_of(client)}")
    opened = Session(workers, name)
    if not opened.threads:
        notify("the cluster has no workers yet, so the work waits for one")
    try:
        client.register_plugin(_Shared(prepare), name=name)
        yield opened
    finally:
        with contextlib.suppress(OSError, ValueError):
            client.unregister_worker_plugin(name)
