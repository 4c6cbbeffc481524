"""The noisy channel from end to end: propose, weigh in context, judge, and choose."""

from collections.abc import Callable, Set
from copy import copy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lmapps.apps.spelling.typed.articles import wrong_articles
from lmapps.apps.spelling.typed.evidence import Evidence
from lmapps.apps.spelling.typed.foreign import is_abroad
from lmapps.apps.spelling.typed.meaning import are_barred
from lmapps.apps.spelling.typed.reconciling import reconciled
from lmapps.apps.spelling.typed.repeats import doubled_words
from lmapps.apps.spelling.typed.surroundings import Fix
from lmapps.apps.spelling.typed.usage import Usage
from lmapps.correct.correction import Alternative, Fault
from lmapps.correct.judge.english_features import english_features
from lmapps.correct.judge.features import Features, general_features, spellings
from lmapps.correct.judge.shortlist import Shortlist, shortlist
from lmapps.correct.judge.trees import built_in_judge
from lmapps.correct.judge.writing import Writer
from lmapps.correct.passage import Case, Passage
from lmapps.correct.propose.candidates import Proposer
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import Trait
from lmapps.support.arrays import Flags, Floats, Ints
from lmapps.text.vocabulary import UNKNOWN

LOWEST_ALTERNATIVE = 0.002
SUSPICION = 0.25
PERSONAL_ZIPF = 3.5
_RULES: dict[Fault, Callable[[Passage], list[Fix]]] = {
    "repeat": doubled_words,
    "article": wrong_articles,
}


class Verdict(NamedTuple):
    """Readings of `view[start:end]`, likeliest first."""

    start: int
    end: int
    readings: list[Alternative]
    kind: Fault = "spelling"


class Findings(NamedTuple):
    verdicts: list[Verdict]
    suspects: list[Verdict]
    unknown: set[str]


