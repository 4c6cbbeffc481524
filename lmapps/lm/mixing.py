"""Interpolate several models into one table."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from lmapps.lm.model import NgramModel
from lmapps.lm.table import NgramTable
from lmapps.lm.trie import chunks, trie_of
from lmapps.support.arrays import Floats, Ints, exp10, log10
from lmapps.support.errors import InputError
from lmapps.support.progress import track
from lmapps.support.threads import parallel_each
from lmapps.text.files import Text
from lmapps.text.vocabulary import END, START, UNKNOWN, Vocabulary

MAX_ITERATIONS = 500
TOLERANCE = 1e-7  # gain in log-likelihood a token at which EM stops


def fit_weights(probabilities: Floats) -> Floats:
    """Return the weights that make a text likeliest, by EM. A row a part; a column a token."""
    probabilities = probabilities[:, probabilities.any(axis=0)]
    if not probabilities.size:
        raise InputError("the held-out text has no words that the models can predict")
    weights = np.full(len(probabilities), 1 / len(probabilities))
    best = -np.inf
    for _ in range(MAX_ITERATIONS):
        mixed = weights @ probabilities
        likelihood = np.log(mixed).mean()
        if likelihood < best + TOLERANCE:
            break
        best, weights = likelihood, weights * (probabilities @ (1 / mixed)) / len(mixed)
    return weights


class _Part:
    """A model seen through a larger vocabulary. The words it lacks share its `<unk>`."""

    def __init__(self, model: NgramModel, vocabulary: Vocabulary) -> None:
        self.table = model.table
        self.own_ids = model.vocabulary.ids_of(vocabulary, missing=UNKNOWN)
        self.shared_ids = vocabulary.ids_of(model.vocabulary)
        is_lacking = self.own_ids == UNKNOWN
        self.shares = np.where(is_lacking, 1 / is_lacking.sum(), 1.0)

    def ngrams(self) -> list[Ints]:
        trie = self.table.trie
        orders = range(2, trie.order + 1)
        return [self.shared_ids[trie.ngrams(order, trie.level(order))] for order in orders]

    def of_stream(self, ids: Ints) -> Floats:
        return exp10(self.table.scores(self.own_ids[ids])) * self.shares[ids]

    def of_ngrams(self, ngrams: Ints) -> Floats:
        scores = self.table.last_word_scores(self.own_ids[ngrams])
        return exp10(scores) * self.shares[ngrams[:, -1]]


class Mixture:
    """Models over the union of their vocabularies, ready to be weighted and merged."""

    def __init__(self, models: Sequence[NgramModel]) -> None:
        if len(models) < 2:
            raise InputError("mixing takes at least two models")
        if len(tokenizers := {str(model.tokenizer) for model in models}) > 1:
            names = " and ".join(sorted(tokenizers))
            raise InputError(
                f"mixed models must share a tokenizer, but these have {names};"
                " train them alike, or name the tokenizer when reading an ARPA file"
            )
        if len({model.sentence_markers for model in models}) > 1:
            raise InputError("mixed models must all have sentence markers, or none of them")
        self.models = models
        self.vocabulary = Vocabulary.from_bytes(b"".join(bytes(m.vocabulary) for m in models))
        self.parts = [_Part(model, self.vocabulary) for model in models]

    def weights(self, heldout: Text | None, given: Sequence[float] | None) -> Floats:
        """Return the given weights, or those that best predict `heldout`. They sum to one."""
        if (heldout is None) == (given is None):
            raise InputError("give either held-out text or weights")
        if heldout is not None:
            return self._fit(heldout)
        shares: Floats = np.asarray(given, float)
        if len(shares) != len(self.parts) or not (shares.min() >= 0 and 0 < shares.sum() < np.inf):
            raise InputError(f"give {len(self.parts)} weights, one a model, none below 0")
        return shares / float(shares.sum())

    def _fit(self, heldout: Text) -> Floats:
        first = self.models[0]
        ids = first.tokenizer.encode(heldout, self.vocabulary, first.sentence_markers)
        if not (ids > END).any():
            raise InputError("the held-out text has no words")
        return fit_weights(np.array([part.of_stream(ids)[ids != START] for part in self.parts]))

    def merge(self, weights: Floats) -> NgramModel:
        """Give every n-gram of any part its exact mixed probability, and refit the backoffs."""
        order = max(model.order for model in self.models)
        ngrams = [matrix for part in self.parts for matrix in part.ngrams()]
        trie = trie_of(ngrams, len(self.vocabulary), order)
        log_probs = np.empty(len(trie), np.float32)

        def fill(order: int, rows: slice) -> None:
            ngrams = trie.ngrams(order, rows)
            parts = zip(weights, self.parts, strict=True)
            log_probs[rows] = log10(sum(share * part.of_ngrams(ngrams) for share, part in parts))

        for length in track(range(1, order + 1), "mixing", order):
            parallel_each(partial(fill, length), chunks(trie.level(length)))
        log_probs[START] = -np.inf
        first = self.models[0]
        table = NgramTable.normalized(trie, log_probs)
        smoothing = "mle" if all(model.smoothing == "mle" for model in self.models) else "mixture"
        return NgramModel(
            self.vocabulary, table, first.tokenizer, smoothing, first.sentence_markers
        )


def mix(
    models: Sequence[NgramModel],
    heldout: Text | None = None,
    weights: Sequence[float] | None = None,
) -> NgramModel:
    """Merge `models`, with the given weights or with those that best predict `heldout`."""
    mixture = Mixture(models)
    return mixture.merge(mixture.weights(heldout, weights))
