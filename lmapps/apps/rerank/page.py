"""Repair Tesseract's pages with the corrector for scans, and return their lines or their hOCR."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from lmapps.correct.correction import Edit
from lmapps.correct.page import Page
from lmapps.correct.page_file import PageFile
from lmapps.correct.propose.channel import Channel
from lmapps.correct.propose.language import Language
from lmapps.correct.scans.passage import ScannedPassage
from lmapps.correct.scans.profile import Scanned
from lmapps.correct.view import overwrite
from lmapps.lm.scorer import Scorer
from lmapps.support.errors import InputError
from lmapps.text.layout import Line, read_lines

LINES_AT_ONCE = 2000


class Scan(NamedTuple):
    """An hOCR file, read. Each passage is a page's, and comes with its offset in `whole.text`."""

    hocr: str
    lines: list[Line]
    whole: Page
    passages: list[tuple[int, ScannedPassage]]


class Repaired(NamedTuple):
    scan: Scan
    edits: list[Edit]

    def lines(self) -> list[str]:
        page = self.scan.whole
        changed = page.rewritten(self.edits)
        words = (changed[at][0] if at in changed else w.text for at, w in enumerate(page.words))
        return [" ".join(filter(None, [next(words) for _ in at.words])) for at in self.scan.lines]

    def hocr(self) -> str:
        file = PageFile(self.scan.hocr, self.scan.lines)
        return overwrite(file.source, (edit[:3] for edit in file.in_source(self.edits)))


class PageReader:
    def __init__(self, model: Scorer) -> None:
        self.profile = Scanned(Language.of(model, Channel.load("ocr")))

    def scan(self, hocr: str) -> Scan:
        lines = read_lines(hocr)
        whole = Page(lines)
        if whole.words and not any(word.columns for word in whole.words):
            raise InputError(
                "this hOCR has no alternatives; run tesseract with -c lstm_choice_mode=2,"
                " or use lmapps spellfix --channel ocr"
            )
        cuts, words = [], 0
        for at, line in enumerate(lines):
            cuts += [whole.starts[words]] * (line.opens_page or not at % LINES_AT_ONCE)
            words += len(line.words)
        passages = []
        for start, end in pairwise([*cuts, len(whole.text)]):
            text = whole.text[start:end]
            passages.append((start, self.profile.read(text, text, whole.choices(start, end))))
        for word in whole.words:  # the passages have them now, in far less memory
            word.columns = []
        return Scan(hocr, lines, whole, passages)

    def repaired(self, scans: Iterable[Scan]) -> Iterator[Repaired]:
        """Read the files together, as one collection."""
        adapted = self.profile.in_collections(scans, lambda scan: (p for _, p in scan.passages))
        for scan, profile in adapted:
            edits = [
                Edit(start + fix.start, start + fix.end, *fix.readings[0])
                for start, passage in scan.passages
                for fix in profile.review(passage, profile.threshold).fixes
            ]
            yield Repaired(scan, edits)
