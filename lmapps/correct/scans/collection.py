"""What a first reading of a collection shows, without labels: its misreadings and its names."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from lmapps.correct.judge.evidence import Evidence
from lmapps.correct.judge.features import Features, by_pair, spellings
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.judge.usage import Usage
from lmapps.correct.passage import Passage
from lmapps.correct.propose.channel import Channel
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import Lexicon, Partner, Trait
from lmapps.correct.scans.passage import has_stray_marks
from lmapps.correct.scans.proposing import scanned
from lmapps.support.arrays import Floats
from lmapps.text.vocabulary import UNKNOWN

CONFIDENT = 0.5
PRIOR_CHANCES = 150
FEWEST_EXAMPLES = 20  # fewer do not repay a new search
NAME_SETTINGS, SHORTEST_NAME, LOWEST_NAME_ZIPF = 2, 4, 2.5
_FAINT = 0.02
_MISREAD_SHARE = 0.3
_LENIENCE = 50  # words that are taken as right, so that one fix does not brand a short text


def example_weight(count: float) -> float:
    """One word's repeats count for less, lest a single name make a rule."""
    return min(count, math.sqrt(count))


def is_namelike(word: str) -> bool:
    return len(word) >= SHORTEST_NAME and word[0].isalpha() and not has_stray_marks(word)


class Misreadings:
    """Expected counts: each proposed fix adds its confidence."""

    def __init__(self) -> None:
        self.length, self.specks = 0, 0.0
        self.uses = Counter[str]()
        self.fixes: dict[tuple[str, str], float] = defaultdict(float)
        self.of_word: dict[str, float] = defaultdict(float)
        self.to_word: dict[str, float] = defaultdict(float)
        self._confident: dict[tuple[str, str], float] = defaultdict(float)

    def count(self, passage: Passage) -> None:
        self.length += len(passage)
        uses = np.bincount(passage.type_ids, minlength=len(passage.types)).tolist()
        self.uses.update(dict(zip(passage.types.words, uses, strict=True)))

    def add(self, shortlist: Shortlist, lexicon: Lexicon, confidences: Floats) -> None:
        candidates, passage = shortlist.candidates, scanned(shortlist)
        pairs, places = spellings(shortlist, lexicon)
        for at in np.flatnonzero(confidences > _FAINT).tolist():
            (typed, meant), confidence = pairs[places[at]], float(confidences[at])
            if candidates.partner_kinds[at] == Partner.STRAY:
                self.specks += confidence
                continue
            self.fixes[typed, meant] += confidence
            self.of_word[typed] += confidence
            self.to_word[meant] += confidence
            first = candidates.positions[at]
            if confidence >= CONFIDENT:
                shapes = passage.shapes(first, first + candidates.spans[at])
                self._confident[shapes, meant] += confidence

    def channel(self, base: Channel) -> Channel | None:
        examples = list(self._examples())
        return base.adapted(examples, PRIOR_CHANCES) if len(examples) >= FEWEST_EXAMPLES else None

    def features(self, shortlist: Shortlist, lexicon: Lexicon) -> Features:
        names = "same_fixes", "same_share", "other_share", "meant_misread"
        size, words = len(shortlist.candidates), self.length + _LENIENCE
        return by_pair(names, self._describe, *spellings(shortlist, lexicon)) | {
            "collection_wear": np.full(size, self.wear),
            "collection_specks": np.full(size, self.specks / words),
        }

    @property
    def wear(self) -> float:
        """The share of words that are misread."""
        return sum(self.of_word.values()) / (self.length + _LENIENCE)

    def is_misread(self, word: str) -> bool:
        return self.of_word.get(word, 0) > _MISREAD_SHARE * self.uses[word]

    def _describe(self, typed: str, meant: str) -> tuple[float, ...]:
        same, fixed = self.fixes.get((typed, meant), 0), self.of_word.get(typed, 0)
        uses, restored = max(self.uses[typed], fixed, 1), self.to_word.get(meant, 0)
        return (
            same,
            same / uses,
            (fixed - same) / uses,
            restored / (restored + self.uses[meant] + 1),
        )

    def _examples(self) -> Iterator[tuple[str, str, float]]:
        for (shapes, meant), count in self._confident.items():
            if shapes != meant:
                yield shapes, meant, example_weight(count)


class Names(Evidence):
    """An engine repeats its misreadings, so use alone makes no word sure, and few words terms."""

    def __init__(self, language: Language, usage: Usage, misreadings: Misreadings) -> None:
        self.misreadings = misreadings
        super().__init__(language, usage)

    def features(self, shortlist: Shortlist, general: Features) -> Features:
        features = super().features(shortlist, general)
        del features["project_length"]  # a judge would tell its few long examples apart by it
        return features

    def _vouch(self, language: Language) -> dict[str, float]:
        usage, lexicon = self.usage, language.lexicon
        self.is_sure = self.is_discredited = np.zeros(len(usage.vocabulary), np.bool_)
        traits = lexicon.traits[lexicon.vocabulary.ids_of(usage.vocabulary, missing=UNKNOWN)]
        recurring = np.flatnonzero((traits & Trait.TARGET == 0) & (usage.settings >= NAME_SETTINGS))
        uses = Counter(language.channel.words)
        for at in recurring.tolist():
            word = usage.vocabulary[at]
            if is_namelike(word) and not self.misreadings.is_misread(word):
                uses[word] += int(usage.settings[at])
        return {word: LOWEST_NAME_ZIPF + np.log10(count) for word, count in uses.items()}
