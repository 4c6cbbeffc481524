"""Kernels that read prepared text: fields between spaces and tabs, on lines."""

import numpy as np

from lmapps.support.arrays import Floats, Ints
from lmapps.support.instructions import load_eight_bytes, trailing_zeros
from lmapps.support.kernels import inline, kernel

TAB, LINE_FEED, CARRIAGE_RETURN, SPACE = b"\t\n\r "
_PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b"+-.09e"
_EVERY_BYTE = 0x0101010101010101
_TOP_BITS = ~(0x7F * _EVERY_BYTE)


@inline
def _separates(byte: int) -> bool:
    return (byte == SPACE) | (byte == LINE_FEED) | (byte == TAB) | (byte == CARRIAGE_RETURN)


@inline
def _field_end(text: bytes, at: int) -> int:
    while at + 8 <= len(text):  # eight bytes a step, looking for one no greater than a space
        chunk = load_eight_bytes(text, at)
        low = (chunk - (SPACE + 1) * _EVERY_BYTE) & ~chunk & _TOP_BITS
        if low == 0:
            at += 8
            continue
        at += int(trailing_zeros(low)) >> 3
        if _separates(text[at]):
            return at
        at += 1
    while at < len(text) and not _separates(text[at]):
        at += 1
    return at


@kernel
def split_fields(text: bytes) -> tuple[Ints, Ints]:
    """Return where each field starts and ends. A line feed is a field of length zero."""
    spans = np.empty((2, len(text) + 1), np.int32)
    starts, ends = spans[0], spans[1]
    count = at = 0
    while at < len(text):
        end = _field_end(text, at)
        starts[count], ends[count] = at, end
        count += end > at
        if end < len(text) and text[end] == LINE_FEED:
            starts[count] = ends[count] = end
            count += 1
        at = end + 1
    return starts[:count], ends[:count]


def lines_of(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Return each line's first field and its number of fields."""
    line_ends = np.flatnonzero(starts == ends)
    sizes = np.diff(line_ends, prepend=-1) - 1
    return line_ends - sizes, sizes


@inline
def _digits(text: bytes, at: int, end: int, value: float) -> tuple[float, int]:
    while at < end and _ZERO <= text[at] <= _NINE:
        value = value * 10 + (text[at] - _ZERO)
        at += 1
    return value, at


@inline
def _sign(text: bytes, at: int, end: int) -> tuple[float, int]:
    if at < end and (text[at] == _MINUS or text[at] == _PLUS):
        return (-1.0 if text[at] == _MINUS else 1.0), at + 1
    return 1.0, at


@kernel
def parse_numbers(text: bytes, starts: Ints, ends: Ints) -> Floats:
    """Read decimal numbers, giving NaN for any other field."""
    numbers = np.empty(len(starts))
    for field in range(len(starts)):
        end = ends[field]
        sign, first = _sign(text, starts[field], end)
        value, at = _digits(text, first, end, 0.0)
        digits, scale = at - first, 1.0
        if at < end and text[at] == _POINT:
            first = at + 1
            value, at = _digits(text, first, end, value)
            digits += at - first
            for _ in range(first, at):
                scale *= 10
        if at < end and text[at] | 32 == _E and _ZERO <= text[end - 1] <= _NINE:
            exponent_sign, at = _sign(text, at + 1, end)
            exponent, at = _digits(text, at, end, 0.0)
            value *= 10.0 ** (exponent_sign * exponent)
        numbers[field] = sign * value / scale if digits and at == end else np.nan
    return numbers
