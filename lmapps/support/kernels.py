"""Compile hot loops with numba."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from lmapps.support import instructions
from lmapps.support.progress import explain_first_run

Function = TypeVar("Function", bound=Callable[..., Any])


@cache
def _checksum(source_file: str) -> int:
    return zlib.crc32(Path(source_file).read_bytes())


def kernel(function: Function) -> Function:
    """Compile `function` on first use. It releases the GIL and is cached on disk if possible."""
    # numba's cache watches only the defining file, so the name carries those of the callees.
    callees = (function.__globals__.get(name) for name in function.__code__.co_names)
    names = "".join(callee.__qualname__ for callee in callees if hasattr(callee, "py_func"))  # type: ignore[union-attr]
    stamp = zlib.crc32(names.encode(), _checksum(function.__code__.co_filename))
    function.__qualname__ += f"_{stamp ^ _checksum(instructions.__file__):08x}"
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    with suppress(RuntimeError):  # no writable cache folder: compile in memory
        compiled.enable_caching()
    return cast(Function, compiled)


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, compilation: object) -> None:
        explain_first_run()

    def on_end(self, compilation: object) -> None:
        pass


@cache
def announce_compiling() -> None:
    """From now on, explain the wait if a kernel has to be compiled."""
    event.register("numba:compile", _Announcer())


def bind(compiled: Any, *fixed: Any, example: Any) -> Callable[[Any], Any]:
    """Fix a kernel's leading arguments, and skip the choice of types at every call."""
    return partial(compiled.compile(tuple(map(numba.typeof, (*fixed, example)))), *fixed)


def inline(function: Function) -> Function:
    """Mark a small helper that only kernels of the same file call."""
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(function, forceinline=True, _nrt=False, **options))
