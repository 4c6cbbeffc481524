"""The words of text that was read from a page, where nearly every odd shape is a misreading."""

import re

import numpy as np

from lmapps.correct.correction import Verdict
from lmapps.correct.page import Choices
from lmapps.correct.passage import Case, Gap, Passage
from lmapps.correct.view import ADDRESS, FILLER, LONGEST_RUN, Span, as_code, inside_punctuation
from lmapps.support.arrays import Flags, Ints
from lmapps.text.hyphenation import HYPHENS
from lmapps.text.words import GLUE

# An engine may take the next line for a new paragraph, but none of those begins in lower case.
_BROKEN_WORD = re.compile(
    rf"(?<=\w)[{HYPHENS}][ \t]*\r?\n(?:[ \t]*(?=[^\W\d])|[ \t]*\r?\n[ \t]*(?=[a-z]))"
)
_LOOSE_END = re.compile(rf"\w(?=[{HYPHENS}][ \t]*\r?$)", re.M)
_NEVER_PUNCTUATION = r"[\^\\|{}<>«»■•~¢°®]"
_MISREAD_LETTERS = re.compile(
    rf"(?<=[^\W\d])(?:[!?()\[\]*&%$£#=+_]|{_NEVER_PUNCTUATION}){{1,3}}(?=[a-z])"
    rf"|(?<=[^\W\d]){_NEVER_PUNCTUATION}{{1,3}}|(?<!{_NEVER_PUNCTUATION}){_NEVER_PUNCTUATION}{{1,3}}(?=[a-z])"
)
_RUN = re.compile(r"\S+")
_NUMBER = re.compile(r"\d[.,]?\d\d|^\W*\d+(?:st|nd|rd|th|[sd])\W*$")
_SPARE_LETTERS = 0xA000  # Yi syllables: letters without case, which no English text has
_SPARE_COUNT = 1024


class ScannedPassage(Passage):
    def __init__(self, text: str, view: str, choices: Choices | None = None) -> None:
        self.choices = choices
        self.mark_fixes: list[Verdict] = []
        """What `view` already has in place of the marks that were printed."""
        addresses, numbers = protected(view)
        view = as_words(as_code(view, addresses))
        on_another_page = (found.span() for found in _LOOSE_END.finditer(view))
        super().__init__(text, view, [*numbers, *on_another_page])

    def _settle(self, codes: Ints, edges: Ints, capitals: Ints) -> None:
        """A scan breaks words with any speck or line end, and puts capitals inside them."""
        is_line_end = codes == ord("\n")
        self.breaks_line: Flags = np.append(True, np.logical_or.reduceat(is_line_end, edges)[1::2])
        """Which gaps hold a line's end."""
        widths = self.starts[1:] - self.ends[:-1]
        self.may_join = (widths <= 2 + self.breaks_line[1:-1]) & (self.gaps[1:-1] & Gap.OTHER == 0)
        self.may_join &= (widths < 2) | ~is_line_end[self.starts[1:] - 2]
        opens_with_capital = np.strings.isupper(codes[self.starts].view("U1"))
        cases = np.where(opens_with_capital, Case.CAPITAL, Case.LOWER)
        cases[2 * capitals > self.ends - self.starts] = Case.UPPER
        self.cases = np.where(self.cases == Case.MIXED, cases, self.cases)


def protected(view: str) -> tuple[list[Span], list[Span]]:
    """Find the addresses, and the numbers that are too long to be misread words."""
    addresses, numbers = [], []
    for run in _RUN.finditer(view):
        if len(run[0]) - run[0].count(FILLER) > LONGEST_RUN or ADDRESS.search(run[0]):
            addresses.append(inside_punctuation(run[0], run.start()))
        elif _NUMBER.search(run[0]):
            numbers.append(run.span())
    return addresses, numbers


def as_words(view: str) -> str:
    """Return a view in which words broken over lines are whole, and marks in words are letters."""
    view = _MISREAD_LETTERS.sub(
        lambda marks: "".join(chr(_SPARE_LETTERS + ord(m) % _SPARE_COUNT) for m in marks[0]), view
    )
    return _BROKEN_WORD.sub(lambda gap: GLUE * len(gap[0]), view)


def has_stray_marks(word: str) -> bool:
    """Say whether `as_words` made letters of any marks in this word."""
    return not word.isascii() and any(0 <= ord(m) - _SPARE_LETTERS < _SPARE_COUNT for m in word)
