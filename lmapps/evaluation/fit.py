"""How well a model predicts the test text, by its own tokens and by the byte."""

from typing import NamedTuple

import numpy as np

from lmapps.lm.base import LanguageModel
from lmapps.lm.spelling_out import letter_costs, spelling_costs
from lmapps.lm.transformer.model import Transformer
from lmapps.metrics.bootstrap import Interval, ratio_interval
from lmapps.support.arrays import Array, Floats, Ints, offsets
from lmapps.support.errors import InputError
from lmapps.text.fields import split_fields
from lmapps.text.vocabulary import START, UNKNOWN, to_bytes
from lmapps.text.word_index import MISSING

_BITS = np.log2(10)
_KEEP_THE_WORDS = ("none", "lower")  # a model of stems does not predict the text


class Fit(NamedTuple):
    cross_entropy: Interval
    perplexity: Interval
    unknown_rate: Interval
    bits_a_byte: Interval | None


def fit_of(model: LanguageModel | Transformer, passages: list[str]) -> Fit:
    if isinstance(model, Transformer):
        scores = list(model.token_scores(map(_unwrapped, passages)))
        bits = np.array([-each.sum() * _BITS for each in scores])
        tokens = np.array(list(map(len, scores)))
        return Fit(*_by_token(bits, tokens, np.zeros(len(bits))), _by_byte(bits, passages))
    ids = model.tokenizer.encode(passages, model.vocabulary, model.sentence_markers)
    if not (ids > START).any():
        raise InputError("the test text has no words")
    bits = _sentence_bits(model, ids)
    tokens, unknown = (_by_sentence(flags, ids) for flags in (ids > START, ids == UNKNOWN))
    keeps_words = model.tokenizer.normalize in _KEEP_THE_WORDS
    by_byte = _by_byte(_passage_bits(model, passages, ids, bits), passages) if keeps_words else None
    return Fit(*_by_token(bits, tokens, unknown), by_byte)


def _by_sentence(values: Array, ids: Ints) -> Floats:
    sums: Floats = np.add.reduceat(values, np.flatnonzero(ids == START), dtype=float)
    return sums


def _sentence_bits(model: LanguageModel, ids: Ints) -> Floats:
    return _by_sentence(model.stream_log_probs(ids) * -_BITS, ids)


def _passage_bits(model: LanguageModel, passages: list[str], scored: Ints, bits: Floats) -> Floats:
    """`bits` are those of the whole text's sentences, which serve unless one spans passages."""
    prepared = list(map(model.tokenizer.prepare_block, passages))
    ids = model.encode(b"".join(prepared))
    owners = np.repeat(np.arange(len(passages)), [each.count(b"\n") for each in prepared])
    bits = bits if np.array_equal(ids, scored) else _sentence_bits(model, ids)
    return np.bincount(owners, bits, len(passages)) + _spelling_bits(model, prepared)


def _spelling_bits(model: LanguageModel, prepared: list[bytes]) -> Floats:
    """Charge each passage for its unknown words, or the smallest vocabulary would win."""
    text = b"".join(prepared)
    starts, ends = split_fields(text)
    ids = model.vocabulary.find(text, starts, ends)
    is_unknown = (ids == MISSING) | (ids == UNKNOWN)
    starts, ends = starts[is_unknown], ends[is_unknown]
    costs = spelling_costs(text, starts, ends, letter_costs(model.vocabulary))
    owners = offsets(list(map(len, prepared)))[1:].searchsorted(starts, "right")
    bits: Floats = np.bincount(owners, costs, len(prepared)) * _BITS
    return bits


def _unwrapped(passage: str) -> str:
    """Models of words do not pay for where lines break, so no model does."""
    return " ".join(passage.split())


def _by_token(bits: Floats, tokens: Floats, unknown: Floats) -> tuple[Interval, Interval, Interval]:
    entropy = _ratio(bits, tokens)
    return entropy, Interval(*np.exp2(entropy).tolist()), ratio_interval(unknown, tokens, 100)


def _by_byte(bits: Floats, passages: list[str]) -> Interval:
    return _ratio(bits, np.array([len(to_bytes(_unwrapped(each))) for each in passages]))


def _ratio(bits: Floats, sizes: Floats) -> Interval:
    return Interval(*[np.inf] * 3) if np.isinf(bits).any() else ratio_interval(bits, sizes)
