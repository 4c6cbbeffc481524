"""An evaluation's training, development and test text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lmapps.evaluation.overlap import found_in
from lmapps.lm.training import Training
from lmapps.support.errors import InputError
from lmapps.text.records import TEXT_FIELD
from lmapps.text.sources import FromField, Text
from lmapps.text.splitting import passages, split_corpus
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import END, START

_SHARES = (80, 0, 10, 10)


@dataclass(frozen=True)
class CorpusSettings:
    """The `[corpus]` table. With no `test`, it and `dev` are each a tenth of `train`."""

    train: list[Path] = field(default_factory=list)
    dev: list[Path] = field(default_factory=list)
    test: list[Path] = field(default_factory=list)
    tokenizer: str = "words"
    normalize: str | None = None
    min_count: int = 1
    keep_overlap: bool = False
    text_field: str = TEXT_FIELD

    def __post_init__(self) -> None:
        if not (self.train or self.test):
            raise InputError("name the text with train, test or both")
        Training(tokenizer=self.tokenizer, normalize=self.normalize, min_count=self.min_count)


class Prepared(NamedTuple):
    """The text as one tokenizer splits it, a sentence a line."""

    train: list[str]
    dev: list[str]
    vocabulary: list[str]
    lengths: np.ndarray

    def sample(self, size: int | float) -> tuple[list[str], int]:
        """Return sentences from all over the text, and their words. Larger samples hold smaller."""
        wanted = size if size > 1 else size * self.lengths.sum()
        shuffled = np.random.default_rng(0).permutation(len(self.train))
        count = np.cumsum(self.lengths[shuffled]).searchsorted(wanted, "right")
        chosen = np.sort(shuffled[: max(count, 1)])
        return [self.train[at] for at in chosen], int(self.lengths[chosen].sum())


class Overlap(NamedTuple):
    """How many of some test's items were also found in training or development text."""

    found: int
    total: int


class EvaluationCorpus:
    """The `Corpus` that tasks are given."""

    def __init__(self, settings: CorpusSettings) -> None:
        self.settings, self.overlaps = settings, list[Overlap]()
        self._prepared: dict[tuple[Tokenizer, int], Prepared] = {}
        self._train: Text = FromField(settings.train, settings.text_field)
        dev: Text = FromField(settings.dev, settings.text_field)
        test: Text = FromField(settings.test, settings.text_field)
        if not settings.test:
            parts = split_corpus(self._train, (90, 0, 0, 10) if settings.dev else _SHARES)
            self._train, test = [parts["train"]], [parts["test"]]
            dev = dev if settings.dev else [parts["dev"]]
        self.dev, test = passages(dev), passages(test)
        self.test = self.unseen(test, test, self.dev)

    def unseen[Item](
        self, items: Sequence[Item], texts: Sequence[str], besides: Sequence[str] = ()
    ) -> list[Item]:
        if not any(map(str.strip, texts)):
            raise InputError("there is nothing to test on")
        is_found = found_in(texts, self._train) | found_in(texts, besides)
        self.overlaps.append(Overlap(int(is_found.sum()), len(texts)))
        if self.settings.keep_overlap:
            return list(items)
        if is_found.all():
            raise InputError("all of the test text is also in the training or development text")
        return list(compress(items, ~is_found))

    def prepared(self, training: Training) -> Prepared:
        tokenizer = training.text_tokenizer
        if (key := (tokenizer, training.min_count)) not in self._prepared:
            train, dev = (_lines(tokenizer, text) for text in (self._train, self.dev))
            vocabulary, ids = Training(tokenizer="whitespace", min_count=key[1]).read_text(train)
            lengths = np.add.reduceat(ids > END, np.flatnonzero(ids == START), dtype=np.int64)
            self._prepared[key] = Prepared(train, dev, vocabulary.words, lengths)
        return self._prepared[key]


def _lines(tokenizer: Tokenizer, text: Text) -> list[str]:
    return re.findall(".*\n", b"".join(tokenizer.prepare(text)).decode())
