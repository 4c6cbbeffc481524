"""Read text files. All of lmapps' text input comes through here."""

import codecs
import io
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, ClassVar
lazy import tomllib

import msgspec
import numpy as np
lazy from chardet import EncodingEra, detect

from lmapps.support import inputs
from lmapps.support.errors import InputError
from lmapps.support.output import PathLike
from lmapps.support.progress import track
from lmapps.support.unpacking import is_compressed, unpacked_blocks

STANDARD_INPUT = "-"
BLOCK_SIZE = 1 << 20
MAX_LINE_LENGTH = 1 << 28
MAX_JSON_LENGTH = 1 << 25
MAX_TOML_LENGTH = 1 << 20
_DEEP_KEY = r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){100}"""
_NOT_SPACE = re.compile(r"\S")
_SURROGATE = re.compile("[\ud800-\udfff]")
BYTE_ORDER_MARK = "\ufeff"
# An escaped backslash, a pair of surrogates, or in the group a lone one.
_SURROGATE_ESCAPES = re.compile(
    r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))"
)


class NotTextError(InputError):
    """The file is binary, or in no encoding that lmapps reads."""


class TextFile:
    """A text file, a compressed one, or standard input, read in blocks."""

    named_encoding: ClassVar[str | None] = None
    """What `--encoding` gave. It is not for auxiliary files: settings, word lists and models."""

    def __init__(
        self, path: PathLike, is_auxiliary: bool = False, encoding: str | None = None
    ) -> None:
        self.path = os.fspath(path)
        self._named = encoding or (None if is_auxiliary else self.named_encoding)
        self.name = "standard input" if self.path == STANDARD_INPUT else self.path
        # Both are known once the text that shows them has been read.
        self.encoding = "ascii"
        self.byte_order_mark = ""
        self._begun: Iterator[str] | None = None

    def head(self) -> str:
        """Return the start of the text. The next reading still sees it, even from a pipe."""
        blocks = self.blocks()
        first = next(blocks, "")
        self._begun = chain([first], blocks)
        return first

    def blocks(self) -> Iterator[str]:
        """Yield the text exactly as written, less any byte-order mark, cut anywhere."""
        begun, self._begun = self._begun, None
        return begun or self._decoded(self.byte_blocks())

    def _decoded(
        self, blocks: Iterable[bytes], encoding: str = "ascii", line: int = 1
    ) -> Iterator[str]:
        """`encoding` and `line` are what any text before these blocks has shown."""
        self.encoding = encoding
        decoder = codecs.getincrementaldecoder(self.encoding)()
        try:
            for number, data in enumerate(blocks):
                is_plain = not self._named and data.isascii() and b"\0" not in data
                if self.encoding == "ascii" and not is_plain:
                    self.encoding = self._encoding_of(data)
                    decoder = codecs.getincrementaldecoder(self.encoding)()
                text = decoder.decode(data)
                if "\0" in text:
                    raise self._not_text()
                if number == 0 and line == 1 and text.startswith(BYTE_ORDER_MARK):
                    self.byte_order_mark, text = BYTE_ORDER_MARK, text[1:]
                line += text.count("\n")
                yield text
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(self.encoding, "replace").count("\n")
            problem = f"byte 0x{error.object[error.start]:02x} is not valid {self.encoding}"
            raise self.error(line, f"{problem}; mend it, or name another --encoding") from error

    def line_blocks(self) -> Iterator[str]:
        """Yield blocks of whole lines, each line ending in a line feed."""
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        unfinished: list[str] = []
        for block in self.blocks():
            lines, newline, rest = newlines.decode(block).rpartition("\n")
            if newline:
                yield "".join([*unfinished, lines, newline])
                unfinished.clear()
            unfinished.append(rest)
            if sum(map(len, unfinished)) > MAX_LINE_LENGTH:
                raise InputError(f"{self.name}: a line has over {MAX_LINE_LENGTH:,} characters")
        if last := "".join(unfinished) + newlines.decode("", final=True):
            yield last if last.endswith("\n") else last + "\n"

    def utf8_line_blocks(
        self, longest: int = MAX_LINE_LENGTH, is_checked: bool = True
    ) -> Iterator[bytes]:
        """Like `line_blocks`, as UTF-8, and much quicker where the file is that already.

        Unless `is_checked`, text that begins as UTF-8 is passed on whatever follows.
        """
        rest = self.byte_blocks()
        first = next(rest, b"")
        if b"\r" in first.replace(b"\r\n", b"") or self._encoding_of(first) != "utf-8":
            return self._whole_lines(self._converted(chain([first], rest)), longest)
        blocks = self._whole_lines(chain([first.removeprefix(codecs.BOM_UTF8)], rest), longest)
        return self._checked(blocks) if is_checked else blocks

    def _checked(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        encoding, line = "ascii", 1
        for block in blocks:
            if not _is_plain(block):
                yield from self._converted(chain([block], blocks), encoding, line)
                return
            yield block
            encoding = encoding if block.isascii() else "utf-8"
            line += count_lines(block)

    def _converted(self, blocks: Iterable[bytes], *so_far: Any) -> Iterator[bytes]:
        self._begun = self._decoded(blocks, *so_far)
        return map(str.encode, self.line_blocks())

    def _whole_lines(self, blocks: Iterable[bytes], longest: int) -> Iterator[bytes]:
        unfinished: list[bytes | memoryview] = []
        for block in blocks:
            if sum(map(len, unfinished)) + block.find(b"\n") > longest:
                raise InputError(f"{self.name}: a line has over {longest:,} bytes; split it")
            if end := block.rfind(b"\n") + 1:
                yield b"".join([*unfinished, memoryview(block)[:end]])
                unfinished.clear()
            unfinished.append(block[end:])
        if any(unfinished):
            yield b"".join([*unfinished, b"\n"])

    def lines(self) -> Iterator[str]:
        """Yield each line without its ending."""
        for block in self.line_blocks():
            yield from block[:-1].split("\n")

    def begins_with_a_record(self) -> bool:
        """Whether the text starts as JSON Lines of objects, or an array of them, would."""
        return bool(re.match(r'\s*+\[?\s*\{\s*"', self.head()))

    def records(self, kind: Any = dict) -> Iterator[tuple[int, Any]]:
        """Yield the line number and object of each record of JSON Lines, or of a JSON array.

        `kind` may be a `msgspec.Struct` that says what a record holds.
        """
        items: Iterator[tuple[int, Any]]
        read: Callable[[Any], Any]
        if self.head().lstrip().startswith("["):
            items, read = self.json_values(), partial(msgspec.convert, type=kind, strict=False)
        else:
            lines = enumerate(map(_without_lone_surrogates, self.lines()), 1)
            items = (each for each in lines if each[1].strip())
            read = msgspec.json.Decoder(kind, strict=False).decode
        for number, item in items:
            try:
                record = read(item)
            except msgspec.ValidationError as error:
                raise self.error(number, plain_words(error)) from error
            except (msgspec.DecodeError, RecursionError) as error:
                problem = f"not valid JSON ({why_unreadable(error)})"
                raise self.error(
                    number, f"{problem}; give one object a line, and no NaN"
                ) from error
            yield number, record

    def json_values(self) -> Iterator[tuple[int, Any]]:
        """Yield the line number and value of each JSON document, or of each item of an array."""
        text, line, decoder, unfinished = "", 1, json.JSONDecoder(), 0
        for block in chain(self.line_blocks(), [""]):
            text, at = text + _without_lone_surrogates(block), 0
            if block and len(text) <= min(2 * unfinished, MAX_JSON_LENGTH):
                continue  # to parse a long document again after every block would be quadratic
            while start := _NOT_SPACE.search(text, at):
                line, at = line + text.count("\n", at, start.start()), start.start()
                try:
                    value, end = decoder.raw_decode(text, at)
                except (ValueError, RecursionError) as error:
                    place = getattr(error, "pos", at)
                    if block and place == len(text) <= MAX_JSON_LENGTH:  # the rest is yet to come
                        break
                    problem = f"not valid JSON ({why_unreadable(error)})"
                    if block and place == len(text):
                        problem = f"a JSON document may have up to {MAX_JSON_LENGTH:,} characters"
                    raise self.error(line + text.count("\n", at, place), problem) from error
                for each in value if isinstance(value, list) else [value]:
                    yield line, each
                line, at = line + text.count("\n", at, end), end
            text = text[at:]
            unfinished = len(text)

    def toml(self) -> dict[str, Any]:
        self._named = None
        with self.blamed():
            text = whole(self.line_blocks(), "TOML", MAX_TOML_LENGTH)
        try:
            if re.search(_DEEP_KEY, text):  # tomllib's time and memory grow with its square
                raise RecursionError("a key is nested too deeply")
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self.name}: not valid TOML: {error}") from error

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put this file's name before an error from code that was given only its text."""
        try:
            yield
        except InputError as error:
            if str(error).startswith(self.name):
                raise
            separator = ":" if str(error)[0].isdigit() else ": "  # it may begin with a line number
            raise type(error)(f"{self.name}{separator}{error}") from error

    def encode(self, text: str) -> bytes:
        """Return `text` in this file's encoding."""
        try:
            return text.encode("utf-8" if self.encoding == "ascii" else self.encoding)
        except UnicodeEncodeError as error:
            problem = f"{self.encoding} cannot hold {text[error.start]!r}"
            raise InputError(f"{self.name}: {problem}; save the file as UTF-8") from error

    def encoded(self, texts: Iterable[str]) -> Iterator[bytes]:
        """Yield this file's new text in the encoding that it came in."""
        is_first = True
        for text in texts:
            yield self.encode(self.byte_order_mark * is_first + text)
            is_first = False
        if is_first:
            yield self.encode(self.byte_order_mark)

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.name}:{line}: {message}")

    def byte_blocks(self) -> Iterator[bytes]:
        """Yield the bytes, unpacked if the file is compressed."""
        path, is_input = Path(self.path), self.path == STANDARD_INPUT
        with nullcontext(sys.stdin.buffer) if is_input else path.open("rb") as file:
            with suppress(OSError):  # standard input may be no file at all
                inputs.note(file.fileno())
            size = None if is_input else path.stat().st_size
            if is_compressed(self.path):
                blocks, size = unpacked_blocks(file, self.path, _blocks_of), None
            else:
                blocks = _blocks_of(file)
            yield from track(blocks, Path(self.name).name, size, len, "B")

    def _encoding_of(self, data: bytes) -> str:
        if not self._named and b"\0" not in data and _is_mostly_utf8(data):
            return "utf-8"  # a stray byte then stops the reading, with its line
        if not (found := self._named or _detected(data)):
            raise self._not_text()
        # Name the codec that keeps the byte-order mark, so that it can be written back.
        name = codecs.lookup(found).name.removesuffix("-sig")
        if name in ("utf-16", "utf-32"):
            name += "-be" if data.lstrip(b"\0").startswith(codecs.BOM_BE) else "-le"
        return name

    def _not_text(self) -> NotTextError:
        return NotTextError(f"{self.name}: not a text file; if it is one, name its --encoding")


