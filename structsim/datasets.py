"""Fetch public benchmark sets: TUDataset, MoleculeNet, and the UCR and UEA archives."""

import os
import re
import tempfile
import urllib.error
import urllib.request
from http.client import HTTPException
from pathlib import Path
from typing import Any

from structsim.io.reading import read
from structsim.io.text import unpacked
from structsim.messages import check_choice, quoted, silenced

_ADDRESSES = {
    "tu": "https://www.chrsmrrs.com/graphkerneldatasets",
    "ucr": "https://timeseriesclassification.com/aeon-toolkit",
    "moleculenet": "https://deepchemdata.s3-us-west-1.amazonaws.com/datasets",
}
# Each set's file, and its target if it has only one.
_MOLECULENET = {
    "esol": ("delaney-processed.csv", "measured log solubility in mols per litre"),
    "freesolv": ("SAMPL.csv", "expt"),
    "lipophilicity": ("Lipophilicity.csv", "exp"),
    "hiv": ("HIV.csv", "HIV_active"),
    "bace": ("bace.csv", "Class"),
    "bbbp": ("BBBP.csv", "p_np"),
    "tox21": ("tox21.csv.gz", None),
    "toxcast": ("toxcast_data.csv.gz", None),
    "sider": ("sider.csv.gz", None),
    "clintox": ("clintox.csv.gz", None),
    "muv": ("muv.csv.gz", None),
    "pcba": ("pcba.csv.gz", None),
}
_MOST_BYTES = 8 * 2**30
_TIMEOUT_SECONDS = 60


def fetch(
    name: str,
    *,
    source: str | None = None,
    target: str | None = None,
    part: str | None = None,
    cache: str | os.PathLike[str] | None = None,
    mirror: str | None = None,
) -> Any:
    """A data set by name, downloaded once into ``cache`` and read from there ever after.

    ``source`` is ``"moleculenet"``, ``"tu"`` or ``"ucr"``; by default the first that has the name.
    ``part`` is ``"train"`` or ``"test"`` of a UCR set, by default both. ``mirror`` is an address
    that holds the same files, under a folder for each source.
    """
    sources = _sources(name, source, part)
    home = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    folder = Path(cache or os.environ.get("STRUCTSIM_CACHE") or f"{home}/structsim").expanduser()
    file, usual = _MOLECULENET[name.lower()] if "moleculenet" in sources else (f"{name}.zip", None)
    paths = {own: folder / own / file for own in sources}
    for own, path in paths.items():
        if path.exists():
            return _read(own, path, target or usual, part)
    mirror = mirror or os.environ.get("STRUCTSIM_MIRROR")
    for own, path in paths.items():
        address = f"{mirror.rstrip('/')}/{own}" if mirror else _ADDRESSES[own]
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as temporary:
            if _download(f"{address}/{file}", partial := Path(temporary, file)):
                # Only what can be read is kept, and not an error page or half a file.
                with silenced():
                    _read(own, partial, usual, part)
                return _read(own, partial.replace(path), target or usual, part)
    raise ValueError(
        f"there is no data set {name!r} in {' or '.join(sources)}: check its spelling and case"
    )


def _sources(name: str, source: str | None, part: str | None) -> list[str]:
    """Where to look, in order."""
    if not re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
        raise ValueError(f"{quoted(name)} is no data set's name: give one such as 'MUTAG'")
    if source is not None:
        check_choice("source", source, _ADDRESSES)
    if source == "moleculenet":
        check_choice("MoleculeNet set", name.lower(), _MOLECULENET)
    if part is not None:
        check_choice("part", part, ("train", "test"))
        if source not in (None, "ucr") or (source is None and name.lower() in _MOLECULENET):
            raise ValueError("only a UCR set comes in parts: leave out part")
        return ["ucr"]
    if source is not None:
        return [source]
    return ["moleculenet"] if name.lower() in _MOLECULENET else ["tu", "ucr"]


def _download(address: str, path: Path) -> bool:
    try:
        with (
            urllib.request.urlopen(address, timeout=_TIMEOUT_SECONDS) as reply,
            path.open("wb") as file,
        ):
            stated = int(reply.headers.get("Content-Length") or 0)
            while max(stated, file.tell()) <= _MOST_BYTES and file.write(reply.read(2**20)):
                pass
            size = file.tell()
    except (OSError, HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError) and error.code == 404:
            return False
        raise ConnectionError(
            f"cannot fetch {address} ({error}): check the connection, or try later"
        ) from None
    if max(stated, size) > _MOST_BYTES:
        raise ValueError(
            f"{address} is larger than 8 GiB: download it yourself, and pass it to read"
        )
    if size < stated:
        raise ConnectionError(f"{address} broke off after {size:,} of {stated:,} bytes: try again")
    return True


def _read(source: str, path: Path, target: str | None, part: str | None) -> Any:
    if source != "ucr":
        return read(path, target)
    with unpacked(path) as folder:
        parts = [part.upper()] if part else ["TRAIN", "TEST"]
        files = [next(folder.rglob(f"{path.stem}_{own}.ts"), None) for own in parts]
        if None in files:
            raise ValueError(f"{path.name} lacks its .ts files: unpack it, and pass one to read")
        return read([file for file in files if file], target)
