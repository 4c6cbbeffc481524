"""The profile for text that was read from a page."""

from collections.abc import Iterable, Set

import numpy as np

from lmapps.correct.correction import Verdict
from lmapps.correct.judge.features import GAP_KINDS, Features
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.judge.trees import built_in_judge
from lmapps.correct.page import Choices
from lmapps.correct.passage import Case, Passage
from lmapps.correct.profile import Profile
from lmapps.correct.propose.candidates import Candidates, Efforts, LookedUp
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import ZIPF_STEP, Partner, Trait
from lmapps.correct.propose.search import Effort
from lmapps.correct.scans.choices import choice_features, spelled_by_choices
from lmapps.correct.scans.marks import with_marks_fixed
from lmapps.correct.scans.passage import ScannedPassage
from lmapps.correct.scans.wear import allowing_for_confidence, allowing_for_wear
from lmapps.correct.scans.writing import ScanWriter
from lmapps.support.arrays import Floats

STRAY_COST = 1.5
_COMMON_ZIPF = 5.7


class Scanned(Profile):
    threshold = 0.25  # here a wrong fix seldom replaces a right word
    efforts = Efforts(
        listed=Effort(results=10, edits=2, cost=3.9, beam=24, margin=5.0),
        names=Effort(results=10, edits=3, cost=7.5, beam=24, margin=4.5),
        unlisted=Effort(results=16, edits=4, cost=9.0, beam=32, margin=5.0),
        pairs=Effort(results=4, edits=2, cost=4.1, beam=8, margin=4.0),
        most_capitals=Case.MIXED,
    )
    writer = ScanWriter

    def __init__(self, language: Language, personal: Set[str] = frozenset()) -> None:
        super().__init__(language, personal)
        if language.is_english:  # an engine repeats its misreadings, so they vouch for nothing
            self.judge, self.learns_projects = "ocr", False

    def read(self, text: str, view: str, choices: Choices | None = None) -> ScannedPassage:
        if choices is None:
            return ScannedPassage(text, view)
        return with_marks_fixed(self.language, text, view, choices)

    def features(self, shortlist: Shortlist) -> Features:
        passage, candidates = scanned(shortlist), shortlist.candidates
        firsts, is_pair = candidates.positions, candidates.spans > 1
        lasts = firsts + is_pair
        return super().features(shortlist) | {
            "opens_line": passage.breaks_line[firsts],
            "closes_line": passage.breaks_line[lasts + 1],
            "spans_lines": passage.breaks_line[lasts] & is_pair,
            "between": GAP_KINDS[passage.gaps[lasts]] * is_pair,
            "is_stray": candidates.partner_kinds == Partner.STRAY,
            "first_length": passage.ends[firsts] - passage.starts[firsts],
        }

    def reconciled(self, estimates: Floats, features: Features, shortlist: Shortlist) -> Floats:
        if (choices := scanned(shortlist).choices) is None:
            estimates = allowing_for_wear(estimates, features, shortlist)
        else:
            seen = choice_features(shortlist, self.language.lexicon, choices, estimates, features)
            estimates = allowing_for_confidence(built_in_judge("choices").probabilities(seen), seen)
        return super().reconciled(estimates, features, shortlist)

    def _candidates(self, text: LookedUp) -> Candidates:
        found = Candidates.merged(super()._candidates(text), *self._without_specks(text))
        if (choices := scanned(text).choices) is None:
            return found
        spelled = spelled_by_choices(text, choices, self.language.lexicon)
        return Candidates.merged(found, spelled).cheapest()

    def _by_rule(self, passage: Passage) -> Iterable[Verdict]:
        assert isinstance(passage, ScannedPassage)
        return passage.mark_fixes

    def _without_specks(self, text: LookedUp) -> list[Candidates]:
        """A speck reads as a letter or two, often at a line's edge. Its neighbour absorbs it."""
        passage, lexicon, words = scanned(text), self.language.lexicon, text.words
        lengths = np.diff(passage.types.offsets)[passage.type_ids] - 1
        is_rare = lexicon.frequencies[words] * ZIPF_STEP < _COMMON_ZIPF
        is_at_edge = passage.breaks_line[:-1] | passage.breaks_line[1:]
        is_speck = (lengths <= 2) & (is_rare | (lengths == 1) & is_at_edge)
        is_word = (lexicon.traits[words] & Trait.LISTED > 0) & (lengths > 1)
        pairs, found = text.pairs[~passage.breaks_line[text.pairs + 1]], []
        for speck, kept in ((0, 1), (1, 0)):
            at = pairs[is_speck[pairs + speck] & is_word[pairs + kept]]
            found.append(
                Candidates.single_words(at, 2, words[at + kept], STRAY_COST, Partner.STRAY)
            )
        return found


def scanned(text: LookedUp) -> ScannedPassage:
    assert isinstance(text.passage, ScannedPassage)
    return text.passage
