"""What the rules for doubled words and articles ask about single words of a passage."""

import numpy as np

from lmapps.correct.passage import Case, Passage
from lmapps.correct.propose.lexicon import Trait, english_lexicon
from lmapps.correct.view import FILLER
from lmapps.support.arrays import Ints

_REACH = 8
_LEAST_ENGLISH_SHARE = 0.7


def word_at(passage: Passage, at: int) -> str:
    """Return a word in lower case."""
    return passage.types[passage.type_ids[at]]


def gap_before(passage: Passage, at: int) -> str:
    """`at` may be one past the last word."""
    start = passage.ends[at - 1] if at else 0
    return passage.view[start : passage.starts[at] if at < len(passage) else None]


def is_set_off(passage: Passage, at: int) -> bool:
    """Whether markup encloses this word alone, as it does a variable or a word under discussion."""
    return gap_before(passage, at)[-1:] == FILLER == gap_before(passage, at + 1)[:1]


def neighbours(passage: Passage, at: int) -> Ints:
    """Return the places of the nearby words of the same sentence."""
    places = np.arange(max(at - _REACH, 0), min(at + _REACH + 1, len(passage)))
    near: Ints = places[passage.sentences[places] == passage.sentences[at]]
    return near


def is_listed(word: str) -> bool:
    lexicon = english_lexicon()
    word_id = lexicon.vocabulary.ids([word])[0]
    return bool(word_id >= 0 and lexicon.traits[word_id] & Trait.LISTED)


def is_amid_english(passage: Passage, at: int) -> bool:
    """Other languages have *a* and *an* too, and double their pronouns."""
    places = neighbours(passage, at)
    places = places[(passage.cases[places] == Case.LOWER) & passage.is_editable[places]]
    listed = [is_listed(word) for word in {word_at(passage, place) for place in places}]
    return sum(listed) >= _LEAST_ENGLISH_SHARE * len(listed)
