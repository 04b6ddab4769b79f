"""``read``: choose a file's reader."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from structsim.data.collection import Collection, Origin
from structsim.data.objects import Precomputed
from structsim.data.strings import ALPHABETS, Strings
from structsim.io import (
    arrays,
    columns,
    edge_lists,
    fasta,
    folders,
    graphs,
    matrices,
    matrix_tables,
    numeric,
    parts,
    several,
    sniffing,
    tabular,
    tu,
    tu_files,
)
from structsim.io.joining import join_targets
from structsim.io.records import Request
from structsim.io.table import Table
from structsim.io.text import ending_of, existing, read_text, unpacked, unzipped
from structsim.learn.targets import TASKS
from structsim.messages import check_choice, check_flag

_NOUNS = ("graphs", "molecules", "series", "strings", "vectors", "sets", "records")
KINDS = (*_NOUNS, "genomes", "matrix", *ALPHABETS)

PathLike = str | os.PathLike[str]


def read(
    path: PathLike | Sequence[PathLike],
    target: str | None = None,
    column: str | None = None,
    id_column: str | None = None,
    kind: str | None = None,
    strict: bool = False,
    *,
    targets: PathLike | None = None,
    task: str | None = None,
    skip_masked: bool = False,
    threads: int | None = None,
) -> Any:
    """Read a file, a folder, a zip archive or a list of files into a collection.

    ``target``, ``column`` and ``id_column`` name, or number, the columns of targets, items and
    ids. With ``targets``, a second table holds the target, and is joined by id. The format comes
    from the file's ending or content; ``kind`` says what it holds, where that is in doubt.
    ``task="classification"`` keeps classes such as 01 and 1.10 as they are written.

    A record that cannot be parsed is left out with its id and target, and listed in the
    collection's ``skipped``. With ``strict``, it raises instead.
    """
    if kind is not None:
        check_choice("kind", kind, KINDS)
    if task is not None:
        check_choice("task", task, TASKS)
    check_flag("strict", strict)
    paths = list(map(existing, [path] if isinstance(path, str | os.PathLike) else path))
    if not paths:
        raise ValueError("there is nothing to read: name at least one file")
    target, column, id_column = (None if n is None else str(n) for n in (target, column, id_column))
    own_target = target if targets is None else None
    request = Request(
        paths[0], own_target, column, id_column, kind, strict, skip_masked, threads, task
    )
    items = _read_many(request, paths) if paths[1:] else _read_one(request)
    _check_kind(request, items)
    if targets is not None:
        paths.append(existing(targets))
        second = _table(replace(request, path=paths[-1]))
        with _naming(paths[-1]):
            request.found.append(join_targets(items, second, target, task == "classification"))
        items.task = task
    items.origin = Origin(
        tuple(path.resolve() for path in paths), tuple(dict.fromkeys(request.found))
    )
    return items


def _check_kind(request: Request, items: Collection) -> None:
    name, kind = request.path.name, request.kind
    held = "matrix" if isinstance(items, Precomputed) else items.noun
    wanted = "strings" if kind in (*ALPHABETS, "genomes") else kind
    if wanted not in (None, held):
        raise ValueError(f"{name} holds {held}, and not {kind}: leave out the kind")
    if request.skip_masked and not isinstance(items, Strings):
        raise ValueError(f"{name} holds {held}, which have no masked letters to skip")


def _table(request: Request) -> Table:
    if ending_of(request.path) in tabular.SPREADSHEETS:
        return tabular.of_spreadsheet(request)
    is_table = ending_of(request.path) == ".csv"
    return tabular.of_text(read_text(request.path), request.path.name, spaced=not is_table)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    """The collections, and other libraries, refuse data without knowing its file."""
    try:
        yield
    except (ValueError, TypeError) as error:
        if path.is_file() and path.name not in str(error):
            error.args = (f"{path.name}: {error}",)
        raise


def _read_one(request: Request) -> Collection:
    with _naming(request.path):
        return _read_by_ending(request)


def _read_by_ending(request: Request) -> Collection:
    path, kind, ending = request.path, request.kind, ending_of(request.path)
    if path.is_dir():
        return _read_folder(request)
    if ending == ".zip":
        with unpacked(path) as folder:
            return _read_folder(replace(request, path=folder))
    if kind == "genomes":
        return _read_many(request, [path])
    if tu_files.is_part(path):
        return tu.read_folder(request)
    if ending in graphs.PARSERS or (kind == "graphs" and ending not in sniffing.TEXT_READERS):
        return graphs.read_graphs(request, [path])
    if ending in matrices.READERS:
        return matrices.read_matrix(request)
    if ending == ".npy":
        return arrays.read_npy(request)
    if ending in tabular.SPREADSHEETS:
        return _read_table(request, tabular.of_spreadsheet(request))
    if ending in fasta.FASTA_ENDINGS:
        return fasta.read_fasta(request)
    if ending in fasta.FASTQ_ENDINGS:
        return fasta.read_fastq(request)
    text = read_text(path)
    found = sniffing.reader_for(request, text)(request, text)
    return _read_table(request, found) if isinstance(found, Table) else found


def _read_table(request: Request, found: Table) -> Collection:
    kind = request.kind
    if kind == "records":
        return parts.read_records(request, found)
    if (
        kind in (None, "matrix")
        and (matrix := matrix_tables.read_table(request, found)) is not None
    ):
        return matrix
    kind = kind or columns.kind_of(request, found)
    if kind is None and found.delimiter and edge_lists.is_edge_table(found):
        return graphs.read_graphs(request, [request.path])
    if kind in ("molecules", "strings", *ALPHABETS) or (kind == "sets" and request.column):
        return columns.read_column(request, found, kind)
    if kind is None and not numeric.has_number_columns(found):
        raise ValueError(
            f"{found.name} has no column of SMILES, sequences or numbers: name the items' column "
            "with column= (--column), or what the file holds with kind= (--kind)"
        )
    return numeric.read_numbers(request, found)


def _read_folder(request: Request) -> Collection:
    if tu_files.holds_data_set(request.path):
        return tu.read_folder(request)
    paths = folders.data_files(request.path)
    return _read_many(request, paths) if paths[1:] else _read_one(replace(request, path=paths[0]))


def _read_many(request: Request, paths: list[Path]) -> Collection:
    if request.kind == "genomes":
        return _read_genomes(request, paths)
    request.found.append(f"{len(paths):,} files")
    if all(ending_of(path) in graphs.PARSERS for path in paths):
        return graphs.read_graphs(request, paths, _graph_classes(request, paths))
    by_file = request.target == "file"
    own = replace(request, target=None) if by_file else request
    found = [_read_one(replace(own, path=path)) for path in paths]
    return several.concatenated(request, paths, found, by_file)


def _read_genomes(request: Request, paths: list[Path]) -> Collection:
    request.refuse_columns("read as whole genomes")
    # A genome that silently lacks a contig would give wrong values.
    own = replace(request, strict=True, found=[])
    contigs = [fasta.read_fasta(replace(own, path=path)) for path in paths]
    return several.whole_genomes(request, paths, contigs)


def _graph_classes(request: Request, paths: list[Path]) -> list[str] | None:
    """A file is usually one graph, so its folder is its class."""
    if request.target == "file":
        return [unzipped(path).stem for path in paths]
    if request.target is None and len({path.parent for path in paths}) > 1:
        return [path.parent.name for path in paths]
    return None
