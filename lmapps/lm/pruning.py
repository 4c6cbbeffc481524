"""Make a model smaller by dropping n-grams. The rest keep their probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.store.table import NEGLIGIBLE, NgramTable, backoff_weights
from lmapps.lm.store.trie import Trie
from lmapps.support.arrays import Array, Flags, Floats, Ints, exp10, log10, offsets
from lmapps.support.progress import track
from lmapps.support.scratch import Sliceable, Workspace, pieces
from lmapps.support.threads import parallel_each, parallel_map
from lmapps.text.vocabulary import END, START

Lower = Callable[[slice], Floats]
"""Reads, for some rows, the probability of each one's last word after a shorter context."""


class Pruner:
    """Marks rows as dropped, and gives them the probability that backing off will give them.

    So the trie keeps every suffix until the end, and a lower-order probability is one look-up.
    """

    def __init__(
        self, ngrams: NgramCounts, probabilities: Sliceable, thresholds: Sequence[int]
    ) -> None:
        """Drop n-grams seen at most `thresholds[order - 1]` times. The last threshold repeats."""
        space, order = ngrams.space, ngrams.trie.order
        self.limits = [thresholds[min(n, len(thresholds) - 1)] for n in range(order)]
        if any(self.limits):  # most rows can go at once: no n-gram that stays can need them
            floors = np.minimum.accumulate(self.limits[::-1])[::-1]
            keep = space.joined(
                (
                    ngrams.counts[rows] > (floor if n > 1 else -1)
                    for n, floor in enumerate(floors, 1)
                    for rows in pieces(ngrams.trie.level(n))
                ),
                np.bool_,
            )
            trie, counts = _subset(ngrams.trie, keep, space), _kept(ngrams.counts, keep, space)
            ngrams = replace(ngrams, trie=trie, counts=counts)
            probabilities = _kept(probabilities, keep, space)
        self.ngrams, self.trie, self.space = ngrams, ngrams.trie, space
        self.probabilities = probabilities
        self.keep = space.array(len(self.trie), np.bool_, True)
        self.backoffs = space.array(len(self.trie.first_child) - 1, np.float32)

    def table(self, entropy: float) -> NgramTable:
        """Also drop n-grams that raise perplexity by a share below `entropy` (Stolcke 1998)."""
        if self.limits != sorted(self.limits):
            self._drop(self._is_frequent)
        self._renormalize()
        if entropy:
            self._drop(partial(self._matters, self._log_histories(), entropy))
            self._renormalize()
        trie, probabilities, backoffs = self.trie, self.probabilities, self.backoffs
        if entropy or self.limits != sorted(self.limits):
            trie = _subset(trie, self.keep, self.space)
            probabilities = _kept(probabilities, self.keep, self.space)
            backoffs = _kept(backoffs, self.keep, self.space)
        return NgramTable.of_probabilities(trie, probabilities, backoffs)

    def _is_frequent(self, order: int, lower: Lower, parents: slice) -> Flags:
        is_frequent: Flags = (
            self.ngrams.counts[self.trie.children(parents)] > self.limits[order - 1]
        )
        return is_frequent

    def _matters(
        self, log_histories: Sliceable, threshold: float, order: int, lower: Lower, parents: slice
    ) -> Flags:
        contexts, p, q, seen, seen_by_lower = self._family(lower, parents)
        spare, room = (np.maximum(1 - each, NEGLIGIBLE)[contexts] for each in (seen, seen_by_lower))
        backoff = (spare + p) / (room + q)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            change = p * np.log(backoff * q / p) + spare * np.log(backoff * room / spare)
            matters: Flags = ~(
                np.expm1(-exp10(log_histories[parents])[contexts] * change) < threshold
            )
        return matters

    def _log_histories(self) -> Sliceable:
        """Return the log10 probability of meeting each context."""
        trie, logs = self.trie, self.space.array(len(self.backoffs), np.float32)
        if trie.order > 1:
            words = log10(self.probabilities[trie.level(1)])
            words[START] = words[END]  # as many sentences start as end
            logs[trie.level(1)] = words
            for parents in trie.families_below(trie.order - 1):
                rows = trie.children(parents)
                before = np.repeat(logs[parents], trie.fanouts(parents))
                logs[rows] = before + log10(self.probabilities[rows])
        return logs

    def _drop(self, is_wanted: Callable[[int, Lower, slice], Flags]) -> None:
        """Keep the unigrams, the wanted children of each run of parents, and their contexts."""
        trie, keep = self.trie, self.space.array(len(self.trie), np.bool_)

        def decide(order: int, lower: Lower, parents: slice) -> None:
            rows = trie.children(parents)
            keep[rows] |= self.keep[rows] & is_wanted(order, lower, parents)
            keep[parents] = (trie.child_totals(keep, parents) > 0) | (order == 2)

        if trie.order > 1:
            self._by_family(decide, range(trie.order, 1, -1))
            self.keep = keep

    def _renormalize(self) -> None:
        def normalize(order: int, lower: Lower, parents: slice) -> None:
            rows = self.trie.children(parents)
            contexts, p, q, *totals = self._family(lower, parents)
            scales, backoffs = backoff_weights(*totals)
            self.backoffs[parents] = backoffs
            self.probabilities[rows] = np.where(
                self.keep[rows], scales[contexts] * p, backoffs[contexts] * q
            )

        self._by_family(normalize, range(2, self.trie.order + 1))

    def _by_family(self, work: Callable[[int, Lower, slice], None], orders: range) -> None:
        trie, suffixes = self.trie, self.ngrams.suffixes
        for order in track(orders, "pruning", len(orders)):
            parents, rows = trie.level(order - 1), trie.level(order)
            lower = self.space.gathered(self.probabilities, parents, suffixes, rows)
            parallel_each(partial(work, order, lower), trie.families(parents))
            del lower

    def _family(self, lower: Lower, parents: slice) -> tuple[Ints, Floats, Floats, Array, Array]:
        """Return each child's context, P and lower P, and each context's kept totals of those."""
        rows, fanouts = self.trie.children(parents), self.trie.fanouts(parents)
        contexts = np.repeat(np.arange(len(fanouts)), fanouts)
        p, q = self.probabilities[rows].astype(float), lower(rows).astype(float)
        seen, by_lower = (np.bincount(contexts, x * self.keep[rows], len(fanouts)) for x in (p, q))
        return contexts, p, q, seen, by_lower


def _kept(values: Sliceable, keep: Sliceable, space: Workspace) -> Sliceable:
    parts = pieces(slice(0, len(values)))
    return space.joined(parallel_map(lambda rows: values[rows][keep[rows]], parts), values.dtype)


def _subset(trie: Trie, keep: Sliceable, space: Workspace) -> Trie:
    """Return the trie of the kept rows, which include all unigrams and their own parents."""
    levels = map(trie.level, range(1, trie.order + 1))
    bounds = offsets(
        [sum(np.count_nonzero(keep[rows]) for rows in pieces(each)) for each in levels]
    )
    fanouts = parallel_map(
        lambda parents: trie.child_totals(keep, parents)[keep[parents]],
        trie.families_below(trie.order),
    )
    return Trie.in_workspace(bounds, _kept(trie.words, keep, space), fanouts, space)
