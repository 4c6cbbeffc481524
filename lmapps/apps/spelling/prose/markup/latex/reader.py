"""LaTeX. All is prose unless it is known, defined or plainly seen to be something else.

This is a scanner because pylatexenc is some fifty times slower, and what an argument holds depends
on its command, which a lexer cannot tell.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from lmapps.apps.spelling.prose.markup.latex import names
from lmapps.apps.spelling.prose.markup.latex.names import GROUP, Role
from lmapps.apps.spelling.prose.markup.scanning import SAMPLE_LENGTH, Scanner
from lmapps.apps.spelling.prose.markup.segments import Kind, Segment
from lmapps.correct.view import Span

USES_SAMPLED = 6  # of an unknown environment, to tell what it holds
WORDS_TO_A_PHRASE = 8  # a command that is given phrases less often than this takes keys

_ACCENT = (
    r"""(?:["'`^~.-]|=(?=\{?[aeiouAEIOU])|(?:[cvuHkrdbt]|ss|ae|oe|aa|AE|OE|AA|[oOlLij])\b[ ]?)"""
)
_IN_PARAGRAPH = r"\n(?![ \t]*\n)"
_MATHS = rf"(?:[^$\\%\n]++|\\(?:text\w*|mbox)\{{[^{{}}]*+}}|\\(?s:.)|%.*+|{_IN_PARAGRAPH})"
_SUFFIX = r"(?:[a-z]+|-[a-z]{1,4}\b)?"  # as in $n$th and $p$-adic
# Each choice starts with a fixed character, which lets the search skip ahead.
_TOKEN = re.compile(
    rf"""\${_MATHS}++\${_SUFFIX}(?P<code>)
    |\$\${_MATHS}*+(?:\$(?!\$){_MATHS}*+)*+\$\$(?P<display>)
    |~(?P<space>)
    |\\(?:
        \((?:[^\\]++|\\[^()])*+\\\){_SUFFIX}(?P<formula>)
        |\[(?:[^\\]++|\\[^\[\]])*+\\](?P<bracketed>)
        |(?:begin[ ]*\{{(?P<begin>[^{{}}\n]*)|end[ ]*\{{(?P<end>[^{{}}\n]*))}}
        |(?:[vV]erb\*?|lstinline(?:\[[^\]\n]{{0,200}}])?|mint(?:inline)?\{{\w+}})
            (?P<fence>[^\w\s{{\[]).{{0,500}}?(?P=fence)(?P<verbatim>)
        |(?:url|path|nolinkurl)\{{[^{{}}\n]*}}(?P<address>)
        |{_ACCENT}(?P<accent>)
        |[&%$\#_](?P<escaped>)
        |(?P<command>[a-zA-Z][a-zA-Z@]*|(?s:.))\*?)
    |%.*
    |\{{\\{_ACCENT}(?P<braced_accent>)
    |\{{\\tt(?:family)?\b(?P<typewriter>)
    |\{{|}}|\$
    |--+(?P<dash>)
    |``?(?P<opening_quote>)|''(?P<closing_quote>)
    |&(?P<cell>)""",
    re.X,
)
_MARKS = {
    **dict.fromkeys(("code", "formula", "verbatim", "address"), Kind.CODE),
    **dict.fromkeys(("opening_quote", "closing_quote"), Kind.QUOTATION_MARK),
    "space": Kind.SPACE,
    "dash": Kind.DASH,
    "cell": Kind.BREAK,
}
_ROLE_MARKS = {Role.SPACE: Kind.SPACE, Role.BREAK: Kind.BREAK, Role.ELLIPSIS: Kind.ELLIPSIS}
_REST_OF_WORD = re.compile(rf"(?:\\{_ACCENT}|[^\W\d_]|[{{}}])*")

_OPTIONS = rf"\[(?:[^\[\]{{}}\n]++|{_IN_PARAGRAPH}|\[[^\[\]\n]*+]|{GROUP})*+]"
_GAP = r"[ \t]*+(?:(?:%.*+)?\n[ \t]*+)?+"
_OVERLAY = r"(?:<[\d+.,|@a-z -]{1,40}>)?"  # beamer's
_ARGUMENT = re.compile(rf"{_OVERLAY}(?:{_GAP}(?P<group>{GROUP})|(?P<options>{_OPTIONS}))")
# A group on the next line is the start of the content.
_ENVIRONMENT_ARGUMENT = re.compile(rf"{_OVERLAY}(?:[ ]?({GROUP})|{_GAP}(?P<options>{_OPTIONS}))")
_SPACED_OPTIONS = re.compile(rf"{_OVERLAY}(?:{_GAP}({_OPTIONS}))?")
_GROUP = re.compile(GROUP)
_ADDRESS = re.compile(r"\{[^{}\n]*}")  # where % starts no comment
_UNCLOSED_ARGUMENT = re.compile(r"\{.*")
_SINGLE_WORD = re.compile(r"[a-zA-Z][a-z]+(?:-[a-z]+)*")
_ONE_WORD_TITLE = re.compile(r"[A-Z][a-z]{3,}")  # options are lower-case
_TO_BLANK_LINE = re.compile(rf"(?:.++|{_IN_PARAGRAPH})*+")
_EDGE = re.compile(r"\\(begin|end)[ ]*\{([^{}\n]*)}")
_COMMAND = re.compile(r"\\([a-zA-Z]+)")
_TEXT_AMONG_FORMULAS = re.compile(
    r"\\(?:[\\%]|((?:short)?intertext|text|mbox|caption|(?:sub)?title)(?=[{\[]))|%.*"
)

_MACRO = r"\\(?:[a-zA-Z@]+|.)"
_DEFINED = rf"\s*(?:{_MACRO})?(?:\s*+(?:%.*\s*)*+(?:{GROUP}|{_OPTIONS})){{0,5}}"
# What these commands take does not follow the usual rules.
_IRREGULAR = {
    name: pattern
    for commands, source in {
        "def gdef edef xdef": rf"\s*{_MACRO}[^{{}}]{{0,80}}{GROUP}",
        "let": rf"\s*{_MACRO}\s*=?\s*{_MACRO}",
        "newcommand renewcommand providecommand newenvironment renewenvironment NewDocumentCommand"
        " NewDocumentEnvironment RenewDocumentCommand lstnewenvironment NewEnviron": _DEFINED,
        "lettrine": rf"(?:{_OPTIONS})?{GROUP}\{{\w*",  # its first word is in two pieces
        "input": r"[ ]+[\w./-]+",
        "vskip hskip kern": r"(?:[ ]*(?:[-\d.]+[ ]*[a-z]{2,5}|plus|minus)\b)*",
        "iffalse": r"(?s:.*?)(?:\\(?:fi|else)\b|\Z)",
        "makeatletter": r"(?s:.*?)(?:\\makeatother|(?=\\begin\{document})|\Z)",
        "ExplSyntaxOn": r"(?s:.*?)(?:\\ExplSyntaxOff|\Z)",
    }.items()
    for pattern in [re.compile(source)]
    for name in commands.split()
}


def segments(text: str) -> list[Segment]:
    return _Document(text).read()


class _Argument(NamedTuple):
    start: int
    end: int
    is_optional: bool


def _argument(found: re.Match[str]) -> _Argument:
    start, end = found.span(found.lastindex or 0)
    return _Argument(start + 1, end - 1, found.lastgroup == "options")


class _Document(Scanner):
    """Methods are told where their stretch of text ends, and return where to go on."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._defined = names.Definitions(self.text)
        self._phrase_counts: Counter[str] = Counter()
        self._single_words: list[tuple[str, int, Span]] = []
        """Unknown commands that have one word for an argument, which may be a term or a key."""

    def read(self) -> list[Segment]:
        self._text(0, len(self.text) - 1)
        word_counts = Counter(command for command, _, _ in self._single_words)
        for command, start, word in self._single_words:
            if word_counts[command] <= WORDS_TO_A_PHRASE * self._phrase_counts[command]:
                self.show(*word)
            else:
                self.add(Kind.CODE, start)
        return self.found

    def _text(self, at: int, end: int) -> None:
        text, search, show, add = self.text, _TOKEN.search, self.show, self.add
        while token := search(text, at, end):
            start, after = token.span()
            kind = token.lastgroup
            if kind in _MARKS:
                add(_MARKS[kind], start)
            elif kind == "command":
                after = self._command(token["command"], start, after, end)
            elif kind == "begin":
                after = self._environment(token["begin"], start, after, end)
            elif kind == "end":
                add(Kind.BREAK, start)
                if token["end"] == "document" and not self._next("end", "document", after, end):
                    after = end
            elif kind in ("display", "bracketed"):
                self._formal(start, after)
            elif kind in ("accent", "braced_accent"):
                start = self.word_start(start, at)
                after = self.end_of(_REST_OF_WORD, after, end)
                add(Kind.CODE, start)
            elif kind == "escaped":
                show(start + 1, after)
            elif kind == "typewriter":
                after = max(after, self.end_of(_GROUP, start, end))
                add(Kind.CODE, start)
            show(at, start)
            at = after
        show(at, end)

    def _apart(self, start: int, end: int) -> None:
        self.add(Kind.BREAK, start - 1)
        self._text(start, end)
        self.add(Kind.BREAK, end)

    def _formal(self, at: int, end: int) -> None:
        """Hide maths, a drawing or the preamble, but for the phrases in it."""
        self.add(Kind.CODE, at)
        while found := _TEXT_AMONG_FORMULAS.search(self.text, at, end):
            at = found.end()
            if found[1]:
                arguments, at = self._arguments(at, end, 1)
                self._titles(arguments)

    def _arguments(self, at: int, end: int, groups: int = 9) -> tuple[list[_Argument], int]:
        """Return the arguments at `at`, as far as the given number of groups, and their end."""
        arguments = []
        while groups and (found := _ARGUMENT.match(self.text, at, end)):
            at = found.end()
            arguments.append(_argument(found))
            groups -= not arguments[-1].is_optional
        return arguments, at

    def _bare(self, argument: _Argument) -> str:
        start, end, _ = argument
        return names.bare_text(self.text[start : min(end, start + SAMPLE_LENGTH)])

    def _titles(self, arguments: list[_Argument]) -> None:
        for argument in arguments:
            if names.is_text_argument(self._bare(argument)):
                self._apart(argument.start, argument.end)

    def _command(self, name: str, start: int, at: int, end: int) -> int:
        if name in _IRREGULAR and (irregular := _IRREGULAR[name].match(self.text, at, end)):
            return irregular.end()
        if name in ("item", "\\"):
            return self._item(start, at, end, has_label=name == "item")
        if name == "documentclass" and (body := self._next("begin", "document", 0, end)):
            self._formal(start, body.start())
            return max(at, body.start())
        if name in self._defined.openers:
            return self._abbreviated_formula(start, at, end)
        match role := self._defined.roles.get(name) or names.command_role(name):
            case Role.INLINE:
                return self._inline(name, at, end)
            case Role.UNKNOWN:
                return self._unknown(name, start, at, end)
            case Role.APART:
                arguments, at = self._arguments(at, end, 1)
                while self.text.startswith("{", at) and (
                    found := _ARGUMENT.match(self.text, at, end)
                ):
                    arguments.append(_argument(found))  # an author's own may take keys first
                    at = found.end()
                self._titles(arguments[:-1])
                for argument in arguments[-1:]:
                    self._apart(argument.start, argument.end)
            case Role.CODE | Role.CITATION | Role.SETTING:
                touches_word = self.text[start - 1].isalpha()
                if role is Role.CODE or (role is Role.CITATION and not touches_word):
                    self.add(Kind.CODE, start)
                return self.end_of(_UNCLOSED_ARGUMENT, self._arguments(at, end)[1], end)
            case Role.SPACE | Role.BREAK | Role.ELLIPSIS:
                self.add(_ROLE_MARKS[role], start)
        return at

    def _item(self, start: int, at: int, end: int, has_label: bool) -> int:
        self.add(Kind.BREAK, start)
        options = _SPACED_OPTIONS.match(self.text, at, end)
        assert options is not None
        if options[1] and has_label:
            self._apart(options.start(1) + 1, options.end() - 1)
        return options.end()

    def _inline(self, name: str, at: int, end: int) -> int:
        leading = names.LEADING_ARGUMENTS.get(name, 0)
        if name == "href":
            at, leading = self.end_of(_ADDRESS, at, end), 0
        arguments, at = self._arguments(at, end, leading + 1)
        if sum(not argument.is_optional for argument in arguments) > leading:
            self._text(arguments[-1].start, arguments[-1].end)
        return at

    def _unknown(self, name: str, start: int, at: int, end: int) -> int:
        arguments, at = self._arguments(at, end)
        if len(arguments) == 1 and _SINGLE_WORD.fullmatch(self.text, *arguments[0][:2]):
            self._single_words.append((name, start, arguments[0][:2]))
            return at
        has_text = False
        for argument in arguments:
            bare = self._bare(argument)
            is_text = names.is_text_argument(bare)
            if is_text and len(arguments) == 1:
                self._phrase_counts[name] += 1
            # One that holds only commands is left to them.
            has_commands = "\\" in self.text[argument.start : argument.end]
            is_wrapper = has_commands and not bare.strip(" \n.,")
            if is_text or (is_wrapper and not argument.is_optional):
                if has_text:
                    self.add(Kind.BREAK, argument.start - 1)
                self._text(argument.start, argument.end)
                has_text = True
        if not has_text:
            self.add(Kind.CODE, start)
        return at

    def _abbreviated_formula(self, start: int, at: int, end: int) -> int:
        for command in _COMMAND.finditer(self.text, at, end):
            if command[1] in self._defined.openers:
                break
            if command[1] in self._defined.closers:
                at = command.end()
                break
        self._formal(start, at)
        return at

    @cached_property
    def _edges(self) -> dict[tuple[str, str], list[re.Match[str]]]:
        edges = defaultdict(list)
        for edge in _EDGE.finditer(self.text):
            edges[edge[1], edge[2]].append(edge)
        return edges

    def _next(self, edge: str, environment: str, at: int, end: int) -> re.Match[str] | None:
        edges = self._edges[edge, environment]
        place = bisect_left(edges, at, key=re.Match.start)
        return edges[place] if place < len(edges) and edges[place].end() <= end else None

    def _holds_prose(self, environment: str) -> bool:
        name, decided = environment.rstrip("*"), self._defined.holds_prose
        if name not in decided:
            is_prose = names.holds_prose(name)
            if is_prose is None:
                uses = self._edges["begin", environment][:USES_SAMPLED]
                bodies = (self.text[use.end() : use.end() + SAMPLE_LENGTH] for use in uses)
                is_prose = not names.are_formal([body.partition("\\end")[0] for body in bodies])
            decided[name] = is_prose
        return decided[name]

    def _environment(self, name: str, start: int, at: int, end: int) -> int:
        if self._holds_prose(name):
            self.add(Kind.BREAK, start)
            while found := _ENVIRONMENT_ARGUMENT.match(self.text, at, end):
                at = found.end()
                argument = _argument(found)
                if argument.is_optional and _ONE_WORD_TITLE.fullmatch(self.text, *argument[:2]):
                    self._apart(argument.start, argument.end)
                else:
                    self._titles([argument])
            return at
        closing = self._next("end", name, at, end)
        after = closing.end() if closing else self.end_of(_TO_BLANK_LINE, at, end)
        if names.VERBATIM_ENVIRONMENT.search(name):
            self.add(Kind.BREAK, start)
        else:
            self._formal(start, after)
        return after
