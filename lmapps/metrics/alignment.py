"""Align two versions of a text, word by word."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import OSA, Indel

from lmapps.support.errors import InputError

# How many (source, output) words one edit may cover: replace, split, join, delete, insert.
SHAPES = ((1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (1, 0), (0, 1))
_LARGEST_SEARCH = 10_000  # pairs of words; a longer changed stretch is left as one edit
_MOST_LETTERS = 5000
MAX_WORDS = 500_000  # the time to align two texts grows with the square of their length


class Edit(NamedTuple):
    """Replace source words [start:end] with `new`."""

    start: int
    end: int
    new: tuple[str, ...]


def _cheapest(old: Sequence[str], new: Sequence[str], offset: int) -> list[Edit]:
    """Cut a changed stretch into the edits that need the fewest keystrokes."""
    letters = max(sum(map(len, each)) + len(each) for each in (old, new))
    if len(old) * len(new) > _LARGEST_SEARCH or letters > _MOST_LETTERS:
        return [Edit(offset, offset + len(old), tuple(new))]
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


def check_alignable(first: Sequence[object], second: Sequence[object]) -> None:
    if min(len(first), len(second)) > MAX_WORDS:
        raise InputError(f"a text to align has at most {MAX_WORDS:,} words; split it into parts")


def edits(old: Sequence[str], new: Sequence[str]) -> Iterator[Edit]:
    """Yield the word edits that turn `old` into `new`, in order."""
    if old == new:
        return
    check_alignable(old, new)
    i = j = 0
    for same in Indel.editops(old, new).as_matching_blocks():
        if same.size in (1, 2):  # a weak anchor: "to to" -> "too to" can match either "to"
            continue
        keep = 1 if same.size else 0  # the last block is empty and marks the end
        yield from _cheapest(old[i : same.a + keep], new[j : same.b + keep], i)
        i, j = same.a + same.size - keep, same.b + same.size - keep
