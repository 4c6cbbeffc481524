"""One trie of n-grams for all classes, and texts as counts of its rows."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.store.trie import Trie
from lmapps.support.arrays import Array, Floats, Ints
from lmapps.support.kernels import kernel
from lmapps.text.vocabulary import START


@dataclass(frozen=True)
class NgramIndex:
    """Each text of a stream is one sentence. A column of the counts is a row of the trie.

    Without sentence markers, a second set of columns marks the n-grams that end a text.
    """

    trie: Trie
    sentence_markers: bool

    @classmethod
    def of_stream(cls, ids: Ints, size: int, order: int, markers: bool) -> "NgramIndex":
        return cls(NgramCounts.of_stream(ids, size, order, markers).trie, markers)

    @property
    def vocabulary_size(self) -> int:
        return int(self.trie.bounds[1])

    @property
    def width(self) -> int:
        return len(self.trie) * (1 if self.sentence_markers else 2)

    def counts(self, ids: Ints) -> csr_array:
        """Return how often each text has each n-gram, in the shape (texts, width)."""
        edges = np.append(np.flatnonzero(ids == START), len(ids))
        rows = np.array(self.trie.walk(ids))
        if not self.sentence_markers:
            finals = np.full_like(rows, -1)
            finals[:, edges[1:] - 1] = self.as_finals(rows[:, edges[1:] - 1])
            rows = np.vstack([rows, finals])
        return csr_array(_tally(rows, edges), (len(edges) - 1, self.width))

    def as_finals(self, rows: Ints) -> Ints:
        return np.where(rows < 0, rows, rows + len(self.trie))

    def words(self, column: int) -> Ints:
        row = column % len(self.trie)
        order = int(self.trie.bounds.searchsorted(row, "right"))
        words: Ints = self.trie.ngrams(order, np.array([row]))[0]
        return words


def by_position(by_text: Array, ids: Ints) -> Array:
    """Repeat each text's value for all its positions in a stream."""
    return np.repeat(by_text, np.diff(np.flatnonzero(ids == START), append=len(ids)))


def totals_by_class(counts: csr_array, labels: Ints, weights: Floats, classes: int) -> csr_array:
    """Add up the weighted counts of each class's texts."""
    used = np.flatnonzero(weights)
    places = labels[used].astype(np.int32), used.astype(np.int32)
    return csr_array((weights[used].astype(np.float32), places), (classes, len(labels))) @ counts


@kernel
def _tally(rows: Ints, edges: Ints) -> tuple[Floats, Ints, Ints]:
    """Return the parts of a CSR matrix, from the row at each order and position."""
    data, columns = np.empty(rows.size, np.float32), np.empty(rows.size, np.int32)
    firsts = np.zeros(len(edges), np.int32)
    longest = 1
    for text in range(len(edges) - 1):
        longest = max(longest, edges[text + 1] - edges[text])
    # A hash table of places in `columns`. Those of earlier texts and orders count as empty.
    places, size = np.full(4 * longest, -1, np.int32), 0
    for text in range(len(edges) - 1):
        mask = 1
        while mask < 2 * (edges[text + 1] - edges[text]):
            mask *= 2
        mask -= 1
        for order in range(len(rows)):
            first = size
            for row in rows[order, edges[text] : edges[text + 1]]:
                if row < 0:
                    continue
                slot = (row * 0x9E3779B1 >> 20) & mask
                while places[slot] >= first and columns[places[slot]] != row:
                    slot = (slot + 1) & mask
                if places[slot] < first:
                    places[slot], columns[size], data[size] = size, row, 0
                    size += 1
                data[places[slot]] += 1
        firsts[text + 1] = size
    return data[:size], columns[:size], firsts
