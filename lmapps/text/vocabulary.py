"""Words and their ids."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress

import numpy as np

from lmapps.support.arrays import Flags, Ints
from lmapps.support.errors import InputError
from lmapps.support.kernels import kernel
from lmapps.text.fields import split_fields
from lmapps.text.word_index import LINE_END, MISSING, add_words, empty_slots, find_id, find_ids

SPECIAL_WORDS = ("<s>", "</s>", "<unk>")
START, END, UNKNOWN = range(3)
NO_WORD = MISSING
"""Pads a short context. Like START, it ends every n-gram that reaches it."""


MAX_WORD_LENGTH = 1 << 20


def check_lengths(tokens: Iterable[str] | Iterable[bytes]) -> None:
    longest: str | bytes = max([*tokens, ""], key=len)
    if len(longest) > MAX_WORD_LENGTH:
        start = longest[:30] if isinstance(longest, str) else longest[:30].decode(errors="replace")
        raise InputError(f"the token {start!r}... is over the limit of 1 MB; remove it")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "replace")


@kernel
def mark_sentences(fields: Ints, with_ends: bool) -> Ints:
    """Turn lines of ids into a stream in which START opens each sentence and END closes it."""
    ids = np.empty(2 * len(fields) + 1, np.int32)
    ids[0] = START
    count = 1
    for word in fields:
        if word == LINE_END:
            ids[count] = END
            count += with_ends
            ids[count] = START
            count += 1
        elif word != START and word != END:  # markers written in the text are not doubled
            ids[count] = UNKNOWN if word == MISSING else word
            count += 1
    return ids[: count - 1]


class Vocabulary:
    """Words numbered in order of arrival, after `<s>`, `</s>` and `<unk>`."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.slots, self.spelling = empty_slots(100), np.zeros(1000, np.uint8)
        self._size = self._used = 0
        special = " ".join(SPECIAL_WORDS).encode()
        self._insert(special, *split_fields(special))
        if spelled := " ".join(words):
            self.add(to_bytes(spelled))

    @classmethod
    def from_bytes(cls, spelling: bytes) -> Vocabulary:
        """Return the vocabulary of the words in `spelling`. This undoes `bytes(vocabulary)`."""
        vocabulary = cls()
        starts, ends = split_fields(spelling)
        words = np.flatnonzero(starts < ends)
        vocabulary._make_room(len(words), len(spelling) + 1)
        vocabulary._insert(spelling, starts.take(words), ends.take(words))
        return vocabulary

    @classmethod
    def from_array(cls, spelling: Ints) -> Vocabulary:
        """Undo `as_array`."""
        return cls.from_bytes(spelling.tobytes())

    def subset(self, is_kept: Flags) -> Vocabulary:
        return Vocabulary.from_array(self.as_array()[np.repeat(is_kept, np.diff(self.offsets))])

    def __bytes__(self) -> bytes:
        return bytes(self.spelled())

    def spelled(self) -> memoryview:
        """Return the words, a line each, without copying them."""
        return self.spelling[: self._used].data

    def as_array(self) -> Ints:
        """Return the words in the form that an archive holds."""
        return np.frombuffer(bytes(self), np.uint8)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: str) -> bool:
        return self.id_of(word) != MISSING

    def __getitem__(self, word_id: int) -> str:
        start, end = self.offsets.item(word_id), self.offsets.item(word_id + 1)
        return str(self.spelling.data[start : end - 1], "utf-8", "replace")

    @cached_property
    def words(self) -> list[str]:
        return bytes(self).decode("utf-8", "replace").split("\n")[:-1]

    @cached_property
    def offsets(self) -> Ints:
        """Where each word starts in `spelling`, and where the last one's line ends."""
        return np.append(0, np.flatnonzero(self.spelling[: self._used] == ord("\n")) + 1)

    def id_of(self, word: str, missing: int = MISSING) -> int:
        """Like `ids`, for one word."""
        found = find_id(to_bytes(word), self.slots, self.spelling)
        return missing if found == MISSING else found

    def ids(self, words: Sequence[str], missing: int = MISSING) -> Ints:
        """Return the id of each word, exactly as it is spelled."""
        spelled = [to_bytes(word) for word in words]
        lengths = np.fromiter(map(len, spelled), np.int32, len(spelled))
        ends = np.cumsum(lengths, dtype=np.int32)
        ids = self.find(b"".join(spelled), ends - lengths, ends)
        ids[ids < 0] = missing
        return ids

    def ids_of(self, other: Vocabulary, missing: int = MISSING) -> Ints:
        """Like `ids`, for all the words of another vocabulary."""
        edges = other.offsets.astype(np.int32)
        ids = self.find(bytes(other), edges[:-1], edges[1:] - 1)
        ids[ids < 0] = missing
        return ids

    def find(self, text: bytes, starts: Ints, ends: Ints) -> Ints:
        """Return the id of each field of `text`, MISSING or LINE_END."""
        return find_ids(text, starts, ends, self.slots, self.spelling)

    def encode(self, prepared: bytes, with_ends: bool = True) -> Ints:
        """Return the stream of ids for prepared text, a sentence a line."""
        return mark_sentences(self.find(prepared, *split_fields(prepared)), with_ends)

    def add(self, text: bytes, fields: tuple[Ints, Ints] | None = None) -> Ints:
        """Like `find`, but give new words ids. By default every field of `text` is a word."""
        starts, ends = split_fields(text) if fields is None else fields
        ids = self.find(text, starts, ends)
        new = np.flatnonzero(ids == MISSING)
        if len(new):
            starts, ends = starts[new], ends[new]
            lengths = ends - starts
            check_lengths([text[starts[lengths.argmax()] : ends[lengths.argmax()]]])
            self._make_room(len(new), int(lengths.sum()) + len(new))
            ids[new] = self._insert(text, starts, ends)
            for stale in ("words", "offsets"):
                self.__dict__.pop(stale, None)
        return ids

    def _insert(self, text: bytes, starts: Ints, ends: Ints) -> Ints:
        ids, self._size, self._used = add_words(
            text, starts, ends, self.slots, self.spelling, self._size, self._used
        )
        return ids

    def _make_room(self, words: int, length: int) -> None:
        if self._used + length > len(self.spelling):
            self.spelling = np.pad(self.spelling, (0, max(length, self._used)))
        if 4 * (self._size + words) > len(self.slots):
            known = bytes(self)
            starts, ends = split_fields(known)
            self.slots = empty_slots(self._size + words)
            self._size = self._used = 0
            self._insert(known, starts[::2].copy(), ends[::2].copy())


class ExtendedVocabulary(Vocabulary):
    """A large vocabulary and a few more words, without a copy. It serves only to look words up."""

    def __init__(self, base: Vocabulary, words: Sequence[str]) -> None:
        is_new = (base.ids(words) == MISSING).tolist()
        self._base, self._added = base, Vocabulary(compress(words, is_new))
        self._shift = len(base) - len(SPECIAL_WORDS)

    def __len__(self) -> int:
        return self._shift + len(self._added)

    def __getitem__(self, word_id: int) -> str:
        is_added = word_id >= len(self._base)
        return self._added[word_id - self._shift] if is_added else self._base[word_id]

    def id_of(self, word: str, missing: int = MISSING) -> int:
        return int(self.ids([word], missing)[0])

    def find(self, text: bytes, starts: Ints, ends: Ints) -> Ints:
        ids, added = self._base.find(text, starts, ends), self._added.find(text, starts, ends)
        return np.where(added >= len(SPECIAL_WORDS), added + np.int32(self._shift), ids)
