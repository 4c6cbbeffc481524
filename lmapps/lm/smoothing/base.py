"""What a smoother is, and the loop that applies one to every context."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.store.backoff import backoff_weights
from lmapps.support.arrays import Array, Floats, Ints
from lmapps.support.progress import track
from lmapps.support.scratch import Sliceable
from lmapps.support.threads import parallel_each

Estimate = tuple[Floats, Floats]
"""A probability for each n-gram of a block, and a backoff weight for each of its contexts."""


@dataclass(frozen=True)
class Settings:
    """The smoothers' parameters. None leaves the choice to the smoother."""

    alpha: float | None = None
    discount: float | None = None
    lambdas: Sequence[float] | None = None
    buckets: bool | None = None
    heldout: Ints | None = None
    """A stream of text that was not counted."""
    sample: Ints | None = None
    """A stream of text that was."""
    vocabulary_size: int | None = None
    """V, if the counts do not have one unigram for each word."""


@dataclass
class Block:
    """The n-grams seen after some contexts of one length."""

    order: int
    counts: Ints
    """c(context word)"""
    lower: Floats
    """P(word | a shorter context)"""
    types: Ints
    """How many distinct words follow each context."""
    context_counts: Ints
    """How often each context occurs. Where counts were cut off, this exceeds `totals`."""

    @cached_property
    def totals(self) -> Floats:
        """c(context)"""
        return self.sum(self.counts)

    def sum(self, per_ngram: Array) -> Floats:
        return np.add.reduceat(per_ngram, self._firsts, dtype=np.float64)

    def spread(self, per_context: Array) -> Array:
        return per_context.take(self._contexts)

    def interpolate(self, kept: Array, totals: Floats) -> Estimate:
        """P = kept / total + (what is left) * lower"""
        backoffs = 1 - self.sum(kept) / totals
        return kept / self.spread(totals) + self.spread(backoffs) * self.lower, backoffs

    def back_off(self, kept: Array) -> Estimate:
        """P = kept / c(context) for seen words; the unseen share what is left."""
        mass = self.sum(kept)
        # Where nothing was discounted, one more observation stands for the unseen words.
        totals = np.where(mass < self.totals * (1 - 1e-9), self.totals, mass + 1)
        scales, backoffs = backoff_weights(mass / totals, self.sum(self.lower))
        return kept * self.spread(scales / totals), backoffs

    @cached_property
    def _firsts(self) -> Ints:
        return np.cumsum(self.types) - self.types

    @cached_property
    def _contexts(self) -> Ints:
        steps = np.zeros(len(self.counts), np.intp)
        steps[self._firsts[1:]] = 1
        return np.cumsum(steps, out=steps)


class Smoother(ABC):
    """Turns counts into probabilities. `__init__` fits parameters; `estimate` is the formula."""

    parameters: ClassVar[tuple[str, ...]] = ()
    needs_low_counts: ClassVar[bool] = False
    backs_off_to_uniform: ClassVar[bool] = False

    def __init__(self, ngrams: NgramCounts, settings: Settings) -> None:
        self.ngrams = ngrams
        self.counts = ngrams.counts
        self.vocabulary_size = settings.vocabulary_size or int(ngrams.predicted.sum())
        self.orders = range(1, ngrams.trie.order + 1)

    @abstractmethod
    def estimate(self, block: Block) -> Estimate: ...

    def estimates(self, unigrams: Floats | None = None) -> tuple[Sliceable, Sliceable]:
        """Return every row's probability, and the backoff weight of those below the top order."""
        trie, space, is_flat = self.ngrams.trie, self.ngrams.space, self.backs_off_to_uniform
        probabilities = space.array(len(trie), np.float32, is_flat / self.vocabulary_size)
        backoffs = space.array(len(trie.first_child) - 1, np.float32, is_flat)
        suffixes = trie.words if is_flat else self.ngrams.suffixes
        probabilities[trie.level(1)] = self._unigrams() if unigrams is None else unigrams

        def estimate_family(order: int, lower: Callable[[slice], Floats], parents: slice) -> None:
            rows, fanouts = trie.children(parents), trie.fanouts(parents)
            weights = np.ones(len(fanouts), np.float32)
            if rows.start < rows.stop:
                contexts = np.flatnonzero(fanouts)
                context_counts = self.ngrams.counts[parents].take(contexts)
                counts = self.counts[rows]
                block = Block(order, counts, lower(rows), fanouts[contexts], context_counts)
                probabilities[rows], weights[contexts] = self.estimate(block)
            backoffs[parents] = weights

        for order in track(self.orders[1:], "smoothing", trie.order - 1):
            # Under a uniform backoff, shorter n-grams matter only at the start of a sentence.
            only_openers = is_flat and order < trie.order
            parents = trie.sentence_openers(order - 1) if only_openers else trie.level(order - 1)
            shorter = trie.level(1 if is_flat else order - 1)
            lower = space.gathered(probabilities, shorter, suffixes, trie.children(parents))
            parallel_each(partial(estimate_family, order, lower), trie.families(parents))
            del lower  # before the next order's is loaded
        return probabilities, backoffs

    def estimate_unigrams(self, counts: Ints, lower: Floats, types: Ints) -> Estimate:
        """Estimate the seen words of one or more models, which have seen `types` words each."""
        if self.backs_off_to_uniform and len(self.orders) > 1:
            return lower, np.ones(len(types))
        totals = np.add.reduceat(counts, np.cumsum(types) - types, dtype=np.float64)
        return self.estimate(Block(1, counts, lower, types, totals.astype(np.int64)))

    def _unigrams(self) -> Floats:
        trie, predicted, uniform = self.ngrams.trie, self.ngrams.predicted, 1 / self.vocabulary_size
        probabilities, counts = predicted * np.float32(uniform), self.counts[trie.level(1)]
        seen = np.flatnonzero(predicted & (counts > 0))
        if len(seen):
            lower, types = np.full(len(seen), uniform), np.array([len(seen)])
            seen_probabilities, backoff = self.estimate_unigrams(counts[seen], lower, types)
            probabilities *= backoff
            probabilities[seen] = seen_probabilities
        return probabilities
