"""From labelled texts to a table of class models, by any of the smoothers."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from lmapps.lm.classes.forest import Forest
from lmapps.lm.classes.index import NgramIndex, by_position
from lmapps.lm.classes.table import Background, ClassTable
from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.scorer import LOG_PROB_FLOOR
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.lm.smoothing.base import Settings
from lmapps.support.arrays import Flags, Floats, Ints, offsets
from lmapps.support.errors import InputError

_GROUP_ENTRIES = 1 << 17  # classes are smoothed a group at a time, to bound the working arrays
_POOLED_PRIOR = 0.5  # added to each word's count
_FRACTIONAL = ("mle", "laplace", "additive", "witten-bell")


@dataclass(frozen=True)
class ClassTraining:
    """How to smooth the class models."""

    smoothing: str
    settings: Settings
    pools_unigrams: bool = False
    """Whether a class's unigrams back off to those of all the classes, not to a uniform choice."""
    open_vocabulary: bool = True
    prior_counts: Floats | None = None
    """For the vocabulary's first words, what is added to the counts beneath the unigrams."""

    def estimate(
        self,
        index: NgramIndex,
        class_counts: csr_array,
        ids: Ints,
        labels: Ints,
        background: Background | None = None,
    ) -> ClassTable:
        """Smooth `class_counts`. They are of the stream `ids`, whose texts have these `labels`."""
        trie, classes = index.trie, class_counts.shape[0]
        counts = class_counts.tocsc()[:, : len(trie)].tocsr()  # the quickest way to sort them too
        self._check_fractions(counts.data)
        whole = NgramCounts(trie, counts.data, index.sentence_markers, self.open_vocabulary)
        lowest = self._lowest_order(counts, whole.predicted)
        settings = replace(self.settings, vocabulary_size=int(whole.predicted.sum()))
        samples = _streams_by_class(ids, labels, classes) if self._fits_on_text else None

        steps, backoffs = np.zeros((2, counts.nnz), np.float32)
        bases = np.zeros(classes)
        for first, end in self._groups(counts, index.vocabulary_size):
            forest = Forest.of(index, counts[first:end], whole.predicted)
            if not forest.ngrams.predicted.any():
                continue  # a class with no words is left with the lowest order
            if samples:
                settings = replace(settings, sample=forest.words.searchsorted(samples[first]))
            own = forest.entries + counts.indptr[first]
            steps[own], backoffs[own], bases[first:end] = self._smoothed(
                forest, settings, lowest, end - first
            )

        def by_ngram(values: Floats) -> csr_array:
            matrix = csc_array((values, counts.indices, counts.indptr), counts.shape[::-1]).tocsr()
            matrix.eliminate_zeros()
            return matrix

        matrix = by_ngram(steps + backoffs)
        if background or not index.sentence_markers:
            matrix = vstack([matrix, by_ngram(-backoffs)], "csr")
        return ClassTable(index, matrix, bases, np.log(lowest), background)

    def _smoothed(
        self, forest: Forest, settings: Settings, lowest: Floats, classes: int
    ) -> tuple[Floats, Floats, Floats]:
        """Return each row's step and backoff weight, and each class's weight of `lowest`."""
        ngrams, trie = forest.ngrams, forest.ngrams.trie
        smoother = SMOOTHERS[self.smoothing](ngrams, settings)
        seen, unigrams = np.flatnonzero(ngrams.predicted), lowest[forest.words]
        types, weights = np.bincount(forest.owners[seen], minlength=classes), np.ones(classes)
        unigrams[seen], weights[types > 0] = smoother.estimate_unigrams(
            smoother.counts[trie.level(1)][seen], unigrams[seen], types[types > 0]
        )
        log_probs, backoffs = (_log(each[:]) for each in smoother.estimates(unigrams))

        size = smoother.vocabulary_size  # so that the floor is on an unseen word's probability
        bases = _log(weights / size) + np.log(size)
        steps, longer = np.zeros(len(trie)), slice(len(unigrams), len(trie))
        owners, words = forest.owners[seen], forest.words[seen]
        steps[seen] = log_probs[seen] - bases[owners] - _log(lowest[words])
        steps[longer] = log_probs[longer] - log_probs.take(ngrams.suffixes[longer])
        steps[longer] -= np.repeat(backoffs, np.diff(trie.first_child))
        return steps, np.pad(backoffs, (0, len(trie) - len(backoffs))), bases

    def _lowest_order(self, counts: csr_array, is_predicted: Flags) -> Floats:
        """Return P(word) beneath the unigrams. For a word that is never predicted, it is 1."""
        amounts = np.full(len(is_predicted), _POOLED_PRIOR)
        if self.prior_counts is not None:
            amounts[: len(self.prior_counts)] += self.prior_counts
        if self.pools_unigrams:
            is_word = counts.indices < len(amounts)
            amounts += np.bincount(counts.indices[is_word], counts.data[is_word], len(amounts))
        return np.where(is_predicted, amounts / amounts[is_predicted].sum(), 1)

    def _groups(self, counts: csr_array, words: int) -> list[tuple[int, int]]:
        """A smoother that fits its parameters fits them to one class at a time."""
        fits_on_counts = SMOOTHERS[self.smoothing].needs_low_counts and not self.settings.discount
        firsts = np.arange(counts.shape[0])
        if not (fits_on_counts or self._fits_on_text):
            work = counts.indptr[:-1] + firsts * (words // 16)  # a forest lists each class's words
            firsts = np.unique(work // _GROUP_ENTRIES, return_index=True)[1]
        return list(pairwise([*firsts.tolist(), counts.shape[0]]))

    @property
    def _fits_on_text(self) -> bool:
        return "heldout" in SMOOTHERS[self.smoothing].parameters and self.settings.lambdas is None

    def _check_fractions(self, counts: Floats) -> None:
        has_fixed_discount = self.smoothing == "absolute" and self.settings.discount
        if not (has_fixed_discount or self.smoothing in _FRACTIONAL) and (counts % 1).any():
            raise InputError(
                f"{self.smoothing} needs whole sample weights; {', '.join(_FRACTIONAL)} do not,"
                " nor does absolute with a discount"
            )


def _streams_by_class(ids: Ints, labels: Ints, classes: int) -> list[Ints]:
    owners = by_position(labels, ids)
    ends = offsets(np.bincount(owners, minlength=classes))[1:-1]
    return np.split(ids[np.argsort(owners, kind="stable")], ends)


def _log(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        logs: Floats = np.maximum(np.log(values, dtype=float), LOG_PROB_FLOOR * np.log(10))
    return logs
