"""Compiled parsers that crash, or take all memory, on a damaged file. They run in a child process.

The child runs this file as a script, so it imports nothing from structsim. A file may have taken it
over, so it answers with a line of JSON and then ``.npy`` arrays, which can hold no code.
"""

import contextlib
import io
import json
import os
import subprocess
import sys
import warnings
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

MATLAB_LISTS = {"ids", "column_ids", "target"}
_LEAST_ALLOWANCE = 2**30
_ALLOWANCE_PER_BYTE = 1000
# Plain values, and arrays by name.
Parsed = tuple[Any, dict[str, Any]]


def parsed_apart(parser: Callable[[bytes], Parsed], raw: bytes) -> Parsed:
    """``parser(raw)``, for a parser in this file. What JSON lacks, such as a date, becomes text."""
    import numpy as np  # which a spreadsheet's child is spared

    child = subprocess.run(
        [sys.executable, "-P", __file__, parser.__name__],
        input=raw,
        capture_output=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )
    if child.returncode:
        raise ValueError("its parser crashed, or it claims far more cells than it fills")
    answer = io.BytesIO(child.stdout)
    error, plain, names = json.loads(answer.readline())
    if error:
        raise ValueError(error)
    return plain, {name: np.load(answer, allow_pickle=False) for name in names}


def matlab_arrays(raw: bytes) -> Parsed:
    """The plain values are the sparse matrices' names, and the texts in the cells that we read."""
    import numpy as np
    from scipy.io import loadmat
    from scipy.sparse import issparse

    _limit_memory(len(raw))
    sparse, texts, arrays = [], {}, {}
    for name, value in loadmat(io.BytesIO(raw)).items():
        if issparse(value):
            sparse.append(name)
        elif name in MATLAB_LISTS and value.dtype == object:
            texts[name] = ["".join(cell.ravel()) for cell in value.ravel()]
        elif isinstance(value, np.ndarray):
            arrays[name] = np.empty((0,) * value.ndim) if value.dtype.hasobject else value
    return (sparse, texts), arrays


def longest_sheet(raw: bytes) -> Parsed:
    """How many sheets are filled; and the longest one's name, first line and rows."""
    from python_calamine import CalamineWorkbook

    _limit_memory(len(raw))
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets = [own for own in map(book.get_sheet_by_name, book.sheet_names) if own.height]
    if not sheets:
        return (0, "", 1, []), {}
    sheet = max(sheets, key=lambda sheet: sheet.height)
    return (len(sheets), sheet.name, (sheet.start or (0, 0))[0] + 1, sheet.to_python()), {}


def _limit_memory(file_size: int) -> None:
    """Where the system allows it. Libraries reserve much as they load, so this comes after."""
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        import psutil

        allowance = _LEAST_ALLOWANCE + _ALLOWANCE_PER_BYTE * file_size
        limit = psutil.Process().memory_info().vms + allowance
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def _answer(parser: Callable[[bytes], Parsed]) -> None:
    error, plain, arrays = None, None, dict[str, Any]()
    try:
        plain, arrays = parser(sys.stdin.buffer.read())
    except Exception as caught:
        error = str(caught) or type(caught).__name__
    print(json.dumps([error, plain, list(arrays)], default=str), flush=True)
    for array in arrays.values():
        import numpy as np

        # NumPy would try to seek in a real file, which a pipe cannot.
        np.save(SimpleNamespace(write=sys.stdout.buffer.write), array, allow_pickle=False)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    _answer(globals()[sys.argv[1]])
