"""A heading's anchor is made from its words, so a fix there breaks links from other pages."""

import re
from collections.abc import Callable, Iterable, Set
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from lmapps.apps.spelling.prose.pieces import LINKED
from lmapps.correct.correction import Correction, Review
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile

_LONGEST_HEADING = 300
_LINK = re.compile(r"#(?<=[^\s#&]#)([\w%.-]+)|:(?:ref|any):`(?:[^`<]*<)?(?:[^`:<]*:)?([^`<>]+)")
_HEADING = re.compile(r"[ \t>]*(?:#{1,6}|={1,6})[ \t]+([^\r\n]+)|([^\r\n]+)\r?\n?[-=~^\"*+#]{3}")
_NO_PART_OF_A_NAME = re.compile(r"\]\([^)]*\)|<[^>]*>|[-_]\d+$|[\W_]")


def linked_names(paths: Iterable[str]) -> set[str]:
    """Return the names of the sections that these files link to."""
    names = set()
    for path in paths:
        with suppress(InputError, OSError):  # it is reported if it is among the files to check
            links = _LINK.findall("".join(TextFile(path).blocks()))
            names |= {_name(unquote(fragment or title)) for fragment, title in links}
    return names


def with_links_kept(review: Review, names: Callable[[], Set[str]]) -> Review:
    """`names` is asked only if a heading has a fix."""

    def checked(found: Correction) -> Correction:
        at = found.start - review.start
        reach = max(at - _LONGEST_HEADING, 0)
        start = max(review.text.rfind(end, reach, at) for end in "\r\n") + 1 or reach
        heading = _HEADING.match(review.text, start, at + _LONGEST_HEADING)
        is_renamed = _name(found.original) != _name(found.replacement)
        if heading and is_renamed and _name(heading[1] or heading[2]) in names():
            return replace(found, objection=LINKED)
        return found

    return review._replace(corrections=list(map(checked, review.corrections)))


def _name(text: str) -> str:
    """Site generators differ in what they do with spaces and marks, so compare the letters."""
    return _NO_PART_OF_A_NAME.sub("", text.strip().lower())
