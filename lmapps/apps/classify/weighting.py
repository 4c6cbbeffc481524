"""Turn `class_weight` into a factor on each class's probability.

Where missing a class costs w times as much, the cheapest decision multiplies its probability by
w. Unlike weighting its texts, that leaves the counts whole, as most smoothers need them to be.
"""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from lmapps.apps.classify.targets import Targets
from lmapps.support.arrays import Floats
from lmapps.support.errors import InputError

BALANCED = "balanced"
_NEVER = -1e9  # stands for log 0, and outweighs any text's evidence


def class_weights(given: Any, targets: Targets) -> list[Floats | None]:
    """Return the weights of the answers to each choice, or None where they are to be balanced."""
    count, classes = len(targets.choices), targets.classes.tolist()
    if isinstance(given, str) and given == BALANCED:
        return [None] * count
    if isinstance(given, list) and targets.is_multilabel:
        if len(given) != count:
            raise InputError(f"class_weight has {len(given)} dicts, for {count} labels")
        return [_listed(each, [0, 1]) for each in given]
    weights = _listed({} if given is None else given, classes)
    return [np.array([1, each]) for each in weights] if targets.is_multilabel else [weights]


def log_factors(weights: Floats | None, totals: Floats) -> Floats:
    """Return what to add to the log probabilities of classes whose texts weigh `totals`."""
    if weights is None:
        weights = totals.mean() / np.where(totals > 0, totals, np.inf)
    logs: Floats = np.log(weights, out=np.full(len(weights), _NEVER), where=weights > 0)
    return logs


def _listed(given: Any, classes: list[Any]) -> Floats:
    if not isinstance(given, Mapping):
        raise InputError(f"class_weight must be None, {BALANCED!r} or a dict, not {given!r}")
    for label, weight in given.items():
        if not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise InputError(
                f"class_weight for {label!r} must be a finite number from 0 up, not {weight!r}"
            )
    known = set(classes)
    strangers = [label for label in given if label not in known]
    # A dict of all the classes must still do for a fold that lacks one of them.
    if strangers and not known <= given.keys():
        raise InputError(f"class_weight names {strangers[0]!r}, which is not among the classes")
    weights = np.array([given.get(label, 1) for label in classes], float)
    if not weights.any():
        raise InputError("class_weight is zero for every class")
    return weights