class Reviewer:
    def __init__(self, language: Language, personal: Set[str] = frozenset()) -> None:
        self.personal = personal
        self.evidence: Evidence | None = None
        self.language = language.with_terms(dict.fromkeys(personal, PERSONAL_ZIPF), Trait.PERSONAL)
        proposer = Proposer(language.lexicon, language.channel)
        self.proposer = proposer.with_terms(self.language.lexicon)

    def within(self, usage: Usage) -> "Reviewer":
        """Return a reviewer for passages that `usage` has counted. Typed text needs one."""
        reviewer = copy(self)
        reviewer.evidence = Evidence(self.language, usage)
        reviewer.language = reviewer.evidence.language
        reviewer.proposer = self.proposer.with_terms(reviewer.language.lexicon)
        return reviewer

    def review(self, passage: Passage, threshold: float, with_doubts: bool) -> Findings:
        listed = self.shortlist(passage)
        confidences = self.confidences(listed)
        verdicts = self.verdicts(listed, confidences, threshold)
        doubts = self.doubts(listed, confidences, verdicts) if with_doubts else ([], set())
        by_rule = self._by_rule(listed, confidences, threshold, verdicts)
        return Findings(sorted(verdicts + by_rule), *doubts)

    def shortlist(self, passage: Passage) -> Shortlist:
        is_accepted = np.zeros(len(passage.types), np.bool_)
        if self.personal:
            is_accepted[:] = [word.removesuffix("'s") in self.personal for word in passage.types]
        if self.evidence:
            ids = self.evidence.usage.vocabulary.ids_of(passage.types, missing=UNKNOWN)
            is_accepted |= self.evidence.is_sure[ids]
        return shortlist(self.language, self.proposer, passage, is_accepted)

    def features(self, listed: Shortlist) -> Features:
        lexicon = self.language.lexicon
        pairs, places = spellings(listed, lexicon)
        features = general_features(listed, self.language, pairs, places)
        if self.evidence:
            features |= self.evidence.features(listed, features)
        if self.language.is_english:
            features |= english_features(listed, lexicon, pairs, places, features)
        return features

    def confidences(self, listed: Shortlist) -> Floats:
        if not len(listed.candidates):
            return np.zeros(0)
        name = "ocr" if self.language.channel.is_for_scans else "english"
        judge = built_in_judge(name if self.language.is_english else "general")
        features = self.features(listed)
        return reconciled(judge.probabilities(features), features, listed, self.language)

    def verdicts(self, listed: Shortlist, confidences: Floats, threshold: float) -> list[Verdict]:
        """Return, in order, the stretches whose best reading reaches `threshold`. None overlap."""
        candidates, passage = listed.candidates, listed.passage
        passing = np.flatnonzero(confidences >= threshold)
        if not len(passing):
            return []
        is_foreign = is_abroad(self.language, listed, confidences)[candidates.positions[passing]]
        passing = passing[~is_foreign & ~self._is_barred(listed, passing)]
        taken: set[int] = set()
        verdicts = []
        writer = Writer(self.language, listed)
        for best in passing[np.argsort(-confidences[passing], kind="stable")].tolist():
            first, span = int(candidates.positions[best]), int(candidates.spans[best])
            if taken.isdisjoint(stretch := range(first, first + span)):
                taken.update(stretch)
                is_real = listed.is_listed[first : first + span].all()
                rivals = range(*candidates.positions.searchsorted([first, first + 1]))
                ranked = sorted(rivals, key=lambda each: (each != best, -confidences[each]))
                readings = [
                    Alternative(writer.write(each), round(float(confidences[each]), 4))
                    for each in ranked
                    if each == best
                    or (candidates.spans[each] == span and confidences[each] >= LOWEST_ALTERNATIVE)
                ]
                start = int(passage.starts[first])
                end = writer.end_of(stretch[-1], readings[0].replacement)
                verdicts.append(Verdict(start, end, readings, "word" if is_real else "spelling"))
        return sorted(verdicts)

    def _is_barred(self, listed: Shortlist, chosen: Ints) -> Flags:
        if not self.language.is_typed_english:
            return np.zeros(len(chosen), np.bool_)
        narrowed = replace(listed, candidates=listed.candidates[chosen])
        return are_barred(narrowed, self.language.lexicon)

    def _by_rule(
        self, listed: Shortlist, confidences: Floats, threshold: float, made: list[Verdict]
    ) -> list[Verdict]:
        """Return doubled words and wrong articles, except where a fix nearby may explain them."""
        if not self.language.is_typed_english:
            return []
        passage = listed.passage
        found = [
            Verdict(start, end, [Alternative(replacement, confidence)], kind)
            for kind, rule in _RULES.items()
            for start, end, replacement, confidence in rule(passage)
            if confidence >= threshold
        ]
        if not found:
            return []

        def words_of(verdict: Verdict, more: int = 0) -> slice:
            first = passage.ends.searchsorted(np.int32(verdict.start), "right")
            return slice(first, passage.starts.searchsorted(np.int32(verdict.end)) + more)

        is_taken, kept = is_abroad(self.language, listed, confidences), []
        for verdict in made:
            is_taken[words_of(verdict)] = True
        for verdict in found:
            if not is_taken[words_of(verdict, more=verdict.kind == "article")].any():
                is_taken[words_of(verdict)] = True
                kept.append(verdict)
        return kept

    def doubts(
        self, listed: Shortlist, confidences: Floats, made: list[Verdict]
    ) -> tuple[list[Verdict], set[str]]:
        """Return the suspected typos that `made` does not cover, and the other unlisted words."""
        passage = listed.passage
        is_left = (
            listed.is_open & ~listed.is_listed & ~is_abroad(self.language, listed, confidences)
        )
        for start, end, *_ in made:
            is_left[slice(*passage.starts.searchsorted(np.array([start, end], np.int32)))] = False
        is_eligible = is_left[listed.candidates.positions] & (listed.candidates.spans == 1)
        chances = np.bincount(listed.candidates.positions, confidences * is_eligible, len(passage))
        # A string that no corpus has, and that this text uses once, is suspect even with no fix.
        is_unheard_of = self.language.lexicon.frequencies[listed.words] == 0
        is_unheard_of &= np.bincount(passage.type_ids)[passage.type_ids] == 1
        is_suspect = is_left & (
            (chances >= SUSPICION) | is_unheard_of & (passage.cases == Case.LOWER)
        )
        is_shown = is_eligible & is_suspect[listed.candidates.positions]
        guesses = {
            each.start: each
            for each in self.verdicts(listed, confidences * is_shown, LOWEST_ALTERNATIVE)
        }
        suspects = [
            guesses.get(start) or Verdict(start, end, [Alternative(passage.view[start:end], 0.0)])
            for start, end in zip(
                passage.starts[is_suspect].tolist(), passage.ends[is_suspect].tolist(), strict=True
            )
        ]
        others = np.unique(passage.type_ids[is_left & (chances < SUSPICION)])
        return suspects, {passage.types.words[word].removesuffix("'s") for word in others}
