"""Which of a folder's files are its data."""

import re
from pathlib import Path

from structsim.io import graphs, tabular, tu_files
from structsim.io.sniffing import TEXT_READERS
from structsim.io.text import ending_of, unzipped
from structsim.messages import counted, notify

# Tables come late, since one that lies beside other files usually holds their targets.
_PREFERRED = (graphs.PARSERS, TEXT_READERS, (*tabular.ENDINGS, ".npy"), (".txt",))


def data_files(folder: Path) -> list[Path]:
    """The files of the most preferred kind, at the least depth that has any."""
    if not (found := _candidates(folder)):
        raise ValueError(f"{folder.name} holds no data file with a known ending: name a file")
    depth = min(len(path.parts) for path in found)
    paths = sorted((path for path in found if len(path.parts) == depth), key=_natural)
    if len({path.with_name(unzipped(path).stem) for path in paths}) < len(paths):
        raise ValueError(f"{folder.name} holds the same data in several formats: name one file")
    if deeper := len(found) - len(paths):
        notify(f"{folder.name}: left out {counted(deeper, 'file')} in deeper folders")
    return paths


def is_data_of(path: Path, folder: Path) -> bool:
    """Whether reading the folder could read this file."""
    if not path.exists() or folder.resolve() not in path.resolve().parents:
        return False
    if tu_files.holds_data_set(folder):
        return ending_of(path) == ".txt"
    return any(map(path.samefile, _candidates(folder)))


def _candidates(folder: Path) -> list[Path]:
    visible = [
        path
        for path in folder.rglob("*")
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts)
    ]
    groups = ([path for path in visible if ending_of(path) in endings] for endings in _PREFERRED)
    return next(filter(None, groups), [])


def _natural(path: Path) -> list[int | str]:
    """g2 before g10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split("([0-9]+)", str(path)))]
