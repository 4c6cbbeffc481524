"""What a word that the model lacks should cost."""

import numpy as np

from lmapps.apps.filter.scoring.preparing import is_letter
from lmapps.support.arrays import Floats, Ints, log10
from lmapps.support.kernels import inline, kernel
from lmapps.text.fields import LINE_FEED
from lmapps.text.vocabulary import UNKNOWN, Vocabulary

_ADDED_COUNT = 0.1
_ZERO, _NINE = b"09"


def letter_costs(vocabulary: Vocabulary) -> Floats:
    """Return -log10 P(byte | the byte before) in the model's own words, whatever their script."""
    spelled = vocabulary.as_array().astype(np.int32)
    pairs = np.bincount(spelled[:-1] << 8 | spelled[1:], minlength=1 << 16).reshape(256, 256)
    counts = pairs + _ADDED_COUNT
    return -log10(counts / counts.sum(axis=1, keepdims=True))


@kernel
def spelling_costs(text: bytes, starts: Ints, ends: Ints, costs: Floats) -> Floats:
    """Return the cost of spelling each of these fields out."""
    totals = np.zeros(len(starts))
    for field in range(len(starts)):
        previous = LINE_FEED
        for at in range(starts[field], ends[field]):
            totals[field] += costs[previous, text[at]]
            previous = text[at]
        totals[field] += costs[previous, LINE_FEED]
    return totals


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
