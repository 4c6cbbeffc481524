"""How a project uses words: the n-grams of its prose, and the words of its code."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from lmapps.correct.judge.identifiers import identifier_words
from lmapps.correct.passage import Passage
from lmapps.lm.count.counting import count_ngrams
from lmapps.support.arrays import Ints, rank_in_runs
from lmapps.text.vocabulary import START, Vocabulary, mark_sentences

ORDER = 3
_MOST_FROM_ONE_FILE = 3  # of one identifier: a file repeats its own, right or wrong
_NOTHING: Ints = np.zeros(0, np.int32)


class Wording(NamedTuple):
    """What one file adds to its project, as ids of the project's vocabulary."""

    sentences: Ints
    """Each between START and END."""
    identifiers: Ints

    @classmethod
    def of_prose(cls, vocabulary: Vocabulary, passages: Iterable[Passage]) -> Wording:
        sentences, identifiers = [_NOTHING], [_NOTHING]
        for passage in passages:
            sentences.append(mark_sentences(vocabulary.add(passage.prepared), True))
            if passage.text != passage.view:
                identifiers.append(identifier_words(vocabulary, passage.text, passage.view))
        return cls(np.concatenate(sentences), _few_of_each(np.concatenate(identifiers)))

    @classmethod
    def of_code(cls, vocabulary: Vocabulary, text: str) -> Wording:
        return cls(_NOTHING, _few_of_each(identifier_words(vocabulary, text)))


class Usage:
    """Counts by the ids of `vocabulary`. A sentence that is repeated counts once."""

    def __init__(self, vocabulary: Vocabulary, wordings: Sequence[Wording]) -> None:
        self.vocabulary, size = vocabulary, len(vocabulary)
        ids = np.concatenate([*(each.sentences for each in wordings), np.array([START], np.int32)])
        starts = _in_distinct_sentences(ids)
        self.length = len(starts)
        self.trie, self.counts = count_ngrams(ids, starts, size, ORDER)
        pairs = self.trie.level(2)
        self.settings: Ints = np.bincount(
            self.trie.words[pairs], self.trie.fanouts(pairs), size
        ).astype(np.int32)
        """Between how many different pairs of neighbours each word stands."""
        identifiers = np.concatenate([_NOTHING, *(each.identifiers for each in wordings)])
        self.in_code: Ints = np.bincount(identifiers, minlength=size)

    @classmethod
    def of(cls, files: Iterable[Iterable[Passage]]) -> Usage:
        vocabulary = Vocabulary()
        return cls(vocabulary, [Wording.of_prose(vocabulary, prose) for prose in files])


def _few_of_each(ids: Ints) -> Ints:
    ids = np.sort(ids)
    few: Ints = ids[rank_in_runs(ids) < _MOST_FROM_ONE_FILE]
    return few


def _in_distinct_sentences(ids: Ints) -> Ints:
    """Return the positions of each sentence's first copy. A last START closes `ids`."""
    firsts = np.flatnonzero(ids == START)
    pairs = (ids[:-1].astype(np.uint64) << 32 | ids[1:].astype(np.uint64)) * 0x9E3779B97F4A7C15
    hashes = np.add.reduceat((pairs ^ pairs >> 29) * 0xBF58476D1CE4E5B9, firsts[:-1])
    is_first = np.zeros(len(hashes), np.bool_)
    is_first[np.unique(hashes, return_index=True)[1]] = True
    return np.flatnonzero(np.repeat(is_first, np.diff(firsts)))
