"""Cut the lines of a CSV or TSV file into rows of cells."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lmapps.text.files import MAX_LINE_LENGTH, TextFile

TAB = "\t"


class Row(NamedTuple):
    number: int
    """Of its first line."""
    cells: list[str]
    lines: list[str]


def cells_of(line: str, delimiter: str) -> list[str]:
    """Split one line by itself, whatever the state of its quotation marks."""
    try:
        return next(_reader([line], delimiter))
    except csv.Error:
        return line.split(delimiter)


def rows(
    file: TextFile, lines: Iterator[str], first: int, delimiter: str, width: int
) -> Iterator[Row]:
    """Yield the rows of a table of `width` columns, from the line numbered `first`.

    Spreadsheets quote the cells of a TSV file as in CSV, while other programs write quotation
    marks as they come. A row is taken as quoted if it is well formed that way, unless each of
    its lines is a whole row without that.
    """
    csv.field_size_limit(MAX_LINE_LENGTH)
    put_back: deque[str] = deque()

    def taken_into(taken: list[str]) -> Iterator[str]:
        while (line := put_back.popleft() if put_back else next(lines, None)) is not None:
            taken.append(line)
            yield line + "\n"

    number = first
    while True:
        taken: list[str] = []
        try:
            if (cells := next(_reader(taken_into(taken), delimiter), None)) is None:
                return
            is_literal = delimiter == TAB and _are_literal_rows(taken, cells, width)
        except csv.Error as error:
            if delimiter != TAB or not _is_whole_row(taken[0], width):
                problem = f"the quotation marks from this row on do not pair up ({error})"
                raise file.error(number, problem) from error
            is_literal, cells = True, []
        if is_literal:
            put_back.extendleft(reversed(taken[1:]))
            taken, cells = taken[:1], taken[0].split(TAB)
        yield Row(number, cells, taken)
        number += len(taken)


def _reader(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != TAB, strict=True)


def _are_literal_rows(lines: list[str], quoted_cells: list[str], width: int) -> bool:
    filled = [line for line in lines if line.strip()]
    if len(filled) < 2 or width == 1:
        return len(quoted_cells) < width and _is_whole_row(lines[0], width)
    # A line that is only indented is part of a text.
    return all(_is_whole_row(line, width) and TAB in line.strip() for line in filled)


def _is_whole_row(line: str, width: int) -> bool:
    return line.count(TAB) + 1 == width
