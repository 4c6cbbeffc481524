"""N-gram counts, from text or from count files."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from lmapps.lm.lookup import NO_ROW
from lmapps.lm.trie import MAX_ROWS, Trie, count_ngrams, trie_of
from lmapps.support.arrays import Flags, Ints
from lmapps.support.errors import InputError
from lmapps.support.threads import parallel_each
from lmapps.text.vocabulary import END, START, UNKNOWN


@dataclass
class NgramCounts:
    trie: Trie
    counts: Ints
    sentence_markers: bool = True
    open_vocabulary: bool = True
    """Whether `<unk>` is one of the words that a model predicts."""
    cut_off: bool = False
    """Whether rare n-grams were dropped before we saw them."""

    @classmethod
    def of_stream(cls, ids: Ints, size: int, order: int, markers: bool = True) -> "NgramCounts":
        """Count a stream of sentences, each opened by START."""
        if len(ids) >= MAX_ROWS:
            raise InputError(f"a corpus has at most {MAX_ROWS:,} tokens")
        starts = np.arange(len(ids), dtype=np.int32) if markers else np.flatnonzero(ids != START)
        return cls(*count_ngrams(np.append(ids, np.int32(START)), starts, size, order), markers)

    @classmethod
    def of_lists(cls, lists: Iterable[tuple[Ints, Ints]], size: int, order: int) -> "NgramCounts":
        """Total matrices of n-grams and their counts. Missing lower orders are derived."""
        lists = list(lists)
        trie = trie_of([ngrams for ngrams, _ in lists], size, order, with_suffixes=True)
        counts = np.zeros(len(trie), np.int64)
        for ngrams, amounts in lists:
            found = trie.find(ngrams)
            np.add.at(counts, found[found != NO_ROW], amounts[found != NO_ROW])
        result = cls(trie, counts)
        for lower in range(order - 1, 0, -1):
            rows, longer = trie.level(lower), trie.level(lower + 1)
            for ends in (
                trie.parents_of(np.arange(longer.start, longer.stop)),
                result.suffixes[longer],
            ):
                implied = np.zeros(rows.stop - rows.start, np.int64)
                np.add.at(implied, ends - rows.start, counts[longer])
                np.maximum(counts[rows], implied, out=counts[rows])
        result.sentence_markers = bool(counts[END])
        top = counts[trie.level(order)]
        result.cut_off = not (top == 1).any()
        return result

    @cached_property
    def predicted(self) -> Flags:
        """Which words can come next. Their number is the V of the formulas."""
        flags = np.ones(self.trie.bounds[1], np.bool_)
        flags[[START, END, UNKNOWN]] = False, self.sentence_markers, self.open_vocabulary
        return flags

    @cached_property
    def suffixes(self) -> Ints:
        """For each row above the unigrams, the row of that n-gram less its first word."""
        trie = self.trie
        suffixes = trie.words.copy()  # a bigram's suffix is its last word

        def link(order: int, parents: slice) -> None:
            rows = trie.children(parents)
            shorter_contexts = np.repeat(suffixes[parents], trie.fanouts(parents))
            suffixes[rows] = trie.child(order - 1, shorter_contexts, trie.words[rows])

        for order in range(3, trie.order + 1):
            parallel_each(partial(link, order), trie.families(trie.level(order - 1)))
        return suffixes

    def continuation_counts(self) -> Ints:
        """Replace each count below the top order by the number of distinct words seen before it.

        Nothing can precede `<s>`, so n-grams that begin with it keep their counts. Without
        markers, the start of a sentence counts as one more predecessor.
        """
        adjusted, suffixes = self.counts.copy(), self.suffixes

        def adjust(order: int) -> None:
            rows, longer = self.trie.level(order), self.trie.level(order + 1)
            adjusted[rows] = 0
            np.add.at(adjusted, suffixes[longer], adjusted.dtype.type(1))
            if self.sentence_markers:
                openers = self.trie.sentence_openers(order)
                adjusted[openers] = self.counts[openers]
            else:
                preceded = np.bincount(suffixes[longer], self.counts[longer], rows.stop)[rows]
                adjusted[rows] += self.counts[rows] > preceded

        parallel_each(adjust, range(1, self.trie.order))
        return adjusted

    def at_order(self, order: int, counts: Ints | None = None) -> Ints:
        """Return one order's counts, leaving out the `<s>` unigram, which is never predicted."""
        level = (self.counts if counts is None else counts)[self.trie.level(order)]
        return level[self.predicted] if order == 1 else level


def counts_of_counts(counts: Ints, up_to: int) -> Ints:
    """Return how many n-grams occur r times, indexed by r."""
    return np.array([np.count_nonzero(counts == times) for times in range(up_to + 1)])
