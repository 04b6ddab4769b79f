"""How structsim words its warnings and its errors about parameters."""

import contextlib
import contextvars
import difflib
import math
import numbers
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

_PACKAGE_FOLDER = os.path.dirname(__file__) + os.sep


class StructsimWarning(UserWarning):
    """Something about the data that the user should know, such as skipped records."""


_held: contextvars.ContextVar[list[str] | None] = contextvars.ContextVar("held", default=None)


@contextlib.contextmanager
def silenced() -> Iterator[list[str]]:
    """Hold this thread's notes back in a list, as when it works on items the user never gave."""
    notes: list[str] = []
    token = _held.set(notes)
    try:
        yield notes
    finally:
        _held.reset(token)


def notify(message: str) -> None:
    """Warn, pointing at the user's line and not at ours."""
    if (notes := _held.get()) is not None:
        notes.append(message)
        return
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, StructsimWarning, stacklevel=level)


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "record"), counted(1200, "record")
    ('1 record', '1,200 records')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def kind_of(value: object) -> str:
    """
    >>> kind_of(1), kind_of([])
    ('an int', 'a list')
    """
    name = type(value).__name__
    return f"{'an' if name[0] in 'aeioAEIO' else 'a'} {name}"


def quoted(value: object) -> str:
    """A user's value, short and on one line."""
    text = " ".join(repr(str(value) if isinstance(value, str) else value).splitlines())
    return text if len(text) <= 60 else f"{text[:57]}..."


def suggestion(wrong: object, known: Iterable[str]) -> str:
    """Name the closest known word, or else list them."""
    words = list(known)
    lowered = {word.lower(): word for word in words}
    if close := difflib.get_close_matches(str(wrong).lower(), lowered, n=1):
        return f"did you mean {lowered[close[0]]!r}?"
    more = f" and {len(words) - 15} more" if len(words) > 15 else ""
    return f"choose from {', '.join(map(quoted, words[:15]))}{more}"


def check_integer(name: str, value: Any, least: int, most: int = sys.maxsize) -> None:
    if type(value) is int and least <= value <= most:
        return
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {quoted(value)}")
    if not least <= int(value) <= most:
        bound = f"at least {least}" if int(value) < least else f"at most {most:,}"
        raise ValueError(f"{name} must be {bound}, not {value}")


def check_number(name: str, value: Any) -> None:
    if type(value) is float:
        return
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {quoted(value)}")


def check_positive(name: str, value: Any) -> None:
    check_number(name, value)
    if not 0 < value < math.inf:
        raise ValueError(f"{name} must be positive and finite, not {value}")


def check_fraction(name: str, value: Any) -> None:
    check_number(name, value)
    if not 0 < value <= 1:
        raise ValueError(f"{name} must be above 0 and at most 1, not {value}")


def is_auto(name: str, value: Any) -> bool:
    """Whether a parameter is ``"auto"``. If it is not, it must be a positive number."""
    if isinstance(value, str) and value == "auto":
        return True
    check_positive(f"{name}, unless it is 'auto',", value)
    return False


def check_flag(name: str, value: Any) -> None:
    if value not in (True, False):
        raise TypeError(f"{name} must be true or false, not {quoted(value)}")


def check_function(name: str, value: Any) -> None:
    if not callable(value):
        raise TypeError(f"{name} must be a function, not {quoted(value)}")


def check_choice(name: str, value: Any, choices: Iterable[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"unknown {name} {quoted(value)}: {suggestion(value, choices)}")


def exports(package: str, file: str) -> tuple[Any, Any, list[str]]:
    """A package's lazy ``__getattr__``, ``__dir__`` and ``__all__``, which suggest a near name."""
    import lazy_loader

    load, listed, names = lazy_loader.attach_stub(package, file)

    def find(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"{package} has no {name!r}: {suggestion(name, names)}")
        return load(name)

    # ``import *`` must not need an extra.
    return find, listed, [name for name in names if name != "report"]
