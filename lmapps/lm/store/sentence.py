"""The kernels that score one sentence or one n-gram, straight from its text.

Allocating arrays would take a fifth of the time, so for a short text they are on the stack.
"""

import numpy as np

from lmapps.lm.store.lookup import BOUNDS, MAX_ORDER, SLOTS, SPELLING, score_into
from lmapps.support.arrays import Floats, Ints
from lmapps.support.instructions import array_at, on_stack
from lmapps.support.kernels import inline, kernel
from lmapps.text.fields import split_into
from lmapps.text.vocabulary import END, START, UNKNOWN
from lmapps.text.word_index import MISSING, find_into

_ROOM = 1024


@inline
def _room(text: bytes) -> int:
    """Return a length that is enough for the text's fields, and a marker at each end."""
    return len(text) + 3


@kernel
def _token_ids(table: Ints, text: bytes, with_markers: bool, ids: Ints) -> int:
    """Fill in the tokens' ids, whatever lines they are on, and return how many there are."""
    room = _room(text)
    starts = on_stack(_ROOM, np.int32) if room <= _ROOM else np.empty(room, np.int32)
    ends = on_stack(_ROOM, np.int32) if room <= _ROOM else np.empty(room, np.int32)
    fields, count = split_into(text, starts, ends), 0
    slots, spelling = array_at(table, SLOTS, np.int64), array_at(table, SPELLING, np.uint8)
    find_into(text, starts[:fields], ends, slots, spelling, ids)
    for word in ids[:fields]:
        ids[count] = UNKNOWN if word == MISSING else word
        count += (word == MISSING) | (word >= (START if with_markers else UNKNOWN))
    return count


@kernel
def _sentence_scores(table: Ints, with_end: bool, sentence: bytes, scores: Floats) -> Floats:
    room = _room(sentence)
    ids = on_stack(_ROOM, np.int32) if room <= _ROOM else np.empty(room, np.int32)
    count = _token_ids(table, sentence, False, ids[1:]) + 1
    ids[0], ids[count] = START, END
    return score_into(table, ids[: count + with_end], scores)


@kernel
def token_scores(table: Ints, with_end: bool, sentence: bytes) -> Floats:
    """Return 0 for the start, then each token's score. A line feed is only a space."""
    return _sentence_scores(table, with_end, sentence, np.empty(_room(sentence)))


@kernel
def _total_and_tokens(table: Ints, with_end: bool, sentence: bytes) -> tuple[float, int]:
    room = on_stack(_ROOM, np.float64) if _room(sentence) <= _ROOM else np.empty(_room(sentence))
    scores = _sentence_scores(table, with_end, sentence, room)
    total = 0.0
    for score in scores:  # loading a kernel that calls `sum` would import SciPy
        total += score
    return total, len(scores) - 1


@kernel
def score_line(table: Ints, with_end: bool, sentence: bytes) -> float:
    return _total_and_tokens(table, with_end, sentence)[0]


@kernel
def mean_score(table: Ints, with_end: bool, sentence: bytes) -> float:
    """Return the mean score of one sentence's tokens, or NaN if it has none."""
    total, tokens = _total_and_tokens(table, with_end, sentence)
    return total / tokens


@kernel
def score_last(table: Ints, tokens: bytes) -> float:
    """Return log10 P(the last token | the others). There must be at least one."""
    room, order = _room(tokens), len(array_at(table, BOUNDS, np.int64)) - 1
    ids = on_stack(_ROOM, np.int32) if room <= _ROOM else np.empty(room, np.int32)
    count = _token_ids(table, tokens, True, ids)
    if ids[count - 1] == START:
        return -np.inf
    ngram = ids[max(count - order, 0) : count]
    return float(score_into(table, ngram, on_stack(MAX_ORDER, np.float64))[-1])
