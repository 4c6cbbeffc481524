"""KenLM's binary files, through the optional kenlm module."""

import mmap
import os
from pathlib import Path
from typing import Any

import numpy as np

from lmapps.lm.base import LanguageModel
from lmapps.support.arrays import Floats, Ints, exp10
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import START, Vocabulary


class KenlmModel(LanguageModel):
    """Scores a word a call, so it is far slower than the same model read from ARPA."""

    smoothing = "from KenLM"
    sentence_markers = True

    def __init__(self, path: PathLike, tokenizer: Tokenizer) -> None:
        try:
            import kenlm
        except ImportError as error:
            raise InputError(
                f"{path}: a KenLM binary; give its ARPA file, or install the kenlm module"
            ) from error
        try:
            self._model, self._state = kenlm.Model(os.fspath(path)), kenlm.State
        except OSError as error:
            raise InputError(f"{path}: KenLM cannot read this; give its ARPA file") from error
        self.order, self.tokenizer = self._model.order, tokenizer
        self.path: str = self._model.path.decode()
        # The module cannot list the words, but they end the file, beginning with <unk>.
        with (
            Path(path).open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data,
        ):
            start = data.rfind(b"<unk>\0")
            if start < 0:
                raise InputError(
                    f"{path}: this binary was built without its words; give its ARPA file"
                )
            self.vocabulary = Vocabulary.from_bytes(data[start:].replace(b"\0", b"\n"))

    def __reduce__(self) -> tuple[Any, ...]:
        return KenlmModel, (self.path, self.tokenizer)

    def stream_log_probs(self, ids: Ints) -> Floats:
        return np.array(self._read(ids)[0], float)

    def next_distribution(self, context: Ints) -> Floats:
        state, after = self._read(context)[1], self._state()
        probabilities = exp10(
            [self._model.BaseScore(state, word, after) for word in self.vocabulary]
        )
        probabilities[START] = 0
        return probabilities

    def _read(self, ids: Ints) -> tuple[list[float], object]:
        model, words, scores = self._model, self.vocabulary.words, []
        state, after = self._state(), self._state()
        model.NullContextWrite(state)
        for word in ids.tolist():
            if word > START:
                scores.append(model.BaseScore(state, words[word], after))
                state, after = after, state
            else:
                scores.append(0.0)
                (model.BeginSentenceWrite if word == START else model.NullContextWrite)(state)
        return scores, state
