"""Kernels that score words after a state, with KenLM's conventions, for `lmapps.kenlm`."""

import numpy as np

from lmapps.lm.store.lookup import (
    BACKOFFS,
    BOUNDS,
    FIRST_CHILD,
    MAX_ORDER,
    NO_ROW,
    SLOTS,
    SPELLING,
    advance,
    field_ids,
)
from lmapps.lm.store.table import LOG_ZERO
from lmapps.support.arrays import Floats, Ints
from lmapps.support.instructions import array_at
from lmapps.support.kernels import inline, kernel
from lmapps.text.vocabulary import START, UNKNOWN
from lmapps.text.word_index import MISSING, find_id

NO_CONTEXT = np.full(MAX_ORDER, NO_ROW, np.int32).tobytes()
"""A state is such a buffer, whose first rows are what `advance` takes."""


@kernel
def score_word(
    table: Ints, start_log_prob: float, before: bytearray, word: bytes, after: bytearray
) -> tuple[float, int, bool]:
    """Return the word's score, the length of the n-gram that gave it, and whether it is unknown."""
    work = _work_from(table, before)
    result = _step(table, start_log_prob, work, _id_of(table, word))
    rows, is_open = np.frombuffer(after, np.int32), False
    first_child = array_at(table, FIRST_CHILD, np.int32)
    backoffs = array_at(table, BACKOFFS, np.float32)
    # Forget what can change no later score, so that more states are equal.
    for length in range(len(rows) - 1, -1, -1):
        row = work[0, length] if length < work.shape[1] else NO_ROW
        is_open |= row != NO_ROW and (backoffs[row] != 0 or first_child[row] < first_child[row + 1])
        rows[length] = row if is_open else NO_ROW
    return result


@kernel
def score_words(table: Ints, start_log_prob: float, before: bytearray, words: bytes) -> Floats:
    """Return the three results of `score_word` as the rows of a matrix, with a column a word."""
    ids = field_ids(table, words)
    work, results = _work_from(table, before), np.empty((3, len(ids)))
    for at in range(len(ids)):
        score, length, is_unknown = _step(table, start_log_prob, work, ids[at])
        results[0, at], results[1, at], results[2, at] = score, length, is_unknown
    return results


@kernel
def is_known(table: Ints, word: bytes) -> bool:
    return _id_of(table, word) not in (MISSING, UNKNOWN)


@kernel
def _work_from(table: Ints, state: bytearray) -> Ints:
    """Return the state, above scratch space. Rows that are not this model's are left out."""
    bounds, rows = array_at(table, BOUNDS, np.int64), np.frombuffer(state, np.int32)
    work = np.empty((5, len(bounds) - 2), np.int32)
    for length in range(work.shape[1]):
        is_own = bounds[length] <= rows[length] < bounds[length + 1]
        work[0, length] = rows[length] if is_own else NO_ROW
    return work


@kernel
def _id_of(table: Ints, word: bytes) -> int:
    return find_id(word, array_at(table, SLOTS, np.int64), array_at(table, SPELLING, np.uint8))


@inline
def _step(table: Ints, start_log_prob: float, work: Ints, found: int) -> tuple[float, int, bool]:
    word, backoffs = UNKNOWN if found == MISSING else found, array_at(table, BACKOFFS, np.float32)
    score, length = start_log_prob, 1
    if word == START:  # no n-gram ends with it
        for row in work[0]:
            score += 0 if row == NO_ROW else max(backoffs[row], LOG_ZERO)
    log_prob = advance(table, work[0], word, work[1:])
    for shorter in range(work.shape[1]):
        length = length if work[1, shorter] == NO_ROW else shorter + 2
    if word != START:
        score = log_prob if log_prob > -np.inf else LOG_ZERO
    return score, length, word == UNKNOWN
