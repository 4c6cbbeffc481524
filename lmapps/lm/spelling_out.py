"""What it costs to spell out a word that a model lacks."""

import numpy as np

from lmapps.support.arrays import Floats, Ints, log10
from lmapps.support.kernels import kernel
from lmapps.text.fields import LINE_FEED
from lmapps.text.vocabulary import Vocabulary

_ADDED_COUNT = 0.1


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
