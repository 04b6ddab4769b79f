"""Compiled parsers that crash, or take all memory, on a damaged file. They run in a child process.

The child runs this file as a script, so it imports nothing from structsim.
"""

import contextlib
import io
import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable
from typing import Any

_LEAST_ALLOWANCE = 2**30
_ALLOWANCE_PER_BYTE = 1000


def parsed_apart(parser: Callable[[bytes], Any], raw: bytes) -> Any:
    """``parser(raw)``, for a parser in this file."""
    child = subprocess.run(
        [sys.executable, "-P", __file__, parser.__name__],
        input=raw,
        capture_output=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )
    if child.returncode:
        raise ValueError("its parser crashed, or it claims far more cells than it fills")
    if isinstance(found := pickle.loads(child.stdout), Exception):
        raise found
    return found


def matlab_arrays(raw: bytes) -> dict[str, Any]:
    from scipy.io import loadmat

    _limit_memory(len(raw))
    return dict(loadmat(io.BytesIO(raw)))


def longest_sheet(raw: bytes) -> tuple[int, str, int, list[list[Any]]]:
    """How many sheets are filled; and the longest one's name, first line and rows."""
    from python_calamine import CalamineWorkbook

    _limit_memory(len(raw))
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets = [own for own in map(book.get_sheet_by_name, book.sheet_names) if own.height]
    if not sheets:
        return 0, "", 1, []
    sheet = max(sheets, key=lambda sheet: sheet.height)
    return len(sheets), sheet.name, (sheet.start or (0, 0))[0] + 1, sheet.to_python()


def _limit_memory(file_size: int) -> None:
    """Where the system allows it. Libraries reserve much as they load, so this comes after."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        import psutil

        allowance = _LEAST_ALLOWANCE + _ALLOWANCE_PER_BYTE * file_size
        limit = psutil.Process().memory_info().vms + allowance
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    try:
        result = globals()[sys.argv[1]](sys.stdin.buffer.read())
    except Exception as error:
        result = ValueError(str(error) or type(error).__name__)
    pickle.dump(result, sys.stdout.buffer)
