"""Score corrected text against gold corrections, edit by edit.

Case, punctuation and hyphen-versus-space are ignored; apostrophes inside a word and split or
joined words count. A wrong fix of a real error lowers both precision and recall.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import OSA, Indel

from lmapps.text.files import TextFile

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
# How many (source, output) words one edit may cover: replace, split, join, delete, insert.
SHAPES = ((1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (1, 0), (0, 1))
REAL_WORDS = Path("/usr/share/dict/american-english")  # Debian's wamerican


class Record(NamedTuple):
    document: str
    source: str
    target: str


class Edit(NamedTuple):
    """Replace source words [start:end] with `new`."""

    start: int
    end: int
    new: tuple[str, ...]


def read_records(path: Path) -> list[Record]:
    records = (record for _, record in TextFile(path).records())
    return [
        Record(each["id"].partition(":")[0], each["source"], each["target"]) for each in records
    ]


def real_words() -> set[str]:
    return {word.lower() for word in TextFile(REAL_WORDS).lines()}


def words(text: str) -> list[str]:
    return [word.lower().replace("’", "'") for word in WORD.findall(text)]


def _cheapest(old: Sequence[str], new: Sequence[str], offset: int) -> list[Edit]:
    """Cut a changed stretch into the edits that need the fewest keystrokes."""
    best: dict[tuple[int, int], tuple[float, list[Edit]]] = {(0, 0): (0.0, [])}
    for i in range(len(old) + 1):
        for j in range(len(new) + 1):
            cost, path = best[i, j]
            for di, dj in SHAPES:
                a, b = tuple(old[i : i + di]), tuple(new[j : j + dj])
                if (len(a), len(b)) != (di, dj):
                    continue
                total = cost + OSA.distance(" ".join(a), " ".join(b))
                if (di, dj) != (1, 1):
                    total += 0.5  # on a tie, keep words one to one
                if (i + di, j + dj) not in best or total < best[i + di, j + dj][0]:
                    step = [] if a == b else [Edit(offset + i, offset + i + di, b)]
                    best[i + di, j + dj] = (total, path + step)
    return best[len(old), len(new)][1]


def edits(old: Sequence[str], new: Sequence[str]) -> Iterator[Edit]:
    """Yield the word edits that turn `old` into `new`, in order."""
    if old == new:
        return
    i = j = 0
    for same in Indel.editops(old, new).as_matching_blocks():
        if same.size in (1, 2):  # a weak anchor: "to to" -> "too to" can match either "to"
            continue
        keep = 1 if same.size else 0  # the last block is empty and marks the end
        yield from _cheapest(old[i : same.a + keep], new[j : same.b + keep], i)
        i, j = same.a + same.size - keep, same.b + same.size - keep


def gold_spans(records: Sequence[Record]) -> dict[tuple[int, int], str]:
    """Return what each wrong stretch should be, by offsets into the records as paragraphs."""
    gold, base = {}, 0
    for record in records:
        spans = [match.span() for match in WORD.finditer(record.source)]
        for start, end, new in edits(words(record.source), words(record.target)):
            if start < end:
                gold[base + spans[start][0], base + spans[end - 1][1]] = " ".join(new)
        base += len(record.source) + 2
    return gold


def score(records: Sequence[Record], outputs: Sequence[str], lexicon: Set[str]) -> dict[str, float]:
    """Return percentages, and false changes per 1,000 words."""
    n: Counter[str] = Counter()
    for record, output in zip(records, outputs, strict=True):
        source = words(record.source)
        gold, made = (set(edits(source, words(text))) for text in (record.target, output))
        wrong = {i for edit in gold for i in range(edit.start, edit.end)}
        n["words"] += len(source)
        n["changes"] += len(made)
        n["false"] += sum(wrong.isdisjoint(range(e.start, e.end)) for e in made - gold)
        for edit in gold:
            kind = "real" if lexicon >= set(source[edit.start : edit.end]) else "non"
            n[kind] += 1
            n[f"{kind}_fixed"] += edit in made
    errors, fixed = n["real"] + n["non"], n["real_fixed"] + n["non_fixed"]
    return {
        "F0.5": 125 * fixed / max(0.25 * errors + n["changes"], 1),
        "precision": 100 * fixed / max(n["changes"], 1),
        "recall": 100 * fixed / max(errors, 1),
        "real-word recall": 100 * n["real_fixed"] / max(n["real"], 1),
        "false per 1,000": 1000 * n["false"] / n["words"],
    }
