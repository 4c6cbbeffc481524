"""Comments and docstrings in source code, by Pygments' lexers."""

import re
import time
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Punctuation, String, Text
from pygments.util import ClassNotFound

from lmapps.apps.spelling.prose.markup.comments import remarks
from lmapps.apps.spelling.prose.markup.comments.remarks import Line
from lmapps.apps.spelling.prose.markup.segments import Kind, Segment
from lmapps.support.errors import InputError

_BLOCK_OPENER = re.compile(r"/\*[*!]*<?|\{-(?!#) ?[|^]?|\(\*+|#[=|\[](?![=|])|--\[=*\[|<#")
_BLOCK_CLOSER = re.compile(r"(?:\*[/)]|-\}|[=|\]]#|\]=*\]|#>)\s*$")
_BLOCK_MARGIN = re.compile(r"[ \t]*\*+(?=\s|$)")
_LINE_OPENER = re.compile(r"[ \t]*(//[/!]*<?|#+[':]?|--+(?: [|^])?|;+|%+|!+[<>]?)")
_POD = re.compile(r"\s*=[a-z]")
_NOT_FOR_PEOPLE = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
_LINE = re.compile(r"^.*", re.MULTILINE)

_DOCSTRING = re.compile(r"""(?s)(?:[rRuU]|raw|~[sS])?(\"\"\"|'''|"|')(.*)\1""")
_DOUBLE_QUOTED = re.compile(r'(?s)(?:raw|~[sS])?("""|")(?:\\.|[^\\])*?\1')
_ENDS_LINE = re.compile(r"[ \t]*(?:#.*)?\r?$", re.MULTILINE)
# What the statement before a docstring looks like. A module's has none before it.
_DOCUMENTED_IN_PYTHON = re.compile(r"(?s)$|(?:async +)?(?:def|class|cp?def)\b|[\w.]+ *[:=].")
_DOCUMENTING = {
    "julia": re.compile(r"(?:@doc +)?"),
    "elixir": re.compile(r"[ \t]*@(?:module|type)?doc +(?:~[sS])?"),
}

_LEXER_RULE = re.compile(r"""r(["'])\S*\1""")  # some parsers keep their patterns in docstrings
_GO_OUTPUT = re.compile(r"(?i)(?:unordered )?output:")
_GO_IMPORT_OF_C = re.compile(r'\s*(?:\*/\s*)?import "C"')

_BETTER_LEXERS = {"scss": "less"}  # SCSS's own takes some comments for values
_LIKE_SHELL = ("bash", "make", "docker")  # where a # within a word opens no comment
_WITH_JSX = ("javascript", "jsx", "tsx")
_APOSTROPHE = re.compile(r"'(?<=[A-Za-z]')(?=[a-z])")
_LONG_SPACE = re.compile(r"(\s{200})\s(?=\s)")
_SPARE_SECONDS, _SECONDS_A_CHARACTER = 5, 3e-5  # lexers take a tenth of that, or less


class _Token(NamedTuple):
    kind: Any
    """Comment, String, or the lexer's own type for anything else."""
    start: int
    end: int


def segments(text: str, language: str) -> Iterator[Segment]:
    lexer = _lexer(language)
    tokens, language = list(_tokens(text, lexer)), lexer.aliases[0]
    for lines in _comments(text, (token for token in tokens if token.kind is Comment)):
        if lines and not (language == "go" and _is_read_by_go(text, lines)):
            yield from remarks.segments(text, lines)
    for start, end in _docstrings(text, tokens, language):
        found = _DOCSTRING.fullmatch(text, start, end)
        if found and not _LEXER_RULE.fullmatch(found[0]):
            yield from remarks.segments(text, _aligned(*_lines(text, *found.span(2))))
            if found[1][0] == "'":  # three of them are in danger only from the last word
                yield Segment(Kind.QUOTED, start if found[1] == "'" else found.end(2) - 1, end)


def _is_read_by_go(text: str, lines: list[Line]) -> bool:
    """Go holds an example to the output in its comment, and compiles the one above `import "C"`."""
    return bool(_GO_OUTPUT.match(lines[0].text) or _GO_IMPORT_OF_C.match(text, lines[-1].end))


@cache
def _lexer(language: str) -> Lexer:
    try:
        return get_lexer_by_name(_BETTER_LEXERS.get(language, language))
    except ClassNotFound as error:
        problem = f"no language is called {language!r}"
        raise InputError(f"{problem}; use one of Pygments' names, such as python") from error


@cache
def _kind_of(token_type: Any, language: str) -> Any:
    if token_type in String.Doc and language in ("rust", "php"):
        return Comment
    if token_type is Comment and language in ("c", "cpp", "cuda", "objective-c"):
        return Comment.Preproc  # code under #if 0
    if token_type in Comment and token_type not in _NOT_FOR_PEOPLE:
        return Comment
    return String if token_type in String else token_type


