"""The noisy channel from end to end. Each kind of text is a profile that adds its own parts."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Set
from copy import copy
from functools import partial
from typing import ClassVar, NamedTuple, Self

import numpy as np

from lmapps.correct.correction import Verdict
from lmapps.correct.decision import LOWEST_ALTERNATIVE, Decision
from lmapps.correct.judge.english_features import english_features
from lmapps.correct.judge.evidence import Evidence
from lmapps.correct.judge.features import Features, general_features, spellings
from lmapps.correct.judge.shortlist import Shortlist, narrowed
from lmapps.correct.judge.trees import built_in_judge
from lmapps.correct.judge.usage import Usage
from lmapps.correct.opinion.rejudging import rejudged
from lmapps.correct.page import Choices
from lmapps.correct.passage import Passage
from lmapps.correct.propose.candidates import Candidates, Efforts, LookedUp, Proposer
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import Trait
from lmapps.correct.writing import Writer
from lmapps.lm.transformer.model import Transformer
from lmapps.support.arrays import Flags, Floats, Ints
from lmapps.text.vocabulary import NO_WORD, UNKNOWN

PERSONAL_ZIPF = 3.5


class Findings(NamedTuple):
    fixes: list[Verdict]
    suspects: list[Verdict]
    unknown: set[str]


class Profile(ABC):
    threshold: ClassVar[float]
    efforts: ClassVar[Efforts]
    writer: ClassVar[type[Writer]] = Writer
    judge = "general"
    learns_projects = True
    second_opinion: Transformer | None = None
    spelling_of: Callable[[str], str] | None = None
    """Maps the spellings of a word to one, so that they do not split its confidence."""
    is_dense = False
    """Whether errors are so many that a word needs more rivals, and its neighbours as guessed."""

    def __init__(self, language: Language, personal: Set[str] = frozenset()) -> None:
        self.personal = personal
        self.evidence: Evidence | None = None
        self.language = language.with_terms(dict.fromkeys(personal, PERSONAL_ZIPF), Trait.PERSONAL)
        proposer = Proposer(language.lexicon, language.channel, self.efforts)
        self.proposer = proposer.with_terms(self.language.lexicon)

    @abstractmethod
    def read(self, text: str, view: str, choices: Choices | None = None) -> Passage:
        """Find the words of a view of `text`, and protect those that must not change."""

    def within(self, usage: Usage) -> Self:
        """Return a profile for the passages of a project, which `usage` has counted."""
        profile = copy(self)
        profile.evidence = Evidence(self.language, usage)
        profile.language = profile.evidence.language
        profile.proposer = self.proposer.with_terms(profile.language.lexicon)
        return profile

    def review(self, passage: Passage, threshold: float, with_doubts: bool = False) -> Findings:
        if not passage.is_editable.any():
            return Findings([], [], set())
        if self.learns_projects and not self.evidence:  # the text is its own project
            return self.within(Usage.of([[passage]])).review(passage, threshold, with_doubts)
        shortlist = self.shortlist(passage)
        confidences = self.confidences(shortlist) if len(shortlist.candidates) else np.zeros(0)
        decision = self.decision(shortlist, confidences)
        if self.second_opinion and len(confidences):
            estimates = rejudged(decision, self.second_opinion)
            decision = self.decision(shortlist, _adding_up_to_one(estimates, shortlist))
        if self.spelling_of:
            decision.confidences = self._pooled(decision, self.spelling_of)
        others = (each for each in self._by_rule(passage) if each.readings[0][1] >= threshold)
        fixes = decision.with_others(decision.fixes(threshold), others)
        return Findings(fixes, *(decision.doubts(fixes) if with_doubts else ([], set())))

    # The stages of a review. The recipe calls them to fit the judges.

    def shortlist(self, passage: Passage) -> Shortlist:
        is_accepted = np.zeros(len(passage.types), np.bool_)
        if self.personal:
            is_accepted[:] = [word.removesuffix("'s") in self.personal for word in passage.types]
        if self.evidence:
            ids = self.evidence.usage.vocabulary.ids_of(passage.types, missing=UNKNOWN)
            is_accepted |= self.evidence.is_sure[ids]
        text = LookedUp.of(passage, self.language.lexicon, is_accepted)
        candidates = self._candidates(text)
        return narrowed(self.language, text, candidates, self._surcharges, self.is_dense)

    def features(self, shortlist: Shortlist) -> Features:
        lexicon = self.language.lexicon
        pairs, places = spellings(shortlist, lexicon)
        features = general_features(shortlist, self.language, pairs, places)
        if self.evidence:
            features |= self.evidence.features(shortlist, features)
        if self.language.is_english:
            features |= english_features(shortlist, lexicon, pairs, places, features)
        return features

    def confidences(self, shortlist: Shortlist) -> Floats:
        features = self.features(shortlist)
        estimates = built_in_judge(self.judge).probabilities(features)
        return self.reconciled(estimates, features, shortlist)

    def reconciled(self, estimates: Floats, features: Features, shortlist: Shortlist) -> Floats:
        """Make the judge's separate estimates agree."""
        return _adding_up_to_one(estimates, shortlist)

    def decision(self, shortlist: Shortlist, confidences: Floats) -> Decision:
        writer = self.writer(self.language, shortlist)
        is_exempt = self._exempt(shortlist, confidences)
        return Decision(writer, confidences, is_exempt, partial(self._barred, shortlist))

    def _pooled(self, decision: Decision, spelling_of: Callable[[str], str]) -> Floats:
        """Give the likeliest spelling of each reading the confidence of them all."""
        candidates, pooled = decision.shortlist.candidates, decision.confidences.copy()
        likely = np.flatnonzero(pooled >= LOWEST_ALTERNATIVE)
        vocabulary, firsts = self.language.lexicon.vocabulary, dict[object, int]()
        for at in likely[np.argsort(-pooled[likely], kind="stable")].tolist():
            ids = candidates.words[at].tolist()
            words = (spelling_of(vocabulary[word]) for word in ids if word != NO_WORD)
            first = firsts.setdefault((candidates.positions[at], candidates.spans[at], *words), at)
            if first != at:
                pooled[first], pooled[at] = min(pooled[first] + pooled[at], 1), 0
        return pooled

    # What else a profile may add.

    def _candidates(self, text: LookedUp) -> Candidates:
        return self.proposer.propose(text)

    def _surcharges(self, candidates: Candidates) -> Floats:
        return np.zeros(len(candidates), np.float32)

    def _exempt(self, shortlist: Shortlist, confidences: Floats) -> Flags:
        return np.zeros(len(shortlist.passage), np.bool_)

    def _barred(self, shortlist: Shortlist, chosen: Ints) -> Flags:
        return np.zeros(len(chosen), np.bool_)

    def _by_rule(self, passage: Passage) -> Iterable[Verdict]:
        return ()


def _adding_up_to_one(estimates: Floats, shortlist: Shortlist) -> Floats:
    """Scale down one word's estimates if they add up to more."""
    positions = shortlist.candidates.positions
    scaled: Floats = estimates / np.maximum(np.bincount(positions, estimates), 1)[positions]
    return scaled
