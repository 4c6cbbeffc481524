"""Weight several models, and merge them into one table where they allow it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from lmapps.lm.base import LanguageModel
from lmapps.lm.combine.interpolation import Interpolation
from lmapps.lm.count.counting import trie_of
from lmapps.lm.model import NgramModel
from lmapps.lm.store.table import NgramTable
from lmapps.lm.stored import StoredModel
from lmapps.support.arrays import Floats
from lmapps.support.errors import InputError
from lmapps.support.progress import track
from lmapps.support.scratch import pieces
from lmapps.support.threads import parallel_each
from lmapps.text.sources import Text
from lmapps.text.vocabulary import START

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


def interpolate(
    models: Sequence[LanguageModel], heldout: Text | None, weights: Sequence[float] | None
) -> Interpolation:
    """Weight `models` as given, or so as to predict `heldout` best."""
    stored = [model for model in models if isinstance(model, StoredModel)]
    if len(stored) < len(models):
        raise InputError("a KenLM binary or a cache cannot be mixed; give the ARPA file or model")
    if len(models) < 2:
        raise InputError("mixing takes at least two models")
    if (heldout is None) == (weights is None):
        raise InputError("give either held-out text or weights")
    mixture = Interpolation(stored, [1.0] * len(models) if weights is None else weights)
    if heldout is not None:
        ids = mixture.tokenizer.heldout(heldout, mixture.vocabulary, mixture.sentence_markers)
        by_part = np.array([part.probabilities(ids) for part in mixture.parts])
        mixture.weights = fit_weights(by_part[:, ids != START])
    return mixture


def merged(mixture: Interpolation) -> StoredModel:
    """Make one table of n-gram models, which is far quicker to query. Leave others as they are.

    Every n-gram of any part gets its exact mixed probability, and the backoffs are refitted.
    """
    models = [part.model for part in mixture.parts if isinstance(part.model, NgramModel)]
    if len(models) < len(mixture.parts):
        return mixture
    vocabulary, ngrams = mixture.vocabulary, []
    for model in models:
        own, shared_ids = model.table.trie, vocabulary.ids_of(model.vocabulary)
        ngrams += [shared_ids[own.ngrams(n, own.level(n))] for n in range(2, own.order + 1)]
    trie = trie_of(ngrams, len(vocabulary), mixture.order)
    log_probs = np.empty(len(trie), np.float32)

    def fill(order: int, rows: slice) -> None:
        ngrams = trie.ngrams(order, rows)
        log_probs[rows] = mixture.log_probs(ngrams[:, :-1], ngrams[:, -1])

    for order in track(range(1, trie.order + 1), "mixing", trie.order):
        parallel_each(partial(fill, order), pieces(trie.level(order)))
    log_probs[START] = -np.inf
    table = NgramTable.normalized(trie, log_probs)
    return NgramModel(
        vocabulary, table, mixture.tokenizer, mixture.smoothing, mixture.sentence_markers
    )


def mix(
    models: Sequence[LanguageModel],
    heldout: Text | None = None,
    weights: Sequence[float] | None = None,
) -> StoredModel:
    """Mix `models`, with the given weights or with those that best predict `heldout`."""
    return merged(interpolate(models, heldout, weights))
