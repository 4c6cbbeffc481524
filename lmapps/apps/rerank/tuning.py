"""Fit the weights to a development set.

The designs run from changing nothing, through the defaults, to weights for every word and pair.
Cross-validation on the word errors takes a later one only if it is better by more than chance.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy import sparse
from scipy.optimize import minimize

from lmapps.apps.rerank.encoding.ngrams import ngrams_of
from lmapps.apps.rerank.errors import Errors, Report
from lmapps.apps.rerank.evidence import Evidence
from lmapps.apps.rerank.lists import NBest
from lmapps.apps.rerank.terms import MEASURES, parts_of, total_of
from lmapps.apps.rerank.weights import Weights
from lmapps.support.arrays import Flags, Floats, Ints
from lmapps.support.errors import InputError
from lmapps.support.threads import parallel_map

FOLDS = 4
PULL = 1.0  # towards the default weights, which matters only when there are few lists
NGRAM_PENALTY = 1.5
ERROR_COST = 3.0  # in the likelihood, each error makes a hypothesis e³ times less of a right answer
RISKS = (2.0, 20.0)
SHARPNESS = 0.5  # of the posteriors for the risk
STANDARD_ERRORS = 1.0  # what a later design must save
LOWER_BOUNDS = {"recogniser": 0.02, "rank_penalty": 0, "lm": 0, "cache": 0}
ONLY_WITH_NGRAMS = ("disagreement", "proposal")


class Tuning(NamedTuple):
    weights: Weights
    report: Report
    """Its `after` is cross-validated: no list was ranked by weights that had seen it."""


class _Problem:
    """The weights as one vector of coefficients: those of `MEASURES`, then any for n-grams."""

    def __init__(self, errors: Errors, default: Weights, with_ngrams: bool) -> None:
        self.errors, self.evidence = errors, (evidence := errors.evidence)
        self.default, self.with_ngrams = default, with_ngrams
        rows = {"recogniser": evidence.scores} | {
            field: measure(evidence)
            for field, measure in MEASURES.items()
            if with_ngrams or field not in ONLY_WITH_NGRAMS
        }
        self.fields = np.array([field for field, each in rows.items() for _ in np.atleast_2d(each)])
        # Only differences within a list matter. Scaling them makes one penalty suit every feature.
        dense: Floats = np.vstack(list(rows.values()), dtype=float).T
        dense -= dense[evidence.edges[evidence.owners]]
        self.scales = np.maximum(dense.std(axis=0), 1e-9)
        self.dense = dense / self.scales
        self.unlearned = np.hstack([getattr(self.default, field, 1.0) for field in rows])
        start = self.unlearned * self.scales
        self.start = start / max(np.abs(start).max(), 1e-9)
        self.sparse, self.ngrams = (
            _shared_ngrams(evidence) if with_ngrams else (sparse.csr_array((len(dense), 0)), [])
        )

    @cached_property
    def _excess(self) -> Ints:
        """Each hypothesis's errors beyond those of the best in its list."""
        errors = self.errors.by_hypothesis
        return errors - self.errors.of_best(-errors)[self.evidence.owners]

    def fit(self, is_used: Flags) -> Floats:
        """Raise the likelihood of the best hypotheses, and then perhaps lower the expected errors.

        The second has poor local minima, so it only refines, and it is noisier, so it is kept for
        where n-grams show which errors can be mended at all.
        """
        is_used = is_used & self.errors.has_reference
        centre = np.append(self.start, np.zeros(len(self.ngrams)))
        pulls = np.append(np.full(len(self.start), PULL), np.full(len(self.ngrams), NGRAM_PENALTY))
        bounds = [(LOWER_BOUNDS.get(field), None) for field in self.fields]
        bounds += [(None, None)] * len(self.ngrams)

        def penalised(loss: Any, coefficients: Floats) -> tuple[float, Floats]:
            losses, slopes = loss(self.log_odds(coefficients))
            slopes, offset = slopes * is_used[self.evidence.owners], coefficients - centre
            gradient = np.append(slopes @ self.dense, self.sparse.T @ slopes)
            return losses[is_used].sum() + pulls @ offset**2 / 2, gradient + pulls * offset

        fitted = centre
        for loss in (self._surprise, self._expected_errors)[: 1 + self.with_ngrams]:
            fitted = minimize(
                partial(penalised, loss),
                fitted,
                jac=True,
                method="L-BFGS-B",
                bounds=bounds,
                options={"maxiter": 50},
            ).x
        return fitted

    def _surprise(self, log_odds: Floats) -> tuple[Floats, Floats]:
        """Return each list's loss, and its slope with each hypothesis's log odds."""
        evidence = self.evidence
        wanted_odds = log_odds - ERROR_COST * self._excess
        (every, posteriors), (wanted, targets) = map(evidence.normalised, (log_odds, wanted_odds))
        return every - wanted, posteriors - targets

    def _expected_errors(self, log_odds: Floats) -> tuple[Floats, Floats]:
        owners, posteriors = self.evidence.owners, self.evidence.posteriors(log_odds)
        expected = 1.0 * np.bincount(owners, posteriors * self._excess, len(self.evidence.lists))
        return expected, posteriors * (self._excess - expected[owners])

    def log_odds(self, coefficients: Floats) -> Floats:
        dense, ngrams = np.split(coefficients, [len(self.start)])
        scores: Floats = self.dense @ dense + self.sparse @ ngrams
        return scores

    def weights(self, risk: float) -> Weights:
        dense, ngrams = np.split(self.fit(self.errors.has_reference), [len(self.start)])
        varies, dense = self.dense.any(axis=0), dense / self.scales
        unit = float(dense[0]) if varies[0] else 1.0
        values = np.where(varies, dense / unit, self.unlearned).round(5)
        learned: dict[str, Any] = {}
        for field in dict.fromkeys(self.fields[1:].tolist()):
            own = tuple(values[self.fields == field].tolist())
            learned[field] = own if isinstance(getattr(self.default, field), tuple) else own[0]
        return Weights(
            **learned,
            unscored_word_bonus=learned["word_bonus"],
            risk=risk / unit,
            sharpness=SHARPNESS * unit if risk else unit,
            ngrams={
                name: round(weight / unit, 4)
                for name, weight in zip(self.ngrams, ngrams.tolist(), strict=True)
                if abs(weight) > 0.002
            },
        )

    def unseen_log_odds(self) -> Floats:
        """Score each list with coefficients that were fitted without it."""
        is_labelled, owners = self.errors.has_reference, self.evidence.owners
        # Neighbouring lists share a speaker and a topic, so a fold is one stretch of them.
        folds = (np.cumsum(is_labelled) - 1).clip(0) * FOLDS // is_labelled.sum()
        fitted = parallel_map(self.fit, (folds != fold for fold in range(FOLDS)))
        log_odds: Floats = np.choose(folds[owners], list(map(self.log_odds, fitted)))
        return log_odds


