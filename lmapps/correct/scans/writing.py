"""Write a fix to a scan so that its lines, and the punctuation beside a speck, stay as printed."""

import re

from lmapps.correct.correction import Alternative, Verdict
from lmapps.correct.passage import Gap
from lmapps.correct.propose.lexicon import Partner
from lmapps.correct.writing import Writer
from lmapps.text.hyphenation import HYPHENS, broken_like
from lmapps.text.words import GLUE

_LINE_BREAK = re.compile(r"([^\w\r\n]*)(\r?\n\s*)")
_TALL_LETTERS, _SHORT_LETTERS = "lf", "acemnorsuvwxz"


class ScanWriter(Writer):
    def verdict(self, confidences: dict[int, float]) -> Verdict:
        verdict = super().verdict(confidences)
        printed = self.passage.text[verdict.start : verdict.end]
        broken = [Alternative(with_line_break(printed, text), p) for text, p in verdict.readings]
        return verdict._replace(readings=broken)

    def _write(self, candidate: int) -> str:
        passage, candidates = self.passage, self.shortlist.candidates
        if candidates.partner_kinds[candidate] != Partner.STRAY:
            return super()._write(candidate)
        first = candidates.positions[candidate]
        gap = passage.view[passage.ends[first] : passage.starts[first + 1]]
        closing, space, opening = gap.partition(" ")
        if self.shortlist.words[first] == candidates.words[candidate, 0]:
            return (passage.written_at(first) + (closing if space else "")).replace(GLUE, "")
        return (opening.strip() + passage.written_at(first + 1)).replace(GLUE, "")

    def _in_case_of(self, position: int, text: str) -> str:
        """A sentence's capital may have been misread as a small letter or a digit: *lt*, *1n*."""
        text, first = super()._in_case_of(position, text), self.passage.written_at(position)[0]
        is_misread = first.lower() != text[0].lower() and first not in _SHORT_LETTERS
        is_after_stop = self.passage.gaps[position] & Gap.STOP or text[0] == "i"
        is_capital = self.passage.opens_sentence[position] and is_after_stop and is_misread
        return text[0].title() + text[1:] if is_capital else text

    def _is_capital_by_accident(self, typed: str, meant: str) -> bool:
        """A scan takes a tall letter for a capital, as in "Hving"."""
        is_misread = typed[0].lower() != meant[0] in _TALL_LETTERS
        return is_misread or super()._is_capital_by_accident(typed, meant)


def with_line_break(original: str, replacement: str) -> str:
    """Break `replacement` where `original` was broken, so that the lines stay as printed."""
    for gap in reversed(list(_LINE_BREAK.finditer(original))):
        before, after = (
            _LINE_BREAK.sub("", part) for part in (original[: gap.start()], original[gap.end() :])
        )
        head, tail = broken_like(replacement, before, after)
        is_between_words = head.endswith(" ") or tail.startswith(" ")
        is_kept = is_between_words or gap[1].startswith(tuple(HYPHENS))
        head, tail = head.rstrip(" "), tail.lstrip(" ")
        if is_between_words and tail.lower() == after.lower():
            tail = after  # with its capital, as in Anglo-Saxon
        replacement = head + (gap[0] if is_kept else "-" + gap[2]) + tail
    return replacement
