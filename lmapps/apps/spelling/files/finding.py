"""A correction with what every report of it needs: its file, its surroundings and its wording."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lmapps.apps.spelling.prose.pieces import advance
from lmapps.correct.correction import Correction, Review

REACH = 200
"""How many characters of the text are kept on each side."""
LINE_END = re.compile(r"\r\n?|\n")


class Finding(NamedTuple):
    path: str
    correction: Correction
    is_suspect: bool
    before: str
    after: str

    @property
    def end(self) -> tuple[int, int]:
        """The line and column just past it."""
        return advance(self.correction.line, self.correction.column, self.correction.original)


def findings_of(path: str, review: Review) -> Iterator[Finding]:
    suspects = set(review.suspects)
    for found in review.findings:
        start, end = found.start - review.start, found.end - review.start
        sides = review.text[max(start - REACH, 0) : start], review.text[end : end + REACH]
        yield Finding(path, found, found in suspects, *sides)


def on_one_line(text: str) -> str:
    return " ".join(text.split()) or "(nothing)"


def wording(found: Correction, is_suspect: bool) -> str:
    """Say what is wrong in one line, which makes sense apart from the text."""
    original, replacement = on_one_line(found.original), on_one_line(found.replacement)
    if found.replacement == found.original:
        return f'"{original}" may be a typo'
    advice = f'"{original}" {"may" if is_suspect else "should"} be "{replacement}"'
    return f"{advice}; fix it by hand, since {found.objection}" if found.objection else advice
