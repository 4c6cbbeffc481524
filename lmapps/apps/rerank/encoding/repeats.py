"""Score an n-gram once, however many hypotheses repeat it, and pay no word for repeating."""

import numpy as np

from lmapps.lm.model import NgramModel
from lmapps.lm.scorer import Scorer
from lmapps.support.arrays import Floats, Ints
from lmapps.support.instructions import choose, get
from lmapps.support.kernels import kernel
from lmapps.text.vocabulary import NO_WORD, START

_CHARACTERS_A_WORD = 6
_SLOTS = 1 << 12  # few enough to stay in the processor's nearest cache


def sentence_log_probs(model: Scorer, ids: Ints, edges: Ints, floor: float) -> Floats:
    """Return each row's score, in which no word counts for less than `floor`."""
    if not isinstance(model, NgramModel):  # another kind may see further back than its order
        return _summed(model.stream_log_probs(ids), np.arange(len(ids)), edges, floor)
    shortened, places = _without_repeats(ids, model.order)
    model.will_score(len(shortened) * _CHARACTERS_A_WORD)
    return _summed(model.stream_log_probs(shortened), places, edges, floor)


@kernel
def _summed(log_probs: Floats, places: Ints, edges: Ints, floor: float) -> Floats:
    sums = np.empty(len(edges) - 1)
    for row in range(len(sums)):
        total = 0.0
        for at in range(edges[row], edges[row + 1]):
            total += max(get(log_probs, get(places, at)), floor)
        sums[row] = total
    return sums


@kernel
def add_up_bonuses(ids: Ints, edges: Ints, bonuses: Floats, sums: Floats) -> None:
    """Sum each row's bonuses. An echo of the last three words earns none, or "ha ha ha" would."""
    for row in range(len(sums)):
        total, last, second, third = 0.0, NO_WORD, NO_WORD, NO_WORD
        for at in range(edges[row], edges[row + 1]):
            word = get(ids, at)
            bonus = get(bonuses, word)
            is_echo = (word == last) | (word == second) | (word == third)
            bonus = choose(is_echo, min(bonus, 0.0), bonus)
            total, last, second, third = total + bonus, word, last, second
        sums[row] = total


@kernel
def _without_repeats(ids: Ints, order: int) -> tuple[Ints, Ints]:
    """Return a shorter stream that has every n-gram of `ids`, and where each one ends in it.

    As in LZ77, a hash of the last two ids proposes an earlier place, which is followed for as
    long as it agrees.
    """
    shortened, places = np.empty(2 * len(ids), np.int32), np.empty(len(ids), np.int64)
    latest = np.zeros(_SLOTS, np.int64)
    size = copied = at = 0
    while at < len(ids):
        word = get(ids, at)
        slot = (word * 31 + get(ids, max(at - 1, 0)) * 1021) & (_SLOTS - 1)
        earlier, agreed = latest[slot], 0
        latest[slot] = at
        while agreed < order and agreed <= earlier < at:
            if get(ids, earlier - agreed) != get(ids, at - agreed):
                break
            agreed = order if get(ids, at - agreed) == START else agreed + 1
        if agreed == order:
            while at < len(ids) and get(ids, at) == get(ids, earlier):
                places[np.uint64(at)] = get(places, earlier)
                at, earlier = at + 1, earlier + 1
            continue
        if copied < at - order + 1:  # begin afresh, with only the context that this word needs
            shortened[size] = NO_WORD
            size, copied = size + 1, at - order + 1
        while copied <= at:
            shortened[size] = get(ids, copied)
            size, copied = size + 1, copied + 1
        places[at] = size - 1
        at += 1
    return shortened[:size], places
