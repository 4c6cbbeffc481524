"""Refuse to change what only looks like a typo: a variable, a person's name, or a bullet."""

import re

import numpy as np

from lmapps.apps.spelling.typed.surroundings import gap_before
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.passage import Case, Gap, Passage
from lmapps.correct.propose.lexicon import Lexicon, Trait
from lmapps.correct.view import FILLER
from lmapps.support.arrays import Flags

_LONGEST_VARIABLE = 4  # for longer names, the judge has the project's evidence
_COMMON_SIZE = 35
_REACH = 1500  # characters, about the length of a function
_IN_A_LONGER_NAME = re.compile(r"[\w<%/\\'’&-]")
_LINE_START = re.compile(rf"\n[ \t{FILLER}]*\Z")


def change_names(shortlist: Shortlist, lexicon: Lexicon) -> Flags:
    candidates, passage = shortlist.candidates, shortlist.passage
    is_proper = lexicon.traits[candidates.words[:, 0]] & Trait.PROPER > 0
    rows = np.column_stack([candidates.positions, candidates.spans, is_proper]).tolist()
    flags = [
        (to_a_name and _begins_full_name(shortlist, first))
        or _is_bullet(passage, first)
        or any(_is_variable(shortlist, lexicon, at) for at in range(first, first + span))
        for first, span, to_a_name in rows
    ]
    return np.array(flags, np.bool_)


def _begins_full_name(shortlist: Shortlist, at: int) -> bool:
    """An initial or an unknown surname follows. People spell their names as they please."""
    passage, after = shortlist.passage, at + 1
    if after == len(passage) or passage.gaps[after] != Gap.SPACE:
        return False
    is_initial = len(passage.written_at(after)) == 1 and passage.gaps[after + 1] & Gap.STOP
    are_capitals = passage.cases[at] == passage.cases[after] == Case.CAPITAL
    return bool(are_capitals and (is_initial or not shortlist.is_listed[after]))


def _is_bullet(passage: Passage, at: int) -> bool:
    if passage.written_at(at) != "o":
        return False
    return bool(_LINE_START.search("\n" * (at == 0) + gap_before(passage, at)))


def _is_variable(shortlist: Shortlist, lexicon: Lexicon, at: int) -> bool:
    """Whether a letter, or a short string that is no common word, is a name in the code nearby."""
    passage = shortlist.passage
    name, text, place = passage.written_at(at), passage.text, passage.starts.item(at)
    is_common = lexicon.sizes[shortlist.words[at]] <= _COMMON_SIZE
    if len(name) > _LONGEST_VARIABLE or (name in "aAiI" if len(name) == 1 else is_common):
        return False
    uses = re.compile(rf"{re.escape(name)}\b").finditer(
        text, max(place - _REACH, 1), place + _REACH
    )
    return any(
        passage.view[use.start()] != name[0] and not _IN_A_LONGER_NAME.match(text, use.start() - 1)
        for use in uses
    )
