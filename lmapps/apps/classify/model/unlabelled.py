"""Learn from texts that have no labels, by expectation maximisation (Nigam et al. 2000).

Plain EM soon gives every text to a few classes, and each model agrees with the labels that it was
fitted on. So the classes are held near their shares, and two halves of the texts label each other.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import log_softmax, softmax

from lmapps.apps.classify.model.ensemble import Ensemble
from lmapps.apps.classify.model.splitting import folds
from lmapps.support.arrays import Floats, Ints, rank_in_runs
from lmapps.support.progress import track

SHARES = (0.25, 0.45, 0.65, 0.85, 1.0, 1.0)  # of each class's texts, the surest, by round
LABELLED_WORTH = 5.0  # in texts with a guessed label
ANCHOR = 0.25  # the say that the labelled texts' own model keeps, against drifting
SHARPNESS = 1.5
BALANCE = 0.9  # at 1, the classes get exactly their shares of the labelled texts
_BALANCING_STEPS = 20
_PARTS, _MOST_SET_ASIDE = 11, 500
_TEMPERATURES = 0.01, 1.0

Fit = Callable[[Sequence[str], Ints, Floats], Ensemble]


def fit_with_unlabelled(
    fit: Fit, texts: Sequence[str], labels: Ints, weights: Floats, others: Sequence[str]
) -> Ensemble:
    """`fit` takes texts, labels and weights. `others` are the texts without labels."""
    model = seed = fit(texts, labels, weights)
    parts = folds(others, np.zeros(len(others), np.int64), _PARTS)
    aside = np.flatnonzero(parts == _PARTS - 1)[:_MOST_SET_ASIDE]
    used = np.setdiff1d(np.arange(len(others)), aside)
    halves = [used[parts[used] % 2 == half] for half in (0, 1)]
    if not all(map(len, halves)):
        return seed
    first = log_softmax(seed.joint_log_likelihood(others), axis=1)
    guesses = SHARPNESS * first
    priors = np.bincount(labels, weights, first.shape[1]) / weights.sum()

    def expect(places: Ints) -> None:
        own = log_softmax(model.joint_log_likelihood([others[at] for at in places]), axis=1)
        # Its confidence rests on guessed labels, so it is given the first model's spread.
        scale = _spread(first[:, priors > 0]) / _spread(own[:, priors > 0])
        guesses[places] = SHARPNESS * (ANCHOR * first[places] + (1 - ANCHOR) * scale * own)

    def maximise(places: Ints, share: float) -> Ensemble:
        kept, guessed, sureness = _surest(_balanced(guesses[places], priors), share)
        return fit(
            [*texts, *(others[at] for at in places[kept])],
            np.append(labels, guessed),
            np.append(LABELLED_WORTH * weights, weights.mean() * sureness / sureness.mean()),
        )

    for number, share in enumerate(track(SHARES, "learning from unlabelled texts", len(SHARES))):
        model = maximise(halves[number % 2], share)
        expect(halves[1 - number % 2])
    model = maximise(used, 1.0)
    return _as_sure_as(model, [others[at] for at in aside], first[aside]) if len(aside) else model


def _spread(log_probs: Floats) -> float:
    return max(float(log_probs.std(axis=1).mean()), 1e-9)


def _balanced(scores: Floats, priors: Floats) -> Floats:
    """Return posteriors, with a bias for each class that brings it near its prior (Sinkhorn)."""
    scores, biases = np.where(priors > 0, scores, -np.inf), np.zeros(len(priors))
    for _ in range(_BALANCING_STEPS):
        shares = softmax(scores + biases, axis=1).mean(axis=0)
        biases = BALANCE * (biases + np.log((priors + 1e-12) / (shares + 1e-12)))
    posteriors: Floats = softmax(scores + biases, axis=1)
    return posteriors


def _surest(posteriors: Floats, share: float) -> tuple[Ints, Ints, Floats]:
    """Return the places, labels and probabilities of this share of each class's texts."""
    guessed, sureness = posteriors.argmax(axis=1), posteriors.max(axis=1)
    order = np.lexsort((-sureness, guessed))
    kept = order[rank_in_runs(guessed[order]) < share * np.bincount(guessed)[guessed[order]]]
    return kept, guessed[kept], sureness[kept]


def _as_sure_as(model: Ensemble, texts: Sequence[str], log_probs: Floats) -> Ensemble:
    """Scale a model that was calibrated on guesses down to the confidence of one that was not."""
    scores, goal = model.joint_log_likelihood(texts), np.exp(log_probs.max(axis=1)).mean()

    def excess(scale: float) -> float:
        return float(softmax(scale * scores, axis=1).max(axis=1).mean() - goal)

    low, high = _TEMPERATURES
    scale = high if excess(high) <= 0 else low if excess(low) >= 0 else brentq(excess, low, high)
    return model.scaled(scale)
