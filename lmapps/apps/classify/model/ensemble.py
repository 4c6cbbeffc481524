"""A fitted classifier, of either form. With n for a text's number of tokens in a view,

    log P(text, class) = intercept(class) + meanings(text, class) + the sum, over the views, of
                         (w0 + w1 / sqrt(n) + w2 / n) log P(text | class) + w3 margin(text, class)

but for a constant. The textbook form is one view with w0 = 1, and log priors for intercepts.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lmapps.apps.classify.model.linear import Linear
from lmapps.apps.classify.model.meanings import Meanings
from lmapps.apps.classify.model.reading import Reading, batches
from lmapps.apps.classify.model.recent import Recent
from lmapps.lm.classes.table import ClassTable
from lmapps.support.arrays import Floats, Ints
from lmapps.support.kernels import kernel
from lmapps.support.threads import parallel_map
from lmapps.text.vocabulary import Vocabulary

# Evidence grows more slowly than a text does, since its n-grams are not independent.
LENGTH_POWERS = np.array([0.0, 0.5, 1.0])
TERMS = len(LENGTH_POWERS) + 1
_THREADS_PAY_FROM = 50_000  # characters


@kernel
def terms_of(log_likelihoods: Floats, tokens: Floats, margins: Floats | None) -> Floats:
    """Return what a view's weights multiply, in the shape (TERMS, texts, classes)."""
    texts, classes = log_likelihoods.shape
    terms = np.zeros((TERMS, texts, classes))
    for text in range(texts):
        best = log_likelihoods[text].max()
        for term, power in enumerate(LENGTH_POWERS):
            length = max(tokens[text], 1.0) ** power
            for label in range(classes):
                terms[term, text, label] = (log_likelihoods[text, label] - best) / length
        if margins is not None:
            for label in range(classes):
                terms[-1, text, label] = margins[text, label]
    return terms


@dataclass(frozen=True)
class View:
    """Texts as n-grams of words, or of characters."""

    reading: Reading
    vocabulary: Vocabulary
    models: ClassTable
    linear: Linear | None = None

    def encode(self, texts: Sequence[str]) -> Ints:
        return self.reading.encode(texts, self.vocabulary)

    def terms(self, ids: Ints) -> Floats:
        counts = self.models.index.tally(ids)
        margins = self.linear.margins(counts) if self.linear else None
        return terms_of(*self.models.log_likelihoods(ids, counts), margins)

    def cross_entropies(self, texts: Sequence[str]) -> Floats:
        """Return bits a token, by text and class."""
        entropies = np.empty((len(texts), self.models.classes))
        for part in batches(texts, self.models.classes):
            ids = self.encode(texts[part])
            scores, tokens = self.models.log_likelihoods(ids, self.models.index.tally(ids))
            entropies[part] = -scores / np.log(2) / np.maximum(tokens, 1)[:, None]
        return entropies


@dataclass(frozen=True)
class Ensemble:
    views: list[View]
    weights: Floats
    """By view and term."""
    intercepts: Floats
    meanings: Meanings | None = None
    """Of the first view's words."""
    recent: Recent | None = None
    """What later batches add to the scores. Such an ensemble is not saved or explained."""

    def scaled(self, factor: float) -> Ensemble:
        """Return one that chooses alike, but is more or less sure."""
        own = self.meanings
        meanings = own and replace(own, directions=own.directions * np.float32(factor))
        return Ensemble(self.views, factor * self.weights, factor * self.intercepts, meanings)

    def joint_log_likelihood(self, texts: Sequence[str]) -> Floats:
        """Return the formula above, by text and class."""

        def weighted(job: tuple[slice, View, Floats, Ints]) -> tuple[slice, Floats]:
            part, view, weights, ids = job
            scores = np.einsum("k,ktc->tc", weights, view.terms(ids))
            if self.meanings and view is self.views[0]:
                scores += self.meanings.scores(ids)
            return part, scores

        # Tokenizing holds the GIL, so it stays in this thread while another does the rest.
        jobs = (
            (part, view, weights, view.encode(texts[part]))
            for part in batches(texts, len(self.intercepts))
            for view, weights in zip(self.views, self.weights, strict=True)
        )
        totals = self.intercepts[None].repeat(len(texts), axis=0)
        is_brief = sum(map(len, texts)) < _THREADS_PAY_FROM
        for part, scores in map(weighted, jobs) if is_brief else parallel_map(weighted, jobs):
            totals[part] += scores
        return totals + self.recent.scores(texts) if self.recent else totals

    def taught(self, texts: Sequence[str], labels: Ints, costs: Floats) -> Ensemble:
        """Return one that has learnt from more texts, though less than a new fit would."""
        recent = self.recent or Recent.blank(self.views[0].reading, len(self.intercepts))
        scores = self.joint_log_likelihood(texts)
        return replace(self, recent=recent.taught(texts, labels, costs, scores))
