"""Stream a matrix to a ``.npy`` file, in a way that a killed run can take up again.

The work goes into NAME.partial. In place of NumPy's header, which is written last, it has the run's
fingerprint and tiling, so nothing opens it as a matrix. After the values comes each finished
block's checksum, by which a later run tells what really reached the disk.
"""

import contextlib
import errno
import io
import os
import shutil
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.ragged import Array
from structsim.engine.blocks import Place
from structsim.engine.files import check_writable
from structsim.engine.machine import TooLargeError, format_bytes
from structsim.engine.sinks import described
from structsim.engine.tiles import Tiling
from structsim.messages import notify

_MAGIC = b"structsim unfinished matrix 1\n"
_HEAD = struct.Struct(f"<{len(_MAGIC)}s32sqqq")
_STRIP = 64


class MatrixFile:
    def __init__(self, path: Path, shape: tuple[int, int], dtype: Any, fingerprint: bytes) -> None:
        self._path, self._shape, self._dtype = check_writable(path), shape, np.dtype(dtype)
        self._partial = self._path.with_name(f"{self._path.name}.partial")
        self._fingerprint = fingerprint
        self._tiling: list[int] | None = None
        header = {"descr": self._dtype.str, "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(text := io.BytesIO(), header)
        self._header, self._holds_work = text.getvalue(), False
        self._end = self._offset(shape[0], 0)
        self._closed, self._lock, self._writers = False, threading.Condition(), 0

    def _offset(self, row: int, column: int) -> int:
        return len(self._header) + (row * self._shape[1] + column) * int(self._dtype.itemsize)

    @contextlib.contextmanager
    def writing(self) -> Iterator[None]:
        """The file gets its name only if the body succeeds."""
        self._partial.touch()
        with self._partial.open("r+b", buffering=0) as self._file:
            self._claim()
            try:
                self._read_head()
                yield
                self._finish()
            except BaseException as error:
                self._stop_writers()
                if not self._holds_work:
                    self._partial.unlink()
                if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise TooLargeError(
                        f"the disk that holds {self._path.name} is full: free some space and run "
                        "the same again, which goes on where this stopped"
                    ) from None
                raise
        self._partial.replace(self._path)

    def _claim(self) -> None:
        if sys.platform != "win32":
            import fcntl

            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ValueError(
                    f"another run is writing {self._path.name}: wait for it, or choose another name"
                ) from None
            except OSError:  # some network file systems have no locks
                pass

    def _read_head(self) -> None:
        head = self._file.read(_HEAD.size)
        if not head or head == self._header[: _HEAD.size]:
            if self._end > (free := shutil.disk_usage(self._partial).free):
                raise TooLargeError(
                    f"{described(self._shape, self._dtype)} needs {format_bytes(self._end)}, and "
                    f"its disk has {format_bytes(free)} free: choose another disk, or compare "
                    "fewer items"
                )
            return
        self._holds_work = True
        magic, fingerprint, *sides = _HEAD.unpack(head.ljust(_HEAD.size))
        if (magic, fingerprint) != (_MAGIC, self._fingerprint) or min(sides[1:]) < 1:
            self._refuse("other data or parameters")
        self._tiling = sides

    def _refuse(self, cause: str) -> NoReturn:
        raise ValueError(
            f"{self._partial.name} is an unfinished run with {cause}: repeat that run to finish "
            "it, or delete the file, or choose another name"
        )

    def plan(self, tiling: Tiling, compute: Callable[[Place], Array]) -> list[Place]:
        if resumes := self._tiling:
            tiling = Tiling(self._shape, bool(resumes[0]), *resumes[1:])
        places, self._symmetric = list(tiling), tiling.symmetric
        self._numbers = {(rows.start, columns.start): n for n, (rows, columns) in enumerate(places)}
        if not resumes:
            self._file.truncate(0)
            self._file.seek(0)
            _write(self._file, _HEAD.pack(_MAGIC, self._fingerprint, *astuple(tiling)[1:]))
        self._file.truncate(self._end + 8 * len(places))
        if hasattr(os, "posix_fallocate"):  # so that a full disk shows before the work is done
            os.posix_fallocate(self._file.fileno(), 0, self._end + 8 * len(places))
        if not resumes:
            return places
        self._file.seek(self._end)
        marks = np.frombuffer(self._file.readall(), "<u8").tolist()
        kept = [
            bool(m) and self._is_whole(place, m) for place, m in zip(places, marks, strict=True)
        ]
        if any(kept):
            self._check_values(places[kept.index(True)], compute)
        notify(f"{self._path.name}: going on from an unfinished run, {np.mean(kept):.0%} done")
        return [place for place, done in zip(places, kept, strict=True) if not done]

    def _is_whole(self, place: Place, mark: int) -> bool:
        places = [place, place[::-1]] if self._symmetric else [place]
        return all(_mark(self._read(*own)) == mark for own in places)

    def _check_values(self, place: Place, compute: Callable[[Place], Array]) -> None:
        """The fingerprint cannot see a change to a user's function, or to a library."""
        rows, columns = (slice(span.start, min(span.stop, span.start + 16)) for span in place)
        tolerance = 1e-9 if self._dtype == np.float64 else 1e-6
        if not np.allclose(compute((rows, columns)), self._read(rows, columns), tolerance, 0):
            self._refuse("other values")

    def _read(self, rows: slice, columns: slice) -> Array:
        block = np.empty((rows.stop - rows.start, columns.stop - columns.start), self._dtype)
        for row, cells in enumerate(block, rows.start):
            self._file.seek(self._offset(row, columns.start))
            self._file.readinto(cells)
        return block

    def put(self, rows: slice, columns: slice, block: Array) -> None:
        """Plain writes, since a memory map's pages count as ours, and a full disk kills it."""
        with self._lock:
            if self._closed:
                return
            self._writers += 1
        try:
            with self._partial.open("r+b", buffering=0) as file:
                self._put_rows(file, rows.start, columns.start, block)
                if self._symmetric and rows != columns:
                    strip = np.empty((_STRIP, len(block)), block.dtype)
                    for left in range(0, block.shape[1], _STRIP):
                        count = _transpose(block, left, strip)
                        self._put_rows(file, columns.start + left, rows.start, strip[:count])
                if hasattr(os, "posix_fadvise") and block.shape[1] == self._shape[1]:
                    # On Linux this starts the disk's work now, and not when memory runs short.
                    span = (self._offset(rows.start, 0), block.nbytes)
                    os.posix_fadvise(file.fileno(), *span, os.POSIX_FADV_DONTNEED)
                file.seek(self._end + 8 * self._numbers[rows.start, columns.start])
                _write(file, _mark(block).to_bytes(8, "little"))
                self._holds_work = True
        finally:
            with self._lock:
                self._writers -= 1
                self._lock.notify_all()

    def _put_rows(self, file: Any, top: int, left: int, block: Array) -> None:
        runs = [block] if block.shape[1] == self._shape[1] else block
        for row, cells in enumerate(runs, top):
            file.seek(self._offset(row, left))
            _write(file, cells)

    def _stop_writers(self) -> None:
        with self._lock:
            self._closed = True
            self._lock.wait_for(lambda: not self._writers)

    def _finish(self) -> None:
        os.fsync(self._file.fileno())
        self._file.seek(0)
        _write(self._file, self._header)
        self._file.truncate(self._end)
        os.fsync(self._file.fileno())


def _write(file: Any, data: Any) -> None:
    rest = memoryview(data).cast("B")
    while rest:
        rest = rest[file.write(rest) :]


def _mark(block: Array) -> int:
    """A checksum that is never 0, and is the same for the block's mirror image."""
    total = int(_sum_words(block.reshape(-1).view(np.uint32)))
    return (2 * total + 1) % 2**64


@jit
def _sum_words(words: Array) -> np.uint64:
    total = np.uint64(0)
    for place in range(len(words)):
        total += np.uint64(words[place])
    return total


@jit
def _transpose(block: Array, left: int, strip: Array) -> int:
    """Fill the strip's rows with the block's columns from ``left``, and say how many there are."""
    count = min(len(strip), block.shape[1] - left)
    for top in range(0, len(block), 16):
        part = block[top : top + 16, left:]
        for column in range(count):
            target = strip[column, top:]
            for row in range(len(part)):
                target[row] = part[row, column]
    return count
