"""Saved models and databases: a zip archive of JSON and ``.npy`` arrays, with no pickle in it."""

import json
import os
import zipfile
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.files import whole_file
from structsim.engine.machine import require_memory
from structsim.io.text import array_from, existing, reporting_damage

# What deflating can reach, as in a table of zeros.
_MOST_EXPANSION = 1032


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
    with reporting_damage(path.name), zipfile.ZipFile(path) as archive:
        return form.member in archive.namelist()


def read_archive(path: str | os.PathLike[str], *forms: Format) -> Any:
    path = existing(path)
    problem = f"is damaged, or is not a structsim {' or '.join(own.name for own in forms)}"
    with (
        path.open("rb") as file,
        reporting_damage(path.name, problem, "copy it again, or make it again"),
        zipfile.ZipFile(file) as archive,
    ):
        size = sum(member.file_size for member in archive.infolist())
        if size > _MOST_EXPANSION * path.stat().st_size:
            raise ValueError(f"it claims to hold {size:,} bytes")
        require_memory(4 * size, f"loading {path.name}", "use a larger machine")
        form = next((own for own in forms if own.member in archive.namelist()), forms[0])
        content = json.loads(archive.read(form.member))
        if content["version"] > form.version:
            raise ValueError(
                f"{path.name} has the {form.name} format {content['version']}, from structsim "
                f"{content['written_by']}, and this release reads up to {form.version}: "
                "upgrade structsim"
            )
        return form.build(content, _arrays(archive))


def _arrays(archive: zipfile.ZipFile) -> dict[str, Array]:
    """In this machine's byte order, which is all that compiled code takes."""
    arrays = {}
    for name in archive.namelist():
        if name.endswith(".npy"):
            array = array_from(archive.read(name))
            arrays[name.removesuffix(".npy")] = array.astype(
                array.dtype.newbyteorder("="), copy=False
            )
    return arrays
