"""Correct hOCR and ALTO files: read the page as text, and report each fix in its element."""

from collections.abc import Callable, Iterable, Iterator

from lmapps.apps.spelling.prose.pieces import advance
from lmapps.correct.correction import Correction, Edit, Review
from lmapps.correct.page import Page
from lmapps.correct.page_file import PageFile
from lmapps.text.files import whole
from lmapps.text.layout import MAX_LENGTH, read_lines

FORMATS = ("hocr", "alto")


def read(blocks: Iterable[str]) -> PageFile:
    source = whole(blocks, "a page file", MAX_LENGTH)
    return PageFile(source, read_lines(source) if source.strip() else [])


def review(
    blocks: Iterable[str], review_page: Callable[[Page], Iterable[Review]]
) -> Iterator[Review]:
    page = read(blocks)
    reviews = list(review_page(page))
    corrections = [found for each in reviews for found in each.corrections]
    suspects = [found for each in reviews for found in each.suspects]
    unknown = set().union(*(each.unknown for each in reviews))
    located = _located(page, corrections), _located(page, suspects, keep_unchanged=True)
    yield Review(page.source, 0, *located, unknown)


def _located(
    page: PageFile, corrections: list[Correction], keep_unchanged: bool = False
) -> list[Correction]:
    edits = (Edit(c.start, c.end, c.replacement, c.confidence) for c in corrections)
    located, line, column, at = [], 1, 1, 0
    for start, end, text, confidence in page.in_source(edits, keep_unchanged):
        (line, column), at = advance(line, column, page.source[at:start]), start
        original = page.source[start:end]
        located.append(Correction(line, column, start, end, original, text, confidence))
    return located
