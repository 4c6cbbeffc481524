"""Several classes' counts side by side, in the form that smoothers take for one model.

Each class gets its own copy of every word that it has seen. The classes then share no n-gram, so
smoothing the whole smooths each of them apart.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lmapps.lm.classes.index import NgramIndex
from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.store.trie import Trie
from lmapps.support.arrays import Flags, Ints, offsets, ranges


@dataclass(frozen=True)
class _ForestTrie(Trie):
    """An order has two sections: the n-grams that open a sentence, and the rest."""

    sections: Ints

    def sentence_openers(self, order: int) -> slice:
        return slice(*self.sections[2 * order - 2 : 2 * order].tolist())


class Forest(NamedTuple):
    ngrams: NgramCounts
    entries: Ints
    """Each row's place among the entries of the classes' counts."""
    owners: Ints
    """Each unigram's class."""
    words: Ints
    """Each unigram's word, in the vocabulary that the classes share."""

    @classmethod
    def of(cls, index: NgramIndex, class_counts: csr_array, is_predicted: Flags) -> Forest:
        """Sort the entries of `class_counts` by section, then by class, then as in the index."""
        shared, classes = index.trie, class_counts.shape[0]
        openers = [shared.sentence_openers(order) for order in range(1, shared.order + 1)]
        cuts = np.array([*(at for each in openers for at in (each.start, each.stop)), len(shared)])
        class_keys = np.arange(classes) << 32
        keys = np.repeat(class_keys, np.diff(class_counts.indptr)) | class_counts.indices
        edges = keys.searchsorted(cuts[:, None] | class_keys)
        sizes = np.diff(edges, axis=0)
        entries, sections = ranges(edges[:-1].ravel(), sizes.ravel()), offsets(sizes.sum(axis=1))
        bounds, rows = sections[::2].copy(), class_counts.indices[entries]

        # A run is one class's part of one section. Its children are two sections on.
        runs = np.repeat(np.arange(sizes.size), sizes.ravel())
        keys, parents, unigrams = runs << 32 | rows, slice(bounds[-2]), slice(bounds[1])
        children = (runs[parents] + 2 * classes) << 32 | shared.first_child[rows[parents]]
        first_child = np.append(keys.searchsorted(children), len(keys))
        owners = np.repeat(np.tile(np.arange(classes), len(sizes)), sizes.ravel())
        copies = np.empty((classes, index.vocabulary_size), np.int32)
        copies[owners[unigrams], rows[unigrams]] = np.arange(bounds[1])
        last_words = copies.take(owners * index.vocabulary_size + shared.words.take(rows))

        trie = _ForestTrie(bounds, last_words, first_child.astype("i4"), sections)
        counts = class_counts.data[entries]
        is_whole = (counts == np.rint(counts)).all()
        counts = counts.astype(int if is_whole else float)
        ngrams = NgramCounts(trie, counts, index.sentence_markers)
        ngrams.predicted = is_predicted[rows[unigrams]]
        return cls(ngrams, entries, owners[unigrams], rows[unigrams])
