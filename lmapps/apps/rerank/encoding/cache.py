"""A cache over neighbouring lists: a rare word that is heard nearby is likelier here too.

A list lends each word its mean count over all the hypotheses. Lending only the winner's words
would spread the recogniser's habitual mistakes, and make each result wait for the one before.
"""

import math
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from lmapps.apps.rerank.encoding.repeats import add_up_bonuses
from lmapps.apps.rerank.encoding.runs import Rows
from lmapps.support.arrays import Floats, Ints
from lmapps.support.instructions import get
from lmapps.support.kernels import kernel
from lmapps.text.vocabulary import UNKNOWN

REACH = 30  # lists, on each side
ODDS = 0.1  # that a word comes from the cache rather than from the model
FEWEST_WORDS = 1200  # a smaller cache counts for less, in proportion
_ONE = 1 << 16  # counts are whole multiples of 1/_ONE, so that no order of adding changes a sum


class _Batch(NamedTuple):
    stream: Rows
    lists: Ints
    bags: Rows
    """For each list, its distinct words, each followed by its count."""


class Cache:
    """Takes one input's batches in order. The gains do not depend on where the batches end."""

    def __init__(self, unigrams: Floats) -> None:
        self._unigrams = unigrams
        self._counts, self._gains = np.zeros(len(unigrams), np.int64), np.zeros(len(unigrams))
        self._before = Rows.of([])
        self._waiting: deque[_Batch] = deque()

    def add(self, stream: Rows, lists: Ints) -> None:
        """`stream` has a row of ids for each hypothesis, and `lists` the edges between lists."""
        self._waiting.append(_Batch(stream, lists, Rows(*_bags(*stream, lists, self._counts))))

    def gains(self, is_last: bool) -> Iterator[Floats]:
        """Yield the gains in log probability of each batch whose neighbours are all in."""
        while self._waiting:
            (stream, lists, bags), *later = self._waiting
            after = Rows.of([])
            for batch in later:
                after = after.followed_by(batch.bags.part(0, REACH - after.height))
            if after.height < REACH and not is_last:
                return
            first, so_far = self._before.height, self._before.followed_by(bags)
            self._before = so_far.part(so_far.height - REACH, so_far.height)
            self._waiting.popleft()
            window = so_far.followed_by(after)
            yield _gains(*stream, lists, *window, first, self._unigrams, self._counts, self._gains)


@kernel
def _bags(ids: Ints, edges: Ints, lists: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Like `_gains`, this finds `counts` all zero and leaves it so."""
    bags, ends = np.empty(2 * len(ids) + 1, np.int64), np.zeros(len(lists), np.int64)
    for row in range(len(lists) - 1):
        size = ends[row]
        for at in range(edges[lists[row]], edges[lists[row + 1]]):
            word = get(ids, at)
            bags[np.uint64(size)] = word
            size += 2 * ((get(counts, word) == 0) & (word > UNKNOWN))
            counts[np.uint64(word)] += word > UNKNOWN
        each = _ONE // max(lists[row + 1] - lists[row], 1)
        for at in range(ends[row], size, 2):
            bags[at + 1], counts[bags[at]] = counts[bags[at]] * each, 0
        ends[row + 1] = size
    return bags[: ends[-1]], ends


@kernel
def _gains(
    ids: Ints,
    edges: Ints,
    lists: Ints,
    bags: Ints,
    ends: Ints,
    first: int,
    unigrams: Floats,
    counts: Ints,
    by_word: Floats,
) -> Floats:
    """Slide a window along the bags, of which number `first` is that of the first list."""
    gains, total = np.empty(len(edges) - 1), 0
    opened = closed = 0
    for row in range(len(lists) - 1):
        own = first + row
        start, end = ends[max(own - REACH, 0)], ends[min(own + REACH + 1, len(ends) - 1)]
        total += _count(bags, closed, end, counts, 1) + _count(bags, opened, start, counts, -1)
        opened, closed = start, end
        others = total - int(bags[ends[own] + 1 : ends[own + 1] : 2].sum())
        scale = ODDS / max(others, FEWEST_WORDS * _ONE)
        for at in range(ends[own], ends[own + 1], 2):
            word = get(bags, at)
            heard = get(counts, word) - get(bags, at + 1)
            by_word[word] = math.log(1 + scale * heard / get(unigrams, word)) if heard else 0.0
        add_up_bonuses(ids, edges[lists[row] :], by_word, gains[lists[row] : lists[row + 1]])
    _count(bags, opened, closed, counts, -1)
    return gains


@kernel
def _count(bags: Ints, start: int, end: int, counts: Ints, sign: int) -> int:
    total = 0
    for at in range(start, end, 2):
        counts[np.uint64(get(bags, at))] += sign * get(bags, at + 1)
        total += get(bags, at + 1)
    return sign * total
