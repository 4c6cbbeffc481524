"""AsciiDoc, as Asciidoctor reads it. Python has no parser for it that gives positions."""

import re

from lmapps.apps.spelling.prose.markup.scanning import Scanner
from lmapps.apps.spelling.prose.markup.segments import Kind, Segment
from lmapps.correct.view import Span

CODE_STYLES = {
    *("source", "listing", "literal", "pass", "comment", "stem", "latexmath", "asciimath"),
    *("synopsis", "plantuml", "graphviz", "ditaa", "mermaid"),
}
CODE_CELL_STYLES = {"l", "m"}
LINK_MACROS = {"link", "xref", "mailto", "http", "https", "ftp", "irc", "file"}
TEXT_ATTRIBUTES = {"alt", "title", "caption"}

_LINE_END = r"[ \t]*$"
_VERBATIM_FENCE = r"-{4,}|\.{4,}|\+{4,}|/{4,}"
_OPEN_FENCE = r"={4,}|\*{4,}|_{4,}|--|[,:!]={3,}"
_MARKER = r"[ \t]*(?:\*{1,5}|-|\.{1,5}|\d+\.|[a-zA-Z]\.|[ivxIVX]+\)|<[\d.]+>|•)[ \t]+"
_BLOCK_MACRO = r"\w[\w-]*::(?:[^\s\[][^\[\n]*)?\["
# The last group that matches names the kind of block.
_BLOCK = re.compile(
    rf"""(?:[ \t]*\n)*+(?P<start>)(?:
    (?P<verbatim>{_VERBATIM_FENCE}){_LINE_END}
    |(?P<backticks>```)[^`\n]*$
    |(?P<open>{_OPEN_FENCE}){_LINE_END}
    |(?P<table>\|={{3,}}){_LINE_END}
    |//.*(?P<comment>)
    |\[(?P<attributes>.*)]{_LINE_END}
    |:!?\w[\w-]*!?:(?=\s)(?:.*[ ][\\+][ ]*\n)*.*(?P<setting>)
    |(?={_BLOCK_MACRO})(?P<macro_name>[\w-]+)[^\[]*\[(?P<macro>.*)]{_LINE_END}
    |(?:={{1,6}}|\#{{1,6}})[ \t]++(?P<heading>.*[^\s=]).*
    |\.(?P<title>\.?[^\s.].*)
    |(?:\+|'{{3,}}|<{{3,}}|[-*_]{{3}}){_LINE_END}(?P<rule>)
    |(?:{_MARKER}(?:\[[ x*]][ ])?|(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION):[ ]|>[ ])(?P<item>)
    |[ \t]+(?P<indented>)
    |(?P<paragraph>))""",
    re.X | re.M,
)
_INTERRUPTION = (
    rf"(?:{_VERBATIM_FENCE}|{_OPEN_FENCE}|\|={{3,}}|\+|\[.*]|){_LINE_END}"
    rf"|```|>[ ]|{_MARKER}|{_BLOCK_MACRO}"
)
_PARAGRAPH = re.compile(rf".*(?:\n(?:(?=[a-zA-Z]{{2,}}+[ ,])|(?!{_INTERRUPTION})).*)*", re.M)
_LITERAL = re.compile(rf".*(?:\n(?!(?:{_OPEN_FENCE}|\+|){_LINE_END}).*)*", re.M)
_TERM = re.compile(r".*?\S(?:::|;;)\s")
_UNDERLINE = re.compile(rf"\n(([-=~^+])\2+){_LINE_END}", re.M)
_STYLE = re.compile(r"\w*")
_ATTRIBUTE = re.compile(
    r"""\s*+(?:(?P<name>[\w-]+) ?= ?)?(?:"(?P<quoted>[^"]*)"|(?P<plain>[^,]*))[^,]*,?"""
)
_COLUMNS = re.compile(r'\bcols=(?:"([^"]*)|([^,\s]*))')
_COLUMN = re.compile(r"(?:(\d{1,2})\*)?[^,;a-z]*([a-z]?)[^,;]*[,;]")
_WALL = re.compile(r"\|(?<!\\\|)")
_CELL_SPECIFIER = re.compile(r"(?<!\S)(?:(\d*)(?:\.\d+)?[*+])?[<^>]?(?:\.[<^>])?([adehlms]?)\Z")
LONGEST_SPECIFIER = 16
_SPACES = re.compile(r"\s*")


