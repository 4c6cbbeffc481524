"""Count more n-grams than fit in memory: deal them into shards, count each, and join the counts.

A shard holds all the n-grams whose first two words fall in some range, so its counts are complete
and sorted, and follow those of the shard before. Here the shards wait on disk; `cluster` has
Dask move them instead.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lmapps.lm.count.counting import count_ngrams
from lmapps.lm.store.trie import Trie
from lmapps.support.arrays import Ints, distinct_rows, offsets
from lmapps.support.progress import track
from lmapps.support.scratch import Column, Sliceable, Workspace, pieces
from lmapps.support.threads import parallel_map, slices
from lmapps.text.vocabulary import START

_THREADS, _IN_FLIGHT = 2, 5  # counting a shard uses every core anyway
_LARGEST_SHARD = 1 << 21  # a larger one would only fall out of the cache
_SAMPLES_A_SHARD = 64


class Records(NamedTuple):
    """N-grams, a row each. One that is shorter than the order stops at START."""

    ngrams: Ints
    counts: Ints | None = None
    """None if each occurs once."""

    def keys(self) -> Ints:
        first, second = self.ngrams[:, 0], self.ngrams[:, min(1, self.ngrams.shape[1] - 1)]
        # A lone word can be counted in any of its shards, so what lies beyond it spreads the load.
        second = np.where(second == START, self.ngrams[:, -1], second)
        keys: Ints = first.astype(np.int64) << 32 | second
        return keys

    def part(self, rows: slice | Ints) -> Records:
        return Records(self.ngrams[rows], None if self.counts is None else self.counts[rows])

    def weights(self) -> Ints:
        return np.ones(len(self.ngrams), np.int64) if self.counts is None else self.counts

    @classmethod
    def joined(cls, parts: Sequence[Records]) -> Records:
        ngrams = np.concatenate([part.ngrams for part in parts])
        if all(part.counts is None for part in parts):
            return cls(ngrams)
        return cls(ngrams, np.concatenate([part.weights() for part in parts]))

    def distinct(self) -> Records:
        firsts, copies = distinct_rows(self.ngrams)
        counts = np.zeros(len(firsts), np.int64)
        np.add.at(counts, copies, self.weights())
        return Records(self.ngrams[firsts], counts)


class Source(NamedTuple):
    """Records that can be read in any order."""

    length: int
    load: Callable[[slice], Any]
    """Returns some records in the form that is cheapest to send."""
    unpack: Callable[[Any], Records]
    total: int
    """No count can exceed this."""

    def read(self, places: slice) -> Records:
        return self.unpack(self.load(places))

    @classmethod
    def of_stream(cls, ids: Sliceable, order: int, markers: bool) -> Source:
        def load(places: slice) -> Ints:
            stop = places.stop + order - 1
            padding = 0, max(stop - len(ids), 0)
            return np.pad(ids[places.start : stop], padding, constant_values=START)

        return cls(len(ids), load, partial(_ngrams_of, order, markers), len(ids))


def _ngrams_of(order: int, markers: bool, words: Ints) -> Records:
    records = Records(sliding_window_view(words, order))
    return records if markers else records.part(np.flatnonzero(records.ngrams[:, 0] != START))


class Counted(NamedTuple):
    """A shard's sorted counts. Its unigram rows stand for the words from `first_word` up."""

    first_word: int
    trie: Trie
    counts: Ints


