"""Which differences between several estimates are more than the luck of the test items.

Estimates from the same items were resampled alike, so their draws subtract to give draws of their
difference. Each difference's margin is its standard error times one multiplier, which covers the
largest standardised difference in 95% of the draws. So the intervals hold all at once, for a pair
that was picked afterwards too.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from lmapps.metrics.bootstrap import RESAMPLES, Interval, Resampled
from lmapps.support.arrays import Floats, Ints

FEWEST_ITEMS = 20  # resampling fewer says too little of their spread
_ROUNDING = 1e-6  # models keep their probabilities as float32
_ERRORS_IN_AN_INTERVAL = 2 * 1.96


class Differences(NamedTuple):
    """Square arrays: a row's estimate less a column's, give or take the margin."""

    values: Floats
    margins: Floats

    @classmethod
    def between(cls, estimates: Sequence[Interval]) -> Differences:
        points = np.array([each.value for each in estimates], float)
        counts = [each.items for each in estimates if isinstance(each, Resampled)]
        with np.errstate(invalid="ignore"):  # a perplexity may be infinite
            values = points[:, None] - points
        if (items := min(counts, default=RESAMPLES)) < FEWEST_ITEMS:
            return cls(values, np.full_like(values, np.inf))
        noise = _noise(estimates, is_paired=len(set(counts)) == 1)
        errors, largest = np.zeros_like(values), np.zeros(RESAMPLES)
        for row, own in enumerate(noise):
            gaps = np.abs(own - noise)
            errors[row] = np.sqrt(np.mean(gaps**2, axis=1))
            standardised = gaps / np.maximum(errors[row, :, None], np.finfo(float).tiny)
            largest = np.maximum(largest, standardised.max(axis=0))
        # The standard errors are estimates too, which Student's t allows for.
        multiplier = -stdtrit(items - 1, ndtr(-np.percentile(largest, 95)))
        sizes = np.abs(np.where(np.isfinite(points), points, 0))
        return cls(values, multiplier * errors + _ROUNDING * np.maximum.outer(sizes, sizes))

    @property
    def signs(self) -> Ints:
        """1 where the row's is clearly the higher, -1 where it is clearly the lower, or else 0."""
        return (self.values > self.margins).astype(np.int64) - (self.values < -self.margins)

    def interval(self, row: int, column: int) -> Interval:
        value, margin = float(self.values[row, column]), float(self.margins[row, column])
        return Interval(value, value - margin, value + margin)


def _noise(estimates: Sequence[Interval], is_paired: bool) -> Floats:
    """Return each estimate's draws about their mean. One that cannot be paired varies alone."""
    random, draws = np.random.default_rng(0), np.zeros((len(estimates), RESAMPLES))
    for row, each in enumerate(estimates):
        if is_paired and isinstance(each, Resampled):
            draws[row] = each.draws
        else:
            draws[row] = random.normal(
                0, abs(each.high - each.low) / _ERRORS_IN_AN_INTERVAL, RESAMPLES
            )
    draws[~np.isfinite(draws).all(axis=1)] = 0
    noise: Floats = draws - draws.mean(axis=1, keepdims=True)
    return noise
