"""What is different about text that was read from a page and not typed."""

import re

from lmapps.text.hyphenation import HYPHENS, broken_like
from lmapps.text.words import GLUE

# An engine may take the next line for a new paragraph, but none of those begins in lower case.
_BROKEN_WORD = re.compile(
    rf"(?<=\w)[{HYPHENS}][ \t]*\r?\n(?:[ \t]*(?=[^\W\d])|[ \t]*\r?\n[ \t]*(?=[a-z]))"
)
_LOOSE_END = re.compile(rf"\w(?=[{HYPHENS}][ \t]*\r?$)", re.M)
_NEVER_PUNCTUATION = r"[\^\\|{}<>«»■•~¢°®]"
_MISREAD_LETTERS = re.compile(
    rf"(?<=[^\W\d])(?:[!?()\[\]*&%$£#=+_]|{_NEVER_PUNCTUATION}){{1,3}}(?=[a-z])"
    rf"|(?<=[^\W\d]){_NEVER_PUNCTUATION}{{1,3}}|(?<!{_NEVER_PUNCTUATION}){_NEVER_PUNCTUATION}{{1,3}}(?=[a-z])"
)
_LINE_BREAK = re.compile(r"([^\w\r\n]*)(\r?\n\s*)")
_SPARE_LETTERS = 0xA000  # Yi syllables: letters without case, which no English text has
_SPARE_COUNT = 1024


def as_words(view: str) -> str:
    """Return a view in which words broken over lines are whole, and marks in words are letters."""
    view = _MISREAD_LETTERS.sub(
        lambda marks: "".join(chr(_SPARE_LETTERS + ord(m) % _SPARE_COUNT) for m in marks[0]), view
    )
    return _BROKEN_WORD.sub(lambda gap: GLUE * len(gap[0]), view)


def has_stray_marks(word: str) -> bool:
    """Say whether `as_words` made letters of any marks in this word."""
    return not word.isascii() and any(0 <= ord(m) - _SPARE_LETTERS < _SPARE_COUNT for m in word)


def loose_ends(words: str) -> list[tuple[int, int]]:
    """Find, in what `as_words` made, the ends of broken words that go on in another page."""
    return [found.span() for found in _LOOSE_END.finditer(words)]


def with_line_break(original: str, replacement: str) -> str:
    """Break `replacement` where `original` was broken, so that the lines stay as printed."""
    for gap in reversed(list(_LINE_BREAK.finditer(original))):
        before, after = (
            _LINE_BREAK.sub("", part) for part in (original[: gap.start()], original[gap.end() :])
        )
        head, tail = broken_like(replacement, before, after)
        is_between_words = head.endswith(" ") or tail.startswith(" ")
        is_kept = is_between_words or gap[1].startswith(tuple(HYPHENS))
        head, tail = head.rstrip(" "), tail.lstrip(" ")
        if is_between_words and tail.lower() == after.lower():
            tail = after  # with its capital, as in Anglo-Saxon
        replacement = head + (gap[0] if is_kept else "-" + gap[2]) + tail
    return replacement
