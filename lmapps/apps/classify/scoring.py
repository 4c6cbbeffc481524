"""What a model of either kind says about texts, by text and class."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_expit, log_softmax

from lmapps.apps.classify.model.labelwise import Labelwise
from lmapps.apps.classify.trainer import Model
from lmapps.support.arrays import Floats


def log_probabilities(model: Model, texts: Sequence[str]) -> Floats:
    if isinstance(model, Labelwise):
        return np.asarray(log_expit(model.log_odds(texts)))
    return np.asarray(log_softmax(model.joint_log_likelihood(texts), axis=1))


def cross_entropies(model: Model, texts: Sequence[str]) -> Floats:
    return (model if isinstance(model, Labelwise) else model.views[0]).cross_entropies(texts)
