"""Turn the judge's separate estimates into confidences that agree with one another."""

import numpy as np

from lmapps.correct.judge.features import Features, lead
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.propose.language import Language
from lmapps.correct.scans.wear import allowing_for_wear
from lmapps.support.arrays import Floats

NOTORIOUS_CONFIDENCE, _SHORTEST_NOTORIOUS = 0.8, 6


def reconciled(
    estimates: Floats, features: Features, listed: Shortlist, language: Language
) -> Floats:
    if language.is_typed_english:
        estimates = _with_notorious_raised(estimates, features, listed)
        estimates = _with_clashes_settled(estimates, features, listed)
    if language.channel.is_for_scans:
        estimates = allowing_for_wear(estimates, features, listed)
    positions = listed.candidates.positions
    scaled: Floats = estimates / np.maximum(np.bincount(positions, estimates), 1)[positions]
    return scaled


def _with_notorious_raised(estimates: Floats, features: Features, listed: Shortlist) -> Floats:
    """Odd surroundings excuse an unknown string, but not a well-known misspelling."""
    is_notorious = (features["is_known_fix"] > 0) & ~features["is_listed"]
    is_notorious &= (features["length"] >= _SHORTEST_NOTORIOUS) & (features["case"] == 0)
    is_notorious &= features["typed_foreign_zipf"] <= 0
    is_notorious &= lead(estimates, listed.candidates.positions) > 0
    raised: Floats = np.maximum(estimates, is_notorious * NOTORIOUS_CONFIDENCE)
    return raised


def _with_clashes_settled(estimates: Floats, features: Features, listed: Shortlist) -> Floats:
    """Two real words that clash need only one changed, unless the best reading changes both."""
    positions, length = listed.candidates.positions, len(listed.passage) + 1
    is_real = features["is_listed"] & (listed.candidates.spans == 1)
    beside = np.array([positions - 1, positions + 1])  # both -1 and the length index a spare place
    is_guessed = np.bincount(listed.guesses.positions, minlength=length) > 0
    rivals = np.bincount(positions, estimates * is_real, length).clip(max=1)[beside]
    rivals *= ~(is_guessed[beside] & is_guessed[positions])
    is_outdone = is_real & (features["both_lead_over_neighbours"] < 0)
    settled: Floats = estimates * (1 - is_outdone * rivals.max(axis=0))
    return settled