def _shared_ngrams(evidence: Evidence) -> tuple[Any, list[str]]:
    """Return each hypothesis's counts of n-grams, less its list's first's, and their names."""
    names, (numbers, edges) = ngrams_of(evidence.runs)
    shape = len(evidence.texts), len(names)
    counts = sparse.csr_array((np.ones(len(numbers)), numbers, edges), shape)
    counts.sum_duplicates()
    changes = counts - counts[evidence.edges[evidence.owners]]
    # An n-gram that matters in only one list could only be learned by heart.
    where = changes.tocoo()
    pairs = np.unique(where.col.astype(np.int64) << 32 | evidence.owners[where.row])
    is_shared = np.bincount(pairs >> 32, minlength=len(names)) > 1
    return changes[:, is_shared].tocsr(), list(compress(names, is_shared))


def is_enough_to_tune(lists: Iterable[NBest]) -> bool:
    return sum(each.reference is not None and len(each.texts) > 1 for each in lists) >= FOLDS


def tune(gathered: Sequence[Evidence], default: Weights, phrases: dict[str, int]) -> Tuning:
    """`gathered` is the evidence for the lists, and with `phrases` that for the extended lists."""
    if not is_enough_to_tune(gathered[0].lists):
        raise InputError(
            f"tuning needs {FOLDS} or more lists with a reference and a choice; add --references"
        )
    counted = list(map(Errors, gathered))
    best, *others = _designs(counted, default, phrases)
    for design in others:
        saved = (best.errors - design.errors)[counted[0].has_reference]
        if saved.sum() > STANDARD_ERRORS * saved.std() * np.sqrt(len(saved)):
            best = design
    return Tuning(best.weights(), Report.of([counted[0].table(best.errors)]))


class _Design(NamedTuple):
    errors: Ints
    """Those of each list, by weights that had not seen it."""
    weights: Callable[[], Weights]
    """Fits them to all the lists."""


def _designs(
    counted: Sequence[Errors], default: Weights, phrases: dict[str, int]
) -> Iterator[_Design]:
    """Yield the simplest first."""
    plain, *extended = counted
    evidence = plain.evidence
    zeros = (0.0,) * len(default.lm)
    nothing = Weights(zeros, zeros, word_bonus=0.0, unscored_word_bonus=0.0)
    yield _Design(plain.of_best(evidence.scores), lambda: nothing)
    yield _Design(plain.of_best(total_of(parts_of(evidence, default))), lambda: default)
    for with_ngrams in (False, True):
        problem = _Problem(plain, default, with_ngrams)
        log_odds = problem.unseen_log_odds()
        yield _Design(plain.of_best(log_odds), partial(problem.weights, 0.0))
        risks = evidence.risks(SHARPNESS * log_odds)
        for risk in RISKS:
            yield _Design(plain.of_best(log_odds - risk * risks), partial(problem.weights, risk))
    if extended:
        problem = _Problem(extended[0], default, with_ngrams=True)
        errors = extended[0].of_best(problem.unseen_log_odds())
        yield _Design(errors, lambda: replace(problem.weights(0.0), phrases=phrases))
