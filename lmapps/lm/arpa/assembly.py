"""Put the entries of an ARPA file, which may come in any order, into a table."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from lmapps.lm.arpa.entries import Entries
from lmapps.lm.count.counting import sorted_with_places, trie_of
from lmapps.lm.store.lookup import NO_ROW
from lmapps.lm.store.table import NgramTable
from lmapps.lm.store.trie import Trie
from lmapps.support.arrays import Floats, Ints, offsets, read_only
from lmapps.support.threads import parallel_each, parallel_map
from lmapps.text.files import TextFile
from lmapps.text.vocabulary import END, START, UNKNOWN

UNLISTED_UNKNOWN = -100  # KenLM's score for unknown words when a file has no <unk>
_NGRAMS_A_SHARD = 1 << 17  # few enough for their part of the trie to stay in the processor's cache
_MOST_SHARDS = 128
_SAMPLE_STEP = 101


class _IrregularError(Exception):
    """An n-gram is repeated, lacks its context, or has <s> after its first word."""


class _Sharded(NamedTuple):
    """Entries in order of their first words, and where each shard's begin."""

    ngrams: Ints
    numbers: Floats
    cuts: list[int]


def table_of(file: TextFile, entries: Sequence[Entries], size: int, order: int) -> NgramTable:
    """`size` is that of the vocabulary."""
    entries = [part for part in entries if len(part.ngrams)]
    try:
        trie, log_probs, backoffs = _order_by_order(entries, size, order)
    except _IrregularError:
        trie, log_probs, backoffs = _with_all_prefixes(file, entries, size, order)
    for marker, unlisted in ((END, -np.inf), (UNKNOWN, UNLISTED_UNKNOWN)):
        if np.isnan(log_probs[marker]):
            log_probs[marker] = unlisted
    log_probs[START] = -np.inf
    table = NgramTable.of(trie, log_probs, backoffs)
    for length in range(2, order):  # a context that the file skipped gets its backed-off score
        level = trie.level(length)
        gaps = level.start + np.flatnonzero(np.isnan(log_probs[level]))
        log_probs[gaps] = backoffs[trie.parents_of(gaps)] + table.lower_scores(length, gaps)
    return table


def _order_by_order(
    entries: Sequence[Entries], size: int, order: int
) -> tuple[Trie, Floats, Floats]:
    """Find each order's contexts in the trie so far, and sort its n-grams below them."""
    levels = [[part for part in entries if part.order == n] for n in range(1, order + 1)]
    counts = [sum(len(part.ngrams) for part in level) for level in levels]
    bounds = offsets([size, *counts[1:]])
    words, first_child = np.empty(bounds[-1], np.int32), np.empty(bounds[-2] + 1, np.int32)
    log_probs, backoffs = np.empty(bounds[-1], np.float32), np.zeros(bounds[-2], np.float32)
    words[:size], log_probs[:size], first_child[0] = np.arange(size), np.nan, size
    for part in levels[0]:
        log_probs[part.ngrams[:, 0]] = part.log_probs
        if order > 1:
            backoffs[part.ngrams[:, 0]] = part.backoffs
    if counts[0] > np.count_nonzero(~np.isnan(log_probs[:size])):
        raise _IrregularError

    def trie_up_to(length: int) -> Trie:
        own = words[: bounds[length]], first_child[: bounds[length - 1] + 1]
        return Trie(read_only(bounds[: length + 1]), *own).finished()

    def fill(trie: Trie, parts: list[_Sharded], edges: Ints, starts: Ints, shard: int) -> None:
        contexts, rows = slice(*edges[shard : shard + 2]), slice(*starts[shard : shard + 2])
        words[rows], numbers, fanouts = _shard_in_order(trie, contexts, parts, shard)
        first_child[contexts.start + 1 : contexts.stop + 1] = rows.start + fanouts.cumsum()
        log_probs[rows] = numbers[:, 0]
        if trie.order + 1 < order:
            backoffs[rows] = numbers[:, 1]

    edges = first_words = _shard_edges(entries, size)  # then each order's rows that begin with them
    for length in range(1, order):
        level = levels[length] or [_no_entries(length + 1)]
        parts = list(parallel_map(partial(_sharded, first_words), level))
        starts = bounds[length] + np.sum([part.cuts for part in parts], axis=0)
        fill_shard = partial(fill, trie_up_to(length), parts, edges, starts)
        parallel_each(fill_shard, range(len(edges) - 1))
        edges = starts
    return trie_up_to(order), log_probs, backoffs


