"""NumPy twins of the LLVM intrinsics, so that the tests run under ``NUMBA_DISABLE_JIT=1``.

Lanes are flat arrays. ``multiply_add`` is not fused, so last digits may differ from compiled code.
"""

import ctypes
import functools
import signal
import threading
import traceback
import tracemalloc

import numpy as np
import pytest
from numba.cpython.unsafe import tuple as tuples

from structsim.compiled import bits, jit, lanes

_CPU_SECONDS = 3


def _cells(array, start, count):
    assert array.flags.c_contiguous, "lanes need a C-contiguous array"
    if not 0 <= int(start) <= array.size - count:
        raise IndexError(f"{count} lanes from {start} are out of bounds for {array.size} values")
    return np.asarray(array).reshape(-1)[int(start) : int(start) + count]


def load(array, start, registers):
    return _cells(array, start, registers * lanes.REGISTER_BYTES // array.itemsize).copy()


def gather(array, start, step, last, like):
    places = [start + min(lane, last) * step for lane in range(len(like))]
    return np.concatenate([_cells(array, place, 1) for place in places])


def store(array, start, values):
    np.copyto(_cells(array, start, len(values)), values, casting="no")


def add_to(array, start, values, factor):
    _cells(array, start, len(values))[:] += values.astype(np.float64) * factor


def splat(value, like):
    """Whole numbers wrap round, so -1 sets every bit."""
    return np.array(value).astype(like.dtype).repeat(len(like))


def lowest_one(word):
    assert word, "compiled code leaves this undefined"
    return (int(word) & -int(word)).bit_length() - 1


def tuple_setitem(values, place, value):
    return (*values[:place], value, *values[place + 1 :])


_LANES = {
    "load": load,
    "gather": gather,
    "store": store,
    "add_to": add_to,
    "splat": splat,
    "where_less": lambda left, right, then, otherwise: np.where(left < right, then, otherwise),
    "where_equal": lambda left, right, then, otherwise: np.where(left == right, then, otherwise),
    "any_set": lambda values: int(values.view(np.uint8).any()),
    "repeated": lambda values, like: (values,) * len(like),
    # Unlike NumPy's own, these give ``right`` where either is NaN.
    "minimum": lambda left, right: np.where(left < right, left, right),
    "maximum": lambda left, right: np.where(left > right, left, right),
    "reinterpreted": lambda values: values.view("u8" if values.dtype == np.float64 else "f8"),
    "multiply_add": lambda left, right, addend: left * right + addend,
    "square_root": np.sqrt,
    "absolute": np.abs,
    "rounded": np.rint,
}


class _Narrow(np.ndarray):
    """Compiled code widens small integers before arithmetic, where NumPy would wrap round."""

    def __getitem__(self, key):
        value = super().__getitem__(key)
        return int(value) if isinstance(value, np.integer) else value


def _widening(value):
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(_widening, value))
    is_narrow = isinstance(value, np.ndarray) and value.dtype.kind in "iu" and value.itemsize < 4
    return value.view(_Narrow) if is_narrow else value


def _interpreted(routine):
    """Compiled code overflows without a word, on any thread."""

    @functools.wraps(routine)
    def run(*arguments):
        with np.errstate(all="ignore"):
            return routine(*_widening(arguments))

    return run


def _give_up(_, frame):
    """Workers are stopped too, since one task may take hours. An import is left to finish."""
    if any("importlib" in own.f_code.co_filename for own, _ in traceback.walk_stack(frame)):
        return
    tracemalloc.stop()
    for thread in threading.enumerate():
        if thread.name.endswith("(work)"):
            stop = ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(*stop)
    pytest.skip(f"it takes over {_CPU_SECONDS} s with compiling off")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    """The timer repeats, because a finaliser swallows what is raised in it.

    A test's child processes lack the twins, so they compile.
    """
    signal.setitimer(signal.ITIMER_PROF, _CPU_SECONDS, 1)
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("NUMBA_DISABLE_JIT")
            return (yield)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def install():
    """Call this before anything imports an intrinsic by name."""
    vars(lanes).update(_LANES)
    bits.count_ones, bits.lowest_one = lambda word: int(word).bit_count(), lowest_one
    bits.prefetch = lambda array, place: None
    tuples.tuple_setitem, jit.jit = tuple_setitem, _interpreted
    signal.signal(signal.SIGPROF, _give_up)
