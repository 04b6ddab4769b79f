"""Strings from FASTA, FASTQ and plain lines."""

import io
import re

from structsim.data.strings import ALPHABETS, BIOLOGICAL, Strings, guess_alphabet, joined_runs
from structsim.io.records import Entries, Records, Request
from structsim.messages import quoted

FASTA_ENDINGS = {".fa", ".fasta", ".fna", ".faa", ".fas", ".ffn", ".frn", ".mfa"}
_COMMENT = re.compile(r"^[ \t]*[#;!].*", re.MULTILINE)
_INDENTED_HEADER = re.compile(r"^[ \t]+>", re.MULTILINE)
_SEQUENCE_LINE = re.compile(r"[A-Z*.-]{8,}|(?i:[acgtun.-]{4,})")
_MOST_CLASSES = 100


def read_fasta(request: Request, text: str) -> Strings:
    if any(mark in text for mark in "#;!"):
        text = _COMMENT.sub("", text)
    records = text.split("\n>")
    if text.count(">") > len(records) - 1 + text.startswith(">") and _INDENTED_HEADER.search(text):
        records = _INDENTED_HEADER.sub(">", text).split("\n>")
    if records[0].startswith(">"):
        records[0], line = records[0][1:], 1
    elif before := records[0].strip():
        raise ValueError(
            f"{request.path.name} starts with {quoted(before)} and not with a FASTA "
            "header: put a line such as '>name' above each sequence"
        )
    else:
        line = records.pop(0).count("\n") + 2
    lines, headers = [], []
    # In place, so that a large file is not held several times over.
    for place, record in enumerate(records):
        header, end, body = record.partition("\n")
        records[place] = letters = body.replace("\n", "")
        lines.append(line)
        headers.append(header)
        line += 1 + len(end) + len(body) - len(letters)
    return _with_headers(request, "FASTA", lines, headers, records)


def read_fastq(request: Request, text: str) -> Strings:
    """The qualities are checked for length, and not used."""
    from Bio.SeqIO.QualityIO import FastqGeneralIterator

    lines, headers, bodies, place, line = [], [], [], 0, 1
    try:
        for header, body, _ in FastqGeneralIterator(io.StringIO(text.lstrip())):
            start = text.find(f"@{header}", place)
            line, place = line + text.count("\n", place, start), start + 1
            lines.append(line)
            headers.append(header)
            bodies.append(body)
    except ValueError as error:
        # After a fault in this format, nothing says where the next record starts.
        raise ValueError(
            f"{request.path.name}, record {len(lines) + 1:,}: {error} Mend it, or fetch it again"
        ) from None
    return _with_headers(request, "FASTQ", lines, headers, bodies)


def _with_headers(
    request: Request, form: str, lines: list[int], headers: list[str], bodies: list[str]
) -> Strings:
    """A record's id is its header's first word. Headers that mostly repeat are the target."""
    request.refuse_columns(f"a {form} file", target_too=False)
    ids = [
        header.partition(" ")[0]
        if header.isprintable() and header[:1] != " "
        else "".join(header.split()[:1])
        for header in headers
    ]
    targets = _header_targets(request, form, headers)
    classes = len(set(targets))
    are_classes = classes <= min(len(targets) // 2, _MOST_CLASSES) and any(targets)
    has_target = request.target is not None or are_classes
    request.found.append(f"{form}, with each header's first word as its id")
    request.found.extend([f"target: {request.target or 'header'}"] * has_target)
    entries = Entries(lines, bodies, ids, targets, [""] * len(lines))
    task = "classification" if are_classes and request.target in (None, "header") else None
    alphabet = request.kind if request.kind in ALPHABETS else None
    return from_entries(request, entries, alphabet, has_target, task)


def _header_targets(request: Request, form: str, headers: list[str]) -> list[str]:
    wanted = request.target or "header"
    if wanted == "header":
        return list(map(str.strip, headers))
    if re.fullmatch(r"-?[1-9][0-9]*", wanted):
        place = int(wanted) - (wanted[0] != "-")
        fields = (re.split(r"\s*\|\s*|\s+", header.strip()) for header in headers)
        targets = ["".join(own[place:][:1]) if -len(own) <= place else "" for own in fields]
    else:
        pattern = re.compile(
            rf"(?:\[{re.escape(wanted)}=([^\]]*)|\b{re.escape(wanted)}=([^\s|;]*))"
        )
        targets = [(m[1] or m[2] or "") if (m := pattern.search(h)) else "" for h in headers]
    if not any(targets):
        raise ValueError(
            f"{request.path.name} is a {form} file, whose headers have no {quoted(wanted)}: give "
            "the target 'header', a field's number, the key of a key=value, or a table as targets"
        )
    return targets


def read_lines(request: Request, text: str) -> Strings:
    """One string on each line that is not blank."""
    request.refuse_columns("a file of lines")
    numbered = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    lines, texts = [n for n, _ in numbered], [line for _, line in numbered]
    alphabet = request.kind if request.kind in ALPHABETS else None
    if alphabet is None and not all(_SEQUENCE_LINE.fullmatch(line.strip()) for line in texts[:50]):
        alphabet = "text"
    request.found.append("one string on each line")
    return from_entries(request, Entries.of(lines, texts), alphabet, False)


def from_entries(
    request: Request,
    entries: Entries,
    alphabet: str | None,
    has_target: bool,
    task: str | None = None,
) -> Strings:
    """Without an alphabet, the content says whether it is DNA or protein."""
    alphabet, records = alphabet or guess_alphabet(entries.texts), Records(request)
    strays = BIOLOGICAL[alphabet].strays if alphabet in BIOLOGICAL else lambda _: ""
    if not any(entries.faults) and not any(map(strays, joined_runs(entries.texts))):
        records.keep_all(entries)
    else:
        for line, text, id, target, fault in zip(*entries, strict=True):
            text = text if alphabet == "text" else "".join(text.split())
            if fault or (odd := strays(text)):
                records.skip(line, id, fault or f"{odd[0]!r} is not in the {alphabet} alphabet")
            else:
                records.keep(text, id, target)
    strings = Strings(records.items, alphabet, skip_masked=request.skip_masked)
    return records.finish(strings, has_target, task)
