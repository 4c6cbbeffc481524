"""An editor's text, and the protocol's positions in it.

pygls has its own, but that also ends lines at form feeds and the like, as the protocol does not.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from lmapps.text.files import without_surrogates

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE = re.compile(r"(?<![^\r\n])[^\r\n]*(?:\r\n?|\n)?")  # the last has no end, and may be empty


@dataclass(frozen=True, eq=False)
class Buffer:
    """One version of a document. It never changes, so any thread may read it."""

    uri: str
    language: str
    version: int
    text: str
    encoding: str
    """In whose units the editor counts columns."""

    @classmethod
    def opened(cls, item: types.TextDocumentItem, encoding: str) -> Buffer:
        return cls(
            item.uri, item.language_id, item.version, without_surrogates(item.text), encoding
        )

    @property
    def path(self) -> Path | None:
        """None if the text has no file, as before it is first saved."""
        return path_of(self.uri)

    def changed(
        self, changes: Iterable[types.TextDocumentContentChangeEvent], version: int
    ) -> Buffer:
        """Each change touches only its own lines: fixing a whole file sends thousands at once."""
        lines = self._lines.copy()
        for change in changes:
            text = without_surrogates(change.text)
            if not isinstance(change, types.TextDocumentContentChangePartial):
                lines = _LINE.findall(text)
                continue
            (first, start), (last, end) = self._ends(change.range, lines)
            above = max(first - 1, 0)  # its return may come to stand before a line feed
            parts = *lines[above:first], lines[first][:start], text, lines[last][end:]
            new = _LINE.findall("".join(parts))
            lines[above : last + 1] = new if last + 1 == len(lines) else new[:-1]
        return replace(self, text="".join(lines), version=version)

    def span(self, given: types.Range) -> tuple[int, int]:
        start, end = (self._starts[line] + at for line, at in self._ends(given, self._lines))
        return start, end

    def ranges(self, spans: Iterable[tuple[int, int]]) -> list[types.Range]:
        positions = self._positions(offset for span in spans for offset in span)
        return [types.Range(*pair) for pair in zip(positions, positions, strict=True)]

    @cached_property
    def _lines(self) -> list[str]:
        return _LINE.findall(self.text)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(map(len, self._lines[:-1]))]

    def _ends(self, given: types.Range, lines: list[str]) -> list[tuple[int, int]]:
        return sorted(self._place(each, lines) for each in (given.start, given.end))

    def _place(self, position: types.Position, lines: list[str]) -> tuple[int, int]:
        """A position past the end of a line, or of the text, stands for that end."""
        if position.line >= len(lines):
            return len(lines) - 1, len(lines[-1])
        codec, width = _CODECS[self.encoding]
        line = lines[position.line].rstrip("\r\n").encode(codec)
        return position.line, len(line[: position.character * width].decode(codec, "ignore"))

    def _positions(self, offsets: Iterable[int]) -> Iterator[types.Position]:
        """Each is counted on from the one before, so that a long line is measured once."""
        codec, width = _CODECS[self.encoding]
        at = column = 0
        for offset in offsets:
            line = bisect_right(self._starts, offset) - 1
            if not self._starts[line] <= at <= offset:
                at, column = self._starts[line], 0
            at, column = offset, column + len(self.text[at:offset].encode(codec)) // width
            yield types.Position(line, column)


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return Path(path) if path and "\0" not in path else None
