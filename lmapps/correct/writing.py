"""Spell a candidate in the case, and with the apostrophe, that the writer uses."""

import re

from lmapps.correct.correction import Alternative, Verdict
from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.passage import Case
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import Trait
from lmapps.text.vocabulary import NO_WORD

_APOSTROPHE = re.compile("['’]")
_QUOTATION_MARK = re.compile(r"((?<!\w)['‘](?=\w))|(?<=\S)['’](?!\w|$)")  # the group opens one
_LONGEST_QUOTATION = 600


class Writer:
    def __init__(self, language: Language, shortlist: Shortlist) -> None:
        self.language, self.shortlist, self.passage = language, shortlist, shortlist.passage
        view = self.passage.view
        self.apostrophe = "’" if view.count("’") > view.count("'") else "'"

    def verdict(self, confidences: dict[int, float]) -> Verdict:
        """Write out the candidates for one stretch, which are given best first."""
        candidates, best = self.shortlist.candidates, next(iter(confidences))
        first = int(candidates.positions[best])
        last = first + int(candidates.spans[best]) - 1
        readings = [Alternative(self._write(at), round(p, 4)) for at, p in confidences.items()]
        start, end = int(self.passage.starts[first]), self._end_of(last, readings[0].replacement)
        is_real = self.shortlist.is_listed[first : last + 1].all()
        return Verdict(start, end, readings, "word" if is_real else "spelling")

    def _write(self, candidate: int) -> str:
        candidates = self.shortlist.candidates
        position, words = candidates.positions[candidate], candidates.words[candidate].tolist()
        text = " ".join(self._as_listed(word) for word in words if word != NO_WORD)
        typed = self.passage.written_at(position)
        apostrophe = next((mark for mark in "’'" if mark in typed), self.apostrophe)
        return self._in_case_of(position, text).replace("'", apostrophe)

    def _end_of(self, last: int, replacement: str) -> int:
        """Return where the fix ends. It takes in an apostrophe that was typed late: *wasnt'*."""
        passage, end = self.passage, int(self.passage.ends[last])
        typed = passage.written_at(last)
        is_gained = _APOSTROPHE.search(replacement) and not _APOSTROPHE.search(typed)
        if not (is_gained and _APOSTROPHE.match(passage.view, end)):
            return end
        marks = _QUOTATION_MARK.findall(passage.view, max(end - _LONGEST_QUOTATION, 0), end)
        return end + (not marks or not marks[-1])

    def _as_listed(self, word: int) -> str:
        lexicon = self.language.lexicon
        text = lexicon.vocabulary[word]
        is_proper = lexicon.traits[word] & Trait.PROPER or self._is_pronoun_i(text)
        return text.capitalize() if is_proper else text

    def _in_case_of(self, position: int, text: str) -> str:
        passage, typed = self.passage, self.passage.written_at(position)
        case = passage.cases[position]
        if case == Case.UPPER or (typed.isupper() and passage.is_shouted[position]):
            return text.upper()
        is_accident = self._is_capital_by_accident(typed, text)
        if case == Case.CAPITAL and (passage.opens_sentence[position] or not is_accident):
            return text[0].title() + text[1:]
        return text

    def _is_capital_by_accident(self, typed: str, meant: str) -> bool:
        return self._is_pronoun_i(typed.lower())

    def _is_pronoun_i(self, word: str) -> bool:
        return self.language.is_english and (word == "i" or word.startswith(("i'", "i’")))
