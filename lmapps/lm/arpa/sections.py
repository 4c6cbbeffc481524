r"""The outline of an ARPA file: `\data\`, a section for each order, and `\end\`."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from lmapps.lm.store.lookup import MAX_ORDER
from lmapps.lm.store.trie import MAX_ROWS
from lmapps.support.errors import InputError
from lmapps.text.files import TextFile, count_lines

_HEADING = re.compile(rb"\\(data\\|end\\|\d{1,9}-grams:)[ \t]*\n")
_DECLARATION = re.compile(rb"ngram\s+(\d{1,9})\s*=\s*(\d{1,30})")
# These look like ARPA, but hold probabilities yet to be interpolated, or their codes.
_IRSTLM_HEADER = re.compile(rb"\s*([iq]ARPA)\b")


class Lines(NamedTuple):
    """Whole lines of n-grams of one order."""

    order: int
    first_line: int
    text: bytes


class Sections:
    """Yields a file's lines of n-grams, from the unigrams up, and holds them to its header."""

    def __init__(self, file: TextFile) -> None:
        self.file, self._has_ended = file, False
        self.declared: dict[int, int] = {}
        """How many n-grams the header promises, by order."""

    def __iter__(self) -> Iterator[Lines]:
        order, declared, error = 0, self.declared, self.file.error
        for heading, line, text in _under_headings(self.file):
            if heading == b"data\\" and not order:
                declared.update((int(n), int(size)) for n, size in _DECLARATION.findall(text))
                if sum(declared.values()) > MAX_ROWS:
                    problem = f"the header promises more than the limit of {MAX_ROWS:,} n-grams"
                    raise error(line - 1, problem)
            elif declared and heading.endswith(b"-grams:"):
                previous, order = order, int(heading.removesuffix(b"-grams:"))
                if order not in declared or order < max(previous, 1):
                    raise error(line - 1, "this section is out of order or undeclared")
                if order > MAX_ORDER:
                    raise error(line - 1, f"orders go up to {MAX_ORDER}")
                yield Lines(order, line, text)
            elif declared and heading == b"end\\":
                self._has_ended = True

    def check_complete(self, found: Mapping[int, int]) -> None:
        """After reading, compare the header with the number of n-grams found at each order."""
        name = self.file.name
        if not self.declared.get(1):
            raise InputError(f"{name}: not an lmapps model, nor ARPA with a \\data\\ header")
        for order, size in self.declared.items():
            if (count := found.get(order, 0)) != size:
                problem = f"the header promises {size:,} {order}-grams but there are {count:,}"
                raise InputError(f"{name}: {problem}; the file is cut short or damaged")
        if not self._has_ended:
            raise InputError(f"{name}: no \\end\\ line; the file is cut short")


def _under_headings(file: TextFile) -> Iterator[tuple[bytes, int, bytes]]:
    """Yield runs of whole lines, each after its heading and the number of its first line."""
    heading, line = b"", 1
    for block in file.utf8_line_blocks():
        if line == 1 and (header := _IRSTLM_HEADER.match(block)):
            problem = f"this is IRSTLM's {header[1].decode()} format, whose numbers are not ARPA's"
            raise file.error(header[0].count(b"\n") + 1, f"{problem}; convert it with compile-lm")
        at = 0
        for match in _HEADING.finditer(block):
            before = block[block.rfind(b"\n", 0, match.start()) + 1 : match.start()]
            if not before.strip():  # a heading has its line to itself
                yield heading, line, block[at : match.start()]
                line += block.count(b"\n", at, match.end())
                heading, at = match[1], match.end()
        yield heading, line, block[at:]
        line += count_lines(memoryview(block)[at:])
