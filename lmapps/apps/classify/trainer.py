"""Take texts a batch at a time, and fit on them all when a model is next needed."""

from collections.abc import Sequence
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

Model = Ensemble | Labelwise
ONLY_FOR_ONE_LABEL = "unlabelled texts are for the default form, with one label a text"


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
        vars(self).pop("model", None)
        return self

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
        vars(self).pop("model", None)
        return self

    @cached_property
    def model(self) -> Model:
        ensembles = []
        shared: SharedCounts | None = {} if self.is_multilabel else None
        for learner, weights, totals in zip(
            self.learners, self.class_weights, self.totals, strict=True
        ):
            if isinstance(learner, Learner):
                plain = learner.textbook
            else:
                plain = learner.combined(self.unlabelled, shared)
            intercepts = plain.intercepts + log_factors(weights, totals)
            ensembles.append(replace(plain, intercepts=intercepts))
        return Labelwise(ensembles) if self.is_multilabel else ensembles[0]


class _Keeper:
    """The default form's features and weights depend on all the texts, so it keeps them."""

    def __init__(self, recipes: Sequence[Recipe], classes: int, cost: float) -> None:
        self.recipes, self.classes, self.cost = recipes, classes, cost
        self.batches: list[tuple[Sequence[str], Ints, Floats]] = []

    def add(self, texts: Sequence[str], labels: Ints, weights: Floats) -> None:
        self.batches.append((texts, labels, weights))

    def combined(self, unlabelled: Sequence[str], shared: SharedCounts | None) -> Ensemble:
        texts, labels, weights = zip(*self.batches, strict=True)
        examples = list(chain(*texts)), np.concatenate(labels), np.concatenate(weights)
        fit = partial(
            fit_combined, self.recipes, classes=self.classes, cost=self.cost, shared=shared
        )
        return fit_with_unlabelled(fit, *examples, unlabelled) if unlabelled else fit(*examples)
