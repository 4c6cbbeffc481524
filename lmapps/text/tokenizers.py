"""Tokenizers. Each turns raw text into prepared text: tokens between spaces, a sentence a line."""

import re
import unicodedata
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh32_hexdigest
lazy from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from lmapps.support import inputs
from lmapps.support.arrays import Ints
from lmapps.support.errors import InputError, optional_module
from lmapps.support.kernels import kernel
from lmapps.support.threads import parallel_map
from lmapps.text.by_type import nltk_tokens
from lmapps.text.normalizers import Normalizer, normalizer
from lmapps.text.sources import Document, Text, documents
from lmapps.text.vocabulary import (
    END,
    MAX_WORD_LENGTH,
    SPECIAL_WORDS,
    START,
    Vocabulary,
    check_lengths,
    to_bytes,
)
from lmapps.text.words import (
    ABBREVIATIONS,
    CLASSES,
    PARAGRAPH,
    SPACE,
    code_points,
    find_words,
    from_code_points,
    spell_out,
)

VISIBLE_SPACE = "▁"
SENTENCEPIECE = "sentencepiece"
_BLANK, _VISIBLE = ord(" "), ord(VISIBLE_SPACE)
_LARGEST_PIECES_FILE = 1 << 27
_AS_SPACES = bytes.maketrans(b"\t\r\n", b"   ")
_BLANK_LINE = re.compile(r"\n\s*\n")
# Everything up to the last place where every sentence rule agrees that a sentence ends.
_WHOLE_SENTENCES = re.compile(r".*(?:\n[^\S\n]*\n|(?:[!?。！？।]|[a-z]{7}\.)\n(?=[^a-z]))", re.S)
_LONGEST_SENTENCE = 1 << 22  # characters; text with no sentence ends must not be held whole

Splitter = Callable[[str, bool], str]
"""Takes whole lines, and whether each is one sentence. Returns prepared text."""


def _words(text: str, by_line: bool) -> str:
    return spell_out(find_words(text, by_line))


def _whitespace(text: str, by_line: bool) -> str:
    return text


def _characters(text: str, by_line: bool) -> str:
    return from_code_points(_spaced(code_points(text), CLASSES)[:-1])


@kernel
def _spaced(codes: Ints, classes: Ints) -> Ints:
    spaced = np.empty(2 * len(codes), np.uint32)
    for at, code in enumerate(codes):
        is_space = (classes[code] == SPACE) | (classes[code] == PARAGRAPH)
        spaced[2 * at], spaced[2 * at + 1] = _VISIBLE if is_space else code, _BLANK
    return spaced


@cache
def _punkt() -> Any:
    parameters = PunktParameters()
    parameters.abbrev_types = {*ABBREVIATIONS, "e.g", "i.e", "u.s", "a.m", "p.m"}
    return PunktSentenceTokenizer(parameters)


def _sentences(text: str, by_line: bool) -> list[str]:
    text = text.replace("’", "'")  # NLTK cuts a curly "it’s" in three
    if len(text) > MAX_WORD_LENGTH and max(map(len, text.split("\n"))) > MAX_WORD_LENGTH:
        check_lengths(text.split())
    if by_line:
        return text.split("\n")[:-1]
    paragraphs = (" ".join(paragraph.split()) for paragraph in _BLANK_LINE.split(text))
    return [found for each in paragraphs for found in _punkt().tokenize(each)]


def _nltk(tokenize: Callable[[list[str]], str]) -> Splitter:
    return lambda text, by_line: tokenize(_sentences(text, by_line))


@cache
def _sentencepiece(pieces: str) -> Splitter:
    library = optional_module(SENTENCEPIECE, "this tokenizer")
    processor = library.SentencePieceProcessor()
    try:
        processor.LoadFromSerializedProto(b64decode(pieces))
    except (RuntimeError, ValueError) as error:
        raise InputError("not a SentencePiece model; give the .model file of spm_train") from error

    def split(text: str, by_line: bool) -> str:
        lines = to_bytes(text).decode().split("\n")  # the library refuses a lone surrogate
        return "\n".join(map(" ".join, processor.encode(lines, out_type=str, num_threads=1)))

    return split


def _pieces_in(path: str) -> str:
    with Path(path).open("rb") as file:
        inputs.note(file.fileno())
        pieces = b64encode(file.read(_LARGEST_PIECES_FILE)).decode()
    try:
        _sentencepiece(pieces)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return pieces


SPLITTERS: dict[str, Splitter] = {
    "words": _words,
    "treebank": _nltk(nltk_tokens.treebank),
    "wordpunct": _nltk(nltk_tokens.wordpunct),
    "tweet": _nltk(nltk_tokens.tweet),
    "whitespace": _whitespace,
    "char": _characters,
}
NAMES = f"{', '.join(SPLITTERS)} or {SENTENCEPIECE}:FILE"
_FOR_PROSE = ("words", "treebank", "wordpunct")


