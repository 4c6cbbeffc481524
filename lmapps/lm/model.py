"""The n-gram model that users train, save, load and query."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from typing import Any, Self, cast

import numpy as np

from lmapps.lm.arpa.reader import read_arpa
from lmapps.lm.base import checked_ids
from lmapps.lm.builtin import english_archive
from lmapps.lm.store.lookup import score_line, score_lines, score_tokens
from lmapps.lm.store.table import MODEL_KIND, NgramTable
from lmapps.lm.stored import Format, SavedSettings, StoredModel, format_of, is_arpa_name
from lmapps.support.archive import Archive
from lmapps.support.arrays import Array, Floats, Ints
from lmapps.support.errors import InputError
from lmapps.support.instructions import addresses
from lmapps.support.kernels import bind
from lmapps.support.output import PathLike
from lmapps.text.sources import Text
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import END, Vocabulary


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

    def __repr__(self) -> str:
        sizes = f"{len(self.vocabulary):,} words, {len(self.table.trie):,} n-grams"
        return f"<NgramModel: order {self.order}, {self.smoothing}, {self.tokenizer}, {sizes}>"

    @classmethod
    def train(
        cls, corpus: Text, order: int = 3, smoothing: str = "kneser-ney", **options: Any
    ) -> "NgramModel":
        """Train on a text, its lines, or files named by `Path`. `Training` lists the options."""
        from lmapps.lm.training import Training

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
    def english(cls) -> "NgramModel":
        """Return the built-in English model."""
        return english()

    def save(self, path: PathLike) -> None:
        """Write the model: as ARPA if the name ends in `.arpa` or `.arpa.gz`."""
        if is_arpa_name(path):
            from lmapps.lm.arpa.writer import write_arpa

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

    def score(self, sentence: str) -> float:
        if self.tokenizer.is_identity and "\n" not in sentence:  # here every call counts
            return self._score_line((sentence + "\n").encode("utf-8", "replace"))
        return self._score_line(self.tokenizer.prepare_sentences([sentence]))

    def _token_scores(self, prepared: bytes) -> Floats:
        return score_tokens(self._addresses, self.sentence_markers, prepared)[1]

    def _sentence_scores(self, sentences: Sequence[str]) -> Floats:
        prepared = self.tokenizer.prepare_sentences(sentences)
        return score_lines(self._addresses, self.sentence_markers, prepared).copy()

    @cached_property
    def _score_line(self) -> Callable[[bytes], float]:
        return bind(score_line, self._addresses, self.sentence_markers, example=b"\n")

    @cached_property
    def _addresses(self) -> Ints:
        # Copies, which stay as they are even if words are added to the vocabulary.
        copies = self.vocabulary.slots.copy(), self.vocabulary.spelling.copy()
        return np.append(self.table.addresses, addresses(*vars(self).setdefault("_index", copies)))


class _BuiltIn(NgramModel):
    def __reduce__(self) -> tuple[Any, ...]:
        return english, ()  # every installation has it, wherever its cache may be


@cache
def english() -> NgramModel:
    return _BuiltIn.from_archive(english_archive(), "the built-in model")
