"""Sets from lines of elements, and fingerprints from ``.fps`` files."""

import re

import numpy as np

from structsim.data.sets import Sets
from structsim.io.records import Entries, Records, Request

_NUMBER = re.compile(r"0|-?[1-9][0-9]*")
_MOST_BITS = 2**24


def read_set_lines(request: Request, text: str) -> Sets:
    request.refuse_columns("a file with one set on each line")
    request.found.append("one set on each line")
    lines = enumerate(text.split("\n"), 1)
    numbered = [(n, line) for n, line in lines if line.strip(" \t,;") and line[0] != "#"]
    return from_entries(
        request, Entries.of([n for n, _ in numbered], [t for _, t in numbered]), False
    )


def from_entries(request: Request, entries: Entries, has_target: bool) -> Sets:
    """Elements stand between tabs, semicolons, commas or bars; failing those, spaces."""
    records, sample = Records(request), "".join(entries.texts)
    mark = next((mark for mark in "\t;,|" if mark in sample), None)
    for line, text, id, target, fault in zip(*entries, strict=True):
        words = filter(None, (word.strip().strip('"') for word in text.strip("{}[] ").split(mark)))
        if fault:
            records.skip(line, id, fault)
        else:
            records.keep({int(w) if _NUMBER.fullmatch(w) else w for w in words}, id, target)
    return records.finish(Sets(records.items), has_target)


def read_fps(request: Request, text: str) -> Sets:
    """chemfp's format: hexadecimal bytes, lowest bit first, and then a tab and the id."""
    request.refuse_columns("a fingerprint file")
    lines = [
        (n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip() and line[0] != "#"
    ]
    stated = re.search(r"^#num_bits=([0-9]+)", text[:10_000], re.MULTILINE)
    bits = int(stated[1]) if stated else 4 * len(lines[0][1].split()[0]) if lines else 8
    if not 0 < bits <= _MOST_BITS:
        raise ValueError(f"{request.path.name} has {bits:,} bits, and the limit is {_MOST_BITS:,}")
    records, size = Records(request), -(-bits // 8)
    for number, line in lines:
        digits, *rest = line.split(None, 1)
        id = "".join(rest).partition("\t")[0].strip()
        try:
            packed = bytes.fromhex(digits)
        except ValueError:
            packed = b""
        if len(packed) != size or packed[-1] >> (bits - 8 * (size - 1)):
            records.skip(number, id, f"the fingerprint is not {bits} bits in hexadecimal")
        else:
            records.keep(packed, id)
    request.found.append(f"fingerprints of {bits} bits")
    packed_rows = np.frombuffer(bytearray().join(records.items), np.uint8).reshape(-1, size)
    return records.finish(Sets.from_bits(packed_rows, bits), False)
