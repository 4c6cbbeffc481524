"""Add the same amount to every count (Laplace; Lidstone)."""

from typing import ClassVar

from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.smoothing.base import Block, Estimate, Settings, Smoother


class Additive(Smoother):
    """P = (c(h w) + alpha) / (c(h) + alpha V)"""

    parameters: ClassVar[tuple[str, ...]] = ("alpha",)
    backs_off_to_uniform = True
    alpha = 0.01

    def __init__(self, ngrams: NgramCounts, settings: Settings) -> None:
        super().__init__(ngrams, settings)
        if settings.alpha is not None:
            self.alpha = settings.alpha

    def estimate(self, block: Block) -> Estimate:
        added = self.alpha * self.vocabulary_size
        totals = block.totals + added
        return (block.counts + self.alpha) / block.spread(totals), added / totals


class Laplace(Additive):
    """P = (c(h w) + 1) / (c(h) + V)"""

    parameters = ()
    alpha = 1.0
