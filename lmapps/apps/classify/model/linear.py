"""A linear support vector machine on the same n-grams.

It is scikit-learn's LinearSVC problem, solved for all classes in each pass over the texts
(dual coordinate descent, Hsieh et al. 2008), which is many times quicker than a class at a time.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from lmapps.support.arrays import Array, Flags, Floats, Ints, checked, checked_numbers
from lmapps.support.instructions import prefetch
from lmapps.support.kernels import inline, kernel

MOST_WEIGHTS = 60_000_000  # with many classes, only the commonest n-grams get weights
MANY_CLASSES, MOST_WEIGHTS_FOR_MANY = 1000, 24_000_000  # their scores need room as well
PASSES, FURTHER_PASSES = 3, 3
FEW_TEXTS = 300  # up to here, an n-gram of only one text gets weights too
_MOST_WORKING_NUMBERS = 8_000_000  # the duals and weights of the classes being solved
_SMALLEST_GROUP = 256
_BIAS = 0.3
_FLOOR = 0.03  # the squared scale of an n-gram that tells nothing by itself
_PRIOR_COUNT = 4


@dataclass(frozen=True)
class Linear:
    features: Ints
    """Each n-gram's feature. Feature 0 is the bias, and stands for the n-grams left out."""
    scales: Floats
    weights: Floats
    """By feature and class."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], ngrams: int, classes: int) -> "Linear":
        """Undo `vars`, checking all that the kernels take on trust."""
        features = checked(arrays["features"], "i4").reshape(ngrams)
        scales = checked_numbers(arrays["scales"], -1)
        if not 0 <= features.min() <= features.max() < len(scales):
            raise ValueError("features")
        return cls(features, scales, checked_numbers(arrays["weights"], len(scales), classes))

    @classmethod
    def blank(cls, counts: csr_array, class_counts: csr_array) -> "Linear":
        """Choose and scale the features. An n-gram that some classes favour counts for more."""
        classes = class_counts.shape[0]
        frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        kept = np.flatnonzero(frequencies >= (1 if counts.shape[0] <= FEW_TEXTS else 2))
        most = MOST_WEIGHTS if classes <= MANY_CLASSES else MOST_WEIGHTS_FOR_MANY
        kept = kept[np.argsort(-frequencies[kept], kind="stable")[: most // classes]]
        features = np.zeros(counts.shape[1], np.int32)
        features[kept] = np.arange(1, len(kept) + 1)
        scales = np.append(0, np.sqrt(_FLOOR + _unevenness(class_counts)[kept]))
        weights = np.zeros((len(scales), classes), np.float32)
        return cls(features, scales.astype(np.float32), weights)

    def vectors(self, counts: csr_array) -> csr_array:
        """Return each text's scaled log counts, of length 1, and the bias."""
        parts = _vectors(counts.data, counts.indices, counts.indptr, self.features, self.scales)
        return csr_array(parts, (counts.shape[0], len(self.scales)))

    def margins(self, vectors: csr_array) -> Floats:
        return _margins(vectors.data, vectors.indices, vectors.indptr, self.weights)

    def leads(self, counts: csr_array, first: int, second: int) -> Floats:
        """Split the gap between two margins, on one text, among the entries of its `counts`."""
        vector, leads = self.vectors(counts), np.zeros(counts.nnz)
        weights = self.weights[vector.indices[:-1]]  # the last is the bias
        gaps = weights[:, first] - weights[:, second]
        leads[self.features[counts.indices] > 0] = vector.data[:-1] * gaps
        return leads

    def fit(self, vectors: csr_array, labels: Ints, costs: Floats, is_held: Flags) -> Floats:
        """Fit `weights` in place. Return the held texts' margins from before they were added."""
        features, classes = self.weights.shape
        held = vectors[np.flatnonzero(is_held)]
        # Each class's problem stands alone, so many classes are solved a group at a time.
        size = max(_MOST_WORKING_NUMBERS // (len(labels) + features), _SMALLEST_GROUP)
        margins = []
        for first in range(0, classes, size):
            columns = self.weights[:, first : first + size]
            group = replace(self, weights=np.ascontiguousarray(columns))
            duals = np.zeros((len(labels), columns.shape[1]), np.float32)
            group.descend(vectors, labels - first, costs * ~is_held, duals, PASSES)
            margins.append(group.margins(held))
            group.descend(vectors, labels - first, costs, duals, FURTHER_PASSES)
            columns[:] = group.weights
        return np.hstack(margins)

    def descend(
        self, vectors: csr_array, labels: Ints, costs: Floats, duals: Floats, passes: int
    ) -> None:
        """Improve `weights` and `duals` in place. A text that costs nothing is left out."""
        random, used = np.random.default_rng(0), np.flatnonzero(costs)
        order = np.concatenate([random.permutation(used) for _ in range(passes)])
        _descend(
            vectors.data, vectors.indices, vectors.indptr, labels, costs, order, self.weights, duals
        )


def _unevenness(class_counts: csr_array) -> Floats:
    """Return how far each n-gram's classes are from chance, 0 to 1, discounting rare n-grams."""
    rows, counts = class_counts.indices, class_counts.data
    sizes = class_counts.sum(axis=1)
    shares = np.repeat(sizes / sizes.sum(), np.diff(class_counts.indptr))
    totals = np.bincount(rows, counts, class_counts.shape[1])
    divergences = np.bincount(rows, counts * np.log(counts / totals[rows] / shares), len(totals))
    unevenness: Floats = divergences.clip(0) / (totals + _PRIOR_COUNT) / np.log(len(sizes))
    return unevenness


@kernel
def _vectors(
    counts: Floats, rows: Ints, firsts: Ints, features: Ints, scales: Floats
) -> tuple[Floats, Ints, Ints]:
    values = np.empty(len(rows) + len(firsts), np.float32)
    columns = np.empty(len(values), np.int32)
    new_firsts, size = np.zeros(len(firsts), np.int32), 0
    for text in range(len(firsts) - 1):
        squares = 1e-12
        for at in range(firsts[text], firsts[text + 1]):
            prefetch(features, rows[min(at + 16, len(rows) - 1)])
            feature = features[rows[at]]
            value = scales[feature] * (1 + np.log(counts[at]) if counts[at] > 1 else 1)
            values[size], columns[size] = value, feature
            squares += value * value
            size += feature > 0
        scale = squares**-0.5
        for at in range(new_firsts[text], size):
            values[at] *= scale
        values[size], columns[size] = _BIAS, 0
        size += 1
        new_firsts[text + 1] = size
    return values[:size], columns[:size], new_firsts


@inline
def _multiply(
    values: Floats, columns: Ints, start: int, end: int, weights: Floats, margins: Floats
) -> float:
    """Set one text's margins, and return its squared length."""
    classes, squares = len(margins), 0.0
    for label in range(classes):
        margins[label] = 0
    for at in range(start, end):
        ahead = columns[min(at + 12, end - 1)] * classes
        for label in range(0, min(classes, 128) + 15, 16):
            prefetch(weights, ahead + label)
        value, feature = values[at], np.uint32(columns[at])
        squares += value * value
        for label in range(classes):
            margins[label] += value * weights[feature, label]
    return squares


@kernel
def _margins(values: Floats, columns: Ints, firsts: Ints, weights: Floats) -> Floats:
    margins = np.empty((len(firsts) - 1, weights.shape[1]), np.float32)
    for text in range(len(margins)):
        _multiply(values, columns, firsts[text], firsts[text + 1], weights, margins[text])
    return margins


@kernel
def _descend(
    values: Floats,
    columns: Ints,
    firsts: Ints,
    labels: Ints,
    costs: Floats,
    order: Ints,
    weights: Floats,
    duals: Floats,
) -> None:
    classes = weights.shape[1]
    margins, changes = np.empty(classes, np.float32), np.empty(classes, np.float32)
    changed = np.empty(classes, np.uint32)
    for text in order:
        start, end = firsts[text], firsts[text + 1]
        squares = _multiply(values, columns, start, end, weights, margins)
        ridge, count = 0.5 / costs[text], 0
        for label in range(classes):
            sign, dual = 1.0 if label == labels[text] else -1.0, duals[text, label]
            slope = sign * margins[label] - 1 + ridge * dual
            duals[text, label] = max(dual - slope / (squares + ridge), 0.0)
            changes[count], changed[count] = sign * (duals[text, label] - dual), label
            count += changes[count] != 0
        for at in range(start, end):
            value, feature = values[at], np.uint32(columns[at])
            for place in range(count):
                weights[feature, changed[place]] += value * changes[place]