def _detected(data: bytes) -> str | None:
    eras = EncodingEra.ALL & ~(EncodingEra.DOS | EncodingEra.MAINFRAME)  # they would claim a lone £
    options: dict[str, Any] = {"prefer_superset": True, "no_match_encoding": None}
    return detect(data, encoding_era=eras, max_bytes=len(data), **options)["encoding"]


def without_surrogates(text: str) -> str:
    """Replace lone surrogates, which no codec takes, by a character as wide in every one."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _without_lone_surrogates(json_text: str) -> str:
    """Programs that cut a string short leave half an emoji, which no encoding can hold."""
    if "\\" not in json_text or ("\\ud" not in json_text and "\\uD" not in json_text):
        return json_text
    return _SURROGATE_ESCAPES.sub(lambda match: "\\ufffd" if match[1] else match[0], json_text)


def _is_plain(lines: bytes) -> bool:
    try:
        return (
            b"\r" not in lines and b"\0" not in lines and (lines.isascii() or bool(lines.decode()))
        )
    except UnicodeDecodeError:
        return False


def count_lines(data: bytes | memoryview) -> int:
    """This is several times quicker than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def _is_mostly_utf8(data: bytes) -> bool:
    valid = data.decode("utf-8", "ignore")
    strays = len(data) - len(valid.encode())
    return strays <= len(valid) - len(valid.encode("ascii", "ignore"))


