"""One utterance as it is decoded, and the transcripts that it gives."""

import unicodedata
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from lmapps.apps.ctc.logits import Logits, as_matrix, blocks_of
from lmapps.decode.ctc.history import Path
from lmapps.decode.ctc.search import Search
from lmapps.support.arrays import Array
from lmapps.support.errors import InputError

_PATHS_FOR_A_TEXT = 10  # different paths may write the same text


class Word(NamedTuple):
    word: str
    start: int
    end: int
    """Its first frame, and one past its last."""
    score: float
    """The sum of its labels' log probabilities, each at its peak."""


class Transcript(NamedTuple):
    """Scores are natural logarithms."""

    text: str
    score: float
    acoustic_score: float
    """`score` without what the language model and the hot words added."""
    words: list[Word]


class Stream:
    """Feed it an utterance's frames in any chunks. The result is that of decoding them at once."""

    def __init__(self, labels: int, begin: Callable[[Array], tuple[Search, list[str]]]) -> None:
        """`begin` takes the first frames, and returns the search and what each column writes."""
        self._labels, self._begin = labels, begin
        self._search: Search | None = None
        self._texts: list[str] = []
        self._is_finished = False

    def feed(self, logits: Logits) -> None:
        if self._is_finished:
            raise InputError("this stream is finished; begin another with stream()")
        if not len(matrix := as_matrix(logits, self._labels)):
            return
        if self._search is None:
            self._search, self._texts = self._begin(matrix)
        if matrix.shape[1] != len(self._texts):
            raise InputError(
                f"the logits' width changed from {len(self._texts)} to {matrix.shape[1]}"
            )
        for block in blocks_of(matrix):
            self._search.read(block)

    @property
    def text(self) -> str:
        """The best text so far. Later frames may change its last words."""
        return self._text_of(next(self._search.paths(self._is_finished))) if self._search else ""

    def close(self) -> None:
        """Say that the utterance ends here."""
        self._is_finished = True

    def finish(self) -> str:
        self.close()
        return self.text

    def transcripts(self, count: int = 10) -> list[Transcript]:
        """Return up to `count` different texts, best first."""
        if self._search is None:
            return [Transcript("", 0.0, 0.0, [])]
        found: dict[str, Transcript] = {}
        for path in islice(self._search.paths(self._is_finished), _PATHS_FOR_A_TEXT * count):
            if (text := self._text_of(path)) not in found:
                found[text] = Transcript(
                    text, path.score, path.score - path.bonus, self._words(path)
                )
            if len(found) == count:
                break
        return list(found.values())

    def _text_of(self, path: Path) -> str:
        written = "".join(map(self._texts.__getitem__, path.emissions["label"].tolist()))
        return " ".join(_composed(written).split())

    def _words(self, path: Path) -> list[Word]:
        words: list[Word] = []
        emissions, is_open = path.emissions, False
        columns = (
            emissions["label"],
            emissions["start"],
            emissions["end"],
            np.log(emissions["peak"]),
        )
        for label, start, end, score in zip(*(each.tolist() for each in columns), strict=True):
            text = self._texts[label]
            for number, part in enumerate(text.split()):
                if is_open and number == 0 and not text[0].isspace():
                    last = words[-1]
                    words[-1] = Word(
                        _composed(last.word + part), last.start, end, last.score + score
                    )
                else:
                    words.append(Word(_composed(part), start, end, score))
            is_open = not text[-1].isspace()
        return words


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
