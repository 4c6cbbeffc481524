"""Turn Google Books' counts by year into plain counts.

2009    n-gram TAB year TAB matches TAB pages TAB volumes
2012    n-gram TAB year TAB matches TAB volumes
2020    n-gram TAB year,matches,volumes TAB year,matches,volumes ...
"""

import re
from collections import Counter

from lmapps.text.files import TextFile

_ONE_YEAR = re.compile(r"([^\t]+)\t[12]\d{3}\t(\d{1,15})(?:\t\d+){1,2}\s*", re.ASCII)
_ALL_YEARS = re.compile(r"([^\t]+)((?:\t[12]\d{3},\d{1,15},\d+)+)\s*", re.ASCII)
_WITHOUT_TABS = re.compile(r"\S[^\t]* [12]\d{3} +\d+ +\d+ *", re.ASCII)
_TAGS = r"NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|\."
# Tagged n-grams and dependencies count again what the plain n-grams have counted.
_ANNOTATION = re.compile(rf"(?:\S_(?:{_TAGS})|_(?:{_TAGS}|ROOT)_)(?!\S)|\S=>\S")
_MARKERS = {"_START_": "<s>", "_END_": "</s>"}
_LINES_SAMPLED = 100


def has_years(file: TextFile) -> bool:
    lines = re.split("[\r\n]+", file.head().strip(), maxsplit=_LINES_SAMPLED)[:_LINES_SAMPLED]
    if all(map(_WITHOUT_TABS.fullmatch, lines)):
        problem = "these may be Google Books' years or n-grams of numbers"
        raise file.error(1, f"{problem}; put a tab after each n-gram, and between its numbers")
    return any(_ONE_YEAR.fullmatch(line) or _ALL_YEARS.fullmatch(line) for line in lines)


def summed_over_years(file: TextFile, first_line: int, block: str) -> str:
    """Return a block of whole lines as lines of an n-gram and its count."""
    totals = Counter[str]()
    for number, line in enumerate(block.split("\n"), first_line):
        if row := _ONE_YEAR.fullmatch(line):
            totals[row[1]] += int(row[2])
        elif row := _ALL_YEARS.fullmatch(line):
            totals[row[1]] += sum(map(int, row[2].split(",")[1::2]))
        elif line.strip():
            problem = "expected an n-gram, a year and its counts, as Google Books lists them"
            raise file.error(number, problem)
    return "".join(
        f"{' '.join(_MARKERS.get(word, word) for word in ngram.split(' '))}\t{total}\n"
        for ngram, total in totals.items()
        if not _ANNOTATION.search(ngram)
    )
