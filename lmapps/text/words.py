"""The `words` rule: where the words and sentences of raw prose are.

A word is a run of letters, digits and marks. An apostrophe or an invisible joiner continues it
when a letter or digit follows, and so does `.`, `,` or `:` inside a number. Each Chinese or
Japanese character is a word. A sentence ends at a blank line, or at a stop followed by white
space unless that stop is the period of an initial or a common abbreviation.
"""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from lmapps.support.arrays import Flags, Ints, read_only
from lmapps.support.instructions import choose, get
from lmapps.support.kernels import inline, kernel

NUMBER = "<num>"
PARAGRAPH_SEPARATOR = "\u2029"
SOFT_HYPHEN = "\xad"
GLUE = "\u034f"  # an invisible mark: part of its word, but not of its spelling
ABBREVIATIONS = (
    *("mr", "mrs", "ms", "dr", "prof", "st", "jr", "sr", "mt", "gen", "gov", "sen", "rep", "rev"),
    *("lt", "col", "sgt", "capt", "inc", "ltd", "co", "corp", "dept", "vs", "cf", "al", "fig"),
    *("vol", "pp", "approx", "ave", "jan", "feb", "aug", "sept", "oct", "nov", "dec"),
)

# Classes of character. Those from DIGIT up make words.
_UNCLASSIFIED, OTHER, SPACE, NEWLINE, PARAGRAPH, WIDE_STOP, STOP, JOINER = range(8)
IDEOGRAPH, DIGIT, LETTER, MARK = range(8, 12)
_SPECIAL_CLASSES = {
    "\n": NEWLINE,
    PARAGRAPH_SEPARATOR: PARAGRAPH,
    **dict.fromkeys(".!?…؟۔।॥։።", STOP),
    **dict.fromkeys("。！？", WIDE_STOP),
    **dict.fromkeys("'’\u200c\u200d\u2060" + SOFT_HYPHEN, JOINER),
    **dict.fromkeys("\ufe0e\ufe0f\u20e3", OTHER),  # marks that belong to emoji
}
_PERIOD, _COMMA, _COLON, _APOSTROPHE, _SPACE, _LINE_FEED, _CAPITAL_I = b".,:' \nI"
_SMALL_A, _SMALL_Z = b"az"
_CURLY_APOSTROPHE, _SOFT_HYPHEN, _GLUE = ord("’"), ord(SOFT_HYPHEN), ord(GLUE)
_TABLED = 0x10000  # text with a later character is lowered by Python
_NUMBER_CODES = np.array([ord(character) for character in NUMBER], np.uint32)
_ABBREVIATION_KEYS = np.array([int.from_bytes(word.encode()) for word in ABBREVIATIONS])


def _class_of(character: str) -> int:
    if character in _SPECIAL_CLASSES:
        return _SPECIAL_CLASSES[character]
    if character.isspace():
        return SPACE
    category = unicodedata.category(character)
    if category[0] == "L":
        unspaced = unicodedata.name(character, "").startswith(("CJK", "HIRAGANA", "KATAKANA"))
        return IDEOGRAPH if unspaced else LETTER
    return DIGIT if category == "Nd" else MARK if category[0] == "M" else OTHER


# Filled as characters are met: classifying all of Unicode would slow every start.
CLASSES = np.zeros(0x110000, np.uint8)
CLASSES[:128] = [_class_of(chr(code)) for code in range(128)]


class Words(NamedTuple):
    """The words of a text, by character offset."""

    codes: Ints
    starts: Ints
    ends: Ints
    is_number: Flags
    breaks: Ints
    """How many sentences end just before each word; one more entry is for the end of the text."""


def code_points(text: str) -> Ints:
    """Return the characters of `text` as numbers, all of them entered in CLASSES."""
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    if not text.isascii():
        beyond_ascii = codes[codes > 127]
        for code in set(beyond_ascii[CLASSES[beyond_ascii] == _UNCLASSIFIED].tolist()):
            CLASSES[code] = _class_of(chr(code))
    return read_only(codes)


def from_code_points(codes: Ints) -> str:
    return str(codes.data, "utf-32-le", "surrogatepass")


def find_words(text: str, by_line: bool = False) -> Words:
    """Find the words of `text`. With `by_line`, each line is one sentence."""
    codes = code_points(text)
    return Words(codes, *_find_words(codes, CLASSES, by_line))


def spell_out(words: Words) -> str:
    """Return the words with spaces between them, a sentence a line, and numbers as `<num>`."""
    return from_code_points(_spell_out(*words))


def spell_out_lowered(words: Words) -> bytes:
    """Like `spell_out(words).lower().encode()`, but quicker for much text, and without the GIL."""
    spelled = _spell_out(*words)
    lowered = _lowered(spelled, _small_letters())
    return lowered.tobytes() or from_code_points(spelled).lower().encode()


