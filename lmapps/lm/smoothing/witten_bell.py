"""Expect new words as often as a context has met new words (Witten and Bell 1991)."""

from lmapps.lm.smoothing.base import Block, Estimate, Smoother


class WittenBell(Smoother):
    """P = (c(h w) + T(h) P_lower) / (c(h) + T(h)), where T(h) counts the distinct words after h.

    With cut-off counts, c(h) includes the dropped n-grams, so their share goes to the backoff.
    """

    def estimate(self, block: Block) -> Estimate:
        totals = block.context_counts if self.ngrams.cut_off else block.totals
        return block.interpolate(block.counts, 1.0 * totals + block.types)
