"""One table of n-grams for all classes, and texts as counts of its rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from lmapps.apps.classify.unspaced import closed_up, spaced_out
from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.store.trie import Trie
from lmapps.support.arrays import Floats, Ints, offsets
from lmapps.support.kernels import kernel
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import START, UNKNOWN, Vocabulary, mark_sentences

_BATCH_LENGTH = 1 << 18


@dataclass(frozen=True)
class Reading:
    """How a text becomes tokens. Each text is one sentence."""

    tokenizer: Tokenizer
    order: int
    sentence_markers: bool = True
    skip_unknown: bool = False
    length: int | None = None
    """Only this many characters are read."""
    splits_unspaced: bool = False
    """Whether each character of a script without spaces, such as Chinese, is a word."""

    def learn(self, texts: Sequence[str], vocabulary: Vocabulary) -> Ints:
        """Return the texts as a stream of ids, adding their words to `vocabulary`."""
        streams = (vocabulary.add(block) for block in self._prepared(texts))
        return self._joined([mark_sentences(each, self.sentence_markers) for each in streams])

    def encode(self, texts: Sequence[str], vocabulary: Vocabulary) -> Ints:
        return self._joined(
            [vocabulary.encode(block, self.sentence_markers) for block in self._prepared(texts)]
        )

    def _prepared(self, texts: Sequence[str]) -> Iterator[bytes]:
        texts = [text[: self.length] for text in texts] if self.length else texts
        texts = list(map(spaced_out, texts)) if self.splits_unspaced else texts
        return (self.tokenizer.prepare_sentences(texts[part]) for part in batches(texts))

    def _joined(self, streams: list[Ints]) -> Ints:
        ids = np.concatenate([np.zeros(0, np.int32), *streams])
        return ids[ids != UNKNOWN] if self.skip_unknown else ids


def batches(texts: Sequence[str], classes: int = 0) -> Iterator[slice]:
    """Cut texts into runs whose work stays in the cache, counting their scores too."""
    overhead = max(200, classes)
    ends = offsets([len(text) + overhead for text in texts])[:-1] // _BATCH_LENGTH
    return (
        slice(*pair)
        for pair in pairwise([*np.unique(ends, return_index=True)[1].tolist(), len(texts)])
    )


@dataclass(frozen=True)
class NgramIndex:
    reading: Reading
    vocabulary: Vocabulary
    trie: Trie

    @classmethod
    def of(cls, reading: Reading, vocabulary: Vocabulary, ids: Ints) -> "NgramIndex":
        counted = NgramCounts.of_stream(
            ids, len(vocabulary), reading.order, reading.sentence_markers
        )
        return cls(reading, vocabulary, counted.trie)

    def counts(self, ids: Ints) -> csr_array:
        """Return how often each text of a stream has each row.

        Without sentence markers, a second set of columns marks the rows that end the text.
        """
        edges = np.append(np.flatnonzero(ids == START), len(ids))
        rows = np.array(self.trie.walk(ids))
        if not self.reading.sentence_markers:
            finals, lasts = np.full_like(rows, -1), rows[:, edges[1:] - 1]
            finals[:, edges[1:] - 1] = np.where(lasts < 0, -1, lasts + len(self.trie))
            rows = np.vstack([rows, finals])
        data, columns, firsts = _tally(rows, edges)
        return csr_array((data, columns, firsts), (len(edges) - 1, self.width))

    @property
    def width(self) -> int:
        return len(self.trie) * (1 if self.reading.sentence_markers else 2)

    @cached_property
    def parents(self) -> Ints:
        """Each row's context, or -1 for a unigram."""
        fanouts = np.append(self.trie.bounds[1], np.diff(self.trie.first_child))
        return np.repeat(np.arange(-1, len(fanouts) - 1, dtype=np.int32), fanouts)

    @cached_property
    def suffixes(self) -> Ints:
        return np.asarray(NgramCounts(self.trie, np.zeros(0, np.int32)).suffixes)

    def spelled(self, row: int) -> str:
        row %= len(self.trie)
        order = int(self.trie.bounds.searchsorted(row, "right"))
        words = self.trie.ngrams(order, np.array([row]))[0]
        text = self.reading.tokenizer.join(self.vocabulary[word] for word in words)
        return closed_up(text) if self.reading.splits_unspaced else text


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
