"""A linear support vector machine on the same n-grams.

It is scikit-learn's LinearSVC problem, solved for all classes in each pass over the texts
(dual coordinate descent, Hsieh et al. 2008), which is many times quicker than a class at a time.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from lmapps.lm.classes.index import Counts, text_frequencies
from lmapps.support.arrays import Array, Flags, Floats, Ints, checked, checked_numbers
from lmapps.support.instructions import LANES, add_to_lanes, get, on_stack, prefetch
from lmapps.support.kernels import inline, kernel

MOST_WEIGHTS = 60_000_000  # with many classes, only the commonest n-grams get weights
MANY_CLASSES, MOST_WEIGHTS_FOR_MANY = 1000, 24_000_000  # their scores need room as well
MOST_PASSES = 3
STEPS, FURTHER_STEPS = 600_000, 300_000  # with very many texts, fewer passes do as well
FEW_TEXTS = 600  # up to here, an n-gram of only one text gets weights too
_MOST_WORKING_NUMBERS = 8_000_000  # the duals and weights of the classes being solved
_SMALLEST_GROUP = 256
_BIAS = 0.3
_FLOOR = 0.03  # the squared scale of an n-gram that tells nothing by itself
_PRIOR_COUNT = 4
_IDF_FADES_AT = 20  # texts a class
_DAMPED = 1 + np.log(np.arange(256).clip(1)).astype(np.float32).astype(float)  # by count


_Source = tuple[Array, Ints, Ints, Ints, Floats]
"""What vectors are made from. Each is made when needed, as all of them would fill the memory."""


@dataclass(frozen=True)
class Linear:
    features: Ints
    """Each n-gram's feature. Feature 0 is the bias, and stands for the n-grams left out."""
    scales: Floats
    weights: Floats
    """By feature and class."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], ngrams: int, classes: int) -> Linear:
        """Undo `vars`, checking all that the kernels take on trust."""
        features = checked(arrays["features"], "i4").reshape(ngrams)
        scales = checked_numbers(arrays["scales"], -1)
        if not 0 <= features.min() <= features.max() < len(scales):
            raise ValueError("features")
        weights = checked_numbers(arrays["weights"], len(scales), classes)
        return cls(features, scales, np.ascontiguousarray(weights, np.float32))

    @classmethod
    def blank(cls, counts: csr_array, class_counts: csr_array, emphases: Floats) -> Linear:
        """Choose and scale the features. An n-gram that some classes favour counts for more.

        Few texts hardly show which those are, so then one that few texts have counts for more too.
        """
        classes = class_counts.shape[0]
        frequencies = text_frequencies(counts.indices, counts.shape[1])
        kept = np.flatnonzero(frequencies >= (1 if counts.shape[0] <= FEW_TEXTS else 2))
        most = MOST_WEIGHTS if classes <= MANY_CLASSES else MOST_WEIGHTS_FOR_MANY
        kept = kept[np.argsort(-frequencies[kept], kind="stable")[: most // classes]]
        features = np.zeros(counts.shape[1], np.int32)
        features[kept] = np.arange(1, len(kept) + 1)
        idfs = 1 + np.log((1 + counts.shape[0]) / (1 + frequencies[kept]))
        scales = emphases[kept] * idfs ** (1 / (1 + counts.shape[0] / classes / _IDF_FADES_AT))
        scales = np.append(0, scales * np.sqrt(_FLOOR + _unevenness(class_counts)[kept]))
        weights = np.zeros((len(scales), classes), np.float32)
        return cls(features, scales.astype(np.float32), weights)

    def vectors(self, counts: csr_array) -> csr_array:
        """Return each text's scaled log counts, of length 1, and the bias."""
        return csr_array(_vectors(self._source(counts)), (counts.shape[0], len(self.scales)))

    def margins(self, counts: Counts) -> Floats:
        return _margins(self._source(counts), self.weights)

    def leads(self, counts: csr_array, first: int, second: int) -> Floats:
        """Split the gap between two margins, on one text, among the entries of its `counts`."""
        vector, leads = self.vectors(counts), np.zeros(counts.nnz)
        weights = self.weights[vector.indices[:-1]]  # the last is the bias
        gaps = weights[:, first] - weights[:, second]
        leads[self.features[counts.indices] > 0] = vector.data[:-1] * gaps
        return leads

    def fit(self, counts: csr_array, labels: Ints, costs: Floats, is_held: Flags) -> Floats:
        """Fit `weights` in place. Return the held texts' margins from before they were added."""
        features, classes = self.weights.shape
        held = counts[np.flatnonzero(is_held)]
        # Each class's problem stands alone, so many classes are solved a group at a time.
        size = max(_MOST_WORKING_NUMBERS // (len(labels) + features), _SMALLEST_GROUP)
        margins = []
        for first in range(0, classes, size):
            columns = self.weights[:, first : first + size]
            group = replace(self, weights=np.ascontiguousarray(columns))
            duals = np.zeros((len(labels), columns.shape[1]), np.float32)
            group.descend(counts, labels - first, costs * ~is_held, duals, _passes(STEPS, labels))
            margins.append(group.margins(held))
            group.descend(counts, labels - first, costs, duals, _passes(FURTHER_STEPS, labels))
            columns[:] = group.weights
        return np.hstack(margins)

    def descend(
        self, counts: csr_array, labels: Ints, costs: Floats, duals: Floats, passes: int
    ) -> None:
        """Improve `weights` and `duals` in place. A text that costs nothing is left out."""
        random, used = np.random.default_rng(0), np.flatnonzero(costs)
        order = np.concatenate([random.permutation(used) for _ in range(passes)])
        _descend(self._source(counts), labels, costs, order, self.weights, duals)

    def _source(self, counts: Counts) -> _Source:
        return counts.data, counts.indices, counts.indptr, self.features, self.scales


def _passes(steps: int, labels: Ints) -> int:
    return min(max(round(steps / len(labels)), 1), MOST_PASSES)


def _unevenness(class_counts: csr_array) -> Floats:
    """Return how far each n-gram's classes are from chance, 0 to 1, discounting rare n-grams."""
    rows, counts = class_counts.indices, class_counts.data
    sizes = class_counts.sum(axis=1)
    shares = np.repeat(sizes / sizes.sum(), np.diff(class_counts.indptr))
    totals = np.bincount(rows, counts, class_counts.shape[1])
    divergences = np.bincount(rows, counts * np.log(counts / totals[rows] / shares), len(totals))
    unevenness: Floats = divergences.clip(0) / (totals + _PRIOR_COUNT) / np.log(len(sizes))
    return unevenness


@inline
def _vector(source: _Source, text: int, values: Floats, columns: Ints, weights: Floats) -> int:
    """Write one text's vector, and return its size. Its `weights` start loading meanwhile."""
    counts, rows, firsts, features, scales = source
    classes, size, squares = weights.shape[1], np.uint32(0), 1e-12
    for at in range(firsts[text], firsts[text + 1]):
        prefetch(features, get(rows, min(at + 32, len(rows) - 1)))
        prefetch(scales, get(features, get(rows, min(at + 12, len(rows) - 1))))
        feature, count = get(features, get(rows, at)), get(counts, at)
        prefetch(weights, feature * classes)
        prefetch(weights, feature * classes + min(classes, LANES) // 2)
        prefetch(weights, feature * classes + min(classes, LANES) - 1)
        damped = _DAMPED[np.uint32(count)] if count < len(_DAMPED) else 1 + np.log(count)
        value = get(scales, feature) * damped
        values[size], columns[size] = value, feature
        squares += value * value
        size += np.uint32(feature > 0)
    scale = squares**-0.5
    for at in range(size):
        values[at] *= scale
    values[size], columns[size] = _BIAS, 0
    return int(size + 1)


@kernel
def _room_for_one(firsts: Ints) -> tuple[Floats, Ints]:
    longest = 0
    for text in range(len(firsts) - 1):
        longest = max(longest, firsts[text + 1] - firsts[text])
    return np.empty(longest + 1, np.float32), np.empty(longest + 1, np.int32)


@kernel
def _vectors(source: _Source) -> tuple[Floats, Ints, Ints]:
    firsts, most = np.zeros(len(source[2]), np.int32), len(source[1]) + len(source[2])
    values, columns = np.empty(most, np.float32), np.empty(most, np.int32)
    no_weights, size = np.empty((0, 0), np.float32), 0
    for text in range(len(firsts) - 1):
        size += _vector(source, text, values[size:], columns[size:], no_weights)
        firsts[text + 1] = size
    return values[:size], columns[:size], firsts


@inline
def _multiply(values: Floats, columns: Ints, size: int, weights: Floats, margins: Floats) -> float:
    """Set one text's margins, and return its squared length."""
    classes, sums, squares = len(margins), on_stack(LANES, np.float32), 0.0
    for first in range(0, classes, LANES):
        sums[:], squares = 0, 0.0
        for at in range(size):
            start = columns[at] * classes + first
            if first + LANES < classes:
                prefetch(weights, start + LANES + LANES // 2)
                prefetch(weights, start + min(2 * LANES, classes - first) - 1)
            add_to_lanes(weights, start, classes - first, sums, values[at])
            squares += values[at] * values[at]
        for lane in range(min(LANES, classes - first)):
            margins[first + lane] = sums[lane]
    return squares


@kernel
def _margins(source: _Source, weights: Floats) -> Floats:
    values, columns = _room_for_one(source[2])
    margins = np.empty((len(source[2]) - 1, weights.shape[1]), np.float32)
    for text in range(len(margins)):
        size = _vector(source, text, values, columns, weights)
        _multiply(values, columns, size, weights, margins[text])
    return margins


@inline
def _look_ahead(source: _Source, order: Ints, place: int, weights: Floats) -> None:
    """Start loading the openings of the next texts. Each step needs what the one before loaded."""
    counts, rows, firsts, features, scales = source
    last, classes = len(order) - 1, weights.shape[1]
    prefetch(firsts, order[min(place + 4, last)])
    text = order[min(place + 3, last)]
    for at in range(firsts[text], min(firsts[text + 1], firsts[text] + 256) + 15, 16):
        prefetch(rows, at)
        prefetch(counts, at)
    text = order[min(place + 2, last)]
    for at in range(firsts[text], min(firsts[text + 1], firsts[text] + 32)):
        prefetch(features, get(rows, at))
    text = order[min(place + 1, last)]
    for at in range(firsts[text], min(firsts[text + 1], firsts[text] + 32)):
        feature = get(features, get(rows, at))
        prefetch(scales, feature)
        prefetch(weights, feature * classes)
        prefetch(weights, feature * classes + min(classes, LANES) - 1)


@kernel
def _descend(
    source: _Source, labels: Ints, costs: Floats, order: Ints, weights: Floats, duals: Floats
) -> None:
    classes, (values, columns) = weights.shape[1], _room_for_one(source[2])
    margins = np.empty(classes, np.float32)
    for place, text in enumerate(order):
        _look_ahead(source, order, place, weights)
        soon = order[min(place + 2, len(order) - 1)]
        prefetch(labels, soon)
        prefetch(costs, soon)
        for label in range(0, min(classes, 2 * LANES) + 15, 16):
            prefetch(duals, soon * classes + label)
        size = _vector(source, text, values, columns, weights)
        squares, ridge = _multiply(values, columns, size, weights, margins), 0.5 / costs[text]
        for label in range(classes):
            sign, dual = 1.0 if label == labels[text] else -1.0, duals[text, label]
            slope = sign * margins[label] - 1 + ridge * dual
            if not dual and slope >= 0:
                continue
            duals[text, label] = max(dual - slope / (squares + ridge), 0.0)
            change = np.float32(sign * (duals[text, label] - dual))
            for at in range(size):
                weights[np.uint32(columns[at]), label] += values[at] * change
