"""Find the words that a string may be a misspelling of: a beam search of the lexicon's trie.

The search reads the string from left to right. A state is a row of the trie, reached by copying
letters and applying the channel's rules. A space leads from the end of one word to the root, so
words that were run together need no mechanism of their own.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lmapps.correct.propose.channel import KEY_BASE, LONGEST, Channel
from lmapps.correct.propose.lexicon import Lexicon
from lmapps.decode.word_trie import CLOSING, OPENING
from lmapps.support.arrays import Floats, Ints
from lmapps.support.instructions import get, on_stack
from lmapps.support.kernels import inline, kernel
from lmapps.text.vocabulary import NO_WORD
from lmapps.text.words import code_points

_ROOT, _CLOSING, _SPACE = ord(OPENING), ord(CLOSING), ord(" ")
_START = 0  # a spare row, which stands before the root
_CAPACITY, _SLOTS, _BINS, _RING = 2048, 4096, 64, 8
_MARGIN_FOR_ONE_EDIT, _LEEWAY = 7.0, 0.3
_MOST_KEPT = 15_000
# A state's fields: its trie row, the row that closed a first word, its edits, and its costs.
_ROW, _FIRST, _EDITS, _COST, _TOTAL = range(5)
State = tuple[int, int, int, float, float]


class Effort(NamedTuple):
    """How far to look."""

    results: int
    edits: int
    cost: float
    beam: int
    margin: float
    """States with several edits are dropped once their cost is this far behind the best."""


class Found(NamedTuple):
    """A row for each string, best first, padded with NO_WORD."""

    words: Ints
    """The last axis holds a word, then NO_WORD or a second word."""
    costs: Floats
    edits: Ints


class Searcher:
    def __init__(self, lexicon: Lexicon, channel: Channel) -> None:
        self.lexicon, self.channel = lexicon, channel
        # A bit for each child's letter and each grandchild's, which settles most look-ups at once.
        children = _by_parent(lexicon, _bits(lexicon.letters))
        self.masks = children | _by_parent(lexicon, children) << 32
        self.masks[_START] = -1
        first, second = np.where(channel.meant[:, :2] == _SPACE, _CLOSING, channel.meant[:, :2]).T
        self.openers = _bits(first) | _bits(second * (first != _CLOSING)) << 32
        self._kept: dict[Effort, dict[str, bytes]] = {}

    def recalled(self, strings: Sequence[str], effort: Effort) -> Found:
        """Like `search`, for one or more strings that are likely to come up again."""
        if len(kept := self._kept.setdefault(effort, {})) > _MOST_KEPT:
            kept = self._kept[effort] = {}
        new = [string for string in strings if string not in kept]
        words, costs, edits = self.search(new, effort)
        table = np.dstack([words, costs.view(np.int32), edits])
        kept.update(zip(new, map(np.ndarray.tobytes, table), strict=True))
        data = bytearray().join(map(kept.__getitem__, strings))
        table = np.frombuffer(data, np.int32).reshape(len(strings), effort.results, 4)
        return Found(table[..., :2], table[..., 2].view(np.float32), table[..., 3])

    def search(self, strings: Sequence[str], effort: Effort) -> Found:
        shape = len(strings), effort.results
        found = Found(
            np.full((*shape, 2), NO_WORD, np.int32),
            np.zeros(shape, np.float32),
            np.zeros(shape, np.int32),
        )
        if strings:
            codes = code_points("".join(OPENING + string + CLOSING for string in strings))
            lexicon, channel = self.lexicon, self.channel
            branches = lexicon.letters, lexicon.first_child, self.masks
            trie = *branches, lexicon.priors, lexicon.closed_words
            rules = *channel.index, channel.meant, self.openers, channel.costs
            # A ring of buckets: those states that have read up to each of the next few positions.
            ring = np.empty((_RING, _CAPACITY, 5), np.float32), np.zeros((_RING, _SLOTS), np.int16)
            arguments: list[Any] = [codes, *trie, *rules, *effort[1:], *found, *ring]
            _search(*arguments)
        return found


def _bits(letters: Ints) -> Ints:
    bits: Ints = (letters > 0).astype(np.int64) << (letters & 31)
    return bits


def _by_parent(lexicon: Lexicon, bits: Ints) -> Ints:
    """Return the union of each row's children's bits."""
    firsts, unions = lexicon.first_child, np.zeros(len(bits), np.int64)
    parents = np.flatnonzero(np.diff(firsts))
    unions[parents] = np.bitwise_or.reduceat(bits, firsts[parents])
    return unions


@inline
def _child(letters: Ints, first_child: Ints, masks: Ints, row: int, letter: int) -> int:
    if row == _START:
        return _ROOT if letter == _ROOT else -1
    if get(masks, row) >> (letter & 31) & 1:
        for child in range(get(first_child, row), get(first_child, row + 1)):
            if get(letters, child) == letter:
                return child
    return -1


@inline
def _follow(
    letters: Ints, first_child: Ints, masks: Ints, row: int, first: int, meant: Ints, rule: int
) -> tuple[int, int]:
    """Return the row, or -1, that a rule leads to, and the row that closed a first word."""
    for place in range(LONGEST * rule, LONGEST * (rule + 1)):
        letter = get(meant, place)
        if letter == 0 or row < 0:
            break
        row = _child(letters, first_child, masks, row, _CLOSING if letter == _SPACE else letter)
        if letter == _SPACE and row >= 0:
            row, first = -1 if first else _ROOT, row
    return row, first


@inline
def _find_key(keys: Ints, key: int) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if keys[middle] < key else (low, middle)
    return low if low < len(keys) and keys[low] == key else -1


@inline
def _cutoff(
    states: Floats, bucket: int, size: int, best: float, margin: float, beam: int, bins: Ints
) -> float:
    """Return a total cost that about `beam` of a bucket's states are within."""
    if size > beam:
        for place in range(_BINS):
            bins[place] = 0
        for state in range(size):
            bins[min(int((states[bucket, state, _TOTAL] - best) / margin * _BINS), _BINS - 1)] += 1
        for place in range(_BINS):
            beam -= bins[place]
            if beam <= 0:
                return best + margin * (place + 1) / _BINS
    return best + margin


