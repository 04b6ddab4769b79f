"""A file's bytes and text, out of gzip or a zip archive, within a limit."""

import codecs
import contextlib
import gzip
import io
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from bs4.dammit import UnicodeDammit

from structsim.engine.machine import TooLargeError, require_memory
from structsim.messages import suggestion

# Real data shrinks by 3 to 30 times.
_MOST_EXPANSION = 100
_ALWAYS_ALLOWED = 2**27
_MOST_MEMBERS = 1_000_000
_DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, zipfile.BadZipFile, RuntimeError)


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
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise ValueError(f"{name} is cut short or damaged ({error}): fetch it again") from None


def read_bytes(path: Path) -> bytes:
    require_memory(4 * path.stat().st_size, f"reading {path.name}", "split the file")
    raw = path.read_bytes()
    if not raw.startswith(b"\x1f\x8b"):
        return raw
    content = io.BytesIO()
    with _reporting_damage(path.name), gzip.open(io.BytesIO(raw)) as file:
        while content.write(file.read(2**24)):
            _check_expansion(path.name, len(raw), content.tell())
            require_memory(3 * content.tell(), f"reading {path.name}", "split the file")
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


@contextlib.contextmanager
def opened_archive(name: str, raw: bytes) -> Iterator[zipfile.ZipFile]:
    """zipfile never yields more than a member's stated size, so those can be added up first."""
    with _reporting_damage(name), zipfile.ZipFile(io.BytesIO(raw)) as archive:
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
