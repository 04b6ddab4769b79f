"""Sets from lines of elements, and fingerprints from ``.fps`` files."""

import functools
import re

import numpy as np

from structsim.data.sets import Sets
from structsim.io.records import Entries, Records, Request

# int refuses longer numbers.
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,3999}")
_MOST_BITS = 2**24


def read_set_lines(request: Request, text: str) -> Sets:
    request.refuse_columns("a file with one set on each line")
    request.found.append("one set on each line")
    entries = Entries.of_lines(text, lambda line: line.strip(" \t,;") and line[0] != "#")
    return from_entries(request, entries, False)


def from_entries(request: Request, entries: Entries, has_target: bool) -> Sets:
    """Elements stand between tabs, semicolons, commas or bars; failing those, spaces."""
    records, sample = Records(request), "".join(entries.texts)
    mark = next((mark for mark in "\t;,|" if mark in sample), None)
    element = functools.cache(_element)
    for line, text, id, target, fault in zip(*entries, strict=True):
        if fault:
            records.skip(line, id, fault)
        else:
            records.keep(set(map(element, text.strip("{}[] ").split(mark))) - {""}, id, target)
    return records.finish(Sets(records.items), has_target)


def _element(word: str) -> int | str:
    word = word.strip().strip('"')
    return int(word) if _NUMBER.fullmatch(word) else word


def _bits(text: str, first_line: str) -> int:
    stated = re.search(r"^#num_bits=([0-9]{1,18})", text[:10_000], re.MULTILINE)
    return int(stated[1]) if stated else 4 * len(first_line.split()[0])


def read_fps(request: Request, text: str) -> Sets:
    """chemfp's format: hexadecimal bytes, lowest bit first, and then a tab and the id."""
    request.refuse_columns("a fingerprint file")
    entries = Entries.of_lines(text, lambda line: line.strip() and line[0] != "#")
    bits = _bits(text, entries.texts[0] if entries.texts else "00")
    if not 0 < bits <= _MOST_BITS:
        raise ValueError(f"{request.path.name} has {bits:,} bits, and the limit is {_MOST_BITS:,}")
    records, size = Records(request), -(-bits // 8)
    for number, line in zip(entries.lines, entries.texts, strict=True):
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
