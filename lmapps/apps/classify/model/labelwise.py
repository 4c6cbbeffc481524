"""Several labels a text: for each label, an ensemble chooses between absent (0) and present (1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lmapps.apps.classify.model.ensemble import Ensemble
from lmapps.support.arrays import Floats

PRESENT = 1


@dataclass(frozen=True)
class Labelwise:
    ensembles: list[Ensemble]

    def log_odds(self, texts: Sequence[str]) -> Floats:
        """Return the log odds that each text has each label."""
        return np.hstack([np.diff(each.joint_log_likelihood(texts)) for each in self.ensembles])

    def cross_entropies(self, texts: Sequence[str]) -> Floats:
        """Return bits a token, under the word model of the texts that have each label."""
        views = (each.views[0] for each in self.ensembles)
        return np.column_stack([view.cross_entropies(texts)[:, PRESENT] for view in views])
