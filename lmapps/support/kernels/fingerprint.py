"""Sum up all that a kernel's machine code is made from.

numba watches only the file that defines a kernel, yet it compiles in the functions that the kernel
calls and freezes the constants that it reads, wherever they come from. So follow all of them. The
code is taken as loaded, since the files may have been upgraded under a running program.
"""

import sys
from collections.abc import Iterator
from enum import EnumMeta
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from xxhash import xxh3_128

_LIBRARIES = numba, llvmlite, np
_KNOWN_BY_VERSION = {*(each.__name__ for each in _LIBRARIES), *sys.stdlib_module_names}


def fingerprint(*values: object) -> bytes:
    """Return a digest that is the same in every process, until something that it covers changes."""
    versions = sys.version, *(each.__version__ for each in _LIBRARIES)
    digest = xxh3_128()
    for part in _parts((versions, values), (), set()):
        digest.update(part if isinstance(part, bytes) else f"{part}\0".encode(errors="replace"))
    return digest.digest()


def _parts(value: Any, names: tuple[str, ...], seen: set[object]) -> Iterator[str | bytes]:
    """`names` are those that the code in hand uses, which may be attributes of a module."""
    inner: list[object] = []
    if isinstance(value, numba.core.dispatcher.Dispatcher):
        inner = [value.py_func, sorted(value.targetoptions.items())]
    elif isinstance(value, numba.core.extending._Intrinsic):
        inner = [value._defn]
    elif isinstance(value, FunctionType | ModuleType | type):
        home = getattr(value, "__module__", None) or value.__name__
        yield f"{home}.{value.__name__}"
        visit = (value, names) if isinstance(value, ModuleType) else value
        if home.partition(".")[0] not in _KNOWN_BY_VERSION and visit not in seen:
            seen.add(visit)
            names = _names(value.__code__) if isinstance(value, FunctionType) else names
            inner = _contents(value, names)
    elif isinstance(value, CodeType):
        yield value.co_code
        inner = [value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable]
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype}{value.shape}"
        yield value.tobytes()
    elif isinstance(value, numba.types.BaseTuple):  # its name leaves out the order of its fields
        inner = [value.name, getattr(value, "fields", ()), value.types]
    elif isinstance(value, tuple | list):
        inner = [type(value), len(value), *value]
    else:
        yield repr(sorted(map(repr, value)) if isinstance(value, frozenset | set) else value)
    for each in inner:
        yield from _parts(each, names, seen)


def _contents(value: FunctionType | ModuleType | type, names: tuple[str, ...]) -> list[object]:
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        used = [value.__globals__[name] for name in names if name in value.__globals__]
        return [value.__code__, value.__defaults__, cells, used]
    if isinstance(value, ModuleType):
        return [vars(value)[name] for name in names if name in vars(value)]
    members: list[object] = list(value) if isinstance(value, EnumMeta) else []
    return [members, getattr(value, "_fields", ()), getattr(value, "_field_defaults", ())]


def _names(code: CodeType) -> tuple[str, ...]:
    nested = (each for each in code.co_consts if isinstance(each, CodeType))
    return (*code.co_names, *(name for each in nested for name in _names(each)))