def _pair(character: str, group: str) -> str:
    """Text between single marks at the edges of words, or between double marks anywhere."""
    mark = re.escape(character)
    inside = rf"(?:[^{mark}]++|(?<=[^\W_]){mark}(?=[^\W_]))++"
    return (
        rf"{mark}{mark}(?P<{group}_double>[^{mark}]++){mark}{mark}"
        rf"|{mark}(?<![^\W_]{mark})(?=\S)(?P<{group}>{inside})(?<=\S){mark}(?![^\W_])"
    )


_PAIRED = {"+": "passthrough", "*": "strong", "_": "emphasis", "#": "marked"}
_PAIRS = "|".join(_pair(*each) for each in _PAIRED.items())
# Each choice starts with a fixed character, which lets the search skip ahead.
_INLINE = re.compile(
    rf"""
    "`(?P<opening_quote>)|'`(?<!\w'`)(?P<opening_apostrophe>)
    |`(?<=\S`)["'](?!\w)(?P<closing_quote>)|`'(?<=\w`')(?P<apostrophe>)
    |``(?P<old_quotation>[^`']*+(?:'(?!')[^`']*+)*+)''(?!`)
    |``[^`]++``(?P<code_double>)|`\+[^`]*+(?<=\+)`(?P<literal>)|`[^\s`][^`]*+(?<=\S)`(?P<code>)
    |\+\+\+(?:[^+]|\+(?!\+\+))*+\+\+\+(?P<raw>)
    |\$\$[^$]++\$\$(?P<old_passthrough>)
    |{_PAIRS}
    |:(?<=[a-z]:)(?P<target>[^\s\[\]]{{0,500}}+)\[(?P<macro>(?:[^\[\]\\]|\\.|\[[^\[\]]*+])*+)]
    |://[^\s\[\]<>]*[^\s\[\]<>.,;:!?)*_](?P<address>)
    |::{{1,3}}(?!\S)(?P<term>)|;;(?!\S)(?P<other_term>)
    |<<(?P<id>[\w/.:\#{{][^<>,]*+)(?:,\s*+(?P<reference>[^<>]++))?>>
    |\(\(\((?:[^()]|\([^()]*+\))*+\)\)\)|\(\((?P<index_term>[^()]++)\)\)
    |\[\[\[?[^\[\]]++]]]?|\[[^\[\]\n]++](?=[\#*_`+][^\s.,])
    |\{{[\w:-]++}}(?P<attribute>)|&\#?\w+;(?P<entity>)
    |\n//[^\n]*|\^[^\s^]++\^|~[^\s~]++~|\\(?=[^\w\s]|_)|\+(?<=[ ]\+)(?=[ ]*(?:\n|\Z))""",
    re.X | re.S,
)
_MARKS = {
    **dict.fromkeys(("code", "code_double", "literal", "raw", "attribute", "entity"), Kind.CODE),
    **dict.fromkeys(("passthrough", "passthrough_double", "old_passthrough"), Kind.CODE),
    **dict.fromkeys(("opening_quote", "opening_apostrophe", "closing_quote"), Kind.QUOTATION_MARK),
    **dict.fromkeys(("term", "other_term"), Kind.BREAK),
}


def segments(text: str) -> list[Segment]:
    return _Document(text).read()


def _column_styles(attributes: str) -> list[str]:
    columns = _COLUMNS.search(attributes)
    specifiers = _COLUMN.findall("".join(columns.groups("")) + "," if columns else ",")
    return [style for repeats, style in specifiers for _ in range(int(repeats or 1))] or [""]