def plain_words(error: msgspec.ValidationError) -> str:
    """Reword "Expected `str`, got `int` - at `$.text`" as "text: expected str, got int"."""
    problem, _, place = str(error).replace("`", "").replace(" | null", "").partition(" - at $")
    return f"{place.removeprefix('.')}: " * bool(place) + problem[0].lower() + problem[1:]


def why_unreadable(error: Exception) -> str:
    """Give a JSON decoder's complaint, which for deep nesting would sound like a crash."""
    if isinstance(error, RecursionError):
        return "nested too deeply"
    return str(getattr(error, "msg", error)).removeprefix("JSON is malformed: ")


def _blocks_of(file: BinaryIO) -> Iterator[bytes]:
    return iter(partial(read_block, file, BLOCK_SIZE), b"")


def read_block(file: BinaryIO, size: int) -> bytes:
    """Read on to the end of a UTF-8 character, or it could pass for Windows-1252."""
    data = file.read(size)
    return data if data[-1:].isascii() else data + file.readline(3)


def whole(blocks: Iterable[str], kind: str, limit: int) -> str:
    """Join the blocks of a format that cannot be read in pieces."""
    parts, length = [], 0
    for block in blocks:
        parts.append(block)
        if (length := length + len(block)) > limit:
            raise InputError(f"{kind} is read whole, up to {limit:,} characters; split the file")
    return "".join(parts)
