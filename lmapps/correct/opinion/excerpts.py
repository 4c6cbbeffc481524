"""The prose around a place, as a transformer should see it: no markup, and no known typos."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from lmapps.correct.correction import Verdict
from lmapps.correct.passage import Passage
from lmapps.correct.view import FILLER, STAND_IN, overwrite
from lmapps.text.words import PARAGRAPH_SEPARATOR

# Twice as many words on either side take longer, and tell no more.
WORDS_BEFORE, WORDS_AFTER = 24, 6
_LONGEST_SIDE = 400  # characters, since anything may stand between two words
_CODE = re.compile(rf"(?<![\d.,]){STAND_IN}{FILLER}")
_NAME_FOR_CODE = "X"  # it reads as a noun, as code and formulas mostly do
_SPACE = re.compile(r"\s+")


def excerpts(passage: Passage, fixes: Sequence[Verdict], doubt: Verdict) -> tuple[str, str]:
    """Return the prose around `doubt` as typed, and with its first reading. `fixes` are made."""
    place = passage.words_in(doubt.start, doubt.end).start
    low = int(passage.starts[place - WORDS_BEFORE]) if place > WORDS_BEFORE else 0
    beyond = place + WORDS_AFTER + 1
    high = int(passage.starts[beyond]) if beyond < len(passage) else len(passage.view)
    before = _prose(passage.view, fixes, low, doubt.start)[-_LONGEST_SIDE:].lstrip()
    after = _prose(passage.view, fixes, doubt.end, high)[:_LONGEST_SIDE].rstrip()
    typed = _prose(passage.view, (), doubt.start, doubt.end)
    return before + typed + after, before + doubt.readings[0].replacement + after


def _prose(view: str, fixes: Sequence[Verdict], low: int, high: int) -> str:
    first, last = (bisect_left(fixes, edge, key=lambda fix: fix.start) for edge in (low, high))
    inside = (
        (start - low, end - low, readings[0].replacement)
        for start, end, readings, _ in fixes[first:last]
        if end <= high
    )
    text = _CODE.sub(_NAME_FOR_CODE, overwrite(view[low:high], inside)).replace(FILLER, "")
    return _SPACE.sub(_one_space, text)


def _one_space(gap: re.Match[str]) -> str:
    """Lines are wrapped anywhere, so only a paragraph's end is kept."""
    return "\n" if PARAGRAPH_SEPARATOR in gap[0] or gap[0].count("\n") > 1 else " "
