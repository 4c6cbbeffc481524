"""Recognise what in typed text is not an ordinary word: addresses, identifiers and the like."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits, punctuation

import numpy as np

from lmapps.apps.spelling.typed import deliberate
from lmapps.correct.passage import Passage
from lmapps.correct.view import (
    ADDRESS,
    FILLER,
    LONGEST_RUN,
    STAND_IN,
    Span,
    as_code,
    inside_punctuation,
)
from lmapps.support.arrays import Ints
from lmapps.text.words import code_points, from_code_points

_Stretch = tuple[int, int, bool]
"""A span of a run that is protected, and whether it is code."""

# A run of non-space characters that holds one of these is code.
CODE = {
    "address": ADDRESS.pattern,
    "mention or hashtag": r"(?<!\w)[@#]\w",
    "path": rf"(?<![\w/.){FILLER}])(?:~|\.{{0,2}})/\w|[\w{FILLER}]/[\w.-]+/\w|\\",
    "file or host name": r"\w\w\.[a-z]{1,5}\b(?!')|(?<![\w.])\.[a-z]",
    "identifier": r"[^\W_]_+[^\W_]|__|\w\(\)|::|->",
    "placeholder or formula": r"[{}=|^`]|[$%][A-Za-z(]|<\w|&\w+;",
    "option": r"(?<![^\s(\[\"'])--?[A-Za-z]",
    "emoji shortcode": r"(?<!\w):[a-z][a-z\d+-]*:(?!\w)",
}
# Words in such a run give context, but are never changed.
FIXED = {
    "letters with digits": r"\d[^\W\d]|[^\W\d]\d",
    "mixed case": r"[a-z][A-Z]",
    "dotted": r"\w[.:]\w",
    "word in pieces": rf"\w[*+~&<>\[\]()@#$%´™\ufffd\x80-\x9f{FILLER}]+\w|\w€",
    "escaped apostrophe": rf"[^\W\d]{FILLER}['’]\w",
    "censored": r"(?<![\w*])\w{1,3}\*\*",
    "underscored": r"(?<!\w)_[^\W_]+\b|\b[^\W_]+_(?!\w)",
}
# These only touch their neighbours, which are judged apart from them.
DIVIDERS = {
    "dash": r"[—–]|---|(?<=[^\W\d]{2})--(?=\w)",
    "ellipsis": r"…|\.\.\.(?=\w)",
    "note mark": r"\[\^[\w-]+\]|(?<=[a-z]{6})\[[1-9]\d?\]",
    "optional plural": r"(?<=[a-z]{3})\(e?s\)",
    "punctuation before code": rf"[.,:;(](?={STAND_IN}{FILLER})",
    "name before a hyphen": r"^\W*(?=\w*[A-Z])[^\W_]+-(?=[a-z]{4,}\W*$)",
}

_IS_CODE, _IS_FIXED = (re.compile("|".join(shapes.values())).search for shapes in (CODE, FIXED))
_DIVIDER = re.compile(f"({'|'.join(DIVIDERS.values())})")

# Few runs need the recognisers. They are found by pairs of these classes of character.
_LETTER, _LOWER, _UPPER, _DIGIT, _SPACE = range(5)
_SYMBOL, _STOP, _OPEN, _HYPHEN, _APOSTROPHE, _MARKUP, _OTHER = range(5, 12)
_CLASS_OF_CODE = np.full(ord(FILLER) + 2, _LETTER, np.uint8)
for _class, _characters in {
    _OTHER: punctuation + "“”‘’«»—–…",
    _LOWER: ascii_lowercase,
    _UPPER: ascii_uppercase,
    _DIGIT: digits,
    _SYMBOL: "@#/\\_{}=|^`$%<>&*+~[´€™" + "".join(map(chr, range(0x80, 0xA0))),
    _SPACE: "".join(filter(str.isspace, map(chr, range(0x3001)))),
    _STOP: ".:)]",
    _OPEN: "(",
    _HYPHEN: "-",
    _APOSTROPHE: "'’",
    _MARKUP: FILLER,
}.items():
    _CLASS_OF_CODE[list(map(ord, _characters))] = _class
_CLASS_OF_CODE[-1] = _SYMBOL  # for all later characters, the replacement character among them
_IS_HINT = np.zeros((16, 16), np.bool_)
_IS_HINT[_SYMBOL, :] = _IS_HINT[_LOWER, _UPPER] = _IS_HINT[_OPEN, _STOP] = True
_IS_HINT[_DIGIT, :_DIGIT] = _IS_HINT[:_DIGIT, _DIGIT] = True
_IS_HINT[_STOP, :_SPACE] = _IS_HINT[:_SPACE, _OPEN] = _IS_HINT[_STOP, _STOP] = True
_IS_HINT[_SPACE:, _HYPHEN] = _IS_HINT[_MARKUP, _APOSTROPHE] = True


def typed_passage(
    view: str, text: str | None = None, begins_a_word: Callable[[str], bool] = bool
) -> Passage:
    """`begins_a_word` tells a word that is broken off from a typo before an ellipsis."""
    codes = code_points(f" {view} ")
    # Much of a view is markup, so the recognisers read it with each stretch as one FILLER.
    is_shown = codes != ord(FILLER)
    places = np.flatnonzero(np.append(True, is_shown[1:] | is_shown[:-1]))
    codes = codes.take(places)
    short = from_code_points(codes)

    code: list[Span] = []
    fixed = list(deliberate.spans(short, begins_a_word))
    for at, run_end in _odd_runs(codes):
        run = short[at:run_end]
        for start, end, is_code in [_code(run)] if len(run) > LONGEST_RUN else protected_in(run):
            (code if is_code else fixed).append((at + start, at + end))
    return Passage(text or view, as_code(view, _in_view(code, places)), _in_view(fixed, places))


def _in_view(spans: list[Span], places: Ints) -> list[Span]:
    edges = (places.take(np.array(spans, np.intp).ravel(), mode="clip") - 1).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _odd_runs(codes: Ints) -> Iterator[Span]:
    """Yield the runs that hold a hint of being more than words. `codes` has spaces at its ends."""
    classes = _CLASS_OF_CODE.take(codes, mode="clip")
    is_hint = _IS_HINT.take(classes[:-1] << 4 | classes[1:])
    is_hint[1:] |= (classes[1:-1] == _MARKUP) & (np.maximum(classes[:-2], classes[2:]) < _SPACE)
    spaces = np.flatnonzero(classes == _SPACE)
    runs = spaces.searchsorted(np.flatnonzero(is_hint), "right")
    runs = runs[np.diff(runs, prepend=0) > 0]
    return zip((spaces[runs - 1] + 1).tolist(), spaces[runs].tolist(), strict=True)


@lru_cache(1 << 14)
def protected_in(run: str) -> Sequence[_Stretch]:
    if ADDRESS.search(run):  # it may hold anything, so it is not divided
        return [_code(run)]
    found, at = [], 0
    for number, part in enumerate(_DIVIDER.split(run)):
        if number % 2 == 0 and _IS_CODE(part.strip(FILLER)):
            found.append(_code(part, at))
        elif _IS_FIXED(part) or (number % 2 and part[0] in "[("):
            found.append((at, at + len(part), False))
        at += len(part)
    return found


def _code(run: str, at: int = 0) -> _Stretch:
    return *inside_punctuation(run, at), True
