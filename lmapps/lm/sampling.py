"""Choose words from a distribution over a large vocabulary."""

import numpy as np

from lmapps.support.arrays import Floats, Ints

_GROUP = 512


def most_probable(probabilities: Floats, count: int) -> Ints:
    """Return the ids of the `count` likeliest words, best first, leaving out impossible ones."""
    peaks = np.maximum.reduceat(probabilities, np.arange(0, len(probabilities), _GROUP))
    floor = np.sort(peaks)[-count] if 0 < count <= len(peaks) else 0.0
    contenders = np.flatnonzero(probabilities >= max(floor, np.finfo(float).tiny))
    return contenders[np.argsort(-probabilities[contenders], kind="stable")[: max(count, 0)]]


def draw(probabilities: Floats, temperature: float, random: np.random.Generator) -> int:
    """Sample an id with chance proportional to probability ** (1 / temperature)."""
    if temperature == 0:
        return int(probabilities.argmax())
    if temperature != 1:
        relative = (probabilities / probabilities.max()).astype(np.float32)
        probabilities = np.power(relative, np.float32(1 / temperature)).astype(float)
    # A group first, then a word within it: far quicker than a running total of every word.
    groups = np.add.reduceat(probabilities, np.arange(0, len(probabilities), _GROUP))
    first = _pick(groups, random) * _GROUP
    return first + _pick(probabilities[first : first + _GROUP], random)


def _pick(weights: Floats, random: np.random.Generator) -> int:
    totals = np.cumsum(weights)
    return int(totals.searchsorted((1 - random.random()) * totals[-1]))
