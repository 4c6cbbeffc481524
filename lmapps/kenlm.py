"""The interface of KenLM's Python module, over lmapps' scorer: `from lmapps import kenlm`."""

import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import total_ordering
from math import inf
from pathlib import Path
from typing import Any

from lmapps.lm.model import NgramModel
from lmapps.lm.store import states
from lmapps.lm.store.table import LOG_ZERO
from lmapps.lm.stored import Format, format_of
from lmapps.support.arrays import Floats
from lmapps.support.errors import InputError
from lmapps.support.kernels import bind
from lmapps.text.files import TextFile
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import START

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "State",
]

_SENTENCE_START = START.to_bytes(4, sys.byteorder) + states.NO_CONTEXT[4:]
_AS_SPACES = bytes.maketrans(b"\n\v\f", b"   ")
_START_ENTRY = re.compile(r"(?m)^[ \t]*(-?\d+(?:\.\d+)?)[ \t]+<s>(?:[ \t]+[-\d]\S*)?[ \t]*\r?$")


class LoadMethod:
    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain:
    ALL, EXPENSIVE, NONE = range(3)


@dataclass
class Config:
    """Accepted for KenLM's sake. Its settings change nothing here."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class FullScoreReturn:
    __slots__ = "log_prob", "ngram_length", "oov"

    def __init__(self, log_prob: float, ngram_length: int, oov: bool) -> None:
        self.log_prob, self.ngram_length, self.oov = log_prob, ngram_length, oov

    def __repr__(self) -> str:
        return f"FullScoreReturn({self.log_prob}, {self.ngram_length}, {self.oov})"


@total_ordering
class State:
    """A context. States are equal if the words that can still change a score are."""

    __slots__ = ("_rows",)

    def __init__(self) -> None:
        self._rows = bytearray(states.NO_CONTEXT)

    def __eq__(self, other: object) -> bool:
        return self._rows == other._rows if isinstance(other, State) else NotImplemented

    def __lt__(self, other: State) -> bool:
        return self._rows < other._rows

    def __hash__(self) -> int:
        return hash(bytes(self._rows))

    def __copy__(self) -> State:
        twin = State()
        twin._rows[:] = self._rows
        return twin


class Model:
    """An ARPA file or a saved lmapps model. Text is only split at white space."""

    def __init__(self, path: str | bytes | os.PathLike[str], config: Config | None = None) -> None:
        name = os.fsdecode(path)
        try:
            loaded, start_log_prob = NgramModel.load(name), _start_log_prob(name)
        except InputError as error:
            raise OSError(f"Cannot read model {name!r} ({error})") from error
        is_built_in = format_of(name) is Format.BUILT_IN
        self.path, self.order = (
            os.fsencode(name if is_built_in else Path(name).absolute()),
            loaded.order,
        )
        as_given = Tokenizer.named("whitespace")
        self._model = NgramModel(loaded.vocabulary, loaded.table, as_given, loaded.smoothing)
        table, state = self._model._addresses, State()._rows
        self._score_line = self._model.score
        self._score_word = bind(
            states.score_word, table, start_log_prob, examples=(state, b"", state)
        )
        self._score_words = bind(states.score_words, table, start_log_prob, examples=(state, b""))
        self._is_known = bind(states.is_known, table)

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """Return the log10 probability of a text, by default as a whole sentence."""
        # The quick way drops markers that are written out, and knows fewer kinds of space.
        if bos and eos and type(sentence) is str and "s>" not in sentence:
            is_plain = "\v" not in sentence and "\f" not in sentence
            if is_plain and (total := self._score_line(sentence)) > -inf:
                return total
        return float(sum(self._scored(sentence, bos, eos)[0].tolist()))

    def perplexity(self, sentence: str | bytes) -> float:
        return float(10.0 ** (-self.score(sentence) / (len(_as_bytes(sentence).split()) + 1)))

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """Yield each word's score, the length of its n-gram, and whether it is unknown."""
        scores, lengths, unknown = self._scored(sentence, bos, eos).tolist()
        return zip(scores, map(int, lengths), map(bool, unknown), strict=True)

    def BeginSentenceWrite(self, state: State) -> None:
        state._rows[:] = _SENTENCE_START

    def NullContextWrite(self, state: State) -> None:
        state._rows[:] = states.NO_CONTEXT

    def BaseScore(self, in_state: State, word: str, out_state: State) -> float:
        """Return log10 P(word | in_state), and write the context that follows it to `out_state`."""
        score: float = self._score_word(in_state._rows, word.encode(), out_state._rows)[0]
        return score

    def BaseFullScore(self, in_state: State, word: str, out_state: State) -> FullScoreReturn:
        return FullScoreReturn(*self._score_word(in_state._rows, word.encode(), out_state._rows))

    def __contains__(self, word: str | bytes) -> bool:
        is_known: bool = self._is_known(_as_bytes(word))
        return is_known

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"  # noqa: PTH119 (it is bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.path,)

    def _scored(self, sentence: str | bytes, bos: bool, eos: bool) -> Floats:
        words = _as_bytes(sentence).translate(_AS_SPACES) + b" </s>" * bool(eos)
        results: Floats = self._score_words(
            bytearray(_SENTENCE_START if bos else states.NO_CONTEXT), words
        )
        return results


class LanguageModel(Model):
    """KenLM's older name for `Model`."""


def _as_bytes(text: str | bytes) -> bytes:
    if isinstance(text, str):
        return text.encode()
    if isinstance(text, bytes):
        return text
    raise TypeError(f"Cannot convert {type(text)} to string")


def _start_log_prob(path: str) -> float:
    """A model never predicts <s>, but KenLM scores one in a text by the file's entry for it."""
    is_arpa = format_of(path) is Format.ARPA and Path(path).is_file()
    entry = _START_ENTRY.search(TextFile(path, is_auxiliary=True).head()) if is_arpa else None
    return float(entry[1]) if entry else LOG_ZERO
