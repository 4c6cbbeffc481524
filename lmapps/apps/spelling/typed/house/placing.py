"""Where a team's correction may stand, and how it is written without moving a line's end."""

import re

import regex
from rapidfuzz.distance import Postfix, Prefix

from lmapps.apps.spelling.prose.pieces import Piece
from lmapps.apps.spelling.typed.articles import article_for
from lmapps.apps.spelling.typed.house.table import UNSPACED
from lmapps.apps.spelling.typed.protect import protected_in
from lmapps.correct.correction import Edit
from lmapps.correct.view import FILLER, LONGEST_RUN, inside_punctuation

_IN_RUN = rf"[^\s{UNSPACED}]{{0,{LONGEST_RUN + 1}}}"
_RUN_BEFORE, _RUN_AFTER = regex.compile(f"(?r){_IN_RUN}"), regex.compile(_IN_RUN)
# The rest of a contraction, or of a word that is broken at the end of a line.
_WORD_GOES_ON = re.compile(r"['’](?![sS]\b)\w|-\r?\n")
_WORD_BEGAN = regex.compile(r"(?r)\w-\r?\n[ \t]*")
_WORD = re.compile(rf"[^\s{FILLER}]+")
_LINE_BREAK = re.compile(r"[ \t]*\r?\n[ \t]*(?:[>#/;%*]+[ \t]+)*")
_UP_TO_NEXT_WORD = re.compile(r"([.,;:!?)]*) (?=[^\W\d_])")
_ARTICLE_BEFORE = regex.compile(rf"(?r)(?<![^\s(\"“{FILLER}])([Aa]n?)[\s{FILLER}]{{1,40}}")


def is_prose(view: str, start: int, end: int) -> bool:
    """Whether a stretch is whole words, and no part of a longer address or identifier."""
    if _WORD_GOES_ON.match(view, end) or _WORD_BEGAN.match(view, 0, start):
        return False
    before, after = _RUN_BEFORE.match(view, 0, start), _RUN_AFTER.match(view, end)
    assert before and after
    is_odd_itself = any(map(protected_in, view[start:end].split()))  # as k8s and Node.js are
    for run in re.compile(r"\S+").finditer(view, before.start(), after.end()):
        if len(run[0]) - run[0].count(FILLER) > LONGEST_RUN:
            return False
        for low, high, _ in protected_in(run[0]):
            low, high = inside_punctuation(run[0][low:high], run.start() + low)
            is_named = start <= low and high <= end and is_odd_itself
            if low < end and start < high and not is_named:
                return False
    return True


def edit_for(piece: Piece, start: int, end: int, right: str) -> Edit | None:
    """Return None if writing `right` would swallow markup or a line break."""
    if is_plain(piece, start, end):
        return Edit(start, end, right, 1.0)
    # Only the words that differ are touched, so the markup and the break may lie outside them.
    words, new = list(_WORD.finditer(piece.view, start, end)), right.split()
    old, spare = [word[0] for word in words], min(len(words), len(new)) - 1
    head = min(Prefix.similarity(old, new), spare)
    tail = min(Postfix.similarity(old, new), spare - head)
    start, end, new = words[head].start(), words[-1 - tail].end(), new[head : len(new) - tail]
    if is_plain(piece, start, end):
        return Edit(start, end, " ".join(new), 1.0)
    gap = _LINE_BREAK.search(piece.text, start, end)
    if not (gap and is_plain(piece, start, gap.start()) and is_plain(piece, gap.end(), end)):
        return None
    if len(new) > 1:
        above = min(len(piece.text[start : gap.start()].split()), len(new) - 1)
        lower = " ".join(new[above:])
        is_safe = lower[0].isalpha()  # a mark or a number could begin a list
        return Edit(start, end, " ".join(new[:above]) + gap[0] + lower, 1.0) if is_safe else None
    rest = _UP_TO_NEXT_WORD.match(piece.view, end)
    if not (rest and is_plain(piece, *rest.span())):
        return None
    return Edit(start, rest.end(), new[0] + rest[1] + gap[0], 1.0)


def article_before(view: str, start: int, right: str) -> Edit | None:
    """Return the *a* or *an* before `start` as `right` needs it, which may be as it is."""
    found, first = _ARTICLE_BEFORE.match(view, 0, start), right.split()[0]
    # With a capital, a word is trusted though no list has it.
    needed = article_for(first.capitalize() if first.islower() else first, first[1:2] == "-")
    if not (found and needed) or (found[1] == "A" and not opens_sentence(view, found.start())):
        return None
    return Edit(*found.span(1), found[1][0] + needed[1:], 1.0)


def opens_sentence(view: str, start: int) -> bool:
    before = view[max(start - LONGEST_RUN, 0) : start].rstrip(f" \t\"“‘'([*_#-{FILLER}")
    is_paragraph = before.replace("\r", "").endswith("\n\n") or "\u2029" in before[-3:]
    return is_paragraph or before.rstrip()[-1:] in ".!?"


def is_plain(piece: Piece, start: int, end: int) -> bool:
    written = piece.text[start:end]
    return written == piece.view[start:end] and "\n" not in written
