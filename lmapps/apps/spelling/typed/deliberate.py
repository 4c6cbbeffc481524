"""Recognise words that are misspelled on purpose: quoted errors, and speech as it was spoken.

Each recogniser searches for a rare mark, and only then looks at the words around it.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from rapidfuzz.distance import OSA

from lmapps.correct.view import Span
from lmapps.text.hyphenation import HYPHENS

_REACH = 150
_LONGEST_WORD = 30
_HIDDEN = "\ue000*_"  # markup, as a view shows it and as plain text does
_OPENING, _CLOSING = "\"“‘'«„", "\"”’'»“"
_WORD = r"[^\W\d_]+(?:['’-][^\W\d_]+)*"
_LETTERS = re.compile(r"[^\W\d_]*")
_WORDS = re.compile(_WORD)
_SENTENCE_END = re.compile(rf"[.!?][{_CLOSING}]?\s+(?=[A-Z])|\n\s*\n|\u2029")

_SIC = re.compile(rf"sic(?<=[\[({_HIDDEN}]sic)[!.{_HIDDEN}]*[\])]")
_BEFORE_SIC = re.compile(
    rf"(?:(?<!\w)[{_OPENING}](?:[^{_OPENING}”]|\b'\b)+[{_CLOSING}]|{_WORD})[\W_]*[\[(][{_HIDDEN}]*$"
)
_QUOTED = re.compile(
    rf"[{_OPENING}](?<!\w.)[{_HIDDEN}]*({_WORD}(?: {_WORD})?)[,.;!?{_HIDDEN}]*[{_CLOSING}](?!\w)"
)
_TALK_OF_SPELLING = re.compile(
    r"(?i)\b(?:(?:mis-?)?spel[lt]|typo(?!g|l)|mistyp|misprint|misw(?:rit|rot)|auto-?correct|mistake)"
)
_INTRODUCTION = re.compile(
    r"(?i)\b(?:words?|writ(?:es?|ing|ten)|wrote|typ(?:ed|ing)|fix(?:e[sd])?|correct(?:s|ed)?"
    rf"|instead of|rather than)(?:\s+(?:it|as|like|such))*[\s:{_HIDDEN}]*$"
)
_ARROW = re.compile(rf"[>→](?<![^-=]>)[\s{_HIDDEN}]*({_WORD})")
_INSTEAD_OF = re.compile(rf"instead of ({_WORD})")
_DROPPED_G = re.compile(r"['’](?<=\w[iI][nN].)(?!\w)")
_BREAK_OFF = re.compile(
    # An ellipsis, or a dash that does not lead on to the rest of its sentence.
    r"[-.…–—](?<=[^\W\d_].)(?:(?<=…)|(?<=\.)\.\.|(?<!\.)[-–—]*+\ue000*+"
    rf"(?:[{_CLOSING}](?![\w\ue000])|[ ,.?!)\u2029]|\r?\n\s*[\n\u2029{_OPENING}]|\s*\Z))"
)
_HYPHEN_AT_LINE_END = re.compile(rf"[{HYPHENS}=][ \t]*\r?\n[ \t\ue000]*")  # = as in encoded mail
_DASH = re.compile(r"[-–—](?<=[^\W\d_].)-?(?=[^\W\d_])")


def spans(view: str, begins_a_word: Callable[[str], bool]) -> Iterator[Span]:
    yield from marked_sic(view)
    yield from mentioned(view)
    yield from shown_with_their_fix(view)
    yield from dropped_gs(view)
    yield from broken_off(view, begins_a_word)
    yield from hyphenated_at_line_end(view)
    yield from stammered(view)


def marked_sic(view: str) -> Iterator[Span]:
    """The word before [sic], or the whole quotation that ends there."""
    for mark in _SIC.finditer(view):
        if before := _BEFORE_SIC.search(view, max(mark.start() - _REACH, 0), mark.start()):
            yield before.start(), mark.end()


def mentioned(view: str) -> Iterator[Span]:
    """A quoted word that is introduced as a word, or whose sentence is about its spelling."""
    for quoted in _QUOTED.finditer(view):
        start, end = quoted.span()
        before = _SENTENCE_END.split(view[max(start - _REACH, 0) : start])[-1]
        after = _SENTENCE_END.split(view[end - 2 : end + _REACH], maxsplit=1)[0][2:]
        rest = f"{before} {after}"
        is_lone = " " not in quoted[1]
        others = _QUOTED.findall(rest)
        if is_lone and len(quoted[1]) > 5:  # a short word is near to many by chance
            others += _WORDS.findall(rest)
        is_cued = _INTRODUCTION.search(before[-_LONGEST_WORD:]) or _TALK_OF_SPELLING.search(rest)
        if (is_lone and is_cued) or any(_is_respelling(quoted[1], other) for other in others):
            yield start, end


def shown_with_their_fix(view: str) -> Iterator[Span]:
    """As changelogs and commit messages have it: recieve -> receive, or the instead of teh."""
    arrows = _ARROW.finditer(view) if ">" in view or "→" in view else ()
    for arrow in chain(arrows, _INSTEAD_OF.finditer(view)):
        reach = max(arrow.start() - _LONGEST_WORD, 0)
        end = reach + len(view[reach : arrow.start()].rstrip(f" -={_HIDDEN}"))
        start = _word_start(view, end)
        if _is_respelling(view[start:end], arrow[1]):
            yield start, arrow.end()


def dropped_gs(view: str) -> Iterator[Span]:
    for mark in _DROPPED_G.finditer(view):
        yield _word_start(view, mark.start()), mark.end()


def broken_off(view: str, begins_a_word: Callable[[str], bool]) -> Iterator[Span]:
    for mark in _BREAK_OFF.finditer(view):
        start = _word_start(view, mark.start())
        if begins_a_word(view[start : mark.start()].lower()):
            yield start, mark.start()


def hyphenated_at_line_end(view: str) -> Iterator[Span]:
    for gap in _HYPHEN_AT_LINE_END.finditer(view):
        yield gap.start() - 1, gap.end() + 1


def stammered(view: str) -> Iterator[Span]:
    """The false starts of th-th-that."""
    for dash in _DASH.finditer(view):
        start = _word_start(view, dash.start())
        false_start = view[start : dash.start()].lower()
        if view[dash.end() : dash.end() + len(false_start)].lower() == false_start:
            yield start, dash.start()


def _word_start(view: str, end: int) -> int:
    backwards = view[max(end - _LONGEST_WORD, 0) : end][::-1]
    return end - (letters.end() if (letters := _LETTERS.match(backwards)) else 0)


def _is_respelling(word: str, other: str) -> bool:
    return 0 < OSA.distance(word.lower(), other.lower()) <= (2 if len(word) > 4 else 1)
