"""From a confidence in each candidate to the fixes, the suspects and the unknown words."""

from bisect import bisect_left
from collections.abc import Callable, Iterable

import numpy as np

from lmapps.correct.correction import Alternative, Verdict
from lmapps.correct.passage import Case
from lmapps.correct.writing import Writer
from lmapps.support.arrays import Flags, Floats, Ints

LOWEST_ALTERNATIVE = 0.002
SUSPICION = 0.25


class Decision:
    def __init__(
        self, writer: Writer, confidences: Floats, is_exempt: Flags, barred: Callable[[Ints], Flags]
    ) -> None:
        """`is_exempt` flags words to leave alone, and `barred` candidates never to choose."""
        self.writer, self.shortlist, self.confidences = writer, writer.shortlist, confidences
        self.is_exempt, self.barred = is_exempt, barred

    def fixes(self, threshold: float) -> list[Verdict]:
        """Return, in order, the stretches whose best reading reaches `threshold`. None overlap."""
        return self._best(self.confidences, threshold)

    def allowed(self, is_wanted: Flags) -> Ints:
        """Return those of the wanted candidates that may be chosen."""
        wanted = np.flatnonzero(is_wanted & ~self.is_exempt[self.shortlist.candidates.positions])
        return wanted[~self.barred(wanted)] if len(wanted) else wanted

    def with_others(self, made: list[Verdict], others: Iterable[Verdict]) -> list[Verdict]:
        """Add the fixes that rules have found, except where one that is made may explain them."""
        passage, is_taken, kept = self.shortlist.passage, self._settled_by(made), []
        for verdict in others:
            words = passage.words_in(verdict.start, verdict.end)
            earlier = bisect_left(made, verdict.end, key=lambda each: each.start)
            is_covered = earlier and made[earlier - 1].end > verdict.start
            is_explained = is_taken[words.start : words.stop + (verdict.kind == "article")].any()
            if not (is_covered or is_explained):
                is_taken[words] = True
                kept.append(verdict)
        return sorted(made + kept)

    def doubts(self, made: list[Verdict]) -> tuple[list[Verdict], set[str]]:
        """Return the suspected typos that `made` does not cover, and the other unlisted words."""
        shortlist, passage = self.shortlist, self.shortlist.passage
        positions = shortlist.candidates.positions
        is_left = shortlist.is_open & ~shortlist.is_listed & ~self._settled_by(made)
        confidences = self.confidences * (is_left[positions] & (shortlist.candidates.spans == 1))
        is_likely = np.bincount(positions, confidences, len(passage)) >= SUSPICION
        # A string that no corpus has, and that this text uses once, is suspect even with no fix.
        is_unheard_of = self.writer.language.lexicon.frequencies[shortlist.words] == 0
        is_unheard_of &= np.bincount(passage.type_ids)[passage.type_ids] == 1
        is_suspect = is_left & (is_likely | is_unheard_of & (passage.cases == Case.LOWER))

        guessed = self._best(confidences * is_suspect[positions], LOWEST_ALTERNATIVE)
        guesses = {each.start: each for each in guessed}
        spans = np.column_stack([passage.starts, passage.ends])[is_suspect].tolist()
        suspects = [
            guesses.get(start) or Verdict(start, end, [Alternative(passage.text[start:end], 0.0)])
            for start, end in spans
        ]
        others = np.unique(passage.type_ids[is_left & ~is_likely])
        return suspects, {passage.types.words[word].removesuffix("'s") for word in others}

    def _settled_by(self, made: list[Verdict]) -> Flags:
        flags = self.is_exempt.copy()
        for start, end, *_ in made:
            flags[self.shortlist.passage.words_in(start, end)] = True
        return flags

    def _best(self, confidences: Floats, threshold: float) -> list[Verdict]:
        positions, spans = self.shortlist.candidates.positions, self.shortlist.candidates.spans
        passing = self.allowed(confidences >= threshold)
        taken: set[int] = set()
        verdicts = []
        for best in passing[np.argsort(-confidences[passing], kind="stable")].tolist():
            first = int(positions[best])
            if taken.isdisjoint(stretch := range(first, first + spans[best])):
                taken.update(stretch)
                rivals = [
                    each
                    for each in range(*positions.searchsorted([first, first + 1]))
                    if spans[each] == spans[best] and confidences[each] >= LOWEST_ALTERNATIVE
                ]
                ranked = [best, *sorted(rivals, key=lambda each: -confidences[each])]
                verdicts.append(self.writer.verdict({at: float(confidences[at]) for at in ranked}))
        return sorted(verdicts)
