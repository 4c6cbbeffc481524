"""Kernels for a hash table that holds a whole model, so that an n-gram costs one cache miss.

An entry is two 64-bit cells: a key, then the float32 log probability and backoff. The key is the
entry of the n-gram's context beside its last word, so a match is exact. The first entries are the
unigrams, by id. The rest are in buckets of four, a cache line each, which overflow into the next.
"""

import numpy as np

from lmapps.support.arrays import Floats, Ints
from lmapps.support.instructions import choose, get, prefetch
from lmapps.support.kernels import inline, kernel

NO_ENTRY = -1
BUCKET = 4
_MULTIPLIER = 0x2545F4914F6CDD1D
# Set on one key of a bucket, chosen by the word, when an n-gram has had to pass that bucket by.
# So a search for what is absent seldom reads a second bucket.
_PASSED = -(1 << 63)
_FEW = 48
_AHEAD = 32


@inline
def _key(context: int, word: int) -> int:
    return int(np.int64(context) << 32 | word)


@inline
def _home(key: int, first: int, end: int) -> int:
    """Return the start of a bucket among the entries `first:end`."""
    mixed = key * _MULTIPLIER
    fraction = (mixed ^ mixed >> 32) * _MULTIPLIER >> 32 & 0xFFFFFFFF
    return first + (fraction * (end - first) >> 32 & -BUCKET)


@inline
def _following(bucket: int, first: int, end: int) -> int:
    return bucket + BUCKET if bucket + BUCKET < end else first


@inline
def _first_bucket(words: int) -> int:
    return (words + BUCKET - 1) & -BUCKET


@inline
def probe(
    cells: Ints, words: int, contexts: Ints, wanted: Ints, found: Ints, buckets: Ints, pending: Ints
) -> None:
    """Fill `found` with the entries that continue `contexts` with `wanted`, or NO_ENTRY.

    `buckets` and `pending` are scratch space. The searches advance in step, so that their cache
    misses overlap.
    """
    first, end = _first_bucket(words), len(cells) >> 1
    count = len(found)
    for search in range(count):
        bucket = _home(_key(get(contexts, search), get(wanted, search)), first, end)
        buckets[search], pending[search] = bucket, search
        prefetch(cells, 2 * bucket)
        if count < _FEW:  # too few to hide the wait for an overflow
            prefetch(cells, 2 * (bucket + BUCKET))
    while count:
        remaining, count = count, 0
        for place in range(remaining):
            search = get(pending, place)
            bucket, word = get(buckets, search), get(wanted, search)
            key, entry = _key(get(contexts, search), word), NO_ENTRY
            for way in range(BUCKET):
                entry = choose(
                    get(cells, 2 * (bucket + way)) & ~_PASSED == key, bucket + way, entry
                )
            goes_on = (entry < 0) & (get(cells, 2 * (bucket + (word & BUCKET - 1))) < 0)
            bucket = choose(goes_on, _following(bucket, first, end), bucket)
            prefetch(cells, 2 * bucket)
            found[np.uint32(search)], buckets[np.uint32(search)] = entry, bucket
            pending[np.uint32(count)] = search
            count += goes_on


@kernel
def insert(
    cells: Ints, words: int, contexts: Ints, last_words: Ints, log_probs: Floats, backoffs: Floats
) -> Ints:
    """Add n-grams, for which there must be room, and return their entries.

    `backoffs` is empty for the top order.
    """
    first, end = _first_bucket(words), len(cells) >> 1
    numbers = cells.view(np.float32)
    entries = np.empty(len(contexts), np.int32)
    for row in range(len(contexts)):
        ahead = min(row + _AHEAD, len(contexts) - 1)
        home = _home(_key(get(contexts, ahead), get(last_words, ahead)), first, end)
        prefetch(cells, 2 * home)
        prefetch(cells, 2 * (home + BUCKET))
        word = last_words[row]
        key = _key(contexts[row], word)
        bucket = _home(key, first, end)
        while get(cells, 2 * (bucket + BUCKET - 1)):
            cells[2 * (bucket + (word & BUCKET - 1))] |= _PASSED
            bucket = _following(bucket, first, end)
        entry = bucket
        for way in range(BUCKET - 1):
            entry += get(cells, 2 * (bucket + way)) != 0
        cells[2 * entry], entries[row] = key, entry
        numbers[4 * entry + 2] = log_probs[row]
        numbers[4 * entry + 3] = backoffs[row] if len(backoffs) else 0
    return entries