@inline
def _enter(states: Floats, slots: Ints, bucket: int, size: int, state: State) -> int:
    """Add a state to a bucket, or improve on its twin. Return the bucket's new size."""
    row, first, edits, cost, total = state
    slot = (row * 40503 + first * 12345) >> 3 & (_SLOTS - 1)
    at = slots[bucket, slot]
    if not (at < size and states[bucket, at, _ROW] == row and states[bucket, at, _FIRST] == first):
        if size >= (_CAPACITY if edits < 2 else _CAPACITY // 2):  # single edits always have room
            return size
        at = slots[bucket, slot] = size
        size += 1
    elif states[bucket, at, _TOTAL] <= total:
        return size
    states[bucket, at, _ROW], states[bucket, at, _FIRST] = row, first
    states[bucket, at, _EDITS], states[bucket, at, _COST] = edits, cost
    states[bucket, at, _TOTAL] = total
    return size


@inline
def _report(
    states: Floats, size: int, closed_words: Ints, words: Ints, costs: Floats, edits: Ints
) -> None:
    """Copy out the best finished states that made an edit."""
    for result in range(len(words)):
        best, lowest = -1, np.inf
        for state in range(size):
            if states[state, _EDITS] and states[state, _TOTAL] < lowest:
                best, lowest = state, states[state, _TOTAL]
        if best < 0:
            return
        row, first = states[best, _ROW], states[best, _FIRST]
        words[result, 0] = closed_words[int(first if first else row)]
        words[result, 1] = closed_words[int(row)] if first else NO_WORD
        costs[result], edits[result] = states[best, _COST], states[best, _EDITS]
        for state in range(size):
            if states[state, _ROW] == row and states[state, _FIRST] == first:
                states[state, _TOTAL] = np.inf


@kernel
def _search(
    codes: Ints,
    letters: Ints,
    first_child: Ints,
    masks: Ints,
    priors: Floats,
    closed_words: Ints,
    rule_keys: Ints,
    first_rule: Ints,
    meant: Ints,
    openers: Ints,
    rule_costs: Floats,
    most_edits: int,
    highest_cost: float,
    beam: int,
    margin: float,
    words: Ints,
    costs: Floats,
    edits: Ints,
    ring: Floats,
    slots: Ints,
) -> None:
    sizes, bins = on_stack(_RING, np.int64), on_stack(_BINS, np.int32)
    lowest = on_stack(_RING, np.float64)
    start = 0
    for query in range(len(words)):
        end = start + 1
        while codes[end - 1] != _CLOSING:
            end += 1
        for bucket in range(_RING):
            sizes[bucket], lowest[bucket] = 0, np.inf
        here = start % _RING
        sizes[here], lowest[here] = _enter(ring, slots, here, 0, (_START, 0, 0, 0.0, 0.0)), 0.0

        for at in range(start, end):
            here = at % _RING
            cutoff = _cutoff(ring, here, sizes[here], lowest[here], margin, beam, bins)
            # Where the beam was full, the next one will reach little further from its best.
            reach = min(cutoff - lowest[here] + _LEEWAY, margin)
            key = 0
            for length in range(1, min(LONGEST, end - at) + 1):
                key = key * KEY_BASE + codes[at + length - 1]
                group = _find_key(rule_keys, key)
                low, high = (first_rule[group], first_rule[group + 1]) if group >= 0 else (0, 0)
                there = (at + length) % _RING
                size, best = sizes[there], lowest[there]
                # A state that can make no more edits is of use only if the next letter fits.
                following = 1 << (codes[at + length] & 31) if at + length < end else -1
                for state in range(sizes[here] if length == 1 or high else 0):
                    source, earlier = int(ring[here, state, _ROW]), int(ring[here, state, _FIRST])
                    used, spent = int(ring[here, state, _EDITS]), ring[here, state, _COST]
                    so_far = ring[here, state, _TOTAL]
                    # A state with one edit is always copied onwards, even from outside the beam.
                    if length == 1 and (so_far <= cutoff or used < 2):
                        row = _child(letters, first_child, masks, source, codes[at])
                        if row >= 0:
                            total = spent + priors[row] + (priors[earlier] if earlier else 0.0)
                            best = min(best, total)
                            size = _enter(
                                ring, slots, there, size, (row, earlier, used, spent, total)
                            )
                    if so_far > cutoff or used >= most_edits:
                        continue
                    slack, mask = reach if used else _MARGIN_FOR_ONE_EDIT, get(masks, source)
                    for rule in range(low, high):
                        extra = get(rule_costs, rule)
                        if spent + extra > highest_cost or so_far + extra > best + slack:
                            break
                        if ~mask & get(openers, rule):
                            continue
                        row, first = _follow(
                            letters, first_child, masks, source, earlier, meant, rule
                        )
                        if row < 0 or (at + length == end and letters[row] != _CLOSING):
                            continue
                        total = spent + extra + priors[row] + (priors[first] if first else 0.0)
                        may_edit = used + 1 < most_edits and total <= best + reach
                        is_live = may_edit or following == -1 or get(masks, row) & following
                        if total <= best + slack and is_live:
                            best = min(best, total)
                            reached = row, first, used + 1, spent + extra, total
                            size = _enter(ring, slots, there, size, reached)
                sizes[there], lowest[there] = size, best
            sizes[here], lowest[here] = 0, np.inf
        last = end % _RING
        _report(ring[last], sizes[last], closed_words, words[query], costs[query], edits[query])
        start = end
