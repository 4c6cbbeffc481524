"""The neural model that users train, save, load and query. Queries need only NumPy."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any, Self

import numpy as np

from lmapps.lm.base import checked_ids
from lmapps.lm.neural.network import Shape, choices, features, logits, ngrams_of
from lmapps.lm.sampling import most_probable
from lmapps.lm.stored import SavedSettings, StoredModel
from lmapps.support.archive import Archive
from lmapps.support.arrays import Array, Floats, Ints, distinct_rows
from lmapps.support.errors import InputError
from lmapps.support.threads import one_blas_thread, parallel_map, slices
from lmapps.text.sources import Text
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import END, SPECIAL_WORDS, START, UNKNOWN, Vocabulary
lazy from lmapps.lm.neural.training import NeuralTraining

_LOGITS_AT_A_TIME = 1 << 21


class _Saved(SavedSettings):
    shape: Shape


class NeuralModel(StoredModel):
    """A feed-forward network that predicts a word from the n - 1 before it."""

    kind = "neural model"
    smoothing = "neural"

    def __init__(
        self,
        vocabulary: Vocabulary,
        shape: Shape,
        weights: Mapping[str, Floats],
        tokenizer: Tokenizer,
        sentence_markers: bool = True,
    ) -> None:
        self.vocabulary, self.tokenizer = vocabulary, tokenizer
        self.shape, self.weights = shape, weights
        self.order, self.sentence_markers = shape.order, sentence_markers
        parts = (np.split(weights[name], shape.cuts) for name in ("embeddings", "biases"))
        self._groups = list(zip(*parts, strict=True))

    def __repr__(self) -> str:
        sizes = f"{len(self.vocabulary):,} words, {self._sizes()['parameters']:,} parameters"
        return f"<NeuralModel: order {self.order}, {self.tokenizer}, {sizes}>"

    @classmethod
    def train(cls, corpus: Text, order: int | None = None, **options: Any) -> NeuralModel:
        """Train on a text, its lines, or files named by `Path`. `NeuralTraining` lists options."""
        training = NeuralTraining(order, **options)
        return cls(*training.run(corpus), training.text.text_tokenizer, training.sentence_markers)

    def stream_log_probs(self, ids: Ints) -> Floats:
        ids = checked_ids(ids, self.shape.words)
        scores, places = np.zeros(len(ids)), np.flatnonzero(ids > START)
        if len(places):
            # Rival readings of one text share most of their n-grams.
            ngrams = ngrams_of(ids, places, self.order)
            firsts, copies = distinct_rows(ngrams)
            size = max(_LOGITS_AT_A_TIME // len(self._groups[0][0]), 16)
            batches = (ngrams[firsts[each]] for each in slices(0, len(firsts), size))
            with one_blas_thread:
                scores[places] = np.concatenate(list(parallel_map(self._scores, batches)))[copies]
        return scores

    def next_distribution(self, context: Ints) -> Floats:
        ids = np.append(checked_ids(context, self.shape.words), np.int32(UNKNOWN))
        vector = self._features(ngrams_of(ids, np.array([len(ids) - 1]), self.order))
        head, *classes = (np.exp(logits(group, vector)[0], dtype=float) for group in self._groups)
        head /= head.sum()
        rare = (share * odds / odds.sum() for share, odds in zip(head, classes, strict=False))
        return np.concatenate([head[self.shape.first_word :], *rare])

    def neighbours(self, word: str, top: int = 10) -> list[tuple[str, float]]:
        """Return the words whose embeddings are most like this one's, with their cosines."""
        word_id = self._word_id(word)
        if word_id == UNKNOWN:
            raise InputError(f"{word!r} is not in the model's vocabulary")
        cosines = self._directions @ self._directions[word_id]
        closeness = 2.0 + cosines
        closeness[[*range(len(SPECIAL_WORDS)), word_id]] = 0
        return [(self.vocabulary[at], float(cosines[at])) for at in most_probable(closeness, top)]

    @cached_property
    def _directions(self) -> Floats:
        vectors = self.weights["embeddings"][self.shape.first_word :]
        directions: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        return directions

    def _features(self, ngrams: Ints) -> Floats:
        embedded = self.weights["embeddings"][ngrams[:, :-1] + self.shape.first_word]
        vectors: Floats = features(self.weights, embedded)
        return vectors

    def _scores(self, ngrams: Ints) -> Floats:
        scores, words = np.zeros(len(ngrams)), ngrams[:, -1]
        for rows, odds, entries in choices(self.shape, self._groups, self._features(ngrams), words):
            odds -= odds.max(axis=1, keepdims=True)
            scores[rows] += odds[np.arange(len(rows)), entries]
            scores[rows] -= np.log(np.exp(odds, out=odds).sum(axis=1))
        if not self.sentence_markers:
            scores[words == END] = -np.inf
        return scores / math.log(10)

    def _sizes(self) -> dict[str, Any]:
        return {
            "dimensions": self.shape.dimensions,
            "hidden": self.shape.hidden,
            "softmax": "classes" if self.shape.classes else "full",
            "parameters": sum(each.size for each in self.weights.values()),
        }

    def _contents(self) -> tuple[dict[str, Any], Mapping[str, Array]]:
        return {"shape": asdict(self.shape)}, self.weights

    @classmethod
    def _restored(cls, archive: Archive) -> Self:
        saved = archive.settings_as(_Saved)
        vocabulary = Vocabulary.from_array(archive.arrays["vocabulary"])
        if (shape := saved.shape).words != len(vocabulary):
            raise ValueError("vocabulary")
        weights = {name: archive.arrays[name] for name in shape.weights}
        if any(w.shape != shape.weights[name] or w.dtype != "f4" for name, w in weights.items()):
            raise ValueError("weights")
        if not all(np.isfinite(each).all() for each in weights.values()):
            raise ValueError("numbers")
        return cls(vocabulary, shape, weights, saved.text_tokenizer(), saved.sentence_markers)
