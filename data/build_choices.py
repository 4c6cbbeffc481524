"""Fit the judges of Tesseract's choices: first of marks, and then of words."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from data.book_scans import BOOK_SCANS
from data.boosting import Table, fit
from data.build_ocr import are_right
from lmapps.correct.judge.features import Features
from lmapps.correct.judge.trees import built_in_judge
from lmapps.correct.page import Page
from lmapps.correct.propose.channel import Channel
from lmapps.correct.propose.language import Language
from lmapps.correct.scans import marks
from lmapps.correct.scans.choices import choice_features
from lmapps.correct.scans.profile import Scanned
from lmapps.english import FOLDER
from lmapps.lm.model import english
from lmapps.metrics.alignment import edits
from lmapps.metrics.word_errors import word_error_rate
from lmapps.support.arrays import Flags
from lmapps.text.layout import read_lines

Scan = tuple[Page, str]
"""As read, and as printed."""

WORST_ERROR_RATE = 50  # a poorer page cannot be aligned
TREES, CAUTION = 300, 10.0


def scans() -> Iterator[Scan]:
    for path in sorted(BOOK_SCANS.glob("*.hocr")):
        page = Page(read_lines(path.read_text("utf-8")))
        truth = path.with_suffix(".gt.txt").read_text("utf-8")
        if word_error_rate([truth.split()], [page.text.split()]) < WORST_ERROR_RATE:
            yield page, truth


def mark_examples(profile: Scanned, page: Page, truth: str) -> Iterator[tuple[Features, Flags]]:
    """A change is right if it brings its token nearer to what was printed."""
    text, choices = page.text, page.choices()
    if not (proposed := marks.proposed(text, choices, is_english=True)):
        return
    spans = [token.span() for token in re.finditer(r"\S+", text)]
    wrong = {
        at: (spans[start][0], spans[end - 1][1], " ".join(new))
        for start, end, new in edits(text.split(), truth.split())
        if start < end
        for at in range(spans[start][0], spans[end - 1][1])
    }

    def helps(at: int, character: str) -> bool:
        start, end, meant = wrong[at]
        changed = " ".join((text[start:at] + character + text[at + 1 : end]).split())
        return Levenshtein.distance(changed, meant) < Levenshtein.distance(text[start:end], meant)

    changes = zip(proposed.offsets.tolist(), proposed.characters, strict=True)
    labels = np.array([at in wrong and helps(at, character) for at, character in changes])
    yield marks.features(profile.language, text, choices, proposed), labels


def word_examples(profile: Scanned, page: Page, truth: str) -> Iterator[tuple[Features, Flags]]:
    choices = page.choices()
    passage = profile.read(page.text, page.text, choices)
    profile = profile.adapted_to([passage])
    shortlist = profile.shortlist(passage)
    if len(shortlist.candidates):
        features = profile.features(shortlist)
        estimates = built_in_judge(profile.judge).probabilities(features)
        seen = choice_features(shortlist, profile.language.lexicon, choices, estimates, features)
        yield seen, are_right(profile, shortlist, truth)


def fit_judges(pages: Sequence[Scan]) -> None:
    profile = Scanned(Language.of(english(), Channel.load("ocr")))
    for name, examples in (("marks", mark_examples), ("choices", word_examples)):
        table = Table.of(each for scan in pages for each in examples(profile, *scan))
        fit(table, trees=TREES, caution=CAUTION).save(FOLDER / f"{name}.judge")


if __name__ == "__main__":
    fit_judges(list(scans()))
