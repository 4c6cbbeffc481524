"""From a frame's logits, log probabilities or probabilities to its few likely labels."""

import math
from typing import Any

import numpy as np

from lmapps.support.arrays import Flags, Floats, Ints
from lmapps.support.instructions import get
from lmapps.support.kernels import inline

BLANK = -1
PADDING, NOT_A_NUMBER = 0, -1
_PADDING_LOGIT = -100.0  # as transformers pads
_NEGLIGIBLE = -11.0  # a label this far behind the best, in nats, is left out of the softmax
_ROUNDING = 0.02  # half precision leaves probabilities' sum this far from 1


@inline
def likely_labels(
    frame: Floats, is_blank: Flags, floor: float, labels: Ints, chances: Floats
) -> int:
    """Fill in, best first, the labels whose log probability reaches `floor`, and always the best.

    Return how many there are, or PADDING or NOT_A_NUMBER. All the blanks count as one, BLANK.
    """
    lowest, highest = _extremes(frame)
    if lowest != lowest or not highest < np.inf:
        return NOT_A_NUMBER
    if highest == lowest and (highest == 0 or highest <= _PADDING_LOGIT):
        return PADDING
    is_linear = lowest >= 0 and abs(frame.sum() - 1) < _ROUNDING
    reach = min(floor, _NEGLIGIBLE)
    least = np.float32(highest * math.exp(reach) if is_linear else highest + reach)

    count, blank, mass = 0, 0.0, 0.0
    for label in range(len(frame)):
        if frame[label] >= least:
            chance = frame[label] / highest if is_linear else math.exp(frame[label] - highest)
            mass += chance
            if is_blank[label]:
                blank += chance
            else:
                count = _insert(labels, chances, count, label, chance)
    count = _insert(labels, chances, count, BLANK, blank)
    lowest_chance = mass * math.exp(floor)
    while count > 1 and (chances[count - 1] < lowest_chance or chances[count - 1] == 0):
        count -= 1
    for rank in range(count):
        chances[rank] /= mass
    return count


@inline
def _extremes(frame: Floats) -> tuple[Any, Any]:
    """Compare the bits, which unlike floats can be done many at a time. A NaN is an extreme."""
    lowest = highest = _ordered(np.float32(frame[0]).view(np.int32))
    for at in range(len(frame)):
        key = _ordered(np.float32(get(frame, at)).view(np.int32))
        lowest, highest = min(lowest, key), max(highest, key)
    return np.int32(_ordered(lowest)).view(np.float32), np.int32(_ordered(highest)).view(np.float32)


@inline
def _ordered(bits: Any) -> Any:
    """Turn a float's bits into an integer of the same rank, or back."""
    return np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF))


@inline
def _insert(labels: Ints, chances: Floats, count: int, label: int, chance: float) -> int:
    at = count
    while at and chances[at - 1] < chance:
        if at < len(labels):
            labels[at], chances[at] = labels[at - 1], chances[at - 1]
        at -= 1
    if at < len(labels):
        labels[at], chances[at] = label, chance
    return min(count + 1, len(labels))
