"""The kernels that find n-grams in a trie and score streams of ids."""

import numpy as np

from lmapps.support.arrays import Floats, Ints, read_only
from lmapps.support.instructions import array_at, bit_length, choose, count_up_to, get, prefetch
from lmapps.support.kernels import inline, kernel
from lmapps.text.fields import split_fields
from lmapps.text.vocabulary import START, mark_sentences
from lmapps.text.word_index import find_ids

NO_ROW = -1
_WAYS, _WAY_BITS = 16, 4  # one vector instruction compares this many words
_BLOCK = 256
# Places in a table of addresses: a trie's arrays, then a model's scores, then its vocabulary.
BOUNDS, WORDS, FIRST_CHILD, SIGNPOSTS, LOG_PROBS, BACKOFFS, SLOTS, SPELLING = range(8)


def signposts_of(words: Ints) -> Ints:
    """Return every 16th word, every 256th and so on, each list starting at its own length."""
    signposts = np.zeros(2 * (len(words) >> _WAY_BITS) + 1, np.int32)
    start, sample = len(words), words
    while start := start >> _WAY_BITS:
        sample = sample[::_WAYS].copy()
        signposts[start : start + len(sample)] = sample
    return read_only(signposts)


@inline
def _search(table: Ints, rows: Ints, wanted: Ints, highs: Ints, wide: Ints) -> None:
    """Do `find_children` for one block. `highs` and `wide` are scratch space.

    The 16-way searches advance in step, so that their cache misses overlap.
    """
    words, first_child = array_at(table, WORDS, np.int32), array_at(table, FIRST_CHILD, np.int32)
    signposts = array_at(table, SIGNPOSTS, np.int32)
    for search in range(len(rows)):
        parent = max(rows[search], 0)
        high = get(first_child, parent + 1)
        low = choose(rows[search] < 0, high, get(first_child, parent))
        rows[search], highs[search] = low, high
        prefetch(words, choose(high - low > _WAYS, 0, low))
        prefetch(signposts, choose(high - low > _WAYS, (len(words) + low) >> _WAY_BITS, 0))
    count = 0
    for search in range(len(rows)):
        wide[np.uint32(count)] = search
        count += highs[search] - rows[search] > _WAYS
    while count:
        remaining, count = count, 0
        for place in range(remaining):
            search = wide[place]
            low, high = rows[search], highs[search]
            shift = (bit_length(high - low - 1) - 1) & -_WAY_BITS
            post = low >> shift
            start, length = (len(words) >> shift) + post + 1, ((high - 1) >> shift) - post
            post += count_up_to(signposts, start, length, wanted[search])
            low, high = max(low, post << shift), min(high, (post + 1) << shift)
            rows[search], highs[search] = low, high
            prefetch(words, choose(high - low > _WAYS, 0, low))
            wide[np.uint32(count)] = search
            count += high - low > _WAYS
    for search in range(len(rows)):
        low = rows[search]
        place = count_up_to(words, low, highs[search] - low, wanted[search])
        row = max(low + place - 1, 0)
        rows[search] = choose((place > 0) & (get(words, row) == wanted[search]), row, NO_ROW)


@kernel
def find_children(table: Ints, rows: Ints, wanted: Ints) -> None:
    """Replace each of `rows` by its child with the wanted word, or NO_ROW."""
    scratch = np.empty((2, _BLOCK), np.int32)
    for first in range(0, len(rows), _BLOCK):
        block = slice(first, first + _BLOCK)
        _search(table, rows[block], wanted[block], scratch[0], scratch[1])


