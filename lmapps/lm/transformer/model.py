"""A pretrained transformer as a scorer of whole texts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from lmapps.lm.base import LanguageModel, Perplexity
from lmapps.lm.stored import HUB_PREFIX, ONLY_WHOLE_TEXTS
from lmapps.lm.transformer.network import Network, overlap_of
from lmapps.lm.transformer.opening import folder_of, opened
from lmapps.lm.transformer.packing import Ids
from lmapps.support.arrays import Floats
from lmapps.support.errors import InputError
from lmapps.text.files import without_surrogates
from lmapps.text.records import TEXT_FIELD
from lmapps.text.sources import Text, documents, in_field
from lmapps.text.vocabulary import END, SPECIAL_WORDS

LONGEST_TEXT = 1 << 23  # characters, each of which takes the tokenizer about 100 bytes
_TEXTS_AT_A_TIME = 2048


class _NotByWordError(InputError, AttributeError):
    """Something of a model of words was asked for. It is both kinds, so that `hasattr` works."""


class Transformer:
    """Scores a text from the model's start token to its end token. All scores are log10."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        module, self._tokenizer, is_bfloat16 = opened(folder)
        self._network = Network(module, is_bfloat16)
        self._end = self._tokenizer.eos_token_id
        if self._end is None:
            raise InputError("its tokenizer has no token for the end of a text")
        start = self._tokenizer.bos_token_id
        self._start = self._end if start is None else start  # one text's end opens the next

    @classmethod
    def load(cls, name: str) -> Transformer:
        """Open `hf:FOLDER`, or `hf:NAME` from the model hub."""
        try:
            return cls(folder_of(name.removeprefix(HUB_PREFIX)))
        except InputError as error:
            raise InputError(f"{name}: {error}") from error

    def __reduce__(self) -> tuple[Any, ...]:
        return Transformer.load, (f"{HUB_PREFIX}{self.folder}",)

    def __getattr__(self, name: str) -> Any:
        if name in (*dir(LanguageModel), *LanguageModel.__annotations__):
            raise _NotByWordError(ONLY_WHOLE_TEXTS)
        raise AttributeError(name)

    @property
    def tokens(self) -> frozenset[str]:
        return frozenset(self._tokenizer.get_vocab())

    def score(self, sentence: str) -> float:
        """Return the log10 probability of one text, with its end."""
        return float(self.score_batch([sentence])[0])

    def score_batch(self, sentences: Iterable[str]) -> Floats:
        """Score each string as one text. What they begin with in common is computed once."""
        if isinstance(sentences, str):
            raise InputError("score_batch takes a list of sentences; for one, use score")
        return np.fromiter(map(np.sum, self.token_scores(sentences)), float)

    def score_starts(self, texts: Iterable[str], is_rough: bool = False) -> Floats:
        """Like `score_batch`, for texts that may go on."""
        scores = self.token_scores(texts, with_ends=False, is_rough=is_rough)
        return np.fromiter(map(np.sum, scores), float)

    def score_words(self, sentence: str) -> list[tuple[str, float]]:
        """Return each run of a text between spaces, and its end, with the score of its tokens."""
        words = list(re.finditer(r"\S+", sentence))
        [spans] = self._encoded([sentence], return_offsets_mapping=True)["offset_mapping"]
        # A space goes with the word after it, and what follows the last word with the end.
        owners = np.searchsorted([word.end() for word in words], [end for _, end in spans])
        scores = np.bincount([*owners, len(words)], next(self.token_scores([sentence])))
        names = [*(word[0] for word in words), SPECIAL_WORDS[END]]
        return list(zip(names, scores.tolist(), strict=True))

    def token_scores(
        self, texts: Iterable[str], with_ends: bool = True, is_rough: bool = False
    ) -> Iterator[Floats]:
        """Yield the scores of each text's tokens. Rough ones may be quicker, and a few % out."""
        rest, end = iter(texts), [self._end] * with_ends
        while batch := list(islice(rest, _TEXTS_AT_A_TIME)):
            sequences = [[self._start, *ids, *end] for ids in self._ids(batch)]
            yield from self._network.log_probs(sequences, is_rough=is_rough)

    def perplexity(self, text: Text, text_field: str = TEXT_FIELD) -> float:
        """Return the perplexity of a text or its lines, by the model's own tokens."""
        return self.evaluate(text, text_field).perplexity

    def evaluate(self, text: Text, text_field: str = TEXT_FIELD) -> Perplexity:
        """Return the perplexity with the counts behind it. Each file or record is one text."""
        tokens, log_prob = 0, 0.0
        for document in documents(in_field(text, text_field)):
            if document.has_records:
                parts = self.token_scores(filter(str.strip, document.pieces))
            else:
                parts = self._running_scores(document.pieces)
            for scores in parts:
                tokens, log_prob = tokens + len(scores), log_prob + float(scores.sum())
        if not tokens:
            raise InputError("the text has no words, so it has no perplexity")
        return Perplexity(tokens, 0, 0, log_prob, log_prob)

    def _running_scores(self, blocks: Iterable[str]) -> Iterator[Floats]:
        """Score consecutive blocks of one text. Its last line break stands for its end."""
        before: Ids = [self._start]
        for block, following in pairwise(chain(filter(str.strip, blocks), [""])):
            [own] = self._ids([block if following else block.rstrip("\n")])
            ids = [*before, *own, *[self._end] * (not following)]
            yield self._network.log_probs([ids], len(before))[0]
            before = ids[-overlap_of(self._network.window) :]

    def _ids(self, texts: Sequence[str]) -> list[Ids]:
        return list(self._encoded(texts)["input_ids"])

    def _encoded(self, texts: Sequence[str], **options: bool) -> Any:
        for text in texts:
            if not isinstance(text, str):
                raise InputError(f"expected texts, but one is a {type(text).__name__}")
            if len(text) > LONGEST_TEXT:
                raise InputError(
                    f"a transformer takes lines and records of up to {LONGEST_TEXT:,} characters;"
                    " split this one"
                )
        return self._tokenizer(
            list(map(without_surrogates, texts)),
            add_special_tokens=False,
            split_special_tokens=True,  # a text that spells one, such as the end's, stays text
            return_attention_mask=False,
            verbose=False,
            **options,
        )
