"""A backoff model for each class, all held in one sparse matrix.

A backoff score is a sum: each n-gram that a class has seen adds the step from its backed-off
probability to its own, and each context adds its backoff weight. So one product of a text's
n-gram counts with one matrix scores it under every class.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.sparse import csc_array, csr_array, vstack

from lmapps.apps.classify.ngrams import NgramIndex
from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.smoothing.base import Block
from lmapps.lm.training import Training
from lmapps.support.arrays import Floats, Ints, offsets, ranges, run_starts
from lmapps.support.errors import InputError
from lmapps.support.instructions import get, prefetch
from lmapps.support.kernels import kernel
from lmapps.text.vocabulary import START

DISCOUNT = 0.9
_GROUP_ENTRIES = 1 << 19  # classes are smoothed a group at a time, to bound the working arrays
_LOWEST_LOG_PROB = -30.0  # stands for log10 0, so that classes can still be compared
_FRACTIONAL = ("mle", "laplace", "additive", "witten-bell")


@dataclass(frozen=True)
class ClassModels:
    """All in natural logarithms."""

    steps: csr_array
    """A line for each n-gram, a column for each class."""
    bases: Floats
    """What each class adds for any token."""
    shared: Floats
    """What each word adds for any class."""

    def log_likelihoods(self, counts: csr_array) -> tuple[Floats, Floats]:
        """Return a line of the classes' scores for each text, and its number of tokens."""
        steps = self.steps
        scores, tokens = _sum_steps(
            counts.data,
            counts.indices,
            counts.indptr,
            steps.data,
            steps.indices,
            steps.indptr,
            self.shared,
            len(self.bases),
        )
        return scores + np.outer(tokens, self.bases), tokens


@kernel
def _sum_steps(
    counts: Floats,
    rows: Ints,
    firsts: Ints,
    steps: Floats,
    owners: Ints,
    first_step: Ints,
    shared: Floats,
    classes: int,
) -> tuple[Floats, Floats]:
    """SciPy would build the product as a sparse matrix, in two passes; it is dense."""
    scores, tokens = np.zeros((len(firsts) - 1, classes)), np.zeros(len(firsts) - 1)
    for text in range(len(tokens)):
        line, common = scores[text], 0.0
        for at in range(firsts[text], firsts[text + 1]):
            prefetch(first_step, get(rows, min(at + 16, len(rows) - 1)))
            soon = get(first_step, get(rows, min(at + 8, len(rows) - 1)))
            prefetch(steps, soon)
            prefetch(owners, soon)
            row, count = rows[at], counts[at]
            if START < row < len(shared):
                tokens[text] += count
                common += count * shared[row]
            for entry in range(first_step[row], first_step[row + 1]):
                line[np.uint32(get(owners, entry))] += count * get(steps, entry)
        for label in range(classes):
            line[label] += common
    return scores, tokens


def _matrix(
    index: NgramIndex, steps: Floats, backoffs: Floats, rows: Ints, firsts: Ints
) -> csr_array:
    """Gather the classes' entries, which begin at `firsts`."""
    shape = len(index.trie), len(firsts) - 1
    matrix = csc_array((steps + backoffs, rows, firsts), shape).tocsr()
    if not index.reading.sentence_markers:  # a text's last n-grams are nothing's context
        matrix = vstack([matrix, csc_array((-backoffs, rows, firsts), shape)], "csr")
    return matrix


