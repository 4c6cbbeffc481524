"""Read text files. All of lmapps' text input comes through here."""

import codecs
import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, ClassVar, cast

import msgspec

from lmapps.support import inputs
from lmapps.support.errors import InputError, optional_module
from lmapps.support.output import PathLike
from lmapps.support.progress import track

STANDARD_INPUT = "-"
BLOCK_SIZE = 1 << 20
MAX_LINE_LENGTH = 1 << 28
MAX_JSON_LENGTH = 1 << 25
MAX_TOML_LENGTH = 1 << 20
MAX_GZIP_RATIO, _SMALL_GZIP = 200, 1 << 19  # a smaller file may expand as far as one of this size
ZSTD_SUFFIXES = (".zst", ".zstd")
_ZSTD_STEP = 1 << 11  # the library unpacks all that it is given, which may grow 30,000 times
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
        return begun or self._decoded(self._bytes())

    def _decoded(self, blocks: Iterable[bytes]) -> Iterator[str]:
        self.encoding = "ascii"
        decoder = codecs.getincrementaldecoder(self.encoding)()
        line = 1
        try:
            for number, data in enumerate(blocks):
                is_plain = not self._named and data.isascii() and b"\0" not in data
                if self.encoding == "ascii" and not is_plain:
                    self.encoding = self._encoding_of(data)
                    decoder = codecs.getincrementaldecoder(self.encoding)()
                text = decoder.decode(data)
                if "\0" in text:
                    raise self._not_text()
                if number == 0 and text.startswith(BYTE_ORDER_MARK):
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

    def unchecked_line_blocks(self, longest: int) -> Iterator[bytes]:
        """Like `line_blocks`, as UTF-8. Text that begins as that is passed on unchecked."""
        rest = self._bytes()
        first = next(rest, b"")
        blocks: Iterable[bytes]
        if b"\r" in first.replace(b"\r\n", b"") or self._encoding_of(first) != "utf-8":
            self._begun = self._decoded(chain([first], rest))
            blocks = map(str.encode, self.line_blocks())
        else:
            blocks = chain([first.removeprefix(codecs.BOM_UTF8)], rest)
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
        return bool(re.match(r'\s*\[?\s*\{\s*"', self.head()))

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
                problem = f"not valid JSON ({str(error).removeprefix('JSON is malformed: ')})"
                raise self.error(
                    number, f"{problem}; give one object a line, and no NaN"
                ) from error
            yield number, record

    def json_values(self) -> Iterator[tuple[int, Any]]:
        """Yield the line number and value of each JSON document, or of each item of an array."""
        text, line, decoder = "", 1, json.JSONDecoder()
        for block in chain(self.line_blocks(), [""]):
            text, at = text + _without_lone_surrogates(block), 0
            while start := _NOT_SPACE.search(text, at):
                line, at = line + text.count("\n", at, start.start()), start.start()
                try:
                    value, end = decoder.raw_decode(text, at)
                except (ValueError, RecursionError) as error:
                    place = getattr(error, "pos", at)
                    if block and place == len(text) <= MAX_JSON_LENGTH:  # the rest is yet to come
                        break
                    problem = f"not valid JSON ({getattr(error, 'msg', error)})"
                    if block and place == len(text):
                        problem = f"a JSON document may have up to {MAX_JSON_LENGTH:,} characters"
                    raise self.error(line + text.count("\n", at, place), problem) from error
                for each in value if isinstance(value, list) else [value]:
                    yield line, each
                line, at = line + text.count("\n", at, end), end
            text = text[at:]

    def toml(self) -> dict[str, Any]:
        import tomllib

        self._named = None
        try:
            with self.blamed():
                return tomllib.loads(whole(self.line_blocks(), "TOML", MAX_TOML_LENGTH))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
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

    def _bytes(self) -> Iterator[bytes]:
        path, is_input = Path(self.path), self.path == STANDARD_INPUT
        with nullcontext(sys.stdin.buffer) if is_input else path.open("rb") as file:
            with suppress(OSError):  # standard input may be no file at all
                inputs.note(file.fileno())
            size = None if is_input else path.stat().st_size
            if is_compressed(self.path):
                blocks, size = self._unzipped(file), None
            else:
                blocks = _blocks_of(file)
            yield from track(blocks, Path(self.name).name, size, len, "B")

    def _unzipped(self, file: BinaryIO) -> Iterator[bytes]:
        kind = "zstd" if self.path.lower().endswith(ZSTD_SUFFIXES) else "gzip"

        def blocks() -> Iterator[bytes]:
            size = 0
            stream = gzip.GzipFile(fileobj=file) if kind == "gzip" else _Unzstd(file, self.name)
            for data in _blocks_of(cast(BinaryIO, stream)):
                size += len(data)
                if file.seekable() and size > MAX_GZIP_RATIO * max(file.tell(), _SMALL_GZIP):
                    raise InputError(
                        f"{self.name}: this expands over {MAX_GZIP_RATIO} times, as no real text"
                        " does; if it is meant to, unzip it first"
                    )
                yield data

        try:
            if file.seekable():  # look ahead, so that a bomb is refused before any work is done
                any(file.tell() > _SMALL_GZIP for _ in blocks())
                file.seek(0)
            yield from blocks()
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"{self.name}: not a whole {kind} file ({error})") from error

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


def is_compressed(name: str) -> bool:
    return name.lower().endswith((".gz", *ZSTD_SUFFIXES))


class _Unzstd(io.BufferedIOBase):
    """The library's own reader takes a file that was cut short for a whole one."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._library = file, optional_module("zstandard", name)
        self._frames = self._library.ZstdDecompressor(max_window_size=1 << 31)
        self._frame, self._ready = cast(Any, None), bytearray()

    def read(self, size: int | None = -1) -> bytes:
        assert size is not None and size >= 0
        while len(self._ready) < size and (data := self._file.read(_ZSTD_STEP)):
            while data:
                self._frame = frame = self._frame or self._frames.decompressobj()
                try:
                    self._ready += frame.decompress(data)
                except self._library.ZstdError as error:
                    raise EOFError(error) from error
                data, self._frame = (frame.unused_data, None) if frame.eof else (b"", frame)
        if len(self._ready) < size and self._frame:
            raise EOFError("it ends too soon")
        result = bytes(self._ready[:size])
        del self._ready[:size]
        return result


def _detected(data: bytes) -> str | None:
    from chardet import EncodingEra, detect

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


def _is_mostly_utf8(data: bytes) -> bool:
    valid = data.decode("utf-8", "ignore")
    strays = len(data) - len(valid.encode())
    return strays <= len(valid) - len(valid.encode("ascii", "ignore"))


def plain_words(error: msgspec.ValidationError) -> str:
    """Reword "Expected `str`, got `int` - at `$.text`" as "text: expected str, got int"."""
    problem, _, place = str(error).replace("`", "").replace(" | null", "").partition(" - at $")
    return f"{place.removeprefix('.')}: " * bool(place) + problem[0].lower() + problem[1:]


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
