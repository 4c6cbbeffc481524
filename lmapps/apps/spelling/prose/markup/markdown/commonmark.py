"""Markdown, by pulldown-cmark, once the syntax of its dialects is rewritten or masked."""

import re
from collections.abc import Iterator
from typing import Any

import pyromark
from pyromark import Options

from lmapps.apps.spelling.prose.markup import html, masks
from lmapps.apps.spelling.prose.markup.markdown.blocks import as_commonmark
from lmapps.apps.spelling.prose.markup.markdown.spans import without_extensions
from lmapps.apps.spelling.prose.markup.segments import Kind, Segment, new_segment

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_MATH
    | Options.ENABLE_DEFINITION_LIST
    | Options.ENABLE_WIKILINKS
)
_STYLES = {"Emphasis", "Strong", "Strikethrough"}
_CODE = {"Code", "InlineMath", "DisplayMath"}
_INLINE = {"Link", "Image", "InlineHtml", "HardBreak"}
_SPECIAL_BLOCKS = {"CodeBlock", "HtmlBlock", "Heading"}
_OWN_TEXT = ("Inline", "Reference", {"WikiLink": {"has_pothole": True}})
_TEXT_IS_LABEL = ("Shortcut", "Collapsed")

_OWN_ID = re.compile(r"\{[:/* ]*#")
# Site generators read Markdown inside HTML blocks, and authors expect it of the rest.
_CODE_SPAN = re.compile(r"`(?<!``)(`*+)[^`]++`\1")
_DESTINATION = re.compile(r"]\([^\s()]*\)")


def segments(text: str) -> list[Segment]:
    return parsed(as_commonmark(text))


def parsed(text: str) -> list[Segment]:
    """`text` has no blocks but CommonMark's."""
    document = _Document(text)
    document.parse()
    return document.found


class _Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.source = without_extensions(text)
        self.found: list[Segment] = []
        self._html = html.Reader(self.source)

    def parse(self) -> None:
        """The common events are dealt with here, since a call for each would double the time."""
        source, add, open_code = self.source, self.found.append, self._html.hidden
        code, block = Kind.CODE, Kind.BREAK
        runs = []  # neighbouring texts make one
        run_start = run_end = hidden_until = 0
        event: Any
        for event, span in pyromark.events_with_range(_as_ascii(source), options=_OPTIONS):
            if "End" in event or (start := span["start"]) < hidden_until:
                continue
            if "Text" in event or event == "SoftBreak":
                end = span["end"]
                if open_code or start == end:
                    continue
                if source[start] == "&" and len(event["Text"]) < end - start:
                    add(html.entity(source, start, end))
                    continue
                if start != run_end:
                    runs.append((run_start, run_end))
                    run_start = start
                run_end = end
                continue
            if "Start" in event:
                event = event["Start"]
            name, detail = (event, None) if type(event) is str else event.popitem()
            if name in _CODE:
                add(new_segment((code, start, 0)))
            elif name in _INLINE:
                hidden_until = self._inline(name, detail, start, span["end"])
            elif name not in _STYLES:
                open_code.clear()
                add(new_segment((block, start - 1, 0)))
                if name in _SPECIAL_BLOCKS:
                    hidden_until = self._block(name, start, span["end"])
        self.found += masks.prose(source, *runs, (run_start, run_end))

    def _inline(self, name: str, detail: Any, start: int, end: int) -> int:
        """Return the offset up to which events are to be skipped, as `_block` does."""
        if name == "InlineHtml":
            self.found += self._html.read(start, end)
        elif name == "HardBreak":
            self.found.append(Segment(Kind.SPACE, start))
        elif detail["link_type"] in _TEXT_IS_LABEL:
            self.found.append(Segment(Kind.NAMED, start, end))
        elif detail["link_type"] not in _OWN_TEXT:  # the text is the address
            self.found.append(Segment(Kind.CODE, start))
            return end
        if name == "Image":
            self.found += Segment(Kind.SPACE, start), Segment(Kind.SPACE, end - 1)
        return start

    def _block(self, name: str, start: int, end: int) -> int:
        if name == "HtmlBlock":
            self.found += _html_block(self.source[start:end], start)
        elif name == "Heading":
            if not _OWN_ID.search(self.text, start, end):
                self.found.append(Segment(Kind.HEADING, start, end))
            return start
        return end


def _as_ascii(source: str) -> str:
    """The parser counts bytes. Other characters have no part in the syntax, and nor has a comma."""
    if source.isascii():
        return source
    return source.encode("ascii", "replace").decode().replace("?", ",")


def _html_block(block: str, offset: int) -> Iterator[Segment]:
    block = _CODE_SPAN.sub(lambda code: masks.masked(code[0], masks.CODE), block)
    block = _DESTINATION.sub(lambda link: "]" + masks.masked(link[0][1:]), block)
    for kind, start, end in html.Reader(block).read(0, len(block)):
        yield Segment(kind, offset + start, offset + end)
