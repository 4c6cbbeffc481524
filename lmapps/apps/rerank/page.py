"""Repair Tesseract's pages with the corrector for scans, and return their lines."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from lmapps.correct.correction import Edit
from lmapps.correct.page import Page
from lmapps.correct.propose.channel import Channel
from lmapps.correct.propose.language import Language
from lmapps.correct.scans.profile import Scanned
from lmapps.lm.scorer import Scorer
from lmapps.text.layout import Line

LINES_AT_ONCE = 2000


class PageReader:
    def __init__(self, model: Scorer) -> None:
        self.profile = Scanned(Language.of(model, Channel.load("ocr")))

    def read(self, lines: Sequence[Line]) -> Iterator[str]:
        starts = [at for at, line in enumerate(lines) if line.opens_page or not at % LINES_AT_ONCE]
        for start, end in pairwise([*starts, len(lines)]):
            words = iter(self._words(Page(lines[start:end])))
            for line in lines[start:end]:
                yield " ".join(filter(None, [next(words) for _ in line.words]))

    def _words(self, page: Page) -> list[str]:
        passage = self.profile.read(page.text, page.text, page.choices())
        fixes = self.profile.review(passage, self.profile.threshold).fixes
        changed = page.rewritten(Edit(fix.start, fix.end, *fix.readings[0]) for fix in fixes)
        return [changed[at][0] if at in changed else w.text for at, w in enumerate(page.words)]
