"""Make a model smaller by dropping n-grams. Backoffs are then recomputed."""

from collections.abc import Callable, Sequence

import numpy as np

from lmapps.lm.table import NEGLIGIBLE, NgramTable, padded
from lmapps.support.arrays import Flags, Ints, exp10
from lmapps.support.progress import track
from lmapps.support.threads import parallel_map
from lmapps.text.vocabulary import END, START


def prune_by_count(table: NgramTable, counts: Ints, thresholds: Sequence[int]) -> NgramTable:
    """Drop n-grams seen at most `thresholds[order - 1]` times. The last threshold repeats."""

    def is_frequent(order: int, parents: slice) -> Flags:
        return counts[table.trie.children(parents)] > thresholds[min(order, len(thresholds)) - 1]

    return _prune(table, is_frequent)


def prune_by_entropy(table: NgramTable, threshold: float) -> NgramTable:
    """Drop n-grams that raise perplexity by a share below `threshold` (Stolcke 1998)."""

    def matters(order: int, parents: slice) -> Flags:
        trie = table.trie
        rows, fanouts = trie.children(parents), trie.fanouts(parents)
        contexts = np.repeat(np.arange(len(fanouts)), fanouts)
        histories = trie.ngrams(order - 1, parents)
        log_history = table.scores(padded(histories).ravel()).reshape(-1, order).sum(axis=1)
        log_history[histories[:, 0] == START] += table.log_probs[END]  # as many start as end

        p = exp10(table.log_probs[rows])
        lower = exp10(table.last_word_scores(trie.ngrams(order, rows)[:, 1:]))
        spare, room = (
            np.maximum(1 - np.bincount(contexts, seen, len(fanouts)), NEGLIGIBLE)[contexts]
            for seen in (p, lower)
        )
        new_backoff = (spare + p) / (room + lower)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            change = p * np.log(new_backoff * lower / p) + spare * np.log(
                new_backoff * room / spare
            )
            keep: Flags = ~(np.expm1(-exp10(log_history)[contexts] * change) < threshold)
        return keep

    return _prune(table, matters)


def _prune(table: NgramTable, wanted: Callable[[int, slice], Flags]) -> NgramTable:
    """Keep the unigrams, the wanted children of each run of parents, and all their contexts."""
    trie = table.trie
    keep = np.zeros(len(trie), np.bool_)
    keep[trie.level(1)] = True
    for order in track(range(trie.order, 1, -1), "pruning", trie.order - 1):
        families = list(trie.families(trie.level(order - 1)))
        verdicts = parallel_map(lambda parents, n=order: wanted(n, parents), families)  # type: ignore[misc]
        for parents, verdict in zip(families, verdicts, strict=True):
            rows = trie.children(parents)
            keep[rows] |= verdict
            contexts = np.repeat(np.arange(parents.start, parents.stop), trie.fanouts(parents))
            keep[contexts[keep[rows]]] = True
    if keep.all():
        return table
    return NgramTable.normalized(trie.subset(keep), table.log_probs[keep])
