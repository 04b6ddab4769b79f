"""Strings from FASTA and FASTQ."""

import re

from structsim.data.strings import ALPHABETS, BIOLOGICAL, Strings, guess_alphabet
from structsim.io import fasta_scan, sequences
from structsim.io.fasta_scan import Scanned, scan
from structsim.io.records import Entries, Records, Request
from structsim.io.text import read_text
from structsim.messages import quoted

FASTA_ENDINGS = {".fa", ".fasta", ".fna", ".faa", ".fas", ".ffn", ".frn", ".mfa"}
FASTQ_ENDINGS = {".fastq", ".fq"}
_MOST_CLASSES = 100
_SAMPLE_RECORDS = 999
_SAMPLE_LETTERS = 10_000
_FASTQ_FAULTS = {
    fasta_scan.NO_HEADER: "a header that starts with @ should stand here",
    fasta_scan.NO_QUALITIES: "the file ends before the qualities",
    fasta_scan.OTHER_HEADER: "the line with + names another record",
    fasta_scan.OTHER_LENGTH: "the qualities are not as many as the letters",
}


def read_fasta(request: Request, text: str | None = None) -> Strings:
    found = scan(_bytes(request, text), is_fastq=False)
    if found.outcome != fasta_scan.DONE:
        raise ValueError(
            f"{request.path.name}, line {found.last_line}: the file does not start with a FASTA "
            "header: put a line such as '>name' above each sequence"
        )
    return _with_headers(request, "FASTA", found)


def read_fastq(request: Request, text: str | None = None) -> Strings:
    """The qualities are checked for length, and not used."""
    found = scan(_bytes(request, text), is_fastq=True)
    if found.outcome != fasta_scan.DONE:
        # After a fault in this format, nothing says where the next record starts.
        record = len(found.headers) + (found.outcome == fasta_scan.NO_HEADER)
        raise ValueError(
            f"{request.path.name}, line {found.last_line}, record {record:,}: "
            f"{_FASTQ_FAULTS[found.outcome]}: mend the file, or fetch it again"
        )
    return _with_headers(request, "FASTQ", found)


def _bytes(request: Request, text: str | None) -> bytearray:
    """Without ``text``, the file is read here, so that no caller keeps a copy of it."""
    return bytearray((read_text(request.path) if text is None else text).encode())


def _with_headers(request: Request, form: str, found: Scanned) -> Strings:
    """A record's id is its header's first word. Headers that mostly repeat are the target."""
    request.refuse_columns(f"a {form} file", target_too=False)
    if not (count := len(found.headers)):
        raise ValueError(f"{request.path.name} is empty: it should hold items")
    ids = [words[0] if (words := header.split(None, 1)) else "" for header in found.headers]
    targets = _header_targets(request, form, found.headers)
    are_classes = _are_classes(targets)
    has_target = request.target is not None or are_classes
    request.found.append(f"{form}, with each header's first word as its id")
    if has_target:
        request.found.append(f"target: {request.target or 'header'}")
    task = "classification" if are_classes and request.target in (None, "header") else None
    alphabet = _alphabet(request, found)
    if (strings := _without_copying(request, found, alphabet)) is None:
        texts = list(map(found.text, range(count)))
        entries = Entries(found.lines.tolist(), texts, ids, targets, [""] * count)
        return sequences.from_entries(request, entries, alphabet, has_target, task)
    records = Records(request)
    records.keep_all(strings, ids, targets)
    return records.finish(strings, has_target, task)


def _are_classes(targets: list[str]) -> bool:
    most = min(len(targets) // 2, _MOST_CLASSES)
    # The first few are enough to rule out most large files.
    return len(set(targets[: most + 1])) <= most and len(set(targets)) <= most and any(targets)


def _alphabet(request: Request, found: Scanned) -> str:
    if request.kind in ALPHABETS:
        return request.kind
    sample = range(0, len(found.headers), len(found.headers) // _SAMPLE_RECORDS + 1)
    return guess_alphabet([found.text(record, _SAMPLE_LETTERS) for record in sample])


def _without_copying(request: Request, found: Scanned, alphabet: str) -> Strings | None:
    """None if some record has to be decoded, mended or skipped."""
    if not found.used.isascii():
        return None
    if alphabet in BIOLOGICAL and BIOLOGICAL[alphabet].strays(found.used.decode()):
        return None
    strings = Strings([], alphabet)
    strings.values, strings.offsets = found.letters, found.offsets
    return Strings.of(strings, like=Strings([], alphabet, skip_masked=request.skip_masked))


def _header_targets(request: Request, form: str, headers: list[str]) -> list[str]:
    wanted = request.target or "header"
    if wanted == "header":
        return list(map(str.strip, headers))
    if re.fullmatch(r"-?[1-9][0-9]{0,8}", wanted):
        place = int(wanted) - (wanted[0] != "-")
        fields = (re.split(r"\s*\|\s*|\s+", header.strip()) for header in headers)
        targets = [own[place] if -len(own) <= place < len(own) else "" for own in fields]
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
