"""Which n-grams exist: a trie in flat arrays.

Each n-gram is a row. Rows run from unigrams up, and within an order they are sorted by word
ids, so a context's successors are adjacent. A unigram's row is its word's id.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from lmapps.lm.lookup import NO_ROW, find_children, signposts_of
from lmapps.support.arrays import (
    Array,
    Flags,
    Ints,
    checked,
    offsets,
    ranges,
    read_only,
    run_starts,
)
from lmapps.support.errors import InputError
from lmapps.support.instructions import addresses
from lmapps.support.progress import track
from lmapps.support.threads import parallel_map, slices
from lmapps.text.vocabulary import NO_WORD, SPECIAL_WORDS, START

MAX_ORDER = 32
MAX_ROWS = 2**31 - 1
ROWS_AT_A_TIME = 1 << 16


@dataclass(frozen=True)
class Trie:
    bounds: Ints
    """The n-grams of order n are the rows `bounds[n - 1] : bounds[n]`."""
    words: Ints
    """Each row's last word."""
    first_child: Ints
    """A row below the top order is continued by `first_child[row] : first_child[row + 1]`."""

    @classmethod
    def of(cls, bounds: Ints, words: Ints, fanouts: Ints) -> "Trie":
        """Build from the number of children of each row below the top order."""
        first_child = np.concatenate([bounds[1:2], fanouts], dtype=np.int32)
        np.cumsum(first_child, out=first_child)
        words = words.astype(np.int32, copy=False)
        return cls(read_only(bounds), read_only(words), read_only(first_child))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], vocabulary_size: int) -> "Trie":
        """Undo `arrays`, checking all that the kernels take on trust."""
        bounds = checked(arrays["bounds"], "i8")
        words, first_child = (checked(arrays[name], "i4") for name in ("words", "first_child"))
        if not (
            2 <= len(bounds) <= MAX_ORDER + 1
            and bounds[0] == 0
            and bounds[1] == vocabulary_size >= len(SPECIAL_WORDS)
            and (np.diff(bounds) >= 0).all()
            and (bounds[-1], bounds[-2]) == (len(words), len(first_child) - 1)
        ):
            raise ValueError("sizes")
        return cls(bounds, words, first_child)

    @property
    def arrays(self) -> dict[str, Array]:
        return {"bounds": self.bounds, "words": self.words, "first_child": self.first_child}

    def __len__(self) -> int:
        return len(self.words)

    @property
    def order(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def addresses(self) -> Ints:
        """Where the kernels find the arrays. Good only while this trie lives."""
        return addresses(self.bounds, self.words, self.first_child, self._signposts)

    @property
    def _signposts(self) -> Ints:
        # setdefault, so that threads that arrive together all get the one array that is kept.
        signposts: Ints = vars(self).setdefault("kept_signposts", signposts_of(self.words))
        return signposts

    def __reduce__(self) -> tuple[type["Trie"], tuple[Ints, ...]]:
        return Trie, (self.bounds, self.words, self.first_child)  # addresses do not travel

    def level(self, order: int) -> slice:
        return slice(int(self.bounds[order - 1]), int(self.bounds[order]))

    def children(self, parents: slice) -> slice:
        return slice(int(self.first_child[parents.start]), int(self.first_child[parents.stop]))

    def fanouts(self, parents: slice) -> Ints:
        return np.diff(self.first_child[parents.start : parents.stop + 1])

    def sentence_openers(self, order: int) -> slice:
        """Return the rows of this order whose first word is START."""
        rows = slice(START, START + 1)
        for _ in range(1, order):
            rows = self.children(rows)
        return rows

    def families(self, parents: slice) -> Iterator[slice]:
        """Cut `parents` into runs whose children are few enough to work on in the cache."""
        firsts = self.first_child[parents]
        rows = self.children(parents)
        marks = np.arange(rows.start, rows.stop, ROWS_AT_A_TIME, dtype=np.int32)
        cuts = {parents.start, *(parents.start + firsts.searchsorted(marks)).tolist(), parents.stop}
        return (slice(start, stop) for start, stop in pairwise(sorted(cuts)))

    def parents_of(self, rows: Ints) -> Ints:
        return self.first_child.searchsorted(rows.astype(np.int32), "right") - 1

    def ngrams(self, order: int, rows: slice | Ints) -> Ints:
        """Return the words of these rows, as a matrix with `order` columns."""
        path: Ints = np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows
        matrix = np.empty((len(path), order), np.int32)
        for column in range(order - 1, 0, -1):
            matrix[:, column] = self.words[path]
            path = self.parents_of(path)
        matrix[:, 0] = path
        return matrix

    def child(self, order: int, parents: Ints, words: Ints) -> Ints:
        """Return the rows of this order that continue `parents` with `words`, or NO_ROW."""
        rows, words = parents.astype(np.int32), np.require(words, np.int32, ("C", "W"))
        find_children(self.addresses, order, rows, words)
        return rows

    def find(self, ngrams: Ints) -> Ints:
        """Return the row of each line of the matrix `ngrams`, or NO_ROW."""
        rows = ngrams[:, 0]
        for order in range(2, ngrams.shape[1] + 1):
            rows = self.child(order, rows, ngrams[:, order - 1])
        return rows

    def walk(self, ids: Ints) -> list[Ints]:
        """Return, for each order, the row of the n-gram that ends at each position."""
        rows = [ids]
        for order in range(2, self.order + 1):
            rows.append(self.child(order, np.append(NO_ROW, rows[-1][:-1]), ids))
        return rows

    def subset(self, keep: Flags) -> "Trie":
        """Return the trie of the kept rows, which include all unigrams and their own parents."""
        kept_before = offsets(keep)
        fanouts = np.diff(kept_before[self.first_child])[keep[: self.bounds[-2]]]
        return Trie.of(kept_before[self.bounds], self.words[keep], fanouts)


class _Piece(NamedTuple):
    """Some rows of one order, and how many of them each of their contexts has."""

    words: Ints
    counts: Ints
    fanouts: Ints


def count_ngrams(ids: Ints, starts: Ints, size: int, order: int) -> tuple[Trie, Ints]:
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
    shards = list(pairwise(sorted({0, *marks.tolist(), size})))

    def count_shard(shard: tuple[int, int]) -> list[_Piece]:
        first, last = shard
        occurrences = by_first_word[first_of_word[first] : first_of_word[last]]
        return _continuations(
            ids, occurrences & 0xFFFFFFFF, (occurrences >> 32) - first, last - first, order
        )

    counted = list(track(parallel_map(count_shard, shards), "counting", len(shards)))
    levels = [[shard[level] for shard in counted] for level in range(order - 1)]
    sizes = [size, *(sum(len(piece.words) for piece in level) for level in levels)]
    pieces = [piece for level in levels for piece in level]
    if sum(sizes) > MAX_ROWS:
        raise InputError(f"a model holds at most {MAX_ROWS:,} n-grams; lower the order")
    words, counts, fanouts = parallel_map(
        lambda column: np.concatenate(column, dtype=np.int32),
        (
            [np.arange(size), *(piece.words for piece in pieces)],
            [unigram_counts, *(piece.counts for piece in pieces)],
            [np.zeros(0, np.int32), *(piece.fanouts for piece in pieces)],
        ),
    )
    return Trie.of(offsets(sizes), words, fanouts), counts


def _continuations(
    ids: Ints, positions: Ints, contexts: Ints, context_count: int, order: int
) -> list[_Piece]:
    """Lengthen the n-grams at `positions` a word at a time: sort, then group equal ones."""
    levels: list[_Piece] = []
    for _ in range(1, order):
        positions = positions + 1
        following = ids.take(positions)
        keys = contexts << 32 | following
        continuing = np.flatnonzero(following > START)
        sorting = continuing.take(keys.take(continuing).argsort())
        keys, positions = keys.take(sorting), positions.take(sorting)
        is_new = run_starts(keys)
        firsts = np.flatnonzero(is_new)
        distinct = keys.take(firsts)
        counts = np.diff(firsts, append=len(keys))
        fanouts = np.bincount(distinct >> 32, minlength=context_count)
        levels.append(_Piece(*(each.astype(np.int32) for each in (distinct, counts, fanouts))))
        contexts, context_count = np.cumsum(is_new) - 1, len(distinct)
    return levels


def trie_of(ngrams: Sequence[Ints], size: int, order: int, with_suffixes: bool = False) -> Trie:
    """Return the trie that holds these matrices of n-grams and all their prefixes."""
    widths = np.array([matrix.shape[1] + 1 for matrix in ngrams], np.int64)
    heights = np.array([len(matrix) for matrix in ngrams], np.int64)
    places = offsets(widths * heights)
    if places[-1] > MAX_ROWS:
        raise InputError(f"the n-grams have more than {MAX_ROWS:,} words in all")
    ids = np.full(places[-1], NO_WORD, np.int32)
    for matrix, (start, stop) in zip(ngrams, pairwise(places), strict=True):
        ids[start:stop].reshape(-1, matrix.shape[1] + 1)[:, :-1] = matrix
    if with_suffixes:
        starts = np.flatnonzero(ids != NO_WORD)
    else:
        starts = ranges(np.zeros_like(heights), heights)
        starts *= np.repeat(widths, heights)
        starts += np.repeat(places[:-1], heights)
    return count_ngrams(ids, starts, size, order)[0]


def chunks(rows: slice) -> Iterator[slice]:
    return slices(rows.start, rows.stop, ROWS_AT_A_TIME)
