"""One trie of n-grams for all classes, and texts as counts of its rows."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lmapps.lm.classes.distinct import trie_of_stream
from lmapps.lm.store.lookup import NO_ROW, find_children
from lmapps.lm.store.trie import MAX_ROWS, Trie
from lmapps.support.arrays import Array, Floats, Ints, offsets
from lmapps.support.errors import InputError
from lmapps.support.instructions import choose, get, prefetch
from lmapps.support.kernels import kernel
from lmapps.support.threads import parallel_map
from lmapps.text.vocabulary import START

_BLOCK = 1 << 16  # positions that are tallied at a time
_LONG_STREAM = 1 << 23


class Tally(NamedTuple):
    """The parts of a CSR matrix. Making SciPy's takes longer than scoring a text."""

    data: Floats
    indices: Ints
    indptr: Ints


Counts = Tally | csr_array


@dataclass(frozen=True)
class NgramIndex:
    """Each text of a stream is one sentence. A column of the counts is a row of the trie.

    Without sentence markers, a second set of columns marks the n-grams that end a text.
    """

    trie: Trie
    sentence_markers: bool

    @classmethod
    def of_stream(cls, ids: Ints, size: int, order: int, markers: bool) -> NgramIndex:
        return cls(trie_of_stream(ids, size, order, markers), markers)

    @property
    def vocabulary_size(self) -> int:
        return int(self.trie.bounds[1])

    @property
    def width(self) -> int:
        return len(self.trie) * (1 if self.sentence_markers else 2)

    def tally(self, ids: Ints) -> Tally:
        """Return how often each text has each n-gram."""
        trie = self.trie
        finals = 0 if self.sentence_markers else len(trie)
        return Tally(*_tally(trie.addresses, ids, trie.order, finals))

    def counts(self, ids: Ints) -> csr_array:
        """Do `tally` for a stream of any length, in the shape (texts, width).

        To save memory, a long stream's counts are in the smallest type that holds them.
        """
        edges = np.append(np.flatnonzero(ids == START), len(ids))
        cuts = np.unique(edges[edges.searchsorted([*range(0, len(ids), _BLOCK), len(ids)])])
        item = np.min_scalar_type(np.diff(edges).max()) if len(ids) > _LONG_STREAM else np.float32
        most = self.trie.order * (len(ids) + len(edges))  # pages that stay unused cost nothing
        data, columns = np.empty(most, item), np.empty(most, np.int32)
        sizes, size = [np.zeros(0, np.int32)], 0
        for part in parallel_map(self.tally, (ids[start:end] for start, end in pairwise(cuts))):
            places = slice(size, size := size + len(part.data))
            if size > MAX_ROWS:
                raise InputError(f"the texts have over {MAX_ROWS:,} n-grams; lower the order")
            data[places], columns[places] = part.data, part.indices
            sizes.append(np.diff(part.indptr))
        firsts = offsets(np.concatenate(sizes)).astype(np.int32)
        return csr_array((data[:size], columns[:size], firsts), (len(edges) - 1, self.width))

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
    texts = used[np.argsort(labels[used], kind="stable")]
    edges, width = offsets(np.bincount(labels[used], minlength=classes)), counts.shape[1]
    parts = counts.data, counts.indices, counts.indptr
    return csr_array(_totals(*parts, texts, edges, weights.astype("f4"), width), (classes, width))


@kernel
def text_frequencies(columns: Ints, width: int) -> Ints:
    """Return how many texts have each n-gram. `bincount` would first copy all the columns."""
    frequencies = np.zeros(width, np.int32)
    for column in columns:
        frequencies[np.uint32(column)] += 1
    return frequencies


@kernel
def _totals(
    counts: Array, rows: Ints, firsts: Ints, texts: Ints, edges: Ints, weights: Floats, width: int
) -> tuple[Floats, Ints, Ints]:
    """Class c has the `texts[edges[c] : edges[c + 1]]`. SciPy's product would take two passes."""
    most = min(len(rows), (len(edges) - 1) * width) + 1
    data, columns = np.empty(most, np.float32), np.empty(most, np.int32)
    sums, new_firsts, size = np.zeros(width, np.float32), np.zeros(len(edges), np.int32), 0
    for label in range(len(edges) - 1):
        for text in texts[edges[label] : edges[label + 1]]:
            weight = weights[text]
            for at in range(firsts[text], firsts[text + 1] if weight > 0 else 0):
                prefetch(sums, get(rows, min(at + 24, len(rows) - 1)))
                row = np.uint32(get(rows, at))
                columns[np.uint32(size)] = row
                size += sums[row] == 0
                sums[row] += weight * np.float32(get(counts, at))
        for at in range(new_firsts[label], size):
            data[at], sums[columns[at]] = sums[columns[at]], 0
        new_firsts[label + 1] = size
    return data[:size].copy(), columns[:size].copy(), new_firsts


@kernel
def _tally(trie: Ints, ids: Ints, top: int, finals: int) -> tuple[Floats, Ints, Ints]:
    """Return the parts of a CSR matrix. Any columns for the ends of texts begin at `finals`."""
    rows, edges, texts = np.empty((top, len(ids)), np.int32), np.empty(len(ids) + 1, np.int32), 0
    for at, word in enumerate(ids):
        rows[0, at], edges[texts] = word, at
        texts += word == START
    edges[texts] = len(ids)
    for order in range(1, top):
        for at in range(len(ids)):
            rows[order, at] = rows[order - 1, at - 1] if at else NO_ROW
        find_children(trie, rows[order], ids)
    most = rows.size + top * texts
    data, columns = np.empty(most, np.float32), np.empty(most, np.int32)
    firsts = np.zeros(texts + 1, np.int32)
    longest = 1
    for text in range(texts):
        longest = max(longest, edges[text + 1] - edges[text])
    # A hash table of places in `columns`. Those of earlier texts and orders count as empty.
    places, size = np.full(16 * longest, -1, np.int32), 0
    for text in range(texts):
        mask = 1
        while mask < 8 * (edges[text + 1] - edges[text]):
            mask *= 2
        mask -= 1
        for order in range(len(rows)):
            first = size
            for row in rows[order, edges[text] : edges[text + 1]]:
                if row < 0:
                    continue
                slot = np.uint32((row * 0x9E3779B1 >> 20) & mask)
                while (places[slot] >= first) & (get(columns, max(places[slot], 0)) != row):
                    slot = np.uint32((slot + 1) & mask)
                is_new = places[slot] < first
                place = np.uint32(choose(is_new, size, places[slot]))
                columns[np.uint32(size)], data[np.uint32(size)], places[slot] = row, 0, place
                data[place] += 1
                size += is_new
        for row in rows[: top if finals else 0, edges[text + 1] - 1]:
            columns[size], data[size] = row + finals, 1
            size += row >= 0
        firsts[text + 1] = size
    return data[:size], columns[:size], firsts
