"""Saved models and databases: a zip archive of JSON and ``.npy`` arrays, with no pickle in it."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.machine import TooLargeError, require_memory
from structsim.engine.sinks import whole_file
from structsim.io.text import existing

_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError)
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, MemoryError, SyntaxError)


class Format(NamedTuple):
    name: str
    version: int
    compression: int
    build: Callable[[dict[str, Any], Mapping[str, Array]], Any]

    @property
    def member(self) -> str:
        return f"{self.name}.json"


def write_archive(
    path: str | os.PathLike[str], form: Format, content: dict[str, Any], arrays: dict[str, Array]
) -> None:
    head = {"format": f"structsim {form.name}", "version": form.version}
    with (
        whole_file(Path(os.path.expanduser(path))) as partial,
        zipfile.ZipFile(partial, "w", form.compression) as archive,
    ):
        written = {**head, "written_by": version("structsim"), **content}
        archive.writestr(form.member, json.dumps(written))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                np.save(file, array, allow_pickle=False)


def holds(path: Path, form: Format) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return form.member in archive.namelist()


def read_archive(path: str | os.PathLike[str], *forms: Format) -> Any:
    path = existing(path)
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                size = sum(member.file_size for member in archive.infolist())
                require_memory(4 * size, f"loading {path.name}", "use a larger machine")
                form = next((own for own in forms if own.member in archive.namelist()), forms[0])
                content = json.loads(archive.read(form.member))
                if content["version"] <= form.version:
                    return form.build(content, _arrays(archive))
                writer = content["written_by"]
        except TooLargeError:
            raise
        except (*_DAMAGE, *_BAD_ARCHIVE) as error:
            raise ValueError(
                f"{path.name} is damaged, or is not a structsim "
                f"{' or '.join(own.name for own in forms)} ({type(error).__name__}: {error}): "
                "copy it again, or make it again"
            ) from None
    raise ValueError(
        f"{path.name} has the {form.name} format {content['version']}, from structsim {writer}, "
        f"and this release reads up to {form.version}: upgrade structsim"
    )


def _arrays(archive: zipfile.ZipFile) -> dict[str, Array]:
    return {
        name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
        for name in archive.namelist()
        if name.endswith(".npy")
    }
