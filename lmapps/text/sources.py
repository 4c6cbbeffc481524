"""What callers may pass as text: a string, its lines, files or folders."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import cast

from lmapps.support.errors import InputError
from lmapps.text import files
from lmapps.text.files import BYTE_ORDER_MARK, TextFile

_LIKE_A_FILE_NAME = re.compile(r"(?=.{1,999}\Z).*[./\\].+")

Text = str | os.PathLike[str] | TextFile | Iterable[str | os.PathLike[str] | TextFile]
"""A text, its lines, or files. A `str` is always text; name a file with a `Path`."""


def sources(text: Text) -> Iterator[TextFile | Iterable[str]]:
    """Yield each file, and each run of lines. A folder stands for the files below it."""
    is_name = isinstance(text, str) and _LIKE_A_FILE_NAME.fullmatch(text)
    if is_name and os.path.isfile(str(text)):  # noqa: PTH113 (it is quiet about odd names)
        raise InputError(f"a string is text; to read the file {text}, pass a pathlib.Path")
    items = [text] if isinstance(text, str | os.PathLike | TextFile) else text
    for are_files, group in groupby(items, lambda item: isinstance(item, os.PathLike | TextFile)):
        if not are_files:
            yield cast(Iterable[str], group)
            continue
        for item in group:
            if isinstance(item, TextFile):
                yield item
            else:
                yield from map(TextFile, files_below(Path(item)))


def files_below(path: Path) -> list[Path]:
    """Return `path` itself, or for a folder all its files that are not hidden."""
    if not path.is_dir():
        return [path]
    entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith("."))
    entries = [entry for entry in entries if not (entry.is_symlink() and entry.is_dir())]
    return [file for entry in entries for file in files_below(entry)]


def documents(text: Text) -> Iterator[Iterator[str]]:
    """Yield each source as blocks of whole lines. Use one up before asking for the next."""
    for source in sources(text):
        yield source.line_blocks() if isinstance(source, TextFile) else _gathered(source)


def _gathered(lines: Iterable[str]) -> Iterator[str]:
    block, size = io.StringIO(newline=None), 0
    for line in lines:
        if not isinstance(line, str):
            raise InputError(f"expected lines of text, but one is a {type(line).__name__}")
        size += block.write(line if line.endswith(("\n", "\r")) else line + "\n")
        if size >= files.BLOCK_SIZE:
            yield block.getvalue().replace(BYTE_ORDER_MARK, "")
            block, size = io.StringIO(newline=None), 0
    if size:
        yield block.getvalue().replace(BYTE_ORDER_MARK, "")
