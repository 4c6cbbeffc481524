"""What the default form knows of English before it sees any text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from lmapps.english import FOLDER
from lmapps.support.archive import Archive
from lmapps.support.arrays import Floats, Ints
from lmapps.text.vocabulary import END, Vocabulary

KIND = "word vectors"
LEVELS = 16  # of a vector's numbers, so two fit in a byte
_RAREST = 1e-6  # the probability of a word that is not listed
_SAMPLED_TEXTS, _SAMPLED_LENGTH = 200, 1000
_LONGER_WORD = re.compile(r"[^\W\d_]{3,}")  # the shortest are shared by many languages
_ENGLISH_SHARE = 0.55


@dataclass(frozen=True)
class English:
    """The commonest words. A vocabulary that is to use them begins with them."""

    spelling: Ints
    probabilities: Floats
    """The built-in model's unigrams."""
    importances: Floats
    """A word's weight in a text's vector: little if common, and nothing if not letters."""
    codes: Ints
    """A vector for each word: its first half in the low bits, and its second in the high."""

    def probabilities_for(self, size: int) -> Floats:
        """Return P(word) for a vocabulary of that size."""
        return np.pad(self.probabilities, (0, size - len(self.probabilities))).clip(_RAREST)


def english_for(texts: Sequence[str]) -> English | None:
    """Return the built-in words, if most of the words in a sample of the texts are among them."""
    sample = texts[:: len(texts) // _SAMPLED_TEXTS + 1]
    words = _LONGER_WORD.findall(" ".join(text[:_SAMPLED_LENGTH] for text in sample).lower())
    english, vocabulary = _built_in()
    return english if (vocabulary.ids(words) > END).sum() > _ENGLISH_SHARE * len(words) else None


@cache
def _built_in() -> tuple[English, Vocabulary]:
    english = English(**Archive.open(FOLDER / "word.vectors", KIND).arrays)
    return english, Vocabulary.from_array(english.spelling)
