"""Take texts a batch at a time, and fit on them all when a model is next needed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, compress
from typing import Any, Self

import numpy as np

from lmapps.apps.classify.model.ensemble import Ensemble
from lmapps.apps.classify.model.fitting import Learner, Recipe, SharedCounts, fit_combined
from lmapps.apps.classify.model.labelwise import Labelwise
from lmapps.apps.classify.model.unlabelled import fit_with_unlabelled
from lmapps.apps.classify.targets import Targets
from lmapps.apps.classify.weighting import class_weights, log_factors
from lmapps.support.arrays import Floats, Ints
from lmapps.support.errors import InputError
from lmapps.support.threads import slices

Model = Ensemble | Labelwise
ONLY_FOR_ONE_LABEL = "unlabelled texts are for the default form, with one label a text"
_MOST_READINGS = 10  # the fits for predicting read a text this often, on average
_TAUGHT_AT_ONCE = 256  # texts


@dataclass(frozen=True)
class Method:
    recipes: Sequence[Recipe]
    cost: float | None = None
    """For the linear model. The textbook form has none."""
    class_weight: Any = None


class Trainer:
    def __init__(self, method: Method, targets: Targets) -> None:
        """`targets` only shows what is to be predicted."""
        self.is_multilabel = targets.is_multilabel
        self.class_weights = class_weights(method.class_weight, targets)
        self.totals = np.zeros((len(self.class_weights), targets.options))
        self.learners: list[Learner | _Keeper] = [
            Learner(method.recipes[0], targets.options)
            if method.cost is None
            else _Keeper(method.recipes, targets.options, method.cost)
            for _ in self.class_weights
        ]
        self.unlabelled: list[str] = []

    def add_unlabelled(self, texts: Sequence[str]) -> Self:
        if texts and (self.is_multilabel or isinstance(self.learners[0], Learner)):
            raise InputError(ONLY_FOR_ONE_LABEL)
        self.unlabelled += texts
        if texts and isinstance(keeper := self.learners[0], _Keeper):
            keeper.latest = None
        return self._outdated()

    def add(self, texts: Sequence[str], targets: Targets, weights: Floats) -> Self:
        if targets.is_multilabel != self.is_multilabel:
            kind = "an indicator matrix" if self.is_multilabel else "one label a text"
            raise InputError(f"y must be {kind}, as it was at first")
        texts, targets = list(compress(texts, weights)), targets[weights > 0]
        weights = weights[weights > 0]
        for learner, totals, labels in zip(
            self.learners, self.totals, targets.choices, strict=True
        ):
            learner.add(texts, labels.astype(np.int64), weights)
            totals += np.bincount(labels, weights, len(totals))
        return self._outdated()

    @cached_property
    def model(self) -> Model:
        """The fit to all the texts."""
        shared: SharedCounts | None = {} if self.is_multilabel else None
        self._outdated()
        return self._weighted(
            each.textbook if isinstance(each, Learner) else each.combined(self.unlabelled, shared)
            for each in self.learners
        )

    @cached_property
    def predictor(self) -> Model:
        """That fit or, if fits are being asked for too often, the last one brought up to date."""
        waiting = [each for each in self.learners if isinstance(each, _Keeper) and each.may_wait]
        if "model" in vars(self) or len(waiting) < len(self.learners):
            return self.model
        return self._weighted(each.caught_up() for each in waiting)

    def _weighted(self, plain: Iterable[Ensemble]) -> Model:
        ensembles = [
            replace(each, intercepts=each.intercepts + log_factors(weights, totals))
            for each, weights, totals in zip(plain, self.class_weights, self.totals, strict=True)
        ]
        return Labelwise(ensembles) if self.is_multilabel else ensembles[0]

    def _outdated(self) -> Self:
        for name in ("model", "predictor"):
            vars(self).pop(name, None)
        return self


class _Keeper:
    """The default form's features and weights depend on all the texts, so it keeps them."""

    def __init__(self, recipes: Sequence[Recipe], classes: int, cost: float) -> None:
        self.recipes, self.classes, self.cost = recipes, classes, cost
        self.batches: list[tuple[Sequence[str], Ints, Floats]] = []
        self.has_texts, self.size = np.zeros(classes, bool), 0
        self.work = 0
        """The texts that fits have read."""
        self.latest: tuple[Ensemble, int] | None = None
        """An ensemble that can be taught more, and how many of the batches it knows."""

    def add(self, texts: Sequence[str], labels: Ints, weights: Floats) -> None:
        self.batches.append((texts, labels, weights))
        self.size += len(texts)
        if not self.has_texts[labels].all():
            self.has_texts[labels], self.latest = True, None

    @property
    def may_wait(self) -> bool:
        return self.latest is not None and self.work + self.size > _MOST_READINGS * self.size

    def combined(self, unlabelled: Sequence[str], shared: SharedCounts | None) -> Ensemble:
        self.latest, self.work = None, min(self.work + self.size, _MOST_READINGS * self.size)
        examples = self._examples(0)
        fit = partial(
            fit_combined, self.recipes, classes=self.classes, cost=self.cost, shared=shared
        )
        ensemble = fit_with_unlabelled(fit, *examples, unlabelled) if unlabelled else fit(*examples)
        self.latest = ensemble, len(self.batches)
        return ensemble

    def caught_up(self) -> Ensemble:
        assert self.latest
        ensemble, known = self.latest
        if known < len(self.batches):
            texts, labels, weights = self._examples(known)
            for part in slices(0, len(texts), _TAUGHT_AT_ONCE):
                ensemble = ensemble.taught(texts[part], labels[part], self.cost * weights[part])
        self.latest = ensemble, len(self.batches)
        return ensemble

    def _examples(self, first_batch: int) -> tuple[list[str], Ints, Floats]:
        texts, labels, weights = zip(*self.batches[first_batch:], strict=True)
        return list(chain(*texts)), np.concatenate(labels), np.concatenate(weights)
