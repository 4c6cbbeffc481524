"""Cut reStructuredText's drawn tables into cells. A cell is its stretch of each of its lines."""

import re
from collections.abc import Iterator
from itertools import pairwise

from lmapps.correct.view import Span

_LINE = re.compile(r"^.*\S", re.M)
_WALL = re.compile(r"[|+]")
_CORNER = re.compile(r"\+(?=[-=])|(?<=[-=])\+")
_RULE = re.compile(r"[-= ]*[-=]")


def grid_cells(text: str, start: int, end: int) -> Iterator[list[Span]]:
    lines = list(_LINE.finditer(text, text.rfind("\n", 0, start) + 1, end))
    corners = {corner.start() for line in lines for corner in _CORNER.finditer(line[0])}
    open_cells: dict[int, list[Span]] = {}
    for line in lines:
        row, base = line[0], line.start()
        # Wide characters and careless edits move a wall away from its corners.
        walls = [
            at
            for at in (wall.start() for wall in _WALL.finditer(row))
            if at in corners or row[at - 1 : at + 2] in (" | ", " |")
        ]
        for left, right in pairwise(walls):
            if row[left] != "+" or not _RULE.fullmatch(row, left + 1, right):
                open_cells.setdefault(left, []).append((base + left + 1, base + right))
            elif left in open_cells:
                yield open_cells.pop(left)
    yield from open_cells.values()


def simple_cells(text: str, start: int, end: int) -> Iterator[list[Span]]:
    border, *lines = _LINE.finditer(text, text.rfind("\n", 0, start) + 1, end)
    columns = [column.start() for column in re.finditer("=+", border[0])]
    open_cells: dict[int, list[Span]] = {}
    for line in lines:
        row, base = line[0], line.start()
        if row[: columns[1]].strip():
            yield from open_cells.values()
            open_cells = {}
        if not _RULE.fullmatch(row):
            # Text that runs through a margin spans the columns on both sides.
            cuts = [at for at in columns[1 : len(row)] if row[at - 1 : at] == " "]
            for left, right in pairwise([0, *cuts, len(row)]):
                open_cells.setdefault(left, []).append((base + left, base + right))
    yield from open_cells.values()
