"""Sum up all that a kernel's machine code is made from.

numba watches only the file that defines a kernel, yet it compiles in the functions that the kernel
calls and freezes the constants that it reads, wherever they come from. So follow all of them. The
code is taken as loaded, since the files may have been upgraded under a running program.
"""

import sys
from collections.abc import Iterable
from enum import EnumMeta
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from xxhash import xxh3_128

_LIBRARIES = numba, llvmlite, np
_KNOWN_BY_VERSION = {*(each.__name__ for each in _LIBRARIES), *sys.stdlib_module_names}
_PLAIN = {str, int, float, bool, type(None)}


def fingerprint(*values: object) -> bytes:
    """Return a digest that is the same in every process, until something that it covers changes."""
    versions = sys.version, *(each.__version__ for each in _LIBRARIES)
    parts: list[str | bytes] = []
    _add_parts((versions, values), (), set(), parts)
    spelled = (p if isinstance(p, bytes) else f"{p}\0".encode(errors="replace") for p in parts)
    return xxh3_128(b"".join(spelled)).digest()


def _add_parts(
    value: Any, names: tuple[str, ...], seen: set[object], parts: list[str | bytes]
) -> None:
    """`names` are those that the code in hand uses, which may be attributes of a module."""
    inner: Iterable[object] = ()
    if isinstance(value, tuple | list):
        parts.append(f"{type(value).__name__}{len(value)}")
        if type(value) not in (tuple, list):
            inner = [type(value), *value]
        elif _PLAIN.issuperset(map(type, value)):  # most are names, so spare each a visit
            parts.append(repr(value))
        else:
            inner = value
    elif isinstance(value, numba.core.dispatcher.Dispatcher):
        inner = [value.py_func, repr(sorted(value.targetoptions.items()))]
    elif isinstance(value, numba.core.extending._Intrinsic):
        inner = [value._defn]
    elif isinstance(value, FunctionType | ModuleType | type):
        home = getattr(value, "__module__", None) or value.__name__
        parts.append(f"{home}.{value.__name__}")
        visit = (value, names) if isinstance(value, ModuleType) else value
        if home.partition(".")[0] not in _KNOWN_BY_VERSION and visit not in seen:
            seen.add(visit)
            names = _names(value.__code__) if isinstance(value, FunctionType) else names
            inner = _contents(value, names)
    elif isinstance(value, CodeType):
        parts.append(value.co_code)
        inner = [value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable]
    elif isinstance(value, np.ndarray):
        parts += f"{value.dtype}{value.shape}", value.tobytes()
    elif isinstance(value, numba.types.BaseTuple):  # its name leaves out the order of its fields
        inner = [value.name, getattr(value, "fields", ()), value.types]
    else:
        is_set = isinstance(value, frozenset | set)
        parts.append(repr(sorted(map(repr, value)) if is_set else value))
    for each in inner:
        _add_parts(each, names, seen, parts)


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
