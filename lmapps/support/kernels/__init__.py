"""Compile hot loops with numba."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, cast

import numba
from numba.core.registry import CPUDispatcher

from lmapps.support.kernels.caching import KernelCache
from lmapps.support.kernels.linking import PartCompiler, WholeCompiler

_OPTIONS = {"nopython": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function, {}, _OPTIONS | {"nogil": True}, WholeCompiler)
        self._cache = KernelCache(self)

    @cached_property
    def _as_part(self) -> Any:
        return _part(self.py_func)

    @property
    def _numba_type_(self) -> Any:
        """What another kernel sees when it calls this one."""
        return numba.typeof(self._as_part)


def _part(function: Callable[..., Any], **options: bool) -> Any:
    options = {"no_cpython_wrapper": True, **options}
    return CPUDispatcher(function, {}, _OPTIONS | options, PartCompiler)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` on first use. It releases the GIL and is cached on disk if possible."""
    return cast(Function, _Kernel(function))


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Mark a small helper that only kernels call."""
    return cast(Function, _part(function, forceinline=True, _nrt=False))


def bind(compiled: Any, *fixed: Any, examples: tuple[Any, ...] = (b"",)) -> Callable[..., Any]:
    """Fix a kernel's leading arguments, and take the rest to be of the types of `examples`."""
    return partial(compiled.compile(tuple(map(numba.typeof, (*fixed, *examples)))), *fixed)
