"""reStructuredText, with Sphinx's directives and roles. All is prose unless known to be code.

This is a scanner because docutils reports no columns, and tree-sitter-rst leaves directives and
tables unparsed and takes quadratic time over unpaired backquotes.
"""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate

from lmapps.apps.spelling.prose.markup.rst.tables import grid_cells, simple_cells
from lmapps.apps.spelling.prose.markup.scanning import (
    SAMPLE_LENGTH,
    Scanner,
    is_program,
    is_running_text,
)
from lmapps.apps.spelling.prose.markup.segments import Kind, Segment
from lmapps.correct.view import Span

# Extensions name their directives after the standard ones, so a part of a name is enough.
CODE_DIRECTIVE = re.compile(
    r"code|literal|math|doctest|toctree|summary|graph\b|graphviz|diag|uml|mermaid|plot|tikz|python"
    r"|jupyter|console|prompt|terminal|shell|program-|command-|output|snippet|json|yaml|sql|jinja"
    r"|^test|^(?:raw|index|meta|include|highlight|productionlist|tabularcolumns|role|unicode|date"
    r"|bibliography|ditaa|aafig|http-example|\w+author)$"
)
NOT_CODE_DIRECTIVES = {"opcode", "paragraph"}
# What follows the `::` of these is prose.
TEXT_DIRECTIVES = {
    *("attention", "caution", "danger", "error", "hint", "important", "note", "tip", "warning"),
    *("seealso", "todo", "admonition", "topic", "sidebar", "rubric", "centered", "contents"),
    *("epigraph", "highlights", "pull-quote", "compound", "header", "footer", "title", "replace"),
    *("table", "list-table", "csv-table", "tab", "tab-item", "group-tab", "dropdown", "card"),
    *("versionadded", "versionchanged", "versionremoved", "deprecated", "grid-item-card"),
}
# What follows the `::` of these is a signature, a path or a condition, but their content is prose.
OBJECT_DIRECTIVE = re.compile(
    r":|^auto|(?:function|method|class|attribute|property|exception|data|module|decorator|option"
    r"|var|variable|member|type|macro|command|object|describe|confval|program|figure|image|only"
    r"|ifconfig|container|glossary)$"
)
TEXT_OPTIONS = {"caption", "alt", "synopsis", "subtitle", "title", "header"}
CODE_FIELDS = {"type", "rtype", "vartype", "ytype", "kwtype", "meta", "default"}
TEXT_ROLES = {
    *("emphasis", "strong", "title-reference", "title", "t", "dfn", "abbr", "guilabel"),
    *("menuselection", "term"),
}
LINK_ROLES = {"ref", "doc", "numref", "download", "any"}
LITERAL_ROLE = re.compile(r"math|code|literal|raw|samp|file|kbd|regexp|expr")
ROOM_FOR_A_FIX = 3  # the letters by which a heading may grow

_ADORNMENT = r"(?P<rule>[!-/:-@\[-`{-~])(?P=rule)"
_FIELD = r":(?P<field_name>[^\s:`](?:[^:`\n]|:(?=[^\s`]))*+):(?=\s)[ \t]*"
_OPTION = r"--?\w[\w-]*(?:[ =](?:[\w-]+|<[^>\n]*>))?"
# The last group that matches names the kind of block. With none, it is a paragraph.
_BLOCK = re.compile(
    rf"""\s*+(?P<paragraph>)(?:
    (?=[a-zA-Z]+[ ])  # the commonest start, tried first
    |\.\.[ \t]+(?:\|[^|\n]+\|[ ]+)?(?P<name>\w[\w.+-]*(?::[\w.+-]+)*)[ ]?::(?=\s)(?P<directive>)
    |(?:\.\.[ ]+\[[^\]\s]+]|{_OPTION}(?:,[ ]{_OPTION})*[ ]|\|)[ \t]+(?P<hanging>)
    |(?:\.\.|__)(?=\s)(?P<comment>)
    |>>>(?=\s)(?P<doctest>)
    |\+[-=][-=+]+[ ]*(?:\n[ \t]*[|+].*)+(?P<grid>)
    |=+(?:[ ]+=+)+[ ]*$(?P<simple>)
    |{_ADORNMENT}{{2,}}[ \t]*$(?P<adornment>)
    |(?:[-*+•‣⁃]|\(?(?:\d+|\#|[a-zA-Z]|[ivx]+|[IVX]+)[.)])(?:[ \t]+|$)(?P<item>)
    |{_FIELD}(?P<field>)
    |)""",
    re.X | re.M,
)
_UNDERLINE = re.compile(rf"\n[ \t]*({_ADORNMENT}+)[ \t]*$", re.M)
_DIRECTIVE_OPTION = re.compile(rf"\s*{_FIELD}")
_TO_BLANK_LINE = re.compile(r".*(?:\n[ \t]*\S.*)*")
_NEXT_INDENT = re.compile(r"\n([ \t]*)\S")
_SPACES = re.compile(r"\s*")
_QUOTED_LITERAL = re.compile(r"\s*\n[ \t]*([>$%#!]).*(?:\n[ \t]*\1.*)*")
_TITLED_ENTRY = re.compile(r"\n[ \t]++([^<\n]+)<")
_LAST_BORDER = re.compile(r"\n[ \t]*=+(?: +=+)+ *(?=\n\s*?(?:\n|\Z))")