def discounted_models(index: NgramIndex, class_counts: csr_array) -> ClassModels:
    """Smooth all classes by absolute discounting, down to their pooled unigrams."""
    class_counts.sort_indices()
    rows, firsts, size = class_counts.indices, class_counts.indptr, len(index.vocabulary)
    pooled = np.bincount(rows[rows < size], class_counts.data[rows < size], size) + 0.5
    pooled[START] = 0
    pooled /= pooled.sum()

    steps, log_backoffs = np.zeros((2, len(rows)), np.float32)
    bases = np.zeros(len(firsts) - 1)
    groups = np.unique(firsts[:-1] // _GROUP_ENTRIES, return_index=True)[1]
    for first, end in pairwise([*groups, len(bases)]):
        entries = slice(firsts[first], firsts[end])
        smoothed = _discounted(index, class_counts[first:end], pooled)
        steps[entries], log_backoffs[entries], bases[first:end] = smoothed
    pooled[START] = 1
    return ClassModels(_matrix(index, steps, log_backoffs, rows, firsts), bases, np.log(pooled))


def _discounted(
    index: NgramIndex, class_counts: csr_array, pooled: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return each entry's step and log backoff weight, and each class's base."""
    classes = class_counts.shape[0]
    rows, counts = class_counts.indices, class_counts.data.astype(np.float64)
    owners = np.repeat(np.arange(classes, dtype=np.int64), np.diff(class_counts.indptr))
    keys = owners << 32 | rows
    probabilities, steps, log_backoffs = np.zeros((3, len(rows)))
    bases = np.zeros(classes)
    edges = keys.searchsorted(
        (np.arange(classes)[:, None] << 32) + np.maximum(index.trie.bounds, 1)
    )
    for order in range(1, index.trie.order + 1):
        entries = ranges(edges[:, order - 1], edges[:, order] - edges[:, order - 1])
        if not len(entries):
            break
        ngrams, class_keys = rows[entries], owners[entries] << 32
        contexts = class_keys + index.parents[ngrams]
        firsts = np.flatnonzero(run_starts(contexts))
        if order == 1:
            lower = pooled[ngrams]
        else:
            lower = probabilities[keys.searchsorted(class_keys + index.suffixes[ngrams])]
        types = np.diff(firsts, append=len(entries))
        block = Block(order, counts[entries], lower, types, types)
        kept = block.counts - DISCOUNT * np.minimum(block.counts, 1)
        probabilities[entries], backoffs = block.interpolate(kept, block.totals)
        steps[entries] = np.log(probabilities[entries] / (lower * block.spread(backoffs)))
        if order == 1:
            bases[owners[entries[firsts]]] = np.log(backoffs)
        else:
            log_backoffs[keys.searchsorted(contexts[firsts])] = np.log(backoffs)
    return steps, log_backoffs, bases


def toolkit_models(
    index: NgramIndex, class_counts: csr_array, training: Training, ids: Ints, labels: Ints
) -> ClassModels:
    """Smooth each class apart, with any smoother. `labels` has each text's class."""
    is_whole = (class_counts.data % 1 == 0).all()
    if not is_whole and training.smoothing not in _FRACTIONAL:
        raise InputError(
            f"{training.smoothing} needs whole sample weights; {', '.join(_FRACTIONAL)} do not"
        )
    reading, size = index.reading, len(index.vocabulary)
    token_labels = labels[np.cumsum(ids == START) - 1]
    by_class = np.split(
        ids[np.argsort(token_labels, kind="stable")],
        offsets(np.bincount(token_labels, minlength=class_counts.shape[0]))[1:-1],
    )
    columns: list[tuple[Floats, Floats, Ints]] = []
    bases = []
    for label, stream in enumerate(by_class):
        if not len(stream):  # a class with no texts finds all words alike
            columns.append((np.zeros(0), np.zeros(0), np.zeros(0, np.int32)))
            bases.append(-np.log(size - 1))
            continue
        trie = NgramCounts.of_stream(stream, size, reading.order, reading.sentence_markers).trie
        levels = [trie.ngrams(order, trie.level(order)) for order in range(1, reading.order + 1)]
        rows = np.concatenate([index.trie.find(ngrams) for ngrams in levels])
        counts = class_counts[[label]][:, rows].toarray()[0].astype(np.int64 if is_whole else float)
        counted = NgramCounts(trie, counts, reading.sentence_markers, not reading.skip_unknown)
        table = training.estimate(counted, sample=stream)

        log_probs, backoffs = (
            np.maximum(each, _LOWEST_LOG_PROB).astype(float)
            for each in (table.log_probs, table.backoffs)
        )
        is_unseen = counted.predicted & (counts[:size] == 0)
        base = log_probs[:size][is_unseen].max(initial=log_probs[:size][counted.predicted].min())
        longer = np.arange(size, len(trie))
        steps = log_probs - np.append(
            np.full(size, base),
            log_probs[counted.suffixes[size:]] + backoffs[trie.parents_of(longer)],
        )
        steps[:size][~counted.predicted] = 0
        backoffs = np.append(backoffs, np.zeros(len(steps) - len(backoffs)))
        used = (steps != 0) | (backoffs != 0)
        columns.append((np.log(10) * steps[used], np.log(10) * backoffs[used], rows[used]))
        bases.append(np.log(10) * base)
    steps, backoffs, rows = map(np.concatenate, zip(*columns, strict=True))
    firsts = offsets([len(column[0]) for column in columns])
    return ClassModels(
        _matrix(index, steps, backoffs, rows, firsts), np.array(bases), np.zeros(size)
    )


def totals_by_class(counts: csr_array, labels: Ints, weights: Floats, classes: int) -> csr_array:
    used = np.flatnonzero(weights)
    places = labels[used].astype(np.int32), used.astype(np.int32)
    return csr_array((weights[used].astype(np.float32), places), (classes, len(labels))) @ counts
