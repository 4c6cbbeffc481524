"""The n-gram model that users train, save, load and query."""

import math
import os
import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from typing import Any, Self, cast

import numpy as np

from lmapps.lm.arpa.reader import read_arpa
from lmapps.lm.base import Context, checked_ids
from lmapps.lm.builtin import english_archive
from lmapps.lm.store.lookup import score_lines
from lmapps.lm.store.sentence import mean_score, score_last, score_line, token_scores
from lmapps.lm.store.table import HIGHEST_LOG, MODEL_KIND, NgramTable
from lmapps.lm.stored import Format, SavedSettings, StoredModel, format_of, is_arpa_name
from lmapps.support.archive import Archive
from lmapps.support.arrays import Array, Floats, Ints
from lmapps.support.errors import InputError
from lmapps.support.instructions import addresses
from lmapps.support.kernels import bind
from lmapps.support.output import PathLike
from lmapps.text.records import TEXT_FIELD
from lmapps.text.sources import Text
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import END, SPECIAL_WORDS, START, Vocabulary
lazy from lmapps.lm.arpa.writer import write_arpa
lazy from lmapps.lm.training import Training

_PLAIN_WORDS = re.compile(r"[A-Za-z ]*")  # the `words` rule cuts these only at the spaces


class NgramModel(StoredModel):
    """A smoothed n-gram model.

    >>> model = NgramModel.train(["The cat sat.", "The dog sat.", "The dog ran."], order=2)
    >>> model.predict("the", top=1)[0][0]
    'dog'
    """

    kind = MODEL_KIND

    def __init__(
        self,
        vocabulary: Vocabulary,
        table: NgramTable,
        tokenizer: Tokenizer,
        smoothing: str,
        sentence_markers: bool = True,
    ) -> None:
        self.vocabulary = vocabulary
        self.table = table
        self.tokenizer = tokenizer
        self.smoothing = smoothing
        self.sentence_markers = sentence_markers
        self.order = table.trie.order
        self._index = table.index

    def __repr__(self) -> str:
        sizes = f"{len(self.vocabulary):,} words, {len(self.table.trie):,} n-grams"
        return f"<NgramModel: order {self.order}, {self.smoothing}, {self.tokenizer}, {sizes}>"

    @property
    def outline(self) -> str:
        """The same for models of one text and order, in any file format and with any smoothing."""
        return f"order {self.order}, {len(self.vocabulary)} words, {len(self.table.trie)} n-grams"

    @classmethod
    def train(
        cls, corpus: Text, order: int = 3, smoothing: str = "kneser-ney", **options: Any
    ) -> NgramModel:
        """Train on a text, its lines, or files named by `Path`. `Training` lists the options."""
        training = Training(order, smoothing, **options)
        vocabulary, table, sentence_markers = training.run(corpus)
        return cls(vocabulary, table, training.text_tokenizer, smoothing, sentence_markers)

    @classmethod
    def load(
        cls, path: PathLike, tokenizer: str | None = None, normalize: str | None = None
    ) -> Self:
        """Open a saved model, an ARPA file or `"english"`. Only ARPA needs a tokenizer named."""
        match format_of(path):
            case Format.BUILT_IN:
                english()._check_tokenizer(path, tokenizer, normalize)
                return cast(Self, english())
            case Format.ARCHIVE:
                return super().load(path, tokenizer, normalize)
            case Format.KENLM:
                raise InputError(f"{path}: a KenLM binary can only be scored; give its ARPA file")
            case Format.ARPA:
                text_tokenizer = Tokenizer.named(tokenizer or "whitespace", normalize)
                vocabulary, table = read_arpa(path)
                has_ends = bool(table.log_probs[END] > -np.inf)
                return cls(vocabulary, table, text_tokenizer, "from ARPA", has_ends)

    @classmethod
    def english(cls) -> NgramModel:
        """Return the built-in English model."""
        return english()

    def save(self, path: PathLike) -> None:
        """Write the model: as ARPA if the name ends in `.arpa` or `.arpa.gz`."""
        if is_arpa_name(path):
            write_arpa(self.vocabulary, self.table, path)
        else:
            super().save(path)

    def _sizes(self) -> dict[str, Any]:
        return {"ngrams": np.diff(self.table.trie.bounds).tolist()}

    def _contents(self) -> tuple[dict[str, Any], Mapping[str, Array]]:
        return {}, self.table.arrays

    @classmethod
    def _restored(cls, archive: Archive) -> Self:
        settings, words = archive.settings_as(SavedSettings), int(archive.arrays["bounds"][1])
        with ThreadPoolExecutor(1) as pool:  # the two take about as long
            indexing = pool.submit(Vocabulary.from_array, archive.arrays["vocabulary"])
            table = NgramTable.from_arrays(archive.arrays, words)
        if len(vocabulary := indexing.result()) != words:
            raise ValueError("vocabulary")
        tokenizer = settings.text_tokenizer()
        return cls(vocabulary, table, tokenizer, settings.smoothing, settings.sentence_markers)

    def stream_log_probs(self, ids: Ints) -> Floats:
        return self.table.scores(checked_ids(ids, self.table.trie.bounds[1]))

    def next_distribution(self, context: Ints) -> Floats:
        return self.table.distribution(checked_ids(context, self.table.trie.bounds[1]))

    def build_index(self) -> bool:
        """Build the hash index now, without waiting until enough text has been scored.

        It speeds up all scoring, and takes 23 bytes an n-gram. Return False if memory is too short.
        """
        return self._index.build()

    def will_score(self, characters: int) -> None:
        self._index.count(characters)

    # The methods for one sentence or word go straight to a kernel, since here every call counts.

    def score(self, sentence: str) -> float:
        if self.tokenizer.is_identity and not self._index.is_awaited:
            try:
                return self._score_line(sentence.encode())
            except AttributeError, UnicodeEncodeError:
                pass  # `_prepared` deals with these
        return self._score_line(self._prepared(sentence))

    def log_prob(self, word: str, context: Context = "") -> float:
        spelled = self._spelled_context(context)
        if spelled is None:
            return super().log_prob(word, context)
        if not self._is_own_token(word):
            word = self._token(word)
        tokens = f"{spelled} {word}".encode("utf-8", "replace")
        if self._index.is_awaited:
            self._index.count(len(tokens))
        return self._score_last(tokens)

    def perplexity(self, text: Text, text_field: str = TEXT_FIELD) -> float:
        if self.tokenizer.is_identity and isinstance(text, str) and _is_one_sentence(text):
            mean = self._mean_score(self._prepared(text))
            if mean > -HIGHEST_LOG:  # anything else may need a warning or an error
                return math.pow(10, -mean)
        return super().perplexity(text, text_field)

    def _prepared(self, sentence: str) -> bytes:
        try:
            is_prepared = self.tokenizer.is_identity
            prepared = sentence.encode() if is_prepared else super()._prepared(sentence)
        except AttributeError, UnicodeEncodeError:  # the tokenizer explains or mends these
            prepared = super()._prepared(sentence)
        if self._index.is_awaited:
            self._index.count(len(prepared))
        return prepared

    def _spelled_context(self, context: Context) -> str | None:
        """Return the context's tokens between spaces, or None if spaces cannot keep them apart."""
        if not isinstance(context, str):
            spelled = " ".join(context)
            return spelled if spelled.split() == list(context) else None
        _, marker, text = context.rpartition(SPECIAL_WORDS[START])
        if self.tokenizer.is_identity:
            return f"{marker} {text}"
        if self._lowers_words and _PLAIN_WORDS.fullmatch(text):
            return f"{marker} {text.lower()}"
        return " ".join(self.tokenizer.context_tokens(context))

    def _is_own_token(self, word: str) -> bool:
        """Whether it is plain, without running the tokenizer, that it leaves the word as it is."""
        if self.tokenizer.is_identity:
            return word.isprintable() and " " not in word and word != ""
        return self._lowers_words and word.isascii() and word.isalpha() and word.islower()

    @property
    def _lowers_words(self) -> bool:
        return self.tokenizer.name == "words" and self.tokenizer.normalize == "lower"

    def _token_scores(self, prepared: bytes) -> Floats:
        return self._score_tokens(prepared)

    def _sentence_scores(self, sentences: Sequence[str]) -> Floats:
        prepared = self.tokenizer.prepare_sentences(sentences)
        self.will_score(len(prepared))
        return score_lines(self._addresses, self.sentence_markers, prepared).copy()

    @cached_property
    def _score_line(self) -> Callable[[bytes], float]:
        return bind(score_line, self._addresses, self.sentence_markers)

    @cached_property
    def _score_tokens(self) -> Callable[[bytes], Floats]:
        return bind(token_scores, self._addresses, self.sentence_markers)

    @cached_property
    def _mean_score(self) -> Callable[[bytes], float]:
        return bind(mean_score, self._addresses, self.sentence_markers)

    @cached_property
    def _score_last(self) -> Callable[[bytes], float]:
        return bind(score_last, self._addresses)

    @cached_property
    def _addresses(self) -> Ints:
        # Copies, which stay as they are even if words are added to the vocabulary.
        copies = self.vocabulary.slots.copy(), self.vocabulary.spelling.copy()
        return np.append(self.table.addresses, addresses(*vars(self).setdefault("_kept", copies)))


def _is_one_sentence(text: str) -> bool:
    """Whether a text is plainly one line, and no file's name, which `evaluate` must refuse."""
    could_be_a_name = "." in text[:-1] or "/" in text or "\\" in text
    return text.isprintable() and not (could_be_a_name and os.access(text, os.F_OK))


class BuiltInModel(NgramModel):
    def __reduce__(self) -> tuple[Any, ...]:
        return english, ()  # every installation has it, wherever its cache may be


@cache
def english() -> NgramModel:
    return BuiltInModel.from_archive(english_archive(), "the built-in model")
