"""Make a model smaller by dropping n-grams: the rare ones, and those that backing off predicts.

The n-grams that stay keep their probabilities, and the backoff weights take up what was dropped.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.store.backoff import NEGLIGIBLE, Successors
from lmapps.lm.store.table import NgramTable
from lmapps.lm.store.trie import Trie
from lmapps.support.arrays import Flags, Floats, exp10, log10, offsets
from lmapps.support.progress import track
from lmapps.support.scratch import Sliceable, Workspace, pieces
from lmapps.support.threads import parallel_each, parallel_map
from lmapps.text.vocabulary import END, START


def pruned(
    ngrams: NgramCounts, probabilities: Sliceable, thresholds: Sequence[int], entropy: float
) -> NgramTable:
    """Drop what is seen at most `thresholds[order - 1]` times, or is worth less than `entropy`.

    The last threshold repeats. An n-gram stays while a longer one needs it as a context.
    """
    orders = range(1, ngrams.trie.order + 1)
    limits = {n: thresholds[:n][-1] if len(thresholds) else 0 for n in orders}
    # Nothing that stays can need an n-gram that is too rare for every higher order too.
    floors = {n: min(limits[higher] for higher in orders[n - 1 :]) for n in orders}
    if any(floors.values()):
        ngrams, probabilities = _without_rare(ngrams, probabilities, floors)
    draft, trie = _Draft(ngrams, probabilities), ngrams.trie
    if limits != floors:
        draft.keep_only(lambda n, parents, _: ngrams.counts[trie.children(parents)] > limits[n])
    draft.renormalize()
    if entropy:
        log_histories = _log_histories(trie, probabilities, ngrams.space)
        draft.keep_only(
            lambda _, parents, words: ~(_worth(words, exp10(log_histories[parents])) < entropy)
        )
        draft.renormalize()
    return draft.table()


def _worth(words: Successors, histories: Floats) -> Floats:
    """Return the share by which losing each n-gram alone would raise perplexity (Stolcke 1998)."""
    p, q = words.probabilities, words.lower
    spare = np.maximum(1 - words.listed_mass, NEGLIGIBLE)[words.contexts]
    room = np.maximum(1 - words.lower_mass, NEGLIGIBLE)[words.contexts]
    new_backoff = (spare + p) / (room + q)  # the old one is spare / room
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        # The word itself now backs off, and the words that did so before get the new weight.
        change = p * np.log(new_backoff * q / p) + spare * np.log(new_backoff * room / spare)
        rise: Floats = np.expm1(-histories[words.contexts] * change)
    return rise


def _log_histories(trie: Trie, probabilities: Sliceable, space: Workspace) -> Sliceable:
    """Return the log10 probability of meeting each context."""
    logs = space.array(len(trie.first_child) - 1, np.float32)
    if trie.order > 1:
        words = log10(probabilities[trie.level(1)])
        words[START] = words[END]  # as many sentences start as end
        logs[trie.level(1)] = words
        for parents in trie.families_below(trie.order - 1):
            rows = trie.children(parents)
            before = np.repeat(logs[parents], trie.fanouts(parents))
            logs[rows] = before + log10(probabilities[rows])
    return logs


class _Draft:
    """A model whose dropped rows are only marked, and hold the probability that backing off gives.

    So the trie keeps every suffix until the end, and a lower-order probability is one look-up.
    """

    def __init__(self, ngrams: NgramCounts, probabilities: Sliceable) -> None:
        self.ngrams, self.trie, self.space = ngrams, ngrams.trie, ngrams.space
        self.probabilities = probabilities
        self.backoffs = self.space.array(len(self.trie.first_child) - 1, np.float32)
        self.is_kept: Sliceable | None = None
        """None while every row is kept."""

    def keep_only(self, is_wanted: Callable[[int, slice, Successors], Flags]) -> None:
        """Keep the unigrams, the wanted successors of each run of parents, and their contexts."""
        trie, is_kept = self.trie, self.space.array(len(self.trie), np.bool_)

        def decide(order: int, parents: slice, words: Successors) -> None:
            is_kept[trie.children(parents)] |= words.is_listed & is_wanted(order, parents, words)
            is_kept[parents] = (trie.child_totals(is_kept, parents) > 0) | (order == 2)

        if trie.order > 1:
            self._sweep(range(trie.order, 1, -1), decide)
            self.is_kept = is_kept

    def renormalize(self) -> None:
        def refit(order: int, parents: slice, words: Successors) -> None:
            rows = self.trie.children(parents)
            self.probabilities[rows], self.backoffs[parents] = words.renormalized()

        self._sweep(range(2, self.trie.order + 1), refit)

    def table(self) -> NgramTable:
        trie, numbers = self.trie, [self.probabilities, self.backoffs]
        if self.is_kept is not None:
            trie = _subtrie(trie, self.is_kept, self.space)
            numbers = [_kept(each, self.is_kept, self.space) for each in numbers]
        return NgramTable.of_probabilities(trie, *numbers)

    def _sweep(self, orders: range, visit: Callable[[int, slice, Successors], None]) -> None:
        """Visit the n-grams an order at a time, and within it a run of contexts at a time."""
        trie, suffixes = self.trie, self.ngrams.suffixes

        def visit_run(order: int, lower: Callable[[slice], Floats], parents: slice) -> None:
            rows = trie.children(parents)
            p, q = self.probabilities[rows].astype(float), lower(rows).astype(float)
            is_listed = self.is_kept is None or self.is_kept[rows]
            visit(order, parents, Successors(trie.fanouts(parents), p, q, is_listed))

        for order in track(orders, "pruning", len(orders)):
            contexts, rows = trie.level(order - 1), trie.level(order)
            lower = self.space.gathered(self.probabilities, contexts, suffixes, rows)
            parallel_each(partial(visit_run, order, lower), trie.families(contexts))
            del lower  # before the next order's is loaded


def _without_rare(
    ngrams: NgramCounts, probabilities: Sliceable, floors: dict[int, int]
) -> tuple[NgramCounts, Sliceable]:
    trie, counts, space = ngrams.trie, ngrams.counts, ngrams.space
    flags: Iterable[Flags] = (
        (counts[rows] > floor) | (order == 1)
        for order, floor in floors.items()
        for rows in pieces(trie.level(order))
    )
    is_kept = space.joined(flags, np.bool_)
    fewer = replace(
        ngrams, trie=_subtrie(trie, is_kept, space), counts=_kept(counts, is_kept, space)
    )
    return fewer, _kept(probabilities, is_kept, space)


def _kept(values: Sliceable, is_kept: Sliceable, space: Workspace) -> Sliceable:
    parts = parallel_map(lambda rows: values[rows][is_kept[rows]], pieces(slice(0, len(values))))
    return space.joined(parts, values.dtype)


def _subtrie(trie: Trie, is_kept: Sliceable, space: Workspace) -> Trie:
    """Return the trie of the kept rows, which include all unigrams and their own parents."""
    levels = map(trie.level, range(1, trie.order + 1))
    sizes = [sum(np.count_nonzero(is_kept[rows]) for rows in pieces(each)) for each in levels]
    fanouts = parallel_map(
        lambda parents: trie.child_totals(is_kept, parents)[is_kept[parents]],
        trie.families_below(trie.order),
    )
    return Trie.in_workspace(offsets(sizes), _kept(trie.words, is_kept, space), fanouts, space)
