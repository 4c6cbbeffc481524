"""A trie of words' letters, for searches that spell a word as they go."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lmapps.lm.count.counting import count_ngrams
from lmapps.lm.store.lookup import NO_ROW
from lmapps.support.arrays import Floats, Ints, offsets, read_only
from lmapps.support.instructions import choose, count_up_to, get
from lmapps.support.kernels import inline
from lmapps.text.words import code_points

OPENING, CLOSING = "\x02", "\x03"  # the edges of a word
ROOT, CLOSE = ord(OPENING), ord(CLOSING)
_WAYS = 16  # one instruction compares this many letters


class WordTrie(NamedTuple):
    """Each word is a path from the row ROOT, through its letters, to one whose letter is CLOSE."""

    letters: Ints
    first_child: Ints
    priors: Floats
    """The lowest cost of any word below each row."""
    closed_words: Ints
    """The word that a CLOSE row completes."""

    @classmethod
    def of(cls, words: Sequence[str], ids: Ints, costs: Floats) -> WordTrie:
        """Of words that are spelled alike, the last is kept."""
        text = "".join([f"{OPENING}{word}{CLOSING}\0" for word in words])
        codes = code_points(text + "\0").astype(np.int32)
        lengths = np.fromiter(map(len, words), np.int64, len(words)) + 3
        starts = offsets(lengths)[:-1]
        trie, _ = count_ngrams(codes, starts, ROOT + 1, int(lengths.max(initial=3)))

        rows = codes[starts]
        for order in range(2, trie.order + 1):
            going = np.flatnonzero(lengths > order)
            rows[going] = trie.child(rows[going], codes[starts[going] + order - 1])
        closed_words, priors = np.zeros(len(trie), np.int32), np.full(len(trie), np.inf, np.float32)
        closed_words[rows], priors[rows] = ids, costs
        for order in range(trie.order - 1, 0, -1):
            parents = trie.level(order)
            owners = np.repeat(np.arange(parents.start, parents.stop), trie.fanouts(parents))
            np.minimum.at(priors, owners, priors[trie.level(order + 1)])
        return cls(
            read_only(trie.words), trie.first_child, read_only(priors), read_only(closed_words)
        )


@inline
def child(trie: WordTrie, row: int, letter: int) -> int:
    """Return the row that `letter` leads to, or NO_ROW."""
    if row == NO_ROW:
        return NO_ROW
    low, high = np.int64(get(trie.first_child, row)), np.int64(get(trie.first_child, row + 1))
    while high - low > _WAYS:
        middle = (low + high) >> 1
        is_later = get(trie.letters, middle) <= letter
        low, high = choose(is_later, middle, low), choose(is_later, high, middle)
    place = count_up_to(trie.letters, low, high - low, letter)
    found = max(low + place - 1, 0)
    return int(choose((place > 0) & (get(trie.letters, found) == letter), found, NO_ROW))
