"""``read``: choose a file's reader."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from structsim.data.collection import Collection, Origin
from structsim.data.strings import ALPHABETS, Strings
from structsim.io import (
    arrays,
    columns,
    graphs,
    matrices,
    molecules,
    numeric,
    parts,
    sequences,
    series,
    sets,
    several,
    table,
    tu,
)
from structsim.io.joining import join_targets
from structsim.io.records import Request
from structsim.io.table import Table
from structsim.io.text import ending_of, existing, read_text, unpacked
from structsim.learn.targets import TASKS
from structsim.messages import check_choice, check_flag

_NOUNS = ("graphs", "molecules", "series", "strings", "vectors", "sets", "records")
KINDS = (*_NOUNS, "genomes", "matrix", *ALPHABETS)

_TEXT_READERS = {
    **dict.fromkeys(sequences.FASTA_ENDINGS, sequences.read_fasta),
    **dict.fromkeys((".fastq", ".fq"), sequences.read_fastq),
    **dict.fromkeys((".smi", ".smiles", ".cxsmiles"), molecules.read_smi),
    **dict.fromkeys((".sdf", ".sd", ".mol"), molecules.read_sdf),
    ".fps": sets.read_fps,
    ".ts": series.read_ts,
    ".arff": series.read_arff,
}
_FIRST_MARK = re.compile(r"^[ \t]*([^\s#;%])", re.MULTILINE)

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
    wanted = "strings" if kind in (*ALPHABETS, "genomes") else kind
    if wanted in _NOUNS and wanted != items.noun:
        raise ValueError(f"{paths[0].name} holds {items.noun}, and not {kind}: leave out the kind")
    if skip_masked and not isinstance(items, Strings):
        raise ValueError(
            f"{paths[0].name} holds {items.noun}, which have no masked letters to skip"
        )
    if targets is not None:
        paths.append(existing(targets))
        second = _table(replace(request, path=paths[-1]))
        request.found.append(join_targets(items, second, target, task == "classification"))
    items.origin = Origin(
        tuple(path.resolve() for path in paths), tuple(dict.fromkeys(request.found))
    )
    return items


def _table(request: Request) -> Table:
    if ending_of(request.path) in table.SPREADSHEETS:
        return Table.of_spreadsheet(request)
    is_table = ending_of(request.path) == ".csv"
    return Table.of_text(read_text(request.path), request.path.name, spaced=not is_table)


def _read_one(request: Request) -> Collection:
    path, kind, ending = request.path, request.kind, ending_of(request.path)
    if path.is_dir():
        return _read_folder(request)
    if ending == ".zip":
        with unpacked(path) as folder:
            return _read_folder(replace(request, path=folder))
    if kind == "genomes":
        return _read_many(request, [path])
    if tu.is_part(path):
        return tu.read_folder(request)
    if ending in graphs.PARSERS or (kind == "graphs" and ending not in _TEXT_READERS):
        return graphs.read_graphs(request, [path])
    if ending in matrices.READERS:
        return matrices.read_matrix(request)
    if ending == ".npy":
        return arrays.read_npy(request)
    if ending in table.SPREADSHEETS:
        return _read_table(request, Table.of_spreadsheet(request))
    text = read_text(path)
    if (mark := _FIRST_MARK.search(text)) is None:
        raise ValueError(f"{path.name} is empty: it should hold items")
    reader: Any = _TEXT_READERS.get(ending) or _by_content(request, ending, mark[1], text)
    found: Collection | Table = reader(request, text)
    return _read_table(request, found) if isinstance(found, Table) else found


def _by_content(request: Request, ending: str, mark: str, text: str) -> Any:
    start, kind = text[:100_000], request.kind
    has_columns = ending in table.ENDINGS or request.column is not None
    if mark == ">" and not (has_columns and re.match(r"\s*>.*[,;\t]", start)):
        return sequences.read_fasta
    if (
        kind in ("strings", *ALPHABETS)
        and not has_columns
        and request.target is None
        and "\n+" not in start
    ):
        return sequences.read_lines
    if mark == "@" and re.search(
        r"^\s*@(relation|attribute)\b", start, re.IGNORECASE | re.MULTILINE
    ):
        return series.read_arff
    if mark == "@" and re.search(r"^\s*@data\s*$", start, re.IGNORECASE | re.MULTILINE):
        return series.read_ts
    if mark == "@" and "\n+" in text:
        return sequences.read_fastq
    if re.search(r"^M  END|V[23]000\s*$", start, re.MULTILINE):
        return molecules.read_sdf
    if start.startswith("#FPS1"):
        return sets.read_fps
    if (
        kind == "sets"
        and request.column is None
        and request.target is None
        and not _is_grid(start, ending)
    ):
        return sets.read_set_lines
    return _as_table


def _is_grid(start: str, ending: str) -> bool:
    """Whether a file of sets is a table of counts, in which 0 marks what a set lacks."""
    rows = [
        re.split(r"[\t,;]" if ending in table.ENDINGS else r"\s+", line.strip())
        for line in start.split("\n")[:-1]
        if line.strip()
    ]
    return len(set(map(len, rows))) == 1 and any(
        row.count("0") + row.count("0.0") > 1 for row in rows
    )


def _as_table(request: Request, text: str) -> Collection | Table:
    """Without a table's ending, the lines could be SMILES with names, or sentences."""
    name = request.path.name
    if ending_of(request.path) in table.ENDINGS:
        found = Table.of_text(text, name)
        is_spaced = (
            found.width == 1 and " " in found.rows[-1][1][0] and request.kind not in ALPHABETS
        )
        spaced = Table.of_text(text, name, spaced=True) if is_spaced else found
        return (
            spaced
            if is_spaced
            and numeric.has_numbers(spaced)
            and not molecules.is_smiles(spaced.rows[-1][1][0])
            else found
        )
    top = [line for line in text[:100_000].split("\n")[:20] if line.strip()]
    is_delimited = any(sum(mark in line for line in top) > 0.8 * len(top) for mark in "\t,;")
    are_smiles = 2 * sum(molecules.is_smiles(line.split()[0]) for line in top) > len(top)
    if not is_delimited and request.kind in (None, "molecules") and (are_smiles or request.kind):
        return molecules.read_smi(request, text)
    sample = Table([(0, re.split(r"[\s,;]+", line.strip())) for line in top], name, "")
    if (
        numeric.has_numbers(sample)
        or request.kind
        or request.column
        or request.target
        or (is_delimited and columns.kind_of(request, sample))
    ):
        return Table.of_text(text, name, spaced=True)
    return sequences.read_lines(request, text)