_QUOTED = r"(?=\S)(?:[^`\\]|\\.)++(?<=\S)"
_ROLE = r"[a-zA-Z][\w.+:-]{0,60}"
# Each choice starts with a fixed character, which lets the search skip ahead.
_INLINE = re.compile(
    rf"""``.+?```*(?P<code>)
    |:(?P<role>{_ROLE}):`(?P<role_text>(?:[^`\\]|\\.)++)`
    |`(?<!\w`)(?P<quoted>{_QUOTED})`(?P<suffix>__?|:{_ROLE}:|)
    |_`(?P<target>{_QUOTED})`
    |_(?<=[^\W_]_)_?(?![^\s.,;:!?)\]'"*-])(?P<reference>)
    |\*(?<![\w*]\*)\*?(?P<emphasis>[^\s*][^*]*+)(?<=\S)\*\*?
    |\|(?<!\w\|)[^\s|][^|]*+(?<=\S)\|_{{0,2}}(?P<substitution>)
    |\[[\w\#*.-]+]_(?P<footnote>)
    |\\(?:\s|(?P<escaped>.))""",
    re.X | re.S,
)
_REFERENCE_NAME = re.compile(r"[\w.+-]*")  # matched backwards from the underscore
_NAMED_TARGET = re.compile(r"[:_] +`?([^`:\n]+)`?_ *$")


def segments(text: str) -> list[Segment]:
    return _Document(text).read()


def _indent(width: int) -> str:
    return rf"(?: {{8}}| {{0,7}}\t){{{width // 8}}} {{{width % 8}}}"


@lru_cache(256)
def _lines_at(column: int) -> re.Pattern[str]:
    """The rest of a line, and the lines right after it that start at `column`."""
    return re.compile(rf".*(?:\n{_indent(column)}(?!\.\. )\S.*)*")


@lru_cache(256)
def _lines_beyond(column: int) -> re.Pattern[str]:
    """The rest of a line, and the block after it that is indented past `column`."""
    return re.compile(rf".*(?:\n(?:[ \t]*+\n)*+{_indent(column)}[ \t].*)*")


def _normal(name: str) -> str:
    return " ".join(name.lower().split())


