"""``read``: choose a file's reader."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from structsim.data.collection import Collection
from structsim.data.strings import ALPHABETS, Strings
from structsim.io import fasta, genomes, parts, tu, ucr
from structsim.io.records import Request
from structsim.io.text import read_text
from structsim.messages import check_choice, suggestion

KINDS = ("graphs", "molecules", "series", "strings", "genomes", "records", *ALPHABETS)

_KNOWN = "a TU folder, a SMILES table or .smi file, FASTA, or a UCR .tsv or .ts file"
_OTHER_ENDINGS = {".sdf", ".mol", ".fps", ".fastq", ".fq", ".gml", ".graphml", ".g6", ".edgelist"}
_OTHER_ENDINGS |= {".arff", ".json", ".npy", ".npz", ".xls", ".xlsx", ".zip"}
_FIRST_MARK = re.compile(r"^[ \t]*([^\s#;%])", re.MULTILINE)


class MissingFileError(FileNotFoundError, ValueError):
    """A path that does not exist."""


def read(
    path: str | os.PathLike[str],
    target: str | None = None,
    column: str | None = None,
    id_column: str | None = None,
    kind: str | None = None,
    strict: bool = False,
    *,
    skip_masked: bool = False,
) -> Any:
    """Read a TU folder, a SMILES table or ``.smi`` file, FASTA, or a UCR ``.tsv`` or ``.ts`` file.

    ``target``, ``column`` and ``id_column`` name a table's columns of targets, SMILES and ids.
    The format comes from the file's ending or content. ``kind`` overrides that: ``"graphs"``,
    ``"molecules"``, ``"series"`` or ``"strings"``, or the alphabet ``"dna"``, ``"protein"`` or
    ``"text"``. With ``"genomes"``, a FASTA file is one item, and a folder has one for each file.
    ``skip_masked`` leaves out the lower-case letters of DNA or protein.

    A record that cannot be parsed is left out with its id and target, and listed in the
    collection's ``skipped``. With ``strict``, it raises instead.
    """
    if kind is not None:
        check_choice("kind", kind, KINDS)
    path = existing(path)
    request = Request(path, target, column, id_column, kind, strict, skip_masked)
    items = _read(request)
    if skip_masked and not isinstance(items, Strings):
        raise ValueError(f"{path.name} holds {items.noun}, which have no masked letters to skip")
    return items


def existing(path: str | os.PathLike[str]) -> Path:
    path = Path(os.path.expanduser(path))
    if not path.exists():
        beside = sorted(os.listdir(path.parent)) if path.parent.is_dir() else []
        way_out = suggestion(path.name, beside) if beside else "check the path"
        raise MissingFileError(f"there is no file or folder {path}: {way_out}")
    return path


def _read(request: Request) -> Collection:
    path, kind = request.path, request.kind
    if kind == "genomes":
        return genomes.read_genomes(request)
    name = path.name.removesuffix(".gz")
    is_tu = path.is_dir() or name.endswith("_A.txt")
    if is_tu and kind in (None, "graphs"):
        return tu.read_folder(request)
    if path.is_dir() or kind == "graphs":
        raise ValueError(
            f"cannot read {path.name} as {kind}: graphs, and only they, come in a TU folder"
        )
    ending = Path(name).suffix.lower()
    if ending in _OTHER_ENDINGS:
        raise ValueError(f"cannot read {ending} files: convert {path.name} to {_KNOWN}")
    text = read_text(path)
    if (mark := _FIRST_MARK.search(text)) is None:
        raise ValueError(f"{path.name} is empty: it should be {_KNOWN}")
    return _reader(request, ending, mark[1], text)(request, text)


def _reader(request: Request, ending: str, mark: str, text: str) -> Callable[..., Collection]:
    kind = request.kind or _kind_of(request, ending, mark, text)
    if kind == "records":
        return parts.read_records
    if kind == "series":
        return ucr.read_ts if ending == ".ts" or mark == "@" else ucr.read_rows
    if kind == "molecules":
        from structsim.io import smiles

        is_spaced = ending == ".txt" and not any(mark in text[:10_000] for mark in "\t,;")
        is_smi = is_spaced or ending in (".smi", ".smiles", ".cxsmiles")
        return smiles.read_smi if is_smi else smiles.read_table
    if ending in (".csv", ".tsv") and mark != ">":
        raise ValueError(
            f"cannot read strings from the table {request.path.name}: convert it to FASTA"
        )
    return fasta.read_fasta


def _kind_of(request: Request, ending: str, mark: str, text: str) -> str:
    if ending in fasta.ENDINGS or mark == ">":
        return "strings"
    if ending == ".ts" or (mark == "@" and "@data" in text.lower()):
        return "series"
    is_table = ending.endswith(("smi", "smiles")) or request.column is not None
    if (
        not is_table
        and "smiles" not in text[:100_000].lower()
        and ucr.looks_like_rows(text, ending)
    ):
        return "series"
    return "molecules"
