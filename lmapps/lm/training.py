"""From text to a table: read, settle the vocabulary, count, smooth and prune."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lmapps.lm.count_files import read_counts
from lmapps.lm.counts import NgramCounts
from lmapps.lm.pruning import prune_by_count, prune_by_entropy
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.lm.smoothing.base import Settings
from lmapps.lm.table import NgramTable
from lmapps.lm.trie import MAX_ORDER
from lmapps.support.arrays import Ints, ranges
from lmapps.support.errors import InputError
from lmapps.text.files import Text, TextFile, sources
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import END, SPECIAL_WORDS, START, UNKNOWN, Vocabulary, mark_sentences

_SAMPLE_TOKENS = 20_000


@dataclass(frozen=True)
class Training:
    """How to train an n-gram model. The fields are the keywords of `NgramModel.train`."""

    order: int = 3
    smoothing: str = "kneser-ney"
    tokenizer: str | None = None
    """By default `words`, or `whitespace` for count files."""
    normalize: str | None = None
    min_count: int = 1
    vocabulary: Text | None = None
    unk_first: bool = False
    heldout: Text | None = None
    alpha: float | None = None
    discount: float | None = None
    lambdas: Sequence[float] | None = None
    buckets: bool | None = None
    sentence_markers: bool = True
    prune: Sequence[int] = ()
    prune_entropy: float = 0.0
    counts: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.order, int | np.integer) and 1 <= self.order <= MAX_ORDER):
            raise InputError(f"the order must be from 1 to {MAX_ORDER}, not {self.order!r}")
        if self.smoothing not in SMOOTHERS:
            choices = ", ".join(SMOOTHERS)
            raise InputError(f"no smoothing is called {self.smoothing!r}; choose {choices}")
        for name in ("alpha", "discount", "lambdas", "buckets", "heldout"):
            users = [key for key, smoother in SMOOTHERS.items() if name in smoother.parameters]
            if getattr(self, name) is not None and self.smoothing not in users:
                raise InputError(
                    f"{self.smoothing} smoothing takes no {name}; it is for {', '.join(users)}"
                )
        Settings(self.alpha, self.discount, self.lambdas, self.buckets).check(self.order)
        if self.lambdas is not None and (self.heldout is not None or self.buckets):
            raise InputError("lambdas fix the weights, so leave out heldout and buckets")
        if min((self.min_count, self.prune_entropy, *self.prune)) < 0:
            raise InputError("minimum counts and pruning thresholds cannot be negative")
        if self.smoothing == "mle" and (any(self.prune) or self.prune_entropy):
            raise InputError("mle has no backoff to stand in for pruned n-grams; choose a smoother")
        self.text_tokenizer  # noqa: B018 (check its names now)
        if self.counts and self.unk_first:
            raise InputError("count files do not show first occurrences; use a minimum count")

    @property
    def text_tokenizer(self) -> Tokenizer:
        default = "whitespace" if self.counts else "words"
        return Tokenizer.named(self.tokenizer or default, self.normalize)

    def run(self, corpus: Text) -> tuple[Vocabulary, NgramTable, bool]:
        """Return the vocabulary, the table, and whether the model has sentence markers."""
        sample = heldout = None
        if self.counts:
            vocabulary, ngrams = self._read_count_files(corpus)
        else:
            vocabulary, ids = self.read_text(corpus)
            ngrams = NgramCounts.of_stream(ids, len(vocabulary), self.order, self.sentence_markers)
            sample = _sample(ids)
            del ids
        if not ngrams.counts[UNKNOWN : len(vocabulary)].any():
            raise InputError("the corpus has no words")
        if self.heldout is not None:
            heldout = self.text_tokenizer.heldout(self.heldout, vocabulary, ngrams.sentence_markers)
        return vocabulary, self.estimate(ngrams, heldout, sample), ngrams.sentence_markers

    def estimate(
        self, ngrams: NgramCounts, heldout: Ints | None = None, sample: Ints | None = None
    ) -> NgramTable:
        settings = Settings(self.alpha, self.discount, self.lambdas, self.buckets, heldout, sample)
        smoother = SMOOTHERS[self.smoothing]
        if ngrams.cut_off and smoother.needs_low_counts:
            raise InputError(
                f"{self.smoothing} smoothing needs the rare n-grams, but no {self.order}-gram here"
                " has count 1, so the counts were cut off; use witten-bell"
            )
        table = smoother(ngrams, settings).table()
        if any(self.prune):
            table = prune_by_count(table, ngrams.counts, self.prune)
        return prune_by_entropy(table, self.prune_entropy) if self.prune_entropy else table

    def read_text(self, corpus: Text) -> tuple[Vocabulary, Ints]:
        """Return the vocabulary and the corpus as a stream of its ids."""
        seen = Vocabulary()
        blocks = self.text_tokenizer.prepare(corpus)
        streams = [mark_sentences(seen.add(block), self.sentence_markers) for block in blocks]
        ids = np.concatenate([np.zeros(0, np.int32), *streams])
        if self.unk_first:  # ids are given in order of arrival, so a first occurrence is a record
            records = np.maximum.accumulate(np.maximum(ids, UNKNOWN))
            ids[np.diff(records, prepend=UNKNOWN) > 0] = UNKNOWN
        if self.vocabulary is None and self._lowest_count == 1 and not self.unk_first:
            return seen, ids
        vocabulary, new_ids = self._restricted(seen, np.bincount(ids, minlength=len(seen)))
        return vocabulary, new_ids[ids]

    def _read_count_files(self, corpus: Text) -> tuple[Vocabulary, NgramCounts]:
        files = [source for source in sources(corpus) if isinstance(source, TextFile)]
        if not files:
            raise InputError("name count files with pathlib.Path objects")
        seen = Vocabulary()
        lists = list(read_counts(files, self.text_tokenizer, seen, self.order))
        if not any(len(ids) and ids.shape[1] == self.order for ids, _ in lists):
            names = ", ".join(file.name for file in files[:3])
            raise InputError(f"{names}: no {self.order}-grams; give the order of the counts")
        if not self.sentence_markers:
            keeps = [(ids > END).all(axis=1) for ids, _ in lists]
            lists = [(ids[keep], n[keep]) for (ids, n), keep in zip(lists, keeps, strict=True)]
        ngrams = NgramCounts.of_lists(lists, len(seen), self.order)
        if self.vocabulary is None and self._lowest_count == 1:
            return seen, ngrams
        vocabulary, new_ids = self._restricted(seen, ngrams.counts[: len(seen)])
        lists = [(new_ids[ids], counts) for ids, counts in lists]
        restricted = NgramCounts.of_lists(lists, len(vocabulary), self.order)
        return vocabulary, replace(restricted, cut_off=ngrams.cut_off)

    @property
    def _lowest_count(self) -> int:
        """Pruning a unigram is making its word unknown."""
        return max(1, self.min_count, self.prune[0] + 1 if len(self.prune) else 0)

    def _restricted(self, seen: Vocabulary, counts: Ints) -> tuple[Vocabulary, Ints]:
        """Return the words to keep, and the new id of each seen word."""
        is_kept = counts >= self._lowest_count
        is_kept[: len(SPECIAL_WORDS)] = True
        if self.vocabulary is None:
            vocabulary = Vocabulary(seen.words[word] for word in np.flatnonzero(is_kept))
        else:
            entries = Tokenizer("whitespace", self.text_tokenizer.normalize)
            vocabulary = Vocabulary.from_bytes(b"".join(entries.prepare(self.vocabulary)))
        new_ids = vocabulary.ids_of(seen, missing=UNKNOWN)
        new_ids[~is_kept] = UNKNOWN
        return vocabulary, new_ids


def _sample(ids: Ints) -> Ints:
    """Return a modest number of whole sentences, spread evenly over the stream."""
    if len(ids) <= _SAMPLE_TOKENS:
        return ids
    starts = np.flatnonzero(ids == START)
    sizes = np.minimum(np.diff(starts, append=len(ids)), _SAMPLE_TOKENS)
    step = max(len(ids) // _SAMPLE_TOKENS, 1)
    return ids[ranges(starts[::step], sizes[::step])]
