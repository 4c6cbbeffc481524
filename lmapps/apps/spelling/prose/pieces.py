"""Cut a document into pieces that are corrected apart, so that memory stays flat."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from functools import cache, partial
from typing import NamedTuple

from lmapps.apps.spelling.prose import markup as formats
from lmapps.apps.spelling.prose.exemptions import Exemptions
from lmapps.apps.spelling.prose.markup.anchors import anchor, linked_anchors
from lmapps.apps.spelling.prose.markup.segments import Kind, Segment
from lmapps.correct.passage import Passage
from lmapps.text.files import whole

PIECE_LENGTH = 120_000
# From the best place to cut to the worst.
_CUTS = [
    ("\n\n", "\n\r\n", "\u2029"),
    tuple(stop + end for stop in ".!?" for end in ("\n", "\r\n")),
    ("\n",),
    (". ",),
    (" ", "\t", "\r", "\xa0", "\u3000"),
]
# What a fix must not bring in, since it would be read as markup. Only a team's own can hold these.
_LIGHT_SYNTAX = r"[*`|<>{}\[\]$]|&\w+;|(?<!\w)_|_(?!\w)"
_SYNTAX = {
    formats.PLAIN: "(?!)",
    "commit": "(?!)",
    "latex": r"[&%$#_{}~^]",
    "html": r"[&<>]",
    formats.SOURCE_CODE: r"[*=#|-][/)}#>]|[/({][*+-]|'''|]]",
}
Anchors = Callable[[], Set[str]]
_Part = tuple[str, str, tuple[Segment, ...], tuple[Anchors, ...]]


class Piece(NamedTuple):
    text: str
    view: str
    """As long as `text`, with all but its prose hidden."""
    start: int
    line: int
    column: int
    guards: tuple[Segment, ...] = ()
    """Where a fix could break the document, by offsets within the piece."""
    links: tuple[Anchors, ...] = ()
    """Each finds the anchors that some text links to. They run only if a heading has a fix."""
    markup: str = formats.PLAIN

    def objection(self, start: int, end: int, replacement: str) -> str:
        """Return why `replacement` must not be written over `text[start:end]`, or "" if it may."""
        kinds = {kind: (low, high) for kind, low, high in self.guards if low < end and start < high}
        if Kind.NAMED in kinds or (Kind.HEADING in kinds and self._is_linked(*kinds[Kind.HEADING])):
            return "a link or a reference depends on this spelling"
        if Kind.FITTED in kinds and len(replacement) != end - start:
            return "it would misalign a table or an underline"
        if Kind.QUOTED in kinds and replacement.count("'") > self.text.count("'", start, end):
            return "an apostrophe would end the quoted text"
        if Kind.UNQUOTED in kinds and (" " in replacement or "'" in replacement):
            return "the attribute would need quotation marks"
        syntax = re.compile(_SYNTAX.get(self.markup.partition(":")[0], _LIGHT_SYNTAX))
        if marks := set(syntax.findall(replacement)) - set(syntax.findall(self.text, start, end)):
            return f"{min(marks)} would be read as markup"
        return ""

    def _is_linked(self, start: int, end: int) -> bool:
        return any(anchor(self.text[start:end]) in linked() for linked in self.links)


class Prose(NamedTuple):
    piece: Piece
    passage: Passage


def pieces(blocks: Iterable[str], markup: str) -> Iterator[Piece]:
    markup = formats.canonical(markup)
    start, line, column = 0, 1, 1
    parts = _plain(blocks) if markup == formats.PLAIN else _marked_up(blocks, markup)
    for text, view, guards, links in parts:
        yield Piece(text, view, start, line, column, guards, links, markup)
        start += len(text)
        line, column = advance(line, column, text)


def advance(line: int, column: int, text: str) -> tuple[int, int]:
    """Return the line and column that reading `text` leads to."""
    last = max(text.rfind("\n"), text.rfind("\r"))
    if last < 0:
        return line, column + len(text)
    lone_returns = text.count("\r") - text.count("\r\n") if "\r" in text else 0
    return line + text.count("\n") + lone_returns, len(text) - last


def _plain(blocks: Iterable[str]) -> Iterator[_Part]:
    exemptions = Exemptions(formats.PLAIN)
    for number, text in enumerate(_cut(blocks)):
        source = formats.with_line_feeds(text)
        view = formats.read(source, formats.PLAIN, is_start=number == 0)
        yield text, exemptions.apply(source, view.text), (), ()


def _marked_up(blocks: Iterable[str], markup: str) -> Iterator[_Part]:
    text = whole(blocks, markup, formats.max_length(markup))
    source = formats.with_line_feeds(text)
    view, guards = formats.read(source, markup)
    view, at = Exemptions(markup).apply(source, view), 0
    links = (cache(partial(linked_anchors, text)),)
    while at < len(text):
        end = _end_of_piece(text, view, at)
        inside = (
            Segment(kind, low - at, high - at)
            for kind, low, high in guards
            if low < end and at < high
        )
        yield text[at:end], view[at:end], tuple(inside), links
        at = end


def _cut(blocks: Iterable[str]) -> Iterator[str]:
    """The cuts depend on the text alone, not on how it arrives."""
    rest = ""
    for block in blocks:
        text, at = rest + block, 0
        while (end := _end_of_piece(text, text, at)) < len(text):
            yield text[at:end]
            at = end
        rest = text[at:]
    if rest:
        yield rest


def _end_of_piece(text: str, view: str, start: int) -> int:
    if len(text) - start <= 2 * PIECE_LENGTH:
        return len(text)
    low, end = start + PIECE_LENGTH // 2, start + PIECE_LENGTH
    for cuts in _CUTS:
        if ends := [at + len(cut) for cut in cuts if (at := view.rfind(cut, low, end)) >= 0]:
            end = max(ends)
            break
    return end + (text[end - 1 : end + 1] == "\r\n")
