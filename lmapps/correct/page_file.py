"""Put the fixes to a page's text back in the elements of its hOCR or ALTO."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import pairwise
from typing import NamedTuple

from lmapps.correct.correction import Edit
from lmapps.correct.page import Page
from lmapps.support.errors import InputError
from lmapps.text.hyphenation import HYPHENS
from lmapps.text.layout import Line, character_offsets
from lmapps.text.vocabulary import to_bytes

_PUNCTUATION_AT_ENDS = re.compile(r"^\W+|\W+$")


class _Change(NamedTuple):
    span: tuple[int, int]
    """In the UTF-8 source."""
    text: str
    confidence: float


class PageFile(Page):
    def __init__(self, source: str, lines: list[Line]) -> None:
        super().__init__(lines)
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

    def in_source(self, edits: Iterable[Edit], keep_unchanged: bool = False) -> Iterator[Edit]:
        """Yield, in order, an edit of the source for each element that edits of the text touch."""
        changes = self._by_element(edits, keep_unchanged)
        offset = character_offsets(to_bytes(self.source))
        for span, text, confidence in sorted([*changes.values(), *self._whole_words(changes)]):
            yield Edit(offset(span[0]), offset(span[1]), escape(text), confidence)

    def _by_element(self, edits: Iterable[Edit], keep_unchanged: bool) -> dict[int, _Change]:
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