@kernel
def score_ids(table: Ints, ids: Ints) -> Floats:
    """Return log10 P(id | the ids before it) at each position, and 0 for START and padding.

    Each order replaces the score where it has the n-gram, and adds the context's backoff where
    it does not. A miss does not end the search, since a pruned model can lack an n-gram's suffix.
    """
    top = len(array_at(table, BOUNDS, np.int64)) - 1
    first_child = array_at(table, FIRST_CHILD, np.int32)
    log_probs = array_at(table, LOG_PROBS, np.float32)
    backoffs = array_at(table, BACKOFFS, np.float32)
    scores = np.empty(len(ids))
    scratch = np.empty((7, min(len(ids), _BLOCK + top) + 1), np.int32)
    # The positions whose context is in the model, its row, and the word to look for below it.
    places, contexts, rows, wanted = scratch[0], scratch[1], scratch[2], scratch[3]
    longest = scratch[4]  # only the longest match's probability is ever read
    for last in range(len(ids), 0, -_BLOCK):
        # Backwards, so that the block before mends the overlap, which lacks its context here.
        first = max(last - _BLOCK - top, 0)
        block, totals = ids[first:last], scores[first:last]
        count, previous = np.uint32(0), NO_ROW
        for at in range(len(block)):
            word = block[at]
            prefetch(first_child, word)
            longest[at], totals[at] = word, 0.0
            places[count], rows[count], wanted[count] = at, previous, word
            count += np.uint32((previous >= 0) & (word > START))
            previous = word
        for order in range(2, top + 1):
            remaining, count = count, np.uint32(0)
            if remaining == 0:
                break
            for search in range(remaining):
                contexts[search] = rows[search]
            _search(table, rows[:remaining], wanted, scratch[5], scratch[6])
            for search in range(remaining):
                contexts[search] = choose(rows[search] < 0, contexts[search], 0)
                prefetch(backoffs, contexts[search])
                prefetch(first_child, choose(order < top, rows[search], 0))
            for search in range(remaining):
                place, row = np.uint32(places[search]), rows[search]
                totals[place] = choose(
                    row < 0, totals[place] + get(backoffs, contexts[search]), 0.0
                )
                longest[place] = choose(row < 0, longest[place], row)
            for search in range(remaining):
                at, row = places[search] + 1, rows[search]
                word = get(block, min(at, len(block) - 1))
                places[count], rows[count], wanted[count] = at, row, word
                count += np.uint32((row >= 0) & (word > START) & (at < len(block)))
        for at in range(len(block)):
            total = totals[at] + get(log_probs, max(longest[at], 0))
            totals[at] = choose(block[at] > START, total, 0.0)
    return scores


@inline
def advance(table: Ints, state: Ints, word: int, scratch: Ints) -> float:
    """Like `score_ids` for one word, whose context is a state, which is moved on past the word.

    A state is the rows of the last word, the last two and so on, or NO_ROW; one fewer than the
    order. `scratch` is four times its size.
    """
    log_probs = array_at(table, LOG_PROBS, np.float32)
    backoffs = array_at(table, BACKOFFS, np.float32)
    rows, wanted = scratch[0], scratch[1]
    for length in range(len(state)):
        rows[length], wanted[length] = state[length], word
    _search(table, rows, wanted, scratch[2], scratch[3])
    longest, total, shorter = word, 0.0, word
    for length in range(len(state)):
        if rows[length] != NO_ROW:
            longest, total = rows[length], 0.0
        elif state[length] != NO_ROW:
            total += get(backoffs, state[length])
        state[length], shorter = shorter, rows[length]
    return float(total + get(log_probs, longest))


@kernel
def score_tokens(table: Ints, with_end: bool, prepared: bytes) -> tuple[Ints, Floats]:
    """Chain the kernels from text to ids and scores, without taking the GIL in between."""
    starts, ends = split_fields(prepared)
    slots, spelling = array_at(table, SLOTS, np.int64), array_at(table, SPELLING, np.uint8)
    ids = mark_sentences(find_ids(prepared, starts, ends, slots, spelling), with_end)
    return ids, score_ids(table, ids)


@kernel
def score_lines(table: Ints, with_end: bool, prepared: bytes) -> Floats:
    ids, scores = score_tokens(table, with_end, prepared)
    lines, total = 0, 0.0
    for at in range(1, len(ids) + 1):
        if at == len(ids) or ids[at] == START:
            scores[lines], total = total, 0.0  # this place has been read already
            lines += 1
        else:
            total += scores[at]
    return scores[:lines]


@kernel
def score_line(table: Ints, with_end: bool, prepared: bytes) -> float:
    """Spare one sentence the cost of returning an array."""
    return float(score_lines(table, with_end, prepared)[0])
