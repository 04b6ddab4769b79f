"""The decorators that all compiled code uses.

Compiled code releases the GIL and allocates nothing: its caller passes every array in. Without
numba's allocator there are no reference counts for threads to fight over, and compiling is quicker.
"""

import contextlib
import functools
import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINE_OPTIONS = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}


def _source_digest() -> str:
    digest = hashlib.blake2b(digest_size=6)
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


_SOURCE_DIGEST = _source_digest()


@functools.cache
def _remove_stale(cache_folder: str) -> None:
    for path in Path(cache_folder).glob("*.nb[ic]"):
        if _SOURCE_DIGEST not in path.name:
            with contextlib.suppress(OSError):
                path.unlink()


def jit(function: Function) -> Function:
    """Compile a routine that Python calls, and keep the result on disk where that is possible."""
    # numba only notices edits to a function's own file, and not to what it calls. It names cache
    # files after the function, so a digest of the whole package in the name rules out stale code.
    function.__qualname__ += f"_{_SOURCE_DIGEST}"
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # no writable cache folder
        return cast(Function, numba.njit(**_OPTIONS)(function))
    if compiled is not function:  # they are the same when compiling is switched off
        _remove_stale(compiled.stats.cache_path)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile a helper into the compiled routines that call it. Python must not call it."""
    return cast(Function, numba.njit(**_INLINE_OPTIONS)(function))


def method(name: str) -> Callable[..., Any]:
    """For compiled code: ``method("step")(rule, ...)`` is ``rule.step(...)``.

    ``rule`` is a named tuple. Each class of them gets its own compiled, cached copy of the caller,
    which a function passed as an argument would not.
    """

    def call(rule: Any, *arguments: Any) -> Any:
        return getattr(rule, name)(*arguments)

    def choose(rule: Any, *arguments: Any) -> Any:
        return getattr(rule.instance_class, name)

    overload(call, jit_options={"forceinline": True, **_OPTIONS}, strict=False)(choose)
    return call
