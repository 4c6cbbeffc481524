"""Learn the batches that came after a fit, without going back to the texts before them.

A logistic regression on words and pairs of words is added to the fitted scores. Each batch takes
one proximal gradient step: its labels become likelier, at a price for how far the weights move.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from lmapps.apps.classify.model.reading import Reading
from lmapps.support.arrays import Floats, Ints
from lmapps.text.vocabulary import START, Vocabulary

_STEP = 4.0  # enough to learn nearly all of a batch; more makes new texts fare worse
_FEATURES, _SCRAMBLER = 1 << 20, 1_000_003  # n-grams are hashed
_NEGLIGIBLE = 0.01  # a text moves only the classes that it bears on, so the weights stay sparse


@dataclass(frozen=True)
class Recent:
    reading: Reading
    weights: csr_array
    """By feature and class."""

    @classmethod
    def blank(cls, reading: Reading, classes: int) -> Recent:
        return cls(reading, csr_array((_FEATURES, classes)))

    def scores(self, texts: Sequence[str]) -> Floats:
        return np.asarray((self._vectors(texts) @ self.weights).toarray())

    def taught(self, texts: Sequence[str], labels: Ints, costs: Floats, scores: Floats) -> Recent:
        """`scores` are the texts' so far, this model's share included."""
        vectors, rows = self._vectors(texts), np.arange(len(texts))
        overlaps, steps = (vectors @ vectors.T).toarray(), _STEP * costs

        def loss(flat: Floats) -> tuple[float, Floats]:
            """The weights change by a sum of the texts' vectors; `flat` has how much of each."""
            amounts = flat.reshape(scores.shape)
            gains = overlaps @ amounts
            log_probs = log_softmax(scores + gains, axis=1)
            errors = np.exp(log_probs)
            errors[rows, labels] -= 1
            value = (amounts * gains).sum() / 2 - steps @ log_probs[rows, labels]
            return value, (gains + overlaps @ (steps[:, None] * errors)).ravel()

        fit = minimize(loss, np.zeros(scores.size), jac=True, method="L-BFGS-B", tol=1e-3)
        amounts = csr_array(np.where(abs(fit.x) < _NEGLIGIBLE, 0, fit.x).reshape(scores.shape))
        return replace(self, weights=self.weights + vectors.T @ amounts)

    def _vectors(self, texts: Sequence[str]) -> csr_array:
        """Return which words and pairs each text has, scaled to length 1."""
        ids = self.reading.learn(texts, vocabulary := Vocabulary())
        words = np.array(list(map(zlib.crc32, bytes(vocabulary).split(b"\n"))), np.int64)[ids]
        features = np.array([words, np.roll(words, 1) * _SCRAMBLER + words])[:, ids != START]
        owners = np.cumsum(ids == START)[ids != START] - 1
        places = np.tile(owners, 2), features.ravel() % _FEATURES
        vectors = csr_array((np.ones(features.size), places), (len(texts), _FEATURES))
        sizes = np.diff(vectors.indptr)
        vectors.data = np.repeat(sizes, sizes) ** -0.5
        return vectors
