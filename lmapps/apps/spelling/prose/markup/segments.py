"""What a format's parser reports. Whatever it leaves out is invisible markup."""

from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple


class Kind(Enum):
    __hash__ = object.__hash__  # Enum's own is slow, and each segment is looked up

    PROSE = auto()
    CODE = auto()
    """It takes a word's place in its sentence."""
    SPACE = auto()
    BREAK = auto()
    """Context does not cross it. It must fall on markup or white space."""

    # Punctuation that is written as an escape, such as `&mdash;`.
    DASH = auto()
    ELLIPSIS = auto()
    QUOTATION_MARK = auto()

    # These lie over prose. A fix that would break the document is reported there, but not made.
    NAMED = auto()
    """Something else refers to it by its spelling."""
    HEADING = auto()
    """Its anchor is made from its spelling, and a link may lead there."""
    FITTED = auto()
    """Its length must not change."""
    QUOTED = auto()
    """An apostrophe would end it."""
    UNQUOTED = auto()
    """A space would end it, and an apostrophe is not allowed in it."""


class Segment(NamedTuple):
    kind: Kind
    start: int
    end: int = 0


new_segment: Callable[[tuple[Kind, int, int]], Segment] = partial(tuple.__new__, Segment)
"""For inner loops, where it is twice as quick as a named tuple's own constructor."""


def escaped(character: str, previous: str) -> Kind:
    """Return what stands for `character` where it is written as an escape, after `previous`."""
    if character.isspace():
        return Kind.SPACE
    if character in ("—", "–"):
        return Kind.DASH
    if character == "…":
        return Kind.ELLIPSIS
    if character in ('"', "“", "”", "«", "»", "„", "‘") or (
        character in ("'", "’") and not previous.isalnum()
    ):
        return Kind.QUOTATION_MARK
    return Kind.CODE  # perhaps part of a word, which must then stay as it is
