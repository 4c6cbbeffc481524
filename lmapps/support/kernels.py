"""Compile hot loops with numba."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from lmapps.support.kernel_cache import KernelCache
from lmapps.support.progress import explain_first_run

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first use. It releases the GIL and is cached on disk if possible."""
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    compiled._cache = KernelCache(compiled)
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


def bind(compiled: Any, *fixed: Any, examples: tuple[Any, ...] = (b"",)) -> Callable[..., Any]:
    """Fix a kernel's leading arguments, and take the rest to be of the types of `examples`."""
    return partial(compiled.compile(tuple(map(numba.typeof, (*fixed, *examples)))), *fixed)


def inline(function: Function) -> Function:
    """Mark a small helper that only kernels call."""
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(function, forceinline=True, _nrt=False, **options))
