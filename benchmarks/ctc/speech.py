"""Sets of logits: as recorded, flattened, and made up for word pieces."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from benchmarks.peers.ctc import spelling
from lmapps import NgramModel
from lmapps.apps.ctc.labels import label_list
from lmapps.apps.ctc.utterances import utterances
from lmapps.metrics.references import with_references
from lmapps.metrics.word_errors import spoken_words, word_error_rate
from lmapps.text.files import TextFile

FRAMES_A_SECOND, PIECES = 50, 1024
LETTERS = "abcdefghijklmnopqrstuvwxyz'"


class Speech(NamedTuple):
    """Every decoder gets the same: lower-case labels, the blank first, and log probabilities."""

    labels: list[str]
    logits: list[np.ndarray]
    references: list[str]

    @classmethod
    def read(cls, folder: Path) -> Speech:
        references = TextFile(folder / "references.txt")
        found = list(with_references(utterances([folder / "logits"]), references))
        labels = [label.lower() for label in label_list(folder / "vocab.json")]
        logits = [_normalized(each.logits(len(labels))) for each in found]
        return cls(labels, logits, [each.reference for each in found])

    @property
    def seconds(self) -> float:
        return sum(map(len, self.logits)) / FRAMES_A_SECOND

    def error_rate(self, texts: Sequence[str]) -> float:
        return word_error_rate(spoken_words(self.references), spoken_words(texts))

    def first(self, count: int) -> Speech:
        return Speech(self.labels, self.logits[:count], self.references[:count])

    def flattened(self) -> Speech:
        """As from a model that is unsure of everything."""
        rng = np.random.default_rng(0)
        flat = [_normalized(each / 3 + rng.normal(0, 1, each.shape)) for each in self.logits]
        return self._replace(logits=flat)

    def in_pieces(self, model: NgramModel) -> Speech:
        """Make up logits for the references' pieces: a peak for each, above random rivals."""
        labels, rng, made = _pieces(model), np.random.default_rng(0), []
        ids = {label: at for at, label in enumerate(labels)}
        for recorded, words in zip(self.logits, spoken_words(self.references), strict=True):
            said = [ids[piece] for word in words for piece in spelling(word, ids)]
            best = np.zeros(max(len(recorded), 2 * len(said)), int)
            best[np.linspace(0, len(best) - 1, len(said)).astype(int)] = said
            logits = rng.normal(0, 1.5, (len(best), len(labels)))
            peaks = np.where(best > 0, rng.normal(13, 3, len(best)), rng.normal(16, 2, len(best)))
            logits[np.arange(len(best)), best] += peaks
            made.append(_normalized(logits))
        return Speech(labels, made, self.references)


def _pieces(model: NgramModel) -> list[str]:
    uses: Counter[str] = Counter()
    for word, chance in model.predict("<unk>", top=5000):
        if set(word) <= set(LETTERS):
            marked = "▁" + word
            for start in range(len(marked)):
                for end in range(start + 2, min(start + 7, len(marked)) + 1):
                    uses[marked[start:end]] += chance
    single = ["<pad>", *LETTERS, *("▁" + letter for letter in LETTERS)]
    return list(dict.fromkeys([*single, *(piece for piece, _ in uses.most_common())]))[:PIECES]


def _normalized(logits: np.ndarray) -> np.ndarray:
    return log_softmax(logits.astype(np.float32), axis=1)
