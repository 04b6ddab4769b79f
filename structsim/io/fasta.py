"""Sequences from FASTA files."""

import re
from collections.abc import Iterator

from structsim.data.strings import ALPHABETS, BIOLOGICAL, Strings, guess_alphabet
from structsim.io.records import Records, Request
from structsim.messages import quoted

ENDINGS = {".fa", ".fasta", ".fna", ".faa", ".fas", ".ffn", ".frn", ".mfa"}
_COMMENT = re.compile(r"^[ \t]*[#;!].*", re.MULTILINE)
_INDENTED_HEADER = re.compile(r"^[ \t]+>", re.MULTILINE)
_MOST_CLASSES = 100


def read_fasta(request: Request, text: str) -> Strings:
    """A record's id is its header's first word. Headers that mostly repeat are the target."""
    request.refuse_columns("a FASTA file", target_too=False)
    if request.target not in (None, "header"):
        raise ValueError(
            f"{request.path.name} is a FASTA file, which has no column {quoted(request.target)}: "
            "the target 'header' takes each record's whole header"
        )
    entries = list(_entries(request, text))
    alphabet = request.kind
    if alphabet not in ALPHABETS:
        alphabet = guess_alphabet([body for _, _, body in entries])
    records = Records(request)
    for line, header, body in entries:
        id = "".join(header.split()[:1])
        sequence = body.replace("\n", "") if alphabet == "text" else "".join(body.split())
        if alphabet in BIOLOGICAL and (strays := BIOLOGICAL[alphabet].strays(sequence)):
            records.skip(line, id, f"{strays[0]!r} is not in the {alphabet} alphabet")
        else:
            records.keep(sequence, id, header)
    classes = len(set(records.targets))
    are_classes = classes <= min(len(records.items) // 2, _MOST_CLASSES) and any(records.targets)
    has_target = request.target == "header" or are_classes
    task = "classification" if are_classes else None
    return records.finish(
        Strings(records.items, alphabet, skip_masked=request.skip_masked), has_target, task
    )


def _entries(request: Request, text: str) -> Iterator[tuple[int, str, str]]:
    """Each record's line, header and body."""
    if any(mark in text for mark in "#;!"):
        text = _COMMENT.sub("", text)
    if " >" in text or "\t>" in text:
        text = _INDENTED_HEADER.sub(">", text)
    before, *entries = f"\n{text}".split("\n>")
    if before.strip():
        raise ValueError(
            f"{request.path.name} starts with {quoted(before.strip())} and not with a FASTA "
            "header: put a line such as '>name' above each sequence"
        )
    line = before.count("\n") + 1
    for entry in entries:
        header, _, body = entry.partition("\n")
        yield line, header.strip(), body
        line += entry.count("\n") + 1
