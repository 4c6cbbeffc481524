"""Mask front matter and the code of Jinja, Liquid, Hugo, ERB and PHP, before a parser sees them.

A site's generator deals with these first, so they ignore the rules of the markup around them.
Masking keeps every offset and every line end.
"""

import json
import re

from lmapps.apps.spelling.prose.markup.masks import blank, masked
from lmapps.correct.view import FILLER, STAND_IN, overwrite

_KEY = r"""[\w"'$@-][^\n:]*:\s"""
_FRONT_MATTER = re.compile(
    # Without a key, the dashes are a rule or a title's overline.
    rf"\s*+(?:---(?:[a-z]+[ \t\r]*\n|[ \t\r]*\n(?=(?:\s|#.*)*+{_KEY}))(?s:.*?)^(?:---|\.\.\.)"
    r"|(\+\+\+|;;;)[ \t\r]*\n(?s:.*?)^\1)[ \t\r]*$",
    re.M,
)
_JSON_OPENING = re.compile(r'\s*+(?=\{\s*")')

_BLANK_LINE = r"\n[ \t\r]*\n"
_FENCE = r"\n[ \t>]*(?:```|~~~|----|\.\.\.\.)"


def _between(opener: str, closer: str, barrier: str, first: str = "") -> str:
    """A second opener ends the search too, which keeps it linear."""
    return rf"{opener}{first}(?:(?!{opener}|{barrier})(?s:.))*?{closer}"


_BLOCK_OPENER = r"(?:\{%-?|\{\{[<%])\s*"
_VERBATIM_NAME = r"[\w-]{0,30}?(?i:highlight|code|mermaid|math|katex|comment)[\w-]{0,30}+"
_VERBATIM_BLOCK = (
    rf"{_BLOCK_OPENER}(?P<name>{_VERBATIM_NAME})(?:(?!{_BLOCK_OPENER}{_VERBATIM_NAME})(?s:.))*?"
    rf"{_BLOCK_OPENER}(?:end|/\s*)(?P=name)\s*(?:-?%}}|[>%]}}}})"
)
# Tags that print nothing do not join the word beside them.
_SILENT = [
    _VERBATIM_BLOCK,
    _between(r"\{\{[<%]", "[>%]}}", _BLANK_LINE, first=r"\s*/"),
    _between(r"\{\{[<%]", r"[>%]}}(?=\w\w)", r"[>%]}}|\n"),  # it opens, as its text follows
    _between(r"\{%", "%}", _FENCE),
    _between(r"\{#(?=[\s-])", "#}", _FENCE),
    _between("<%", "%>", _FENCE, first="(?!=)"),
]
_PRINTING = [
    _between(r"\{\{[<%]", "[>%]}}", _FENCE),
    _between(r"\{\{", "}}+", f"{_BLANK_LINE}|{_FENCE}"),
    _between("<%", "%>", _FENCE),
]
_PHP_OPENER = r"<\?(?:php\b|=|\s)"
# A pattern that begins with one fixed character is much quicker to search for.
_OPENERS = [re.compile(opener) for opener in (r"\{(?:[{%]|#[\s-])", "<%", _PHP_OPENER)]
_OPENER = re.compile("|".join(opener.pattern for opener in _OPENERS))


def _tags(php: str) -> re.Pattern[str]:
    return re.compile(rf"(?P<silent>{'|'.join(_SILENT)})|{'|'.join(_PRINTING)}|{php}")


# A file of PHP need not close its last tag. Elsewhere an unclosed tag is a listing's first line.
_HTML_TAG = _tags(rf"{_PHP_OPENER}(?s:.*?)(?:\?>|\Z)")
_TAG = _tags(_between(_PHP_OPENER, r"\?>", _FENCE))
_OPENER_OR_CODE_SPAN = re.compile(rf"`(?<!``)(?P<ticks>`*+)[^`\n]++`(?P=ticks)|{_OPENER.pattern}")
_LINE_END = re.compile(r"[ \t\r]*(?:\n|\Z)")
_UNINDENTED_PARAGRAPH = re.compile(_BLANK_LINE + r"\w")


def without_front_matter(text: str) -> str:
    end = 0
    if found := _FRONT_MATTER.match(text):
        end = found.end()
    elif found := _JSON_OPENING.match(text):
        try:
            end = json.JSONDecoder().raw_decode(text, found.end())[1]
        except ValueError, RecursionError:
            return text
    return blank(text[:end]) + text[end:] if end else text


def without_tags(text: str, is_html: bool = False, stand_in: str = STAND_IN + FILLER) -> str:
    """`stand_in` is the character for a tag that prints something, and the one that pads it.

    A tag that opens in a code span must close there.
    """
    if not any(opener.search(text) for opener in _OPENERS):
        return text
    value, filler = stand_in[0], stand_in[1]

    def inline(tag: re.Match[str]) -> str:
        return masked(tag[0], filler if tag["silent"] else value, filler)

    openers, tags = (_OPENER, _HTML_TAG) if is_html else (_OPENER_OR_CODE_SPAN, _TAG)
    masks, at = [], 0
    while opener := openers.search(text, at):
        start, at = opener.span()
        if opener[0].startswith("`"):
            if _OPENER.search(text, start, at):
                masks.append((start, at, tags.sub(inline, opener[0])))
        elif (tag := tags.match(text, start)) and (is_html or not _leaves_listing(tag)):
            at = tag.end()
            masks.append((start, at, blank(tag[0]) if _is_alone(tag) else inline(tag)))
    return overwrite(text, masks)


def _indent(tag: re.Match[str]) -> str:
    """What precedes `tag` on its line, as far back as an indent may reach."""
    return tag.string[max(tag.start() - 80, 0) : tag.start()].rpartition("\n")[2]


def _leaves_listing(tag: re.Match[str]) -> bool:
    """Whether it opens in an indented block, and runs on into the prose below."""
    is_indented = _indent(tag)[:1].isspace()
    return is_indented and not tag["name"] and bool(_UNINDENTED_PARAGRAPH.search(tag[0]))


def _is_alone(tag: re.Match[str]) -> bool:
    """Whether it has its lines to itself, and is more than a value in a wrapped sentence."""
    is_value = tag[0].startswith("{{") and tag[0][2] not in "<%"
    return not (is_value or _indent(tag).strip()) and bool(_LINE_END.match(tag.string, tag.end()))
