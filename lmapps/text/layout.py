"""Read the words of OCR'd pages from hOCR or ALTO."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from lmapps.support.errors import InputError
from lmapps.text.vocabulary import to_bytes

MAX_LENGTH = 200_000_000
_LINES = {"ocr_line", "ocr_header", "ocr_caption", "ocr_textfloat", "TextLine"}
_BLOCKS = {"ocr_par", "ocr_carea", "TextBlock"}
_CONTENT = re.compile(rb"""(?:[^"'>]|"[^"]*"|'[^']*')*?\sCONTENT\s*=\s*(["'])(.*?)\1""", re.S)
_PLAIN_TEXT = re.compile(rb"[^<]*[^<\s]")

Column = list[tuple[str, float]]
"""The characters that Tesseract considered at one place, with their `x_confs`."""


@dataclass
class Word:
    text: str = ""
    span: tuple[int, int] | None = None
    """Where the text stands in the UTF-8 source, if it is in one piece."""
    columns: list[Column] = field(default_factory=list)


@dataclass
class Line:
    opens_page: bool
    opens_block: bool
    words: list[Word] = field(default_factory=list)
    is_hyphenated: bool = False
    """Whether ALTO gives a hyphen at its end as an element of its own."""


def layout_format(start_of_text: str) -> str | None:
    """Return "hocr" or "alto" if a text begins like one."""
    if not start_of_text.lstrip().startswith("<"):
        return None
    if re.search(r"""<\w+[^<>]*\sclass=["']ocr_page""", start_of_text):
        return "hocr"
    return "alto" if re.search(r"<(?:\w+:)?alto[\s>]", start_of_text) else None


def read_lines(text: str) -> list[Line]:
    """Return the printed lines. A fault's message begins with its line number."""
    return _Reader(to_bytes(text)).lines


class _Reader:
    """expat fetches nothing unless it is given a handler for outside entities, and it has none."""

    def __init__(self, data: bytes) -> None:
        self.data, self.lines = data, list[Line]()
        self.opens_page = self.opens_block = True
        self.roles: list[str] = []  # of the open elements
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
        role = self.roles[-1] if self.roles else ""
        if role and kind == "ocrx_cinfo":
            role = self._start_character(attributes, role)
        elif kind in _LINES:
            self.lines.append(Line(self.opens_page, self.opens_block))
            self.opens_page = self.opens_block = False
        elif kind in ("ocrx_word", "String") and self.lines:
            content = (
                _CONTENT.match(self.data, self.parser.CurrentByteIndex)
                if kind == "String"
                else None
            )
            self.lines[-1].words.append(
                Word(attributes.get("CONTENT", ""), content and content.span(2))
            )
            role = "word" * (kind != "String")
        elif kind == "HYP" and self.lines:
            self.lines[-1].is_hyphenated = True
        else:
            self.opens_page |= kind in ("ocr_page", "Page")
            self.opens_block |= kind in _BLOCKS
            role = "other" if role and kind == "ocr_symbol" else role
        self.roles.append(role)

    def _start_character(self, attributes: dict[str, str], role: str) -> str:
        name, title = attributes.get("id", ""), attributes.get("title", "")
        if name.startswith("lstm_choices"):
            self.lines[-1].words[-1].columns.append([])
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
        self.roles.pop()

    def characters(self, text: str) -> None:
        if self.roles[-1] == "choice":
            self.lines[-1].words[-1].columns[-1].append((text, self.confidence))
        elif self.roles[-1] == "word" and not text.isspace():
            word, at = self.lines[-1].words[-1], self.parser.CurrentByteIndex
            if not word.text:
                found = _PLAIN_TEXT.match(self.data, at)
                word.span = found and found.span()
            elif word.span and at >= word.span[1]:
                word.span = None
            word.text += text.strip()
