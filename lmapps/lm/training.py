"""From text to a table: read, settle the vocabulary, count, smooth and prune."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from sys import float_info
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from lmapps.lm.count.cluster import connected, count_on
from lmapps.lm.count.count_files import CountFiles
from lmapps.lm.count.counts import NgramCounts
from lmapps.lm.count.reading import ClusterReader
from lmapps.lm.count.shards import ShardCounter, Source, count_here, count_in_shards
from lmapps.lm.pruning import pruned
from lmapps.lm.smoothing import SMOOTHERS
from lmapps.lm.smoothing.base import Settings
from lmapps.lm.store.lookup import MAX_ORDER
from lmapps.lm.store.table import NgramTable
from lmapps.lm.store.trie import MAX_ROWS
from lmapps.support.arrays import Ints
from lmapps.support.errors import InputError
from lmapps.support.memory import safe_memory, size_in_bytes
from lmapps.support.options import Count, check_options
from lmapps.support.output import PathLike
from lmapps.support.scratch import Sliceable, Workspace, pieces
from lmapps.support.threads import parallel_map
from lmapps.text.files import TextFile
from lmapps.text.records import TEXT_FIELD
from lmapps.text.sources import Text, field_of, in_field, sources
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import SPECIAL_WORDS, START, UNKNOWN, Vocabulary, mark_sentences

_SAMPLE_TOKENS = 20_000
_PYTHON_MEMORY = 400 << 20  # the interpreter, numba, the vocabulary and the blocks in hand
_Share = Annotated[float, Meta(ge=0, description="0 or more")]


@dataclass(frozen=True)
class Training:
    """How to train an n-gram model. The fields are the keywords of `NgramModel.train`."""

    order: Annotated[int, Meta(ge=1, le=MAX_ORDER, description=f"from 1 to {MAX_ORDER}")] = 3
    smoothing: str = "kneser-ney"
    tokenizer: str | None = None
    """By default `words`, or `whitespace` for count files."""
    normalize: str | None = None
    min_count: Count = 1
    vocabulary: Text | None = None
    unk_first: bool = False
    heldout: Text | None = None
    alpha: Annotated[float, Meta(gt=0, le=float_info.max, description="above 0")] | None = None
    discount: Annotated[float, Meta(gt=0, lt=1, description="between 0 and 1")] | None = None
    lambdas: Sequence[_Share] | None = None
    buckets: bool | None = None
    sentence_markers: bool = True
    prune: Sequence[Count] = ()
    prune_entropy: _Share = 0.0
    counts: bool = False
    memory: int | str | None = None
    """Such as "2G". What does not fit goes to temporary files. By default, half of what is free."""
    temp_dir: PathLike | None = None
    scheduler: str | None = None
    """The address of a Dask cluster that is to read, tokenize and count."""
    text_field: str = TEXT_FIELD
    """Where JSON records have their text."""

    def __post_init__(self) -> None:
        check_options(self)
        if self.smoothing not in SMOOTHERS:
            choices = ", ".join(SMOOTHERS)
            raise InputError(f"no smoothing is called {self.smoothing!r}; choose {choices}")
        for name in ("alpha", "discount", "lambdas", "buckets", "heldout"):
            users = [key for key, smoother in SMOOTHERS.items() if name in smoother.parameters]
            if getattr(self, name) is not None and self.smoothing not in users:
                raise InputError(
                    f"{self.smoothing} smoothing takes no {name}; it is for {', '.join(users)}"
                )
        if (shares := self.lambdas) is not None:
            if len(shares) != self.order or sum(shares) > 1 + 1e-6:
                raise InputError(
                    f"give {self.order} lambdas, from unigram up, that sum to at most 1"
                )
            if self.heldout is not None or self.buckets:
                raise InputError("lambdas fix the weights, so leave out heldout and buckets")
        if self.smoothing == "mle" and (any(self.prune) or self.prune_entropy):
            raise InputError("mle has no backoff to stand in for pruned n-grams; choose a smoother")
        self.text_tokenizer  # noqa: B018 (check its names now)
        if self.memory is not None:
            size_in_bytes(self.memory)
        if self.temp_dir is not None and not Path(self.temp_dir).is_dir():
            raise InputError(f"{self.temp_dir}: temporary files need a folder that exists")
        if self.counts and self.unk_first:
            raise InputError("count files do not show first occurrences; use a minimum count")

    @property
    def text_tokenizer(self) -> Tokenizer:
        default = "whitespace" if self.counts else "words"
        return Tokenizer.named(self.tokenizer or default, self.normalize)

    def run(self, corpus: Text) -> tuple[Vocabulary, NgramTable, bool]:
        """Return the vocabulary, the table, and whether the model has sentence markers."""
        memory = safe_memory() if self.memory is None else size_in_bytes(self.memory)
        space = Workspace(max(memory - _PYTHON_MEMORY, memory // 5), self.temp_dir)
        sample = heldout = None
        with nullcontext() if self.scheduler is None else connected(self.scheduler) as client:
            counter: ShardCounter = count_here if client is None else partial(count_on, client)
            if self.counts:
                vocabulary, ngrams = self._count_files(corpus, space, counter)
            else:
                vocabulary, ids = self._read_into(space, corpus, client)
                ngrams = self._count_stream(ids, len(vocabulary), space, counter)
                if "heldout" in SMOOTHERS[self.smoothing].parameters:
                    sample = _sample(ids)
                del ids
        if not ngrams.counts[UNKNOWN : len(vocabulary)].any():
            raise InputError("the corpus has no words")
        if self.heldout is not None:
            text = in_field(self.heldout, self.text_field)
            heldout = self.text_tokenizer.heldout(text, vocabulary, ngrams.sentence_markers)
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
        probabilities, backoffs = smoother(ngrams, settings).estimates()
        if not (any(self.prune) or self.prune_entropy):
            return NgramTable.of_probabilities(ngrams.trie, probabilities, backoffs)
        del backoffs
        return pruned(ngrams, probabilities, self.prune, self.prune_entropy)

    def read_text(self, corpus: Text) -> tuple[Vocabulary, Ints]:
        """Return the vocabulary and the corpus as a stream of its ids, in memory."""
        vocabulary, ids = self._read_into(Workspace(), corpus)
        return vocabulary, ids[:]

    def _read_into(
        self, space: Workspace, corpus: Text, client: Any = None
    ) -> tuple[Vocabulary, Sliceable]:
        seen, tokenizer, markers = Vocabulary(), self.text_tokenizer, self.sentence_markers
        text = in_field(corpus, self.text_field)
        if client is None:
            # One thread, since ids go by order of arrival; this one reads and writes meanwhile.
            streams = parallel_map(
                lambda block: mark_sentences(seen.add(block), markers), tokenizer.prepare(text), 1
            )
        else:
            reader = ClusterReader(client, tokenizer, field_of(text), markers, space.memory)
            streams = reader.streams(text, seen)
        ids = space.joined(_firsts_unknown(streams) if self.unk_first else streams, np.int32)
        if self.vocabulary is None and self._lowest_count == 1 and not self.unk_first:
            return seen, ids
        counts, everything = np.zeros(len(seen), np.int64), slice(0, len(ids))
        Workspace().tally(counts, slice(0, len(seen)), ids, everything)
        vocabulary, new_ids = self._restricted(seen, counts)
        for places in pieces(everything):
            ids[places] = new_ids[ids[places]]
        return vocabulary, ids

    def _count_stream(
        self, ids: Sliceable, words: int, space: Workspace, counter: ShardCounter
    ) -> NgramCounts:
        order, markers, most_rows = self.order, self.sentence_markers, len(ids) * self.order
        fits = space.holds(most_rows * ids.dtype.itemsize) and most_rows < MAX_ROWS
        if not len(ids) or (fits and self.scheduler is None):
            return replace(NgramCounts.of_stream(ids[:], words, order, markers), space=space)
        source = Source.of_stream(ids, order, markers)
        trie, counts = count_in_shards(source, words, order, space, counter)
        return NgramCounts(trie, counts, markers, space=space)

    def _count_files(
        self, corpus: Text, space: Workspace, counter: ShardCounter
    ) -> tuple[Vocabulary, NgramCounts]:
        files = [source for source in sources(corpus) if isinstance(source, TextFile)]
        if not files:
            raise InputError("name count files with pathlib.Path objects")
        listed = CountFiles(files, self.text_tokenizer, self.order, self.sentence_markers, space)
        words = len(listed.vocabulary)
        ngrams = listed.counted(np.arange(words, dtype=np.int32), words, counter)
        if self.vocabulary is None and self._lowest_count == 1:
            return listed.vocabulary, ngrams
        vocabulary, new_ids = self._restricted(listed.vocabulary, ngrams.counts[:words])
        cut_off = ngrams.cut_off
        del ngrams
        recounted = listed.counted(new_ids, len(vocabulary), counter)
        return vocabulary, replace(recounted, cut_off=cut_off)

    @property
    def _lowest_count(self) -> int:
        """Pruning a unigram is making its word unknown."""
        return max(1, self.min_count, self.prune[0] + 1 if len(self.prune) else 0)

    def _restricted(self, seen: Vocabulary, counts: Ints) -> tuple[Vocabulary, Ints]:
        """Return the words to keep, and the new id of each seen word."""
        is_kept = counts >= self._lowest_count
        is_kept[: len(SPECIAL_WORDS)] = True
        if self.vocabulary is None:
            vocabulary = seen.subset(is_kept)
        else:
            entries = Tokenizer("whitespace", self.text_tokenizer.normalize)
            words = entries.prepare(in_field(self.vocabulary, self.text_field))
            vocabulary = Vocabulary.from_bytes(b"".join(words))
        new_ids = vocabulary.ids_of(seen, missing=UNKNOWN)
        new_ids[~is_kept] = UNKNOWN
        return vocabulary, new_ids


def _firsts_unknown(streams: Iterator[Ints]) -> Iterator[Ints]:
    """Ids are given in order of arrival, so a word's first occurrence sets a record."""
    newest = UNKNOWN
    for ids in streams:
        records = np.maximum.accumulate(np.append(np.int32(newest), ids))
        ids[np.diff(records) > 0] = UNKNOWN
        newest = int(records[-1])
        yield ids


def _sample(ids: Sliceable) -> Ints:
    """Return a modest number of sentences, spread evenly over the stream."""
    step, sentences, chosen = max(len(ids) // _SAMPLE_TOKENS, 1), -1, [np.zeros(0, np.int32)]
    for places in pieces(slice(0, len(ids))):
        numbers = sentences + np.cumsum(ids[places] == START)
        chosen.append(ids[places][numbers % step == 0])
        if sum(map(len, chosen)) > 10 * _SAMPLE_TOKENS:  # the sentences are very long
            break
        sentences = numbers[-1]
    return np.concatenate(chosen)
