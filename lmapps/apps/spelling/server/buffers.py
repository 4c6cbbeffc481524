"""An editor's text, and the protocol's positions in it.

pygls has its own, but that also ends lines at form feeds and the like, as the protocol does not.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from lmapps.apps.spelling.files.finding import LINE_END
from lmapps.text.files import without_surrogates

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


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
    def opened(cls, item: types.TextDocumentItem, encoding: str) -> "Buffer":
        return cls(
            item.uri, item.language_id, item.version, without_surrogates(item.text), encoding
        )

    @property
    def path(self) -> Path | None:
        """None if the text has no file, as before it is first saved."""
        return path_of(self.uri)

    def changed(
        self, changes: Iterable[types.TextDocumentContentChangeEvent], version: int
    ) -> "Buffer":
        buffer = self
        for change in changes:
            text = without_surrogates(change.text)
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = buffer.span(change.range)
                text = buffer.text[:start] + text + buffer.text[end:]
            buffer = replace(buffer, text=text)
        return replace(buffer, version=version)

    def span(self, given: types.Range) -> tuple[int, int]:
        start, end = sorted(map(self._offset, (given.start, given.end)))
        return start, end

    def ranges(self, spans: Iterable[tuple[int, int]]) -> list[types.Range]:
        positions = self._positions(offset for span in spans for offset in span)
        return [types.Range(*pair) for pair in zip(positions, positions, strict=True)]

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in LINE_END.finditer(self.text))]

    def _offset(self, position: types.Position) -> int:
        """A position past the end of a line, or of the text, stands for that end."""
        if position.line >= len(self._starts):
            return len(self.text)
        start, end = [*self._starts[position.line : position.line + 2], None][:2]
        assert start is not None
        codec, width = _CODECS[self.encoding]
        line = self.text[start:end].rstrip("\r\n").encode(codec)
        return start + len(line[: position.character * width].decode(codec, "ignore"))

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
