"""Misspellings that people are known to make, kept as hashes."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from xxhash import xxh3_64_intdigest

from lmapps.english import FOLDER
from lmapps.support.archive import Archive
from lmapps.support.arrays import Array, Flags, Ints
from lmapps.support.output import PathLike
from lmapps.text.vocabulary import to_bytes

KIND = "misspellings"
_MEANT_BITS = 16


def save(pairs: Iterable[tuple[str, str]], path: PathLike) -> None:
    Archive(KIND, {}, {"keys": np.unique(_keys(pairs))}).save(path)


def familiarity(pairs: Sequence[tuple[str, str]]) -> Ints:
    """Return 1 where the typed string is a known misspelling of the meant, -1 where of another."""
    known, keys = _known(), _keys(pairs)
    nearest = known.take(known.searchsorted(keys >> _MEANT_BITS << _MEANT_BITS), mode="clip")
    verdicts: Ints = 2 * (nearest == keys) - (nearest >> _MEANT_BITS == keys >> _MEANT_BITS)
    return verdicts


def are_known(strings: Sequence[str]) -> Flags:
    """Flag the known misspellings, of whatever word."""
    flags: Flags = familiarity([(typed, "") for typed in strings]) != 0
    return flags


@cache
def _known() -> Array:
    return Archive.open(FOLDER / "known.misspellings", KIND).arrays["keys"]


def _keys(pairs: Iterable[tuple[str, str]]) -> Array:
    hashes = np.array([xxh3_64_intdigest(to_bytes(s)) for pair in pairs for s in pair], np.uint64)
    return hashes[::2] << _MEANT_BITS | hashes[1::2] >> 64 - _MEANT_BITS
