"""Strings from plain lines, and from the records of other formats."""

import re

from structsim.data.strings import ALPHABETS, BIOLOGICAL, Strings, guess_alphabet, joined_runs
from structsim.io.records import Entries, Records, Request

_SEQUENCE_LINE = re.compile(r"[A-Z*.-]{8,}|(?i:[acgtun.-]{4,})")


def read_lines(request: Request, text: str) -> Strings:
    """One string on each line that is not blank."""
    request.refuse_columns("a file of lines")
    entries = Entries.of_lines(text, str.strip)
    alphabet = request.kind if request.kind in ALPHABETS else None
    are_sequences = all(_SEQUENCE_LINE.fullmatch(line.strip()) for line in entries.texts[:50])
    if alphabet is None and not are_sequences:
        alphabet = "text"
    request.found.append("one string on each line")
    return from_entries(request, entries, alphabet, False)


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
        records.keep_all(entries.texts, entries.ids, entries.targets)
    else:
        for line, text, id, target, fault in zip(*entries, strict=True):
            text = text if alphabet == "text" else "".join(text.split())
            if fault or (odd := strays(text)):
                records.skip(line, id, fault or f"{odd[0]!r} is not in the {alphabet} alphabet")
            else:
                records.keep(text, id, target)
    strings = Strings(records.items, alphabet, skip_masked=request.skip_masked)
    return records.finish(strings, has_target, task)
