"""Relative frequencies, with nothing kept for the unseen."""

from lmapps.lm.smoothing.base import Block, Estimate, Smoother


class MaximumLikelihood(Smoother):
    """P = c(h w) / c(h)"""

    def estimate(self, block: Block) -> Estimate:
        return block.interpolate(block.counts, block.totals)
