"""Score corrected text against the true text, edit by edit.

Case, punctuation and hyphen-versus-space are ignored; apostrophes inside a word and split or
joined words count. A wrong fix of a real error lowers both precision and recall.
"""

import re
from collections.abc import Hashable, Iterable, Sequence, Set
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


def is_unlabelled(edit: Edit, source: Sequence[str]) -> bool:
    """Whether an edit swaps a and an, or drops a doubled word. It then counts neither way."""
    old = source[edit.start : edit.end]
    beside = source[max(edit.start - 1, 0) : edit.start], source[edit.end : edit.end + 1]
    return {*old, *edit.new} == {"a", "an"} or (not edit.new and old in beside)


class Tally(NamedTuple):
    """For each passage, how many edits were needed, how many were made, and how many were both."""

    needed: Ints
    made: Ints
    right: Ints

    @classmethod
    def of(cls, needed: Sequence[Set[Hashable]], made: Sequence[Set[Hashable]]) -> Tally:
        counts = [(len(a), len(b), len(a & b)) for a, b in zip(needed, made, strict=True)]
        return cls(*np.array(counts).T)

    def f_half(self) -> Interval:
        return ratio_interval(5 * self.right, self.needed + 4 * self.made, 100)

    def precision(self) -> Interval:
        return ratio_interval(self.right, self.made, 100)

    def recall(self) -> Interval:
        return ratio_interval(self.right, self.needed, 100)


def score(texts: Iterable[tuple[str, str, str]], real_words: Set[str]) -> dict[str, float]:
    """Score each (source, target, output): four percentages, and right words changed in 1,000."""
    needed, real, made, false, length = [], [], [], 0, 0
    for source, target, output in texts:
        typed, gold = words(source), changes(source, target)
        own = {e for e in changes(source, output) if e in gold or not is_unlabelled(e, typed)}
        needed.append(gold)
        real.append({edit for edit in gold if real_words >= set(typed[edit.start : edit.end])})
        made.append(own)
        wrong = {place for edit in gold for place in range(edit.start, edit.end)}
        false += sum(wrong.isdisjoint(range(edit.start, edit.end)) for edit in own - gold)
        length += len(typed)
    tally = Tally.of(needed, made)
    return {
        "F0.5": tally.f_half().value,
        "precision": tally.precision().value,
        "recall": tally.recall().value,
        "real-word recall": Tally.of(real, made).recall().value,
        "false per 1,000": 1000 * false / max(length, 1),
    }
