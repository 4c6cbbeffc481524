"""The trie of a stream's n-grams, without their counts.

Hashing needs four bytes a position where the counter's sorting needs forty, and characters make
few n-grams out of very many positions.
"""

import numpy as np

from lmapps.lm.count.counting import sorted_with_places
from lmapps.lm.store.lookup import NO_ROW
from lmapps.lm.store.trie import MAX_ROWS, Trie
from lmapps.support.arrays import Ints, offsets
from lmapps.support.errors import InputError
from lmapps.support.instructions import bit_length, get, prefetch
from lmapps.support.kernels import inline, kernel
from lmapps.text.vocabulary import START

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_FIRST_SLOTS = 1 << 12
_AHEAD = 16


def trie_of_stream(ids: Ints, size: int, order: int, markers: bool) -> Trie:
    """START opens each sentence of `ids`. Only with `markers` do n-grams begin with it."""
    if len(ids) >= MAX_ROWS:
        raise InputError(f"a text in memory has at most {MAX_ROWS:,} tokens")
    numbers = ids.copy() if markers else np.where(ids == START, NO_ROW, ids)
    ranks, words, fanouts = np.arange(size), [np.arange(size, dtype=np.int32)], [np.zeros(0, int)]
    for _ in range(1, order):
        keys = _lengthen(numbers, ids)
        parents, last_words = ranks[keys >> 32], keys & 0xFFFFFFFF
        sorting = sorted_with_places(parents * size + last_words, np.arange(len(keys)))[1]
        words.append(last_words[sorting].astype(np.int32))
        fanouts.append(np.bincount(parents, minlength=len(ranks)))
        ranks = np.empty_like(sorting)
        ranks[sorting] = np.arange(len(sorting))
    return Trie.of(offsets(list(map(len, words))), np.concatenate(words), np.concatenate(fanouts))


@inline
def _home(key: int, slots: Ints) -> int:
    return int(np.int64(np.uint64(key) * _MIXER >> np.uint64(65 - bit_length(len(slots)))))


@inline
def _slot(key: int, slots: Ints, keys: Ints) -> int:
    """Return the slot that has the number of `key`, or the empty one where it belongs."""
    slot = _home(key, slots)
    while get(slots, slot) >= 0 and get(keys, get(slots, slot)) != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _lengthen(numbers: Ints, ids: Ints) -> Ints:
    """Replace the number of the n-gram that ends at each position by that of one a word longer.

    Return the key of each new number: the number of its context, and then its last word.
    """
    keys, slots = np.empty(len(ids), np.int64), np.full(_FIRST_SLOTS, -1, np.int32)
    at, count = len(ids) - 1, 0
    while at > 0:
        while at > 0 and 4 * count < len(slots):
            far, near = max(at - 2 * _AHEAD, 1), max(at - _AHEAD, 1)
            prefetch(slots, _home(_key(numbers, ids, far), slots))
            prefetch(keys, get(slots, _home(_key(numbers, ids, near), slots)))
            if numbers[at - 1] == NO_ROW or ids[at] == START:
                numbers[at] = NO_ROW
            else:
                keys[count] = _key(numbers, ids, at)
                slot = _slot(keys[count], slots, keys)
                if slots[slot] < 0:
                    slots[slot], count = count, count + 1
                numbers[at] = slots[slot]
            at -= 1
        if at > 0:
            slots = np.full(4 * len(slots), -1, np.int32)
            for number in range(count):
                slots[_slot(keys[number], slots, keys)] = number
    numbers[:1] = NO_ROW
    return keys[:count]


@inline
def _key(numbers: Ints, ids: Ints, at: int) -> int:
    return int(np.int64(get(numbers, at - 1)) << 32 | get(ids, at))
