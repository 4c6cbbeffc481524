"""Spell a candidate in the case, and with the apostrophe, that the writer uses."""

import re

from lmapps.correct.judge.shortlist import Shortlist
from lmapps.correct.passage import Case
from lmapps.correct.propose.language import Language
from lmapps.correct.propose.lexicon import Partner, Trait
from lmapps.text.vocabulary import NO_WORD
from lmapps.text.words import GLUE

_APOSTROPHE = re.compile("['’]")
_QUOTATION_MARK = re.compile(r"((?<!\w)['‘](?=\w))|(?<=\S)['’](?!\w|$)")  # the group opens one
_LONGEST_QUOTATION = 600


class Writer:
    def __init__(self, language: Language, listed: Shortlist) -> None:
        self.language, self.listed, self.passage = language, listed, listed.passage
        view = self.passage.view
        self.apostrophe = "’" if view.count("’") > view.count("'") else "'"

    def write(self, candidate: int) -> str:
        candidates = self.listed.candidates
        position, words = candidates.positions[candidate], candidates.words[candidate].tolist()
        if candidates.partner_kinds[candidate] == Partner.STRAY:
            return self._without_speck(position, words[0]).replace(GLUE, "")
        text = " ".join(self._as_listed(word) for word in words if word != NO_WORD)
        apostrophe = next((mark for mark in "’'" if mark in self._typed(position)), self.apostrophe)
        return self._in_case_of(position, text).replace("'", apostrophe)

    def end_of(self, last: int, replacement: str) -> int:
        """Return where the fix ends. It takes in an apostrophe that was typed late: *wasnt'*."""
        passage, end = self.passage, int(self.passage.ends[last])
        is_gained = _APOSTROPHE.search(replacement) and not _APOSTROPHE.search(self._typed(last))
        if not (is_gained and _APOSTROPHE.match(passage.view, end)):
            return end
        marks = _QUOTATION_MARK.findall(passage.view, max(end - _LONGEST_QUOTATION, 0), end)
        return end + (not marks or not marks[-1])

    def _without_speck(self, position: int, kept: int) -> str:
        """Return one word of a pair, with the punctuation between them that belongs to it."""
        passage = self.passage
        gap = passage.view[passage.ends[position] : passage.starts[position + 1]]
        closing, space, opening = gap.partition(" ")
        if self.listed.words[position] == kept:
            return self._typed(position) + (closing if space else "")
        return opening.strip() + self._typed(position + 1)

    def _typed(self, position: int) -> str:
        return self.passage.view[self.passage.starts[position] : self.passage.ends[position]]

    def _as_listed(self, word: int) -> str:
        lexicon = self.language.lexicon
        text = lexicon.vocabulary[word]
        is_proper = lexicon.traits[word] & Trait.PROPER or self._is_pronoun_i(text)
        return text.capitalize() if is_proper else text

    def _in_case_of(self, position: int, text: str) -> str:
        passage, typed = self.passage, self._typed(position)
        case = passage.cases[position]
        if case == Case.UPPER or (typed.isupper() and passage.is_shouted[position]):
            return text.upper()
        # A scan takes a tall letter for a capital, as in "Hving".
        is_misread = passage.breaks_line is not None and typed[0].lower() != text[0] in "lf"
        is_accident = is_misread or self._is_pronoun_i(typed.lower())
        if case == Case.CAPITAL and (passage.opens_sentence[position] or not is_accident):
            return text[0].title() + text[1:]
        return text

    def _is_pronoun_i(self, word: str) -> bool:
        return self.language.is_english and (word == "i" or word.startswith(("i'", "i’")))
