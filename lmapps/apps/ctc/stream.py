"""One utterance as it is decoded, and the transcripts that it gives."""

import unicodedata
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import numpy as np

from lmapps.apps.ctc.logits import Logits, as_matrix, blocks_of
from lmapps.decode.ctc.history import Path
from lmapps.decode.ctc.search import Search
from lmapps.lm.foreign import is_foreign_text
from lmapps.lm.model import NgramModel
from lmapps.support.arrays import Array
from lmapps.support.errors import InputError

_PATHS_FOR_A_TEXT = 10  # different paths may write the same text
_FRAMES_ON_TRIAL = 1000  # about twenty seconds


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

    def __init__(
        self,
        labels: int,
        begin: Callable[[Array, bool], tuple[Search, list[str]]],
        on_trial: NgramModel | None = None,
    ) -> None:
        """`begin` takes the first frames and whether to use the model. It returns the search, and
        what each column writes. A model `on_trial` is dropped if the speech is foreign to it.
        """
        self._labels, self._begin, self._on_trial = labels, begin, on_trial
        self._search: Search | None = None
        self._texts: list[str] = []
        self._first_frames: list[Array] = []
        self._frames = 0
        self._is_finished = self.is_foreign = False
        self._text: str | None = None

    def feed(self, logits: Logits) -> None:
        self._feed(logits, np.copy)  # the caller may use its buffer again

    def close(self, logits: Logits = ()) -> None:
        """Say that the utterance ends here, or with these frames."""
        if not self._is_finished:
            self._feed(logits, np.asarray)
            self._is_finished, self._text = True, None
            self._end_trial()

    def _feed(self, logits: Logits, kept: Callable[[Array], Array]) -> None:
        if self._is_finished:
            raise InputError("this stream is finished; begin another with stream()")
        if not len(matrix := as_matrix(logits, self._labels)):
            return
        if self._search is None:
            self._search, self._texts = self._begin(matrix, True)
        if matrix.shape[1] != len(self._texts):
            raise InputError(
                f"the logits' width changed from {len(self._texts)} to {matrix.shape[1]}"
            )
        room = _FRAMES_ON_TRIAL - self._frames if self._on_trial else 0
        if room:
            self._first_frames.append(kept(matrix[:room]))
            self._read(matrix[:room])
        if len(matrix) > room:
            self._end_trial()
            self._read(matrix[room:])

    def _read(self, matrix: Array) -> None:
        assert self._search
        self._frames, self._text = self._frames + len(matrix), None
        for block in blocks_of(matrix):
            self._search.read(block)

    def _end_trial(self) -> None:
        model, chunks = self._on_trial, self._first_frames
        self._on_trial, self._first_frames = None, []
        if model and chunks and is_foreign_text(model, self.text):
            self.is_foreign, (self._search, _) = True, self._begin(chunks[0], False)
            for chunk in chunks:
                self._read(chunk)

    @property
    def text(self) -> str:
        """The best text so far. Later frames may change its last words."""
        if self._search and self._text is None:
            self._text = self._text_of(next(self._search.paths(self._is_finished)))
        return self._text or ""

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
