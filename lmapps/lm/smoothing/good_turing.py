"""Re-estimate a count r as (r + 1) n[r + 1] / n[r], where n[r] n-grams occur r times."""

import numpy as np

from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.smoothing.base import Block, Estimate, Settings, Smoother
from lmapps.support.arrays import Floats, Ints

FALLBACK_DISCOUNT = 0.5  # where a corpus is too small for the estimate to make sense
KATZ_THRESHOLD = 5


def simple_good_turing(r: Ints, n: Ints) -> Floats:
    """Return r* for the distinct counts `r`, given their frequencies (Gale and Sampson 1995)."""
    if len(r) < 2 or r[0] != 1:
        return r - FALLBACK_DISCOUNT
    before, after = np.append(0, r[:-1]), np.append(r[1:], 2 * r[-1] - r[-2])
    slope = np.polyfit(np.log(r), np.log(2 * n / (after - before)), 1)[0]
    smoothed = r * (1 + 1 / r) ** (slope + 1)

    n_next = np.where(after == r + 1, np.append(n[1:], 0), 0)
    turing = (r + 1) * n_next / n
    deviation = (r + 1) / n * np.sqrt(n_next * (1 + n_next / n))
    differs = (n_next > 0) & (np.abs(turing - smoothed) > 1.96 * deviation)
    adjusted = np.where(np.logical_and.accumulate(differs), turing, smoothed)
    return adjusted * float((r @ n - n[0]) / (adjusted @ n))  # leave n1 / N for the unseen


class GoodTuring(Smoother):
    """P = r* / c(h) for a word seen r times after h. Unseen words share the rest equally."""

    needs_low_counts = True
    backs_off_to_uniform = True

    def __init__(self, ngrams: NgramCounts, settings: Settings) -> None:
        super().__init__(ngrams, settings)
        self.adjusted: dict[int, tuple[Ints, Floats]] = {}
        for order in self.orders:
            r, n = ngrams.distinct_counts(order)
            self.adjusted[order] = r, simple_good_turing(r, n)

    def estimate(self, block: Block) -> Estimate:
        r, adjusted = self.adjusted[block.order]
        return block.back_off(adjusted[r.searchsorted(block.counts)])


def katz_ratios(n: Ints) -> Floats:
    """Return d[r], the share of a count r that is kept. The last entry is for reliable counts."""
    k, r = KATZ_THRESHOLD, np.arange(1, KATZ_THRESHOLD + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        common = (k + 1) * n[k + 1] / n[1]
        ratios = ((r + 1) * n[r + 1] / (r * n[r]) - common) / (1 - common)
    usable = (ratios > 0) & (ratios < 1)
    return np.concatenate([[1.0], np.where(usable, ratios, 1 - FALLBACK_DISCOUNT / r), [1.0]])


class Katz(Smoother):
    """P = d[r] r / c(h) if seen, else backoff(h) P_lower. Counts above 5 are kept (Katz 1987)."""

    needs_low_counts = True

    def __init__(self, ngrams: NgramCounts, settings: Settings) -> None:
        super().__init__(ngrams, settings)
        self.ratios = {
            order: katz_ratios(ngrams.counts_of_counts(order, KATZ_THRESHOLD + 1))
            for order in self.orders
        }

    def estimate(self, block: Block) -> Estimate:
        ratios = self.ratios[block.order].take(block.counts, mode="clip")
        return block.back_off(ratios * block.counts)
