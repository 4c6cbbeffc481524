"""Remember the files that a command reads, so that none of its outputs replaces one."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lmapps.support.errors import InputError

File = str | os.PathLike[str] | int
"""A path or an open descriptor."""

_read: set[tuple[int, int]] | None = None


@contextmanager
def guarded() -> Iterator[None]:
    """Outside this, as in Python programs, a file may be loaded and then saved again."""
    global _read
    _read = set()
    try:
        yield
    finally:
        _read = None


def note(file: File) -> None:
    if _read is not None and (found := identity(file)):
        _read.add(found)


def release(file: File) -> None:
    """Allow a file that was read to be changed in place."""
    if _read and (found := identity(file)):
        _read.discard(found)


def refuse_to_replace(path: str | os.PathLike[str]) -> None:
    if _read and identity(path) in _read:
        raise InputError(f"{path}: this is also an input; choose another name for the output")


def identity(file: File) -> tuple[int, int] | None:
    """It is the same through every link, and in any case where the file system ignores case."""
    with suppress(OSError, ValueError):
        status = os.stat(file)  # noqa: PTH116 (it takes descriptors too)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None
