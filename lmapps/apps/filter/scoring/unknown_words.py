"""Find words that a model lacks only because of their case or punctuation."""

import numpy as np

from lmapps.apps.filter.scoring.preparing import is_letter
from lmapps.support.arrays import Ints
from lmapps.support.kernels import inline, kernel
from lmapps.text.vocabulary import UNKNOWN, Vocabulary

_ZERO, _NINE = b"09"


def bare_ids(vocabulary: Vocabulary, text: bytes, starts: Ints, ends: Ints) -> Ints:
    """Look fields up without the punctuation around them, and failing that in lower case."""
    starts, ends = _trimmed(text, starts, ends)
    ids = vocabulary.find(text, starts, ends)
    missing = np.flatnonzero(ids <= UNKNOWN)
    lowered, edges = _lowered(text, starts[missing], ends[missing])
    ids[missing] = vocabulary.find(lowered.tobytes(), edges[:-1], edges[1:])
    return np.maximum(ids, UNKNOWN)


@inline
def _punctuation_at(text: bytes, at: int, curly_at: int) -> int:
    """Return the length of an ASCII mark at one place or a typographer's at the other, or 0."""
    if text[at] < 128:
        return 0 if is_letter(text[at]) or _ZERO <= text[at] <= _NINE else 1
    return 3 if 0 <= curly_at < len(text) - 2 and text[curly_at] == 0xE2 else 0


@kernel
def _trimmed(text: bytes, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    starts, ends = starts.copy(), ends.copy()
    for field in range(len(starts)):
        start, end = starts[field], ends[field]
        while start < end and _punctuation_at(text, start, start):
            start += _punctuation_at(text, start, start)
        while start < end and _punctuation_at(text, end - 1, end - 3):
            end -= _punctuation_at(text, end - 1, end - 3)
        if start < end:
            starts[field], ends[field] = start, end
    return starts, ends


@kernel
def _lowered(text: bytes, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    lowered, edges = np.empty(len(text), np.uint8), np.zeros(len(starts) + 1, np.int32)
    size = 0
    for field in range(len(starts)):
        for at in range(starts[field], ends[field]):
            lowered[size] = text[at] | 32 * is_letter(text[at])
            size += 1
        edges[field + 1] = size
    return lowered[:size], edges
