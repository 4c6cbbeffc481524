"""Kernels that read prepared text: fields between spaces and tabs, on lines."""

import numpy as np

from lmapps.support.arrays import Floats, Ints
from lmapps.support.instructions import bytes_up_to, get, load_eight_bytes, trailing_zeros
from lmapps.support.kernels import inline, kernel

TAB, LINE_FEED, CARRIAGE_RETURN, SPACE = b"\t\n\r "
_PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b"+-.09e"
_EVERY_BYTE = 0x0101010101010101


@inline
def _separates(byte: int) -> bool:
    return (byte == SPACE) | (byte == LINE_FEED) | (byte == TAB) | (byte == CARRIAGE_RETURN)


@kernel
def split_fields(text: bytes) -> tuple[Ints, Ints]:
    """Return where each field starts and ends. A line feed is a field of length zero."""
    spans = np.empty((2, len(text) + 1), np.int32)
    count = split_into(text, spans[0], spans[1])
    return spans[0, :count], spans[1, :count]


@inline
def split_into(text: bytes, starts: Ints, ends: Ints) -> int:
    """Do `split_fields` in arrays that are longer than the text, and return how many there are."""
    count, start = np.uint32(0), 0
    for first in range(0, len(text), 64):
        if first + 64 <= len(text):  # most processors load a whole vector far quicker than a part
            candidates = bytes_up_to(text, first, 64, SPACE)
        else:
            candidates = bytes_up_to(text, first, len(text) - first, SPACE)
        while candidates:
            end = first + trailing_zeros(candidates)
            candidates &= candidates - 1
            byte = get(text, end)
            if _separates(byte):
                starts[count], ends[count] = start, end
                count += np.uint32(end > start)
                starts[count] = ends[count] = end
                count += np.uint32(byte == LINE_FEED)
                start = end + 1
    starts[count], ends[count] = start, len(text)
    count += np.uint32(len(text) > start)
    return int(count)


def lines_of(starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Return each line's first field and its number of fields."""
    line_ends = np.flatnonzero(starts == ends)
    sizes = np.diff(line_ends, prepend=-1) - 1
    return line_ends - sizes, sizes


@inline
def _digits(text: bytes, at: int, end: int, value: float) -> tuple[float, int]:
    while at < end and _ZERO <= get(text, at) <= _NINE:
        value = value * 10 + (get(text, at) - _ZERO)
        at += 1
    return value, at


@inline
def _decimals(text: bytes, at: int, end: int) -> int:
    """Read one to eight digits at once, as if zeros made them up to eight, or return -1."""
    if not 0 < end - at <= 8 or at + 8 > len(text):
        return -1
    spare = 8 * (8 - end + at)
    digits = (load_eight_bytes(text, at) ^ _ZERO * _EVERY_BYTE) << spare >> spare
    if (digits | digits + 6 * _EVERY_BYTE) & ~(0x0F * _EVERY_BYTE):
        return -1
    pairs = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF
    fours = (pairs * 100 + (pairs >> 16)) & 0x0000FFFF0000FFFF
    return int((fours * 10000 + (fours >> 32)) & 0xFFFFFFFF)


@inline
def _sign(text: bytes, at: int, end: int) -> tuple[float, int]:
    if at < end and (text[at] == _MINUS or text[at] == _PLUS):
        return (-1.0 if text[at] == _MINUS else 1.0), at + 1
    return 1.0, at


@inline
def parse_number(text: bytes, start: int, end: int) -> float:
    """Read a decimal number, giving NaN for any other field."""
    sign, first = _sign(text, start, end)
    value, at = _digits(text, first, end, 0.0)
    digits, scale = at - first, 1.0
    if at < end and text[at] == _POINT:
        first = at + 1
        decimals = _decimals(text, first, end)
        if digits < 8 and decimals >= 0:
            return sign * (value * 1e8 + decimals) / 1e8
        value, at = _digits(text, first, end, value)
        digits += at - first
        for _ in range(first, at):
            scale *= 10
    if at < end and text[at] | 32 == _E and _ZERO <= text[end - 1] <= _NINE:
        exponent_sign, at = _sign(text, at + 1, end)
        exponent, at = _digits(text, at, end, 0.0)
        value *= 10.0 ** (exponent_sign * exponent)
    return sign * value / scale if digits and at == end else np.nan


@kernel
def parse_numbers(text: bytes, starts: Ints, ends: Ints) -> Floats:
    numbers = np.empty(len(starts))
    for field in range(len(starts)):
        numbers[field] = parse_number(text, starts[field], ends[field])
    return numbers
