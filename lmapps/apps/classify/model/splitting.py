"""Set texts aside by a hash, so that the choice is repeatable and copies stay together."""

import zlib
from collections.abc import Sequence

import numpy as np

from lmapps.support.arrays import Flags, Ints

HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 3000


def held_out(texts: Sequence[str], labels: Ints, classes: int, most: int = MOST_HELD_OUT) -> Flags:
    """Flag the texts to hold out. Every class keeps some."""
    is_held = _hashes(texts) / 2**32 < min(HELD_OUT_SHARE, most / len(texts))
    flags: Flags = is_held & (np.bincount(labels, ~is_held, classes) > 0)[labels]
    return flags


def folds(texts: Sequence[str], labels: Ints, count: int) -> Ints:
    """Deal each class's texts out in turn, so that folds are alike."""
    _, firsts, copies = np.unique(_hashes(texts), return_index=True, return_inverse=True)
    turns = np.argsort(np.argsort(labels[firsts], kind="stable"))
    numbers: Ints = turns[copies] % count
    return numbers


def _hashes(texts: Sequence[str]) -> Ints:
    return np.array([zlib.crc32(text.encode("utf-8", "replace")) for text in texts], np.int64)
