"""Have a Dask cluster's workers read and tokenize a corpus.

Whatever stops a worker, from a missing file to bad input, the remedy is the same: this machine
reads on from that place and sends the text. So errors are the ones that it would give alone.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, count, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from lmapps.lm.count.cluster import blamed, submit
from lmapps.lm.count.parts import SharedFile
from lmapps.support import inputs
from lmapps.support.arrays import Ints
from lmapps.support.errors import InputError
from lmapps.support.progress import track
from lmapps.text import files
from lmapps.text.files import STANDARD_INPUT, TextFile
from lmapps.text.sources import FromField, Text, documents, sources
from lmapps.text.tokenizers import Tokenizer
from lmapps.text.vocabulary import Vocabulary, mark_sentences

_BLOCKS_A_TASK = 4
_MOST_FILES_A_TASK = 1000
_FAIR_SHARES = 1.5  # a thread that read more than this would keep the others waiting
_SETBACKS = InputError, OSError, ImportError


class Tokenized(NamedTuple):
    """Some text as a stream of ids, in a vocabulary of its own."""

    spelling: bytes
    ids: Ints
    characters: int


class _Reading(NamedTuple):
    """What a worker made of some files."""

    pieces: list[Tokenized]
    digests: list[bytes | None]
    """One for each file that may be only a copy."""


@dataclass(frozen=True)
class _Reader:
    """What the workers do. Each method returns None after a setback."""

    tokenizer: Tokenizer
    with_ends: bool
    piece_size: int
    most_bytes: int

    def tokenized(self, blocks: Sequence[str]) -> Tokenized:
        seen, prepare = Vocabulary(), self.tokenizer.prepare_block
        streams = [mark_sentences(seen.add(prepare(block)), self.with_ends) for block in blocks]
        ids = np.concatenate([np.zeros(0, np.int32), *streams])
        characters = sum(map(len, blocks))
        return Tokenized(bytes(seen), ids.astype(np.min_scalar_type(len(seen))), characters)

    def from_text(self, blocks: Sequence[str]) -> Tokenized | None:
        with suppress(*_SETBACKS):
            return self.tokenized(blocks)
        return None

    def from_files(self, parts: Sequence[SharedFile]) -> _Reading | None:
        with suppress(*_SETBACKS):
            for part in parts:
                part.check_size()
            blocks = chain.from_iterable(part.sentence_blocks(self.tokenizer) for part in parts)
            pieces, size = [], 0
            for piece in map(self.tokenized, _batches(blocks, len, self.piece_size)):
                pieces.append(piece)
                if (size := size + piece.ids.nbytes + len(piece.spelling)) > self.most_bytes:
                    return None
            digests = [None if part.is_original() else part.digest() for part in parts]
            return _Reading(pieces, digests)
        return None


def _from_piece(reading: _Reading | None, number: int) -> tuple[_Reading, bool] | None:
    """Return the reading with only that piece, and whether it is the last."""
    if reading is None:
        return None
    pieces = reading.pieces[number : number + 1]
    return _Reading(pieces, reading.digests), number + 1 >= len(reading.pieces)


@dataclass
class _Job:
    """Some small files, or one large one, and the parts that each task reads."""

    files: list[TextFile]
    tasks: list[Sequence[SharedFile]]
    characters_read: int = 0
    is_given_up: bool = False


class ClusterReader:
    """Plans the workers' tasks, and puts their results in order."""

    def __init__(
        self, client: Any, tokenizer: Tokenizer, field: str, with_ends: bool, memory: int
    ) -> None:
        self._client, self._tokenizer, self._field = client, tokenizer, field
        self._task_size = size = _BLOCKS_A_TASK * files.BLOCK_SIZE
        self._reader = _Reader(tokenizer, with_ends, 2 * size, max(memory // 4, 16 * size))
        with blamed(client):
            self._threads = max(sum(client.nthreads().values()), 1)
        self._texts_in_flight = max(min(2 * self._threads, memory // (8 * size)), 1)

    def streams(self, corpus: Text, seen: Vocabulary) -> Iterator[Ints]:
        """Yield the corpus as streams of ids, adding its words to `seen` in order of arrival."""
        for piece in track(self._tokenized(self._pieces(corpus)), "reading"):
            yield seen.add(piece.spelling)[::2].take(piece.ids)  # line ends come between the words

    def _tokenized(self, pieces: Iterable[Tokenized | list[str]]) -> Iterator[Tokenized]:
        """Send the pieces that are still text to the workers."""
        waiting: deque[tuple[Tokenized | list[str], Any]] = deque()

        def first() -> Tokenized:
            piece, future = waiting.popleft()
            if isinstance(piece, Tokenized):
                return piece
            return self._result(future) or self._reader.tokenized(piece)

        for piece in pieces:
            is_text = not isinstance(piece, Tokenized)
            future = self._submit(self._reader.from_text, piece) if is_text else None
            waiting.append((piece, future))
            while waiting and (waiting[0][1] is None or len(waiting) > self._texts_in_flight):
                yield first()
        while waiting:
            yield first()

    def _pieces(self, corpus: Text) -> Iterator[Tokenized | list[str]]:
        for are_files, run in groupby(sources(corpus), lambda each: isinstance(each, TextFile)):
            if are_files:
                yield from self._done(self._jobs(cast(list[TextFile], list(run))))
            else:
                yield from self._texts(chain.from_iterable(cast(Iterable[Iterable[str]], run)))

    def _texts(self, text: Text, characters_read: int = 0) -> Iterator[list[str]]:
        def unread(skipped: int) -> Iterator[str]:
            for document in documents(FromField(text, self._field)):
                for block in self._tokenizer.sentence_blocks(document):
                    if skipped < len(block):
                        yield block[max(skipped, 0) :]
                    skipped -= len(block)

        return _batches(unread(characters_read), len, self._task_size)

    def _jobs(self, listed: list[TextFile]) -> Iterator[_Job]:
        shared = [self._shared(file) for file in listed]
        fair_share = _FAIR_SHARES * sum(file.size for file in shared if file) / self._threads
        least = self._task_size // _MOST_FILES_A_TASK

        def is_small(pair: tuple[TextFile, SharedFile | None]) -> bool:
            return pair[1] is not None and pair[1].size <= self._task_size

        for are_small, pairs in groupby(zip(listed, shared, strict=True), is_small):
            if are_small:
                small = cast(Iterable[tuple[TextFile, SharedFile]], pairs)
                for batch in _batches(small, lambda pair: pair[1].size + least, self._task_size):
                    yield _Job([file for file, _ in batch], [[each for _, each in batch]])
            else:
                yield from (_Job([file], self._tasks(each, fair_share)) for file, each in pairs)

    def _shared(self, file: TextFile) -> SharedFile | None:
        """A pipe or a device is for this machine to read. So is /proc, whose files have no size."""
        with suppress(OSError, ValueError):
            if file.path != STANDARD_INPUT and Path(file.path).is_file():
                inputs.note(file.path)
                shared = SharedFile(file, self._field)
                return shared if shared.size else None
        return None

    def _tasks(self, file: SharedFile | None, fair_share: float) -> list[Sequence[SharedFile]]:
        with suppress(*_SETBACKS):
            parts = file.parts(self._tokenizer, _BLOCKS_A_TASK) if file else []
            largest = max(min(fair_share, self._reader.most_bytes), 2 * self._task_size)
            if len(parts) > 1 or (file and file.size <= largest):
                return [[part] for part in parts]
        return []

    def _done(self, jobs: Iterable[_Job]) -> Iterator[Tokenized | list[str]]:
        def started() -> Iterator[tuple[_Job, Iterator[Tokenized | None]]]:
            for job in jobs:
                if not job.tasks:
                    yield job, iter([None])
                yield from ((job, self._start(task)) for task in job.tasks if not job.is_given_up)

        for job, pieces in _ahead(started(), 2 * self._threads):
            for piece in () if job.is_given_up else pieces:
                if piece is None:
                    job.is_given_up = True
                    yield from self._texts(job.files, job.characters_read)
                    break
                job.characters_read += piece.characters
                yield piece

    def _start(self, parts: Sequence[SharedFile]) -> Iterator[Tokenized | None]:
        """Have a worker read these. The pieces are fetched one at a time; None is a setback."""
        whole = self._submit(self._reader.from_files, parts)
        first = self._submit(_from_piece, whole, 0)
        own_digest = cache(SharedFile.digest)

        def pieces() -> Iterator[Tokenized | None]:
            later = (self._submit(_from_piece, whole, number) for number in count(1))
            for fetched in map(self._result, chain([first], later)):
                # Check every piece: after a worker is lost, the next may come from another.
                if fetched is None or any(
                    digest and digest != own_digest(part)
                    for part, digest in zip(parts, fetched[0].digests, strict=True)
                ):
                    yield None
                    return
                reading, is_last = fetched
                yield from reading.pieces
                if is_last:
                    return

        return pieces()

    def _submit(self, function: Callable[..., object], *arguments: object) -> Any:
        with blamed(self._client):
            return submit(self._client, function, *arguments)

    def _result(self, future: Any) -> Any:
        with blamed(self._client):
            return future.result()


def _batches[Item](
    items: Iterable[Item], size: Callable[[Item], int], full: int
) -> Iterator[list[Item]]:
    batch, total = [], 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= full:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def _ahead[Item](items: Iterator[Item], lead: int) -> Iterator[Item]:
    """Yield `items`, always having made the next few."""
    made = deque(islice(items, lead))
    while made:
        made.extend(islice(items, 1))
        yield made.popleft()
