"""Judge a language model by the classifier that is smoothed like it, and has it for background."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from lmapps.apps.classify.classifier import LanguageModelClassifier
from lmapps.apps.classify.model.splitting import held_out
from lmapps.apps.classify.parameters import SMOOTHER_OPTIONS
from lmapps.apps.classify.readers.columns import Columns, Example
from lmapps.apps.classify.readers.datasets import examples
from lmapps.apps.classify.readers.labels import checked_labels, label_name, names_among
from lmapps.lm.base import LanguageModel
from lmapps.lm.stored import ONLY_WHOLE_TEXTS
from lmapps.lm.training import Training
from lmapps.metrics.bootstrap import ratio_interval
from lmapps.support.arrays import Flags
from lmapps.support.errors import InputError
from lmapps.task import Benchmark, Corpus, Figure, Trial
from lmapps.text.files import TextFile

BACKGROUND_WEIGHTS = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9)
_HIGHEST_ORDER = 3  # for a model that was not trained here, whose own order may be anything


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
        classes, numbers = np.unique(_labels(train), return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"{self.train}: a classifier needs two or more classes")
        test = self._read(self.test, classes.tolist())
        if self.dev:
            dev = self._read(self.dev, classes.tolist())
        else:
            is_held = held_out(_texts(train), numbers, len(classes))
            train, dev = list(compress(train, ~is_held)), list(compress(train, is_held))
        test = corpus.unseen(test, _texts(test), _texts(train + dev))

        def measure(trial: Trial) -> list[Figure]:
            fitted = (
                classifier_for(trial, weight).fit(_texts(train), _labels(train))
                for weight in BACKGROUND_WEIGHTS
            )
            is_right = _is_right(max(fitted, key=lambda each: _is_right(each, dev).sum()), test)
            return [Figure("accuracy", ratio_interval(is_right, np.ones(len(test)), 100))]

        return Benchmark(
            measure,
            f"{len(test):,} texts in {len(classes):,} classes. Each class's model is interpolated"
            f" with the judged one, by a weight tuned on {len(dev):,} other texts.",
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


def _labels(part: Sequence[Example]) -> list[str]:
    return [each.label for each in part]


def _is_right(classifier: LanguageModelClassifier, part: Sequence[Example]) -> Flags:
    flags: Flags = classifier.predict(_texts(part)) == np.array(_labels(part), str)
    return flags


def classifier_for(trial: Trial, background_weight: float) -> LanguageModelClassifier:
    if not isinstance(trial.model, LanguageModel):
        raise InputError(ONLY_WHOLE_TEXTS)
    training = trial.training or Training(min(trial.model.order, _HIGHEST_ORDER))
    return LanguageModelClassifier(
        training.order,
        training.smoothing,
        **{name: getattr(training, name) for name in SMOOTHER_OPTIONS},
        sentence_markers=trial.model.sentence_markers,
        background=trial.model,
        background_weight=background_weight,
    )
