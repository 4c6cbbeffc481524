"""Count the n-grams of ids that are in memory, by sorting."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lmapps.lm.store.trie import MAX_ROWS, ROWS_AT_A_TIME, Trie
from lmapps.support.arrays import Ints, offsets, ranges, run_starts
from lmapps.support.errors import InputError
from lmapps.support.progress import track
from lmapps.support.threads import parallel_map
from lmapps.text.vocabulary import NO_WORD, START

Weights = Callable[[Ints], Ints] | None
"""How many times the n-gram through each of some positions counts, if not once."""


class _Piece(NamedTuple):
    """Some rows of one order, and how many of them each of their contexts has."""

    words: Ints
    counts: Ints
    fanouts: Ints


def count_ngrams(
    ids: Ints, starts: Ints, size: int, order: int, weight_at: Weights = None
) -> tuple[Trie, Ints]:
    """Return the trie of the n-grams that begin at `starts`, and how often each row occurs.

    `ids` are below `size`. An n-gram stops short of START or NO_WORD, one of which ends `ids`.
    """
    by_first_word = ids[starts].astype(np.int64)
    unigram_counts = np.bincount(by_first_word, minlength=size)
    by_first_word <<= 32
    by_first_word |= starts
    by_first_word.sort()
    first_of_word = offsets(unigram_counts)
    marks = first_of_word.searchsorted(np.arange(1, len(starts), ROWS_AT_A_TIME))
    if weight_at:
        unigram_counts = np.diff(offsets(weight_at(by_first_word & 0xFFFFFFFF))[first_of_word])
    shards = list(pairwise(sorted({0, *marks.tolist(), size})))

    def count_shard(shard: tuple[int, int]) -> list[_Piece]:
        first, last = shard
        occurrences = by_first_word[first_of_word[first] : first_of_word[last]]
        positions, contexts = occurrences & 0xFFFFFFFF, (occurrences >> 32) - first
        return _continuations(ids, positions, contexts, last - first, order, weight_at)

    counted = list(track(parallel_map(count_shard, shards), "counting", len(shards)))
    levels = [[shard[level] for shard in counted] for level in range(order - 1)]
    sizes = [size, *(sum(len(piece.words) for piece in level) for level in levels)]
    pieces = [piece for level in levels for piece in level]
    if sum(sizes) > MAX_ROWS:
        raise InputError(f"a model holds at most {MAX_ROWS:,} n-grams; lower the order")
    columns: list[list[Ints]] = [
        [np.arange(size, dtype=np.int32), *(piece.words for piece in pieces)],
        [unigram_counts.astype(np.int64 if weight_at else np.int32), *(p.counts for p in pieces)],
        [np.zeros(0, np.int32), *(piece.fanouts for piece in pieces)],
    ]
    words, counts, fanouts = parallel_map(lambda column: np.concatenate(column), columns)
    return Trie.of(offsets(sizes), words, fanouts), counts


def _continuations(
    ids: Ints, positions: Ints, contexts: Ints, context_count: int, order: int, weight_at: Weights
) -> list[_Piece]:
    """Lengthen the n-grams at `positions` a word at a time: sort, then group equal ones."""
    levels: list[_Piece] = []
    for _ in range(1, order):
        positions = positions + 1
        following = ids.take(positions)
        continuing = np.flatnonzero(following > START)
        bits = int(following.max(initial=0)).bit_length()
        keys, sorting = sorted_with_places(
            (contexts << bits | following).take(continuing), continuing
        )
        positions = positions.take(sorting)
        is_new = run_starts(keys)
        firsts = np.flatnonzero(is_new)
        distinct = keys.take(firsts)
        if weight_at:
            counts = np.add.reduceat(weight_at(positions), firsts)
        else:
            counts = np.diff(firsts, append=len(keys)).astype(np.int32)
        fanouts = np.bincount(distinct >> bits, minlength=context_count)
        words = (distinct & (1 << bits) - 1).astype(np.int32)
        levels.append(_Piece(words, counts, fanouts.astype(np.int32)))
        contexts, context_count = np.cumsum(is_new) - 1, len(distinct)
    return levels


def sorted_with_places(keys: Ints, places: Ints) -> tuple[Ints, Ints]:
    """Sort `keys`, and ascending `places` along with them."""
    bits = int(places[-1:].sum()).bit_length()
    if int(keys.max(initial=0)).bit_length() + bits > 63:
        sorting = keys.argsort()
        return keys.take(sorting), places.take(sorting)
    packed = keys << bits | places  # a plain sort is several times quicker than argsort
    packed.sort()
    return packed >> bits, packed & (1 << bits) - 1


def trie_of(ngrams: Sequence[Ints], size: int, order: int) -> Trie:
    """Return the trie that holds these matrices of n-grams and all their prefixes."""
    widths = np.array([matrix.shape[1] + 1 for matrix in ngrams], np.int64)
    heights = np.array([len(matrix) for matrix in ngrams], np.int64)
    places = offsets(widths * heights)
    if places[-1] > MAX_ROWS:
        raise InputError(f"the n-grams have more than {MAX_ROWS:,} words in all")
    ids = np.full(places[-1], NO_WORD, np.int32)
    for matrix, (start, stop) in zip(ngrams, pairwise(places), strict=True):
        ids[start:stop].reshape(-1, matrix.shape[1] + 1)[:, :-1] = matrix
    starts = ranges(np.zeros_like(heights), heights)
    starts *= np.repeat(widths, heights)
    starts += np.repeat(places[:-1], heights)
    return count_ngrams(ids, starts, size, order)[0]
