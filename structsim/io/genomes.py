"""Whole genomes: all the contigs of a FASTA file as one item."""

from dataclasses import replace
from pathlib import Path

from structsim.data.strings import BREAK, Strings
from structsim.io import fasta
from structsim.io.records import Request
from structsim.io.text import read_text


def read_genomes(request: Request) -> Strings:
    """One item for a file, or for each FASTA file of a folder, named after the file."""
    request.refuse_columns("read as whole genomes")
    paths = _fasta_files(request.path) if request.path.is_dir() else [request.path]
    genomes, alphabets = [], {}
    for path in paths:
        # A genome that silently lacks a contig would give wrong values.
        contigs = fasta.read_fasta(replace(request, path=path, strict=True), read_text(path))
        genomes.append(BREAK.join(contigs))
        alphabets[contigs.alphabet] = path.name
    if len(alphabets) > 1:
        raise ValueError(
            f"{alphabets['dna']} holds DNA and {alphabets['protein']} protein: "
            "keep one kind in a folder"
        )
    ids = [_unzipped(path).stem for path in paths]
    return Strings(genomes, *alphabets, skip_masked=request.skip_masked, ids=ids)


def _unzipped(path: Path) -> Path:
    return Path(path.name.removesuffix(".gz"))


def _fasta_files(folder: Path) -> list[Path]:
    paths = [
        path
        for path in sorted(folder.iterdir())
        if _unzipped(path).suffix.lower() in fasta.ENDINGS and not path.name.startswith(".")
    ]
    if not paths:
        raise ValueError(f"{folder.name} holds no FASTA file: their names must end in .fa or .fna")
    return paths
