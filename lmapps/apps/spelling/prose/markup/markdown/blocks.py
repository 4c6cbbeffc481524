"""Rewrite the blocks of MkDocs, MyST, Docusaurus, VitePress and Pandoc as CommonMark.

Every pattern begins with the line feed before its line, which is quicker to find than `^`.
"""

import re
from collections.abc import Iterator

from lmapps.apps.spelling.prose.markup.masks import BREAK, around, blank, masked
from lmapps.correct.view import overwrite

# MyST directives whose argument is prose, as well as their body.
_TITLED = {
    *("admonition", "attention", "caution", "danger", "error", "hint", "important", "note"),
    *("seealso", "tip", "warning", "todo", "topic", "sidebar", "margin", "rubric", "dropdown"),
    *("card", "grid-item-card", "tab", "tab-item", "table", "list-table", "toggle", "aside"),
    *("exercise", "theorem", "lemma", "proof", "definition", "example", "remark", "corollary"),
    *("proposition", "conjecture", "algorithm"),
}
_WITH_PROSE = _TITLED | {
    *("figure", "figure-md", "epigraph", "pull-quote", "highlights", "glossary", "only", "div"),
    *("container", "grid", "grid-item", "tab-set", "tabs", "solution", "hlist", "compound"),
    *("versionadded", "versionchanged", "versionremoved", "deprecated", "function", "class"),
    *("method", "attribute", "property", "exception", "data", "option", "confval", "envvar"),
}
_LISTING = re.compile(r"code|math|raw|include|toctree|mermaid|graphviz|eval|csv|literal|^auto")

_FENCE = re.compile(
    r"\n(?P<prefix>[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?)"
    r"(?P<fence>```++(?![^`\n]*`)|~~~++|:::++)(?P<info>[^\r\n]*)"
)
_DIRECTIVE = re.compile(r"[ \t]*\{(?:\w+:)?(?P<name>[\w-]+)}[ \t]*")
_CONTAINER = re.compile(r"[ \t]*+(?:[\w.-]*+\[(?P<label>.*)].*|[\w.:-]*+[ \t]*+(?P<title>[^{]*).*)")
_OPTIONS = re.compile(
    r"(?:\r?\n[ \t>]*:[\w-]+:(?!\S)[^\r\n]*)++"
    r"|\r?\n[ \t]*---(?:\r?\n(?![ \t]*(?:---|:::|```))[^\r\n]*+)*+\r?\n[ \t]*---"
)
_INDENTED_OPTIONS = re.compile(r"\r?\n[ \t]+\w+:(?!\S)[^\r\n]*(?:\r?\n[ \t]+\S[^\r\n]*)*+")

_ADMONITION = re.compile(
    r"\n(?P<prefix>[ \t>]*+)(?:(?:!!!|\?\?\?)\+? ?(?=[\w\"].)|===[+!]{0,2} (?=\"))"
    r"[^\"\r\n]*+(?:\"(?P<title>[^\r\n]*)\")?[^\r\n]*"
)
_SLASH_BLOCK = re.compile(
    r"\n[ \t]*+///+(?: *[\w-]+(?: *\| *(?P<title>[^\r\n]*))?)?(?=[ \t]*\r?$)"
    rf"(?:{_INDENTED_OPTIONS.pattern})?",
    re.M,
)
_NO_PROSE = {
    "list of snippets": r"-+8<-+[ \t\r]*(?:\n[ \t]*[^\s`]+[ \t\r]*(?=\n)){1,100}?\n[ \t]*-+8<-+",
    "snippet": r"(?:-+8<-+|<<<) .*|\{!.*!}",
    "table of contents": r"\[\[?_?(?:TOC|toc)_?]]?",
    "MyST target": r"\([^\s()]+\)=",
    "MyST comment": r"(?<=\n)% .*",
    "MyST cell": r"\+\+\+(?: *\{.*})?",
    "import": r"""(?<=\n)import [\w*, ]*+(?:\{[^{}`]*+} from )?['"]\S+['"];?""",
}
_LINE_WITHOUT_PROSE = re.compile(
    rf"\n[ \t]*+(?=[-<{{\[(%+i])(?:{'|'.join(_NO_PROSE.values())})[ \t\r]*$", re.M
)


def as_commonmark(text: str, hides_listings: bool = False) -> str:
    text = "\n" + text
    if hides_listings or ":::" in text or "``{" in text or "`` {" in text or "~~{" in text:
        text = overwrite(text, _fences(text, hides_listings))
    if "!!!" in text or "???" in text or "===" in text:
        text = _ADMONITION.sub(_as_list_item, text)
    if "///" in text:
        text = _SLASH_BLOCK.sub(_title_only, text)
    return _LINE_WITHOUT_PROSE.sub(lambda line: blank(line[0]), text)[1:]


def _fences(text: str, hides_listings: bool) -> Iterator[tuple[int, int, str]]:
    """Take away the fences around prose, and hide the listings that the parser would not see."""
    containers: list[str] = []
    at = 0
    while line := _FENCE.search(text, at):
        fence, info, start, at = line["fence"], line["info"], line.start("fence"), line.end()
        directive, has_colons = _DIRECTIVE.match(info), fence[0] == ":"
        name = directive["name"] if directive else ""
        if containers and _closes(line, containers[-1]):
            containers.pop()
            yield start, start + len(fence), blank(fence)
        elif name in _WITH_PROSE or (has_colons and not _LISTING.search(name)):
            containers += [] if has_colons else [fence]
            if options := (_OPTIONS if directive else _INDENTED_OPTIONS).match(text, at):
                at = options.end()
            yield start, at, _heading(line, directive) + blank(text[line.end() : at])
        else:
            closers = (each for each in _FENCE.finditer(text, at) if _closes(each, fence))
            at = next((closer.end() for closer in closers), len(text))
            if has_colons or hides_listings:
                yield start, at, blank(text[start:at])


def _closes(line: re.Match[str], opener: str) -> bool:
    return line["fence"].startswith(opener) and not (line["info"] + line["prefix"]).strip(" \t>")


def _heading(line: re.Match[str], directive: re.Match[str] | None) -> str:
    """Return a container's first line, from its fence on, as a heading that holds its title."""
    fence, info = line["fence"], line["info"]
    if directive:
        start, end = directive.end(), len(info) if directive["name"] in _TITLED else 0
    elif parts := _CONTAINER.match(info):
        start, end = parts.span(parts.lastgroup or 0)
    if not info[start:end].strip(": "):
        return blank(fence + info)
    return "#".ljust(len(fence) + start) + info[start:end] + blank(info[end:])


def _as_list_item(line: re.Match[str]) -> str:
    """An admonition's body is indented by four, as is that of an item that begins so."""
    length = line.end("prefix") - line.start()
    shown = around(line, "title", BREAK) if line["title"] else masked(line[0])
    return line[0][:length] + "-   " + shown[length + 4 :]


def _title_only(line: re.Match[str]) -> str:
    if not line["title"]:
        return blank(line[0])
    before, after = line.start("title") - line.start(), line.end("title") - line.start()
    indent = line[0].index("/")
    return (line[0][:indent] + "#").ljust(before) + line["title"] + blank(line[0][after:])
