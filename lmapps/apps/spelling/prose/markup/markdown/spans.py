"""Mask the inline syntax that Markdown's dialects add to CommonMark."""

import re
from collections.abc import Callable

from lmapps.apps.spelling.prose.markup.masks import BREAK, CODE, around, masked, without_maths

_Rule = tuple[re.Pattern[str], Callable[[re.Match[str]], str]]


def _hidden(pattern: str) -> _Rule:
    return re.compile(pattern), lambda match: masked(match[0])


def _replaced(pattern: str, mask: str) -> _Rule:
    return re.compile(pattern), lambda match: masked(match[0], mask)


def _unwrapped(pattern: str) -> _Rule:
    return re.compile(pattern), lambda match: around(match, "text")


_ATTRIBUTE = r"""(?:[.#][\w:.-]++|[\w-]++=(?:"[^"`\n]*+"|'[^'`\n]*+'|[^\s{}`]++))"""
# Each begins with a fixed character, which makes it quick to search for.
_RULES = {
    "role with a title": _unwrapped(
        r"\{(?<![`\w]\{)[\w:-]++}`(?P<text>[^`<>]{1,200}?)\s+<[^`<>\n]+>`"
    ),
    "role": _hidden(r"\{(?<!`\{)[\w:-]++}(?=`)"),
    "attributes": _hidden(rf"\{{(?::[^{{}}`\n]*+|[-=]\w*+| *+{_ATTRIBUTE}[^{{}}`\n]*+)}}"),
    "footnote": _hidden(r"\[\^(?:[^\s\[\]`]++](?!:)|(?<=\S..)[^\s\[\]`]++])"),
    "inline footnote": _replaced(r"\^(?=\[)", BREAK),
    "citation": _hidden(r"\[-?@[^\[\]`\n]*+](?![(\[:])"),
    "callout": _hidden(r"\[(?<=> \[)![\w |-]++][+-]?"),
    "abbreviation": _replaced(r"\*(?<![^\n]\*)\[[^\[\]`\n]++]:", BREAK),
    # The target may be defined in another file, or be an object that mkdocstrings knows.
    "object's name": _replaced(r"\[[\w.]++]\[]", CODE),
    "object's name as code": _unwrapped(r"\[(?P<text>`[^`\n]++`)]\[]"),
    "reference": _unwrapped(r"\[(?P<text>[^\[\]]{1,300}+)]\[(?!\^)[^\[\]`\n]++](?!\()"),
    "keys": _replaced(r"\+\+(?<![\w+]..)\w[\w+-]{0,60}\+\+", CODE),
    "highlight": _unwrapped(r"==(?<![\w=]..)(?P<text>\w[^=`\n]*+)(?<! )=="),
    "insertion": _unwrapped(r"\^\^(?P<text>\w[^^`\n]*+)\^\^"),
}


def without_extensions(text: str) -> str:
    text = without_maths(text)
    for pattern, replacement in _RULES.values():
        text = pattern.sub(replacement, text)
    return text
