"""The profile for text that was read from a page. It reads a collection twice.

The first reading only finds out how the collection is misread, and which names recur in it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import repeat

import numpy as np

from lmapps.correct.correction import Verdict
from lmapps.correct.judge.features import GAP_KINDS, Features, general_features, spellings
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.judge.trees import built_in_judge
from lmapps.correct.judge.usage import Usage
from lmapps.correct.page import Choices, has_alternatives
from lmapps.correct.passage import Case, Passage
from lmapps.correct.profile import Findings, Profile
from lmapps.correct.propose.candidates import Candidates, Efforts, LookedUp, Proposer
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import Partner, Trait
from lmapps.correct.propose.search import Effort
from lmapps.correct.scans import proposing
from lmapps.correct.scans.choices import choice_features, spelled_by_choices
from lmapps.correct.scans.collection import Misreadings, Names
from lmapps.correct.scans.marks import with_marks_fixed
from lmapps.correct.scans.passage import ScannedPassage
from lmapps.correct.scans.proposing import scanned
from lmapps.correct.scans.wear import (
    allowing_for_confidence,
    allowing_for_wear,
    by_word_confidence,
)
from lmapps.correct.scans.writing import ScanWriter
from lmapps.support.arrays import Floats

COLLECTION_WORDS = 50_000


class Scanned(Profile):
    """The first reading. It reviews a passage by adapting to that passage alone."""

    threshold = 0.15  # here a wrong fix seldom replaces a right word
    efforts = Efforts(
        listed=Effort(results=10, edits=2, cost=3.9, beam=24, margin=5.0),
        names=Effort(results=6, edits=3, cost=7.5, beam=12, margin=4.0),
        unlisted=Effort(results=10, edits=4, cost=9.0, beam=16, margin=4.5),
        pairs=Effort(results=2, edits=1, cost=3.0, beam=4, margin=3.0),
        most_capitals=Case.MIXED,
    )
    writer = ScanWriter
    is_dense = True

    def __init__(self, language: Language, personal: Set[str] = frozenset()) -> None:
        super().__init__(language, personal)
        self.given = language
        self.wider = Proposer(language.lexicon, language.channel, Adapted.efforts)
        """For a second reading that keeps the channel, so that its searches are kept too."""
        if language.is_english:
            self.judge, self.learns_projects = "ocr", False

    def read(self, text: str, view: str, choices: Choices | None = None) -> ScannedPassage:
        if choices is None or not has_alternatives(choices):
            return ScannedPassage(text, view, choices)
        return with_marks_fixed(self.language, text, view, choices)

    def review(self, passage: Passage, threshold: float, with_doubts: bool = False) -> Findings:
        return self.adapted_to([passage]).review(passage, threshold, with_doubts)

    def in_collections[Document](
        self, documents: Iterable[Document], passages_of: Callable[[Document], Iterable[Passage]]
    ) -> Iterator[tuple[Document, Adapted]]:
        """Pair each document with the profile of a run of them. Only one run is held at a time."""
        run: list[Document] = []
        passages: list[Passage] = []
        words = 0
        for document in documents:
            run.append(document)
            for passage in passages_of(document):
                passages.append(passage)
                words += len(passage)
            if words >= COLLECTION_WORDS:
                yield from zip(run, repeat(self.adapted_to(passages)))
                run, passages, words = [], [], 0
        if run:
            yield from zip(run, repeat(self.adapted_to(passages)))

    def adapted_to(self, passages: Sequence[Passage]) -> Adapted:
        """Return a profile for the passages of a collection."""
        usage = self.evidence.usage if self.evidence else Usage.of([passages])
        first = self.within(usage) if self.learns_projects and not self.evidence else self
        misreadings = Misreadings()
        for passage in passages:
            misreadings.count(passage)
            if passage.is_editable.any() and len((found := first.shortlist(passage)).candidates):
                misreadings.add(found, first.language.lexicon, first.confidences(found))
        return Adapted(first, usage, misreadings)

    def features(self, shortlist: Shortlist) -> Features:
        if self.evidence:
            features = super().features(shortlist)
        else:  # a first reading needs only the plain cases, so it does without the network
            pairs, places = spellings(shortlist, self.language.lexicon)
            features = general_features(shortlist, self.language, pairs, places)
        passage, candidates = scanned(shortlist), shortlist.candidates
        firsts, is_pair = candidates.positions, candidates.spans > 1
        lasts = firsts + is_pair
        return features | {
            "opens_line": passage.breaks_line[firsts],
            "closes_line": passage.breaks_line[lasts + 1],
            "spans_lines": passage.breaks_line[lasts] & is_pair,
            "between": GAP_KINDS[passage.gaps[lasts]] * is_pair,
            "is_touching": np.append(passage.is_touching, False)[firsts] & is_pair,
            "is_stray": candidates.partner_kinds == Partner.STRAY,
            "has_number": passage.is_number[firsts] | passage.is_number[lasts],
            "first_length": passage.ends[firsts] - passage.starts[firsts],
            "last_length": passage.ends[lasts] - passage.starts[lasts],
            "first_case": passage.cases[firsts],
        }

    def reconciled(self, estimates: Floats, features: Features, shortlist: Shortlist) -> Floats:
        weighed = self._weighed(estimates, features, shortlist)
        return super().reconciled(weighed, features, shortlist)

    def _weighed(self, estimates: Floats, features: Features, shortlist: Shortlist) -> Floats:
        return by_word_confidence(estimates, shortlist)

    def _candidates(self, text: LookedUp) -> Candidates:
        words = proposing.without_numbers(text)
        specks = proposing.without_specks(words, self.language.lexicon)
        found = proposing.without_needless_pairs(text, super()._candidates(words))
        return Candidates.merged(found, *specks)


class Adapted(Scanned):
    """The second reading, with the collection's own channel, names and usage."""

    efforts = Efforts(
        listed=Effort(results=12, edits=2, cost=4.5, beam=12, margin=4.0),
        names=Effort(results=12, edits=4, cost=11.0, beam=48, margin=5.5),
        unlisted=Effort(results=20, edits=5, cost=12.0, beam=64, margin=6.0),
        pairs=Effort(results=4, edits=3, cost=5.5, beam=6, margin=3.0),
        most_capitals=Case.MIXED,
    )

    def __init__(self, first: Scanned, usage: Usage, misreadings: Misreadings) -> None:
        vars(self).update(vars(first))
        self.misreadings = misreadings
        if first.language.is_english:
            self.judge, self.evidence = "collection", Names(first.language, usage, misreadings)
            self.language = self.evidence.language
        channel = misreadings.channel(first.given.channel)
        proposer = Proposer(first.given.lexicon, channel, self.efforts) if channel else first.wider
        self.proposer = proposer.with_terms(self.language.lexicon)

    def review(self, passage: Passage, threshold: float, with_doubts: bool = False) -> Findings:
        return Profile.review(self, passage, threshold, with_doubts)

    def features(self, shortlist: Shortlist) -> Features:
        features, lexicon = super().features(shortlist), self.language.lexicon
        typed = shortlist.words[shortlist.candidates.positions]
        return (features | self.misreadings.features(shortlist, lexicon)) | {
            "use_odds": features["use_ratio"] - features["cost"],
            "is_name": lexicon.traits[shortlist.candidates.words[:, 0]] & Trait.TERM > 0,
            "typed_is_name": lexicon.traits[typed] & Trait.TERM > 0,
        }

    def _weighed(self, estimates: Floats, features: Features, shortlist: Shortlist) -> Floats:
        if (choices := scanned(shortlist).choices) is None:
            estimates = super()._weighed(estimates, features, shortlist)
            return allowing_for_wear(estimates, features, shortlist)
        seen = choice_features(shortlist, self.language.lexicon, choices, estimates, features)
        return allowing_for_confidence(built_in_judge("choices").probabilities(seen), seen)

    def _candidates(self, text: LookedUp) -> Candidates:
        found = [super()._candidates(text)]
        words = proposing.without_numbers(text)
        if self.language.is_english:  # the other judge has never seen these kinds, or such costs
            found.append(proposing.across_marks(words, self.proposer))
            found += proposing.from_digits(text, self.proposer)
            found = [proposing.with_relief(Candidates.merged(*found), self.misreadings.wear)]
        if (choices := scanned(text).choices) is not None:
            found.append(spelled_by_choices(words, choices, self.language.lexicon))
        return Candidates.merged(*found).cheapest()

    def _by_rule(self, passage: Passage) -> Iterable[Verdict]:
        assert isinstance(passage, ScannedPassage)
        return passage.mark_fixes
