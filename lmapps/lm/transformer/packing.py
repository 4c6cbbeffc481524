"""Lay sequences of token ids out as rows, in which a shared prefix stands only once.

A row is a trie in depth-first order. A token may attend to its ancestors, and to nothing else.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq

import numpy as np

from lmapps.support.arrays import Flags

Ids = list[int]

# Attention costs the square of a row's length, so a row this long takes no unrelated sequence.
ROW_LENGTH = 192


@dataclass
class Row:
    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    paths: dict[int, list[int]] = field(default_factory=dict)
    """For each sequence, by its number: the places of its tokens."""

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, number: int, ids: Ids, shared: list[int]) -> list[int]:
        """Add a sequence whose first tokens already stand at the places `shared`."""
        first = len(self)
        self.tokens += ids[len(shared) :]
        self.depths += range(len(shared), len(ids))
        path = self.paths[number] = [*shared, *range(first, len(self))]
        return path

    @property
    def has_branches(self) -> bool:
        return self.depths[-1] + 1 < len(self)

    def visible(self, width: int) -> Flags:
        """Return what each place may attend to. Padding sees itself, or it would be NaN."""
        visible = np.eye(width, dtype=np.bool_)
        for path in self.paths.values():
            visible[np.ix_(path, path)] = True
        return np.tril(visible)


def rows_of(sequences: Sequence[Ids], longest: int) -> list[Row]:
    """Pack sequences, none empty. No row that holds several is longer than `longest`."""
    rows: list[Row] = []
    previous: Ids = []
    path: list[int] = []
    for number in sorted(range(len(sequences)), key=sequences.__getitem__):
        ids = sequences[number]
        shared = sum(takewhile(bool, map(eq, previous, ids, strict=False)))
        limit = longest if 4 * shared > len(ids) else min(ROW_LENGTH, longest)
        if not rows or len(rows[-1]) + len(ids) - shared > limit:
            rows.append(Row())
            shared = 0
        previous, path = ids, rows[-1].add(number, ids, path[:shared])
    return rows


def batches_of(rows: Iterable[Row], tokens: int) -> Iterator[list[Row]]:
    """Group rows of like length, the longest first, up to this many tokens with the padding."""
    batch: list[Row] = []
    for row in sorted(rows, key=len, reverse=True):
        if batch and ((len(batch) + 1) * len(batch[0]) > tokens or 2 * len(row) < len(batch[0])):
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
