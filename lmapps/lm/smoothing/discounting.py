"""Subtract a discount from every count (Ney et al. 1994; Kneser and Ney 1995)."""

import numpy as np

from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.smoothing.base import Block, Estimate, Settings, Smoother
from lmapps.support.arrays import Floats, Ints

# For counts of 0, 1, 2, and 3 or more, where a corpus is too small to estimate them.
FALLBACK_DISCOUNTS = np.array([0, 0.5, 1.0, 1.5])


class AbsoluteDiscounting(Smoother):
    """P = (c(h w) - D) / c(h) + backoff(h) P_lower, with D = n1 / (n1 + 2 n2)"""

    parameters = ("discount",)
    needs_low_counts = True
    uses_continuations = False

    def __init__(self, ngrams: NgramCounts, settings: Settings) -> None:
        super().__init__(ngrams, settings)
        if self.uses_continuations:
            self.counts = ngrams.continuation_counts()
        self.discounts = {
            order: np.full(4, settings.discount)
            if settings.discount
            else self.fit(ngrams.counts_of_counts(order, 4, self.counts))
            for order in self.orders
        }

    def fit(self, n: Ints) -> Floats:
        return np.full(4, n[1] / (n[1] + 2 * n[2]) if n[1] and n[2] else FALLBACK_DISCOUNTS[1])

    def discounted(self, block: Block) -> Floats:
        counts, discounts = block.counts, self.discounts[block.order]
        if counts.dtype.kind == "f":  # weighted counts: a part of an occurrence loses a part of D
            return counts - np.minimum(counts, 1.0) * discounts[1:2]
        return counts - discounts.take(counts, mode="clip")

    def estimate(self, block: Block) -> Estimate:
        return block.interpolate(self.discounted(block), block.totals)


class KneserNeyBackoff(AbsoluteDiscounting):
    """P = (c(h w) - D) / c(h) if seen, else backoff(h) P_lower. Lower orders count contexts."""

    uses_continuations = True

    def estimate(self, block: Block) -> Estimate:
        return block.back_off(self.discounted(block))


class KneserNey(AbsoluteDiscounting):
    """Interpolated, with a discount each for counts of 1, 2 and more (Chen and Goodman 1998)."""

    uses_continuations = True

    def fit(self, n: Ints) -> Floats:
        if not n[1:4].all():
            return FALLBACK_DISCOUNTS
        y, r = n[1] / (n[1] + 2 * n[2]), np.arange(1, 4)
        discounts = r - (r + 1) * y * n[r + 1] / n[r]
        return np.append(0, discounts) if (discounts > 0).all() else FALLBACK_DISCOUNTS
