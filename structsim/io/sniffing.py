"""Which reader a text file needs, by its ending or else by its first lines."""

import re
from collections.abc import Callable

from structsim.data.collection import Collection
from structsim.data.strings import ALPHABETS
from structsim.io import (
    arff,
    columns,
    fasta,
    molecules,
    numeric,
    sequences,
    series,
    sets,
    tabular,
)
from structsim.io.records import Request
from structsim.io.table import HEADER_ROWS, Table
from structsim.io.text import ending_of

# A reader returns a table where the columns have yet to say what the file holds.
Reader = Callable[[Request, str], Collection | Table]

TEXT_READERS: dict[str, Reader] = {
    **dict.fromkeys(fasta.FASTA_ENDINGS, fasta.read_fasta),
    **dict.fromkeys(fasta.FASTQ_ENDINGS, fasta.read_fastq),
    **dict.fromkeys((".smi", ".smiles", ".cxsmiles"), molecules.read_smi),
    **dict.fromkeys((".sdf", ".sd", ".mol"), molecules.read_sdf),
    ".fps": sets.read_fps,
    ".ts": series.read_ts,
    ".arff": arff.read_arff,
}
_SAMPLE_LETTERS = 100_000
# The first character that is outside a comment.
_FIRST_MARK = re.compile(r"^[ \t]*([^\s#;%])", re.MULTILINE)
_ARFF_TAG = re.compile(r"^[ \t]*@(relation|attribute)\b", re.IGNORECASE | re.MULTILINE)
_MOL_BLOCK = re.compile(r"^M  END|V[23]000\s*$", re.MULTILINE)


def reader_for(request: Request, text: str) -> Reader:
    ending, start = ending_of(request.path), text[:_SAMPLE_LETTERS]
    if (first := _FIRST_MARK.search(text)) is None:
        raise ValueError(f"{request.path.name} is empty: it should hold items")
    if ending in TEXT_READERS:
        return TEXT_READERS[ending]
    has_columns = ending in tabular.ENDINGS or request.column is not None
    if first[1] == ">" and not (has_columns and re.match(r"\s*>.*[,;\t]", start)):
        return fasta.read_fasta
    if first[1] == "@" and (tagged := _tagged_reader(text, start)):
        return tagged
    if request.kind in ("strings", *ALPHABETS) and not has_columns and request.target is None:
        return sequences.read_lines
    if _MOL_BLOCK.search(start):
        return molecules.read_sdf
    if start.startswith("#FPS1"):
        return sets.read_fps
    names_a_column = request.column is not None or request.target is not None
    if request.kind == "sets" and not names_a_column and not _is_grid(start, ending):
        return sets.read_set_lines
    return _read_delimited if ending in tabular.ENDINGS else _read_unknown


def _tagged_reader(text: str, start: str) -> Reader | None:
    """Three formats begin with ``@``."""
    if _ARFF_TAG.search(start):
        return arff.read_arff
    if series.DATA_TAG.search(start):
        return series.read_ts
    return fasta.read_fastq if "\n+" in text else None


def _is_grid(start: str, ending: str) -> bool:
    """Whether a file of sets is a table of counts, in which 0 marks what a set lacks."""
    between = r"[\t,;]" if ending in tabular.ENDINGS else r"[\s,;]+"
    lines = start.split("\n")
    whole_lines = lines if len(start) < _SAMPLE_LETTERS else lines[:-1]
    rows = [re.split(between, line.strip()) for line in whole_lines if line.strip()]
    repeats_zero = any(row.count("0") + row.count("0.0") > 1 for row in rows)
    return repeats_zero and len(set(map(len, rows))) == 1


def _read_delimited(request: Request, text: str) -> Table:
    """Spaces separate a .csv or .tsv file's cells only if nothing else does, between numbers."""
    found = tabular.of_text(text, request.path.name)
    if found.width > 1 or " " not in found[-1][0] or request.kind in ALPHABETS:
        return found
    spaced = tabular.of_text(text, request.path.name, spaced=True)
    are_numbers = numeric.has_numbers(spaced) and not molecules.is_smiles(spaced[-1][0])
    return spaced if are_numbers else found


def _read_unknown(request: Request, text: str) -> Collection | Table:
    """Without a table's ending, the lines could also be SMILES with names, or sentences."""
    top = [line for line in text[:_SAMPLE_LETTERS].split("\n") if line.strip()][:HEADER_ROWS]
    is_delimited = any(sum(mark in line for line in top) > 0.8 * len(top) for mark in "\t,;")
    if not is_delimited and _are_smiles_lines(request, top):
        return molecules.read_smi(request, text)
    name = request.path.name
    sample = Table.of_rows(((0, re.split(r"[\s,;]+", line.strip())) for line in top), name, "")
    has_options = request.kind or request.column or request.target
    has_items = is_delimited and not has_options and columns.kind_of(request, sample)
    if has_options or has_items or numeric.has_numbers(sample):
        return tabular.of_text(text, name, spaced=True)
    return sequences.read_lines(request, text)


def _are_smiles_lines(request: Request, lines: list[str]) -> bool:
    if request.kind is not None:
        return request.kind == "molecules"
    return 2 * sum(molecules.is_smiles(line.split()[0]) for line in lines) > len(lines)
