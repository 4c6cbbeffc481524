"""What callers may pass as text: a string, its lines, files or folders."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import cast

from lmapps.support.errors import InputError
from lmapps.text import files
from lmapps.text.files import BYTE_ORDER_MARK, TextFile
from lmapps.text.records import TEXT_FIELD, holds_records, text_records

_LIKE_A_FILE_NAME = re.compile(r"(?=.{1,999}\Z).*[./\\].+")


@dataclass(frozen=True)
class FromField:
    """Files whose JSON records have their text in this field."""

    text: Text
    field: str


Text = str | os.PathLike[str] | TextFile | FromField | Iterable[str | os.PathLike[str] | TextFile]
"""A text, its lines, or files. A `str` is always text; name a file with a `Path`."""


def sources(text: Text) -> Iterator[TextFile | Iterable[str]]:
    """Yield each file, and each run of lines. A folder stands for the files below it."""
    while isinstance(text, FromField):
        text = text.text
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


def in_field(text: Text, field: str) -> Text:
    """Name the field of `text`'s records, unless it has been named."""
    return text if isinstance(text, FromField) else FromField(text, field)


def field_of(text: Text) -> str:
    return text.field if isinstance(text, FromField) else TEXT_FIELD


@dataclass(frozen=True)
class Document:
    """One source: blocks of whole lines or, if it holds records, the text of each."""

    pieces: Iterator[str]
    has_records: bool = False

    def blocks(self, as_paragraphs: bool) -> Iterator[str]:
        """Yield blocks of whole lines. `as_paragraphs` puts a blank line after each record."""
        ending = "\n\n" if as_paragraphs else ""
        return _gathered(text + ending for text in self.pieces) if self.has_records else self.pieces


def documents(text: Text) -> Iterator[Document]:
    """Yield each source. Use one up before asking for the next."""
    field = field_of(text)
    for source in sources(text):
        if not isinstance(source, TextFile):
            yield Document(_gathered(source))
        elif holds_records(source, field):
            yield Document((record[field] for record in text_records(source, field)), True)
        else:
            yield Document(source.line_blocks())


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
