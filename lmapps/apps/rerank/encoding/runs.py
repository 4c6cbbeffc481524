"""Hold texts as numbered runs of characters between spaces.

Hypotheses say nearly the same, so whatever is asked of a run is worked out once and looked up.
"""

import threading
from array import array
from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from lmapps.metrics.word_errors import spoken_words
from lmapps.support.arrays import Ints, offsets
from lmapps.support.instructions import bit_length, get
from lmapps.support.kernels import inline, kernel
from lmapps.text.vocabulary import Vocabulary, to_bytes
from lmapps.text.word_index import LINE_END

_MOST_REMEMBERED = 1 << 21  # bytes of distinct runs
_MULTIPLIER = 0x2545F4914F6CDD1D


class Rows(NamedTuple):
    """Row i is `values[edges[i] : edges[i + 1]]`."""

    values: Ints
    edges: Ints

    @classmethod
    def of(cls, rows: Sequence[Sequence[int]]) -> Rows:
        values = np.fromiter(chain.from_iterable(rows), np.int32)
        return cls(values, offsets(list(map(len, rows))))

    @classmethod
    def of_pairs(cls, values: Ints) -> Rows:
        return cls(values.ravel(), np.arange(0, values.size + 1, 2))

    @property
    def sizes(self) -> Ints:
        return np.diff(self.edges)

    @property
    def height(self) -> int:
        return len(self.edges) - 1

    def part(self, start: int, stop: int) -> Rows:
        """Return those of the rows from `start` up to `stop` that there are."""
        edges = self.edges[max(start, 0) : stop + 1]
        return Rows(self.values[edges[0] : edges[-1]], edges - edges[0])

    def followed_by(self, other: Rows) -> Rows:
        edges = np.append(self.edges, self.edges[-1] + other.edges[1:])
        return Rows(np.append(self.values, other.values), edges)

    def split(self) -> list[Sequence[int]]:
        values = array("i", self.values.tobytes())  # rapidfuzz reads these without boxing
        return [values[start:end] for start, end in pairwise(self.edges.tolist())]

    def first_equal(self, groups: Ints) -> Ints:
        """Return for each row the first that has the same values and the same group."""
        return _first_equal(self.values, self.edges, groups)


Conversion = Callable[[list[str]], Rows]
"""Takes runs, and gives a row of numbers for each."""


class Memory:
    """The runs met so far, and what each conversion made of them. Threads may share it."""

    def __init__(self) -> None:
        self._runs, self._words, self._lock = Vocabulary(), Vocabulary(), threading.Lock()
        self._tables: dict[Conversion, tuple[Rows, int]] = {}

    @property
    def is_full(self) -> bool:
        return len(self._runs.spelled()) > _MOST_REMEMBERED

    def numbered(self, texts: Sequence[str]) -> tuple[Ints, Ints, Ints]:
        """Return the number of every run, and where each text starts and ends among them."""
        with self._lock:
            runs = self._runs.add(to_bytes("\n".join([*texts, ""])))
        ends = np.flatnonzero(runs == LINE_END)
        if len(ends) > len(texts):
            return self.numbered([text.replace("\n", " ") for text in texts])
        return runs, np.append(0, ends + 1)[:-1], ends

    def table(self, convert: Conversion) -> Rows:
        """Return a row for every run so far."""
        with self._lock:
            table, done = self._tables.get(convert) or (Rows.of([]), 0)
            if new := self._runs.spelled()[done:]:
                table = table.followed_by(convert(str(new, "utf-8").split("\n")[:-1]))
                self._tables[convert] = table, done + len(new)
        return table

    def words(self) -> list[str]:
        """Return the spelling of each id that `word_ids` has given."""
        with self._lock:
            return self._words.words

    def word_ids(self, runs: list[str]) -> Rows:
        words = spoken_words(runs)
        ids = self._words.add(to_bytes(" ".join(chain.from_iterable(words))))
        return Rows(ids, offsets(list(map(len, words))))


