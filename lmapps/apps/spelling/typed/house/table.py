"""A team's own corrections: a table of wrong = right, and where its entries stand in a text."""

import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import regex

from lmapps.apps.spelling.typed.house.casing import in_case_of
from lmapps.correct.view import FILLER
from lmapps.support.errors import InputError

LONGEST_ENTRY, _LONGEST_CHAIN = 200, 10
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
# A word, a mark, or the space between two words of one paragraph, with any markup in it.
_TOKEN = regex.compile(
    rf"[[\p{{L}}\p{{M}}\p{{N}}\xad]--[{UNSPACED}]]+"
    rf"|(?P<gap>[ \t\xa0{FILLER}]*+\r?\n[ \t{FILLER}]*+|[ \t\xa0{FILLER}]++)|.",
    regex.V1 | regex.S,
)


class Found(NamedTuple):
    start: int
    end: int
    right: str | None
    """In the case of the text. None where the text is already some entry's right side."""


def checked_corrections(table: Mapping[str, str]) -> dict[str, str]:
    """Return the table with its chains followed: a = b and b = c give a = c."""
    if not isinstance(table, Mapping):
        raise InputError(f"corrections are a table of wrong = right, not a {type(table).__name__}")
    for wrong, right in table.items():
        if fault := _fault(wrong, right):
            raise InputError(f"the correction {wrong!r:.60} = {right!r:.60} {fault}")
    entries = {" ".join(wrong.split()): right.strip() for wrong, right in table.items()}
    return {wrong: _end_of_chain(wrong, entries) for wrong in entries}


def _fault(wrong: object, right: object) -> str:
    if not (isinstance(wrong, str) and isinstance(right, str)):
        return "needs a string on each side"
    if regex.search(r"[\p{Cc}\p{Cs}\p{Co}\p{Zl}\p{Zp}]", wrong + right):
        return "has a line break or a control character; write each side as one line"
    if not (any(map(str.isalnum, wrong)) and right.strip()):
        return "needs a word on each side"
    if max(len(wrong), len(right)) > LONGEST_ENTRY:
        return f"is too long; each side may have {LONGEST_ENTRY} characters"
    if '"' in right or "\\" in right:
        return 'could break a notebook or an attribute; write it without " and \\'
    return ""


def _end_of_chain(wrong: str, entries: Mapping[str, str]) -> str:
    right = entries[wrong]
    for _ in range(_LONGEST_CHAIN):
        if entries.get(right, right) == right:
            return right
        right = entries[right]
    raise InputError(f"the corrections lead on and on from {wrong!r}; map it to its final form")


class Table:
    """Entries are found by their tokens, so the time does not grow with their number."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        self._rights = {"".join(_tokens(wrong)): right for wrong, right in entries.items()}
        self._approved = {"".join(_tokens(right)) for right in entries.values()}
        self._beginnings: set[str] = set()
        for side in (*entries, *entries.values()):
            tokens = _tokens(side)
            self._beginnings.update("".join(tokens[: n + 1]).lower() for n in range(len(tokens)))
        self.reach = 2 * max(map(len, entries))

    def knows(self, word: str) -> bool:
        return word in self._beginnings

    def found_in(self, view: str) -> Iterator[list[Found]]:
        """Yield the entries that begin at each place, the longest first."""
        matches = list(_TOKEN.finditer(view))
        tokens = list(map(_spelled, matches))
        for first, token in enumerate(tokens):
            found, phrase, last = [], token, first
            while phrase.lower() in self._beginnings:
                start, end = matches[first].start(), matches[last].end()
                if (right := self._right_of(phrase)) or self._is_approved(phrase):
                    found.append(Found(start, end, right))
                if (last := last + 1) == len(tokens):
                    break
                phrase += tokens[last]
            if found:
                yield found[::-1]

    def _right_of(self, phrase: str) -> str | None:
        """A wrong side with capitals is found only as it is written."""
        if right := self._rights.get(phrase):
            return right
        if phrase in self._approved or regex.search(r"\p{Ll}\p{Lu}", phrase):
            return None
        right = self._rights.get(phrase.lower())
        if right and right.lower() == right:
            return phrase if right == phrase.lower() else in_case_of(phrase, right)
        return right

    def _is_approved(self, phrase: str) -> bool:
        return phrase in self._approved or phrase.lower() in self._approved


def _tokens(text: str) -> list[str]:
    return list(map(_spelled, _TOKEN.finditer(text)))


def _spelled(token: regex.Match[str]) -> str:
    text = token[0]
    if token.lastgroup:
        return " " if text.strip(FILLER) else FILLER
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("’", "'")