class _Document(Scanner):
    """Each kind of block has a method, which reads it and returns where to go on."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._referred_to: set[str] = set()
        self._names: list[Span] = []
        """Headings and link texts, by which a reference may call them."""
        self._glossary_end = self._glossary_column = 0

    def read(self) -> list[Segment]:
        self._blocks()
        for start, end in self._names:
            if _normal(self.text[start:end]) in self._referred_to:
                self.add(Kind.NAMED, start, end)
        return self.found

    def _blocks(self) -> None:
        at, text = 0, self.text
        while (block := _BLOCK.match(text, at)) and (start := block.start(1)) < len(text):
            at = block.end()
            match block.lastgroup:
                case "paragraph":
                    at = self._paragraph(start, self._column(start))
                case "directive":
                    at = self._directive(block["name"].lower(), self._column(start), at)
                case "field":
                    at = self._field(block)
                case "hanging":
                    at = self._hanging(at, self._column(start))
                case "comment":
                    at = self._comment(start)
                case "doctest":
                    at = self.end_of(_TO_BLANK_LINE, start)
                case "grid":
                    for cell in grid_cells(text, start, at):
                        self._cell(cell)
                    self.add(Kind.FITTED, start, at)
                case "simple":
                    at = self._simple_table(start, at)

    def _column(self, at: int) -> int:
        return len(self.text[self.text.rfind("\n", 0, at) + 1 : at].expandtabs())

    def _paragraph(self, start: int, column: int) -> int:
        text = self.text
        first_end = self.line_end(start)
        if underline := _UNDERLINE.match(text, first_end):
            self._text(start, first_end)
            self._names.append((start, first_end))
            self.add(Kind.HEADING, start, first_end)
            width = len(text[start:first_end].rstrip()) + column
            if underline.end(1) - first_end - 1 < width + ROOM_FOR_A_FIX:
                self.add(Kind.FITTED, start, first_end)
            return underline.end()
        end = self.end_of(_lines_at(column), start)
        if start < self._glossary_end and column == self._glossary_column:
            self.add(Kind.NAMED, start, end)
        shown = text[start:end].rstrip()
        if not shown.endswith("::"):
            self._text(start, end)
            return end
        self._text(start, start + len(shown) - 1)
        literal_end = self.end_of(_lines_beyond(column), end)
        return literal_end if literal_end > end else self.end_of(_QUOTED_LITERAL, end)

    def _hanging(self, start: int, marker_column: int) -> int:
        """Read a paragraph whose later lines need not line up with its first."""
        below = _NEXT_INDENT.match(self.text, self.line_end(start))
        column = len(below[1].expandtabs()) if below else 0
        return self._paragraph(start, max(column, marker_column + 1))

    def _field(self, field: re.Match[str]) -> int:
        name, column = field["field_name"], self._column(field.start(1))
        if name[0].isupper():  # Sphinx's own fields are lower-case, and name parameters
            self._text(*field.span("field_name"))
        if name.split()[0] in CODE_FIELDS:
            return self.end_of(_lines_beyond(column), field.end())
        return self._hanging(field.end(), column)

    def _comment(self, start: int) -> int:
        line = self.text[start : self.line_end(start)]
        if line.rstrip() == ".." and not _NEXT_INDENT.match(self.text, start + len(line)):
            return start + len(line)  # an empty comment takes no block with it
        if target := line.rstrip().endswith("_") and _NAMED_TARGET.search(line[-SAMPLE_LENGTH:]):
            self._referred_to.add(_normal(target[1]))
        return self.end_of(_lines_beyond(self._column(start)), start)

    def _directive(self, name: str, column: int, start: int) -> int:
        text, body = self.text, _lines_beyond(column)
        argument_end = self._argument_end(start, column)
        at = self._options(argument_end, column)
        is_code = CODE_DIRECTIVE.search(name) is not None and name not in NOT_CODE_DIRECTIVES
        if name in TEXT_DIRECTIVES:
            if at == argument_end:
                return self._content(start, column)
            self._text(start, argument_end)
        elif name == "glossary":
            self._glossary_end = self.end_of(body, at)
            self._glossary_column = self._column(self.end_of(_SPACES, at))
        elif name == "toctree":
            for entry in _TITLED_ENTRY.finditer(text, at, self.end_of(body, at)):
                self._text(*entry.span(1))
        elif not (is_code or OBJECT_DIRECTIVE.search(name)):
            line_end = self.line_end(start)
            if is_running_text(text[start:line_end]):
                self._text(start, line_end)
            at = at if at > argument_end else line_end  # its content may start on the next line
            content = self.end_of(_SPACES, at)
            is_code = is_program(text[content : content + SAMPLE_LENGTH].partition("\n\n")[0])
        return self.end_of(body, at) if is_code else at

    def _content(self, at: int, column: int) -> int:
        """Read the part of a directive's content that starts on its first line."""
        start = self.end_of(_SPACES, at)
        return self._hanging(start, column) if start < self.line_end(at) else at

    def _argument_end(self, start: int, column: int) -> int:
        at = self.line_end(start)
        while self._is_indented_below(at, column) and not _DIRECTIVE_OPTION.match(self.text, at):
            at = self.line_end(at + 1)
        return at

    def _is_indented_below(self, line_end: int, column: int) -> bool:
        below = _NEXT_INDENT.match(self.text, line_end)
        return below is not None and len(below[1].expandtabs()) > column

    def _options(self, at: int, column: int) -> int:
        while self._is_indented_below(at, column) and (
            option := _DIRECTIVE_OPTION.match(self.text, at)
        ):
            if " " in option["field_name"]:  # such as `:param x:`, with no blank line before it
                break
            at = self._argument_end(option.end(), self._column(option.start("field_name") - 1))
            if option["field_name"] in TEXT_OPTIONS:
                self._text(option.end(), at)
        return at

    @cached_property
    def _table_ends(self) -> list[int]:
        return [border.end() for border in _LAST_BORDER.finditer(self.text)]

    def _simple_table(self, start: int, border_end: int) -> int:
        closing = bisect_left(self._table_ends, border_end)
        if closing == len(self._table_ends):
            return border_end
        end = self._table_ends[closing]
        last_column = self._column(self.text.rindex(" =", start, border_end) + 1)
        for cell in simple_cells(self.text, start, end):
            self._cell(cell)
            if self._column(cell[0][0]) < last_column:  # the last column has no right edge
                self.found += (Segment(Kind.FITTED, *line) for line in cell)
        return end

    def _cell(self, lines: list[Span]) -> None:
        """Read a cell as a document, and put what is found back in its place in the table."""
        cell = _Document("\n".join(self.text[start:end] for start, end in lines))
        cell._referred_to = self._referred_to
        starts = [0, *accumulate(end - start + 1 for start, end in lines)]
        for kind, start, end in cell.read():
            line = bisect_right(starts, start) - 1
            while line < len(lines) and (starts[line] < end or starts[line] <= start):
                left, right = lines[line]
                shift = left - starts[line]
                if max(start + shift, left) < right:
                    self.add(kind, max(start + shift, left), min(end + shift, right))
                line += 1
        for _, right in lines:  # the next words in the file are another cell's
            self.add(Kind.BREAK, right - (self.text[right - 1] == " "))

    def _text(self, start: int, end: int) -> None:
        self._inline(start, end)
        self.add(Kind.BREAK, end)

    def _inline(self, at: int, end: int) -> None:
        for markup in _INLINE.finditer(self.text, at, end):
            start = markup.start()
            self.show(at, start)
            match markup.lastgroup:
                case "code" | "substitution":
                    self.add(Kind.CODE, start)
                case "role_text":
                    self._interpreted(markup["role"], *markup.span("role_text"))
                case "suffix":
                    self._interpreted(markup["suffix"].strip(":"), *markup.span("quoted"))
                case "emphasis":
                    self._inline(*markup.span("emphasis"))
                case "escaped":
                    self.show(*markup.span("escaped"))
                case "target":
                    self._named(*markup.span("target"))
                case "reference":
                    name = _REFERENCE_NAME.findall(self.text[at:start][::-1][:SAMPLE_LENGTH])[0]
                    self._referred_to.add(name[::-1].lower())
                    self.add(Kind.NAMED, start - len(name), start)
            at = markup.end()
        self.show(at, end)

    def _named(self, start: int, end: int) -> None:
        self.show(start, end)
        self.add(Kind.NAMED, start, end)
        self._referred_to.add(_normal(self.text[start:end]))

    def _interpreted(self, role: str, start: int, end: int) -> None:
        """Read the text in backquotes. A hyperlink's `role` is its underscores."""
        role = role.rpartition(":")[2]
        content = self.text[start:end]
        title, bracket, target = content.rpartition("<")
        if bracket and content.endswith(">") and role and not LITERAL_ROLE.search(role):
            title = title.rstrip()
            self._referred_to.add(_normal(target.rstrip("_>")))
            is_link = role in LINK_ROLES or role in TEXT_ROLES or role[0] == "_"
            if title and (is_link or is_running_text(title)):
                self._inline(start, start + len(title))
                if role == "_":
                    self._names.append((start, start + len(title)))
                return
        elif role in ("_", "term"):
            self._named(start, end)
            return
        elif role in TEXT_ROLES or role == "__":
            self.show(start, end)
            return
        self.add(Kind.CODE, start)
