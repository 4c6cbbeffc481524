"""Whether confidences mean what they say: of the answers given at 0.9, nine in ten are right."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lmapps.support.arrays import Flags, Floats


class Band(NamedTuple):
    """The answers whose confidence is above `low` and up to `high`."""

    low: float
    high: float
    answers: int
    confidence: float
    accuracy: float


def bands(confidences: Floats, is_right: Flags, edges: Sequence[float]) -> Iterator[Band]:
    """Yield the bands that hold any answers."""
    for low, high in pairwise(edges):
        if (inside := (low < confidences) & (confidences <= high)).any():
            means = (float(each[inside].mean()) for each in (confidences, is_right))
            yield Band(low, high, int(inside.sum()), *means)


def calibration_error(confidences: Floats, is_right: Flags) -> float:
    """Return the mean gap between confidence and accuracy over ten bands, in percent."""
    tenths = bands(confidences, is_right, [-np.inf, *np.arange(1, 10) / 10, np.inf])
    gaps = (band.answers * abs(band.confidence - band.accuracy) for band in tenths)
    return 100 * sum(gaps) / max(len(confidences), 1)
