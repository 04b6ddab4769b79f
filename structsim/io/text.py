"""A file's bytes and text, out of gzip or a zip archive, within a limit."""

import codecs
import contextlib
import gzip
import io
import math
import os
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from bs4.dammit import UnicodeDammit

from structsim.data.ragged import Array
from structsim.engine.machine import TooLargeError, require_memory
from structsim.messages import StructsimWarning, suggestion

# Real data shrinks by 3 to 30 times.
_MOST_EXPANSION = 100
_ALWAYS_ALLOWED = 2**27
_MOST_MEMBERS = 1_000_000
_MOST_EMPTY_ROWS = 2**22
_LONGEST_REASON = 200


class MissingFileError(FileNotFoundError, ValueError):
    """A path that does not exist."""


def existing(path: str | os.PathLike[str]) -> Path:
    path = Path(os.path.expanduser(path))
    if not path.exists():
        beside = sorted(os.listdir(path.parent)) if path.parent.is_dir() else []
        way_out = suggestion(path.name, beside) if beside else "check the path"
        raise MissingFileError(f"there is no file or folder {path}: {way_out}")
    return path


def unzipped(path: Path) -> Path:
    """The name without ``.gz``."""
    return Path(path.stem if path.suffix.lower() == ".gz" else path.name)


def ending_of(path: Path) -> str:
    return unzipped(path).suffix.lower()


def _check_expansion(name: str, packed: int, size: int) -> None:
    if size > max(_ALWAYS_ALLOWED, _MOST_EXPANSION * packed):
        raise TooLargeError(
            f"{name} expands to more than {_MOST_EXPANSION} times its size: "
            "if you trust it, unpack it yourself"
        )


@contextlib.contextmanager
def reporting_damage(
    name: str, problem: str = "is cut short or damaged", way_out: str = "fetch it again"
) -> Iterator[None]:
    """Around another library's parser, which may raise an error of any type on bad input."""
    try:
        yield
    except (TooLargeError, StructsimWarning, ImportError, PermissionError):
        raise
    except Exception as error:
        if isinstance(error, ValueError) and str(error).startswith(
            (f"{name} ", f"{name},", f"{name}:")
        ):
            raise
        reason = f"no {error}" if isinstance(error, KeyError) else str(error) or repr(error)
        raise ValueError(f"{name} {problem} ({reason[:_LONGEST_REASON]}): {way_out}") from None


def _require_room(path: Path, size: int) -> None:
    require_memory(size, f"reading {path.name}", "split the file")


def read_bytes(path: Path) -> bytes:
    _require_room(path, 4 * path.stat().st_size)
    raw = path.read_bytes()
    if not raw.startswith(b"\x1f\x8b"):
        return raw
    content = io.BytesIO()
    with reporting_damage(path.name), gzip.open(io.BytesIO(raw)) as file:
        while content.write(file.read(2**24)):
            _check_expansion(path.name, len(raw), content.tell())
            _require_room(path, 3 * content.tell())
    return content.getvalue()


def read_text(path: Path) -> str:
    """The decoded, unzipped content, with "\\n" ending each line."""
    raw = read_bytes(path)
    if not raw.removeprefix(codecs.BOM_UTF8):
        return ""  # or UnicodeDammit would log a complaint
    # A byte-order mark decides, and then this order. Statistical guessers misread valid UTF-8.
    text = UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup
    if text is None or "\0" in text:
        if raw.startswith(b"PK"):
            raise ValueError(
                f"{path.name} is an archive, such as a model or a database, and cannot be read as "
                "items here: give the file of items, or else copy it again if it is damaged"
            )
        raise ValueError(f"{path.name} is not a text file: save it as UTF-8 text")
    # Files that were joined end to end keep their byte-order marks.
    text = text.replace("\ufeff", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def array_from(raw: bytes) -> Array:
    """The content of a ``.npy`` file. NumPy would allocate whatever the header claims."""
    file, npy = io.BytesIO(raw), np.lib.format
    is_first_version = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (
        npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    )(file)
    # Empty rows take no room, and yet each would become an item.
    spare_rows = max(shape[:1], default=0) - _MOST_EMPTY_ROWS
    if max(math.prod(shape) * max(dtype.itemsize, 1), spare_rows) > len(raw):
        raise ValueError(f"{len(raw):,} bytes cannot hold an array shaped {shape}")
    return np.asarray(np.load(io.BytesIO(raw), allow_pickle=False))


@contextlib.contextmanager
def opened_archive(name: str, raw: bytes) -> Iterator[zipfile.ZipFile]:
    """zipfile never yields more than a member's stated size, so those can be added up first."""
    with reporting_damage(name), zipfile.ZipFile(io.BytesIO(raw)) as archive:
        _check_expansion(name, len(raw), sum(member.file_size for member in archive.infolist()))
        if len(archive.infolist()) > _MOST_MEMBERS:
            raise TooLargeError(f"{name} has over {_MOST_MEMBERS:,} files: unpack it yourself")
        yield archive


@contextlib.contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """A temporary folder with the archive's files. zipfile keeps them in, and makes no links."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary, path.name)
        folder.mkdir()
        with opened_archive(path.name, read_bytes(path)) as archive:
            archive.extractall(folder, [n for n in archive.namelist() if "__MACOSX" not in n])
        yield folder
