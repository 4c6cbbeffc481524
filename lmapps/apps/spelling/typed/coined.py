"""Refuse to change a verb that a project has coined, such as `nexted` beside `nexting`."""

import re

import numpy as np

from lmapps.correct.judge.features import spellings
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.judge.usage import Usage
from lmapps.correct.propose.lexicon import Lexicon, Trait
from lmapps.support.arrays import Flags
from lmapps.text.vocabulary import UNKNOWN

_CONJUGATED = re.compile(r"(\w{3,})(?:ed|ing)")


def change_coined_verbs(shortlist: Shortlist, lexicon: Lexicon, usage: Usage) -> Flags:
    pairs, places = spellings(shortlist, lexicon)
    flags: Flags = np.array([_is_coined(*pair, lexicon, usage) for pair in pairs], np.bool_)[places]
    return flags


def _is_coined(typed: str, meant: str, lexicon: Lexicon, usage: Usage) -> bool:
    """A fix that keeps the stem is still made: one who writes `stoped` also writes `stoping`."""
    if not (verb := _CONJUGATED.fullmatch(typed)) or meant.startswith(verb[1][:-1]):
        return False
    stem, forms = verb[1], [f"{verb[1]}ed", f"{verb[1]}ing"]
    ids = lexicon.vocabulary.ids([stem, *forms], missing=UNKNOWN)
    is_listed = lexicon.traits[ids] & Trait.LISTED > 0
    uses = usage.settings[usage.vocabulary.ids(forms, missing=UNKNOWN)]
    return bool(is_listed[0] and not is_listed[1:].any() and uses.all())
