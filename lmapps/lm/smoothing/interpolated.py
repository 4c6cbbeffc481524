"""Linear interpolation of the orders (Jelinek and Mercer 1980)."""

from collections.abc import Sequence

import numpy as np

from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.smoothing.base import Block, Estimate, Settings, Smoother
from lmapps.lm.store.lookup import NO_ROW
from lmapps.support.arrays import Array, Floats, Ints
from lmapps.support.errors import InputError
from lmapps.support.scratch import Sliceable
from lmapps.text.vocabulary import START

BUCKETS = 64
MAX_ITERATIONS = 100
TOLERANCE = 1e-4  # gain in log-likelihood a token at which EM stops


class Interpolated(Smoother):
    """P = lambda(h) c(h w) / c(h) + (1 - lambda(h)) P_lower

    Each order has one lambda, or one for each bucket of contexts with similar counts.
    """

    parameters = ("lambdas", "buckets", "heldout")

    def __init__(self, ngrams: NgramCounts, settings: Settings) -> None:
        super().__init__(ngrams, settings)
        self.is_bucketed = settings.lambdas is None and settings.buckets is not False
        if settings.lambdas is not None:
            self.lambdas = self._nested(settings.lambdas)
        elif settings.heldout is not None:
            self.lambdas = self._fit(settings.heldout, left_out=0)
        elif settings.sample is not None:
            self.lambdas = self._fit(settings.sample, left_out=1)
        else:
            raise InputError("interpolating count files needs held-out text or lambdas")

    def estimate(self, block: Block) -> Estimate:
        lambdas = self.lambdas[block.order - 1].take(self._bucket(block.totals))
        return block.interpolate(block.spread(lambdas) * block.counts, block.totals)

    def _bucket(self, totals: Array) -> Ints:
        """Group contexts whose counts have the same number of binary digits."""
        digits: Ints = np.frexp(totals)[1]
        return digits * self.is_bucketed

    def _nested(self, weights: Sequence[float]) -> Floats:
        """Turn the shares of unigram, bigram and so on into the lambdas of the nested form."""
        shares = np.asarray(weights, float)
        so_far = max(1 - shares.sum(), 0) + np.cumsum(shares)
        lambdas: Floats = np.divide(shares, so_far, out=np.ones(len(shares)), where=so_far > 0)
        return lambdas[:, None]

    def _fit(self, ids: Ints, left_out: int) -> Floats:
        """Fit by EM. Counted text stands in for held-out text if each token is left out."""
        counts, totals = (values - left_out for values in self._counts_and_totals(ids))
        is_seen = totals > 0
        relative = np.divide(counts, totals, out=np.zeros(counts.shape), where=is_seen)
        buckets = self._bucket(np.maximum(totals, 1))
        lambdas = np.full((len(self.orders), BUCKETS), 0.5)
        best = -np.inf
        for _ in range(MAX_ITERATIONS):
            weights = np.take_along_axis(lambdas, buckets, 1) * is_seen
            mixed = [np.full(counts.shape[1], 1 / self.vocabulary_size)]
            for weight, frequency in zip(weights, relative, strict=True):
                mixed.append(weight * frequency + (1 - weight) * mixed[-1])
            likelihood = np.log(mixed[-1]).mean()
            if likelihood < best + TOLERANCE:
                break
            best, reach = likelihood, 1 / mixed[-1]
            for level in reversed(range(len(lambdas))):
                bucket = buckets[level]
                chosen = np.bincount(bucket, reach * weights[level] * relative[level], BUCKETS)
                reached = np.bincount(bucket, reach * mixed[level + 1] * is_seen[level], BUCKETS)
                lambdas[level] = (chosen + 0.5) / (reached + 1)  # a prior keeps it off 0 and 1
                reach *= 1 - weights[level]
        return lambdas

    def _counts_and_totals(self, ids: Ints) -> tuple[Ints, Ints]:
        """Return c(h w) and c(h) for each order and each predicted token of `ids`."""
        trie, space = self.ngrams.trie, self.ngrams.space
        rows, predicted = np.array(trie.walk(ids, space)), np.flatnonzero(ids != START)

        def at(values: Sliceable, wanted: Ints) -> Ints:
            places, items = np.maximum(wanted, 0).ravel(), slice(0, wanted.size)
            found = space.gathered(values, slice(0, len(values)), places, items)(items)
            return np.where(wanted == NO_ROW, 0, found.reshape(wanted.shape))

        sums = (trie.child_totals(self.counts, each) for each in trie.families_below(trie.order))
        totals = at(space.joined(sums, self.counts.dtype), rows[:-1, predicted - 1])
        words = sum(piece.sum() for piece in self.ngrams.at_order(1))
        return at(self.counts, rows[:, predicted]), np.insert(totals, 0, words, axis=0)
