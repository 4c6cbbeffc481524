"""Confidence intervals by resampling (Efron 1979)."""

from typing import NamedTuple

import numpy as np

from lmapps.support.arrays import Array

RESAMPLES = 1000
_MOST_UNITS = 2000


class Interval(NamedTuple):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float


def ratio_interval(numerators: Array, denominators: Array, scale: float = 1.0) -> Interval:
    """Estimate sum(numerators) / sum(denominators), resampling the pairs. It is seeded."""
    random = np.random.default_rng(0)
    # Many items are dealt into random groups, whose sums vary just as much and cost less to draw.
    units = min(len(numerators), _MOST_UNITS)
    groups = random.permutation(len(numerators)) % units
    above, below = (np.bincount(groups, values, units) for values in (numerators, denominators))
    draws = random.integers(units, size=(RESAMPLES, units))
    ratios = scale * above[draws].sum(axis=1) / np.maximum(below[draws].sum(axis=1), 1)
    low, high = np.percentile(ratios, (2.5, 97.5)).tolist()
    return Interval(float(scale * above.sum() / max(below.sum(), 1)), low, high)