def _tokens(text: str, lexer: Lexer) -> Iterator[_Token]:
    """Yield the tokens, with the parts of each comment and of each string joined."""
    language, at = lexer.aliases[0], 0
    kind, start = None, 0
    # Lexers expect a line feed after every line, and no carriage returns.
    source = _defused(text.replace("\r\n", " \n").replace("\\ \n", "\\\n ") + "\n")
    if language in _WITH_JSX:  # in an element's text, an apostrophe would pass for a quotation mark
        source = _APOSTROPHE.sub("_", source)
    for index, token_type, value in _lexed(source, lexer):
        new_kind = _kind_of(token_type, language)
        # Some lexers count from the start of a nested part, and some pass over characters.
        place = at if source.startswith(value, at) else index
        if not value or place < at or not source.startswith(value, place):
            continue
        if new_kind is Comment and language in _LIKE_SHELL and source[place - 1 : place].strip():
            new_kind = kind if kind is Comment else Text
        if new_kind is not kind or place != at or kind not in (Comment, String):
            yield _Token(kind, start, at)
            kind, start = new_kind, place
        at = place + len(value)
    yield _Token(kind, start, min(at, len(text)))


def _defused(source: str) -> str:
    """Lexers search to the end from each unclosed comment, and from each of a run of spaces."""
    unclosed = source.find("/*", source.rfind("*/") + 1) + 1 or len(source)
    return _LONG_SPACE.sub(r"\1;", source[:unclosed] + source[unclosed:].replace("/*", "/_"))


def _lexed(source: str, lexer: Lexer) -> Iterator[tuple[int, Any, str]]:
    """Give up on any other text that would take quadratic time."""
    began, done = time.thread_time(), 0
    for number, token in enumerate(lexer.get_tokens_unprocessed(source)):
        done += len(token[2])
        allowed = _SPARE_SECONDS + _SECONDS_A_CHARACTER * done
        if number % 64 == 0 and time.thread_time() - began > allowed:
            raise InputError(
                f"this {lexer.name} takes too long to read; close its brackets, or exclude it"
            )
        yield token


def _comments(text: str, tokens: Iterable[_Token]) -> Iterator[list[Line]]:
    """Yield each comment's lines. Line comments that stand one above another are one comment."""
    lines: list[Line] = []
    last_marker, last_end = "", 0
    for _, start, end in tokens:
        for raw in text[start:end].split("\n"):
            opener = _LINE_OPENER.match(raw)
            margin = len(raw) - len(raw.lstrip())
            if _BLOCK_OPENER.match(raw, margin) and _BLOCK_CLOSER.search(text[start:end]):
                yield _block_lines(text, start + margin, end)
                break
            if _POD.match(raw):
                yield _lines(text, start, end)
                break
            if opener:
                marker, place = opener[1][:3].strip(), start + opener.start(1)
                if marker != last_marker or not _carries_on(text, last_end, place, marker):
                    yield lines
                    lines = []
                lines.append(Line.of(start + opener.end(), raw[opener.end() :]))
                last_marker, last_end = marker, start + len(raw)
            start += len(raw) + 1
    yield lines


def _carries_on(text: str, last_end: int, start: int, marker: str) -> bool:
    """A comment beside code is carried on only by one that is indented further than that code."""
    if text[last_end:start].strip(" \t\r") != "\n":
        return False
    above, below = (Line.of(0, _line_before(text, end)) for end in (last_end, start))
    return above.text.startswith(marker) or below.indent > above.indent


def _lines(text: str, start: int, end: int) -> list[Line]:
    return [Line.of(start + line.start(), line[0]) for line in _LINE.finditer(text[start:end])]


def _block_lines(text: str, start: int, end: int) -> list[Line]:
    inside = _BLOCK_CLOSER.sub("", text[start:end])
    opener = _BLOCK_OPENER.match(inside)
    skipped = opener.end() if opener else len(inside)
    first, *rest = _lines(text, start + skipped, start + len(inside))
    if all(line.text.startswith("*") for line in rest[:2] if line.text):
        rest = [
            Line.of(line.start + star.end(), line.text[star.end() :])
            if (star := _BLOCK_MARGIN.match(line.text))
            else line
            for line in rest
        ]
    return _aligned(first, *rest)


def _aligned(first: Line, *rest: Line) -> list[Line]:
    """The line that follows the opening mark has no indentation of its own."""
    margin = min((line.indent for line in rest if line.text), default=0)
    return [first._replace(indent=margin), *rest]


def _docstrings(text: str, tokens: list[_Token], language: str) -> Iterator[tuple[int, int]]:
    if language in ("python", "cython"):
        yield from _python_docstrings(text, tokens)
    elif language in _DOCUMENTING:
        end = 0
        for start in (token.start for token in tokens if token.kind is String):
            is_placed = start >= end and _DOCUMENTING[language].fullmatch(_line_before(text, start))
            if is_placed and (whole := _DOUBLE_QUOTED.match(text, start)):
                yield start, (end := whole.end())


def _python_docstrings(text: str, tokens: list[_Token]) -> Iterator[tuple[int, int]]:
    """Yield each string that is a whole statement, and follows something that it can document."""
    depth, statement, is_new = 0, "", True
    for kind, start, end in tokens:
        value = text[start:end]
        if kind is Comment or kind in _NOT_FOR_PEOPLE or not value.strip():
            is_new |= depth == 0 and "\n" in value
            continue
        if is_new:
            is_alone = kind is String and _ENDS_LINE.match(text, end)
            if is_alone and _DOCUMENTED_IN_PYTHON.match(statement):
                yield start, end
            statement, is_new = text[start : start + 100].partition("\n")[0].rstrip(), False
        if kind is Punctuation:
            depth = max(depth + sum(map(value.count, "([{")) - sum(map(value.count, ")]}")), 0)


def _line_before(text: str, end: int) -> str:
    return text[text.rfind("\n", 0, end) + 1 : end]
