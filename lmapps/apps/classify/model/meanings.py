"""Linear scores on word vectors, by which words that no training text has still count.

A text has two vectors of length 1: the sum of its words' vectors, and that of its first few,
which often say what kind of text it is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy.sparse import csr_array

from lmapps.apps.classify.model.english import LEVELS, English
from lmapps.support.arrays import Array, Flags, Floats, Ints, checked, checked_numbers
from lmapps.support.kernels import inline, kernel
from lmapps.support.threads import one_blas_thread
from lmapps.text.vocabulary import START

_OPENING, _MOST_READ = 8, 600  # tokens
_RIDGE = 2.0
_BATCH = 4096  # texts
_LEAST = 0.01  # keeps sums that are only rounding errors from being scaled up


@dataclass(frozen=True)
class Meanings:
    codes: Ints
    """As in `English`. The word view's vocabulary begins with these words."""
    importances: Floats
    directions: Floats
    """The weights of the two vectors and then a bias, with a column for each class."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], classes: int) -> Meanings:
        """Undo `vars`, checking all that the kernels take on trust."""
        importances = checked_numbers(arrays["importances"], -1).astype(np.float32)
        codes = checked(arrays["codes"].ravel(), "u1").reshape(len(importances), -1)
        directions = checked_numbers(arrays["directions"], 4 * codes.shape[1] + 1, classes)
        return cls(codes, importances, np.ascontiguousarray(directions, np.float32))

    def scores(self, ids: Ints) -> Floats:
        return _products(_pool(ids, self.codes, self.importances)[0], self.directions)

    def leads(self, ids: Ints, first: int, second: int) -> Floats:
        """Split the gap between two scores, on one text, among its positions."""
        _, shares = _pool(ids, self.codes, self.importances)
        gaps = (self.directions[:-1, first] - self.directions[:-1, second]).reshape(2, -1)
        leads, vector = np.zeros(len(ids)), np.empty(gaps.shape[1], np.float32)
        for at in np.flatnonzero(shares.any(axis=0)):
            _decode(self.codes[ids[at]], vector)
            leads[at] = shares[:, at] @ gaps @ vector
        return leads


@dataclass(frozen=True)
class MeaningFit:
    """Two models of the vectors: class centroids, and ridge regression."""

    blank: Meanings
    directions: Floats
    """By model, fitted on all the texts."""
    held_terms: Floats
    """By model, held-out text and class."""

    @classmethod
    def of(
        cls,
        english: English,
        ids: Ints,
        labels: Ints,
        weights: Floats,
        classes: int,
        folds: Sequence[Flags],
    ) -> MeaningFit:
        codes, importances = english.codes, english.importances
        vectors, weights = _pool(ids, codes, importances)[0], weights / weights.mean()

        def sums(texts: Ints) -> Floats:
            """Return the vectors' products with themselves, above each class's total."""
            own, amounts = vectors[texts], weights[texts].astype(np.float32)
            members = csr_array((amounts, (labels[texts], range(len(own)))), (classes, len(own)))
            scaled = own * np.sqrt(amounts)[:, None]
            return np.vstack([scaled.T @ scaled, members @ own], dtype=float)

        with one_blas_thread:
            batches = np.array_split(np.arange(len(labels)), len(labels) // _BATCH + 1)
            whole = reduce(np.add, map(sums, batches))
            terms = [
                vectors[held] @ _directions(whole - sums(held)).transpose(0, 2, 1)
                for held in map(np.flatnonzero, folds)
            ]
            directions = _directions(whole)
        held_terms = np.concatenate([np.zeros((len(directions), 0, classes)), *terms], axis=1)
        return cls(Meanings(codes, importances, directions[0]), directions, held_terms)

    def weighted(self, weights: Floats) -> Meanings:
        directions = np.einsum("m,mcd->dc", weights, self.directions)
        return replace(self.blank, directions=np.ascontiguousarray(directions, np.float32))


def _directions(sums: Floats) -> Floats:
    """Return both models, by class. The centroids are of the whole texts' vectors alone."""
    size = sums.shape[1]
    products, totals = sums[:size], sums[size:]
    count = max(products[-1, -1], _LEAST)
    mean = totals.sum(axis=0) / count
    totals = totals - totals[:, -1:] * mean
    covariances = products - count * np.outer(mean, mean)
    regression = np.linalg.solve(covariances + _RIDGE * np.eye(size), totals.T).T
    centroids = totals * (np.arange(size) < size // 2)
    centroids /= np.linalg.norm(centroids, axis=1, keepdims=True) + _LEAST
    directions = np.array([centroids, regression])
    directions[..., -1] = -directions[..., :-1] @ mean[:-1]
    return directions.astype(np.float32)


@kernel
def _decode(codes: Ints, vector: Floats) -> None:
    middle, half = np.float32((LEVELS - 1) / 2), len(codes)
    low, high = vector[:half], vector[half:]
    for at in range(half):
        low[at] = np.float32(np.int32(codes[at] & (LEVELS - 1))) - middle
    for at in range(half):
        high[at] = np.float32(np.int32(codes[at] // LEVELS)) - middle


@inline
def _add(total: Floats, amount: float, vector: Floats) -> None:
    for at in range(len(total)):
        total[at] += np.float32(amount) * vector[at]


@kernel
def _pool(ids: Ints, codes: Ints, importances: Floats) -> tuple[Floats, Floats]:
    """Return each text's two vectors and a 1, and each position's share in the two."""
    starts, size = np.flatnonzero(ids == START), 2 * codes.shape[1]
    vectors, shares = np.zeros((len(starts), 2 * size + 1), np.float32), np.zeros((2, len(ids)))
    vector, last_texts = np.empty(size, np.float32), np.zeros(len(codes), np.int32)
    for text, start in enumerate(starts):
        end = min(starts[text + 1] if text + 1 < len(starts) else len(ids), start + _MOST_READ)
        whole, opening = vectors[text, :size], vectors[text, size:-1]
        for at in range(start + 1, end):
            word = ids[at]
            if word >= len(codes) or not importances[word] or last_texts[word] > text:
                continue  # a word counts once
            last_texts[word], shares[0, at] = text + 1, importances[word]
            _decode(codes[word], vector)
            _add(whole, shares[0, at], vector)
            if at - start <= _OPENING:
                shares[1, at] = importances[word] / (at - start)
                _add(opening, shares[1, at], vector)
        for kind, total in enumerate((whole, opening)):
            scale = np.float32((_dot(total, total) + 1e-12) ** -0.5)
            for at in range(len(total)):  # `*=` would take a second to compile
                total[at] *= scale
            for at in range(start, end):
                shares[kind, at] *= scale
        vectors[text, -1] = 1
    return vectors, shares


@kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for at in range(len(first)):
        total += first[at] * second[at]
    return total


@kernel
def _products(vectors: Floats, directions: Floats) -> Floats:
    """BLAS would start threads, and round a text's scores differently in another batch."""
    scores = np.zeros((len(vectors), directions.shape[1]), np.float32)
    for text in range(len(vectors)):
        for at in range(len(directions)):
            _add(scores[text], vectors[text, at], directions[at])
    return scores
