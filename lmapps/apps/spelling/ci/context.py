"""Know a finding by its words and their neighbours, which stay the same when lines move."""

import re
from typing import NamedTuple

from lmapps.apps.spelling.files.finding import LINE_END, Finding, on_one_line

_NEIGHBOURS = 3
_WORD = re.compile(r"[^\W\d_]+")  # no digits, since lists are renumbered
_PARAGRAPH_END = re.compile(r"\n[^\w\n]*\n")


class Context(NamedTuple):
    original: str
    before: tuple[str, ...]
    after: tuple[str, ...]

    @property
    def is_alone(self) -> bool:
        return not (self.before or self.after)


def context_of(finding: Finding) -> Context:
    """Neighbours come from the paragraph. A word alone on its line has none: it can move alone."""
    original = on_one_line(finding.correction.original)
    before = _PARAGRAPH_END.split(LINE_END.sub("\n", finding.before).lower())[-1]
    after = _PARAGRAPH_END.split(LINE_END.sub("\n", finding.after).lower())[0]
    if not _WORD.search(before.rpartition("\n")[2] + after.partition("\n")[0]):
        return Context(original, (), ())
    sides = _WORD.findall(before)[-_NEIGHBOURS:], _WORD.findall(after)[:_NEIGHBOURS]
    return Context(original, tuple(sides[0]), tuple(sides[1]))
