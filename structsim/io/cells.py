"""Numbers and targets from cells of text."""

import array
import contextlib
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import orjson

from structsim.data.ragged import Array
from structsim.messages import notify, quoted

NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_WHOLE = re.compile(r"[+-]?[0-9]{1,18}")
_THOUSANDS = re.compile(r"[+\N{MINUS SIGN}-]?[1-9][0-9]{0,2},[0-9]{3}")
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "?"}
_IN_NUMBERS = b"0123456789+-.eE, "


def plainly(cell: str) -> str:
    """With the signs that Python reads in a number."""
    return cell.replace("\N{MINUS SIGN}", "-").replace(",", ".")


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(plainly(cell)))


def whole_number(cell: str) -> int | None:
    """Any count or position fits in 18 digits, and ``int`` refuses a few thousand."""
    return int(cell) if cell.isdecimal() and len(cell) <= 18 else None


def share_of_numbers(cells: list[str]) -> float:
    """Among the cells that are not missing."""
    filled = [cell for cell in cells if cell.lower() not in MISSING]
    return sum(map(is_number, filled)) / max(len(filled), 1)


def check_commas(name: str, cells: Iterable[str]) -> None:
    """Only the whole file can show that its commas mark decimals: by one such as 0,5 or 1,25."""
    first = None
    for cell in cells:
        if "," in cell and is_number(cell):
            if not _THOUSANDS.fullmatch(cell):
                return
            first = first or cell
    if first is not None:
        raise ValueError(
            f"{name}: the comma in {quoted(first)} could mark decimals or thousands: "
            "write the numbers with a decimal point and no separators"
        )


def listed_numbers(text: str, count: int) -> Array | None:
    """That many between commas, if JSON would spell them so. orjson is exact, and very fast."""
    if text.isascii() and not text.encode().translate(None, _IN_NUMBERS):
        with contextlib.suppress(ValueError):
            if len(numbers := orjson.loads(f"[{text}]")) == count:
                return np.frombuffer(array.array("d", numbers))
    return None


def plain_numbers(cells: list[str]) -> Array | None:
    """None unless Python reads every cell as a float. It would take 2020_01 for 202001."""
    if (numbers := listed_numbers(text := ",".join(cells), len(cells))) is not None:
        return numbers
    try:
        return None if "_" in text else np.array(cells, float)
    except ValueError:
        return None


def numbers_of(cells: Any) -> Array:
    """Cells of text as floats, with NaN for those that are missing. A comma marks decimals."""
    if isinstance(cells, np.ndarray):
        return cells.astype(float)
    if (numbers := plain_numbers(cells)) is not None:
        return numbers
    cells = [cell.strip() for cell in cells]
    for cell in cells:
        if cell.lower() not in MISSING and not is_number(cell):
            raise ValueError(f"{quoted(cell)} is not a number")
    commas = [cell for cell in cells if "," in cell]
    if commas and (
        any("." in cell for cell in cells)
        or (len(commas) < len(cells) / 2 and all(map(_THOUSANDS.fullmatch, commas)))
    ):
        raise ValueError(f"the comma in {quoted(commas[0])} could mark decimals or thousands")
    return np.array(["nan" if cell.lower() in MISSING else plainly(cell) for cell in cells], float)


def parse_target(cells: Sequence[str], classes: bool = False) -> Array:
    """Numbers, with NaN for blanks, if every filled cell is one. Otherwise the text itself.

    Classes such as 01, 1.1 and 1.10 are names, and stay text too.
    """
    distinct = set(cells)
    filled = {cell for cell in distinct if cell.lower() not in MISSING}
    if words := sorted(cell for cell in filled if not is_number(cell)):
        _point_out_doubts(words, filled, distinct, classes)
        return np.array(cells, object)
    values = {cell: float(plainly(cell)) for cell in filled}
    if classes and any(re.match(r"0[0-9]", cell) or values[cell] % 1 for cell in filled):
        return np.array([cell if cell in filled else "" for cell in cells], object)
    if (doubtful := _doubtful_comma(filled)) is not None:
        raise ValueError(
            f"the comma in the target {quoted(doubtful)} could mark decimals or thousands: "
            "write the targets with a decimal point and no separators"
        )
    if all(_WHOLE.fullmatch(plainly(cell)) for cell in distinct):
        whole = {cell: int(plainly(cell)) for cell in distinct}
        return np.array([whole[cell] for cell in cells])
    target = np.array([values.get(cell, np.nan) for cell in cells])
    # Older UCR files write the class 1 as 1.0000000e+00.
    return target.astype(int) if classes and (abs(target) < 2**53).all() else target


def _doubtful_comma(numbers: set[str]) -> str | None:
    with_commas = sorted(cell for cell in numbers if "," in cell)
    if any("." in cell for cell in numbers) or all(map(_THOUSANDS.fullmatch, with_commas)):
        return next(iter(with_commas), None)
    return None


def _point_out_doubts(words: list[str], filled: set[str], cells: set[str], classes: bool) -> None:
    """About a target that is read as text, because of these words."""
    has_fractions = any("." in plainly(cell) for cell in filled.difference(words))
    # A few whole numbers among words are likely to be classes too.
    if len(filled) > 2 * len(words) and (len(filled) > 5 or has_fractions) and not classes:
        notify(f"the target is read as text, because {quoted(words[0])} is not a number")
    elif odd := sorted(cells - filled - {""}):
        notify(f"the target {odd[0]!r} counts as a class: blank those cells if it means missing")
