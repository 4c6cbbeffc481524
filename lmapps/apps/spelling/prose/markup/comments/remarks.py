"""The prose of comments, docstrings and commit messages.

These have no one syntax: Markdown, reStructuredText, Javadoc, Doxygen and POD are mixed with code
that was commented out. So they are read a line at a time, by the conventions that those share.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from lmapps.apps.spelling.prose.markup.segments import Kind, Segment


class Line(NamedTuple):
    """One line of a remark, after its comment marker."""

    start: int
    text: str
    indent: int

    @classmethod
    def of(cls, start: int, raw: str) -> Line:
        text = raw.lstrip()
        margin = raw[: len(raw) - len(text)]
        return cls(start + len(margin), text.rstrip(), len(margin.expandtabs(8)))

    @property
    def end(self) -> int:
        return self.start + len(self.text)


# An example that is opened by the first pattern runs to the second.
_FENCES = [
    (re.compile(opening), re.compile(closing))
    for opening, closing in (
        (r"(?:[-*] |\d\. )?```[^`]*$", r"^```"),
        (r"~~~ ?[\w,+-]*$", r"^~~~"),
        (r"[@\\](?:code|verbatim|dot)\b", r"[@\\]end\w+"),
        (r"(?i)(?:<\w+>\s*)*<pre\b", r"(?i)</pre>"),
        (r"<code\b[^>]*>(?!.*</code>)", r"</code>"),
        (r"\{@(?:code|snippet)\b[^}]*$|\{\{\{", r"^\}"),
    )
]
_EXAMPLE_TAG = re.compile(r"@(?:examples?(?:If)?|usage)\b")
_TAG = re.compile(r"@[a-z]")
_PROMPT = re.compile(r">>>|(?:\$|\w+>|In \[\d+\]:) ")
_BEFORE_EXAMPLE = re.compile(
    r"(?i)(?:examples?|usage|synopsis):$|(?!\.\. ).*::$|\.\. (?:[\w-]*code[\w-]*|math|\w*test\w*)::"
)
_SECTION = re.compile(r"[A-Z][a-z]+(?: [A-Za-z]+)?:$|\.\. ")
_BULLET = r"(?:[-*+•]|\d{1,2}[.)]|#{1,6}|=head\d|=item(?: \*)?)\s+"
_STARTS_ITEM = re.compile(_BULLET)

_TYPE = r"(?:\{.*?\}+(?=\s|$)|\[[^\]]*\])"
# These begin a line, and name things. Prose may follow them.
_LEADS = {
    "tag with a name": r"[@\\](?:t?param|arg(?:ument)?|prop(?:erty)?|throws?|exception|retval|raise"
    rf"|template|typeparam|field|option|var)\b(?:\[[\w, ]+\])?(?:\s+{_TYPE})?"
    r"(?:.{0,80}?\s[&.]*\$\w+|\s+\S+)?",
    "tag with prose": r"[@\\](?:returns?|yields?|brief|short|details?|description|summary|note"
    rf"|remarks?|warning|deprecated|todo|file(?:overview)?|pre|post|\w+Note)\b(?:\s+{_TYPE})?",
    "kernel-doc parameter": r"@\w+:",
    "tag without prose": r"[@\\](?:author|copyright|licen[cs]e|see|type(?:def)?|import\w*)\b.*",
    "other tag": rf"[@\\][a-zA-Z][\w-]+(?:\s+{_TYPE})?(?:\s+\S+|$)",
    "POD command": r"=(?!head|item)[a-z]+.*",
    "field": r":(?:r|var)?type\b.*|:[a-z]+(?: [^:`]+)?:(?!\S)",
    "directive": r"\.\. [\w:-]+::|\.\. [_\[|].*",
    "link definition": r"\[[^\]]+\]: \S+$",
    "NumPy parameter": r"[*\w]+(?:, [*\w]+)* : (?:(?=[A-Z][a-z]+ [a-z]+ )|.*)",
    "Google parameter": rf"(?:{_BULLET})?\**[a-z_]\w*(?: ?\([^()]*\))?(?::| --?)(?!\S)",
    "rule": r"[^\w\s]{3}[\W_]*$",
    "bullet": _BULLET,
}
_LEAD = re.compile("|".join(_LEADS.values()))
_DIRECTIVE = re.compile(
    r"(?:^|(?<=[#/] ))(?:(?:type|pylint|pyright|mypy|pyre|ruff|flake8|fmt|isort|yapf|pragma|cython"
    r"|distutils|go|lint|rubocop|typed|frozen_string_literal|(?:en)?coding|vim?|ex|tslint|swiftlint"
    r"|phpcs|luacheck|c[sS]pell|spell-?checker|codespell|lmapps|yaml-language-server|renovate):"
    r"|(?:noqa|nosec|nolint|NOLINT\w*|NOSONAR|noinspection|sourceMappingURL|SPDX)\b|-\*-|\+build\b"
    r"|(?:eslint|stylelint|prettier|biome|deno|cppcheck|ktlint)-[a-z]|(?:end)?region\b(?! [a-z])"
    r"|(?:eslint|[jy]\w+[lh]int|shellcheck|hadolint|istanbul|[cv]8|clang-format|ReSharper|IWYU)\s"
    r"|# ?source|export \w+$|\+[a-z][\w-]*:\w"
    # What a test expects, and what an example prints.
    r"|(?:CHECK[A-Z\d-]*|[A-Z\d-]+-(?:NEXT|LABEL|SAME|DAG|NOT)|RUN):|expected-(?:error|warn|note)"
    r"|~[\^|v]* *(?:ERROR|WARN|NOTE|HELP)|want [\"`].*[\"`]$|=> |>> ).*"
)
_MATHS = r"\$(?![\s{(])[^$\n]{1,200}(?<!\s)\$(?![\w{(])"
_INLINE = re.compile(
    rf"(?P<code>{_MATHS}"
    r"""|>>>\ [^\n]*
        |(?::[\w:]+:)?(?<![\w`])(?P<ticks>`++)(?:[^`']{1,300}(?<=\w)'(?![\w`])|[^`]{1,300}(?P=ticks))
        |\{@\w+[^{}]*\}|<(?P<element>code|tt|c|var|kbd)>.{0,300}?</(?P=element)>
        |<(?:see|\w+ref)\b[^<>]*/>|\b[CFLES]<[^<>]*>|[@\\][acp]\ \w+|\\(?:code|link|eqn)\{[^{}]*\}
        |(?<![\w+])\+\w+\+|\|\w+\||\[(?!sic)[\w:.]+\](?![(\[])|\b[0-9a-f]{7,40}\b)
    |(?P<block></?(?:p|li|[uod]l|br|t[dhr]|h\d|summary|remarks|returns|\w*param|exception)\b[^<>]*>)
    |</?(?:a|b|i|em|strong|span|see|para)\b[^<>]*>|(?<=\])(?:\([^()\s]*\)|\[[^\[\]]*\])""",
    re.VERBOSE | re.DOTALL,
)

_STRING = re.compile(r"""(?<!\w)[a-z]?(["'`]).*?\1|\s(?:#|//|/\*).*""")
_ENGLISH = re.compile(
    r"(?i)(?:^|\s)(?:the|an|of|to|that|we|it|are|be|was|by|on|which|should|will|can|but|since"
    r"|because|th[eo]se|t?here|they|you|have|does|must|would|\w+n't|this is"
    r"|(?<=[a-z] )(?:a|this)) [a-z]|[a-z]{2}[.?]$"
)
_PLAIN_WORDS = re.compile(r"(?: [A-Za-z']+,?){4}[ .]")
# A line of one of these shapes is code, unless it has the small words of a sentence.
_STATEMENTS = {
    "terminated": r".*(?:[;{\[(\\]|\w\(.*\)[:,]?|\bthen|\bdo)$|[)\]}]",
    "template": r"\{[{%#]",
    "assignment": r"(?:[\w<>\[\]*&:,]+ ){0,3}[$@*]?[\w.\[\]'\">-]+\s*(?:[-+*/|&:]?=|<-)",
    "call": r"[$\w.:>!-]+\(",
    "header": r"(?:if|elif|else|for|while|with|try|except|def|class|case)\b.*:$",
    "import": r"(?:from \S+ )?import [\w., *]+$|#\s*(?:include|define|undef|if\w*|endif)\b",
    "command": r"[a-z./][\w./-]* (?:.* )?(?:--?[a-zA-Z]|[\"']?\$[\w{(]|\| )",
    "query": r"(?:SELECT|INSERT|UPDATE|DELETE|CREATE|ALTER|DROP|FROM|WHERE|JOIN)\b",
    "setting": r"(?:- )?[a-z][\w.-]*:(?: \S+)?$",
    "string": r"\"\"[,:]",
    "conditional": r"(?:return|yield) .* if .* else ",
    "grammar rule": r"\| [^|]*$",
}
_STATEMENT = re.compile("|".join(_STATEMENTS.values()))
# A line of a paragraph could begin so too.
_BARE_STATEMENT = re.compile(
    r"(?:return|raise|del|print|echo|puts|use|using|require|package|def|export|assert) \S+$"
)
_DOCUMENTATION = re.compile(rf"`|{_MATHS}|<(?:summary|remarks|returns|exception|see|\w*param\w*)\b")
_TERM = re.compile(r"[^\W\d]\w*(?:: \S+)?")
_LONGEST_LINE = 2000


def segments(text: str, lines: Iterable[Line]) -> Iterator[Segment]:
    """Read the lines of one remark. Context runs from each to the next within a paragraph."""
    paragraph: list[tuple[int, int]] = []
    for line in _without_examples(list(lines)):
        start, end, is_apart = _prose_of(line, is_first=not paragraph)
        if is_apart or start >= end:
            yield from _paragraph(text, paragraph)
            paragraph = []
        if start < end:
            paragraph.append((start, end))
    yield from _paragraph(text, paragraph)


def _without_examples(lines: list[Line]) -> Iterator[Line]:
    """Yield the lines, with an empty one in place of each example."""
    at, previous = 0, None
    while at < len(lines):
        end = _end_of_example(lines, at, previous)
        yield lines[at] if end == at else lines[at]._replace(text="")
        previous = lines[at] if end == at and lines[at].text else previous
        at = max(end, at + 1)


def _end_of_example(lines: list[Line], at: int, previous: Line | None) -> int:
    """Return `at` if no example begins there. `previous` is the last line of prose."""
    line, later = lines[at], range(at + 1, len(lines))
    if not line.text:
        return at
    if closing := next((end for start, end in _FENCES if start.match(line.text)), None):
        if closing.search(line.text, 1):
            return at + 1
        return next((n + 1 for n in later if closing.search(lines[n].text)), len(lines))
    if _EXAMPLE_TAG.match(line.text):
        return next((n for n in later if _TAG.match(lines[n].text)), len(lines))
    if _PROMPT.match(line.text):
        return next((n for n in later if not lines[n].text), len(lines))
    if previous and line.indent > previous.indent:
        is_marked = _BEFORE_EXAMPLE.match(previous.text)
        if is_marked or _looks_like_example(lines, at, previous):
            margin = previous.indent + 1 if is_marked else line.indent
            ends = (n for n in later if lines[n].text and lines[n].indent < margin)
            return next(ends, len(lines))
    is_unfinished = line.text[-1] in ",([" and len(line.text) <= _LONGEST_LINE
    if is_unfinished and not _LEAD.match(line.text) and _is_code(line.text, is_first=False):
        return next((n for n in later if not _continues_code(lines[n], line)), len(lines))
    is_term = later and lines[at + 1].indent > line.indent and _TERM.fullmatch(line.text)
    return at + 1 if is_term and lines[at + 1].text else at


def _continues_code(line: Line, first: Line) -> bool:
    is_inside = line.text and line.indent > first.indent
    return bool(is_inside and not _ENGLISH.search(_STRING.sub('""', line.text)))


def _looks_like_example(lines: list[Line], at: int, previous: Line) -> bool:
    """People also indent lists, descriptions and the first lines of paragraphs."""
    line = lines[at]
    is_introduced = not lines[at - 1].text or previous.text.endswith(":")
    if not is_introduced or line.indent < previous.indent + 2 or _STARTS_ITEM.match(line.text):
        return False
    if _SECTION.match(previous.text) or _LEAD.match(previous.text):
        return False
    start = [each.text for each in lines[at : at + 4] if each.text and each.indent >= line.indent]
    sentences = sum(_is_sentence(_STRING.sub('""', f" {each}")) for each in start)
    return 2 * sentences < len(start)


def _is_sentence(text: str) -> bool:
    return bool(_ENGLISH.search(text) and _PLAIN_WORDS.search(text))


def _prose_of(line: Line, is_first: bool) -> tuple[int, int, bool]:
    """Return the span of a line's prose, and whether it begins a new paragraph."""
    text = line.text if len(line.text) <= _LONGEST_LINE else ""
    if directive := _DIRECTIVE.search(text):
        text = text[: directive.start()].rstrip("#/ ")
    lead = _LEAD.match(text)
    skipped = lead.end() if lead else 0
    if _is_code(text if not lead or text[0].islower() else text[skipped:].lstrip(), is_first):
        text = ""
    return line.start + skipped, line.start + len(text), bool(lead)


def _is_code(text: str, is_first: bool) -> bool:
    if _DOCUMENTATION.search(text):
        return False
    bare = _STRING.sub('""', text).removesuffix(' ""')
    is_shaped = _STATEMENT.match(bare) or (is_first and _BARE_STATEMENT.match(bare))
    return bool(is_shaped) and not _ENGLISH.search(bare)


def _paragraph(text: str, spans: list[tuple[int, int]]) -> Iterator[Segment]:
    if not spans:
        return
    start, end = spans[0][0], spans[-1][1]
    yield Segment(Kind.BREAK, start - 1)
    hidden: list[tuple[int, int]] = []
    for (_, line_end), (next_start, _) in pairwise(spans):
        line_feed = text.index("\n", line_end)
        hidden += (line_end, line_feed), (line_feed + 1, next_start)
    for found in _INLINE.finditer(text, start, end):
        hidden.append(found.span())
        if found["code"] or found["block"]:
            yield Segment(Kind.CODE if found["code"] else Kind.BREAK, found.start())
    for low, high in [*sorted(hidden), (end, end)]:
        if start < low:
            yield Segment(Kind.PROSE, start, low)
        start = max(start, high)
