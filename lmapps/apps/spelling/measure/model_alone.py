"""A corrector whose only source of context is its language model, so as to measure that model."""

import numpy as np

from lmapps.apps.spelling.corrector import SpellCorrector
from lmapps.apps.spelling.typed.profile import Typed
from lmapps.correct.judge.shortlist import Shortlist, prior_doubts
from lmapps.support.arrays import Floats, exp10

_HIGHEST_ODDS = 30


class ModelAlone(Typed):
    """Bayes' rule over the model and the channel: no judge, cloze network, project or rules."""

    learns_projects = False

    def confidences(self, shortlist: Shortlist) -> Floats:
        candidates = shortlist.candidates
        gains = shortlist.fit.total - shortlist.typed_fit.total
        log_odds = gains - candidates.costs - prior_doubts(shortlist, candidates)
        odds = exp10(np.minimum(log_odds, _HIGHEST_ODDS))
        return odds / (1 + np.bincount(candidates.positions, odds))[candidates.positions]


class ModelAloneCorrector(SpellCorrector):
    _profile_for = ModelAlone
