"""The n-gram model that users train, save, load and query."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lmapps.lm.base import LanguageModel
from lmapps.lm.lookup import score_line, score_lines
from lmapps.lm.table import NgramTable
from lmapps.support.archive import Archive, damaged
from lmapps.support.arrays import Floats, Ints
from lmapps.support.errors import InputError
from lmapps.support.instructions import addresses
from lmapps.support.kernels import bind
from lmapps.support.output import PathLike
from lmapps.text.files import Text
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import NO_WORD, Vocabulary

KIND = "n-gram model"


class NgramModel(LanguageModel):
    """A smoothed n-gram model.

    >>> model = NgramModel.train(["The cat sat.", "The dog sat.", "The dog ran."], order=2)
    >>> model.predict("the", top=1)[0][0]
    'dog'
    """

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

    def __reduce__(self) -> tuple[Any, ...]:
        return NgramModel.from_archive, (self.archive(),)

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
        from lmapps.lm.loading import load

        model = load(path, tokenizer, normalize)
        if not isinstance(model, NgramModel):
            raise InputError(f"{path}: this model's n-grams cannot be listed; give its ARPA file")
        return model

    @classmethod
    def english(cls) -> "NgramModel":
        """Return the built-in English model."""
        from lmapps.lm.builtin import english

        return english()

    def save(self, path: PathLike) -> None:
        """Write the model: as ARPA if the name ends in `.arpa` or `.arpa.gz`."""
        if str(path).lower().endswith((".arpa", ".arpa.gz")):
            from lmapps.lm.arpa_writer import write_arpa

            write_arpa(self.vocabulary, self.table, path)
        else:
            self.archive().save(path)

    def description(self) -> dict[str, Any]:
        sizes = {
            "vocabulary": len(self.vocabulary),
            "ngrams": np.diff(self.table.trie.bounds).tolist(),
        }
        return {"order": self.order, **self._settings(), **sizes}

    def archive(self) -> Archive:
        spelling = self.vocabulary.as_array()
        return Archive(KIND, self._settings(), {"vocabulary": spelling, **self.table.arrays})

    def _settings(self) -> dict[str, Any]:
        return {
            "smoothing": self.smoothing,
            "tokenizer": self.tokenizer.name,
            "normalize": self.tokenizer.normalize,
            "sentence_markers": self.sentence_markers,
        }

    @classmethod
    def from_archive(cls, archive: Archive, path: PathLike = "the model") -> "NgramModel":
        settings = archive.settings
        try:
            vocabulary = Vocabulary.from_bytes(archive.arrays["vocabulary"].tobytes())
            return cls(
                vocabulary,
                NgramTable.from_arrays(dict(archive.arrays), len(vocabulary)),
                Tokenizer.named(settings["tokenizer"], settings["normalize"]),
                str(settings["smoothing"]),
                bool(settings["sentence_markers"]),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(path) from error

    def stream_log_probs(self, ids: Ints) -> Floats:
        return self.table.scores(self._checked(ids))

    def next_distribution(self, context: Ints) -> Floats:
        return self.table.distribution(self._checked(context))

    def score(self, sentence: str) -> float:
        if self.tokenizer.is_identity and "\n" not in sentence:  # here every call counts
            return self._score_line((sentence + "\n").encode("utf-8", "replace"))
        return self._score_line(self.tokenizer.prepare_sentences([sentence]))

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

    def _checked(self, ids: Ints) -> Ints:
        """The kernels do not check bounds."""
        ids = np.asarray(ids)
        if len(ids) and not NO_WORD <= ids.min() <= ids.max() < self.table.trie.bounds[1]:
            raise InputError("an id is outside the model's vocabulary")
        return ids
