"""A hash index beside a model's trie, made in memory once enough text has been scored."""

import threading

import numpy as np

from lmapps.lm.store.hashing import BUCKET, insert
from lmapps.lm.store.trie import MAX_ROWS, Trie
from lmapps.support.arrays import Floats, Ints
from lmapps.support.memory import safe_memory

_LOAD = 0.7
_ENTRY_BYTES = 16
# Entering an n-gram takes about as long as the index then saves on this many characters.
_CHARACTERS_AN_NGRAM = 3
_FEWEST_NGRAMS = 1 << 18  # a smaller trie stays in the processor's cache


class HashIndex:
    """Scores are the same with it and without, so it can arrive while other threads are scoring."""

    def __init__(self, trie: Trie, log_probs: Floats, backoffs: Floats) -> None:
        self._trie, self._log_probs, self._backoffs = trie, log_probs, backoffs
        self._words = int(trie.bounds[1])
        buckets = int((len(trie) - self._words) / _LOAD) // BUCKET + 1
        self._entries = self._words + -self._words % BUCKET + buckets * BUCKET
        self._to_go = len(trie) * _CHARACTERS_AN_NGRAM
        self.is_awaited = len(trie) >= _FEWEST_NGRAMS
        """Whether `count` may yet build it."""
        self._lock = threading.Lock()
        self.address = np.array([0, 2 * self._entries], np.int64)
        """A table of `addresses` for the cells, in which the address is 0 until they are ready."""

    @property
    def is_built(self) -> bool:
        return bool(self.address[0])

    @property
    def size(self) -> int:
        """In bytes, once built."""
        return self._entries * _ENTRY_BYTES

    def count(self, characters: int) -> None:
        """Note that this much text is being scored, and build once that would have paid."""
        self._to_go -= characters
        if self._to_go < 0 and self.is_awaited:
            self.build()

    def build(self) -> bool:
        """Build now, unless memory is short. Return whether there is an index."""
        self.is_awaited = False
        with self._lock:
            if not self.is_built and self._entries <= MAX_ROWS and 2 * self.size <= safe_memory():
                self._cells = self._filled()
                self.address[0] = self._cells.ctypes.data
        return self.is_built

    def _filled(self) -> Ints:
        trie, line = self._trie, BUCKET * _ENTRY_BYTES
        memory = np.zeros(self.size + line, np.uint8)
        cells = memory[-memory.ctypes.data % line :][: self.size].view(np.int64)
        unigrams, backoffs = cells.view(np.float32).reshape(-1, 4), self._backoffs[: self._words]
        unigrams[: self._words, 2] = self._log_probs[: self._words]
        unigrams[: len(backoffs), 3] = backoffs
        entries = np.zeros((len(self._backoffs), 2), np.int32)  # with hashes, for the contexts
        entries[: len(backoffs)] = np.arange(len(backoffs))[:, None]
        for parents in trie.families_below(trie.order):
            rows = trie.children(parents)
            contexts = np.repeat(entries[parents], trie.fanouts(parents), axis=0)
            ngrams = trie.words[rows], self._log_probs[rows], self._backoffs[rows]
            added = insert(cells, self._words, contexts, *ngrams)
            if rows.stop <= len(entries):
                entries[rows] = added
        return cells
