"""Add to a list what the recogniser may have missed, where people say much the same things."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from lmapps.apps.rerank.lists import NBest
from lmapps.metrics.word_errors import spoken_words
from lmapps.support.errors import InputError

MOST_PHRASES = 5000  # the commonest are kept
MOST_WORDS = 30  # in a phrase, and in the hypotheses that a proposal starts from
NEAREST = 12  # phrases proposed for a list
COMPARED, SHORTENED = 10, 3  # hypotheses, from the top
FREQUENCY_WORTH = 0.3  # word errors, for each unit of a phrase's log count


def counted_phrases(lines: Iterable[str]) -> dict[str, int]:
    if isinstance(lines, str):
        raise InputError("give a list of phrases, not one string")
    lengths = range(1, MOST_WORDS + 1)
    counts = Counter(" ".join(words) for words in map(str.split, lines) if len(words) in lengths)
    if not counts:
        raise InputError(f"there are no phrases; give one a line, of up to {MOST_WORDS} words")
    return dict(counts.most_common(MOST_PHRASES))


class Proposer:
    def __init__(self, counts: Mapping[str, int]) -> None:
        self.counts, self._phrases = counts, list(counts)
        spoken = spoken_words(self._phrases)
        distinct = dict.fromkeys(word for words in spoken for word in words)
        # rapidfuzz is far quicker with strings than with lists, so each word becomes a character.
        self._letters = {word: chr(1 + at) for at, word in enumerate(distinct)}
        self._spelled = list(map(self._spell, spoken))
        self._worth = FREQUENCY_WORTH * np.log(list(counts.values()))

    def extended(self, given: NBest) -> NBest:
        """Add the nearest phrases, and the best hypotheses with each word left out in turn."""
        order = np.argsort(np.negative(given.scores or [0] * len(given.texts)), kind="stable")
        best = [given.texts[at] for at in order[:COMPARED]]
        if not best or not 0 < len(best[0].split()) <= MOST_WORDS:
            return given
        shortened = [
            " ".join(words[:at] + words[at + 1 :])
            for words in map(str.split, best[:SHORTENED])
            if len(words) <= MOST_WORDS
            for at in range(len(words))
        ]
        heard = list(map(self._spell, spoken_words(best)))
        costs = cdist(heard, self._spelled, scorer=Levenshtein.distance).mean(axis=0) - self._worth
        texts = shortened + [self._phrases[at] for at in costs.argsort(kind="stable")[:NEAREST]]
        seen, new = set(map(tuple, spoken_words(given.texts))), []
        for text, words in zip(texts, map(tuple, spoken_words(texts)), strict=True):
            if words not in seen:
                seen.add(words)
                new.append(text)
        details = given.hypothesis_fields or [{}] * len(given.texts)
        return given._replace(
            texts=[*given.texts, *new],
            scores=given.scores and [*given.scores, *[min(given.scores)] * len(new)],
            hypothesis_fields=[*details, *[{"proposed": True}] * len(new)],
            proposed=len(new),
        )

    def _spell(self, words: list[str]) -> str:
        return "".join([self._letters.get(word, "\0") for word in words])
