"""The n-gram model that users train, save, load and query."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, Self

import numpy as np

from lmapps.lm.base import checked_ids
from lmapps.lm.store.lookup import score_line, score_lines, score_tokens
from lmapps.lm.store.table import NgramTable
from lmapps.lm.stored import StoredModel, is_arpa_name, vocabulary_in
from lmapps.support.archive import Archive
from lmapps.support.arrays import Array, Floats, Ints
from lmapps.support.errors import InputError
from lmapps.support.instructions import addresses
from lmapps.support.kernels import bind
from lmapps.support.output import PathLike
from lmapps.text.sources import Text
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import Vocabulary


class NgramModel(StoredModel):
    """A smoothed n-gram model.

    >>> model = NgramModel.train(["The cat sat.", "The dog sat.", "The dog ran."], order=2)
    >>> model.predict("the", top=1)[0][0]
    'dog'
    """

    kind = "n-gram model"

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
    ) -> "NgramModel":
        """Open a saved model or an ARPA file. Only the latter needs to be told its tokenizer."""
        from lmapps.lm.loading import load_stored

        model = load_stored(path, tokenizer, normalize)
        if not isinstance(model, NgramModel):
            raise InputError(f"{path}: this is a {model.kind}; open it with lmapps.load")
        return model

    @classmethod
    def english(cls) -> "NgramModel":
        """Return the built-in English model."""
        from lmapps.lm.builtin import english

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
    def _restored(cls, archive: Archive, tokenizer: Tokenizer) -> Self:
        settings, words = archive.settings, int(archive.arrays["bounds"][1])
        with ThreadPoolExecutor(1) as pool:  # the two take about as long
            indexing = pool.submit(vocabulary_in, archive)
            table = NgramTable.from_arrays(archive.arrays, words)
        if len(vocabulary := indexing.result()) != words:
            raise ValueError("vocabulary")
        markers = bool(settings["sentence_markers"])
        return cls(vocabulary, table, tokenizer, str(settings["smoothing"]), markers)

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
