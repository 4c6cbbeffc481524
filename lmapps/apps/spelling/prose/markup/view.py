"""Turn a parser's segments into the view that `protect` describes."""

from collections.abc import Iterable
from typing import NamedTuple

from lmapps.apps.spelling.prose.markup.segments import Kind, Segment
from lmapps.correct.view import FILLER, STAND_IN
from lmapps.text.words import PARAGRAPH_SEPARATOR

MARKS = {
    Kind.CODE: STAND_IN,
    Kind.SPACE: " ",
    Kind.BREAK: PARAGRAPH_SEPARATOR,
    Kind.DASH: "—",
    Kind.ELLIPSIS: "…",
    Kind.QUOTATION_MARK: '"',
}


class View(NamedTuple):
    text: str
    guards: list[Segment]
    """The stretches of prose where some fixes must not be written."""


def render(text: str, segments: Iterable[Segment]) -> View:
    """Segments may come in any order, and overlap."""
    prose, guards, marks = [], [], {}
    prose_kind, length = Kind.PROSE, len(text)
    for segment in segments:
        kind, start, end = segment
        if kind is prose_kind:
            prose.append((start, end))
        elif (mark := MARKS.get(kind)) is None:
            guards.append(segment)
        elif 0 <= start < length and (start not in marks or text[start].isspace()):
            marks[start] = mark
    return View(_marked(_showing(text, prose), marks), guards)


def _showing(text: str, spans: list[tuple[int, int]]) -> str:
    parts: list[str] = []
    at = 0
    for start, end in sorted(spans):
        if start < at:
            start = at
        if start < end:
            parts += FILLER * (start - at), text[start:end]
            at = end
    return "".join([*parts, FILLER * (len(text) - at)])[: len(text)]


def _marked(view: str, marks: dict[int, str]) -> str:
    parts: list[str] = []
    at = 0
    for place in sorted(marks):
        if view[place] == FILLER or view[place].isspace():
            parts += view[at:place], marks[place]
            at = place + 1
    return "".join([*parts, view[at:]])
