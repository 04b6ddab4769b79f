"""Find the records of FASTA and FASTQ, and move their letters together in the file's own bytes."""

from typing import NamedTuple

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.data.ragged import Array

_LINE_FEED, _SPACE, _TAB = b"\n \t"
_ARROW, _AT, _PLUS = b">@+"
_COMMENT_MARKS = tuple(b"#;!")
_ONES, _HIGH_BITS = np.uint64(0x0101010101010101), np.uint64(0x8080808080808080)
_ABOVE_LINE_ENDS = _ONES * np.uint64(_LINE_FEED + 1)
# Why a scan stopped.
DONE, NO_HEADER, NO_QUALITIES, OTHER_LENGTH, OTHER_HEADER = range(5)


class _Buffers(NamedTuple):
    data: Array
    words: Array  # the eight bytes of ``data`` that start at each place
    headers: Array  # a line for each record
    offsets: Array
    lines: Array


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


def scan(utf8: bytearray, is_fastq: bool) -> Scanned:
    """``utf8`` is overwritten."""
    data = np.frombuffer(utf8, np.uint8)
    most = _count(data, _AT if is_fastq else _ARROW)
    offsets, lines = np.zeros((2, most + 1), np.int64)
    words: Array = np.ndarray(max(len(data) - 7, 0), np.uint64, data, strides=1)
    # Pages that are never written cost nothing.
    buffers = _Buffers(data, words, np.empty(len(data) + 1, np.uint8), offsets, lines)
    outcome, records, header_bytes, line = (_scan_fastq if is_fastq else _scan_fasta)(buffers)
    headers = str(buffers.headers[:header_bytes].data, "utf-8").split("\n")[:records]
    letters = data[: offsets[records]]
    if 2 * len(letters) < len(data):
        letters = letters.copy()  # or the whole file would stay in memory
    _mark_used(letters, is_used := np.zeros(256, bool))
    used = bytes(np.flatnonzero(is_used).tolist())
    offsets = offsets[: records + 1].copy()
    return Scanned(letters, offsets, headers, lines[:records], used, outcome, line)


@jit
def _count(data: Array, byte: int) -> int:
    count = 0
    for place in range(len(data)):
        count += data[place] == byte
    return count


@jit
def _mark_used(letters: Array, is_used: Array) -> None:
    for byte in letters:
        if not is_used[byte]:
            is_used[byte] = True


@jit
def _scan_fasta(buffers: _Buffers) -> tuple[int, int, int, int]:
    """The outcome, and the numbers of records, of bytes in headers and of the last line."""
    data = buffers.data
    place = records = header_bytes = line = 0
    while place < len(data):
        line += 1
        first = _after_blanks(data, place)
        if first < len(data) and data[first] == _ARROW:
            place, header_bytes = _start_record(buffers, first, records, header_bytes, line)
            records += 1
        elif first < len(data) and data[first] in _COMMENT_MARKS:
            place = _line_end(buffers, first)
        elif records:
            place = _move_letters(buffers, place, records)
        elif first < len(data) and data[first] != _LINE_FEED:
            return NO_HEADER, records, header_bytes, line
        else:
            place = first
        place += 1
    return DONE, records, header_bytes, line


@jit
def _scan_fastq(buffers: _Buffers) -> tuple[int, int, int, int]:
    """Qualities can start with @ too, so they end where they are as long as the sequence."""
    place = records = header_bytes = line = missing = last_header = 0
    data, offsets, is_sequence = buffers.data, buffers.offsets, False
    while place < len(data):
        line += 1
        first = _after_blanks(data, place)
        if is_sequence and data[place] != _PLUS:
            place = _move_letters(buffers, first, records)
            offsets[records] = _before_blanks(data, offsets[records - 1], offsets[records])
        elif is_sequence:
            is_sequence, missing = False, offsets[records] - offsets[records - 1]
            place = _line_end(buffers, first)
            if not _repeats(
                data[first + 1 : place], buffers.headers[last_header : header_bytes - 1]
            ):
                return OTHER_HEADER, records, header_bytes, line
        elif missing:
            place = _line_end(buffers, first)
            missing -= _before_blanks(data, first, place) - first
            if missing < 0:
                return OTHER_LENGTH, records, header_bytes, line
        elif first < len(data) and data[first] == _AT:
            last_header = header_bytes
            place, header_bytes = _start_record(buffers, first, records, header_bytes, line)
            records, is_sequence = records + 1, True
        elif first < len(data) and data[first] != _LINE_FEED:
            return NO_HEADER, records, header_bytes, line
        else:
            place = first
        place += 1
    outcome = NO_QUALITIES if is_sequence else OTHER_LENGTH if missing else DONE
    return outcome, records, header_bytes, line


@inline
def _start_record(
    buffers: _Buffers, mark: int, record: int, header_bytes: int, line: int
) -> tuple[int, int]:
    end = _line_end(buffers, mark)
    for place in range(mark + 1, end):
        buffers.headers[header_bytes] = buffers.data[place]
        header_bytes += 1
    buffers.headers[header_bytes] = _LINE_FEED
    buffers.lines[record], buffers.offsets[record + 1] = line, buffers.offsets[record]
    return end, header_bytes + 1


@inline
def _repeats(caption: Array, header: Array) -> bool:
    """What follows a + is the header again, or nothing."""
    size = _before_blanks(caption, 0, len(caption))
    if size not in (0, _before_blanks(header, 0, len(header))):
        return False
    while size and caption[size - 1] == header[size - 1]:
        size -= 1
    return not size


@inline
def _move_letters(buffers: _Buffers, place: int, records: int) -> int:
    """Add the rest of a line to the last record. Returns the line's end."""
    data, words, size = buffers.data, buffers.words, buffers.offsets[records]
    while place < len(words) and _is_inside_line(words[place]):
        words[size] = words[place]
        place, size = place + 8, size + 8
    while place < len(data) and data[place] != _LINE_FEED:
        data[size] = data[place]
        place, size = place + 1, size + 1
    buffers.offsets[records] = size
    return place


@inline
def _line_end(buffers: _Buffers, place: int) -> int:
    while place < len(buffers.words) and _is_inside_line(buffers.words[place]):
        place += 8
    while place < len(buffers.data) and buffers.data[place] != _LINE_FEED:
        place += 1
    return place


@inline
def _is_inside_line(word: np.uint64) -> bool:
    """Only a byte that is as small as a line end borrows, which sets a high bit that was clear."""
    return not (word - _ABOVE_LINE_ENDS) & ~word & _HIGH_BITS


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
