"""Judge a language model by how well class models like it, and leaning on it, classify.

    P(word | context, class) = (1 - share) * P_class + share * P_model

The class models have the judged model's order and smoothing, or Kneser-Ney's if it has none.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from lmapps.apps.classify.fitting import held_out, log_priors
from lmapps.apps.classify.readers.columns import Columns, Example
from lmapps.apps.classify.readers.datasets import examples
from lmapps.apps.classify.readers.labels import checked_labels, label_name, names_among
from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.training import Training
from lmapps.metrics.bootstrap import ratio_interval
from lmapps.support.arrays import Floats, Ints, exp10
from lmapps.support.errors import InputError
from lmapps.support.threads import parallel_map
from lmapps.task import Benchmark, Corpus, Figure, Trial
from lmapps.text.files import TextFile
from lmapps.text.vocabulary import START, UNKNOWN, Vocabulary, mark_sentences

SHARES = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9)
_HIGHEST_ORDER = 3  # for a model that was not trained here, whose own order may be anything
_LOWEST_PROBABILITY = 1e-30


@dataclass(frozen=True)
class ClassifyTask:
    train: Path
    test: Path
    dev: Path | None = None
    """By default a part of `train`."""
    text_column: str | None = None
    label_column: str | None = None

    def load(self, corpus: Corpus) -> Benchmark:
        train = self._read(self.train)
        classes = {label: n for n, label in enumerate(dict.fromkeys(each.label for each in train))}
        if len(classes) < 2:
            raise InputError(f"{self.train}: a classifier needs two or more classes")
        test = self._read(self.test, list(classes))

        def labels_of(part: Sequence[Example]) -> Ints:
            return np.array([classes.get(each.label, -1) for each in part], np.int64)

        if self.dev:
            dev = self._read(self.dev, list(classes))
        else:
            is_held = held_out(_texts(train), labels_of(train), len(classes))
            train, dev = list(compress(train, ~is_held)), list(compress(train, is_held))
        test = corpus.unseen(test, _texts(test), _texts(train + dev))

        def measure(trial: Trial) -> list[Figure]:
            scores = _scores(trial, _texts(train), labels_of(train), _texts(dev + test))
            is_right = scores.argmax(axis=0) == labels_of(dev + test)
            best = is_right[is_right[:, : len(dev)].sum(axis=1).argmax(), len(dev) :]
            return [Figure("accuracy", ratio_interval(best, np.ones(len(best)), 100))]

        return Benchmark(
            measure,
            f"{len(test):,} texts in {len(classes):,} classes. Each class's model is interpolated"
            f" with the judged one, by a share tuned on {len(dev):,} other texts.",
        )

    def _read(self, path: Path, classes: Sequence[str] = ()) -> list[Example]:
        file = TextFile(path)
        found = list(examples(file, Columns(self.text_column, self.label_column, True)))
        labels = names_among(file, found, classes) if classes else checked_labels(file, found)
        return [
            each._replace(label=label_name(label))
            for each, label in zip(found, labels, strict=True)
        ]


def _texts(part: Sequence[Example]) -> list[str]:
    return [each.text for each in part]


def _scores(trial: Trial, train: list[str], labels: Ints, texts: list[str]) -> Floats:
    """Return log P(class, text), by class, share and text. Words that no class has are skipped."""
    model, vocabulary = trial.model, Vocabulary()
    training = trial.training or Training(min(model.order, _HIGHEST_ORDER))
    training = replace(training, prune=(), prune_entropy=0.0)
    markers, tokenizer = model.sentence_markers, model.tokenizer
    counted = mark_sentences(vocabulary.add(tokenizer.prepare_sentences(train)), markers)
    token_labels = labels[np.cumsum(counted == START) - 1]
    prepared = tokenizer.prepare_sentences(texts)
    ids, model_ids = vocabulary.encode(prepared, markers), model.encode(prepared)
    general = exp10(model.stream_log_probs(model_ids))
    lacking = np.count_nonzero(model.vocabulary.ids_of(vocabulary, UNKNOWN) == UNKNOWN)
    general[model_ids == UNKNOWN] /= lacking

    def of_class(label: int) -> Floats:
        stream = counted[token_labels == label]
        counts = NgramCounts.of_stream(stream, len(vocabulary), training.order, markers)
        own = exp10(training.estimate(counts, sample=stream).scores(ids))
        mixed = np.array([(1 - share) * own + share * general for share in SHARES])
        log_probs = np.log(np.maximum(mixed, _LOWEST_PROBABILITY)) * (ids != UNKNOWN)
        return np.add.reduceat(log_probs, np.flatnonzero(ids == START), axis=1)

    priors = log_priors(labels, np.ones(len(labels)), labels.max() + 1)
    scores: Floats = np.array(list(parallel_map(of_class, range(len(priors)))))
    return scores + priors[:, None, None]