def _no_entries(order: int) -> Entries:
    numbers = np.zeros(0, np.float32)
    return Entries(np.zeros((0, order), np.int32), numbers, numbers, np.zeros(0, np.uint32))


def _shard_edges(entries: Sequence[Entries], size: int) -> Ints:
    """Return the first words at which to cut the n-grams into shards of about one size."""
    sample = np.sort(np.concatenate([part.ngrams[::_SAMPLE_STEP, 0] for part in entries]))
    step = max(_NGRAMS_A_SHARD // _SAMPLE_STEP, len(sample) // _MOST_SHARDS, 1)
    return np.unique([0, *sample[step::step], size])


def _sharded(first_words: Ints, part: Entries) -> _Sharded:
    firsts: Ints = part.ngrams[:, 0].astype(np.int64)
    firsts, sorting = sorted_with_places(firsts, np.arange(len(firsts)))
    numbers = np.column_stack([part.log_probs, part.backoffs])
    cuts = firsts.searchsorted(first_words).tolist()
    return _Sharded(part.ngrams.take(sorting, axis=0), numbers.take(sorting, axis=0), cuts)


def _shard_in_order(
    trie: Trie, contexts: slice, parts: list[_Sharded], shard: int
) -> tuple[Ints, Floats, Ints]:
    """Return the last words and the numbers of a shard's rows, and how many each context has."""
    pieces = [(part, slice(part.cuts[shard], part.cuts[shard + 1])) for part in parts]
    ngrams = np.concatenate([part.ngrams[piece] for part, piece in pieces])
    numbers = np.concatenate([part.numbers[piece] for part, piece in pieces])
    parents, last_words = trie.find(ngrams[:, :-1]), ngrams[:, -1]
    if (parents == NO_ROW).any() or (last_words == START).any():
        raise _IrregularError
    parents, bits = parents - np.int64(contexts.start), int(trie.bounds[1]).bit_length()
    keys, sorting = sorted_with_places(parents << bits | last_words, np.arange(len(ngrams)))
    if (keys[1:] == keys[:-1]).any():
        raise _IrregularError
    fanouts = np.bincount(parents, minlength=contexts.stop - contexts.start)
    return keys & (1 << bits) - 1, numbers.take(sorting, axis=0), fanouts


def _with_all_prefixes(
    file: TextFile, entries: Sequence[Entries], size: int, order: int
) -> tuple[Trie, Floats, Floats]:
    """The slower way, for any entries. A prefix that is not among them gets NaN."""
    trie = trie_of([part.ngrams for part in entries], size, order)
    log_probs = np.full(len(trie), np.nan, np.float32)
    backoffs = np.zeros(len(trie.first_child) - 1, np.float32)

    def store(part: Entries) -> int:
        rows = trie.find(part.ngrams)
        usable = rows != NO_ROW  # an n-gram with <s> inside it can never be asked for
        log_probs[rows[usable]] = part.log_probs[usable]
        if part.order < order:
            backoffs[rows[usable]] = part.backoffs[usable]
        return int(np.count_nonzero(usable))

    stored = sum(parallel_map(store, entries))
    if stored > np.count_nonzero(~np.isnan(log_probs)):  # some row was written twice
        _check_repeats_agree(file, entries, trie)
    return trie, log_probs, backoffs


def _check_repeats_agree(file: TextFile, entries: Sequence[Entries], trie: Trie) -> None:
    rows = np.concatenate([trie.find(part.ngrams) for part in entries])
    numbers = np.concatenate([np.c_[part.log_probs, part.backoffs] for part in entries])
    lines = np.concatenate([part.lines for part in entries])
    _, firsts, copies = np.unique(rows, return_index=True, return_inverse=True)
    differs = (numbers != numbers[firsts[copies]]).any(axis=1) & (rows != NO_ROW)
    if differs.any():
        place = differs.argmax()
        problem = f"line {lines[firsts[copies[place]]]} has this n-gram with other numbers"
        raise file.error(int(lines[place]), f"{problem} (<UNK> counts as <unk>); keep one of them")
