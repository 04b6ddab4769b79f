"""Find the records of FASTA and FASTQ, and move their letters together in the file's own bytes."""

from typing import NamedTuple

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array

_LINE_FEED, _RETURN, _SPACE, _TAB = b"\n\r \t"
_ARROW, _AT, _PLUS = b">@+"
_COMMENT_MARKS = tuple(b"#;!")
# Why a scan stopped.
DONE, NO_HEADER, NO_QUALITIES, OTHER_LENGTH = range(4)


class _Found(NamedTuple):
    """What the compiled code fills. ``headers`` has a line for each record."""

    headers: Array
    offsets: Array
    lines: Array
    is_used: Array  # whether each byte occurs in a sequence


class Scanned(NamedTuple):
    """Record i has the letters ``letters[offsets[i] : offsets[i + 1]]``, in UTF-8."""

    letters: Array
    offsets: Array
    headers: list[str]
    lines: Array
    used: bytes
    outcome: int
    last_line: int

    def text(self, record: int, most: int | None = None) -> str:
        own = self.letters[self.offsets[record] : self.offsets[record + 1]][:most]
        return own.tobytes().decode(errors="ignore")


def scan(data: Array, is_fastq: bool) -> Scanned:
    """``data`` is overwritten."""
    most = _count(data, _AT if is_fastq else _ARROW)
    offsets, lines = np.zeros((2, most + 1), np.int64)
    # Pages that are never written cost nothing.
    found = _Found(np.empty(len(data) + 1, np.uint8), offsets, lines, np.zeros(256, bool))
    outcome, records, header_bytes, line = (_scan_fastq if is_fastq else _scan_fasta)(data, found)
    headers = str(found.headers[:header_bytes].data, "utf-8").split("\n")[:records]
    letters = data[: offsets[records]]
    if 2 * len(letters) < len(data):
        letters = letters.copy()  # or the whole file would stay in memory
    used = bytes(np.flatnonzero(found.is_used).tolist())
    offsets = offsets[: records + 1].copy()
    return Scanned(letters, offsets, headers, lines[:records], used, outcome, line)


@jit
def _count(data: Array, byte: int) -> int:
    count = 0
    for place in range(len(data)):
        count += data[place] == byte
    return count


@jit
def _scan_fasta(data: Array, found: _Found) -> tuple[int, int, int, int]:
    """The outcome, and the numbers of records, of bytes in headers and of the last line."""
    place = records = header_bytes = line = 0
    while place < len(data):
        line += 1
        first = _after_blanks(data, place)
        if first < len(data) and data[first] == _ARROW:
            place, header_bytes = _start_record(data, first, found, records, header_bytes, line)
            records += 1
        elif first < len(data) and data[first] in _COMMENT_MARKS:
            place = _line_end(data, first)
        elif records:
            place = _move_letters(data, place, found, records)
        elif first < len(data) and not _ends_line(data[first]):
            return NO_HEADER, records, header_bytes, line
        else:
            place = first
        place = _next_line(data, place)
    return DONE, records, header_bytes, line


@jit
def _scan_fastq(data: Array, found: _Found) -> tuple[int, int, int, int]:
    """Qualities can start with @ too, so they end where they are as long as the sequence."""
    place = records = header_bytes = line = missing = 0
    is_sequence, offsets = False, found.offsets
    while place < len(data):
        line += 1
        first = _after_blanks(data, place)
        if is_sequence and data[place] != _PLUS:
            place = _move_letters(data, first, found, records)
            offsets[records] = _before_blanks(data, offsets[records - 1], offsets[records])
        elif is_sequence:
            is_sequence, missing = False, offsets[records] - offsets[records - 1]
            place = _line_end(data, place)
        elif missing:
            place = _line_end(data, first)
            missing -= _before_blanks(data, first, place) - first
            if missing < 0:
                return OTHER_LENGTH, records, header_bytes, line
        elif first < len(data) and data[first] == _AT:
            place, header_bytes = _start_record(data, first, found, records, header_bytes, line)
            records, is_sequence = records + 1, True
        elif first < len(data) and not _ends_line(data[first]):
            return NO_HEADER, records, header_bytes, line
        else:
            place = first
        place = _next_line(data, place)
    outcome = NO_QUALITIES if is_sequence else OTHER_LENGTH if missing else DONE
    return outcome, records, header_bytes, line


@inline
def _start_record(
    data: Array, mark: int, found: _Found, record: int, header_bytes: int, line: int
) -> tuple[int, int]:
    end = _line_end(data, mark)
    for place in range(mark + 1, end):
        found.headers[header_bytes] = data[place]
        header_bytes += 1
    found.headers[header_bytes] = _LINE_FEED
    found.lines[record], found.offsets[record + 1] = line, found.offsets[record]
    return end, header_bytes + 1


@inline
def _move_letters(data: Array, start: int, found: _Found, records: int) -> int:
    """Add the rest of a line to the last record. Returns the line's end."""
    source, target, is_used = data[start:], data[found.offsets[records] :], found.is_used
    moved = 0
    for byte in source:
        if byte <= _RETURN and _ends_line(byte):
            break
        target[moved], is_used[byte] = byte, True
        moved += 1
    found.offsets[records] += moved
    return start + moved


@inline
def _ends_line(byte: int) -> bool:
    return byte in (_LINE_FEED, _RETURN)


@inline
def _line_end(data: Array, start: int) -> int:
    rest = data[start:]
    for place in range(len(rest)):
        if rest[place] <= _RETURN and _ends_line(rest[place]):
            return start + place
    return len(data)


@inline
def _next_line(data: Array, end: int) -> int:
    is_pair = end + 1 < len(data) and data[end] == _RETURN and data[end + 1] == _LINE_FEED
    return end + 1 + is_pair


@inline
def _after_blanks(data: Array, place: int) -> int:
    while place < len(data) and data[place] in (_SPACE, _TAB):
        place += 1
    return place


@inline
def _before_blanks(data: Array, start: int, end: int) -> int:
    while end > start and data[end - 1] in (_SPACE, _TAB):
        end -= 1
    return end
