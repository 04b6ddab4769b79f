"""Several files as one collection: each a class, or each a whole genome."""

from pathlib import Path
from typing import Any

import numpy as np

from structsim.data.collection import Collection, Skipped
from structsim.data.molecules import Molecules
from structsim.data.objects import Precomputed
from structsim.data.sets import Sets
from structsim.data.strings import BREAK, Strings
from structsim.data.vectors import Vectors
from structsim.io.cells import parse_target
from structsim.io.records import Request
from structsim.io.text import unzipped


def _check_alike(paths: list[Path], parts: list[Any]) -> None:
    def kind(items: Any) -> str:
        return f"{getattr(items, 'alphabet', '')} {items.noun}".strip()

    for path, items in zip(paths, parts, strict=True):
        if kind(items) != kind(parts[0]) or isinstance(items, Precomputed):
            raise ValueError(
                f"{paths[0].name} holds {kind(parts[0])} and {path.name} {kind(items)}: read them "
                "one at a time, or say what both hold with kind= (--kind)"
            )
        parts[0].check_comparable(items)


def whole_genomes(request: Request, paths: list[Path], parts: list[Strings]) -> Strings:
    _check_alike(paths, parts)
    request.found.append("a genome in each file, named after it")
    genomes, ids = [BREAK.join(contigs) for contigs in parts], [unzipped(p).stem for p in paths]
    return Strings(genomes, parts[0].alphabet, skip_masked=request.skip_masked, ids=ids)


def concatenated(
    request: Request, paths: list[Path], parts: list[Any], by_file: bool
) -> Collection:
    """Unless the files have targets of their own, each file's name is its items' class."""
    _check_alike(paths, parts)
    first, names = parts[0], [unzipped(path).stem for path in paths]
    if len(set(names)) < len(names):
        names = list(map(str, paths))
    if isinstance(first, Molecules):
        joined = Molecules.from_stored([m for part in parts for m in part._stored])
    else:
        joined = first.of([item for part in parts for item in part], first)
    if isinstance(joined, Sets):
        joined.width = first.width
    if isinstance(joined, Vectors):
        joined.columns = first.columns
    owners = np.repeat(names, [len(part) for part in parts]).tolist()
    ids = [id for part in parts for id in part.ids]
    if len(set(ids)) < sum(len(set(part.ids)) for part in parts):
        ids = [f"{name}:{id}" for name, id in zip(owners, ids, strict=True)]
    joined.annotate(ids)
    has_own = all(part.target is not None for part in parts)
    if has_own and not by_file:
        values = [value for part in parts for value in part.target.tolist()]
        cells = [str(value) if value == value else "" for value in values]
        joined.annotate(target=parse_target(cells, first.task == "classification"))
        joined.task = first.task
    elif by_file or len(joined) > len(parts):
        joined.annotate(target=np.array(owners, object))
        joined.task = "classification"
        request.found.append("target: each file's name")
    joined.skipped = _skipped(paths, parts)
    return joined


def _skipped(paths: list[Path], parts: list[Collection]) -> list[Skipped]:
    skipped, before = [], 0
    for path, part in zip(paths, parts, strict=True):
        skipped += [
            own._replace(reason=f"{path.name}: {own.reason}", position=before + own.position)
            for own in part.skipped
        ]
        before += len(part) + len(part.skipped)
    return skipped
