"""Correct hOCR and ALTO files: read the page as text, and put each fix back in its element."""

import re
from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import pairwise
from typing import NamedTuple

from lmapps.apps.spelling.prose.markup.segments import character_offsets
from lmapps.apps.spelling.prose.pieces import advance
from lmapps.correct.correction import Correction, Edit, Review
from lmapps.correct.page import Page
from lmapps.support.errors import InputError
from lmapps.text.files import whole
from lmapps.text.hyphenation import HYPHENS
from lmapps.text.layout import MAX_LENGTH, read_lines
from lmapps.text.vocabulary import to_bytes

FORMATS = ("hocr", "alto")
_PUNCTUATION_AT_ENDS = re.compile(r"^\W+|\W+$")


class _Change(NamedTuple):
    span: tuple[int, int]
    """In the UTF-8 source."""
    text: str
    confidence: float


def review(
    blocks: Iterable[str], review_page: Callable[[Page], Iterable[Review]]
) -> Iterator[Review]:
    page = _Page(whole(blocks, "a page file", MAX_LENGTH))
    reviews = list(review_page(page))
    corrections = [found for each in reviews for found in each.corrections]
    suspects = [found for each in reviews for found in each.suspects]
    unknown = set().union(*(each.unknown for each in reviews))
    located = page.in_source(corrections), page.in_source(suspects, keep_unchanged=True)
    yield Review(page.source, 0, *located, unknown)


class _Page(Page):
    def __init__(self, source: str) -> None:
        super().__init__(read_lines(source) if source.strip() else ())
        self.source = source
        if any(word.text and word.span is None for word in self.words):
            raise InputError(
                "its words are given letter by letter; make it without hocr_char_boxes"
            )
        self.broken_at: dict[int, int] = {}
        """For both parts of each broken word, the number of the first."""
        for number, (first, second) in enumerate(pairwise(word.part for word in self.words)):
            if first and second and first.is_first and not second.is_first:
                self.broken_at[number] = self.broken_at[number + 1] = number

    def in_source(
        self, corrections: list[Correction], keep_unchanged: bool = False
    ) -> list[Correction]:
        """Return a correction for each word's element that these corrections of the text touch."""
        changes = self._by_element(corrections, keep_unchanged)
        offset, located, line, column, at = character_offsets(to_bytes(self.source)), [], 1, 1, 0
        for span, text, confidence in sorted([*changes.values(), *self._whole_words(changes)]):
            start, end = map(offset, span)
            (line, column), at = advance(line, column, self.source[at:start]), start
            original = self.source[start:end]
            located.append(Correction(line, column, start, end, original, escape(text), confidence))
        return located

    def _by_element(
        self, corrections: list[Correction], keep_unchanged: bool
    ) -> dict[int, _Change]:
        edits = (Edit(c.start, c.end, c.replacement, c.confidence) for c in corrections)
        changes = {}
        for number, (text, confidence) in self.rewritten(edits).items():
            word = self.words[number]
            is_fragment = word.part and number not in self.broken_at  # the rest is on another page
            if word.span and not is_fragment and (text != word.text or keep_unchanged):
                changes[number] = _Change(word.span, text, confidence)
        return changes

    def _whole_words(self, changes: dict[int, _Change]) -> Iterator[_Change]:
        """Make each SUBS_CONTENT follow the changes to its word's parts."""
        changed = {self.broken_at[at]: each for at, each in changes.items() if at in self.broken_at}
        for first, change in changed.items():
            pair = first, first + 1
            old = [self.words[at].text for at in pair]
            new = [changes[at].text if at in changes else self.words[at].text for at in pair]
            for part in (self.words[at].part for at in pair):
                if part and part.span and (whole := _followed(part.whole, old, new)) != part.whole:
                    yield _Change(part.span, whole, change.confidence)


def _followed(whole: str, old: list[str], new: list[str]) -> str:
    """A whole word may lack its parts' punctuation, keep their hyphen, or be right already."""
    for joiner in ("", "-"):
        was, now = (
            _PUNCTUATION_AT_ENDS.sub("", head.rstrip(HYPHENS) + joiner + tail)
            for head, tail in (old, new)
        )
        if was and was == _PUNCTUATION_AT_ENDS.sub("", whole):
            return whole.replace(was, now)
    return whole
