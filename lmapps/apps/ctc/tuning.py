"""Fit the weights to references, by a search over the word errors themselves."""

from collections.abc import Callable, Iterator
from itertools import product, starmap
from typing import NamedTuple

import msgspec
import numpy as np

from lmapps.apps.ctc.weights import Weights
from lmapps.metrics.word_errors import spoken_words, word_errors
from lmapps.support.arrays import Ints
from lmapps.support.errors import InputError

GRID = (0.05, 0.3, 0.55, 0.9), (-2.0, 0.0, 2.0), (1.0, 3.5)  # word errors have plateaus
STEPS = {"alpha": 0.2, "beta": 1.5, "unknown_penalty": 2.0}
SCALES, MOST_MOVES, FOLDS = (1, 0.5), 12, 5


class Tuning(NamedTuple):
    """Word error rates. `after` is cross-validated, and is `before` if the weights were kept."""

    weights: Weights
    before: float
    after: float


def tune(start: Weights, decode: Callable[[Weights], list[str]], references: list[str]) -> Tuning:
    truths = spoken_words(references)
    if not (words := sum(map(len, truths))):
        raise InputError("the references have no words to tune on")
    errors: dict[Weights, Ints] = {}

    def total(weights: Weights) -> int:
        if weights not in errors:
            errors[weights] = word_errors(truths, spoken_words(decode(weights)))
        return int(errors[weights].sum())

    best = min([start, *starmap(Weights, product(*GRID))], key=total)
    for scale in SCALES:
        for _ in range(MOST_MOVES):
            if best == (best := min([best, *_neighbours(best, scale)], key=total)):
                break

    # Each fold is scored by the weights, of those tried, that suit the other folds.
    table, folds = np.array(list(errors.values())), np.arange(len(truths)) % FOLDS
    by_fold = np.array([table[:, folds == fold].sum(axis=1) for fold in range(FOLDS)])
    chosen = (by_fold.sum(axis=0) - by_fold).argmin(axis=1)
    before, after = total(start), int(by_fold[np.arange(FOLDS), chosen].sum())
    weights = best if after < before else start
    return Tuning(weights, 100 * before / words, 100 * min(before, after) / words)


def _neighbours(weights: Weights, scale: float) -> Iterator[Weights]:
    """A greater `alpha` makes every word dearer, so it is also tried with a greater `beta`."""
    for names in (*((name,) for name in STEPS), ("alpha", "beta")):
        for step in (scale, -scale):
            moved = {name: round(getattr(weights, name) + step * STEPS[name], 3) for name in names}
            if moved.get("alpha", 0) >= 0:
                yield msgspec.structs.replace(weights, **moved)
