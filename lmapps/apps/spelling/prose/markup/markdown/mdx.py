"""MDX: Markdown with JavaScript's imports, exports, expressions and JSX tags."""

import re
from collections.abc import Iterator

from lmapps.apps.spelling.prose.markup import html
from lmapps.apps.spelling.prose.markup.markdown import commonmark
from lmapps.apps.spelling.prose.markup.markdown.blocks import as_commonmark
from lmapps.apps.spelling.prose.markup.masks import BREAK, CODE, HIDDEN, blank, masked
from lmapps.apps.spelling.prose.markup.segments import Segment
from lmapps.correct.view import overwrite

_OPENING = re.compile(
    r"\\.|`(?<!``)(?P<ticks>`*+)(?:[^`\n]++|\n(?![ \t\r]*\n))++`(?P=ticks)|<!--(?s:.*?)(?:-->|\Z)"
    r"|\{(?P<expression>)"
    r"|<(?P<tag>/?(?:[A-Za-z_$][\w$.-]*+(?=[\s/>])|(?=>)))"
    r"|\n(?P<module>(?:import|export)(?=[ {*]))"
)
_MODULE = re.compile(
    r"""import(?: ?[{*'"]| [\w$]+(?:,| from\b))"""
    r"|export(?: ?[{*]| (?:const|let|var|default|function|async|class)\b)"
)
_JAVASCRIPT = re.compile(
    # After a letter, a quotation mark is an apostrophe in the text of a JSX element.
    r"""[{}]|"(?:[^"\\\n]|\\.)*+"|'(?<!\w')(?:[^'\\\n]|\\.)*+'|`(?s:[^`\\]|\\.)*+`"""
    r"|/\*(?s:(?!/\*).)*?\*/|//(?<=\s//).*|\n(?=[ \t\r]*\n(?![ \t\r\n)\]]))"
)
_IN_TAG = re.compile(r"""(?:[\w\s:.=/$-]++|"[^"]*+"|'[^']*+')*+(?:(?P<end>>)|\{)""")
_CODE_ELEMENTS = html.INLINE_CODE | html.BLOCK_CODE | {"CodeBlock", "Code"}
_LINE_END = re.compile(r"[ \t\r]*+(?:\n|\Z)")
_INDENT = re.compile(r"(\r?\n)([ \t]++)(?=\S)")


def segments(text: str) -> Iterator[Segment]:
    scanner = _Scanner("\n" + as_commonmark(text, hides_listings=True))
    # Indentation is not code. At the end of the line before, it leaves all offsets as they are.
    source = _INDENT.sub(r"\2\1", overwrite(scanner.text, scanner.masks()))[1:]
    yield from commonmark.parsed(source)
    for start, end in scanner.attributes:
        yield from html.descriptions(text, start - 1, end - 1)


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.attributes: list[tuple[int, int]] = []
        """The parts of tags that are not expressions."""
        self._unclosed: set[int] = set()
        """Braces that were followed to the end in vain. Once is enough."""
        self._never_closed: set[str] = set()
        """Likewise, the names of elements."""

    def masks(self) -> Iterator[tuple[int, int, str]]:
        at = 0
        while opening := _OPENING.search(self.text, at):
            start, at = opening.span()
            if found := self._javascript(opening):
                at, mask = found
                code = self.text[start:at]
                is_block = mask == BREAK and self._is_alone(start, at)
                yield start, at, blank(code) if is_block else masked(code, mask)

    def _javascript(self, opening: re.Match[str]) -> tuple[int, str] | None:
        """Return where the code at `opening` ends, and the mask that it leaves."""
        start = opening.start()
        if opening.lastgroup == "module" and _MODULE.match(self.text, start + 1):
            return self._end_of_code(start + 1) or opening.end(), BREAK
        if opening.lastgroup == "expression" and (end := self._end_of_code(start)):
            if self.text.startswith("{#", start):
                return None  # a heading's identifier
            is_silent = self.text[start + 1 : end - 1].strip(" '\"")[:2] in ("", "/*")
            return end, HIDDEN if is_silent else CODE
        if opening.lastgroup == "tag" and (end := self._end_of_tag(opening.end())):
            return self._element(opening["tag"], start, end)
        return None

    def _element(self, tag: str, start: int, end: int) -> tuple[int, str]:
        name, is_empty = tag.lstrip("/"), self.text[end - 2] == "/"
        if tag in _CODE_ELEMENTS and not is_empty and tag not in self._never_closed:
            closing = self.text.find(f"</{tag}>", end)
            if closing >= 0:
                return closing + len(f"</{tag}>"), CODE
            self._never_closed.add(tag)
        if name in html.INLINE:
            return end, HIDDEN
        if name.islower() or self._is_alone(start, end):
            return end, BREAK
        return end, CODE if is_empty else HIDDEN  # a component within a sentence

    def _is_alone(self, start: int, end: int) -> bool:
        before = self.text[max(start - 80, 0) : start + 1].rpartition("\n")[2]
        return not before[:-1].strip() and bool(_LINE_END.match(self.text, end))

    def _end_of_tag(self, at: int) -> int | None:
        attributes = []
        while part := _IN_TAG.match(self.text, at):
            attributes.append((at, part.end() - 1))
            if part["end"]:
                self.attributes += attributes
                return part.end()
            if (end := self._end_of_code(part.end() - 1)) is None:
                break
            at = end
        return None

    def _end_of_code(self, start: int) -> int | None:
        """An expression ends at its closing brace, and a module at a blank line outside braces."""
        if start in self._unclosed:
            return None
        is_expression, braces = self.text[start] == "{", []
        for token in _JAVASCRIPT.finditer(self.text, start):
            if token[0] == "{":
                if token.start() in self._unclosed:
                    break
                braces.append(token.start())
            elif token[0] == "}" and braces:
                braces.pop()
            if not braces and token[0] == ("}" if is_expression else "\n"):
                return token.end() if is_expression else token.start()
        self._unclosed.update(braces)
        return None if braces else len(self.text)