class _Document(Scanner):
    def read(self) -> list[Segment]:
        self._blocks(0, len(self.text) - 1)
        return self.found

    def _blocks(self, at: int, end: int) -> None:
        text, attributes, follows_term = self.text, "", False
        while at < end and (block := _BLOCK.match(text, at, end)):
            kind, start, at = block.lastgroup, block.start(1), block.end()
            is_code = bool(attributes) and _STYLE.findall(attributes)[0] in CODE_STYLES
            match kind:
                case "attributes":
                    attributes = attributes if block[kind][:1] in "[#" else block[kind]
                case "title":
                    self._text(*block.span(kind))
                case "heading":
                    self._heading(*block.span(kind))
                case "macro" if block["macro_name"] == "image":
                    self._attribute_list(*block.span(kind))
                    self.add(Kind.BREAK, at)
                case "verbatim" | "backticks":
                    at = self._closing(block[kind], at, end)[1]
                case "open" if is_code:
                    at = self._closing(block[kind], at, end)[1]
                case "table":
                    content_end, at = self._closing(block[kind], at, end)
                    self._table(block.end(), content_end, attributes)
                case "paragraph" | "item" | "indented":
                    is_literal = kind == "indented" and not (
                        follows_term
                        or attributes.startswith(("normal", "verse", "quote"))
                        or _TERM.match(text, at, end + 1)
                    )
                    if is_code or is_literal:
                        at = self.end_of(_LITERAL, start, end)
                    else:
                        at = self._paragraph(at, end)
                    follows_term = text[start:at].rstrip().endswith(("::", ";;"))
            if kind not in ("attributes", "title", "comment", "setting"):
                attributes = ""
            at += 1

    def _closing(self, fence: str, at: int, end: int) -> Span:
        """Return where the line that closes a block is. Without one, the block runs to `end`."""
        while (at := self.text.find("\n" + fence, at, end)) >= 0:
            line_end = self.line_end(at + 1)
            if self.text[at + 1 : line_end].rstrip() == fence:
                return at, line_end
            at = line_end
        return end, end

    def _paragraph(self, start: int, end: int) -> int:
        first_end = self.text.find("\n", start, end)
        underline = first_end > 0 and _UNDERLINE.match(self.text, first_end, end)
        if underline and abs(len(underline[1]) - len(self.text[start:first_end].rstrip())) < 2:
            self._heading(start, first_end)
            self.add(Kind.FITTED, start, first_end)
            return underline.end()
        after = self.end_of(_PARAGRAPH, start, end)
        self._text(start, after)
        return after

    def _heading(self, start: int, end: int) -> None:
        self._text(start, end)
        self.add(Kind.HEADING, start, end)

    def _table(self, at: int, end: int, attributes: str) -> None:
        styles = _column_styles(attributes)
        column, style = 0, ""
        for wall in [*(wall.start() for wall in _WALL.finditer(self.text, at, end)), end]:
            specifier = _CELL_SPECIFIER.search(self.text, max(at, wall - LONGEST_SPECIFIER), wall)
            if wall == end:
                specifier = None
            if style not in CODE_CELL_STYLES:
                self._blocks(self.end_of(_SPACES, at), specifier.start() if specifier else wall)
            style = (specifier and specifier[2]) or styles[column % len(styles)]
            column += int(specifier[1][:2]) if specifier and specifier[1] else 1
            at = wall + 1

    def _text(self, start: int, end: int) -> None:
        self._inline(start, end)
        self.add(Kind.BREAK, end)

    def _inline(self, at: int, end: int) -> None:
        text = self.text
        for markup in _INLINE.finditer(text, at, end):
            start, kind = markup.start(), markup.lastgroup
            if kind in _MARKS:
                self.add(_MARKS[kind], start)
            elif kind in ("macro", "address"):
                start = self._macro(self.word_start(start, at), markup)
            elif kind in ("id", "reference"):
                if kind == "id":
                    self.add(Kind.CODE, start)
                else:
                    self._inline(*markup.span(kind))
            elif kind == "apostrophe":
                self.show(start + 1, markup.end())
            elif kind is not None:
                self._inline(*markup.span(kind))
            self.show(at, start)
            at = markup.end()
        self.show(at, end)

    def _macro(self, start: int, macro: re.Match[str]) -> int:
        """Read a macro, and return where its name starts: a footnote's can touch a word."""
        name = self.text[start : macro.start()]
        if name.endswith("footnote") and macro["macro"] is not None:
            start = macro.start() - len("footnote")
            self.add(Kind.BREAK, start)
            self._text(*macro.span("macro"))
        elif not macro["macro"] or not (name in LINK_MACROS or name == "image"):
            if name not in ("anchor", "indexterm"):
                self.add(Kind.CODE, start)
        elif name == "image" or "=" in macro["macro"]:
            self._attribute_list(*macro.span("macro"))
        else:
            self._inline(macro.start("macro"), macro.end("macro") - macro["macro"].endswith("^"))
        return start

    def _attribute_list(self, start: int, end: int) -> None:
        """The first attribute of an image or a link is its text."""
        for attribute in _ATTRIBUTE.finditer(self.text, start, end):
            name = attribute["name"]
            if name in TEXT_ATTRIBUTES or (name is None and attribute.start() == start):
                if name is not None:
                    self.add(Kind.BREAK, attribute.start())
                self._inline(*attribute.span(attribute.lastindex or 0))
