"""Score training texts by models that have not seen them, and find labels that look wrong."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from lmapps.apps.classify.model.splitting import folds
from lmapps.apps.classify.scoring import log_probabilities
from lmapps.apps.classify.targets import Targets
from lmapps.apps.classify.trainer import Method, Model, Trainer
from lmapps.support.arrays import Flags, Floats

FOLDS = 5
SUSPECT_FROM = 0.8


class Suspect(NamedTuple):
    """A text that is probably mislabelled. With several labels a text, its labels are lists."""

    row: int
    given: Any
    likely: Any
    probability: float
    """That of the likely label or, with several, of the surest change."""


class Fold(NamedTuple):
    is_scored: Flags
    texts: list[str]
    trainer: Trainer | None
    """It has the other texts. There are none if all are copies of one."""


def each_fold(
    method: Method, texts: Sequence[str], targets: Targets, weights: Floats
) -> Iterator[Fold]:
    kinds = np.unique(targets.values, axis=0, return_inverse=True)[1].ravel()
    fold_of = folds(texts, kinds, FOLDS)
    for fold in np.unique(fold_of):
        is_scored = fold_of == fold
        others = weights * ~is_scored
        trainer = Trainer(method, targets).add(texts, targets, others) if others.any() else None
        yield Fold(is_scored, list(compress(texts, is_scored)), trainer)


def suspects(
    method: Method, texts: Sequence[str], targets: Targets, threshold: float
) -> list[Suspect]:
    """Return the texts whose labels are contradicted with at least this probability."""
    found: list[Suspect] = []
    judge = _doubtful_sets if targets.is_multilabel else _doubtful_classes
    for is_scored, scored, trainer in each_fold(method, texts, targets, np.ones(len(texts))):
        if trainer:
            rows = np.flatnonzero(is_scored).tolist()
            doubts = judge(trainer.model, trainer.totals > 0, scored, targets[is_scored], threshold)
            found += [each._replace(row=rows[each.row]) for each in doubts]
    return sorted(found, key=lambda each: (-each.probability, each.row))


def _doubtful_classes(
    model: Model, is_known: Flags, texts: list[str], targets: Targets, threshold: float
) -> Iterator[Suspect]:
    probabilities, given = np.exp(log_probabilities(model, texts)), targets.values
    likely, highest = probabilities.argmax(axis=1), probabilities.max(axis=1)
    # A model that has seen no text of a class is no judge of it.
    is_doubtful = (likely != given) & (highest >= threshold) & is_known[0, given]
    names = targets.classes.tolist()
    for row in np.flatnonzero(is_doubtful).tolist():
        yield Suspect(row, names[given[row]], names[likely[row]], float(highest[row]))


def _doubtful_sets(
    model: Model, is_known: Flags, texts: list[str], targets: Targets, threshold: float
) -> Iterator[Suspect]:
    probabilities, given = np.exp(log_probabilities(model, texts)), targets.values
    against = np.where(given, 1 - probabilities, probabilities) * is_known.all(axis=1)
    is_changed = (against > 0.5) & (against >= threshold)
    for row in np.flatnonzero(is_changed.any(axis=1)).tolist():
        before = targets.classes[given[row]].tolist()
        after = targets.classes[given[row] ^ is_changed[row]].tolist()
        yield Suspect(row, before, after, float(against[row].max()))
