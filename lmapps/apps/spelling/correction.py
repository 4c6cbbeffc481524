"""What the corrector reports."""

from dataclasses import dataclass
from typing import NamedTuple


class Alternative(NamedTuple):
    replacement: str
    confidence: float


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
