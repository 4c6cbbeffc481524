"""Read the words of OCR'd pages from hOCR or ALTO."""

import re
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from xml.parsers import expat

import numpy as np

from lmapps.support.errors import InputError
from lmapps.text.vocabulary import to_bytes

MAX_LENGTH = 200_000_000
_LINES = {"ocr_line", "ocr_header", "ocr_caption", "ocr_textfloat", "TextLine"}
_BLOCKS = {"ocr_par", "ocr_carea", "TextBlock"}
_ATTRIBUTE = rb"""(?:[^"'>]|"[^"]*"|'[^']*')*?\s%b\s*=\s*(["'])(.*?)\1"""
_CONTENT, _SUBS_CONTENT = (
    re.compile(_ATTRIBUTE % name, re.S) for name in (b"CONTENT", b"SUBS_CONTENT")
)
_WORD_CONFIDENCE = re.compile(r"\bx_wconf\s+(\d+(?:\.\d+)?)")
_PLAIN_TEXT = re.compile(rb"[^<]*[^<\s]")

Column = list[tuple[str, float]]
"""The characters that Tesseract considered at one place, with their `x_confs`."""


@dataclass
class Part:
    """What ALTO says of one part of a word that is broken over two lines."""

    is_first: bool
    whole: str
    """Its SUBS_CONTENT, which stands at `span` in the UTF-8 source."""
    span: tuple[int, int] | None


@dataclass
class Word:
    text: str = ""
    span: tuple[int, int] | None = None
    """Where the text stands in the UTF-8 source, if it is in one piece."""
    columns: list[Column] = field(default_factory=list)
    confidence: float | None = None
    """hOCR's `x_wconf` or ALTO's `WC`, from 0 to 100."""
    part: Part | None = None


@dataclass
class Line:
    opens_page: bool
    opens_block: bool
    words: list[Word] = field(default_factory=list)
    is_hyphenated: bool = False
    """Whether ALTO says that its last word is broken, by a HYP element or a SUBS_TYPE."""


def layout_format(start_of_text: str) -> str | None:
    """Return "hocr" or "alto" if a text begins like one."""
    if not start_of_text.lstrip().startswith("<"):
        return None
    if re.search(r"""<\w[^<>]*\sclass=["']ocr_page""", start_of_text):
        return "hocr"
    return "alto" if re.search(r"<(?:\w+:)?alto[\s>]", start_of_text) else None


def read_lines(text: str) -> list[Line]:
    """Return the printed lines. A fault's message begins with its line number."""
    return _Reader(to_bytes(text)).lines


def character_offsets(data: bytes) -> Callable[[int], int]:
    """Return a function from a UTF-8 byte offset to a character offset."""
    if data.isascii():
        return int
    continuations = np.flatnonzero(np.frombuffer(data, np.uint8) >> 6 == 2).tolist()
    return lambda offset: offset - bisect_left(continuations, offset)


def _percent(share: str) -> float | None:
    """A confidence is only a hint, so one that is not a number from 0 to 1 is passed over."""
    with suppress(ValueError):
        if 0 <= float(share) <= 1:
            return 100 * float(share)
    return None


class _Reader:
    """expat fetches nothing unless it is given a handler for outside entities, and it has none."""

    def __init__(self, data: bytes) -> None:
        self.data, self.lines = data, list[Line]()
        self.opens_page = self.opens_block = True
        self.open = [("", Word())]  # each open element's role, and the word that it is in
        self.confidence = 0.0
        self.parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.CharacterDataHandler, parser.EntityDeclHandler = self.characters, self.refuse_entity
        try:
            parser.Parse(data, True)
        except expat.ExpatError as error:
            raise InputError(
                f"{error.lineno}: not well-formed XML ({expat.ErrorString(error.code)})"
            ) from error

    def refuse_entity(self, *declaration: object) -> None:
        raise InputError(f"{self.parser.CurrentLineNumber}: entity declarations are not allowed")

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        kind = attributes.get("class") or tag.rpartition(":")[2]
        role, word = self.open[-1]
        if role and kind == "ocrx_cinfo":
            role = self._start_character(attributes, role, word)
        elif kind in _LINES:
            self.lines.append(Line(self.opens_page, self.opens_block))
            self.opens_page = self.opens_block = False
            role = ""
        elif kind == "String" and self.lines:
            self._start_string(attributes)
            role = ""
        elif kind == "ocrx_word" and self.lines:
            given = _WORD_CONFIDENCE.search(attributes.get("title", ""))
            role, word = "word", Word(confidence=given and min(float(given[1]), 100))
            self.lines[-1].words.append(word)
        elif kind == "HYP" and self.lines:
            self.lines[-1].is_hyphenated = True
        else:
            self.opens_page |= kind in ("ocr_page", "Page")
            self.opens_block |= kind in _BLOCKS
            role = "other" if role and kind == "ocr_symbol" else role
        self.open.append((role, word))

    def _start_string(self, attributes: dict[str, str]) -> None:
        def span_of(attribute: re.Pattern[bytes]) -> tuple[int, int] | None:
            found = attribute.match(self.data, self.parser.CurrentByteIndex)
            return found and found.span(2)

        line, word = self.lines[-1], Word(attributes.get("CONTENT", ""), span_of(_CONTENT))
        word.confidence = _percent(attributes.get("WC", ""))
        kind = attributes.get("SUBS_TYPE")
        line.is_hyphenated = kind == "HypPart1"
        if kind in ("HypPart1", "HypPart2"):
            whole = attributes.get("SUBS_CONTENT", "")
            word.part = Part(line.is_hyphenated, whole, span_of(_SUBS_CONTENT))
        line.words.append(word)

    def _start_character(self, attributes: dict[str, str], role: str, word: Word) -> str:
        name, title = attributes.get("id", ""), attributes.get("title", "")
        if name.startswith("lstm_choices"):
            word.columns.append([])
            return "column"
        if role != "column":
            return "other" if name.startswith(("timestep", "choice")) else role
        try:
            self.confidence = float(title.removeprefix("x_confs"))
        except ValueError:
            self.confidence = float("nan")
        if not 0 <= self.confidence <= 100:
            raise InputError(
                f"{self.parser.CurrentLineNumber}: x_confs must be a number from 0 to 100"
            )
        return "choice"

    def end(self, tag: str) -> None:
        self.open.pop()

    def characters(self, text: str) -> None:
        role, word = self.open[-1]
        if role == "choice":
            word.columns[-1].append((text, self.confidence))
        elif role == "word" and not text.isspace():
            at = self.parser.CurrentByteIndex
            if not word.text:
                found = _PLAIN_TEXT.match(self.data, at)
                word.span = found and found.span()
            elif word.span and at >= word.span[1]:
                word.span = None
            word.text += text.strip()
