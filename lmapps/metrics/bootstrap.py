"""Confidence intervals by resampling (Efron 1979)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lmapps.support.arrays import Array, Floats

RESAMPLES = 1000
_MOST_UNITS = 2000


class Interval(NamedTuple):
    """An estimate with its 95% interval."""

    value: float
    low: float
    high: float


class Resampled(Interval):
    """An interval with the draws that it came from. Those of as many items are drawn alike."""

    draws: Floats
    items: int

    @classmethod
    def _make(cls, values: Iterable[float]) -> Interval:  # type: ignore[override]
        return Interval(*values)  # for `_replace`, whose result the draws no longer describe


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
    interval = Resampled(float(scale * above.sum() / max(below.sum(), 1)), low, high)
    interval.draws, interval.items = ratios, len(numerators)
    return interval
