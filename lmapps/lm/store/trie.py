"""Which n-grams exist: a trie in flat arrays.

Each n-gram is a row. Rows run from unigrams up, and within an order they are sorted by word
ids, so a context's successors are adjacent. A unigram's row is its word's id.

During training the arrays may be columns on disk. Then rows are searched only through `finders`.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any, cast

import numpy as np

from lmapps.lm.store.lookup import MAX_ORDER, NO_ROW, find_children, signposts_of
from lmapps.support.arrays import Array, Ints, checked, offsets, read_only
from lmapps.support.errors import InputError
from lmapps.support.instructions import addresses
from lmapps.support.scratch import Sliceable, Workspace, finished
from lmapps.support.threads import parallel_map, slices
from lmapps.text.vocabulary import SPECIAL_WORDS, START

MAX_ROWS = 2**31 - 1
ROWS_AT_A_TIME = 1 << 16

Finder = Callable[[Ints, Ints], Ints]
"""Takes parents and words, and returns the rows that continue the ones with the others."""


@dataclass(frozen=True)
class Trie:
    bounds: Ints
    """The n-grams of order n are the rows `bounds[n - 1] : bounds[n]`."""
    words: Ints
    """Each row's last word."""
    first_child: Ints
    """A row below the top order is continued by `first_child[row] : first_child[row + 1]`."""

    @classmethod
    def of(cls, bounds: Ints, words: Ints, fanouts: Ints) -> Trie:
        """Build from the number of children of each row below the top order."""
        return cls.in_workspace(bounds, words.astype(np.int32, copy=False), [fanouts]).finished()

    @classmethod
    def in_workspace(
        cls, bounds: Ints, words: Sliceable, fanouts: Iterable[Ints], space: Workspace | None = None
    ) -> Trie:
        """Like `of`, with the numbers of children in pieces, and no limit on the rows."""
        row_type: Any = np.int32 if bounds[-1] <= MAX_ROWS else np.int64
        first_child = (space or Workspace()).array(int(bounds[-2]) + 1, row_type)
        first_child[0:1], at = bounds[1:2], 1
        for piece in fanouts:
            totals = np.cumsum(piece, dtype=row_type)
            totals += first_child[at - 1]
            first_child[at : (at := at + len(piece))] = totals
        return cls(read_only(bounds), cast(Ints, words), cast(Ints, first_child))

    def finished(self) -> Trie:
        """Return a trie that the kernels can search."""
        if len(self) > MAX_ROWS:
            raise InputError(
                f"a model holds at most {MAX_ROWS:,} n-grams, not {len(self):,};"
                " prune it or lower the order"
            )
        return Trie(self.bounds, finished(self.words), finished(self.first_child))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], vocabulary_size: int) -> Trie:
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
        if (first_child[bounds[:-1]] != bounds[1:]).any():
            raise ValueError("orders")

        def is_sound(rows: slice) -> bool:
            edges = first_child[rows.start : rows.stop + 1]
            in_range = words[rows].view(np.uint32).max() < vocabulary_size
            return bool(in_range and not (edges[1:] < edges[:-1]).any())

        if not all(parallel_map(is_sound, slices(0, len(words), 1 << 20))):
            raise ValueError("rows")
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

    def __reduce__(self) -> tuple[type[Trie], tuple[Ints, ...]]:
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

    def families(self, parents: slice, size: int | None = None) -> Iterator[slice]:
        """Cut `parents` into runs whose children are few enough to work on in the cache."""
        start, size = parents.start, size or ROWS_AT_A_TIME
        while start < parents.stop:
            last = min(start + size, parents.stop)
            limit = int(self.first_child[start]) + size
            stop = bisect_left(self.first_child, limit, start + 1, last)
            yield slice(start, start := stop)

    def families_below(self, order: int) -> Iterator[slice]:
        """Yield the runs of parents of all lower orders, from the unigrams up."""
        return (each for lower in range(1, order) for each in self.families(self.level(lower)))

    def child_totals(self, values: Sliceable, parents: slice) -> Ints:
        """Return the sum of whole numbers over each parent's children."""
        edges = self.first_child[parents.start : parents.stop + 1]
        totals: Ints = np.diff(offsets(values[edges[0] : edges[-1]])[edges - edges[0]])
        return totals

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

    def child(self, parents: Ints, words: Ints) -> Ints:
        """Return the rows that continue `parents` with `words`, or NO_ROW."""
        rows, words = parents.astype(np.int32), np.require(words, np.int32, ("C", "W"))
        find_children(self.addresses, rows, words)
        return rows

    def find(self, ngrams: Ints) -> Ints:
        """Return the row of each n-gram of a matrix, or NO_ROW."""
        rows = ngrams[:, 0]
        for words in ngrams.T[1:]:
            rows = self.child(rows, words)
        return rows

    def finders(self, order: int, space: Workspace) -> Iterator[Finder]:
        """Yield ways to do `child`, each of which has a part of this order in memory."""
        arrays = self.words, self.first_child
        if all(isinstance(each, np.ndarray) and each.dtype == np.int32 for each in arrays):
            yield self.child
            return
        for parents in self.families(self.level(order - 1), min(space.window(12), 1 << 30)):
            yield self._finder(parents)

    def _finder(self, parents: slice) -> Finder:
        rows = self.children(parents)
        first_child = self.first_child[parents.start : parents.stop + 1] - rows.start
        # The kernel needs no rows for the parents themselves.
        bounds = np.array([0, 0, rows.stop - rows.start])
        window = Trie(bounds, self.words[rows], first_child.astype(np.int32, copy=False))

        def find(wanted_parents: Ints, words: Ints) -> Ints:
            found = np.full(len(words), NO_ROW, self.first_child.dtype)
            is_own = (parents.start <= wanted_parents) & (wanted_parents < parents.stop)
            own = np.flatnonzero(is_own)
            inside = window.child(wanted_parents[own] - parents.start, words[own])
            found[own] = np.where(inside == NO_ROW, NO_ROW, inside + found.dtype.type(rows.start))
            return found

        return find

    def walk(self, ids: Ints, space: Workspace | None = None) -> list[Ints]:
        """Return, for each order, the row of the n-gram that ends at each position."""
        rows = [ids]
        for order in range(2, self.order + 1):
            parents = np.append(NO_ROW, rows[-1][:-1])
            found = (find(parents, ids) for find in self.finders(order, space or Workspace()))
            rows.append(reduce(np.maximum, found, np.full(len(ids), NO_ROW, np.int32)))
        return rows
