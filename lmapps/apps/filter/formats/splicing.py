"""Kernels that set one field in lines that are known to be JSON objects."""

import numpy as np

from lmapps.support.arrays import Flags, Ints
from lmapps.support.instructions import find_byte, get
from lmapps.support.kernels import inline, kernel
from lmapps.text.fields import LINE_FEED, SPACE

_QUOTE, _BACKSLASH, _COMMA, _COLON = b'"\\,:'
_OPEN_OBJECT, _CLOSE_OBJECT, _OPEN_ARRAY, _CLOSE_ARRAY = b"{}[]"


@inline
def _copy(result: Ints, size: int, source: bytes, start: int, end: int) -> int:
    for step in range(end - start):
        result[np.uint64(size + step)] = get(source, start + step)
    return size + end - start


@inline
def _string_end(block: bytes, at: int) -> int:
    """Return the place of the quotation mark that closes the one at `at`."""
    while True:
        at = before = find_byte(block, at + 1, _QUOTE)
        while block[before - 1] == _BACKSLASH:
            before -= 1
        if (at - before) % 2 == 0:
            return int(at)


@inline
def _is_at(block: bytes, at: int, key: bytes) -> bool:
    length = 0
    while length < len(key) and block[at + length] == key[length]:
        length += 1
    return length == len(key)


@inline
def _value_span(block: bytes, at: int, close: int, key: bytes) -> tuple[int, int]:
    """Return where the object's own last value for `key` starts and ends, or (0, 0)."""
    depth = start = end = string = 0
    while at <= close:
        byte = block[at]
        if byte == _QUOTE:
            string, at = at, _string_end(block, at)
        elif depth == 1 and byte == _COLON and _is_at(block, string, key):
            start, end = at + 1 + (block[at + 1] == SPACE), 0
        elif depth == 1 and start > end and (byte == _COMMA or at == close):
            end = at
        depth += (byte == _OPEN_OBJECT) | (byte == _OPEN_ARRAY)
        depth -= (byte == _CLOSE_OBJECT) | (byte == _CLOSE_ARRAY)
        at += 1
    return start, end


@kernel
def spliced(block: bytes, chosen: Flags, key: bytes, may_have_key: bool, numbers: bytes) -> Ints:
    """Return the chosen lines, each with `key` set to the next item of the array `numbers`."""
    result = np.empty(len(block) + len(numbers) + len(chosen) * (len(key) + 4), np.uint8)
    size, line_end, number_end = 0, -1, 0
    for is_chosen in chosen:
        line = line_end + 1
        close = line_end = find_byte(block, line, LINE_FEED)
        if not is_chosen:
            continue
        while block[close] != _CLOSE_OBJECT:
            close -= 1
        start, end = _value_span(block, line, close, key) if may_have_key else (0, 0)
        size = _copy(result, size, block, line, start or close)
        if not start:
            result[size], result[size + 1] = _COMMA, SPACE
            size = _copy(result, size + 2, key, 0, len(key)) + 2
            result[size - 2], result[size - 1] = _COLON, SPACE
        number = number_end + 1
        number_end = min(find_byte(numbers, number, _COMMA), len(numbers) - 1)
        size = _copy(result, size, numbers, number, number_end)
        size = _copy(result, size, block, end or close, close + 1) + 1
        result[size - 1] = LINE_FEED
    return result[:size]
