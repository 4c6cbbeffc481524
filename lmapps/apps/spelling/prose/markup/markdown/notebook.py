"""The Markdown cells of a Jupyter notebook, found in its raw JSON."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from lmapps.apps.spelling.prose.markup import masks, templates
from lmapps.apps.spelling.prose.markup.markdown import commonmark
from lmapps.apps.spelling.prose.markup.markdown.blocks import as_commonmark
from lmapps.apps.spelling.prose.markup.segments import Kind, Segment, escaped
from lmapps.support.errors import InputError

_DECODER = json.JSONDecoder(strict=False)
_PUNCTUATION = re.compile(r"\s*+(.?)\s*+", re.S)
_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)"')
_RUN_OR_ESCAPE = re.compile(r'[^\\]++|\\(?P<literal>["\\/])|\\(?P<escape>u....|.)')
# MathJax, unlike Markdown, allows spaces inside the dollars.
_INLINE_MATHS = re.compile(r"\$(?<![$\\]\$)[^$`\n]++\$(?![$\d])")


def segments(text: str) -> Iterator[Segment]:
    for cell in (_Cell(text, *span) for span in _markdown_sources(text)):
        yield Segment(Kind.BREAK, cell.start)
        for segment in cell.segments():
            yield from cell.in_file(segment)


def _markdown_sources(text: str) -> list[tuple[int, int]]:
    """Return the span of each Markdown cell's source. `json` skips all else, outputs included."""
    sources = []

    def notebook(at: int) -> int:
        return _members(text, at, part)

    def part(key: str, at: int) -> int:
        if key in ("cells", "worksheets"):  # version 3 kept its cells in worksheets
            return _items(text, at, "[]", cell if key == "cells" else notebook)
        return _DECODER.raw_decode(text, at)[1]

    def cell(at: int) -> int:
        values, spans = {}, {}

        def field(key: str, at: int) -> int:
            values[key], end = _DECODER.raw_decode(text, at)
            spans[key] = at, end
            return end

        end = _members(text, at, field)
        if values.get("cell_type") in ("markdown", "heading") and "source" in spans:
            sources.append(spans["source"])
        return end

    try:
        if text and not text.isspace():
            notebook(0)
    except ValueError as error:
        raise InputError(f"this notebook is not valid JSON: {error}") from error
    return sources


def _members(text: str, at: int, read_value: Callable[[str, int], int]) -> int:
    def member(at: int) -> int:
        key, at = _DECODER.raw_decode(text, at)
        return read_value(str(key), _after(":", text, at))

    return _items(text, at, "{}", member)


def _items(text: str, at: int, brackets: str, read_item: Callable[[int], int]) -> int:
    """Read the array or object at `at`. Like `read_item`, return where it ends."""
    at, is_first = _after(brackets[0], text, at), True
    while (mark := _PUNCTUATION.match(text, at)) and mark[1] != brackets[1]:
        at, is_first = read_item(at if is_first else _after(",", text, at)), False
    return _after(brackets[1], text, at)


def _after(expected: str, text: str, at: int) -> int:
    mark = _PUNCTUATION.match(text, at)
    if not mark or mark[1] != expected:
        raise json.JSONDecodeError(f"Expecting {expected!r}", text, at)
    return mark.end()


class _Cell:
    """A cell's text, which is made of runs of the file and of single escaped characters."""

    def __init__(self, raw: str, start: int, end: int) -> None:
        self.start = start
        self._offsets = [0]
        """Where each run starts in the cell, and where the last ends."""
        self._places: list[int] = []
        """Where each run starts in the file."""
        self._escapes: dict[int, int] = {}
        """The length in the file of each run that is an escape."""
        runs: list[str] = []
        for string in _STRING.finditer(raw, start, end):
            for found in _RUN_OR_ESCAPE.finditer(raw, *string.span(1)):
                run, place = found[0], found.start()
                if found.lastgroup == "literal":
                    run, place = run[1], place + 1
                elif found.lastgroup == "escape":
                    run = "\n" if run == r"\n" else json.loads(f'"{run}"')
                    self._escapes[len(runs)] = len(found[0])
                runs.append(run)
                self._places.append(place)
                self._offsets.append(self._offsets[-1] + len(run))
        self.text = "".join(runs)

    def segments(self) -> list[Segment]:
        source = templates.without_front_matter(self.text)
        source = templates.without_tags(source, stand_in=masks.CODE + masks.HIDDEN)
        source = _INLINE_MATHS.sub(masks.formula, source)
        return commonmark.parsed(as_commonmark(source))

    def _span_of(self, at: int) -> tuple[int, int]:
        """Return where a character of the cell is written in the file."""
        run = bisect_right(self._offsets, at) - 1
        place = self._places[run] + at - self._offsets[run]
        return place, place + self._escapes.get(run, 1)

    def in_file(self, segment: Segment) -> Iterator[Segment]:
        kind, start, end = segment
        if not 0 <= start < len(self.text):
            return
        if kind is Kind.HEADING:  # its anchor is made from the whole of it
            last = start + len(self.text[start:end].rstrip()) - 1
            yield Segment(kind, self._span_of(start)[0], self._span_of(last)[1])
            return
        run = bisect_right(self._offsets, start) - 1
        while True:
            shift, run_end = self._places[run] - self._offsets[run], self._offsets[run + 1]
            if kind is Kind.PROSE and run in self._escapes and start < end:
                character, previous = self.text[start], self.text[start - 1 : start]
                yield Segment(escaped(character, previous), start + shift)
            else:
                yield Segment(kind, start + shift, min(end, run_end) + shift)
            if min(end, len(self.text)) <= run_end:
                return
            start, run = run_end, run + 1
