"""Fit the weights to a development set.

Each design is fitted by minimising the expected number of word errors, a smooth stand-in for the
real number. Cross-validation on the real number then picks one, which may be to change nothing.
"""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from lmapps.apps.rerank.encoding.ngrams import ngrams_of
from lmapps.apps.rerank.errors import Errors, Report
from lmapps.apps.rerank.evidence import Evidence
from lmapps.apps.rerank.lists import NBest
from lmapps.apps.rerank.weights import Weights
from lmapps.support.arrays import Flags, Floats, Ints
from lmapps.support.errors import InputError
from lmapps.support.threads import parallel_map

FOLDS = 4
PULL = 0.5  # towards the default weights, which matters only when there are few lists
NGRAM_PENALTIES = (None, 3.0, 0.5)  # None leaves the n-gram features out
RISKS = (2.0, 20.0)
SHARPNESSES = (0.3, 1.0)
WORTHWHILE = 0.002  # the share of errors that a more complex design must save


class Tuning(NamedTuple):
    weights: Weights
    report: Report
    """Its `after` is cross-validated: no list was ranked by weights that had seen it."""


class _Problem:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.errors = evidence, Errors(evidence)
        self.models = len(evidence.lm_scores)
        columns = (
            evidence.scores,
            -evidence.log_ranks,
            evidence.tokens[0],
            *evidence.lm_scores,
            *-evidence.unknown,
        )
        # Only differences within a list matter. Scaling them makes one penalty suit every feature.
        dense = np.array(columns).T
        dense -= dense[evidence.edges[evidence.owners]]
        self.scales = np.maximum(dense.std(axis=0), 1e-9)
        self.dense = dense / self.scales
        default = Weights.default(evidence.are_transformers)
        start = np.array(
            [1, default.rank_penalty, default.word_bonus, *default.lm, *default.unknown_penalty]
        )
        self.start = start * self.scales / max(np.abs(start * self.scales).max(), 1e-9)

        names, (numbers, edges) = ngrams_of(evidence.runs)
        shape = len(evidence.texts), len(names)
        counts = sparse.csr_array((np.ones(len(numbers)), numbers, edges), shape)
        counts.sum_duplicates()
        changes = counts - counts[evidence.edges[evidence.owners]]
        # An n-gram that matters in only one list could only be learned by heart.
        where = changes.tocoo()
        pairs = np.unique(where.col.astype(np.int64) << 32 | evidence.owners[where.row])
        is_shared = np.bincount(pairs >> 32, minlength=len(names)) > 1
        self.sparse, self.ngrams = changes[:, is_shared].tocsr(), np.array(names, object)[is_shared]

    def fit(self, is_used: Flags, penalty: float | None) -> Floats:
        """Return the dense coefficients, followed by those of the n-grams if there is a penalty."""
        owners, size = self.evidence.owners, len(self.start)
        errors = self.errors.by_hypothesis * is_used[owners]
        centre = np.append(self.start, np.zeros(len(self.ngrams) if penalty else 0))
        pulls = np.append(np.full(size, PULL), np.full(len(centre) - size, penalty or 0))

        def loss(coefficients: Floats) -> tuple[float, Floats]:
            posteriors = self.evidence.posteriors(self.log_odds(coefficients))
            expected = np.bincount(owners, posteriors * errors)
            slopes, offset = posteriors * (errors - expected[owners]), coefficients - centre
            gradient = np.append(slopes @ self.dense, self.sparse.T @ slopes if penalty else [])
            return expected.sum() + pulls @ offset**2 / 2, gradient + pulls * offset

        bounds = [(0.02, None), (0, None), (None, None), *[(0, None)] * self.models]
        bounds += [(None, None)] * (len(centre) - len(bounds))
        fitted: Floats = minimize(
            loss, centre, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 40}
        ).x
        return fitted

    def log_odds(self, coefficients: Floats) -> Floats:
        dense, ngrams = np.split(coefficients, [len(self.start)])
        scores: Floats = self.dense @ dense + (self.sparse @ ngrams if len(ngrams) else 0)
        return scores

    def weights(self, coefficients: Floats, risk: float, sharpness: float) -> Weights:
        dense, ngrams = np.split(coefficients, [len(self.start)])
        dense = np.where(self.dense.any(axis=0), dense / self.scales, np.nan)
        unit = 1.0 if np.isnan(dense[0]) else dense[0]
        default = Weights.default(self.evidence.are_transformers)
        unlearned = [1, default.rank_penalty, 0, *[0] * self.models, *default.unknown_penalty]
        _, rank, bonus, *rest = np.where(np.isnan(dense), unlearned, dense / unit).round(5).tolist()
        learned = {
            g: round(w, 4)
            for g, w in zip(self.ngrams, (ngrams / unit).tolist(), strict=False)
            if abs(w * unit) > 0.002
        }
        lm, unknown = tuple(rest[: self.models]), tuple(rest[self.models :])
        return Weights(
            lm, unknown, bonus, rank, bonus, float(risk / unit), float(sharpness * unit), learned
        )


def is_enough_to_tune(lists: Iterable[NBest]) -> bool:
    return sum(each.reference is not None and len(each.texts) > 1 for each in lists) >= FOLDS


def tune(evidence: Evidence) -> Tuning:
    if not is_enough_to_tune(evidence.lists):
        raise InputError(
            f"tuning needs {FOLDS} or more lists with a reference and a choice; add --references"
        )
    problem = _Problem(evidence)
    errors, is_labelled = problem.errors, problem.errors.has_reference
    # Neighbouring lists share a speaker and a topic, so a fold is one stretch of them.
    folds = (np.cumsum(is_labelled) - 1).clip(0) * FOLDS // is_labelled.sum()

    def unseen_log_odds(job: tuple[float | None, int]) -> Floats:
        penalty, fold = job
        log_odds = problem.log_odds(problem.fit(folds != fold, penalty))
        return np.where(folds[evidence.owners] == fold, log_odds, 0)

    results = np.array(list(parallel_map(unseen_log_odds, product(NGRAM_PENALTIES, range(FOLDS)))))
    best: Ints = errors.of_best(evidence.scores)
    chosen = None
    by_penalty = results.reshape(len(NGRAM_PENALTIES), FOLDS, -1).sum(axis=1)
    for penalty, log_odds in zip(NGRAM_PENALTIES, by_penalty, strict=True):
        for risk, sharpness in ((0.0, 1.0), *product(RISKS, SHARPNESSES)):
            costs = risk * evidence.risks(sharpness * log_odds) if risk else 0
            after = errors.of_best(log_odds - costs)
            if after.sum() < (1 - WORTHWHILE) * best.sum():
                best, chosen = after, (penalty, risk, sharpness)
    zeros = (0.0,) * problem.models
    weights = Weights(zeros, zeros, word_bonus=0.0, unscored_word_bonus=0.0)
    if chosen:
        weights = problem.weights(problem.fit(is_labelled, chosen[0]), *chosen[1:])
    return Tuning(weights, Report.of([errors.table(best)]))
