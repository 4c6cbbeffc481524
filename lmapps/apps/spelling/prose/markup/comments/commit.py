"""A commit or tag message, as git hands it to an editor or a hook."""

import re
from collections.abc import Iterator

from lmapps.apps.spelling.prose.markup.comments import remarks
from lmapps.apps.spelling.prose.markup.comments.remarks import Line
from lmapps.apps.spelling.prose.markup.segments import Segment

# The scissors line also shows which character begins a comment.
_END = re.compile(r"^(?:(\S) -+ >8 -+\s*$|diff --git )", re.MULTILINE)
_LINE = re.compile(r"^.*", re.MULTILINE)
# Git writes these subjects, out of branches' names and other commits' subjects.
_BORROWED_SUBJECT = re.compile(
    r"(?:fixup|squash|amend)! |(?:Revert|Reapply) \""
    r"|Merge (?:branch(?:es)?|remote-tracking branch|tag|commit|pull request) "
)
_PREFIX = re.compile(r"(?:\[[^\]]*\]\s*|[\w./,*-]+(?:\([^()]*\))?!?:\s+)*")
_TRAILER = re.compile(r"(?!Note:|Warning:|BREAKING)[A-Za-z][\w-]*(?::\s| #\d)|\(cherry picked ")
_SIGNATURE = re.compile(r"[A-Za-z]+(?:-[A-Za-z]+)*-(?:[Bb]y|[Ii]d|[Tt]o|on):")
_ITEM = re.compile(r"(?:[-*+]|\d+[.)])\s")
_CODE_INDENT = 4


def segments(text: str) -> Iterator[Segment]:
    end = _END.search(text)
    comment = (end and end[1]) or "#"
    lines = [
        Line.of(line.start(), "" if line[0].startswith(comment) else line[0])
        for line in _LINE.finditer(text, 0, end.start() if end else len(text))
    ]
    written = [at for at, line in enumerate(lines) if line.text]
    if not written:
        return
    subject, body = lines[written[0]], lines[written[0] + 1 : written[-1] + 1]
    if not _BORROWED_SUBJECT.match(subject.text):
        prefix = found.end() if (found := _PREFIX.match(subject.text)) else 0
        yield from remarks.segments(text, [Line.of(subject.start + prefix, subject.text[prefix:])])
    yield from remarks.segments(text, _without_code(_without_trailers(body)))


def _without_trailers(body: list[Line]) -> list[Line]:
    last = max((at + 1 for at, line in enumerate(body) if not line.text), default=0)
    if all(_TRAILER.match(line.text) or line.indent for line in body[last:]):
        body = body[:last]
    return [line._replace(text="") if _SIGNATURE.match(line.text) else line for line in body]


def _without_code(body: list[Line]) -> Iterator[Line]:
    """What is indented is pasted code or output, unless it belongs to a list."""
    is_in_list = False
    for line in body:
        is_in_list = bool(_ITEM.match(line.text)) or (is_in_list and line.indent > 0)
        is_pasted = (line.indent >= _CODE_INDENT and not is_in_list) or line.text.startswith("> ")
        yield line._replace(text="") if is_pasted else line
