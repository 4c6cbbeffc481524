"""The kernels that find n-grams in a trie and score streams of ids."""

import numpy as np

from lmapps.lm.store.hashing import fetch_ahead, probe
from lmapps.support.arrays import Floats, Ints, read_only
from lmapps.support.instructions import (
    array_at,
    bit_length,
    choose,
    count_up_to,
    get,
    on_stack,
    prefetch,
)
from lmapps.support.kernels import inline, kernel
from lmapps.text.fields import split_fields
from lmapps.text.vocabulary import START, mark_sentences
from lmapps.text.word_index import find_ids

NO_ROW = -1
_WAYS, _WAY_BITS = 16, 4  # one vector instruction compares this many words
MAX_ORDER = 32
_BLOCK = 256
_SHORT = 48  # tokens
_SCRATCH = 8 * (_BLOCK + MAX_ORDER + 1)
# Places in a table of addresses: a trie's arrays, then a model's scores, index and vocabulary.
BOUNDS, WORDS, FIRST_CHILD, SIGNPOSTS, LOG_PROBS, BACKOFFS, INDEX, SLOTS, SPELLING = range(9)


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


@inline
def _numbers(table: Ints, is_hashed: bool) -> tuple[Floats, Floats, int]:
    """Return the log probabilities, the backoffs, and the step from one row's to the next's."""
    if is_hashed:
        numbers = array_at(array_at(table, INDEX, np.int64), 0, np.float32)
        return numbers[2:], numbers[3:], 4
    return array_at(table, LOG_PROBS, np.float32), array_at(table, BACKOFFS, np.float32), 1


@inline
def _score_block(table: Ints, ids: Ints, totals: Floats, scratch: Ints) -> None:
    """Each order replaces the score where it has the n-gram, and adds the context's backoff where
    it does not. A miss does not end the search, since a pruned model can lack an n-gram's suffix.

    If the hash index is ready, its entries stand in for the trie's rows.
    """
    bounds, index = array_at(table, BOUNDS, np.int64), array_at(table, INDEX, np.int64)
    top, is_hashed = len(bounds) - 1, index[0] != 0
    cells, first_child = array_at(index, 0, np.int64), array_at(table, FIRST_CHILD, np.int32)
    log_probs, backoffs, step = _numbers(table, is_hashed)
    # The positions whose context is in the model, its row, the word to find, and what is found.
    places, contexts, wanted, rows = scratch[0], scratch[1], scratch[2], scratch[3]
    longest = scratch[4]  # only the longest match's probability is ever read
    hashes = scratch[5]
    if is_hashed and len(ids) < _SHORT:
        fetch_ahead(cells, bounds[1], ids, top)
    count, previous = np.uint32(0), NO_ROW
    for at in range(len(ids)):
        word = ids[at]
        if is_hashed:
            prefetch(cells, 2 * word)
        else:
            prefetch(first_child, word)
        longest[at], totals[at] = word, 0.0
        places[count], contexts[count], wanted[count] = at, previous, word
        hashes[count] = previous
        count += np.uint32((previous >= 0) & (word > START))
        previous = word
    for order in range(2, top + 1):
        remaining, count = count, np.uint32(0)
        if remaining == 0:
            break
        if is_hashed:
            probe(cells, bounds[1], contexts, hashes, wanted, rows[:remaining], scratch[6:])
        else:
            for search in range(remaining):
                rows[search] = contexts[search]
            _search(table, rows[:remaining], wanted, scratch[6], scratch[7])
            for search in range(remaining):
                prefetch(backoffs, choose(rows[search] < 0, contexts[search], 0))
                prefetch(first_child, choose(order < top, rows[search], 0))
        for search in range(remaining):
            place, row = np.uint32(places[search]), rows[search]
            backoff = get(backoffs, step * choose(row < 0, contexts[search], 0))
            totals[place] = choose(row < 0, totals[place] + backoff, 0.0)
            longest[place] = choose(row < 0, longest[place], row)
            at = places[search] + 1
            word = get(ids, min(at, len(ids) - 1))
            places[count], contexts[count], wanted[count] = at, row, word
            hashes[count] = hashes[search]
            count += np.uint32((row >= 0) & (word > START) & (at < len(ids)))
    for at in range(len(ids)):
        total = totals[at] + get(log_probs, step * max(longest[at], 0))
        totals[at] = choose(ids[at] > START, total, 0.0)


@kernel
def score_into(table: Ints, ids: Ints, scores: Floats) -> Floats:
    """Do `score_ids` in the start of `scores`, and return that part."""
    overlap = len(array_at(table, BOUNDS, np.int64)) - 1
    scratch = on_stack(_SCRATCH, np.int32).reshape((8, _SCRATCH // 8))
    for last in range(len(ids), 0, -_BLOCK):
        # Backwards, so that the block before mends the overlap, which lacks its context here.
        first = max(last - _BLOCK - overlap, 0)
        _score_block(table, ids[first:last], scores[first:last], scratch)
    return scores[: len(ids)]


@kernel
def score_ids(table: Ints, ids: Ints) -> Floats:
    """Return log10 P(id | the ids before it) at each position, and 0 for START and padding."""
    return score_into(table, ids, np.empty(len(ids)))


@inline
def advance(table: Ints, state: Ints, word: int, scratch: Ints) -> float:
    """Like `score_ids` for one word, whose context is a state, which is moved on past the word.

    A state is the rows of the last word, the last two and so on, or NO_ROW; one fewer than the
    order. `scratch` is four times its size, and its first row is left with the rows found.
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
def field_ids(table: Ints, text: bytes) -> Ints:
    starts, ends = split_fields(text)
    slots, spelling = array_at(table, SLOTS, np.int64), array_at(table, SPELLING, np.uint8)
    return find_ids(text, starts, ends, slots, spelling)


@kernel
def score_tokens(table: Ints, with_end: bool, prepared: bytes) -> tuple[Ints, Floats]:
    """Chain the kernels from text to ids and scores, without taking the GIL in between."""
    ids = mark_sentences(field_ids(table, prepared), with_end)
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
