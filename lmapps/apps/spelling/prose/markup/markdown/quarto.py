"""Quarto and R Markdown. They are Pandoc's Markdown, where some tables depend on their columns."""

import re
from collections.abc import Iterator

from lmapps.apps.spelling.prose.markup import masks
from lmapps.apps.spelling.prose.markup.markdown import commonmark
from lmapps.apps.spelling.prose.markup.segments import Kind, Segment

_RULE = r"[ \t]*+-{3,}+[ \t\r]*+\n"
_COLUMN_RULES = r"[ \t]*+--++(?: ++--++)++[ \t\r]*+\n"
_ROW = r"[ \t]*+\S.*+\n?"
_TABLES = {
    "grid": r"[ \t]*+\+[-=:+]++[ \t\r]*+\n(?:[ \t]*+[|+].*+\n?)++",
    "multiline": rf"{_RULE}(?:{_ROW}){{1,10}}?{_COLUMN_RULES}(?:(?!{_RULE}).*+\n){{1,500}}+{_RULE}",
    "simple": rf"(?:{_ROW})?{_COLUMN_RULES}(?:{_ROW})++",
}
_TABLE = re.compile(f"^(?:{'|'.join(_TABLES.values())})", re.M)
_CELL_EDGE = re.compile(r"\||[-=+:]{3,}+|(?<=\S) {2,}+|^[ \t]++", re.M)
# Pandoc takes a heading in brackets for a link to it.
_BRACKETED = re.compile(r"\[([^\[\]]{1,200}+)](?![({])")
_HEADING = re.compile(r"^#++ ++([^{\r\n]*)", re.M)
# `\newpage`, `\index{a term}` and bookdown's `\@ref(label)`.
_RAW_TEX = re.compile(r"\\(?:@ref\([\w:-]*\)|[a-zA-Z]++(?:\{[^{}`$\n]*+})++)")


def segments(text: str) -> Iterator[Segment]:
    yield from (Segment(Kind.FITTED, *table.span()) for table in _TABLE.finditer(text))
    yield from _implicit_links(text)
    text = _TABLE.sub(lambda table: _CELL_EDGE.sub(_as_break, table[0]), text)
    yield from commonmark.segments(_RAW_TEX.sub(_masked_command, text))


def _as_break(edge: re.Match[str]) -> str:
    return masks.BREAK.ljust(len(edge[0]), masks.HIDDEN)


def _masked_command(command: re.Match[str]) -> str:
    if command[0].startswith(("\\begin", "\\end")):
        return command[0]  # masked later, with all between them
    mask = masks.HIDDEN if command[0].startswith("\\index") else masks.CODE
    return masks.masked(command[0], mask)


def _implicit_links(text: str) -> Iterator[Segment]:
    headings, links = list(_HEADING.finditer(text)), list(_BRACKETED.finditer(text))
    names = {_name(heading) for heading in headings} & {_name(link) for link in links}
    return (Segment(Kind.NAMED, *each.span(1)) for each in headings + links if _name(each) in names)


def _name(match: re.Match[str]) -> str:
    return " ".join(match[1].lower().split())
