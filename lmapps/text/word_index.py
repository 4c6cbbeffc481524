"""Kernels for a hash table from the bytes of a word to its id.

`spelling` holds every word, each followed by a line feed. A slot is two integers of `slots`:
the word's key, then its place in `spelling` and its id.
"""

import numpy as np

from lmapps.support.arrays import Ints
from lmapps.support.instructions import choose, get, load_eight_bytes, on_stack, prefetch
from lmapps.support.kernels import inline, kernel

MISSING, LINE_END = -1, -2
_LINE_FEED = 10
_MULTIPLIER = 0x2545F4914F6CDD1D
_HASHED = -(1 << 63)


def empty_slots(words: int) -> Ints:
    """Return a table that stays at most half full with this many words."""
    return np.zeros(2 << (2 * words).bit_length(), np.int64)


@inline
def _key(text: bytes, start: int, end: int) -> int:
    """Return the word itself if it fits in seven bytes, or else a negative hash of it."""
    length = end - start
    if length < 8 and start + 8 <= len(text):
        return int(load_eight_bytes(text, start) & ((1 << 8 * length) - 1) | length << 56)
    key = length << 56
    if length < 8:
        for at in range(length):
            key |= np.int64(text[start + at]) << 8 * at  # type: ignore[assignment]
        return key
    for at in range(start, end, 8):
        key = (key ^ load_eight_bytes(text, min(at, end - 8))) * _MULTIPLIER
        key ^= key >> 29
    return key | _HASHED


@inline
def _home(key: int, slots: Ints) -> int:
    return ((key ^ key >> 31) * _MULTIPLIER >> 32) & (len(slots) - 2)


@inline
def _is_spelled_at(text: bytes, start: int, end: int, spelling: Ints, place: int) -> bool:
    shift = place - start
    if end + shift >= len(spelling) or spelling[end + shift] != _LINE_FEED:
        return False
    difference = 0
    for step in range(start, end, 8):
        at = min(step, end - 8)
        difference |= load_eight_bytes(text, at) ^ load_eight_bytes(spelling, at + shift)
    return difference == 0


@inline
def _slot(key: int, text: bytes, start: int, end: int, slots: Ints, spelling: Ints) -> int:
    """Return the word's slot, or the empty one where it belongs."""
    slot = _home(key, slots)
    while slots[slot] != 0:
        if slots[slot] == key and (
            key > 0 or _is_spelled_at(text, start, end, spelling, slots[slot + 1] >> 31)
        ):
            break
        slot = (slot + 2) & (len(slots) - 2)
    return slot


@inline
def _id(key: int, text: bytes, start: int, end: int, slots: Ints, spelling: Ints) -> int:
    slot = _slot(key, text, start, end, slots, spelling)
    return int(slots[slot + 1] & 0x7FFFFFFF) if slots[slot] else MISSING


@kernel
def find_id(word: bytes, slots: Ints, spelling: Ints) -> int:
    """Return the id of one word, or MISSING."""
    return _id(_key(word, 0, len(word)), word, 0, len(word), slots, spelling)


@kernel
def find_ids(text: bytes, starts: Ints, ends: Ints, slots: Ints, spelling: Ints) -> Ints:
    """Return each field's id, MISSING, or LINE_END for an empty field."""
    ids = np.empty(len(starts), np.int32)
    find_into(text, starts, ends, slots, spelling, ids)
    return ids


@inline
def find_into(
    text: bytes, starts: Ints, ends: Ints, slots: Ints, spelling: Ints, ids: Ints
) -> None:
    keys = on_stack(256, np.int64)
    for first in range(0, len(starts), len(keys)):
        last = min(first + len(keys), len(starts))
        for field in range(first, last):  # three passes, so that cache misses overlap
            keys[field - first] = key = _key(text, starts[field], ends[field])
            prefetch(slots, _home(key, slots))
        for field in range(last - first):
            key = keys[field]
            prefetch(spelling, choose(key < 0, get(slots, _home(key, slots) + 1) >> 31, 0))
        for field in range(first, last):
            key = keys[field - first]
            ids[field] = _id(key, text, starts[field], ends[field], slots, spelling)
            if key == 0:
                ids[field] = LINE_END


@kernel
def add_words(
    text: bytes, starts: Ints, ends: Ints, slots: Ints, spelling: Ints, size: int, used: int
) -> tuple[Ints, int, int]:
    """Give ids from `size` up to fields that have none. The caller makes room for them all.

    Return the fields' ids, the new size, and how much of `spelling` is now used.
    """
    ids = np.empty(len(starts), np.int32)
    for field in range(len(starts)):
        ahead = min(field + 16, len(starts) - 1)
        prefetch(slots, _home(_key(text, starts[ahead], ends[ahead]), slots))
        start, end = starts[field], ends[field]
        key = _key(text, start, end)
        slot = _slot(key, text, start, end, slots, spelling)
        if slots[slot] == 0:
            slots[slot], slots[slot + 1] = key, used << 31 | size
            for at in range(start, end):
                spelling[used + at - start] = text[at]
            used += end - start + 1
            spelling[used - 1] = _LINE_FEED
            size += 1
        ids[field] = slots[slot + 1] & 0x7FFFFFFF
    return ids, size, used
