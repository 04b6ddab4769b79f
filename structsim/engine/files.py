"""Files that appear whole or not at all."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path


def check_writable(path: Path) -> Path:
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise ValueError(f"cannot write {path}: it is not a regular file, so name one")
    if not path.parent.is_dir():
        raise ValueError(f"cannot write {path.name}: create the folder {path.parent} first")
    return path


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A temporary path that becomes ``path`` on success, and is removed otherwise."""
    path = check_writable(path)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        partial.touch()
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
