"""A small network that rates how well a word fills a blank, from four words on each side.

Unlike the n-gram model it sees punctuation and word endings, and it generalises between similar
words. Its score is log10 of how much likelier the word is here than anywhere.
"""

import zlib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np

from lmapps.correct.judge.context import as_seen
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.passage import Gap
from lmapps.correct.propose.lexicon import Lexicon
from lmapps.english import FOLDER
from lmapps.support.archive import Archive
from lmapps.support.arrays import Floats, Ints
from lmapps.support.output import PathLike
from lmapps.support.threads import one_blas_thread
from lmapps.text.vocabulary import NO_WORD, UNKNOWN, Vocabulary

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


def blank_vectors(weights: Mapping[str, Any], inputs: Any) -> Any:
    """Return a vector for each blank, whose product with a filler's vector is its score.

    Training calls this with PyTorch's tensors.
    """
    hidden = (inputs @ weights["first"] + weights["first_bias"]).clip(0)
    hidden = hidden + (hidden @ weights["second"] + weights["second_bias"]).clip(0)
    return hidden @ weights["last"] + weights["last_bias"]


class Cloze:
    def __init__(self, path: PathLike) -> None:
        self.weights = dict(Archive.open(path, KIND).arrays)
        self.vocabulary = Vocabulary.from_array(self.weights.pop("vocabulary"))

    def encode(self, words: Sequence[str]) -> Ints:
        """Return a row for each word: its id and its ending."""
        return np.column_stack([self.vocabulary.ids(words, missing=UNKNOWN), endings_of(words)])

    def vectors(self, side: str, encoded: Ints) -> Floats:
        """Return words' vectors as `"context"` or as `"filler"`."""
        words = self.weights[f"{side}_words"].take(encoded[:, 0], axis=0)
        endings = self.weights[f"{side}_endings"].take(encoded[:, 1], axis=0)
        vectors: Floats = words * self.weights[f"{side}_step"] + endings
        return vectors

    def blanks(self, neighbours: Floats, gaps: Ints) -> Floats:
        """Each blank has the vectors of 2 * REACH words, and the gap on each one's inner side."""
        inputs = np.hstack([each.reshape(len(gaps), -1) for each in (neighbours, gap_bits(gaps))])
        with one_blas_thread:
            blanks: Floats = blank_vectors(self.weights, inputs)
        return blanks


@cache
def _built_in() -> Cloze:
    return Cloze(FOLDER / "cloze.weights")


def cloze_scores(shortlist: Shortlist, lexicon: Lexicon) -> tuple[Floats, Floats]:
    """Rate the typed and the meant word in their blank. A side that has two words scores 0."""
    passage, candidates, cloze = shortlist.passage, shortlist.candidates, _built_in()
    # Number all the words that are needed: the passage's types, and then those proposed.
    proposed = np.vstack([candidates.words, shortlist.assumed.words])
    words, numbers = np.unique(proposed, return_inverse=True)
    numbers = np.where(proposed == NO_WORD, NO_WORD, numbers.reshape(-1, 2) + len(passage.types))
    encoded = cloze.encode([*passage.types.words, *(lexicon.vocabulary[w] for w in words.tolist())])
    meant, assumed = np.split(numbers, [len(candidates)])

    # Rivals for the same words share a blank.
    stretches, blank_of = np.unique(
        2 * candidates.positions + candidates.spans - 1, return_inverse=True
    )
    neighbours, gaps = _surroundings(shortlist, assumed, *np.divmod(stretches[:, None], 2))
    blanks = cloze.blanks(cloze.vectors("context", encoded)[neighbours], gaps)[blank_of]
    typed_score, score = (
        np.einsum("ij,ij->i", blanks, cloze.vectors("filler", encoded[fillers]))
        for fillers in (passage.type_ids[candidates.positions], meant[:, 0])
    )
    return typed_score * (candidates.spans == 1), score * (meant[:, 1] == NO_WORD)


def _surroundings(
    shortlist: Shortlist, assumed: Ints, firsts: Ints, is_pair: Ints
) -> tuple[Ints, Ints]:
    """Return the words around each blank, with `assumed` in place of misspellings, and the gaps."""
    passage, at = shortlist.passage, shortlist.assumed.positions
    from_right, from_left = as_seen(passage.type_ids, at, at + shortlist.assumed.spans, assumed)
    left, right = firsts + np.arange(-REACH, 0), firsts + is_pair + np.arange(1, REACH + 1)
    words = np.hstack([from_right.take(left, mode="clip"), from_left.take(right, mode="clip")])
    words[np.hstack([left < 0, right >= len(passage)])] = UNKNOWN
    gaps = passage.gaps.take(np.hstack([left + 1, right]), mode="clip")
    gaps[np.hstack([left < -1, right > len(passage)])] = Gap.SPACE
    return words, gaps