@dataclass(frozen=True)
class Plan:
    """Where one shard ends and the next begins."""

    cuts: Ints
    shard_size: int

    @classmethod
    def of(cls, source: Source, order: int, space: Workspace) -> Plan:
        size = int(np.clip(space.memory // _IN_FLIGHT // (32 * order + 80), 256, _LARGEST_SHARD))
        step = size // _SAMPLES_A_SHARD + 1
        blocks = map(source.read, slices(0, source.length, size))
        keys = np.sort(np.concatenate([each.part(slice(0, None, step)).keys() for each in blocks]))
        return cls(np.unique(keys[_SAMPLES_A_SHARD::_SAMPLES_A_SHARD]), size)

    def __len__(self) -> int:
        return len(self.cuts) + 1

    def places(self, source: Source) -> Iterator[slice]:
        places = list(slices(0, source.length, self.shard_size))
        return track(places, "sharding", len(places))

    def deal(self, records: Records) -> list[tuple[int, Records]]:
        """Return the records of each shard that has any."""
        shards = self.cuts.searchsorted(records.keys(), "right")
        records = records.part(shards.astype(np.min_scalar_type(len(self))).argsort(kind="stable"))
        edges = enumerate(pairwise(offsets(np.bincount(shards)).tolist()))
        return [(shard, records.part(slice(a, b))) for shard, (a, b) in edges if a < b]

    def count(self, parts: Iterable[Records]) -> Counted:
        held: list[Records] = []
        size, limit = 0, 2 * self.shard_size
        for part in parts:
            held.append(part)
            if (size := size + len(part.ngrams)) > limit:  # a very common pair of words
                held = [Records.joined(held).distinct()]
                size = len(held[0].ngrams)
                limit = max(limit, 2 * size)
        ngrams, counts = Records.joined(held)
        del held
        first_word, order = int(ngrams[:, 0].min()), ngrams.shape[1]
        ngrams[:, 0] -= first_word
        starts, words = np.arange(0, ngrams.size, order), int(ngrams[:, 0].max()) + 1
        weight_at = None if counts is None else lambda places: counts[places // order]
        return Counted(first_word, *count_ngrams(ngrams.ravel(), starts, words, order, weight_at))


ShardCounter = Callable[[Plan, Source, Workspace], Iterable[Counted]]
"""Yields the shards' counts, in order."""


def count_here(plan: Plan, source: Source, space: Workspace) -> Iterator[Counted]:
    ngrams, counts = space.column(np.int32), space.column(np.int64)
    places: dict[int, list[tuple[slice, int, slice | None]]] = {}
    for dealt in parallel_map(plan.deal, map(source.read, plan.places(source)), _THREADS):
        for shard, records in dealt:
            ngrams_at, order = ngrams.append(records.ngrams), records.ngrams.shape[1]
            counts_at = None if records.counts is None else counts.append(records.counts)
            places.setdefault(shard, []).append((ngrams_at, order, counts_at))

    def count(shard: int) -> Counted:
        return plan.count(
            Records(ngrams[ngrams_at].reshape(-1, order), counts_at and counts[counts_at])
            for ngrams_at, order, counts_at in places[shard]
        )

    yield from parallel_map(count, sorted(places), _THREADS)


def count_in_shards(
    source: Source, words: int, order: int, space: Workspace, counter: ShardCounter
) -> tuple[Trie, Sliceable]:
    """Return the trie of the records and their prefixes, and each row's total count."""
    plan = Plan.of(source, order, space)
    count_type: Any = np.int32 if source.total <= np.iinfo(np.int32).max else np.int64
    unigram_counts, unigram_fanouts = np.zeros(words, count_type), np.zeros(words, np.int32)
    last_words, counts, fanouts = (
        {n: space.column(kind, order) for n in range(2, order + 1)}
        for kind in (np.int32, count_type, np.int32)
    )
    for first_word, trie, found in track(counter(plan, source, space), "counting", len(plan)):
        own = slice(first_word, first_word + int(trie.bounds[1]))
        unigram_counts[own] += found[trie.level(1)]
        if order > 1:
            unigram_fanouts[own] += trie.fanouts(trie.level(1))
        for n in range(2, order + 1):
            last_words[n].append(trie.words[trie.level(n)])
            counts[n].append(found[trie.level(n)])
            if n < order:
                fanouts[n].append(trie.fanouts(trie.level(n)))
    bounds = offsets([words, *map(len, last_words.values())])
    jobs = (np.arange(words, dtype=np.int32), last_words), (unigram_counts, counts)
    all_words, all_counts = parallel_map(
        lambda job: space.joined(chain([job[0]], _drained(job[1])), job[0].dtype), jobs
    )
    all_fanouts = chain([unigram_fanouts] * (order > 1), _drained(fanouts))
    return Trie.in_workspace(bounds, all_words, all_fanouts, space), all_counts


def _drained(levels: dict[int, Column]) -> Iterator[Ints]:
    """Yield the columns in pieces, freeing each when it has been read."""
    for order in sorted(levels):
        column = levels.pop(order)
        yield from (column[items] for items in pieces(slice(0, len(column))))
