"""Word errors: the fewest words to insert, delete or replace."""

import unicodedata
from collections.abc import Sequence

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from lmapps.metrics.alignment import MAX_WORDS, check_alignable
from lmapps.support.arrays import Ints

Words = Sequence[str] | Sequence[int]
_WORD = regex.compile(r"\w+(?:'\w+)*")


def spoken_words(texts: Sequence[str]) -> list[list[str]]:
    """Return each text's words without case or punctuation, which a speaker does not say."""
    return [_WORD.findall(_composed(text.lower().replace("’", "'"))) for text in texts]


def written_words(text: str) -> list[str]:
    """Return the words with their case and punctuation, however their accents are encoded."""
    return _composed(text).split()


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def word_errors(references: Sequence[Words], hypotheses: Sequence[Words]) -> Ints:
    """Return the errors of each hypothesis against the matching reference."""
    if max(map(len, references), default=0) > MAX_WORDS:
        for pair in zip(references, hypotheses, strict=True):
            check_alignable(*pair)
    errors: Ints = cpdist(references, hypotheses, scorer=Levenshtein.distance, dtype=np.int64)
    return errors


def word_error_rate(references: Sequence[Words], hypotheses: Sequence[Words]) -> float:
    """Return the errors in 100 words of the references."""
    return 100 * int(word_errors(references, hypotheses).sum()) / max(sum(map(len, references)), 1)
