"""Fit the class models, and then the weights of either form."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from lmapps.apps.classify.model.ensemble import TERMS, Ensemble, View, terms_of
from lmapps.apps.classify.model.linear import Linear
from lmapps.apps.classify.model.reading import Reading
from lmapps.apps.classify.model.splitting import MOST_HELD_OUT, held_out
from lmapps.lm.base import LanguageModel
from lmapps.lm.classes.index import NgramIndex, by_position, totals_by_class
from lmapps.lm.classes.table import MOST_SCORES, Background
from lmapps.lm.classes.training import ClassTraining
from lmapps.lm.combine.interpolation import Part
from lmapps.support.arrays import Floats, Ints
from lmapps.support.threads import parallel_map
from lmapps.text.vocabulary import Vocabulary

# For each view's terms. Fitting starts here, and with few texts stays near.
USUAL_WEIGHTS = np.array([0.0, 0.2, 0.2, 1.5])
USUAL_PRIOR_WEIGHT = 0.0  # the views already lean towards the larger classes
USUAL_WORTH = 10  # the usual weights count for as much as this many held-out texts
_NEVER = -1e3  # the log prior of a class that has no weight


class Recipe(NamedTuple):
    """How one view's class models are made."""

    reading: Reading
    training: ClassTraining
    background: LanguageModel | None = None
    background_weight: float = 0.0


class Learner:
    """One view of the training texts, kept as ids. More texts can be added at any time."""

    def __init__(self, recipe: Recipe, classes: int) -> None:
        self.recipe, self.classes = recipe, classes
        # A mixture sums to one only if the class models know the background's words too.
        known = bytes(recipe.background.vocabulary) if recipe.background else b""
        self.vocabulary = Vocabulary.from_bytes(known)
        self.parts: list[tuple[Ints, Ints, Floats]] = []

    def add(self, texts: Sequence[str], labels: Ints, weights: Floats) -> "Learner":
        self.parts.append((self.recipe.reading.learn(texts, self.vocabulary), labels, weights))
        vars(self).pop("textbook", None)
        return self

    @cached_property
    def textbook(self) -> Ensemble:
        """The class models alone, with Bayes' rule."""
        counted = self.counted()
        view = counted.view(counted.class_counts(counted.weights))
        priors = _log_priors(counted.labels, counted.weights, self.classes)
        return Ensemble([view], np.eye(1, TERMS), priors)

    def counted(self) -> "_Counted":
        ids, labels, weights = map(np.concatenate, zip(*self.parts, strict=True))
        self.parts, reading = [(ids, labels, weights)], self.recipe.reading
        size, markers = len(self.vocabulary), reading.sentence_markers
        index = NgramIndex.of_stream(ids, size, reading.order, markers)
        return _Counted(self, ids, labels, weights, index, index.counts(ids))


@dataclass(frozen=True)
class _Counted:
    learner: Learner
    ids: Ints
    labels: Ints
    weights: Floats
    index: NgramIndex
    counts: csr_array

    def class_counts(self, weights: Floats) -> csr_array:
        return totals_by_class(self.counts, self.labels, weights, self.learner.classes)

    def view(self, class_counts: csr_array, linear: Linear | None = None) -> View:
        reading, training, model, weight = self.learner.recipe
        vocabulary = self.learner.vocabulary
        background = Background(Part(model, vocabulary), weight) if model else None
        models = training.estimate(self.index, class_counts, self.ids, self.labels, background)
        return View(reading, vocabulary, models, linear)


def fit_combined(
    recipes: Sequence[Recipe],
    texts: Sequence[str],
    labels: Ints,
    weights: Floats,
    classes: int,
    cost: float,
) -> Ensemble:
    """Fit every view without some texts, weigh the views on those, and then add them back."""
    is_held = held_out(texts, labels, classes, min(MOST_HELD_OUT, MOST_SCORES // 2 // classes))
    is_held &= is_held.sum() >= USUAL_WORTH  # fewer would tell less than their absence costs
    costs = cost * weights
    if not is_held.any():  # no fitted prior will offset the pull of the largest class
        costs *= len(labels) / classes / np.bincount(labels)[labels]

    def fit_view(recipe: Recipe) -> tuple[View, Floats]:
        counted = Learner(recipe, classes).add(texts, labels, weights).counted()
        counts, class_counts = counted.counts, counted.class_counts(weights * ~is_held)
        linear = Linear.blank(counts, class_counts)
        margins = linear.fit(counts, labels, costs, is_held)
        held = counted.ids[by_position(is_held, counted.ids)], counts[np.flatnonzero(is_held)]
        terms = terms_of(*counted.view(class_counts).models.log_likelihoods(*held), margins)
        del class_counts  # to make room for the final ones
        return counted.view(counted.class_counts(weights), linear), terms

    views, held_terms = zip(*parallel_map(fit_view, recipes), strict=True)
    priors = _log_priors(labels, weights, classes)
    terms = np.concatenate([*held_terms, np.tile(priors, (1, is_held.sum(), 1))])
    usual = np.append(np.tile(USUAL_WEIGHTS, len(views)), USUAL_PRIOR_WEIGHT)
    fitted = _likeliest_weights(terms, labels[is_held], weights[is_held], usual)
    # By chance, a few held-out texts can say that no view is of use, leaving only the priors.
    fitted += (usual - fitted) * USUAL_WORTH / (USUAL_WORTH + is_held.sum())
    intercepts = np.where(priors == _NEVER, _NEVER, fitted[-1] * priors)
    return Ensemble(list(views), fitted[:-1].reshape(len(views), TERMS), intercepts)


def _log_priors(labels: Ints, weights: Floats, classes: int) -> Floats:
    totals = np.bincount(labels, weights, classes)
    priors: Floats = np.log(totals / totals.sum(), out=np.full(classes, _NEVER), where=totals > 0)
    return priors


def _likeliest_weights(terms: Floats, labels: Ints, weights: Floats, usual: Floats) -> Floats:
    """Fit the log-linear mix that makes the held-out labels likeliest, which also calibrates it."""
    if not len(labels):
        return usual
    scales = np.maximum(terms.std(axis=2).mean(axis=1), 1e-6)
    flat = (terms / scales[:, None, None]).reshape(len(terms), -1)
    texts, weights = np.arange(len(labels)), weights / weights.mean()

    def loss(mix: Floats) -> tuple[float, Floats]:
        log_probs = log_softmax((mix @ flat).reshape(len(labels), -1), axis=1)
        slopes, offset = np.exp(log_probs), mix - usual * scales
        slopes[texts, labels] -= 1
        slopes *= weights[:, None]
        value = offset @ offset / 2 - weights @ log_probs[texts, labels]
        return value, offset + flat @ slopes.ravel()

    bounds = [(0, None)] * (len(usual) - 1) + [(None, None)]
    fitted: Floats = minimize(
        loss, usual * scales, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6
    ).x
    fitted /= scales
    return fitted
