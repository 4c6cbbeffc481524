"""Fit a finding's line to a terminal, and say which cells its word takes."""

import unicodedata
from itertools import accumulate
from typing import NamedTuple

from lmapps import console
from lmapps.apps.spelling.files.finding import LINE_END, REACH, Finding

_CUT = "..."
_TAB = "    "


class Excerpt(NamedTuple):
    before: str
    word: str
    after: str

    @property
    def marks(self) -> str:
        """What goes on the line below."""
        return " " * cells(self.before) + "^" * max(cells(self.word), 1)


def excerpt(finding: Finding, width: int) -> Excerpt:
    """Of a finding that runs over a line's end, only the first line is shown."""
    word, *more = LINE_END.split(finding.correction.original)
    before = LINE_END.split(finding.before)[-1]
    after = "" if more else LINE_END.split(finding.after)[0]
    before, word, after = (
        console.visible(each).replace("\t", _TAB)
        for each in (before.lstrip(), word, after.rstrip())
    )
    room = max(min(width, REACH) - cells(word), 2 * len(_CUT))
    before = _clipped(before[::-1], max(room // 2, room - cells(after)))[::-1]
    return Excerpt(before, word, _clipped(after, room - cells(before)))


def cells(text: str) -> int:
    return sum(map(_cells_of, unicodedata.normalize("NFC", text)))


def _cells_of(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf") and character != "\xad":
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1


def _clipped(text: str, room: int) -> str:
    if cells(text) <= room:
        return text
    fitting = sum(used <= room - len(_CUT) for used in accumulate(map(_cells_of, text)))
    return text[:fitting] + _CUT
