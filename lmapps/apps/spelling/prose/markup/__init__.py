"""Find the prose in a marked-up document. Each format is a module with `segments(text)`."""

import re
from collections.abc import Iterable
from importlib import import_module

from lmapps.apps.spelling.prose.markup import templates
from lmapps.apps.spelling.prose.markup.segments import Segment
from lmapps.apps.spelling.prose.markup.view import View, render
from lmapps.support.errors import InputError

PLAIN = "text"
SOURCE_CODE = "code"
"""Named with its language, as in `code:python`."""
FORMATS = {
    PLAIN: "",
    "markdown": "markdown.commonmark",
    "mdx": "markdown.mdx",
    "quarto": "markdown.quarto",
    "notebook": "markdown.notebook",
    "html": "html",
    "rst": "rst.reader",
    "latex": "latex.reader",
    "asciidoc": "asciidoc",
    "commit": "comments.commit",
}
"""The module that reads each. It is imported when it is first needed."""
ALIASES = {
    "txt": PLAIN,
    "md": "markdown",
    "qmd": "quarto",
    "rmd": "quarto",
    "ipynb": "notebook",
    "tex": "latex",
    "adoc": "asciidoc",
}
MAX_LENGTH = 8_000_000  # a parser needs the whole document, and many times its size in memory
MAX_NOTEBOOK_LENGTH = 100_000_000  # nearly all of it is output, which is not parsed

_WITH_FRONT_MATTER = {PLAIN, "markdown", "mdx", "quarto", "html", "rst", "asciidoc"}
_WITH_TEMPLATES = _WITH_FRONT_MATTER - {"mdx"}  # whose braces hold JavaScript
_LONE_RETURN = re.compile("\r(?!\n)")


def canonical(markup: str) -> str:
    """Return the registered name for `markup`."""
    markup = ALIASES.get(markup, markup)
    family, _, language = markup.partition(":")
    if markup not in FORMATS and not (family == SOURCE_CODE and language):
        choices = ", ".join(FORMATS)
        raise InputError(
            f"no markup is called {markup!r}; choose {choices} or {SOURCE_CODE}:LANGUAGE"
        )
    return markup


def max_length(markup: str) -> int:
    return MAX_NOTEBOOK_LENGTH if markup == "notebook" else MAX_LENGTH


def with_line_feeds(text: str) -> str:
    """Turn what parsers stumble on, a byte-order mark and lone returns, into line feeds."""
    text = "\n" + text[1:] if text.startswith("\ufeff") else text
    return _LONE_RETURN.sub("\n", text) if "\r" in text else text


def read(text: str, markup: str, is_start: bool = True) -> View:
    """Find the prose of `text`, whose lines end in line feeds. Plain text may come in parts."""
    if is_start and markup in _WITH_FRONT_MATTER:
        text = templates.without_front_matter(text)
    if markup in _WITH_TEMPLATES:
        text = templates.without_tags(text, is_html=markup == "html")
    if markup == PLAIN:
        return View(text, [])
    try:
        return render(text, _segments(text, markup))
    except RecursionError as error:
        raise InputError(f"this {markup} is nested too deeply to read") from error


def prose_view(text: str, markup: str) -> str:
    """Return a string as long as `text` that shows only its prose."""
    return read(with_line_feeds(text), markup).text


def _segments(text: str, markup: str) -> Iterable[Segment]:
    family, *language = markup.split(":", 1)
    reader = "comments.code" if family == SOURCE_CODE else FORMATS[family]
    found: Iterable[Segment] = import_module(f"{__name__}.{reader}").segments(text, *language)
    return found