@dataclass(frozen=True)
class Tokenizer:
    """A way to split text, and a way to normalize the tokens."""

    name: str = "words"
    normalize: str = "lower"
    pieces: str = field(default="", repr=False)
    """A SentencePiece model in base 64, so that whatever is saved needs no other file."""

    @classmethod
    def named(cls, name: str, normalize: str | None = None, pieces: str = "") -> Tokenizer:
        """Return a tokenizer. Prepared text and pieces keep their case; the rest is lowered."""
        kind, _, path = name.partition(":")
        if kind == SENTENCEPIECE and path:
            name, pieces = kind, _pieces_in(path)
        if name not in ([SENTENCEPIECE] if pieces else SPLITTERS):
            raise InputError(f"no tokenizer is called {name!r}; choose {NAMES}")
        normalizer(normalize or "none")
        keeps_case = name in ("whitespace", SENTENCEPIECE)
        return cls(name, normalize or ("none" if keeps_case else "lower"), pieces)

    def answers_to(self, name: str | None, normalize: str | None) -> bool:
        """Whether these options, as far as they are given, name this tokenizer."""
        if name and name != self.name and Tokenizer.named(name, self.normalize) != self:
            return False
        return (normalize or self.normalize) == self.normalize

    def __str__(self) -> str:
        which = f":{xxh32_hexdigest(self.pieces.encode())}" if self.pieces else ""
        return f"{self.name}{which}/{self.normalize}"

    def __reduce__(self) -> tuple[type[Tokenizer], tuple[str, str, str]]:
        return Tokenizer, (self.name, self.normalize, self.pieces)

    def prepare(self, text: Text) -> Iterator[bytes]:
        """Yield `text` prepared, in blocks of whole sentences."""
        for document in documents(text):
            blocks = self.sentence_blocks(document)
            if self.name in ("words", SENTENCEPIECE):  # the only splitters that release the GIL
                yield from parallel_map(self.prepare_block, blocks)
            else:
                yield from map(self.prepare_block, blocks)

    def sentence_blocks(self, document: Document) -> Iterator[str]:
        """Yield a document's raw text in blocks that can each be prepared alone."""
        blocks = document.blocks(as_paragraphs=self.is_for_prose)
        return _cut_between_sentences(blocks) if self.is_for_prose else blocks

    def encode(self, text: Text, vocabulary: Vocabulary, with_ends: bool) -> Ints:
        """Return all of `text` as one stream of ids."""
        return vocabulary.encode(b"".join(self.prepare(text)), with_ends)

    def heldout(self, text: Text, vocabulary: Vocabulary, with_ends: bool) -> Ints:
        """Like `encode`, for a text on which something is to be fitted."""
        ids = self.encode(text, vocabulary, with_ends)
        if not (ids > END).any():
            raise InputError("the held-out text has no words")
        return ids

    def prepare_block(self, lines: str, by_line: bool = False) -> bytes:
        """Prepare whole lines. With `by_line`, each is a sentence, whatever the tokenizer."""
        if self.pieces:  # a piece means nothing once it is changed, so the text is normalized first
            return to_bytes(_sentencepiece(self.pieces)(self._normalizer(lines), True))
        if self.name != "whitespace" and not lines.isascii():
            lines = unicodedata.normalize("NFC", lines)
        by_line = by_line or self.name not in _FOR_PROSE
        return to_bytes(self._normalizer(SPLITTERS[self.name](lines, by_line)))

    def prepare_sentences(self, sentences: Sequence[str]) -> bytes:
        """Prepare strings that are one sentence each: a line comes back for every one."""
        if self.is_identity:
            with suppress(TypeError, UnicodeEncodeError):
                # Joining bytes is quicker: one curly quote would widen a whole joined string.
                prepared = b"\n".join([*map(str.encode, sentences), b""])
                if np.count_nonzero(np.frombuffer(prepared, np.uint8) == 10) == len(sentences):
                    return prepared
        try:
            lines = "\n".join(sentences)
        except TypeError as error:
            raise InputError(f"sentences must be strings ({error})") from error
        if "\r" in lines or lines.count("\n") >= len(sentences):
            lines = "\n".join(each.rstrip("\r\n").replace("\n", " ") for each in sentences)
        return self.prepare_block(lines + "\n", by_line=True) if sentences else b""

    def tokens(self, sentence: str) -> list[str]:
        return tokens_of(self.prepare_sentences([sentence]))

    def context_tokens(self, text: str) -> list[str]:
        """Return the tokens of the last, unfinished sentence; `<s>` leads if its start is shown."""
        _, marker, text = text.rpartition(SPECIAL_WORDS[START])
        if self.name in _FOR_PROSE:
            # A following word shows whether the text ends a sentence.
            *earlier, last = self.prepare_block(text + " X\n").splitlines()
            return [SPECIAL_WORDS[START]] * bool(marker or earlier) + tokens_of(last)[:-1]
        return [marker] * bool(marker) + self.tokens(text)

    def join(self, tokens: Iterable[str]) -> str:
        """Return tokens as readable text."""
        if self.name in ("char", SENTENCEPIECE):
            text = "".join(tokens).replace(VISIBLE_SPACE, " ")
            return text.removeprefix(" ") if self.pieces else text
        return " ".join(tokens)

    @property
    def is_for_prose(self) -> bool:
        """Whether a sentence may run on over lines."""
        return self.name in _FOR_PROSE

    @cached_property
    def is_identity(self) -> bool:
        return (self.name, self.normalize) == ("whitespace", "none")

    @cached_property
    def _normalizer(self) -> Normalizer:
        return normalizer(self.normalize)


def tokens_of(prepared: bytes) -> list[str]:
    return list(filter(None, prepared.translate(_AS_SPACES).decode().split(" ")))


def last_sentence_end(lines: str) -> int:
    """Return the place where a block of prose is cut, or 0 if it has none."""
    whole = _WHOLE_SENTENCES.match(lines)
    return whole.end() if whole else 0


def _cut_between_sentences(blocks: Iterable[str]) -> Iterator[str]:
    waiting: list[str] = []
    for block in blocks:
        if waiting and (end := last_sentence_end(waiting[-1])):
            last = waiting.pop()
            yield "".join([*waiting, last[:end]])
            waiting = [last[end:]]
        elif sum(map(len, waiting)) > _LONGEST_SENTENCE:
            yield "".join(waiting)
            waiting = []
        waiting.append(block)
    if waiting:
        yield "".join(waiting)