class Runs(NamedTuple):
    """Text i is `numbers[starts[i] : ends[i]]`."""

    memory: Memory
    numbers: Ints
    starts: Ints
    ends: Ints

    @classmethod
    def of(cls, texts: Sequence[str], memory: Memory) -> Runs:
        return cls(memory, *memory.numbered(texts))

    def only(self, places: Ints) -> Runs:
        return self._replace(starts=self.starts[places], ends=self.ends[places])

    def replaced(self, texts: dict[int, str]) -> Runs:
        """Put other texts in some places."""
        numbers, *spans = self.memory.numbered(list(texts.values()))
        both = np.array([self.starts, self.ends])
        both[:, list(texts)] = np.add(spans, len(self.numbers))
        return Runs(self.memory, np.append(self.numbers, numbers), *both)

    def converted(
        self, convert: Conversion, opening: Sequence[int] = (), closing: Sequence[int] = ()
    ) -> Rows:
        """Return for each text the rows of its runs, joined, between `opening` and `closing`."""
        frame = np.array(opening, np.int32), np.array(closing, np.int32)
        spans = self.numbers, self.starts, self.ends
        return Rows(*_joined(*spans, *self.memory.table(convert), *frame))

    def flags(self, convert: Conversion, groups: Ints) -> Ints:
        """Return for each text the bits that `convert` sets, one number a run, in all its group."""
        return _flags(
            self.numbers, self.starts, self.ends, self.memory.table(convert).values, groups
        )

    def spoken_words(self) -> Rows:
        """Return the ids of each text's words, without case or punctuation."""
        return self.converted(self.memory.word_ids)


@kernel
def _flags(runs: Ints, starts: Ints, ends: Ints, values: Ints, groups: Ints) -> Ints:
    flags = np.zeros(groups[-1] + 1 if len(groups) else 0, np.int32)
    for text in range(len(starts)):
        bits = 0
        for at in range(starts[text], ends[text]):
            bits |= get(values, get(runs, at))
        flags[groups[text]] |= bits
    return flags[groups]


@kernel
def _joined(
    runs: Ints, starts: Ints, ends: Ints, values: Ints, edges: Ints, opening: Ints, closing: Ints
) -> tuple[Ints, Ints]:
    bounds = np.zeros(len(starts) + 1, np.int64)
    for text in range(len(starts)):
        size = len(opening) + len(closing)
        for at in range(starts[text], ends[text]):
            size += get(edges, get(runs, at) + 1) - get(edges, get(runs, at))
        bounds[text + 1] = bounds[text] + size
    joined = np.empty(bounds[-1], np.int32)
    for text in range(len(starts)):
        if bounds[text] < bounds[text + 1]:
            filled = _append(joined, bounds[text], opening, 0, len(opening))
            for at in range(starts[text], ends[text]):
                run = get(runs, at)
                filled = _append(joined, filled, values, get(edges, run), get(edges, run + 1))
            _append(joined, filled, closing, 0, len(closing))
    return joined, bounds


@inline
def _append(target: Ints, filled: int, values: Ints, start: int, end: int) -> int:
    if end - start == 1:  # the usual case, for which a loop is slow to start
        target[np.uint64(filled)] = get(values, start)
    else:
        for at in range(start, end):
            target[filled + at - start] = values[at]
    return filled + end - start


@kernel
def _first_equal(values: Ints, edges: Ints, groups: Ints) -> Ints:
    firsts = np.empty(len(groups), np.int64)
    slots = np.full(4 << bit_length(len(groups)), -1)
    for row in range(len(groups)):
        key = groups[row] * _MULTIPLIER
        for at in range(edges[row], edges[row + 1]):
            key = (key + get(values, at)) * _MULTIPLIER
        slot = (key >> 32) & (len(slots) - 1)
        while slots[slot] >= 0:
            if groups[slots[slot]] == groups[row] and _are_equal(values, edges, slots[slot], row):
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] < 0:
            slots[slot] = row
        firsts[row] = slots[slot]
    return firsts


@inline
def _are_equal(values: Ints, edges: Ints, row: int, other: int) -> bool:
    size = edges[row + 1] - edges[row]
    if size != edges[other + 1] - edges[other]:
        return False
    difference = 0
    for at in range(size):
        difference |= get(values, edges[row] + at) ^ get(values, edges[other] + at)
    return difference == 0
