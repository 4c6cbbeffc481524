"""The lines of an ARPA file: a log probability, some words and perhaps a backoff."""

from typing import Any, NamedTuple

import numpy as np

from lmapps.lm.arpa.sections import Lines
from lmapps.lm.store.table import HIGHEST_LOG, LOG_ZERO
from lmapps.support.arrays import Floats, Ints
from lmapps.support.instructions import get
from lmapps.support.kernels import inline, kernel
from lmapps.text.fields import parse_number, split_fields
from lmapps.text.files import TextFile
from lmapps.text.vocabulary import Vocabulary

_MINUS_INFINITY = np.frombuffer(b"-infinity", np.uint8)
_LOWER_CASE = 32


class Entries(NamedTuple):
    """N-grams of one order, their numbers, and the line of the file that each is on."""

    ngrams: Ints
    log_probs: Floats
    backoffs: Floats
    lines: Ints

    @property
    def order(self) -> int:
        return int(self.ngrams.shape[1])


def parse_entries(file: TextFile, vocabulary: Vocabulary, part: Lines) -> Entries:
    """Unigrams are added to the vocabulary. Other orders only read it."""
    order, first_line, text = part
    starts, ends, log_probs, backoffs, lines = _columns(text, order)
    lines += first_line

    def require(is_good: Any, problem: str) -> None:
        if not is_good.all():
            raise file.error(int(lines[is_good.argmin()]), problem)

    shape = f"expected a log probability, {order} word(s) and perhaps a backoff"
    require(~np.isnan(log_probs + backoffs), shape)
    require(log_probs < 1e-3, "a log probability cannot be above 0")
    ids = (
        vocabulary.add(text, (starts, ends)) if order == 1 else vocabulary.find(text, starts, ends)
    )
    ngrams = ids.reshape(-1, order)
    if ids.min(initial=0) < 0:
        require((ngrams >= 0).all(axis=1), "a word here is not among the unigrams")
    return Entries(ngrams, log_probs, backoffs, lines)


@inline
def _is_minus_infinity(text: bytes, start: int, end: int) -> bool:
    matches = end - start in (len("-inf"), len(_MINUS_INFINITY))
    for at in range(end - start if matches else 0):
        matches &= text[start + at] | (_LOWER_CASE if at else 0) == _MINUS_INFINITY[at]
    return matches


@inline
def _log(text: bytes, start: int, end: int) -> float:
    """Return NaN for a field that is no logarithm."""
    value = parse_number(text, start, end)
    if -1e30 <= value < HIGHEST_LOG:
        return -np.inf if value == LOG_ZERO else value
    return -np.inf if value < 0 or _is_minus_infinity(text, start, end) else np.nan


@kernel
def _columns(text: bytes, order: int) -> tuple[Ints, Ints, Floats, Floats, Ints]:
    """Return the starts and ends of the words, then each entry's two numbers and its line.

    A line with the wrong number of fields has a NaN, and is the last to be read.
    """
    starts, ends = split_fields(text)
    room = len(starts) // (order + 2) + 1
    log_probs, backoffs = np.empty(room, np.float32), np.zeros(room, np.float32)
    lines = np.empty(room, np.uint32)
    count = line = first = 0
    while first < len(starts):
        last = first
        while last < len(starts) - 1 and get(starts, last) < get(ends, last):
            last += 1
        if last > first:
            lines[count] = line
            if not order < last - first <= order + 2:
                log_probs[count] = np.nan
                count += 1
                break
            log_probs[count] = _log(text, starts[first], ends[first])
            if last - first == order + 2:
                backoffs[count] = _log(text, starts[last - 1], ends[last - 1])
            for word in range(order):  # onto places that have been read already
                place, field = np.uint32(count * order + word), np.uint32(first + 1 + word)
                starts[place], ends[place] = starts[field], ends[field]
            count += 1
        first, line = last + 1, line + 1
    words = slice(0, count * order)
    return starts[words], ends[words], log_probs[:count], backoffs[:count], lines[:count]
