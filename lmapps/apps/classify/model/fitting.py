"""Fit the class models, and then the weights of either form."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lmapps.apps.classify.model.english import English, english_for
from lmapps.apps.classify.model.ensemble import TERMS, Ensemble, View, terms_of
from lmapps.apps.classify.model.linear import Linear
from lmapps.apps.classify.model.meanings import MeaningFit
from lmapps.apps.classify.model.reading import Reading
from lmapps.apps.classify.model.splitting import scored_folds
from lmapps.apps.classify.model.weighing import likeliest_weights, usual_weights
from lmapps.lm.base import LanguageModel
from lmapps.lm.classes.index import NgramIndex, by_position, totals_by_class
from lmapps.lm.classes.table import Background
from lmapps.lm.classes.training import ClassTraining
from lmapps.lm.combine.interpolation import Part
from lmapps.support.arrays import Flags, Floats, Ints
from lmapps.support.threads import parallel_map
from lmapps.text.vocabulary import Vocabulary

_ENGLISH_WORTH = 100_000  # the built-in unigrams count for as much as this many training tokens
_MOST_FOR_ENGLISH = 100_000  # more texts than this teach all that it would
_LONGER_WORDS = 0.7  # in the linear model, each further word of an n-gram scales it by this
_FEW_SCORED = 50
_NEVER = -1e3  # the log prior of a class that has no weight


class Recipe(NamedTuple):
    """How one view's class models are made."""

    reading: Reading
    training: ClassTraining
    background: LanguageModel | None = None
    background_weight: float = 0.0
    english: English | None = None


class Learner:
    """One view of the training texts, kept as ids. More texts can be added at any time."""

    def __init__(self, recipe: Recipe, classes: int) -> None:
        self.recipe, self.classes = recipe, classes
        # A mixture sums to one only if the class models know the background's words too.
        known = bytes(recipe.background.vocabulary) if recipe.background else b""
        known = recipe.english.spelling.tobytes() if recipe.english else known
        self.vocabulary = Vocabulary.from_bytes(known)
        self.parts: list[tuple[Ints, Ints, Floats]] = []

    def add(self, texts: Sequence[str], labels: Ints, weights: Floats) -> Learner:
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

    def counted(self) -> _Counted:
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
        reading, training, model, weight, _ = self.learner.recipe
        vocabulary = self.learner.vocabulary
        background = Background(Part(model, vocabulary), weight) if model else None
        models = training.estimate(self.index, class_counts, self.ids, self.labels, background)
        return View(reading, vocabulary, models, linear)

    def cross_fitted(self, costs: Floats, folds: Sequence[Flags]) -> tuple[View, Floats]:
        """Return the view of all the texts, and each fold's terms under a view without it."""
        emphases, counts = self._emphases(), self.counts
        terms: list[Floats] = [np.zeros((TERMS, 0, self.learner.classes))]
        # A lone fold's linear model goes on to learn that fold too, which saves fitting another.
        rounds = folds if len(folds) == 1 else [*folds, np.zeros(len(costs), bool)]
        for is_held in rounds:
            is_last = is_held is rounds[-1]
            class_counts = self.class_counts(self.weights * ~is_held)
            seen = counts if is_last else counts[np.flatnonzero(~is_held)]
            linear = Linear.blank(seen, class_counts, emphases)
            margins = linear.fit(counts, self.labels, costs * (is_last | ~is_held), is_held)
            if is_held.any():
                held = self.ids[by_position(is_held, self.ids)], counts[np.flatnonzero(is_held)]
                terms += [terms_of(*self.view(class_counts).models.log_likelihoods(*held), margins)]
            del class_counts  # to make room for the next ones
        return self.view(self.class_counts(self.weights), linear), np.concatenate(terms, axis=1)

    def _emphases(self) -> Floats:
        """Return what each n-gram is worth to the linear model before any label is seen."""
        trie, (reading, *_, english) = self.index.trie, self.learner.recipe
        decay = 1 if reading.tokenizer.name == "char" else _LONGER_WORDS
        emphases = np.repeat(decay ** np.arange(trie.order, dtype="f4"), np.diff(trie.bounds))
        if english:
            emphases *= -np.log(english.probabilities_for(self.index.vocabulary_size))[trie.words]
        return np.tile(emphases, self.index.width // len(trie))


# With this, fits that differ only in their labels read and count the texts once.
SharedCounts = dict[Reading, _Counted]


def fit_combined(
    recipes: Sequence[Recipe],
    texts: Sequence[str],
    labels: Ints,
    weights: Floats,
    classes: int,
    cost: float,
    shared: SharedCounts | None = None,
) -> Ensemble:
    """Score texts under models fitted without them, and weigh the final models by those scores."""
    folds = scored_folds(texts, labels, classes)
    held = np.concatenate([np.zeros(0, np.intp), *map(np.flatnonzero, folds)])
    costs = cost * weights
    if len(held) < _FEW_SCORED:  # no fitted prior will offset the pull of the largest class
        costs *= len(labels) / classes / np.bincount(labels)[labels]

    def fit_view(recipe: Recipe) -> tuple[View, Floats, MeaningFit | None]:
        known = {} if shared is None else shared
        if recipe.reading not in known:
            known[recipe.reading] = Learner(recipe, classes).add(texts, labels, weights).counted()
        counted = replace(known[recipe.reading], labels=labels)
        examples = counted.ids, labels, weights, classes, folds
        meanings = MeaningFit.of(recipe.english, *examples) if recipe.english else None
        return *counted.cross_fitted(costs, folds), meanings

    recipes = [_with_english(recipes[0], texts), *recipes[1:]]
    views, terms, (meanings, *_) = zip(*parallel_map(fit_view, recipes), strict=True)
    terms += (meanings.held_terms,) if meanings else ()
    priors = _log_priors(labels, weights, classes)
    usual = usual_weights(len(views), meanings is not None, len(texts), classes)
    fitted, intercepts = likeliest_weights(
        np.concatenate(terms),
        priors.clip(priors[priors > _NEVER].min()),
        labels[held],
        weights[held],
        usual,
    )
    of_views, of_meanings = np.split(fitted, [len(views) * TERMS])
    return Ensemble(
        list(views),
        of_views.reshape(len(views), TERMS),
        np.where(priors == _NEVER, _NEVER, intercepts),
        meanings.weighted(of_meanings) if meanings else None,
    )


def _with_english(words: Recipe, texts: Sequence[str]) -> Recipe:
    """Add what is known of English, if it can help and the settings leave room for it."""
    reading = words.reading
    is_ruled_out = words.background or reading.skip_unknown or reading.tokenizer.name == "char"
    if is_ruled_out or len(texts) > _MOST_FOR_ENGLISH or not (english := english_for(texts)):
        return words
    training = replace(words.training, prior_counts=_ENGLISH_WORTH * english.probabilities)
    return words._replace(training=training, english=english)


def _log_priors(labels: Ints, weights: Floats, classes: int) -> Floats:
    totals = np.bincount(labels, weights, classes)
    priors: Floats = np.log(totals / totals.sum(), out=np.full(classes, _NEVER), where=totals > 0)
    return priors
