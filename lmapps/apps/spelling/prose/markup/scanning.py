"""What the formats that are read without a parser have in common."""

import re
import sys

from lmapps.apps.spelling.prose.markup.segments import Kind, Segment, new_segment

_WORD = re.compile(r"""[(\["'`“‘*]*[^\W\d_]+(?:['’-]+[^\W\d_]+)*[)\]"'”’*.,;:!?]*""")
_STATEMENT = re.compile(
    r"^\s*(?:[$#%>]+ |//|(?:def|import|from \S+ import) |[\w.\[\]]+ ?[:+]?= ?\S|[\w.]+\(.*\)\s*$)"
    r"|(?:[{(\[]|\)[;:]|^\s*[})\]]+[;,]?)\s*$"
)
SAMPLE_LENGTH = 300  # enough to tell prose from code, and a bound that keeps nesting linear

_PROSE = Kind.PROSE  # an enum's attributes are slow to read


class Scanner:
    """Gathers the segments of one document."""

    def __init__(self, text: str) -> None:
        # Every line then ends in a bare line feed, and no character has moved.
        self.text = text.replace("\r\n", " \n") + "\n"
        self.found: list[Segment] = []

    def add(self, kind: Kind, start: int, end: int = 0) -> None:
        self.found.append(new_segment((kind, start, end)))

    def show(self, start: int, end: int) -> None:
        if start < end:
            self.found.append(new_segment((_PROSE, start, end)))

    def end_of(self, pattern: re.Pattern[str], at: int, end: int = sys.maxsize) -> int:
        """Return where `pattern` ends if it matches at `at`, and otherwise `at`."""
        found = pattern.match(self.text, at, end)
        return found.end() if found else at

    def word_start(self, at: int, limit: int) -> int:
        """Return where the letters before `at` begin, going back no further than `limit`."""
        while at > limit and self.text[at - 1].isalpha():
            at -= 1
        return at

    def line_end(self, at: int) -> int:
        return self.text.index("\n", at)


def is_running_text(sample: str) -> bool:
    """Whether this is mostly words, and not a name, a path or a list of settings."""
    runs = sample.split()
    words = [run for run in runs if _WORD.fullmatch(run)]
    return sum(len(word) > 1 or word in "aAI" for word in words) >= 2 and 2 * len(words) > len(runs)


def is_program(sample: str) -> bool:
    """Whether at least half of these lines look like statements or commands."""
    lines = [line for line in sample.split("\n") if line.strip()]
    return 2 * sum(_STATEMENT.search(line) is not None for line in lines) >= max(len(lines), 1)
