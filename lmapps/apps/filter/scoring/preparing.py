"""Tokenize many documents at once, and keep count of whose sentences are whose."""

import unicodedata
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from lmapps.support.arrays import Ints, offsets
from lmapps.support.instructions import get
from lmapps.support.kernels import inline, kernel
from lmapps.text.fields import LINE_FEED, SPACE
from lmapps.text.normalizers import normalizer
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import to_bytes
from lmapps.text.words import PARAGRAPH_SEPARATOR, find_words, spell_out, spell_out_lowered

_SMALL_A = ord("a")


class Prepared(NamedTuple):
    """Documents as one prepared text. Each array has a count for each document."""

    text: bytes
    sentences: Ints
    letters: Ints
    symbols: Ints
    """Digits, punctuation and emoji in the raw text."""
    hidden_digits: Ints
    """The characters that became `<num>`."""


def prepare(texts: Sequence[str], tokenizer: Tokenizer) -> Prepared:
    try:
        encoded = list(map(str.encode, texts))
    except UnicodeEncodeError:
        encoded = list(map(to_bytes, texts))
    text = b"\n".join([*encoded, b""])
    sentences, letters, symbols = _count_characters(text, _lengths(encoded) + 1)
    hidden_digits: Ints = np.zeros_like(sentences)
    if tokenizer.name == "words":
        text, sentences, hidden_digits = _as_words(texts, tokenizer)
    elif tokenizer.is_for_prose:
        parts = [tokenizer.prepare_block(each + "\n") for each in texts]
        text, sentences = b"".join(parts), np.array([part.count(b"\n") for part in parts])
    elif not tokenizer.is_identity:
        text = tokenizer.prepare_block(text.decode())
    return Prepared(text, sentences, letters, symbols, hidden_digits)


def _as_words(texts: Sequence[str], tokenizer: Tokenizer) -> tuple[bytes, Ints, Ints]:
    composed = list(map(partial(unicodedata.normalize, "NFC"), texts))
    words = find_words(PARAGRAPH_SEPARATOR.join(composed))
    first_words = words.starts.searchsorted(offsets(_lengths(composed) + 1).astype(np.int32))
    sentences = np.diff(offsets(words.breaks[1:])[first_words])
    numbers = np.flatnonzero(words.is_number)
    lengths = words.ends[numbers] - words.starts[numbers]
    digits = np.diff(offsets(lengths)[numbers.searchsorted(first_words)])
    if tokenizer.normalize == "lower":
        return spell_out_lowered(words), sentences, digits
    return to_bytes(normalizer(tokenizer.normalize)(spell_out(words))), sentences, digits


def _lengths(items: Sequence[str] | Sequence[bytes]) -> Ints:
    return np.fromiter(map(len, items), np.int64, len(items))


@inline
def is_letter(byte: int) -> bool:
    """Whether this is one of the letters of ASCII."""
    return bool(np.uint8((byte | 32) - _SMALL_A) < 26)


@inline
def _begins_a_symbol(byte: int, following: int) -> bool:
    """Beyond ASCII, UTF-8's first bytes tell the blocks of punctuation, shapes and emoji."""
    in_ascii = (byte > SPACE) & (byte < 128) & (not is_letter(byte))
    in_latin = (byte == 0xC2) & (following > 0xA0)  # after the no-break space
    in_chinese = (byte == 0xE3) & (following == 0x80)
    return in_ascii | in_latin | in_chinese | (byte == 0xE2) | (byte == 0xEF) | (byte == 0xF0)


@kernel
def _count_characters(text: bytes, lengths: Ints) -> tuple[Ints, Ints, Ints]:
    """Return each document's lines, letters and symbols. A letter counts once a byte."""
    counts, start = np.empty((3, len(lengths)), np.int64), 0
    for document, length in enumerate(lengths):
        lines = visible = symbols = np.int32(0)
        for at in range(start, start + length - 1):
            byte = get(text, at)
            lines = np.int32(lines + (byte == LINE_FEED))
            visible = np.int32(visible + (byte > SPACE))
            symbols = np.int32(symbols + _begins_a_symbol(byte, get(text, at + 1)))
        counts[0, document], counts[1, document] = lines + 1, visible - symbols
        counts[2, document] = symbols
        start += length
    return counts[0], counts[1], counts[2]
