"""The words of text that was read from a page, where nearly every odd shape is a misreading."""

import re
import unicodedata

import numpy as np

from lmapps.correct.correction import Verdict
from lmapps.correct.page import Choices, has_alternatives
from lmapps.correct.passage import Case, Gap, Passage
from lmapps.correct.view import ADDRESS, FILLER, LONGEST_RUN, Span, as_code, inside_punctuation
from lmapps.support.arrays import Flags, Ints
from lmapps.text.hyphenation import HYPHENS
from lmapps.text.words import GLUE, SOFT_HYPHEN

# An engine may take the next line for a new paragraph, but none of those begins in lower case.
_BROKEN_WORD = re.compile(
    rf"(?<=\w)[{HYPHENS}][ \t]*\r?\n(?:[ \t]*(?=[^\W\d])|[ \t]*\r?\n[ \t]*(?=[a-z]))"
)
_LOOSE_END = re.compile(rf"\w(?=[{HYPHENS}][ \t]*\r?$)", re.M)
_NEVER_PUNCTUATION = r"[\^\\|{}<>«»■•~¢°®]"
_MISREAD_LETTERS = re.compile(
    rf"(?<=[^\W\d])(?:[!?¡¿()\[\]*&%$£#=+_]|{_NEVER_PUNCTUATION}){{1,3}}(?=[a-z])"
    rf"|(?<=[^\W\d]){_NEVER_PUNCTUATION}{{1,3}}|(?<!{_NEVER_PUNCTUATION}){_NEVER_PUNCTUATION}{{1,3}}(?=[a-z])"
)
_RUN = re.compile(r"\S+")
_NUMBER = re.compile(r"\d[.,]?\d\d|[$£€#§]\d|\d%|\d[-–/:]\d|^\W*\d+(?:st|nd|rd|th|[sd])\W*$")
LONGEST_MISREAD_NUMBER = 2
_SPARE_LETTERS = 0xA000  # Yi syllables: letters without case, which no English text has
_SPARE_COUNT = 1024
_AS_SPELLED = str.maketrans({GLUE: None, SOFT_HYPHEN: None, FILLER: None, "’": "'"})


class ScannedPassage(Passage):
    def __init__(self, text: str, view: str, choices: Choices | None = None) -> None:
        is_full = choices is not None and has_alternatives(choices)
        self.choices = choices if is_full else None
        self.mark_fixes: list[Verdict] = []
        """What `view` already has in place of the marks that were printed."""
        addresses, numbers = protected(view)
        view = as_words(as_code(view, addresses))
        on_another_page = (found.span() for found in _LOOSE_END.finditer(view))
        super().__init__(text, view, [*numbers, *on_another_page])
        self.word_confidences = None if choices is None else choices["word"][self.starts]

    def spelled(self) -> list[str]:
        return [self.types.words[word] for word in self.type_ids.tolist()]

    def shapes(self, start: int, end: int) -> str:
        """Return some words as the channel reads them: as one, with the marks between them."""
        shapes = "".join(self.view[self.starts[start] : self.ends[end - 1]].split()).lower()
        return unicodedata.normalize("NFC", shapes.translate(_AS_SPELLED))

    def _settle(self, codes: Ints, edges: Ints, capitals: Ints) -> None:
        """A scan breaks words with any speck or line end, and puts capitals inside them."""
        is_line_end = codes == ord("\n")
        self.breaks_line: Flags = np.append(True, np.logical_or.reduceat(is_line_end, edges)[1::2])
        """Which gaps hold a line's end."""
        widths = self.starts[1:] - self.ends[:-1]
        self.may_join = (widths <= 2 + self.breaks_line[1:-1]) & (self.gaps[1:-1] & Gap.OTHER == 0)
        self.is_touching: Flags = (widths == 1) & (self.gaps[1:-1] & Gap.SPACE == 0)
        """Whether only a mark stands between each word and the next."""
        self.may_join &= (widths < 2) | ~is_line_end[self.starts[1:] - 2]
        self.is_editable |= self.is_number & (self.ends - self.starts <= LONGEST_MISREAD_NUMBER)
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
    view = _MISREAD_LETTERS.sub(lambda marks: as_letters(marks[0]), view)
    return _BROKEN_WORD.sub(lambda gap: GLUE * len(gap[0]), view)


def as_letters(marks: str) -> str:
    return "".join(chr(_SPARE_LETTERS + ord(mark) % _SPARE_COUNT) for mark in marks)


def has_stray_marks(word: str) -> bool:
    """Say whether `as_words` made letters of any marks in this word."""
    return not word.isascii() and any(0 <= ord(m) - _SPARE_LETTERS < _SPARE_COUNT for m in word)
