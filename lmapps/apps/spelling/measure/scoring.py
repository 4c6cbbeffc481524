"""Score corrected text against the true text, edit by edit.

Case, punctuation and hyphen-versus-space are ignored; apostrophes inside a word and split or
joined words count. A wrong fix of a real error lowers both precision and recall.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lmapps.correct.correction import Correction
from lmapps.metrics.alignment import Edit, edits
from lmapps.metrics.bootstrap import Interval, ratio_interval
from lmapps.support.arrays import Ints

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")


def words(text: str) -> list[str]:
    return [word.lower().replace("’", "'") for word in WORD.findall(text)]


def changes(source: str, changed: str) -> set[Edit]:
    return set() if source == changed else set(edits(words(source), words(changed)))


def respellings(corrections: Iterable[Correction]) -> list[Correction]:
    """Leave out doubled words and a/an, for which spelling corpora have no labels."""
    return [each for each in corrections if each.kind in ("spelling", "word")]


class Tally(NamedTuple):
    """For each passage, how many edits were needed, how many were made, and how many were both."""

    needed: Ints
    made: Ints
    right: Ints

    @classmethod
    def of(cls, needed: list[set[Edit]], made: list[set[Edit]]) -> "Tally":
        counts = [(len(a), len(b), len(a & b)) for a, b in zip(needed, made, strict=True)]
        return cls(*np.array(counts).T)

    def f_half(self) -> Interval:
        return ratio_interval(5 * self.right, self.needed + 4 * self.made, 100)

    def precision(self) -> Interval:
        return ratio_interval(self.right, self.made, 100)

    def recall(self) -> Interval:
        return ratio_interval(self.right, self.needed, 100)
