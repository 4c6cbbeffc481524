"""Hide what the writer has marked as not to be checked."""

import re

from lmapps.apps.spelling.prose.markup import PLAIN
from lmapps.correct.view import as_code, stand_in

_MARKDOWN_COMMENT = r"(?<!`)(?:<!--|\[//]: *#)"
# In any other markup, the words count wherever they stand.
_COMMENT_OPENERS = {
    "markdown": _MARKDOWN_COMMENT,
    "mdx": rf"(?:{_MARKDOWN_COMMENT}|(?<!`)\{{ */\*)",
    "quarto": _MARKDOWN_COMMENT,
    "notebook": _MARKDOWN_COMMENT,
    "asciidoc": "//",
    "html": "<!--",
    "latex": "%",
    "rst": r"\.\. ",
}
_FENCE = r"|^ {0,3}(?P<fence>```)[^`\n]*$"
_BACKTICKS = re.compile(r"(?<![`\w])(`{1,2})[^`'\s](?:[^`\n]{0,200}\n)?[^`\n]{0,200}\1")


class Exemptions:
    """Follows `lmapps:` comments through the pieces of one document.

    Plain text is often Markdown in all but name, so its code in backticks is exempt too.
    """

    def __init__(self, markup: str) -> None:
        self.is_plain = markup == PLAIN
        self.is_notebook = markup == "notebook"
        opener = _COMMENT_OPENERS.get(markup)
        lead = f"{opener}[^\n>]{{0,200}}?" if opener else ""
        marker = lead + r"lmapps: ?(?P<word>ignore|off|on)\b"
        self._markers = re.compile(marker + _FENCE * self.is_plain, re.M)
        self._is_off = self._is_fenced = False

    def apply(self, text: str, view: str) -> str:
        """Return `view` without the exempt lines of `text`."""
        hidden, at = [], 0
        has_markers = "lmapps:" in text or (self.is_plain and "```" in text)
        if has_markers and self.is_notebook:
            # A cell's lines need not be the file's.
            text = text.replace("\\n", " \n").replace('"source"', '"source\n')
        for marker in self._markers.finditer(text) if has_markers else ():
            if marker.start() >= at:
                is_hiding = self._is_off or self._is_fenced
                start = at if is_hiding else text.rfind("\n", 0, marker.start()) + 1
                at = text.find("\n", marker.end()) % (len(text) + 1)
                hidden.append((start, at))
            if marker["word"] is None:
                self._is_fenced = not self._is_fenced
            elif marker["word"] != "ignore":
                self._is_off = marker["word"] == "off"
        if self._is_off or self._is_fenced:
            hidden.append((at, len(text)))
        view = as_code(view, hidden)
        if self.is_plain and "`" in view:
            return _BACKTICKS.sub(lambda code: stand_in(len(code[0])), view)
        return view
