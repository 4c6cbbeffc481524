"""Recognise what is not an ordinary word: addresses, identifiers, numbers and the like.

The corrector reads a *view* of the text: a string of the same length in which markup is FILLER,
and each piece of code is a number, whose spelling tells a language model nothing.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase, digits, punctuation

import numpy as np

from lmapps.apps.spelling.typed import deliberate
from lmapps.correct.scans.words import as_words, loose_ends
from lmapps.support.arrays import Ints
from lmapps.text.words import code_points, from_code_points

Span = tuple[int, int]
_Stretch = tuple[int, int, bool]
"""A span of a run that is protected, and whether it is code."""

FILLER = "\ue000"
STAND_IN = "0"

# A run of non-space characters that holds one of these is code.
CODE = {
    "address": r"://|www\.|\w@\w",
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
_NUMBER = r"\d[.,]?\d\d|^\W*\d+(?:st|nd|rd|th|[sd])\W*$"
_EDGES = "\"'“”‘’()[],.;:!?" + FILLER
LONGEST_RUN = 200

_IS_CODE, _IS_FIXED = (re.compile("|".join(shapes.values())).search for shapes in (CODE, FIXED))
_IS_ADDRESS, _IS_NUMBER = re.compile(CODE["address"]).search, re.compile(_NUMBER).search
_DIVIDER = re.compile(f"({'|'.join(DIVIDERS.values())})")

# Few runs need the recognisers. They are found by pairs of these classes of character.
_LETTER, _LOWER, _UPPER, _DIGIT, _SPACE, _SYMBOL, _STOP, _OPEN, _HYPHEN, _MARKUP, _OTHER = range(11)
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
    _MARKUP: FILLER,
}.items():
    _CLASS_OF_CODE[list(map(ord, _characters))] = _class
_CLASS_OF_CODE[-1] = _SYMBOL  # for all later characters, the replacement character among them
_IS_HINT = np.zeros((16, 16), np.bool_)
_IS_HINT[_SYMBOL, :] = _IS_HINT[_LOWER, _UPPER] = _IS_HINT[_OPEN, _STOP] = True
_IS_HINT[_DIGIT, :_DIGIT] = _IS_HINT[:_DIGIT, _DIGIT] = True
_IS_HINT[_STOP, :_SPACE] = _IS_HINT[:_SPACE, _OPEN] = _IS_HINT[_STOP, _STOP] = True
_IS_HINT[_SPACE:, _HYPHEN] = True


class Protection:
    def __init__(
        self, is_scanned: bool = False, begins_a_word: Callable[[str], bool] = bool
    ) -> None:
        """In scanned text, nearly every odd shape is a misreading.

        `begins_a_word` tells a word that is broken off from a typo before an ellipsis.
        """
        self.is_scanned, self._begins_a_word = is_scanned, begins_a_word

    def apply(self, view: str) -> tuple[str, list[Span]]:
        """Return `view` with its code hidden, and the stretches that must not change."""
        codes = code_points(f" {view} ")
        # Much of a view is markup, so the recognisers read it with each stretch as one FILLER.
        is_shown = codes != ord(FILLER)
        places = np.flatnonzero(np.append(True, is_shown[1:] | is_shown[:-1]))
        codes = codes.take(places)
        short = from_code_points(codes)

        code: list[Span] = []
        fixed: list[Span] = []
        protected_in = _protected_in_scan if self.is_scanned else _protected_in
        for at, run_end in _odd_runs(codes, self.is_scanned):
            is_long = run_end - at > LONGEST_RUN
            run = short[at:run_end]
            for start, end, is_code in [_as_code(run)] if is_long else protected_in(run):
                (code if is_code else fixed).append((at + start, at + end))
        if not self.is_scanned:
            fixed += deliberate.spans(short, self._begins_a_word)

        code, fixed = _in_view(code, places), _in_view(fixed, places)
        view = overwrite(view, ((start, end, stand_in(end - start)) for start, end in code))
        if self.is_scanned:
            view = as_words(view)
            fixed += loose_ends(view)
        return view, fixed


def _in_view(spans: list[Span], places: Ints) -> list[Span]:
    edges = (places.take(np.array(spans, np.intp).ravel(), mode="clip") - 1).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _odd_runs(codes: Ints, with_numbers: bool) -> Iterator[Span]:
    """Yield the runs that hold a hint of being more than words. `codes` has spaces at its ends."""
    classes = _CLASS_OF_CODE.take(codes, mode="clip")
    is_hint = _IS_HINT.take(classes[:-1] << 4 | classes[1:])
    is_hint[1:] |= (classes[1:-1] == _MARKUP) & (np.maximum(classes[:-2], classes[2:]) < _SPACE)
    if with_numbers:
        is_hint |= classes[:-1] == _DIGIT
    spaces = np.flatnonzero(classes == _SPACE)
    runs = spaces.searchsorted(np.flatnonzero(is_hint), "right")
    runs = runs[np.diff(runs, prepend=0) > 0]
    return zip((spaces[runs - 1] + 1).tolist(), spaces[runs].tolist(), strict=True)


@lru_cache(1 << 14)
def _protected_in(run: str) -> Sequence[_Stretch]:
    if _IS_ADDRESS(run):  # it may hold anything, so it is not divided
        return [_as_code(run)]
    found, at = [], 0
    for number, part in enumerate(_DIVIDER.split(run)):
        if number % 2 == 0 and _IS_CODE(part.strip(FILLER)):
            found.append(_as_code(part, at))
        elif _IS_FIXED(part) or (number % 2 and part[0] in "[("):
            found.append((at, at + len(part), False))
        at += len(part)
    return found


def _protected_in_scan(run: str) -> Sequence[_Stretch]:
    if _IS_ADDRESS(run):
        return [_as_code(run)]
    return [(0, len(run), False)] if _IS_NUMBER(run) else []


def _as_code(run: str, at: int = 0) -> _Stretch:
    return at + len(run) - len(run.lstrip(_EDGES)), at + len(run.rstrip(_EDGES)), True


def stand_in(length: int) -> str:
    return STAND_IN.ljust(length, FILLER)[: max(length, 0)]


def overwrite(text: str, pieces: Iterable[tuple[int, int, str]]) -> str:
    """Replace stretches of `text`, which are given in order and do not overlap."""
    parts: list[str] = []
    at = 0
    for start, end, replacement in pieces:
        if start <= end:
            parts += text[at:start], replacement
            at = end
    return "".join([*parts, text[at:]])
