"""A heading's anchor is made from its words, so a fix there breaks the links to it."""

import re
import unicodedata
from urllib.parse import unquote

_LINK = re.compile(
    r"#(?<![#&]#)((?:[\w%.-]|\\u)++)"  # the fragment of an address
    r"|:(?:ref|numref|any):`(?:[^`<]*<)?(?:[^`:<]*:)?([^`<>]+)"  # Sphinx can label every heading
    r"|<<([^<>,#]++)(?=[>,])|xref:([^\s\[#:]++)(?=\[)"  # AsciiDoc
)
_JSON_ESCAPE = re.compile(r"\\(?:u([\da-fA-F]{4})|[nrt]\b)")  # a notebook is seen as it is saved
_NO_PART_OF_AN_ANCHOR = re.compile(r"]\([^()]*\)|<[^<>]*>|&\w+;|:[\w-]+:|[\W\d_]")


def anchor(heading: str) -> str:
    """Return a heading's bare letters. Renderers agree on those, and differ over all else."""
    heading = _JSON_ESCAPE.sub(lambda escape: chr(int(escape[1] or "20", 16)), heading)
    return _NO_PART_OF_AN_ANCHOR.sub("", unicodedata.normalize("NFKD", heading)).lower()


def linked_anchors(text: str) -> set[str]:
    """Return the anchors that `text` may link to, in this document or another."""
    return {anchor(unquote("".join(link))) for link in set(_LINK.findall(text))}
