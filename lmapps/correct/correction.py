"""What the corrector reports."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lmapps.correct.view import overwrite

Fault = Literal["spelling", "word", "repeat", "article"]
"""A string that is no word, a real word in error, a doubled word, or a/an."""


class Alternative(NamedTuple):
    replacement: str
    confidence: float


class Edit(NamedTuple):
    """Replace `text[start:end]`."""

    start: int
    end: int
    replacement: str
    confidence: float


class Verdict(NamedTuple):
    """Readings of a passage's `text[start:end]`, likeliest first."""

    start: int
    end: int
    readings: list[Alternative]
    kind: Fault = "spelling"


@dataclass(frozen=True)
class Correction:
    """Replace `text[start:end]`. `line` and `column` count from 1."""

    line: int
    column: int
    start: int
    end: int
    original: str
    replacement: str
    """For a suspected typo with no candidate at all, this is `original`."""
    confidence: float
    """The estimated probability that `replacement` is right."""
    alternatives: tuple[Alternative, ...] = ()
    """Other readings of the same stretch, likeliest first."""
    kind: Fault = "spelling"
    objection: str = ""
    """Why making this correction would break the document, if it would. Then it is not made."""


class Review(NamedTuple):
    """What was found in one piece of a document. Offsets count from the document's start."""

    text: str
    start: int
    corrections: list[Correction]
    suspects: list[Correction]
    """Likely typos that have no confident fix."""
    unknown: set[str]
    """Words that are in no word list, and do not look like typos of words that are."""

    @property
    def findings(self) -> list[Correction]:
        """The corrections and the suspects, in the order of the text."""
        return sorted(self.corrections + self.suspects, key=lambda each: each.start)

    @property
    def corrected(self) -> str:
        return apply(self.text, self.corrections, self.start)


def apply(text: str, corrections: Iterable[Correction], start: int = 0) -> str:
    """Make `corrections` in `text`, which begins at offset `start` of their document."""
    allowed = (each for each in corrections if not each.objection)
    return overwrite(text, ((c.start - start, c.end - start, c.replacement) for c in allowed))
