"""Set texts aside by a hash, so that the choice is repeatable and copies stay together."""

import zlib
from collections.abc import Sequence

import numpy as np

from lmapps.lm.classes.table import MOST_SCORES
from lmapps.support.arrays import Flags, Ints

HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 3000
MOST_FOLDS = 5
_MOST_REFITTED = 6000  # texts, over all the folds that are scored


def held_out(texts: Sequence[str], labels: Ints, classes: int, most: int = MOST_HELD_OUT) -> Flags:
    """Flag the texts to hold out. Every class keeps some."""
    is_held = _hashes(texts) / 2**32 < min(HELD_OUT_SHARE, most / len(texts))
    return _sparing(is_held, labels, classes)


def folds(texts: Sequence[str], labels: Ints, count: int) -> Ints:
    """Deal each class's texts out in turn, so that folds are alike."""
    _, firsts, copies = np.unique(_hashes(texts), return_index=True, return_inverse=True)
    turns = np.argsort(np.argsort(labels[firsts], kind="stable"))
    numbers: Ints = turns[copies] % count
    return numbers


def scored_folds(texts: Sequence[str], labels: Ints, classes: int) -> list[Flags]:
    """Flag each fold to score: all of them for few texts, and fewer as each tells more.

    No fold takes all of a class's texts.
    """
    most, scored = min(MOST_HELD_OUT, MOST_SCORES // 2 // classes), _MOST_REFITTED // len(texts)
    if scored < 2 or len(texts) > MOST_FOLDS * most:
        flags = [held_out(texts, labels, classes, most)]
    else:
        sizes = np.bincount(labels)
        count = int(np.clip(np.median(sizes[sizes > 0]), 2, MOST_FOLDS))
        numbers = folds(texts, labels, count)
        scored = min(scored, count, max(most * count // len(texts), 1))
        flags = [_sparing(numbers == fold, labels, classes) for fold in range(scored)]
    return [each for each in flags if each.any()]


def _sparing(is_held: Flags, labels: Ints, classes: int) -> Flags:
    flags: Flags = is_held & (np.bincount(labels, ~is_held, classes) > 0)[labels]
    return flags


def _hashes(texts: Sequence[str]) -> Ints:
    return np.array([zlib.crc32(text.encode("utf-8", "replace")) for text in texts], np.int64)
