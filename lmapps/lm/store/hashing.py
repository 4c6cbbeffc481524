"""Kernels for a hash table that holds a whole model, so that an n-gram costs one cache miss.

An entry is two 64-bit cells: a key, then the float32 log probability and backoff. The key is the
entry of the n-gram's context beside its last word, so a match is exact. The first entries are the
unigrams, by id. The rest are in buckets of four, a cache line each, which overflow into the next.
The bucket depends on the words alone, so it can be fetched before the context has been found.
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
_AHEAD = 32


@inline
def _key(context: int, word: int) -> int:
    return int(np.int64(context) << 32 | word)


@inline
def _extended(context_hash: int, word: int) -> int:
    """Return an n-gram's hash, of 31 bits. A unigram's is its id."""
    mixed = _key(context_hash, word) * _MULTIPLIER
    return (mixed ^ mixed >> 32) * _MULTIPLIER >> 33 & 0x7FFFFFFF


@inline
def _home(ngram_hash: int, first: int, end: int) -> int:
    """Return the start of a bucket among the entries `first:end`."""
    return first + (ngram_hash * (end - first) >> 31 & -BUCKET)


@inline
def _following(bucket: int, first: int, end: int) -> int:
    return bucket + BUCKET if bucket + BUCKET < end else first


@inline
def _first_bucket(words: int) -> int:
    return (words + BUCKET - 1) & -BUCKET


@inline
def fetch_ahead(cells: Ints, words: int, ids: Ints, order: int) -> None:
    """Start loading the buckets of all n-grams at once, for a text too short to hide the waits."""
    first, end = _first_bucket(words), len(cells) >> 1
    for start in range(len(ids)):
        ngram_hash = get(ids, start)
        for at in range(start + 1, min(start + order, len(ids))):
            ngram_hash = _extended(ngram_hash, get(ids, at))
            prefetch(cells, 2 * _home(ngram_hash, first, end))


@inline
def probe(
    cells: Ints, words: int, contexts: Ints, hashes: Ints, wanted: Ints, found: Ints, scratch: Ints
) -> None:
    """Fill `found` with the entries that continue `contexts` with `wanted`, or NO_ENTRY.

    The contexts' `hashes` become the n-grams'. `scratch` has two rows. The searches advance in
    step, so that their cache misses overlap.
    """
    first, end = _first_bucket(words), len(cells) >> 1
    count, buckets, pending = len(found), scratch[0], scratch[1]
    for search in range(count):
        hashes[search] = _extended(hashes[search], wanted[search])
        buckets[search], pending[search] = _home(hashes[search], first, end), search
        prefetch(cells, 2 * buckets[search])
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
    """Add n-grams, for which there must be room. `backoffs` is empty for the top order.

    `contexts` has a row of two for each: the entry and the hash. Return the same for the n-grams.
    """
    first, end = _first_bucket(words), len(cells) >> 1
    numbers, added = cells.view(np.float32), np.empty_like(contexts)
    for row in range(len(contexts)):
        added[row, 1] = _extended(contexts[row, 1], last_words[row])
    for row in range(len(contexts)):
        ahead = _home(added[min(row + _AHEAD, len(contexts) - 1), 1], first, end)
        prefetch(cells, 2 * ahead)
        prefetch(cells, 2 * (ahead + BUCKET))
        word, bucket = last_words[row], _home(added[row, 1], first, end)
        while get(cells, 2 * (bucket + BUCKET - 1)):
            cells[2 * (bucket + (word & BUCKET - 1))] |= _PASSED
            bucket = _following(bucket, first, end)
        entry = bucket
        for way in range(BUCKET - 1):
            entry += get(cells, 2 * (bucket + way)) != 0
        cells[2 * entry], added[row, 0] = _key(contexts[row, 0], word), entry
        numbers[4 * entry + 2] = log_probs[row]
        numbers[4 * entry + 3] = backoffs[row] if len(backoffs) else 0
    return added
