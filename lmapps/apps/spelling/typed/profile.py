"""The profile for typed text, and what it adds for English."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from lmapps.apps.spelling.typed.articles import wrong_articles
from lmapps.apps.spelling.typed.coined import change_coined_verbs
from lmapps.apps.spelling.typed.foreign import is_abroad
from lmapps.apps.spelling.typed.meaning import are_barred
from lmapps.apps.spelling.typed.names import change_names
from lmapps.apps.spelling.typed.protect import typed_passage
from lmapps.apps.spelling.typed.repeats import doubled_words
from lmapps.correct.correction import Alternative, Edit, Fault, Verdict
from lmapps.correct.judge.features import Features, lead
from lmapps.correct.judge.shortlist import COMMON_ZIPF, Shortlist
from lmapps.correct.page import Choices
from lmapps.correct.passage import Case, Passage
from lmapps.correct.profile import Profile
from lmapps.correct.propose.candidates import Candidates, Efforts
from lmapps.correct.propose.lexicon import ZIPF_STEP, Partner
from lmapps.correct.propose.search import Effort
from lmapps.support.arrays import Flags, Floats, Ints

SLIP_SURCHARGE, HOMOPHONE_SURCHARGE, SURCHARGE_PER_ZIPF = 2.4, 1.2, 0.75
NOTORIOUS_CONFIDENCE, _SHORTEST_NOTORIOUS = 0.8, 6
_RULES: dict[Fault, Callable[[Passage], list[Edit]]] = {
    "repeat": doubled_words,
    "article": wrong_articles,
}


class Typed(Profile):
    threshold = 0.6
    efforts = Efforts(
        listed=Effort(results=8, edits=1, cost=3.5, beam=48, margin=6.5),
        names=Effort(results=6, edits=2, cost=5.0, beam=16, margin=3.5),
        unlisted=Effort(results=14, edits=4, cost=8.5, beam=40, margin=3.5),
        pairs=Effort(results=4, edits=1, cost=3.0, beam=16, margin=5.0),
        most_capitals=Case.LOWER,
    )

    def read(self, text: str, view: str, choices: Choices | None = None) -> Passage:
        whole_lexicon = self.proposer.searcher.lexicon  # the language's trie may hold only terms
        return typed_passage(view, text, whole_lexicon.begins_a_word)


class TypedEnglish(Typed):
    judge = "english"

    def reconciled(self, estimates: Floats, features: Features, shortlist: Shortlist) -> Floats:
        estimates = _with_notorious_raised(estimates, features, shortlist)
        estimates = _with_clashes_settled(estimates, features, shortlist)
        return super().reconciled(estimates, features, shortlist)

    def _surcharges(self, candidates: Candidates) -> Floats:
        """Put the costs of real-word errors on one scale, so that rivals compare fairly.

        The channel gives the chance of an edit in a word known to be wrong, which overrates slips
        beside confusions. Few writers mix up the other homophones. And the commonest words are
        confused less often, each time they are used.
        """
        zipfs = ZIPF_STEP * self.language.lexicon.frequencies[candidates.words[:, 0]]
        surcharges: Floats = SURCHARGE_PER_ZIPF * np.maximum(zipfs - COMMON_ZIPF, 0)
        surcharges[candidates.partner_kinds == Partner.SOUNDS_ALIKE] += HOMOPHONE_SURCHARGE
        surcharges[candidates.partner_kinds == 0] = SLIP_SURCHARGE
        return surcharges * candidates.is_swap

    def _exempt(self, shortlist: Shortlist, confidences: Floats) -> Flags:
        return is_abroad(self.language.lexicon, shortlist, confidences)

    def _barred(self, shortlist: Shortlist, chosen: Ints) -> Flags:
        few = replace(shortlist, candidates=shortlist.candidates[chosen])
        lexicon = self.language.lexicon
        flags: Flags = are_barred(few, lexicon) | change_names(few, lexicon)
        if self.evidence:
            flags |= change_coined_verbs(few, lexicon, self.evidence.usage)
        return flags

    def _by_rule(self, passage: Passage) -> Iterable[Verdict]:
        return [
            Verdict(start, end, [Alternative(replacement, confidence)], kind)
            for kind, rule in _RULES.items()
            for start, end, replacement, confidence in rule(passage)
        ]


def _with_notorious_raised(estimates: Floats, features: Features, shortlist: Shortlist) -> Floats:
    """Odd surroundings excuse an unknown string, but not a well-known misspelling."""
    is_notorious = (features["is_known_fix"] > 0) & ~features["is_listed"]
    is_notorious &= (features["length"] >= _SHORTEST_NOTORIOUS) & (features["case"] == 0)
    is_notorious &= features["typed_foreign_zipf"] <= 0
    is_notorious &= lead(estimates, shortlist.candidates.positions) > 0
    raised: Floats = np.maximum(estimates, is_notorious * NOTORIOUS_CONFIDENCE)
    return raised


def _with_clashes_settled(estimates: Floats, features: Features, shortlist: Shortlist) -> Floats:
    """Two real words that clash need only one changed, unless the best reading changes both."""
    positions, length = shortlist.candidates.positions, len(shortlist.passage) + 1
    is_real = features["is_listed"] & (shortlist.candidates.spans == 1)
    beside = np.array([positions - 1, positions + 1])  # both -1 and the length index a spare place
    is_guessed = np.bincount(shortlist.guesses.positions, minlength=length) > 0
    rivals = np.bincount(positions, estimates * is_real, length).clip(max=1)[beside]
    rivals *= ~(is_guessed[beside] & is_guessed[positions])
    is_outdone = is_real & (features["both_lead_over_neighbours"] < 0)
    settled: Floats = estimates * (1 - is_outdone * rivals.max(axis=0))
    return settled
