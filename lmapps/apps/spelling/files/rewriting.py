"""Change a file in place."""

import errno
import os
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from lmapps.correct.correction import Correction, apply
from lmapps.support import inputs
from lmapps.support.errors import InputError
from lmapps.support.output import text_output
from lmapps.text.files import TextFile


def version_of(file: TextFile) -> tuple[int, int]:
    status = Path(file.path).stat()
    if not stat.S_ISREG(status.st_mode):
        raise InputError(f"{file.name}: only an ordinary file can be changed in place")
    return status.st_mtime_ns, status.st_size


def rewrite(file: TextFile, corrections: list[Correction], version: tuple[int, int]) -> None:
    """Make corrections that were found in this `version` of the file: all of them, or none."""
    if not os.access(file.path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), file.path)
    inputs.release(file.path)
    with text_output(file.path) as output:
        output.writelines(file.encoded(_corrected(file.blocks(), deque(corrections))))
        if version_of(file) != version:
            raise InputError(f"{file.name}: it changed while being checked, so it was left alone")


def _corrected(blocks: Iterable[str], corrections: deque[Correction]) -> Iterator[str]:
    text, start = "", 0
    for block in blocks:
        text += block
        due = []
        while corrections and corrections[0].end <= start + len(text):
            due.append(corrections.popleft())
        cut = min(len(text), corrections[0].start - start) if corrections else len(text)
        yield apply(text[:cut], due, start)
        text, start = text[cut:], start + cut
