"""N-gram counts, and what the smoothers derive from them. They may be on disk."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from lmapps.lm.count.counting import count_ngrams
from lmapps.lm.store.trie import MAX_ROWS, Finder, Trie
from lmapps.support.arrays import Flags, Ints
from lmapps.support.errors import InputError
from lmapps.support.scratch import Sliceable, Workspace, pieces
from lmapps.support.threads import parallel_each, parallel_map
from lmapps.text.vocabulary import END, START, UNKNOWN


@dataclass
class NgramCounts:
    """Every prefix and every suffix of a counted n-gram is counted too."""

    trie: Trie
    counts: Sliceable
    sentence_markers: bool = True
    open_vocabulary: bool = True
    """Whether `<unk>` is one of the words that a model predicts."""
    cut_off: bool = False
    """Whether rare n-grams were dropped before we saw them."""
    space: Workspace = Workspace()  # noqa: RUF009 (it is frozen)

    @classmethod
    def of_stream(cls, ids: Ints, size: int, order: int, markers: bool = True) -> NgramCounts:
        """Count, in memory, a stream of sentences that are each opened by START."""
        if len(ids) >= MAX_ROWS:
            raise InputError(f"a text in memory has at most {MAX_ROWS:,} tokens")
        starts = np.arange(len(ids), dtype=np.int32) if markers else np.flatnonzero(ids != START)
        return cls(*count_ngrams(np.append(ids, np.int32(START)), starts, size, order), markers)

    @cached_property
    def predicted(self) -> Flags:
        """Which words can come next. Their number is the V of the formulas."""
        flags = np.ones(self.trie.bounds[1], np.bool_)
        flags[[START, END, UNKNOWN]] = False, self.sentence_markers, self.open_vocabulary
        return flags

    @cached_property
    def suffixes(self) -> Sliceable:
        """For each row above the unigrams, the row of that n-gram less its first word."""
        trie = self.trie
        suffixes = self.space.array(len(trie), trie.first_child.dtype)
        for rows in pieces(slice(0, int(trie.bounds[:3][-1]))):
            suffixes[rows] = trie.words[rows]  # a bigram's suffix is its last word

        def link(find: Finder, parents: slice) -> None:
            rows = trie.children(parents)
            found = find(np.repeat(suffixes[parents], trie.fanouts(parents)), trie.words[rows])
            suffixes[rows] = np.maximum(found, suffixes[rows])

        for order in range(3, trie.order + 1):
            for find in trie.finders(order - 1, self.space):
                parallel_each(partial(link, find), trie.families(trie.level(order - 1)))
                del find  # before the next is loaded
        return suffixes

    def continuation_counts(self) -> Sliceable:
        """Replace each count below the top order by the number of distinct words seen before it.

        Nothing can precede `<s>`, so n-grams that begin with it keep their counts. Without
        markers, the start of a sentence counts as one more predecessor.
        """
        trie, counts, space, suffixes = self.trie, self.counts, self.space, self.suffixes
        adjusted = space.array(len(trie), counts.dtype)
        preceded = None if self.sentence_markers else space.array(len(trie), counts.dtype)

        def adjust(order: int) -> None:
            level, is_top = trie.level(order), order == trie.order
            if not is_top:
                space.tally(adjusted, level, suffixes, trie.level(order + 1))
            if is_top or preceded is None:
                for rows in pieces(level if is_top else trie.sentence_openers(order)):
                    adjusted[rows] = counts[rows]
            else:
                space.tally(preceded, level, suffixes, trie.level(order + 1), counts)
                for rows in pieces(level):
                    adjusted[rows] += counts[rows] > preceded[rows]

        parallel_each(adjust, range(1, trie.order + 1), threads=2)
        return adjusted

    def at_order(self, order: int, counts: Sliceable | None = None) -> Iterator[Ints]:
        """Yield one order's counts in pieces, less the `<s>` unigram, which is never predicted."""
        counts = self.counts if counts is None else counts
        for rows in pieces(self.trie.level(order)):
            yield counts[rows][self.predicted[rows]] if order == 1 else counts[rows]

    def counts_of_counts(self, order: int, up_to: int, counts: Sliceable | None = None) -> Ints:
        """Return how many n-grams occur r times, indexed by r."""
        totals = np.zeros(up_to + 1, np.int64)
        for piece in self.at_order(order, counts):
            totals += [np.count_nonzero(piece == times) for times in range(up_to + 1)]
        return totals

    def distinct_counts(self, order: int) -> tuple[Ints, Ints]:
        """Return every count above 0 that occurs, ascending, and how many n-grams have it."""
        found: Counter[int] = Counter()
        for r, n in parallel_map(partial(np.unique, return_counts=True), self.at_order(order)):
            found.update(dict(zip(r[r > 0].tolist(), n[r > 0].tolist(), strict=True)))
        r, n = np.array(sorted(found.items()), np.int64).reshape(-1, 2).T
        return r, n
