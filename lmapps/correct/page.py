"""An OCR'd page as one text, with what the recogniser considered at each of its characters."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
from rapidfuzz.distance import Levenshtein

from lmapps.correct.correction import Edit
from lmapps.correct.view import overwrite
from lmapps.support.arrays import Array, offsets
from lmapps.text.hyphenation import HYPHENS
from lmapps.text.layout import Column, Line, Word

WIDTH = 6
UNSEEN = -20  # stands for the confidence of what Tesseract did not consider
_USUAL_WORD_CONFIDENCE = 70  # on a worn page
CHOICES = np.dtype(
    [
        ("others", "U1", WIDTH),  # the characters that were not printed, best first
        ("confidences", np.float32, WIDTH),  # their x_confs, which Tesseract clips at 0
        ("own", np.float32),  # that of the printed character
        ("word", np.float32),  # x_wconf
    ]
)
Choices = Array
"""A record of CHOICES for each character of a text."""


def has_alternatives(choices: Choices) -> bool:
    return bool((choices["own"] > UNSEEN).any() or (choices["confidences"] > UNSEEN).any())


class Page:
    def __init__(self, lines: Sequence[Line]) -> None:
        self.words, parts = list[Word](), list[str]()
        for line in lines:
            is_continued = any(word.part and not word.part.is_first for word in line.words[:1])
            if parts and not is_continued:
                parts[-1] += "\n" * line.opens_block
            for word in line.words:
                needs_hyphen = line.is_hyphenated and not word.text.endswith(tuple(HYPHENS))
                ending = "-" * needs_hyphen + "\n" if word is line.words[-1] else " "
                self.words.append(word)
                parts.append(word.text + ending)
        self.text, self.starts = "".join(parts), offsets(list(map(len, parts))).tolist()

    def choices(self, start: int = 0, end: int | None = None) -> Choices | None:
        """Return those of `text[start:end]`, if it has any, or any word confidences."""
        end = len(self.text) if end is None else end
        numbers = range(self._word_at(start), self._word_at(end - 1) + 1 if start < end else 0)
        words = [self.words[number] for number in numbers]
        if not any(word.columns or word.confidence is not None for word in words):
            return None
        rows = [
            row
            for at in numbers
            for row in _choices_of(self.words[at], self.starts[at + 1] - self.starts[at])
        ]
        return np.array(rows, CHOICES)[start - self.starts[numbers[0]] :][: end - start]

    def rewritten(self, edits: Iterable[Edit]) -> dict[int, tuple[str, float]]:
        """Return, by its number, each word that the edits touch, and their least confidence."""
        shares, words = (share for edit in edits for share in self._by_word(edit)), {}
        for number, group in groupby(shares, lambda share: share[0]):
            own = [edit for _, edit in group]
            text = overwrite(self.words[number].text, (edit[:3] for edit in own))
            words[number] = text, min(edit.confidence for edit in own)
        return words

    def _word_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def _by_word(self, edit: Edit) -> Iterator[tuple[int, Edit]]:
        """Share an edit among the words that it covers. An absorbed one becomes empty."""
        last, lines = self._word_at(edit.end - 1), re.split("\n+", edit.replacement)
        for number in range(self._word_at(edit.start), last + 1):
            at, length = self.starts[number], len(self.words[number].text)
            ending = self.text[at + length : self.starts[number + 1]]
            text, lines[0] = lines[0], ""
            if "\n" in ending and number < last:
                text = text.removesuffix("-") if ending.startswith("-") else text
                lines = lines[1:] or [""]
            span = max(edit.start - at, 0), min(edit.end - at, length)
            yield number, Edit(*span, text, edit.confidence)


def _choices_of(word: Word, length: int) -> Iterator[tuple[object, ...]]:
    """Tesseract's first choices do not always spell the word that it prints, so align the two."""
    columns = [column for column in word.columns if column]
    firsts = [column[0][0] for column in columns]
    aligned: list[Column] = [[]] * length
    for block in Levenshtein.opcodes(list(word.text), firsts):
        if block.tag in ("equal", "replace"):
            aligned[block.src_start : block.src_end] = columns[block.dest_start : block.dest_end]
    confidence = _USUAL_WORD_CONFIDENCE if word.confidence is None else word.confidence
    for printed, column in zip(word.text.ljust(length), aligned, strict=True):
        others = dict(column)
        own = others.pop(printed, UNSEEN)
        room = WIDTH - len(others)
        yield (
            [*others, *[""] * room][:WIDTH],
            [*others.values(), *[UNSEEN] * room][:WIDTH],
            own,
            confidence,
        )
