"""The files of a TU data set, as numbers and labels."""

import contextlib
from pathlib import Path

import numpy as np

from structsim.compiled.jit import jit
from structsim.data.collection import UNUSABLE, first_unusable
from structsim.data.labels import Labels
from structsim.data.ragged import Array
from structsim.io.text import read_text
from structsim.messages import counted, quoted

_MOST_DIGITS = 18
_LINE_FEED, _ZERO, _COMMENT = b"\n0#"
_BETWEEN = tuple(b" ,;\t\f\v+")


class Files:
    """The files ``NAME_A.txt``, ``NAME_graph_indicator.txt`` and so on, gzipped or not."""

    def __init__(self, path: Path) -> None:
        found = [path] if path.is_file() else _edge_files(path, "") or _edge_files(path, "*/")
        if len(found) != 1:
            problem = f"{len(found)} data sets" if found else "no file that ends in _A.txt"
            raise ValueError(f"{path.name} holds {problem}: name the folder of one TU data set")
        self._folder, self._name = found[0].parent, found[0].name.rpartition("_A.txt")[0]

    def name(self, part: str) -> str:
        return f"{self._name}_{part}.txt"

    def path(self, part: str) -> Path | None:
        paths = (self._folder / (self.name(part) + ending) for ending in ("", ".gz"))
        return next(filter(Path.is_file, paths), None)

    def text(self, part: str) -> str | None:
        return None if (path := self.path(part)) is None else read_text(path)

    def lines(self, part: str) -> list[str] | None:
        text = self.text(part)
        return None if text is None else list(filter(None, map(str.strip, text.split("\n"))))

    def integers(self, part: str, width: int) -> Array:
        if (text := self.text(part)) is None:
            raise ValueError(f"{self._folder.name} has no {self.name(part)}: add it")
        data = np.frombuffer(text.replace("\N{NO-BREAK SPACE}", " ").encode(), np.uint8)
        numbers = np.empty(len(data) // 2 + 1, np.int64)
        count, bad_line = _parse_integers(data, width, numbers)
        if bad_line:
            line = text.split("\n")[bad_line - 1].strip()
            raise ValueError(
                f"{self.name(part)}, line {bad_line}: expected {counted(width, 'whole number')}, "
                f"not {quoted(line)}: correct the line"
            )
        return numbers[:count].reshape(-1, width)

    def labels(self, part: str, count: int, of: str) -> Labels | None:
        """A label is a whole number or text; or a tuple of them, from several columns."""
        if (lines := self.lines(part)) is None:
            return None
        self.check_count(part, len(lines), count, of)
        written = Labels.of(lines)
        cells = ([_label(cell.strip()) for cell in line.split(",")] for line in written.values)
        parsed = Labels.of([row[0] if len(row) == 1 else tuple(row) for row in cells])
        return parsed[written.codes]

    def attributes(self, part: str, count: int, of: str) -> Array | None:
        if not (lines := self.lines(part)):
            return None
        self.check_count(part, len(lines), count, of)
        name = self.name(part)
        try:
            values = np.loadtxt(lines, delimiter=",", ndmin=2)
        except ValueError as error:
            raise ValueError(f"{name} needs equally many numbers on each line: {error}") from None
        if (node := first_unusable(values)) is not None:
            raise ValueError(f"{name}, entry {node + 1}: it holds {UNUSABLE}; fill it in")
        return values

    def check_count(self, part: str, lines: int, count: int, of: str) -> None:
        if lines != count:
            raise ValueError(
                f"{self.name(part)} has {counted(lines, 'line')} for {counted(count, of)}: "
                f"it needs one for each {of}"
            )


@jit
def _parse_integers(data: Array, width: int, numbers: Array) -> tuple[int, int]:
    """How many there are; and the first line that has neither ``width`` of them nor none, or 0."""
    count = row_start = value = digits = 0
    line, is_comment = 1, False
    for place in range(len(data) + 1):
        byte = data[place] if place < len(data) else _LINE_FEED
        if _ZERO <= byte <= _ZERO + 9 and not is_comment:
            value, digits = 10 * value + (byte - _ZERO), digits + 1
            continue
        if digits > _MOST_DIGITS:
            return count, line
        if digits:
            numbers[count] = value
            count, value, digits = count + 1, 0, 0
        if byte == _LINE_FEED:
            if count - row_start not in (0, width):
                return count, line
            line, row_start, is_comment = line + 1, count, False
        elif byte == _COMMENT:
            is_comment = True
        elif not is_comment and byte not in _BETWEEN:
            return count, line
    return count, 0


def is_part(path: Path) -> bool:
    return path.name.removesuffix(".gz").endswith("_A.txt") and any(
        path.parent.glob("*_graph_indicator.txt*")
    )


def holds_data_set(folder: Path) -> bool:
    """A file such as class_A.txt makes none by itself."""
    edges = _edge_files(folder, "") or _edge_files(folder, "*/")
    return any(any(path.parent.glob("*_graph_*.txt*")) for path in edges)


def _edge_files(folder: Path, depth: str) -> list[Path]:
    paths = [*folder.glob(f"{depth}*_A.txt")] or [*folder.glob(f"{depth}*_A.txt.gz")]
    return [path for path in paths if not path.name.startswith("._")]


def _label(cell: str) -> int | float | str:
    for parse in (int, float):
        with contextlib.suppress(ValueError):
            number: float = parse(cell)
            return number if number == number else cell
    return cell
