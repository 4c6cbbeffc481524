"""What the language model, and any hot words, add to a hypothesis as it is spelled.

A finished word adds `alpha * ln P(word | context) + beta`. An unfinished one is charged as the
likeliest word that it may become, so that hypotheses compare fairly in mid-word. A word that the
model lacks pays for each letter, and more if it is long, so that words do not run together.
"""

from typing import Any, NamedTuple

import numpy as np

from lmapps.decode.word_trie import CLOSE, ROOT, WordTrie, child
from lmapps.lm.store.lookup import NO_ROW, advance
from lmapps.support.arrays import Flags, Ints
from lmapps.support.kernels import inline
from lmapps.text.vocabulary import END, UNKNOWN

BOUNDARY = ord(" ")
LOWEST_LOG_PROB = -12.0  # so that the sound can overrule a model that calls a word impossible
LETTER_COST, EXCESS_COST, LONG_WORD = 1.0, 1.5, 8  # each letter past that length costs both
_MIXER = 0x2545F4914F6CDD1D

FIELDS = [
    ("text", np.int64),  # hashes of the finished words, and of the unfinished one
    ("spelling", np.int64),
    ("settled", np.float64),  # what the finished words have added
    ("bonus", np.float64),  # that, and the estimate for the unfinished one
    ("before_phrase", np.float64),  # `settled` when the hot phrase began
    ("row", np.int32),  # in the trie of words
    ("length", np.int32),
    ("hot_word", np.int32),  # in the trie of hot words: a match from this word's start
    ("hot_phrase", np.int32),  # and one from an earlier word's start
]
Hypothesis = Any
"""A record that has FIELDS."""


class Language(NamedTuple):
    table: Ints
    """The addresses of the model's arrays."""
    words: WordTrie
    """Its priors are -log10 of the unigram probabilities."""
    hot: WordTrie
    """Its priors are the share of the nearest phrase that each row has spelled."""
    is_blank: Flags
    first_symbol: Ints
    symbols: Ints
    """Each label's letters and BOUNDARY marks begin at `first_symbol`."""
    has_ends: bool
    unknown_log_prob: float
    """The model's own for <unk>, which gives way to `unknown_cost` and the letters', in log10."""
    unknown_cost: float
    weight: float
    """alpha * ln 10"""
    beta: float
    hot_score: float
    """What a hot word or phrase adds, if its words would add less."""


@inline
def mixed(value: int, more: int) -> int:
    value = (value + more + 1) * _MIXER
    return value ^ value >> 29


@inline
def spell(language: Language, own: Hypothesis, state: Ints, scratch: Ints, label: int) -> None:
    """Add a label to a hypothesis whose model state is `state`."""
    for at in range(language.first_symbol[label], language.first_symbol[label + 1]):
        symbol = language.symbols[at]
        if symbol == BOUNDARY:
            _close_word(language, own, state, scratch)
        else:
            own.spelling, own.length = mixed(own.spelling, symbol), own.length + 1
            own.row = child(language.words, own.row, symbol)
            own.hot_word = child(language.hot, own.hot_word, symbol)
            own.hot_phrase = child(language.hot, own.hot_phrase, symbol)
    plain = own.settled
    if own.length:
        is_known = own.row != NO_ROW
        cost = language.words.priors[own.row] if is_known else _unknown_cost(language, own)
        plain += language.beta - language.weight * cost
    own.bonus = plain + max(
        _hope(language, own.hot_word, own.settled - plain),
        _hope(language, own.hot_phrase, own.before_phrase - plain),
    )


@inline
def close_text(
    language: Language, own: Hypothesis, state: Ints, scratch: Ints, is_end: bool
) -> None:
    _close_word(language, own, state, scratch)
    if is_end and language.has_ends:
        log_prob = advance(language.table, state, END, scratch)
        own.settled += language.weight * max(log_prob, LOWEST_LOG_PROB)
    own.bonus = own.settled


@inline
def _close_word(language: Language, own: Hypothesis, state: Ints, scratch: Ints) -> None:
    if own.length == 0:
        return
    last = child(language.words, own.row, CLOSE)
    word = UNKNOWN if last == NO_ROW else language.words.closed_words[last]
    log_prob = advance(language.table, state, word, scratch)
    if word == UNKNOWN:  # keep only how much likelier <unk> is here than anywhere
        here = log_prob - language.unknown_log_prob if log_prob > -np.inf else 0.0
        log_prob = max(here, LOWEST_LOG_PROB) - _unknown_cost(language, own)
    else:
        log_prob = max(log_prob, LOWEST_LOG_PROB)
    before_word = own.settled
    own.settled += language.weight * log_prob + language.beta

    hot = language.hot
    if child(hot, own.hot_word, CLOSE) != NO_ROW:
        own.settled = max(own.settled, before_word + language.hot_score)
    if child(hot, own.hot_phrase, CLOSE) != NO_ROW:
        own.settled = max(own.settled, own.before_phrase + language.hot_score)
    own.hot_phrase = child(hot, own.hot_phrase, BOUNDARY)
    if own.hot_phrase == NO_ROW:
        own.hot_phrase, own.before_phrase = child(hot, own.hot_word, BOUNDARY), before_word
    own.text = mixed(own.text, own.spelling)
    own.spelling, own.length, own.row, own.hot_word = 0, 0, ROOT, ROOT


@inline
def _unknown_cost(language: Language, own: Hypothesis) -> float:
    length = own.length
    return float(
        language.unknown_cost + LETTER_COST * length + EXCESS_COST * max(length - LONG_WORD, 0)
    )


@inline
def _hope(language: Language, row: int, spent: float) -> float:
    """Advance a partly spelled hot phrase its share of what it will gain."""
    if row <= ROOT:
        return 0.0
    return float(language.hot.priors[row] * max(language.hot_score + spent, 0.0))
