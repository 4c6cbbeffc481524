"""Weigh the scores so that held-out labels are likeliest, which also calibrates them.

The fit is pulled towards usual weights: firmly in their proportions, and loosely in their common
scale, since tasks differ most in how hard they are.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from lmapps.support.arrays import Floats, Ints

# For the word view's terms, the character view's and the word vectors': at one text a class,
# and at `_PLENTY` or more.
_USUAL = {
    "words": ([0.0, 0.0, 0.0, 1.0], [0.0, 0.05, 0.0, 1.7]),
    "characters": ([0.0, 0.0, 0.5, 3.3], [0.0, 0.0, 2.3, 1.2]),
    "vectors": ([6.0, 3.0], [6.0, 4.0]),
}
_PLENTY = 20
_MANY_CLASSES = 20  # with fewer, a class is usually broader, and a few texts say less of it
# Standard deviations of the prior.
_SCALE_SPREAD = 0.5  # of the logarithm
_TERM_SPREAD = 0.17  # of a term's effect, as a share of that of all the usual terms
_PRIORS_SPREAD = 1.0
_INTERCEPT_SPREAD = 0.25


def usual_weights(views: int, has_vectors: bool, texts: int, classes: int) -> Floats:
    kinds = ["words", "characters"][:views] + ["vectors"] * has_vectors
    scarce, plenty = np.hstack([_USUAL[kind] for kind in kinds])
    progress = np.clip(np.log(texts / classes) / np.log(_PLENTY), 0, 1)
    scale = min(np.log(classes) / np.log(_MANY_CLASSES), 1)
    weights: Floats = scale * (scarce + progress * (plenty - scarce))
    return weights


def likeliest_weights(
    terms: Floats, priors: Floats, labels: Ints, weights: Floats, usual: Floats
) -> tuple[Floats, Floats]:
    """Return a weight for each of the `terms`, and an intercept for each class.

    The terms are by held-out text and class. An intercept is some multiple of the class's log
    prior, since the views already lean towards the larger classes, plus a little of its own.
    """
    if not len(labels):
        return usual, np.zeros(len(priors))
    effect = float(np.tensordot(usual, terms, 1).std(axis=1).mean())
    spreads = _TERM_SPREAD * max(effect, 1e-3) / np.maximum(terms.std(axis=2).mean(axis=1), 1e-3)
    flat = terms.reshape(len(terms), -1)
    texts, weights = np.arange(len(labels)), weights / weights.mean()

    def unpacked(deviations: Floats) -> tuple[float, Floats, Floats]:
        (log_scale, of_priors), of_terms, own = np.split(deviations, [2, 2 + len(usual)])
        scale = np.exp(_SCALE_SPREAD * log_scale)
        intercepts = _PRIORS_SPREAD * of_priors * priors + _INTERCEPT_SPREAD * own
        return scale, scale * (usual + spreads * of_terms), intercepts

    def loss(deviations: Floats) -> tuple[float, Floats]:
        scale, mix, intercepts = unpacked(deviations)
        log_probs = log_softmax((mix @ flat).reshape(len(labels), -1) + intercepts, axis=1)
        errors = np.exp(log_probs)
        errors[texts, labels] -= 1
        errors *= weights[:, None]
        by_term, by_class = flat @ errors.ravel(), errors.sum(axis=0)
        common = _SCALE_SPREAD * mix @ by_term, _PRIORS_SPREAD * priors @ by_class
        slopes = np.concatenate([common, scale * spreads * by_term, _INTERCEPT_SPREAD * by_class])
        value = deviations @ deviations / 2 - weights @ log_probs[texts, labels]
        return value, deviations + slopes

    lowest = np.concatenate([[-10, -np.inf], -usual / spreads, np.full(len(priors), -np.inf)])
    highest = np.append(10, np.full(len(lowest) - 1, np.inf))
    options = {"jac": True, "method": "L-BFGS-B", "tol": 1e-6}
    fit = minimize(loss, np.zeros(len(lowest)), bounds=np.c_[lowest, highest], **options)
    return unpacked(fit.x)[1:]
