"""Tell sentences in another language from English that is full of typos or jargon."""

import numpy as np

from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.passage import Case
from lmapps.correct.propose.lexicon import CLEAR_LEAD, TECHNICAL_SIZE, ZIPF_STEP, Lexicon
from lmapps.support.arrays import Flags, Floats

_EVERYDAY_SIZE = 50
_FEWEST_STRANGERS = 3
_FUNCTION_ZIPF = 6.0


def is_abroad(lexicon: Lexicon, shortlist: Shortlist, confidences: Floats) -> Flags:
    """Flag the words of sentences that would not be English even once corrected."""
    passage, words = shortlist.passage, shortlist.words
    foreign, sizes = lexicon.are_foreign(words), lexicon.sizes[words]
    is_english = shortlist.is_listed & ~foreign & (sizes <= _EVERYDAY_SIZE)
    is_english |= np.bincount(shortlist.candidates.positions, confidences, len(passage)) > 0.5
    lengths, zipfs = passage.ends - passage.starts, ZIPF_STEP * lexicon.frequencies[words]
    counts = (passage.cases == Case.LOWER) & passage.is_editable & (lengths > 1)
    counts &= foreign | (sizes != TECHNICAL_SIZE)  # jargon is the same in every language
    # Jargon is held together by words such as "and" and "with", which no other language has.
    is_glue = (zipfs >= _FUNCTION_ZIPF) & (lengths > 2)
    is_glue &= zipfs > ZIPF_STEP * lexicon.foreign_frequencies[words] + CLEAR_LEAD
    strangers, counted, glue, foreigners = (
        np.bincount(passage.sentences, flags)
        for flags in (counts & ~is_english, counts, is_glue, foreign)
    )
    is_strange = (strangers >= _FEWEST_STRANGERS) & (2 * strangers > counted)
    is_strange &= (foreigners >= 2 * glue) | (strangers > 8 * glue)
    flags: Flags = is_strange[passage.sentences]
    return flags