@cache
def _small_letters() -> Ints:
    """Return the UTF-8 of each character in lower case, with its length in the top byte.

    It is 0 for the two that a table cannot serve: Σ depends on its place, and İ becomes two.
    """
    forms = (chr(code).lower().encode("utf-8", "replace") for code in range(_TABLED))
    table = np.array([int.from_bytes(form, "little") | len(form) << 24 for form in forms], np.int32)
    table[[ord("Σ"), ord("İ")]] = 0
    return table


@kernel
def _lowered(codes: Ints, table: Ints) -> Ints:
    """Return nothing if a character is not in the table."""
    text, size = np.empty(3 * len(codes) + 3, np.uint8), np.uint32(0)
    for code in codes:
        form = table[code] if code < len(table) else 0
        if form == 0:
            return text[:0]
        for byte in range(3):
            text[np.uint32(size + byte)] = form >> 8 * byte
        size += np.uint32(form >> 24)
    return text[:size]


@inline
def _word_end(codes: Ints, classes: Ints, at: int) -> tuple[int, bool]:
    is_number = True
    while at < len(codes):
        kind = classes[get(codes, at)]
        if kind < DIGIT:
            following = classes[get(codes, at + 1)] if at + 1 < len(codes) else OTHER
            if following < DIGIT:
                break
            in_number = codes[at] == _PERIOD or codes[at] == _COMMA or codes[at] == _COLON
            if kind != JOINER and not (in_number and is_number and following == DIGIT):
                break
        is_number &= kind <= DIGIT
        at += 1
    return at, is_number


@inline
def _is_abbreviation(codes: Ints, start: int, end: int) -> bool:
    if end - start == 1:
        return bool(codes[start] != _CAPITAL_I and _SMALL_A <= codes[start] | 32 <= _SMALL_Z)
    key = 0
    for at in range(start, min(end, start + 7)):
        key = key << 8 | min(codes[at] | 32, 255)
    found = False
    for abbreviation in _ABBREVIATION_KEYS:
        found |= key == abbreviation
    return found


@inline
def _ends_sentence(codes: Ints, classes: Ints, start: int, end: int, following: int) -> bool:
    """Say whether a sentence ends between the word at `start:end` and `following`."""
    if following == end + 1 and get(codes, end) == _SPACE:
        return False
    stopped, newlines = False, 0
    for at in range(end, following):
        kind = classes[get(codes, at)]
        if kind == STOP:
            stopped |= not (
                at == end and codes[at] == _PERIOD and _is_abbreviation(codes, start, end)
            )
        is_space = SPACE <= kind <= NEWLINE
        newlines = newlines + (kind == NEWLINE) if is_space else 0
        if (stopped and is_space) or newlines == 2 or PARAGRAPH <= kind <= WIDE_STOP:
            return True
    return False


@kernel
def _find_words(codes: Ints, classes: Ints, by_line: bool) -> tuple[Ints, Ints, Flags, Ints]:
    starts = np.empty(len(codes) + 1, np.int32)
    ends = np.empty(len(codes) + 1, np.int32)
    breaks = np.empty(len(codes) + 1, np.int32)
    is_number = np.empty(len(codes) + 1, np.bool_)
    count = at = 0
    while True:
        newlines = 0
        while at < len(codes) and not IDEOGRAPH <= classes[get(codes, at)] <= LETTER:
            newlines += get(codes, at) == _LINE_FEED
            at += 1
        if by_line:
            breaks[count] = newlines
        else:
            breaks[count] = count > 0 and (
                at == len(codes)
                or _ends_sentence(codes, classes, starts[count - 1], ends[count - 1], at)
            )
        if at == len(codes):
            return starts[:count], ends[:count], is_number[:count], breaks[: count + 1]
        starts[count] = at
        if classes[codes[at]] == IDEOGRAPH:
            at, is_number[count] = at + 1, False
            while at < len(codes) and classes[codes[at]] == MARK:
                at += 1
        else:
            at, is_number[count] = _word_end(codes, classes, at)
        ends[count] = at
        count += 1


@kernel
def _spell_out(codes: Ints, starts: Ints, ends: Ints, is_number: Flags, breaks: Ints) -> Ints:
    spelled = np.empty(len(codes) + (len(_NUMBER_CODES) + 1) * len(breaks), np.uint32)
    size = 0
    for word in range(len(breaks)):
        for _ in range(breaks[word]):
            spelled[size] = _LINE_FEED
            size += 1
        if word == len(starts):
            break
        if is_number[word]:
            for code in _NUMBER_CODES:
                spelled[size] = code
                size += 1
        else:
            for at in range(starts[word], ends[word]):
                code = get(codes, at)
                spelled[np.uint64(size)] = choose(code == _CURLY_APOSTROPHE, _APOSTROPHE, code)
                size += (code != _SOFT_HYPHEN) & (code != _GLUE)
        spelled[size] = _SPACE
        size += 1
    return spelled[:size]