def _read_table(request: Request, found: Table) -> Collection:
    kind = request.kind
    if kind == "records":
        return parts.read_records(request, found)
    if kind in (None, "matrix") and (matrix := matrices.read_table(request, found)) is not None:
        return matrix
    kind = kind or columns.kind_of(request, found)
    if kind in ("molecules", "strings", *ALPHABETS) or (kind == "sets" and request.column):
        return columns.read_column(request, found, kind)
    if kind is None and not numeric.has_numbers(found):
        raise ValueError(
            f"{found.name} has no column of SMILES, sequences or numbers: name the items' column "
            "with column= (--column), or what the file holds with kind= (--kind)"
        )
    return numeric.read_numbers(request, found)


def _read_folder(request: Request) -> Collection:
    folder = request.path
    if tu.holds_data_set(folder):
        return tu.read_folder(request)
    visible = [
        p
        for p in folder.rglob("*")
        if p.is_file() and "/." not in f"/{p.relative_to(folder).as_posix()}"
    ]
    # Tables come last, since one that lies beside other files usually holds their targets.
    for endings in (graphs.PARSERS, _TEXT_READERS, (*table.ENDINGS, ".npy"), (".txt",)):
        if paths := sorted((p for p in visible if ending_of(p) in endings), key=_natural):
            break
    else:
        raise ValueError(f"{folder.name} holds no data file with a known ending: name a file")
    if len(set(map(ending_of, paths))) > len(
        {p.with_name(p.name.split(".")[0]) for p in paths}
    ) or len(
        {p.with_name(p.name.split(".")[0]) for p in paths if ending_of(p) in (".ts", ".arff")}
    ) < sum(ending_of(p) in (".ts", ".arff") for p in paths):
        raise ValueError(f"{folder.name} holds the same data in several formats: name one file")
    return _read_many(request, paths) if paths[1:] else _read_one(replace(request, path=paths[0]))


def _natural(path: Path) -> list[Any]:
    """g2 before g10."""
    return [int(part) if n % 2 else part for n, part in enumerate(re.split("([0-9]+)", str(path)))]


def _read_many(request: Request, paths: list[Path]) -> Collection:
    if request.kind == "genomes":
        request.refuse_columns("read as whole genomes")
        # A genome that silently lacks a contig would give wrong values.
        own = replace(request, strict=True, found=[])
        contigs = [sequences.read_fasta(replace(own, path=path), read_text(path)) for path in paths]
        return several.whole_genomes(request, paths, contigs)
    by_file = request.target == "file"
    if all(ending_of(path) in graphs.PARSERS for path in paths):
        classes = None
        if by_file or (request.target is None and len({path.parent for path in paths}) > 1):
            classes = [path.stem if by_file else path.parent.name for path in paths]
        return graphs.read_graphs(request, paths, classes)
    own = replace(request, target=None) if by_file else request
    found = [_read_one(replace(own, path=path)) for path in paths]
    return several.concatenated(request, paths, found, by_file)
