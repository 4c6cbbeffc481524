"""A cache model: words and pairs used lately are likely to recur (Kuhn and De Mori 1990)."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from lmapps.lm.base import LanguageModel
from lmapps.lm.combine.mixing import fit_weights
from lmapps.support.arrays import Floats, Ints, exp10, log10, recurrences
from lmapps.text.sources import Text
from lmapps.text.vocabulary import NO_WORD, START

WORD_WINDOWS = (50, 200, 1000)
PAIR_WINDOWS = (200, 1000)
# For the model, then each window: the mean of fits to Penn Treebank and WikiText-2 validation.
DEFAULT_WEIGHTS = (0.75, 0.02, 0.04, 0.04, 0.06, 0.09)
_HISTORY = 2 * max(*WORD_WINDOWS, *PAIR_WINDOWS) + 2  # ids, of which at most half are START


class CacheModel(LanguageModel):
    """Mixes a model with relative frequencies in the recent text.

    `perplexity` carries the cache through a whole text. Other methods see only their own argument.
    """

    def __init__(self, model: LanguageModel, heldout: Text | None = None) -> None:
        self.model = model
        self.vocabulary, self.tokenizer, self.order = model.vocabulary, model.tokenizer, model.order
        self.smoothing, self.sentence_markers = model.smoothing, model.sentence_markers
        self.weights: Floats = np.array(DEFAULT_WEIGHTS)
        if heldout is not None:
            ids = self.tokenizer.heldout(heldout, self.vocabulary, self.sentence_markers)
            self.weights = fit_weights(self._parts(ids, np.cumsum(ids == NO_WORD)))

    def __reduce__(self) -> tuple[Any, ...]:
        return CacheModel, (self.model,), {"weights": self.weights}

    def stream_log_probs(self, ids: Ints) -> Floats:
        return self._log_probs(ids, np.cumsum(ids <= START))

    def document_log_probs(self, prepared: Iterable[bytes]) -> Iterator[tuple[Ints, Floats]]:
        history: Ints = np.zeros(0, np.int32)
        for ids in map(self.encode, prepared):
            both = np.concatenate([history, ids])
            yield ids, self._log_probs(both, np.zeros(len(both), np.int64))[len(history) :]
            history = both[both >= START][-_HISTORY:]

    def next_distribution(self, context: Ints) -> Floats:
        base = self.model.next_distribution(context)
        context = context[np.flatnonzero(context <= START).max(initial=0) :]
        places = np.flatnonzero(context > START)
        words, previous = context[places], np.append(NO_WORD, context)[places]
        recents = [words[-window:] for window in WORD_WINDOWS]
        recents += [words[-n:][previous[-n:] == context[-1:]] for n in PAIR_WINDOWS]
        is_empty = np.array([not len(recent) for recent in recents])
        mixed: Floats = base * (self.weights[0] + self.weights[1:][is_empty].sum())
        for weight, recent in zip(self.weights[1:], recents, strict=True):
            np.add.at(mixed, recent, weight / max(len(recent), 1))
        return mixed

    def _log_probs(self, ids: Ints, texts: Ints) -> Floats:
        scores = np.zeros(len(ids))
        scores[ids > START] = log10(self.weights @ self._parts(ids, texts))
        return scores

    def _parts(self, ids: Ints, texts: Ints) -> Floats:
        """Return each part's probability of each token. `texts` numbers the separate texts."""
        is_token = ids > START
        base = exp10(self.model.stream_log_probs(ids))[is_token]
        words, texts = ids[is_token], texts[is_token]
        previous = np.append(NO_WORD, ids[:-1])[is_token]
        parts = [base]
        for contexts, windows in ((texts, WORD_WINDOWS), (_pairs(texts, previous), PAIR_WINDOWS)):
            matches = _recent_repeats(_pairs(contexts, words), windows)
            for hits, chances in zip(matches, _recent_repeats(contexts, windows), strict=True):
                # A cache that has not met this context defers to the model.
                parts.append(np.divide(hits, chances, out=base.copy(), where=chances > 0))
        return np.array(parts)


def _pairs(first: Ints, second: Ints) -> Ints:
    """Give each distinct pair a number that fits in 31 bits."""
    keys: Ints = first.astype(np.int64) * (int(second.max(initial=0)) + 2) + second + 1
    return keys if keys.max(initial=0) < 1 << 31 else np.unique(keys, return_inverse=True)[1]


def _recent_repeats(values: Ints, windows: Iterable[int]) -> Iterator[Ints]:
    """For each window, count each value's occurrences among that many values before it."""
    return recurrences(values, values, np.arange(len(values)), [(size, 0) for size in windows])
