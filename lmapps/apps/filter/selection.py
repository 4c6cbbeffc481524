"""Which documents to keep."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

import numpy as np

from lmapps.support.arrays import Flags, Floats
from lmapps.text.files import BLOCK_SIZE

_DIGIT_BITS = 16


@dataclass(frozen=True)
class Selection:
    """Scores from `lowest` to `highest`, which leaves out documents that have none."""

    lowest: float = 0.0
    highest: float = inf
    ties: int | None = None
    """If given, only the first so many that score exactly `highest` are kept."""

    def choose(self, scores: Floats) -> Flags:
        chosen = (scores >= self.lowest) & (scores <= self.highest)
        if self.ties is not None:
            chosen[np.flatnonzero(scores == self.highest)[self.ties :]] = False
        return chosen

    def after(self, scores: Floats) -> Selection:
        """Return the selection for the documents that follow these."""
        if not self.ties:
            return self
        return replace(self, ties=max(self.ties - int((scores == self.highest).sum()), 0))


def best_share(share: float, bounds: Selection, score_files: Sequence[Path]) -> list[Selection]:
    """Return a selection for each file that keeps, within the bounds, this share of them all."""
    wanted = round(share * sum(file.stat().st_size // 8 for file in score_files))
    selection, selections = _lowest(wanted, bounds, score_files), []
    for file in score_files:
        selections.append(selection)
        for scores in _blocks([file]):
            selection = selection.after(scores)
        if selection.ties is not None and selection.ties == selections[-1].ties:
            selections[-1] = replace(selection, ties=0)  # so that other files' ties do not matter
    return selections


def _lowest(wanted: int, bounds: Selection, score_files: Sequence[Path]) -> Selection:
    """Find the cut exactly, a digit a pass: positive floats sort as their bits do."""
    prefix = 0
    for shift in range(64 - _DIGIT_BITS, -1, -_DIGIT_BITS):
        counts = np.zeros(1 << _DIGIT_BITS, np.int64)
        for scores in _blocks(score_files):
            keys = scores[bounds.choose(scores)].view(np.int64) >> shift
            np.add.at(counts, keys[keys >> _DIGIT_BITS == prefix] % len(counts), 1)
        if counts.sum() < wanted:
            return bounds
        digit = int(counts.cumsum().searchsorted(wanted))
        wanted -= int(counts[:digit].sum())
        prefix = prefix << _DIGIT_BITS | digit
    return Selection(bounds.lowest, float(np.int64(prefix).view(np.float64)), wanted)


def _blocks(score_files: Sequence[Path]) -> Iterator[Floats]:
    for path in score_files:
        with path.open("rb") as file:
            while data := file.read(8 * (BLOCK_SIZE // 8)):
                yield np.frombuffer(data)
