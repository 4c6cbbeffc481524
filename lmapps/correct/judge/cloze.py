"""A small network that rates how well a word fills a blank, from four words on each side.

Unlike the n-gram model it sees punctuation and word endings, and it generalises between similar
words. Its score is log10 of how much likelier the word is here than anywhere.
"""

import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from lmapps.correct.passage import Gap
from lmapps.support.archive import Archive
from lmapps.support.arrays import Floats, Ints
from lmapps.support.output import PathLike
from lmapps.support.threads import one_blas_thread
from lmapps.text.vocabulary import UNKNOWN, Vocabulary

KIND = "cloze network"
REACH = 4
ENDINGS = 2048
GAP_BITS = Gap.SENTENCE.bit_length()


def endings_of(words: Sequence[str]) -> Ints:
    """Return a class for the last letters of each word, which hint at its grammar."""
    return np.fromiter(map(_ending_of, words), np.int64, len(words))


@lru_cache(1 << 16)
def _ending_of(word: str) -> int:
    return zlib.crc32(b"'s" if word.endswith("'s") else word[-3:].encode()) % ENDINGS


def gap_bits(gaps: Ints) -> Floats:
    return (gaps[..., None] >> np.arange(GAP_BITS) & 1).astype(np.float32)


class Cloze:
    def __init__(self, path: PathLike) -> None:
        self.weights = dict(Archive.open(path, KIND).arrays)
        self.vocabulary = Vocabulary.from_bytes(self.weights.pop("vocabulary").tobytes())

    def encode(self, words: Sequence[str]) -> Ints:
        """Return a line for each word: its id and its ending."""
        return np.column_stack([self.vocabulary.ids(words, missing=UNKNOWN), endings_of(words)])

    def vectors(self, side: str, encoded: Ints) -> Floats:
        """Return words' vectors as `"context"` or as `"filler"`."""
        words = self.weights[f"{side}_words"].take(encoded[:, 0], axis=0)
        endings = self.weights[f"{side}_endings"].take(encoded[:, 1], axis=0)
        vectors: Floats = words * self.weights[f"{side}_step"] + endings
        return vectors

    def blanks(self, neighbours: Floats, gaps: Ints) -> Floats:
        """Return a vector for each blank, whose product with a filler's vector is its score.

        Each blank has the vectors of 2 * REACH words, and the gap on each one's inner side.
        """
        weights = self.weights
        inputs = np.hstack(
            [neighbours.reshape(len(gaps), -1), gap_bits(gaps).reshape(len(gaps), -1)]
        )
        with one_blas_thread:
            hidden = np.maximum(inputs @ weights["first"] + weights["first_bias"], 0)
            hidden += np.maximum(hidden @ weights["second"] + weights["second_bias"], 0)
            blanks: Floats = hidden @ weights["last"] + weights["last_bias"]
        return blanks
